"""A table as rows of text, whether it came from a CSV file or from a sheet."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce
from heapq import nsmallest
from string import ascii_uppercase

from cellwright.core.errors import Problem

MAX_COLUMNS = 256
ROWS_SEARCHED = 50  # for the header
DATE = Problem("this is a date", "Format the cell as text, and type the value again")

Address = tuple[int, int]  # row and column, from 0


@dataclass(frozen=True)
class Limits:
    """How large a table may be. The defaults are for a cell's lists."""

    rows: int = 5000
    values: int = 100_000  # on a sheet
    csv_bytes: int = 1_000_000
    file_bytes: int = 20_000_000
    unpacked_bytes: int = 20_000_000  # pictures do not count

    @property
    def too_large(self) -> str:
        return f"a table must lie within {self.rows:,} rows and {MAX_COLUMNS} columns"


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

    def top_rows(self) -> list[int]:
        return nsmallest(ROWS_SEARCHED, self.rows)

    def locate(self, problem: Problem, row: int | None = None, column: int | None = None) -> Problem:
        """The problem, with its place in the table as the user's program shows it."""
        letters = "" if column is None else column_letters(column)
        if not self.sheet:
            return replace(
                problem, line=None if row is None else row + 1, spot=letters and f"column {letters}"
            )
        within = "" if row is None else f", {'cell' if letters else 'row'} {letters}{row + 1}"
        return replace(problem, spot=f"sheet {self.sheet}{within}")


Fit = Callable[[Grid], tuple[int, ...]]  # how well a grid suits its reader; starts with 1 if it can be read


def column_letters(column: int) -> str:
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + ascii_uppercase[last]


@lru_cache(MAX_COLUMNS)
def column_number(letters: str) -> int:
    return reduce(lambda number, letter: 26 * number + ascii_uppercase.index(letter) + 1, letters, 0) - 1
