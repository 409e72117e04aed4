"""A time study's sheet: what each row is, and the unit of its readings."""

import re
from enum import Enum
from functools import cache, partial

from cellwright.assembly.logs.study_header import StudyHeader, label_of
from cellwright.assembly.logs.timing_units import (
    Numbers,
    check_unit,
    has_bare_number,
    seconds_in,
    spelt_out,
    unit_in,
    units_in,
)
from cellwright.core.errors import Problem, fixed_word, refuse
from cellwright.core.table_grid import Grid
from cellwright.core.table_header import Layout
from cellwright.core.table_keys import Column, is_unit, split_unit
from cellwright.core.table_rows import Rows
from cellwright.core.table_values import read_label

_MISSED = ("", "m", "x", "n/a", "na", "missed", "?")
_MEAN = r"mean|average|avg\.?|mittel(wert)?"
_SPEAKS_OF_THE_STUDY = re.compile(r":|\b(units?|times|readings)\b", re.IGNORECASE)


class Row(Enum):
    """By the label that marks it. The first that fits counts."""

    TOTAL = (
        r"(grand |sub ?|cycle )?totals?( (observed |cycle )?time| (per )?cycle)?|sum(me)?|cycle time|gesamt"
    )
    RATING = r"(performance |pace )?rating( factor)?|leistungsgrad"
    START = r"start(ing)?( time)?"
    SUMMARY = (
        rf"({_MEAN}|median|min(imum)?|max(imum)?|range|sd|std\.? ?dev\.?|standard deviation|allowances?"
        r"|(total )?(observed|normal|basic|standard))( cycle)?( time)?"
        r"|date|observer|analyst|notes?|remarks?|units?"
    )
    TASK = r".*"


class StudySheet:
    """`at` has the columns of task, operator, by and rating, as far as there are any."""

    def __init__(self, grid: Grid, header: StudyHeader, at: dict[str, int], unit: str) -> None:
        self.grid, self.header, self.at, self.cycles = grid, header, at, header.cycles
        columns = {number: Column((), str) for number in (*at.values(), *header.cycles)}
        self.rows = rows = Rows(grid, Layout(header.row, header.row, header.headers, columns, {}))
        self.kind = cache(self._kind)
        self.notes: list[str] = []
        self.states_unit = True
        self._refuse_values_under_no_header()
        units_row = rows.numbers[0] if self._holds_units(rows.numbers[0]) else None
        self.body = [row for row in rows.numbers if row != units_row]
        self._numbers = Numbers(
            (rows.text(r, cycle) for r in self.body for cycle in self.cycles), grid.separator
        )
        self.titles = self._titles()
        self.units = self._units(units_row, unit)

    def label(self, row: int, role: str) -> str:
        return (role in self.at and self.rows.read(row, self.at[role], read_label)) or ""

    def has_readings(self, row: int) -> bool:
        return any(fixed_word(self.rows.text(row, cycle)) not in _MISSED for cycle in self.cycles)

    def readings(self, row: int) -> list[float | None]:
        """In seconds, by cycle."""

        def read(cycle: int, text: str) -> float | None:
            return None if fixed_word(text) in _MISSED else self._numbers.seconds(text, self.units[cycle])

        return [self.rows.read(row, cycle, partial(read, cycle)) for cycle in self.cycles]

    def _kind(self, row: int) -> Row:
        """A summary's label may stand in any column before the cycles."""
        before = (self.grid.text(row, column) for column in range(self.cycles[0]))
        label = label_of(self.rows.text(row, self.at["task"]) or next(filter(None, before), ""))
        return next(kind for kind in Row if re.fullmatch(kind.value, label))

    def _refuse_values_under_no_header(self) -> None:
        for row in self.rows.numbers:
            for column, text in enumerate(self.grid.rows[row]):
                if text and column > self.cycles[0] and not any(self.header.headers[column : column + 1]):
                    fix = "Give each cycle one column with its number, and a header to every other column"
                    raise self.rows.error("this value is under no header", fix, row, column)

    def _holds_units(self, row: int) -> bool:
        texts = [text for cycle in self.cycles if (text := self._unit_cell(row, cycle)) not in _MISSED]
        return bool(texts) and all(text.isalpha() and is_unit(text) for text in texts)

    def _unit_cell(self, row: int, column: int) -> str:
        return spelt_out(self.rows.text(row, column)).strip("()[]")

    def _titles(self) -> list[str]:
        """What the sheet says about itself: above the header, in the tasks' header, and in footnotes."""
        headers, titles = self.header.headers, []
        of_other_columns = {text for number, text in enumerate(headers) if number not in self.cycles}
        for row, texts in self.grid.rows.items():
            if row < self.header.row:
                titles.append(" ".join(text for text in texts if text not in of_other_columns))
            elif row > self.header.row and sum(map(bool, texts)) < 3:
                is_remark = self.kind(row) is Row.SUMMARY or not self.has_readings(row)
                titles += filter(_SPEAKS_OF_THE_STUDY.search, [" ".join(texts)] * is_remark)
        return [*titles, headers[self.at["task"]]]

    def _units(self, units_row: int | None, given: str) -> dict[int, str]:
        units = {}
        for cycle in self.cycles:
            label, remark = split_unit(spelt_out(self.header.headers[cycle]))
            last_word = re.split("[ _]", label)[-1]
            below = "" if units_row is None else self._unit_cell(units_row, cycle)
            units[cycle] = (
                remark or below or (last_word if last_word.isalpha() and is_unit(last_word) else "")
            )
            if units[cycle]:
                self.rows.read(self.header.row, cycle, partial(check_unit, units[cycle]))
        if all(units.values()):
            return units
        # A unit above the first cycle alone is meant for all.
        stated = {seconds_in(unit): unit for unit in units.values() if unit}
        common = next(iter(stated.values())) if len(stated) == 1 else given or self._unit_elsewhere()
        return {cycle: unit or common for cycle, unit in units.items()}

    def _unit_elsewhere(self) -> str:
        headers = self.header.headers
        means = [header for header in headers if re.match(_MEAN, label_of(header))]
        if unit := unit_in(self.titles) or unit_in(means):
            self.notes.append(f"The readings are in {unit}, as the sheet says.")
            return unit
        remarks = (f"[{split_unit(header)[1]}]" for header in headers)
        if others := [unit for unit in units_in(remarks) if seconds_in(unit) != 1]:
            message = f"the cycles have no unit, and another column is in {others[0]}"
            fix = "Write theirs in the title, as in: Times in seconds"
            refuse([self.grid.locate(Problem(message, fix), self.header.row)])
        self.states_unit = not has_bare_number(
            self.rows.text(row, cycle)
            for row in self.body
            if self.kind(row) is Row.TASK
            for cycle in self.cycles
        )
        self.notes.append("The study states no unit, so bare numbers are taken as seconds.")
        return "s"
