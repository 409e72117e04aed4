"""A table as rows of text, whether it came from a CSV file or from a sheet."""

from dataclasses import dataclass, field, replace
from functools import reduce
from string import ascii_uppercase

from cellwright.core.errors import Problem

MAX_ROWS = 5000
MAX_COLUMNS = 256
MAX_VALUES = 100_000
TOO_LARGE = f"a table must lie within {MAX_ROWS:,} rows and {MAX_COLUMNS} columns"

Address = tuple[int, int]  # row and column, from 0


@dataclass
class Grid:
    rows: dict[int, list[str]]  # those that hold something; in a CSV file, by the line where each starts
    sheet: str = ""
    separator: str = ""
    unusable: dict[Address, Problem] = field(default_factory=dict)  # matters only in a column that is read
    merged: list[tuple[Address, Address]] = field(default_factory=list)  # first and last cell

    def text(self, row: int, column: int) -> str:
        texts = self.rows.get(row, [])
        return texts[column] if column < len(texts) else ""

    def locate(self, problem: Problem, row: int | None = None, column: int | None = None) -> Problem:
        """The problem, with its place in the table as the user's program shows it."""
        letters = "" if column is None else column_letters(column)
        if not self.sheet:
            return replace(
                problem, line=None if row is None else row + 1, spot=letters and f"column {letters}"
            )
        within = "" if row is None else f", {'cell' if letters else 'row'} {letters}{row + 1}"
        return replace(problem, spot=f"sheet {self.sheet}{within}")


def column_letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + ascii_uppercase[last]


def column_number(letters: str) -> int:
    return reduce(lambda number, letter: 26 * number + ascii_uppercase.index(letter) + 1, letters, 0) - 1
