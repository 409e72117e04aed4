"""A timing log: one row for each time that a task was done."""

import re
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache, partial
from itertools import pairwise
from statistics import median
from typing import NamedTuple, TypeVar

from cellwright.assembly.logs.moments import Form, Moments, nearest
from cellwright.assembly.logs.products import Setting, joined, refuse_copies, refuse_rounds
from cellwright.assembly.logs.timing_units import Numbers, check_unit, has_bare_number, unit_in
from cellwright.assembly.logs.timings import Timing, TimingLog, skipped_columns
from cellwright.core.cell import FileModel, ShortHeaders, plain_name
from cellwright.core.errors import Problem, fixed_word, refuse, suggest
from cellwright.core.table_grid import Grid
from cellwright.core.table_header import Arrangement, Headers
from cellwright.core.table_keys import Keys, split_unit
from cellwright.core.table_rows import Rows
from cellwright.core.table_values import read_label

SHORTEST_MEDIAN = 0.02  # seconds; less is what fractions of a day look like
DIGITS = 6  # a difference of two timestamps is no finer

_TIMES = ("duration", "start", "end", "tool_change")
_START_OR_END = re.compile(r"(start|end)[ ._-]*time", re.IGNORECASE)
_ONE_NUMBER = re.compile(r"\D*(\d{1,18})\D*")

Value = TypeVar("Value")


class _Keys(FileModel):
    operator: str = ""
    run: str = ""
    task: str
    by: str = ""
    duration: float = 0
    start: float = 0
    end: float = 0
    product: str = ""
    speed: str = ""
    attempt: int = 0
    tool_change: float = 0


class LogHeaders(Headers):
    """Exports carry further columns. They are skipped, unless they may say what the times mean."""

    def __init__(self, own_headers: Mapping[str, str]) -> None:
        keys = Keys(
            _Keys,
            ShortHeaders(lambda text: (m[1].lower(),) if (m := _START_OR_END.fullmatch(text)) else None),
        )
        # Only a time study has a rating.
        super().__init__(keys, Arrangement(columns={k: h for k, h in own_headers.items() if k != "rating"}))
        self.skipped: list[str] = []

    def is_plainly_a_log(self, grid: Grid) -> bool:
        keys = (self._keys_in(grid.rows[row]) for row in grid.top_rows())
        return any("task" in found and found & {"run", "start"} and found & set(_TIMES) for found in keys)

    def _fit(self, texts: list[str]) -> tuple[int, ...]:
        is_complete, *rest = super()._fit(texts)
        return is_complete and not self._keys_in(texts).isdisjoint(_TIMES), *rest

    def _not_understood(self, header: str, headers: list[str]) -> Iterator[Problem]:
        label, present = fixed_word(split_unit(header)[0]), self._keys_in(headers)
        if "task" not in present:  # that is the mistake to report
            return
        absent = [key for key in ("operator", "run", "by", *_TIMES) if key not in present]
        skip = "To skip it, start its header with #"
        if label in ("unit", "units"):
            fix = f"Write the unit in the header, as in duration [min], or after each value. {skip}"
            yield Problem("a column of units is not read", fix, value=header)
        elif get_close_matches(label, absent, cutoff=0.8) or not present >= {"operator", "run"}:
            yield Problem("unknown column", f"{skip}. {suggest(label, absent)}", value=header)
        else:
            self.skipped.append(header)

    def _no_column(self, key: str) -> Problem:
        fix = (
            "Head a log with operator,run,task,duration, or with start,end in place of duration. "
            "Head a time study with task,1,2,3 for its cycles"
        )
        return Problem(f"there is no column for {key}", fix)


class _Run(NamedTuple):
    person: int
    label: str
    product: str  # a trace's run may have several


