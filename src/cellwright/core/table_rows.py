"""The rows below a table's header that are to be read, and the text in their cells."""

import re
from collections.abc import Callable
from dataclasses import replace
from math import isclose
from typing import TypeVar

from cellwright.core.cell import plain_name
from cellwright.core.errors import InputError, Problem, refuse, shown, suggest
from cellwright.core.table_grid import DATE, Address, Grid
from cellwright.core.table_header import Layout
from cellwright.core.table_values import BLANKS, ungrouped

_TOTAL = re.compile(r"(grand )?totals?:?|sum(me)?:?|gesamt:?", re.IGNORECASE)
_AMOUNT = re.compile(r"\d+(?:[.,]\d+)?")

Value = TypeVar("Value")


class Rows:
    """`numbers` leaves out empty rows, repeats of the header, and rows that a filter rules out."""

    def __init__(self, grid: Grid, layout: Layout) -> None:
        self.grid, self.layout = grid, layout
        self._merged_into = self._merged_cells()
        self.numbers = self._filled_rows()
        for column, values in layout.filters.items():
            self.numbers = self._rows_with(column, values)

    def text(self, row: int, column: int) -> str:
        text = self.grid.text(*self._address(row, column))
        return "" if text in BLANKS else text

    def read(
        self, row: int, column: int, convert: Callable[[str], Value], takes_dates: bool = False
    ) -> Value | None:
        """None for an empty cell. A problem gets the cell's place and text."""
        if not (text := self.text(row, column)):
            return None
        try:
            if (problem := self.grid.unusable.get(self._address(row, column))) and not (
                takes_dates and problem is DATE
            ):
                refuse([problem])
            return convert(text)
        except InputError as error:
            raise InputError.of([self.locate(replace(error.problems[0], value=text), row, column)]) from None

    def locate(self, problem: Problem, row: int, column: int) -> Problem:
        """The problem in this cell, with the cell's text unless it has a value of its own."""
        if problem.value is None:
            problem = replace(problem, value=self.text(row, column) or None)
        return self.grid.locate(problem, *self._address(row, column))

    def error(self, message: str, fix: str, row: int, column: int) -> InputError:
        return InputError.of([self.locate(Problem(message, fix), row, column)])

    def drop_total(self) -> None:
        """A last row that is labelled as a total is no entry. It is refused unless it adds up."""
        *above, last = self.numbers
        label = next(column for column, text in enumerate(self.grid.rows[last]) if text)
        if not (above and _TOTAL.fullmatch(self.text(last, label))):
            return
        for column in self.layout.columns:
            total, *parts = (_amount(self.text(row, column)) for row in (last, *above))
            if total and isclose(total, sum(parts), rel_tol=0.01):
                self.numbers = above
                return
        raise self.error("this looks like a row of totals", "Remove it, or give it another name", last, label)

    def _address(self, row: int, column: int) -> Address:
        return self._merged_into.get((row, column), (row, column))

    def _merged_cells(self) -> dict[Address, Address]:
        """A value that is merged down over several rows holds for each."""
        grid = self.grid
        if sum(last[0] - first[0] for first, last in grid.merged if grid.text(*first)) > 10**6:
            refuse([grid.locate(Problem("merged cells reach far below the table", "Split them"))])
        return {
            (row, first[1]): first
            for first, last in grid.merged
            if first[0] > self.layout.last_row and grid.text(*first)
            for row in range(first[0] + 1, last[0] + 1)
        }

    def _filled_rows(self) -> list[int]:
        grid, header_row = self.grid, self.layout.last_row
        header = grid.rows.get(header_row, [])
        rows = [
            row
            for row in sorted(grid.rows)
            if row > header_row
            and grid.rows[row] != header
            and any(grid.text(row, column) not in BLANKS for column in self.layout.columns)
        ]
        if not rows:
            problem = Problem("there are no rows below the header", "Add one for each entry")
            refuse([grid.locate(problem, header_row)])
        # A comma within a value shifts the rest of its row, which empty columns at the end would hide.
        width = max(len(texts) for row, texts in grid.rows.items() if row <= header_row)
        longer = [row for row in rows if len(grid.rows[row]) > width]
        if grid.separator == "," and len({len(grid.rows[row]) for row in rows}) > 1:
            fix = 'Put quotes around a value that has a comma, as in "4,5"'
            refuse(
                grid.locate(Problem("this row has more fields than the header", fix), row) for row in longer
            )
        return rows

    def _rows_with(self, column: int, values: tuple[str, ...]) -> list[int]:
        header = shown(self.layout.headers[column])
        texts = {row: self.text(row, column) for row in self.numbers}
        found = {plain_name(text): text for text in texts.values() if text}
        for value in values:
            if plain_name(value) not in found:
                fix = suggest("", map(shown, found.values())) if found else "Fill in the column"
                problem = Problem(f"no row has this {header}", fix, value=value)
                refuse([self.grid.locate(problem, self.layout.first_row, column)])
        blank = [row for row, text in texts.items() if not text]
        # A value that is written only on the first row of its group would lose the group's other rows.
        if blank and len(found) + len(blank) == len(texts):
            raise self.error(f"this row has no {header}", "Write it on every row", blank[0], column)
        wanted = set(map(plain_name, values))
        return [row for row, text in texts.items() if plain_name(text) in wanted]


def _amount(text: str) -> float:
    return float(number[0].replace(",", ".")) if (number := _AMOUNT.match(ungrouped(text))) else 0.0
