"""What was done in a run, when and by whom."""

import csv
import math
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple, TextIO

from cellwright.assembly.kernel.records import Event, Records
from cellwright.assembly.work import Work
from cellwright.core.files import as_text


class Step(NamedTuple):
    """One attempt at a task."""

    start: float
    end: float
    way: int
    product: int
    attempt: int  # from 0
    tool_change: float  # seconds at its start


def steps_of(log: Records) -> list[Step]:
    """The attempts that have ended, in order of starting."""
    steps: list[Step] = []
    running: dict[tuple[int, int], int] = {}  # by way and product: its latest step
    for time, event, way, product, tool_change in log.tolist():
        if event in (Event.FAILED, Event.ENDED):
            index = running.pop((way, product))
            steps[index] = steps[index]._replace(end=time)
        if event in (Event.STARTED, Event.FAILED):
            running[way, product] = len(steps)
            attempt = steps[index].attempt + 1 if event == Event.FAILED else 0
            steps.append(Step(time, math.inf, way, product, attempt, tool_change))
    return [step for step in steps if step.end < math.inf]


class TraceWriter:
    """A column beyond the first five is there only if the station can fill it."""

    def __init__(self, file: TextIO, work: Work, products: int) -> None:
        self._work, tasks = work, work.tasks
        self._further = {
            "product": products > 1,
            "speed": any(task.speeds for task in tasks),
            "attempt": any(task.rework for task in tasks),
            "tool_change": any(task.tool for task in tasks),
        }
        self._csv = csv.writer(file)
        self._csv.writerow(
            ("run", "start", "end", "task", "by", *compress(self._further, self._further.values()))
        )

    def write(self, run: int, steps: Iterable[Step]) -> None:
        for step in steps:
            way = self._work.ways[step.way]
            names = as_text(self._work.tasks[way.task].name), as_text(way.by)
            further = step.product, as_text(way.speed), step.attempt, step.tool_change
            self._csv.writerow(
                (run, step.start, step.end, *names, *compress(further, self._further.values()))
            )
