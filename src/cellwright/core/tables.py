"""Lists of a cell that stand in a CSV file or an xlsx workbook: one entry a row, one key a column."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from cellwright.core.cell import FileModel
from cellwright.core.content import content_of
from cellwright.core.errors import InputError, Problem, fixed_word, refuse, suggest
from cellwright.core.table_csv import read_csv
from cellwright.core.table_grid import Address, Grid
from cellwright.core.table_header import Arrangement, Headers
from cellwright.core.table_keys import Column, Keys
from cellwright.core.table_values import BLANKS, points_are_decimal, read_value

MAX_FILE_BYTES = 20_000_000
MAX_SHEETS_SEARCHED = 10

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how such files start


def _read_path(value: object) -> Path:
    if not isinstance(value, str | PathLike):
        raise InputError("this is not a file's name", "Write it like line.csv or line.xlsx", value=value)
    return Path(value)


class Source(Arrangement):
    file: Annotated[Path, BeforeValidator(_read_path)]


def names_a_table(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(fixed_word(key) in Source.model_fields for key in value)
    return isinstance(value, str | PathLike) and bool(Path(value).suffix)


class Table:
    """`entries` has the form of the list in a cell file. A problem that has no file lies in `given`."""

    def __init__(self, given: object, entry: type[FileModel], folder: Path) -> None:
        source = Source.model_validate(given if isinstance(given, Mapping) else {"file": given})
        headers = Headers(Keys(entry), source)
        self._path = folder / source.file
        try:
            self._grid = _grid(content_of(self._path, MAX_FILE_BYTES), source.sheet, headers)
            header_row, self._columns = headers.read(self._grid)
            self._merged_into = self._merged_cells(header_row)
            self._rows = self._entry_rows(header_row)
            self.entries = self._entries()
        except InputError as error:
            raise InputError.of(
                replace(problem, file=str(self._path)) for problem in error.problems
            ) from None

    def locate(self, problem: Problem) -> Problem:
        """Gives a problem in this list, whose path starts with the list's key, its row and column."""
        problem = replace(problem, file=str(self._path))
        if not (problem.at[1:] and isinstance(index := problem.at[1], int)):
            return self._grid.locate(problem)
        row, keys = self._rows[index], problem.at[2:]
        for number, column in self._columns.items():
            if (
                keys
                and (text := self._text(row, number))
                and keys[: len(column.path)] == column.path[: len(keys)]
            ):
                found = text if problem.value is None else problem.value
                return self._grid.locate(replace(problem, value=found), *self._address(row, number))
        return self._grid.locate(problem, row)

    def _merged_cells(self, header_row: int) -> dict[Address, Address]:
        """A value that is merged down over several rows holds for each."""
        if sum(last[0] - first[0] for first, last in self._grid.merged if self._grid.text(*first)) > 10**6:
            refuse([self._grid.locate(Problem("merged cells reach far below the table", "Split them"))])
        return {
            (row, first[1]): first
            for first, last in self._grid.merged
            if first[0] > header_row and self._grid.text(*first)
            for row in range(first[0] + 1, last[0] + 1)
        }

    def _address(self, row: int, column: int) -> Address:
        return self._merged_into.get((row, column), (row, column))

    def _text(self, row: int, column: int) -> str:
        text = self._grid.text(*self._address(row, column))
        return "" if text in BLANKS else text

    def _entry_rows(self, header_row: int) -> list[int]:
        grid, header = self._grid, self._grid.rows.get(header_row, [])
        rows = [
            row
            for row in sorted(grid.rows)
            if row > header_row
            and grid.rows[row] != header
            and any(grid.text(row, column) not in BLANKS for column in self._columns)
        ]
        if not rows:
            refuse(
                [
                    grid.locate(
                        Problem("there are no rows below the header", "Add one for each entry"), header_row
                    )
                ]
            )
        # A comma within a value shifts the rest of its row, which empty columns at the end would hide.
        width = max(len(texts) for row, texts in grid.rows.items() if row <= header_row)
        longer = [row for row in rows if len(grid.rows[row]) > width]
        if grid.separator == "," and len({len(grid.rows[row]) for row in rows}) > 1:
            fix = 'Put quotes around a value that has a comma, as in "4,5"'
            refuse(
                grid.locate(Problem("this row has more fields than the header", fix), row) for row in longer
            )
        return rows

    def _entries(self) -> list[dict[str, Any]]:
        numeric = [number for number, column in self._columns.items() if column.holds not in (str, tuple)]
        numbers = (self._text(row, number) for row in self._rows for number in numeric)
        has_points = points_are_decimal(numbers, self._grid.separator)
        entries: list[dict[str, Any]] = [{} for _ in self._rows]
        problems = []
        # A whole block, such as `handling`, comes before the columns that add single keys to it.
        columns = sorted(self._columns.items(), key=lambda numbered: len(numbered[1].path))
        for row, entry in zip(self._rows, entries, strict=True):
            for number, column in columns:
                if text := self._text(row, number):
                    address = self._address(row, number)
                    try:
                        refuse(filter(None, [self._grid.unusable.get(address)]))
                        _put(entry, column, read_value(text, column, has_points))
                    except InputError as error:
                        problems.append(self._grid.locate(replace(error.problems[0], value=text), *address))
        refuse(problems)
        return entries


def _put(entry: dict[str, Any], column: Column, value: object) -> None:
    *above, key = column.path
    for name in above:
        entry = entry.setdefault(name, {})
        if not isinstance(entry, dict) or key in entry:
            raise InputError(f"the column {name} gives this too", "Empty one of the two cells")
    entry[key] = value


def _grid(content: bytes, sheet: str | None, headers: Headers) -> Grid:
    if content.startswith(_OLD_OFFICE):
        fix = 'Save it as "Excel Workbook (xlsx)", without a password'
        raise InputError("this is an old xls workbook, or it has a password", fix)
    if not content.startswith(_ZIP):
        if sheet:
            raise InputError("a CSV file has no sheets", "Remove the key sheet", value=sheet)
        return read_csv(content, headers.fit)

    from cellwright.core.table_xlsx import Workbook

    book = Workbook(content)
    if sheet:
        if not (names := [name for name in book.sheets if fixed_word(name) == fixed_word(sheet)]):
            raise InputError("there is no such sheet", suggest(sheet, book.sheets), value=sheet)
        return book.grid(sheet if sheet in names else names[0])
    names = book.visible_sheets
    if 0 < len(names) <= MAX_SHEETS_SEARCHED:
        grids = [book.grid(name) for name in names]
        names = [grid.sheet for grid in grids if headers.fit(grid)[0]]
        if len(names) < 2:
            return max(grids, key=headers.fit)
    raise InputError("the list could be on several sheets", "Beside file, add sheet: NAME", value=names)