def read_rows(file: str, grid: Grid, headers: LogHeaders, unit: str, setting: Setting) -> TimingLog:
    table = Rows(grid, headers.read(grid))
    table.drop_total()
    reader = _Reader(table, unit)
    runs = reader.runs(setting)
    form = reader.moments.form
    numbers = _by_practice(runs, is_dated=form in (Form.STAMP, Form.ZONED))
    counted = (
        ((run.label, run.product), [row._replace(run=numbers[run]) for row in rows])
        for run, rows in runs.items()
    )
    products = [_in_order(rows, form) for rows in joined(counted, setting, grid)]
    refuse_copies(products, grid)
    refuse_rounds(products, setting, grid, reader.has("run"))
    timings = [row for rows in products for row in rows]
    if median(timing.seconds for timing in timings) < SHORTEST_MEDIAN:
        fix = "A bare number is in seconds. If these are a spreadsheet's days, add [d] to the headers"
        refuse([grid.locate(Problem("most tasks take next to no time", fix))])
    skipped = [number for number, header in enumerate(table.layout.headers) if header in headers.skipped]
    notes = (*reader.notes, *skipped_columns(skipped))
    is_ordered = form is not None or not _is_sorted_by_task(timings)
    return TimingLog(
        file, tuple(timings), False, is_ordered, notes, grid.sheet, reader.states_unit, reader.has("duration")
    )


def _in_order(rows: list[Timing], form: Form | None) -> list[Timing]:
    """By their starts, which count from the first unless they are plain numbers."""
    if form is Form.CLOCK:  # it may pass midnight
        for number in range(1, len(rows)):
            start = nearest(rows[number].start or 0.0, rows[number - 1].start or 0.0)
            rows[number] = rows[number]._replace(start=start)
    rows.sort(key=lambda timing: timing.start or 0.0)
    origin = 0.0 if form is Form.NUMBER else rows[0].start or 0.0
    return [
        row._replace(start=None if row.start is None else round(row.start - origin, DIGITS)) for row in rows
    ]


