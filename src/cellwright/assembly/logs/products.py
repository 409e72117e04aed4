"""Which rows of a log make one product: those of several people may, and those of several rounds do not."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import fmean, median_high

from cellwright.assembly.logs.timings import Timing
from cellwright.assembly.model import AssemblyCell
from cellwright.core.cell import plain_name
from cellwright.core.errors import Problem, refuse
from cellwright.core.table_grid import Grid

MOST = 0.75  # of a run's tasks: gaps in a log leave this many, and sharing out the work does not

_HOW_TO_LOG = (
    "Give each product its own run number and each task one operator, with the way in a column headed by, "
    "such as left or left+right"
)

Run = list[Timing]


class Setting:
    """What reading a log needs to know of its station."""

    def __init__(self, cell: AssemblyCell | None) -> None:
        humans = [worker.name for worker in cell.workers if worker.is_human] if cell else []
        self.people = len(humans)
        self._workers = {plain_name(name): name for name in humans if self.people > 1}
        self._reworked = {plain_name(t.name) for t in (cell.tasks if cell else ()) if t.rework is not None}

    def worker(self, operator: str) -> str:
        """The one among several people who has this plain name, if any."""
        return self._workers.get(operator, "")

    def is_reworked(self, task: str) -> bool:
        return plain_name(task) in self._reworked


def joined(runs: Iterable[tuple[Hashable, Run]], setting: Setting, grid: Grid) -> list[Run]:
    """From each person's runs with their labels. Where people share out the tasks, a label is one product."""
    labelled = list(runs)
    by_label: dict[Hashable, list[Run]] = {}
    for label, run in labelled:
        by_label.setdefault(label, []).append(run)
    shared = [parts for parts in by_label.values() if len(parts) > 1]
    if setting.people < 2 or not shared or fmean(map(_complement, shared)) < 0.5:
        return [run for _, run in labelled]
    for parts in shared:
        for problem, timing in _doubts(parts, setting):
            refuse([grid.locate(problem, timing.line - 1)])
    return [
        sorted((row._replace(product=number) for run in parts for row in run), key=lambda row: row.line)
        for number, parts in enumerate(by_label.values())
    ]


def _complement(parts: list[Run]) -> bool:
    tasks = [{row.task for row in run} for run in parts]
    sizes, whole = list(map(len, tasks)), len(set().union(*tasks))
    return max(sizes) < whole and fmean(sizes) < MOST * whole


def _doubts(parts: list[Run], setting: Setting) -> Iterator[tuple[Problem, Timing]]:
    if len(parts) > setting.people:
        message = f"{len(parts)} operators share the tasks of this run, at a station for {setting.people}"
        yield Problem(message, _HOW_TO_LOG), parts[setting.people][0]
    first: dict[str, int] = {}
    for row in (row for run in parts for row in run):
        if not (row.by or row.worker):
            message = "several operators share this run, and the row does not say which worker this one is"
            yield Problem(message, f"{_HOW_TO_LOG}; or write workers' names under operator"), row
        if first.setdefault(row.task, row.person) != row.person:
            message = "several operators share this run, and two of them have this task"
            yield Problem(message, _HOW_TO_LOG, value=row.task), row


def refuse_copies(runs: Iterable[Run], grid: Grid) -> None:
    for run in runs:
        lines: dict[tuple[str, float | None, float], int] = {}
        for row in (row for row in run if row.start is not None and row.seconds):
            if (line := lines.setdefault((row.task, row.start, row.seconds), row.line)) != row.line:
                message = f"this row has the same run, task, start and end as row {line}"
                fix = "Remove the copies: an export may have been pasted twice"
                refuse([grid.locate(Problem(message, fix, value=row.task), row.line - 1)])


def refuse_rounds(runs: Sequence[Run], setting: Setting, grid: Grid, has_run_column: bool) -> None:
    """Adding up such a run's rows would multiply every time."""
    longest = max(len({row.task for row in run}) for run in runs)
    merged = [(run, count) for run in runs if (count := _rounds(run, longest, setting.is_reworked)) > 1]
    for run, count in merged:
        first: dict[str, int] = {}
        again = [row for row in run if first.setdefault(row.task, row.line) != row.line]
        # Chance may rework every task of a run, but not of most runs.
        if all(setting.is_reworked(row.task) for row in again) and 2 * len(merged) <= len(runs):
            continue
        cause = (
            "If run numbers restart, as on each day or shift, give each product its own. If rows were pasted "
            "twice, remove the copies"
            if has_run_column
            else "Add a column headed run, with a number for each product"
        )
        fix = f"{cause}. If one product does take several passes, give each pass its own tasks"
        message = f"one run holds the whole list of tasks {count} times over"
        refuse([grid.locate(Problem(message, fix), again[0].line - 1)])


def _rounds(run: Run, longest: int, is_reworked: Callable[[str], bool]) -> int:
    """How many times over the run holds the list of tasks. Tasks that recur unevenly make one round."""
    counts = Counter(row.task for row in run)
    usual = median_high(counts.values())
    if usual < 2 or len(counts) < max(2, MOST * longest):
        return 1
    even = [task for task, count in counts.items() if count > 1 and abs(count - usual) <= usual / 4]
    even += [task for task, count in counts.items() if count > 1.25 * usual and is_reworked(task)]
    if len(even) < MOST * len(counts):
        return 1
    if len(counts) > 2 and len(set(counts.values())) == 1 and not all(map(is_reworked, counts)):
        return usual  # in any order, since the rows may be sorted by task
    cuts = (len(run) * number // usual for number in range(usual + 1))
    present = fmean(len({row.task for row in run[start:end]}) for start, end in pairwise(cuts))
    return usual if present >= MOST * len(counts) else 1
