"""The station that a log was taken at: its file, which may still lack times and tasks, and the log's ways."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from cellwright.assembly import limits
from cellwright.assembly.logs.inference import Crew, usual_crew
from cellwright.assembly.logs.timing_log import Timing, TimingLog
from cellwright.assembly.logs.unstated_unit import refuse_unlikely_seconds
from cellwright.assembly.model import NOBODY, AssemblyCell, Task
from cellwright.assembly.naming import Index, workers_in
from cellwright.core.distributions import Distribution
from cellwright.core.documents import parse_cell
from cellwright.core.errors import MOST_PROBLEMS_SHOWN, InputError, Problem, fixed_word, refuse

RowKey = tuple[str, str, str]  # what decides a row's way


class LoggedWay(NamedTuple):
    task: int
    crew: tuple[int, ...]
    by: str  # as the cell writes it
    humans: tuple[int, ...]
    given: Distribution | None  # the cell's own time
    is_synchronised: bool


class _Draft(AssemblyCell):
    """Every value is checked, but not how they fit together."""

    tasks: tuple[Task, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        return self


def draft_of(data: object, folder: Path) -> AssemblyCell:
    draft = parse_cell(data, {"assembly": _Draft}, folder)
    assert isinstance(draft, _Draft)
    if not draft.workers:
        raise InputError("there are no workers", "List at least one", ("workers",))
    return draft


class Station:
    """`cell` is whole: where the file gave no time for a logged way, it has the mean of the log's rows."""

    def __init__(self, data: object, folder: Path, draft: AssemblyCell, log: TimingLog) -> None:
        self.log, self.has_own_tasks = log, bool(draft.tasks)
        self._workers, self._tasks = draft.workers, draft.tasks or _tasks_in(log)
        self._worker_index = Index((worker.name for worker in self._workers), "worker")
        self._task_index = Index((task.name for task in self._tasks), "task")
        self.ways, numbers = self._logged_ways()
        self.way = np.array([numbers[_key(timing)] for timing in log.timings])  # by timing
        self.cell = _checked(data, folder, self._timed_tasks())
        if not self._has_placeholders():
            planned = [way.given.mean if way.given else 0.0 for way in self.ways]
            refuse_unlikely_seconds(log, lambda row: 0.0 if row.speed else planned[numbers[_key(row)]])

    def _has_placeholders(self) -> bool:
        """Whether the file gives people one and the same time throughout."""
        means = [
            time.mean
            for task in self._tasks
            for by, time in task.time.items()
            if any(self._workers[worker].is_human for worker in workers_in(by, self._worker_index))
        ]
        return max(len(means), len(self._tasks)) > 1 and len(set(means)) == 1

    def _logged_ways(self) -> tuple[list[LoggedWay], dict[RowKey, int]]:
        found: dict[RowKey, LoggedWay] = {}
        problems: list[Problem] = []
        for key, timing in _first_rows(self.log).items():
            try:
                found[key] = self._way(timing)
            except InputError as error:
                problems.append(self.log.locate(error.problems[0], timing))
            if len(problems) >= 5 * MOST_PROBLEMS_SHOWN:
                break
        refuse(problems)
        ways = sorted(set(found.values()), key=lambda way: (way.task, len(way.crew), way.crew))
        numbers = {way: number for number, way in enumerate(ways)}
        return ways, {key: numbers[way] for key, way in found.items()}

    def _way(self, timing: Timing) -> LoggedWay:
        number = self._task_index[timing.task]
        task, listed = self._tasks[number], {}
        for by in task.time:
            with suppress(InputError):  # the file's own mistakes are reported later, with their lines
                listed[workers_in(by, self._worker_index)] = by
        doer = self._worker_index[timing.worker] if timing.worker else None
        crew = (
            workers_in(timing.by, self._worker_index) if timing.by else self._usual_crew(task, listed, doer)
        )
        humans = tuple(worker for worker in crew if self._workers[worker].is_human)
        by = listed.get(crew) or "+".join(self._workers[worker].name for worker in crew) or NOBODY
        is_synchronised = bool(task.speeds) and len(humans) == 1 < len(crew)
        return LoggedWay(number, crew, by, humans, task.time.get(by), is_synchronised)

    def _usual_crew(self, task: Task, listed: dict[Crew, str], doer: int | None) -> Crew:
        """A task with one way was done that way, and one without times by the doer or the first person."""
        humans = [number for number, worker in enumerate(self._workers) if worker.is_human]
        if len(listed) == 1 and (doer is None or set(humans).isdisjoint(*listed)):
            return next(iter(listed))
        if humans and not listed:
            return (humans[0] if doer is None else doer,)
        means = {crew: task.time[by].mean for crew, by in listed.items()}
        return usual_crew(task.name, means, humans, task.time or self._worker_index.names, doer)

    def _timed_tasks(self) -> tuple[Task, ...]:
        seconds: dict[int, list[float]] = defaultdict(list)
        for way, timing in zip(self.way.tolist(), self.log.timings, strict=True):
            seconds[way].append(timing.seconds)
        times = [dict(task.time) for task in self._tasks]
        for number, way in enumerate(self.ways):
            times[way.task].setdefault(way.by, Distribution("constant", (fmean(seconds[number]),)))
        return tuple(task.model_copy(update={"time": t}) for task, t in zip(self._tasks, times, strict=True))


def _tasks_in(log: TimingLog) -> tuple[Task, ...]:
    tasks: dict[str, Task] = {}
    for (name, *_), timing in _first_rows(log).items():
        try:
            tasks.setdefault(fixed_word(name), Task(name=name))
            if len(tasks) > limits.MAX_TASKS:
                fix = "Check that the column task holds the names of tasks"
                raise InputError(f"there are more than {limits.MAX_TASKS:,} tasks", fix, value=name)
        except InputError as error:
            raise InputError.of([log.locate(error.problems[0], timing)]) from None
    return tuple(tasks.values())


def _key(timing: Timing) -> RowKey:
    return timing.task, timing.by, timing.worker


def _first_rows(log: TimingLog) -> dict[RowKey, Timing]:
    rows: dict[RowKey, Timing] = {}
    for timing in log.timings:
        rows.setdefault(_key(timing), timing)
    return rows


def _checked(data: object, folder: Path, tasks: tuple[Task, ...]) -> AssemblyCell:
    """Checks while the file is parsed once more, so that a problem in a table gets its row."""
    cells: list[AssemblyCell] = []

    class Completing(_Draft):
        @model_validator(mode="after")
        def _check(self) -> Self:
            keys: dict[str, Any] = dict(self) | {"tasks": tasks}
            cells.append(AssemblyCell(**keys))
            return self

    parse_cell(data, {"assembly": Completing}, folder)
    return cells[0]