class _Reader:
    def __init__(self, rows: Rows, unit: str) -> None:
        self._rows, grid, layout = rows, rows.grid, rows.layout
        self._at = {
            column.path[0]: number
            for number, column in layout.columns.items()
            if column.path == ("task",) or any(rows.text(row, number) for row in rows.numbers)
        }
        if not ("duration" in self._at or {"start", "end"} <= set(self._at)):
            fix = "Fill a column headed duration, or two headed start and end"
            refuse([grid.locate(Problem("the log has no times", fix), layout.first_row)])
        self.notes: list[str] = []
        self._units = {key: layout.columns[self._at[key]].unit for key in _TIMES if key in self._at}
        self._fill_in_units(unit)
        texts = {key: {rows.text(row, self._at[key]) for row in rows.numbers} for key in self._units}
        self._numbers = Numbers(set().union(*texts.values()), grid.separator)
        self.moments = Moments(texts.get("start", set()) | texts.get("end", set()), self._numbers)
        self._name, self._plain = cache(read_label), cache(plain_name)
        # A duration is checked against its start and end, so a unit for either will do.
        stated = {key for key, own in self._units.items() if own or not has_bare_number(texts[key])}
        self.states_unit = "duration" in stated or stated >= {"start", "end"}

    def has(self, key: str) -> bool:
        return key in self._at

    def _fill_in_units(self, unit: str) -> None:
        grid, layout, units = self._rows.grid, self._rows.layout, self._units
        for key, own in units.items():
            if own:
                self._read(layout.first_row, key, partial(check_unit, own))
        shared = units.get("start") or units.get("end")
        units |= {key: shared for key in ("start", "end") if shared and units.get(key) == ""}
        if not all(units.values()):
            titles = (" ".join(grid.rows[row]) for row in grid.top_rows() if row < layout.first_row)
            if not unit and (unit := unit_in(titles)):
                self.notes.append(f"Times are in {unit}, as the title says.")
            units |= {key: unit for key, own in units.items() if not own}

    def runs(self, setting: Setting) -> dict[_Run, list[Timing]]:
        people: dict[str, int] = {}
        runs: dict[_Run, list[Timing]] = {}
        for row in self._rows.numbers:
            operator, run, product = (self._label(row, key) for key in ("operator", "run", "product"))
            person = people.setdefault(operator, len(people))
            start, seconds = self._span(row)
            task, by, speed = (self._text(row, key) for key in ("task", "by", "speed"))
            task, worker = task or self._label(row, "task"), setting.worker(operator)
            runs.setdefault(_Run(person, run, product), []).append(
                Timing(person, 0, task, by, seconds, start, row + 1, speed, worker)
            )
        return runs

    def _text(self, row: int, key: str) -> str:
        return self._read(row, key, self._name) or ""

    def _label(self, row: int, key: str) -> str:
        """Of a column that every row must fill, if any does."""
        if not (text := self._text(row, key)) and key in self._at:
            raise self._rows.error(f"this row has no {key}", "Write it on every row", row, self._at[key])
        return self._plain(text)

    def _span(self, row: int) -> tuple[float | None, float]:
        """The start and the seconds of a task, without a tool change."""
        start, end = self._moment(row, "start"), self._moment(row, "end")
        seconds, tool_change = self._duration(row, "duration"), self._duration(row, "tool_change") or 0.0
        if start is not None and end is not None:
            between = (nearest(end, start) if self.moments.form is Form.CLOCK else end) - start
            if between < 0:
                raise self._rows.error(
                    "this ends before it starts", "Mend one of the two", row, self._at["end"]
                )
            # Clocks often show whole seconds.
            if seconds is not None and abs(seconds - between) > 1 + 0.01 * between:
                fix = "Check the units, or start the header of the wrong column with #"
                raise self._rows.error(
                    f"start and end are {between:g} s apart", fix, row, self._at["duration"]
                )
            seconds = between if seconds is None else seconds
        elif start is None and end is not None and seconds is not None:
            start = end - seconds
        if seconds is None or (start is None and self._at.keys() & {"start", "end"}):
            key = next(key for key in _TIMES if key in self._at and not self._rows.text(row, self._at[key]))
            raise self._rows.error(
                f"this row has no {key}", "Fill it in, or remove the row", row, self._at[key]
            )
        if tool_change > seconds + 1e-3:
            fix = "A row's time includes its tool change"
            raise self._rows.error("this is longer than the task", fix, row, self._at["tool_change"])
        return None if start is None else start + tool_change, round(max(seconds - tool_change, 0.0), DIGITS)

    def _moment(self, row: int, key: str) -> float | None:
        return self._read(row, key, lambda text: self.moments.seconds(text, self._units[key]))

    def _duration(self, row: int, key: str) -> float | None:
        return self._read(row, key, lambda text: self._numbers.seconds(text, self._units[key]))

    def _read(self, row: int, key: str, read: Callable[[str], Value]) -> Value | None:
        column = self._at.get(key)
        return None if column is None else self._rows.read(row, column, read, key in ("start", "end", "run"))


def _by_practice(runs: dict[_Run, list[Timing]], is_dated: bool) -> dict[_Run, int]:
    """Each person's runs are counted by their dates, else by their numbers, else as they appear."""
    by_person: dict[int, list[_Run]] = {}
    for run in runs:
        by_person.setdefault(run.person, []).append(run)
    for own in by_person.values():
        if is_dated:
            own.sort(key=lambda run: min(timing.start or 0.0 for timing in runs[run]))
        elif all(_ONE_NUMBER.fullmatch(run.label) for run in own):
            own.sort(key=lambda run: int(re.sub(r"\D", "", run.label)))
    return {run: number for own in by_person.values() for number, run in enumerate(own)}


def _is_sorted_by_task(timings: list[Timing]) -> bool:
    """Whether each task's rows stand together, over several runs. Their order then says nothing."""
    tasks = [timing.task for timing in sorted(timings, key=lambda timing: timing.line)]
    stretches = 1 + sum(one != other for one, other in pairwise(tasks))
    return stretches == len(set(tasks)) < len({(t.product_key, t.task) for t in timings})
