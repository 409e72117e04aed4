"""Measured task times, whatever file they came from."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from cellwright.core.errors import Problem
from cellwright.core.table_grid import column_letters


class Timing(NamedTuple):
    person: int  # numbered by first appearance, so that no name travels further
    run: int  # the person's own count from 0, in order of practice
    task: str  # as written
    by: str  # the way; empty if the log names none
    seconds: float
    start: float | None  # seconds, on a clock that holds throughout the run
    line: int  # or row of the sheet, from 1
    speed: str = ""  # from a trace: `seconds` is then the whole synchronised step
    worker: str = ""  # among several people in the cell, the one whom the operator is named like
    product: int | None = None  # set where the runs of several people make one product

    @property
    def product_key(self) -> tuple[int, int]:
        return (self.person, self.run) if self.product is None else (-1, self.product)


@dataclass(frozen=True)
class TimingLog:
    file: str
    timings: tuple[Timing, ...]  # run after run, each in order of occurrence
    is_time_study: bool
    is_ordered: bool  # whether the order of tasks in a run is known
    notes: tuple[str, ...] = ()  # sentences on how the file was read, to pass on to the user
    sheet: str = ""
    states_unit: bool = True
    has_durations: bool = True  # rather than starts and ends alone

    def runs(self) -> list[list[Timing]]:
        """The timings of each product, in order of first appearance."""
        runs: dict[tuple[int, int], list[Timing]] = {}
        for timing in self.timings:
            runs.setdefault(timing.product_key, []).append(timing)
        return list(runs.values())

    def locate(self, problem: Problem, timing: Timing | None = None) -> Problem:
        """The problem, with this file and the timing's line."""
        problem = replace(problem, file=self.file)
        if self.sheet:
            return replace(problem, spot=f"sheet {self.sheet}" + (f", row {timing.line}" if timing else ""))
        return replace(problem, line=timing and timing.line)


def skipped_columns(columns: list[int]) -> list[str]:
    """A note, if there are any. It gives their letters, since a header may be a person's name."""
    return [f"These columns are not read: {', '.join(map(column_letters, columns))}."] if columns else []
