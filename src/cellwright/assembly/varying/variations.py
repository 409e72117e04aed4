"""Changed copies of a station, to see how a controller bears what the shop floor may do to it."""

from functools import partial

from cellwright.assembly import limits
from cellwright.assembly.model import AssemblyCell
from cellwright.assembly.people import People
from cellwright.assembly.varying.changes import LANGUAGE
from cellwright.assembly.varying.draft import Draft, in_effect
from cellwright.assembly.varying.retiming import scale_robots
from cellwright.assembly.work import Work
from cellwright.core.changes import Steps

Recipe = Steps[Draft]

MORE_STRAYING = 0.2
PERSONAL_SPREADS = ("pace_spread", "skill_spread", "help_spread")


def stress_cases(cell: AssemblyCell) -> dict[str, AssemblyCell]:
    """They keep every task and way, so that a fixed plan still fits."""
    recipes: dict[str, Recipe] = {
        "People take 20% longer": [{"scale": "time", "of": "humans", "by": 1.2}],
        "People take 20% less time": [{"scale": "time", "of": "humans", "by": 0.8}],
        "People differ twice as much": [partial(_double, PERSONAL_SPREADS, limits.MAX_SPREAD)],
        "Task times vary twice as much": [partial(_double, ("task_spread", "spread"), limits.MAX_SPREAD)],
        "Robots take 25% longer": [partial(scale_robots, factor=1.25)],
        "Rework twice as often": [partial(_double, ("rework",), limits.MAX_REWORK)],
        "Tool changes twice as long": [{"scale": "tool_change", "by": 2}],
        "People stray more from their habit": [_stray],
    }
    people = People(Work(cell))
    if not people.is_manual.any():
        recipes = {name: steps for name, steps in recipes.items() if not name.startswith(("People", "Task"))}
    elif not people.is_random:
        recipes["People vary as people usually do"] = [_assume_spreads]
    return LANGUAGE.those_that_apply(cell, recipes)


def _double(keys: tuple[str, ...], limit: float, draft: Draft) -> None:
    for block in ("workers", "tasks"):
        for entry in draft.data[block]:
            for key in keys:
                if value := in_effect(block, entry, key):
                    entry[key] = min(2 * value, limit)


def _stray(draft: Draft) -> None:
    for worker in draft.workers:
        if worker.get("free"):
            worker["strays"] = min(worker.get("strays", 0.0) + MORE_STRAYING, 1.0)


def _assume_spreads(draft: Draft) -> None:
    for block, key in (("workers", "pace_spread"), ("workers", "task_spread"), ("tasks", "spread")):
        for entry in draft.data[block]:
            entry.pop(key, None)
