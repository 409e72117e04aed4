"""Measured task times, from a timing log or from a classic time study."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from cellwright.core.cell import FileModel, Name
from cellwright.core.errors import Problem
from cellwright.core.quantities import Duration
from cellwright.core.tables import Table


class Timing(NamedTuple):
    person: int  # numbered by first appearance, so that no name travels further
    run: int  # the person's own count from 0, in order of practice
    task: str  # as written
    by: str  # the way; empty if the log names none
    seconds: float
    start: float | None  # seconds, on a clock that holds throughout the run
    line: int  # or row of the sheet, from 1


@dataclass(frozen=True)
class TimingLog:
    file: str
    timings: tuple[Timing, ...]  # run after run, each in order of occurrence
    is_time_study: bool
    is_ordered: bool  # whether the order of tasks in a run is known
    notes: tuple[str, ...] = ()  # sentences on how the file was read, to pass on to the user
    sheet: str = ""

    def runs(self) -> list[list[Timing]]:
        """The timings of each run, in order of first appearance."""
        runs: dict[tuple[int, int], list[Timing]] = {}
        for timing in self.timings:
            runs.setdefault((timing.person, timing.run), []).append(timing)
        return list(runs.values())

    def locate(self, problem: Problem, timing: Timing | None = None) -> Problem:
        """The problem, with this file and the timing's line."""
        problem = replace(problem, file=self.file)
        if self.sheet:
            return replace(problem, spot=f"sheet {self.sheet}" + (f", row {timing.line}" if timing else ""))
        return replace(problem, line=timing and timing.line)


class _Row(FileModel):
    operator: Name = ""
    run: Name = ""
    task: Name
    by: Name = ""
    duration: Duration | None = None
    start: Duration | None = None
    end: Duration | None = None


def read_log(
    path: str | PathLike[str],
    *,
    unit: str | None = None,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> TimingLog:
    """`unit` is that of bare numbers, and `columns` gives the user's header for a key."""
    table = Table({"file": path, "sheet": sheet, "columns": columns}, _Row, Path())
    people: dict[str, int] = {}
    runs: dict[tuple[str, str], int] = {}
    counts: Counter[str] = Counter()
    timings = []
    for number, entry in enumerate(table.entries):
        row = _Row(**entry)
        if (row.operator, row.run) not in runs:
            runs[row.operator, row.run] = counts[row.operator]
            counts[row.operator] += 1
        seconds = row.duration if row.duration is not None else (row.end or 0) - (row.start or 0)
        person = people.setdefault(row.operator, len(people))
        timings.append(
            Timing(person, runs[row.operator, row.run], row.task, row.by, seconds, row.start, number + 2)
        )
    return TimingLog(str(path), tuple(timings), is_time_study=False, is_ordered=True)
