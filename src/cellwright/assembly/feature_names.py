"""The names of what a network is shown about a station. Those with a colon are about one thing in it."""

from collections.abc import Sequence

from cellwright.assembly.kernel.features import CONTEXT_FEATURES, ROW_FEATURES
from cellwright.assembly.people import People
from cellwright.assembly.work import Work
from cellwright.core.errors import fixed_word
from cellwright.core.process import Features

MOST_NAMED_TASKS = 128


def named_tasks(work: Work) -> list[int]:
    """Of a large product the last ones, where a wrong choice can no longer be made up for."""
    return sorted(work.order[-MOST_NAMED_TASKS:])


def features_of(people: People) -> Features:
    work = people.work
    tasks, workers = [work.tasks[task].name for task in named_tasks(work)], work.worker_index.names
    context: dict[str, Sequence[str]] = {
        "left": tasks,
        "running": tasks,
        "busy": workers,
        "tool": work.tool_names,
        "helped": [""],
        "skill": people.skill_names,
        "profile": [profile.name for profile in work.cell.profiles or ()],
    }
    own_context, own_row = (
        tuple(f"{aspect}:{name}" for aspect, names in aspects.items() for name in _folded(names))
        for aspects in (context, {"task": tasks, "by": workers})
    )
    return Features(CONTEXT_FEATURES + own_context, ROW_FEATURES + own_row)


def _folded(names: Sequence[str]) -> Sequence[str]:
    """In lower case, unless letter case is all that tells two apart."""
    folded = [fixed_word(name) for name in names]
    return folded if len(set(folded)) == len(names) else names
