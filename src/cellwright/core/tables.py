"""Lists of a cell that stand in a CSV file or an xlsx workbook: one entry a row, one key a column."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from cellwright.core.cell import plain_name
from cellwright.core.errors import InputError, Problem, fixed_word, refuse
from cellwright.core.table_file import in_file, read_grid
from cellwright.core.table_grid import Limits
from cellwright.core.table_header import Arrangement, Headers
from cellwright.core.table_keys import Column, Keys, Links
from cellwright.core.table_rows import Rows
from cellwright.core.table_values import points_are_decimal, read_value

_USUAL_MARKS = ("-1", "n/a", "na", "nan", "none")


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

    def __init__(self, given: object, keys: Keys, folder: Path) -> None:
        source = Source.model_validate(given if isinstance(given, Mapping) else {"file": given})
        headers = Headers(keys, source)
        self._path = folder / source.file
        with in_file(self._path):
            grid = read_grid(self._path, source.sheet, headers.fit, Limits(), "Beside file, add sheet: NAME")
            self._rows = Rows(grid, headers.read(grid))
            self._rows.drop_total()
            self._columns = self._rows.layout.columns
            self._marks = self._marks_by_column(source.missing or ())
            self.entries = self._entries()

    def locate(self, problem: Problem) -> Problem:
        """Gives a problem in this list, whose path starts with the list's key, its row and column."""
        problem = replace(problem, file=str(self._path))
        if not (problem.at[1:] and isinstance(index := problem.at[1], int)):
            return self._rows.grid.locate(problem)
        row, keys = self._rows.numbers[index], problem.at[2:]
        for number, column in self._columns.items():
            if keys and self._text(row, number) and keys[: len(column.path)] == column.path[: len(keys)]:
                if _as_mark(text := self._text(row, number)) in _USUAL_MARKS:
                    problem = replace(
                        problem, fix=f"If it marks an empty cell, add missing: {text} beside file"
                    )
                return self._rows.locate(problem, row, number)
        return self._rows.grid.locate(problem, row)

    def _marks_by_column(self, missing: tuple[str, ...]) -> dict[int, set[str]]:
        """A mark such as 0 may also be an entry's name. It stays that, and so do links to it."""
        marks = set(map(_as_mark, missing))
        naming = [number for number, column in self._columns.items() if column.path == ("name",)]
        names = {_as_mark(self._rows.text(row, number)) for row in self._rows.numbers for number in naming}
        return {
            number: marks - names if number in naming or column.holds is Links else marks
            for number, column in self._columns.items()
        }

    def _text(self, row: int, column: int) -> str:
        text, marks = self._rows.text(row, column), self._marks[column]
        return "" if marks and _as_mark(text) in marks else text

    def _entries(self) -> list[dict[str, Any]]:
        rows = self._rows
        numeric = [number for number, column in self._columns.items() if not column.is_text]
        numbers = (self._text(row, number) for row in rows.numbers for number in numeric)
        has_points = points_are_decimal(numbers, rows.grid.separator)
        entries: list[dict[str, Any]] = [{} for _ in rows.numbers]
        problems: list[Problem] = []
        # A whole block, such as `handling`, comes before the columns that add single keys to it.
        columns = sorted(self._columns.items(), key=lambda numbered: len(numbered[1].path))
        for row, entry in zip(rows.numbers, entries, strict=True):
            for number, column in columns:
                if self._text(row, number):
                    try:
                        rows.read(row, number, partial(_put, entry, column, has_points))
                    except InputError as error:
                        problems += error.problems
        refuse(problems)
        return entries


def _as_mark(text: str) -> str:
    """A column with decimals shows -1 as -1.00 or -1,00."""
    return plain_name(text.replace(",", "."))


def _put(entry: dict[str, Any], column: Column, has_points: bool, text: str) -> None:
    value = read_value(text, column, has_points)
    *above, key = column.path
    for name in above:
        entry = entry.setdefault(name, {})
        if not isinstance(entry, dict) or key in entry:
            raise InputError(f"the column {name} gives this too", "Empty one of the two cells")
    entry[key] = value
