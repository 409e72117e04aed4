"""Finds a table's header among its first rows, and accounts for every column."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from cellwright.core.cell import FileModel, Name
from cellwright.core.errors import InputError, Problem, fixed_word, refuse, shown, suggest
from cellwright.core.fields import Names
from cellwright.core.table_grid import Grid, column_letters
from cellwright.core.table_keys import Column, Keys, is_unit, split_unit, tidy, with_unit

_COMMENT = re.compile(r"#.*|(comment|note|remark|description)s?", re.IGNORECASE)


class Arrangement(FileModel):
    """How the user's table differs from one that is headed by the keys."""

    sheet: Name | None = None
    columns: dict[Name, Name] | None = None  # the header of each key
    ignore: Names | None = None
    missing: Names | None = None  # marks that stand for an empty cell
    where: dict[Name, Names] | None = None  # by header, the values of the rows to read


class Layout(NamedTuple):
    first_row: int  # of the header
    last_row: int
    headers: list[str]
    columns: dict[int, Column]  # those to read, by number
    filters: dict[int, tuple[str, ...]]  # by number, the values of the rows to read


class Headers:
    def __init__(self, keys: Keys, arrangement: Arrangement) -> None:
        self._keys = keys
        self._where = arrangement.where or {}
        self._ignored = set(map(_folded, arrangement.ignore or ()))
        self._own_headers = arrangement.columns or {}
        self._mapped: dict[str, Column] = {}
        for key, header in self._own_headers.items():
            if (column := keys.column(key)) is None:
                is_misplaced = fixed_word(key) in Arrangement.model_fields
                fix = "Put it beside file" if is_misplaced else self._suggest(key)
                raise InputError("unknown key", fix, ("columns", key))
            if self._mapped.setdefault(_folded(header), column) != column:
                raise InputError(
                    "this column is given for two keys", "Copy the column", ("columns", key), header
                )
        self._column = cache(self._look_up)

    def fit(self, grid: Grid) -> tuple[int, ...]:
        """How much its best row looks like the header. It starts with 1 if no needed key is missing."""
        return max((self._fit(grid.rows[row]) for row in grid.top_rows()), default=(0,))

    def read(self, grid: Grid) -> Layout:
        if not grid.rows:
            refuse(
                [grid.locate(Problem("the table is empty", "Write a header row, and a row for each entry"))]
            )
        first = max(grid.top_rows(), key=lambda row: self._fit(grid.rows[row]))
        last, headers = self._with_units_row(grid, *_stacked(grid, first))
        columns: dict[int, Column] = {}
        filters = {
            number: values
            for name, values in self._where.items()
            for number, header in enumerate(headers)
            if _folded(name) in _spellings(header)
        }
        problems = []
        for number, header in enumerate(headers):
            column = self._column(header)
            filled = next((row for row in grid.rows if row > last and grid.text(row, number)), None)
            if column and (twins := [n for n, other in columns.items() if other.path == column.path]):
                message = f"column {column_letters(twins[0])} already gives {'.'.join(column.path)}"
                problems.append(
                    grid.locate(Problem(message, "Remove or rename one", value=header), first, number)
                )
            elif column:
                columns[number] = column
            elif filled is not None and not header:
                problems.append(grid.locate(_headless(grid, first, filled, number), filled, number))
            elif filled is not None and number not in filters and not self._is_comment(header):
                problems += [grid.locate(p, first, number) for p in self._unknown(header, headers)]
        refuse([*(grid.locate(problem, first) for problem in self._absent(headers)), *problems])
        return Layout(first, last, headers, columns, filters)

    def _with_units_row(self, grid: Grid, last: int, headers: list[str]) -> tuple[int, list[str]]:
        """A row just below the header that holds nothing but units belongs to it."""
        texts = (grid.text(last + 1, number).strip("()[]-") for number in range(len(headers)))
        units = {number: text for number, text in enumerate(texts) if text and self._column(headers[number])}
        columns = filter(None, (self._column(headers[number]) for number in units))
        # An input may well be called In, and a machine M.
        if not units or any(c.is_text for c in columns) or not all(map(is_unit, units.values())):
            return last, headers
        return last + 1, [
            f"{header} [{units[number]}]"
            if number in units and split_unit(header)[1] != units[number]
            else header
            for number, header in enumerate(headers)
        ]

    def _keys_in(self, texts: list[str]) -> set[str]:
        return {column.path[0] for text in texts if text and (column := self._column(text))}

    def _fit(self, texts: list[str]) -> tuple[int, ...]:
        keys = self._keys_in(texts)
        # A lone key may be a value that happens to be one, such as the role scrap.
        is_complete = bool(keys) and keys.issuperset(self._keys.required)
        return is_complete, len(keys) if is_complete or len(keys) > 1 else 0, min(sum(map(bool, texts)), 3)

    def _look_up(self, header: str) -> Column | None:
        label, remark = split_unit(header)
        if column := self._mapped.get(_folded(header)) or self._mapped.get(_folded(label)):
            return column if column.unit else with_unit(column, remark)
        return None if self._is_comment(header) else self._keys.column(header)

    def _is_comment(self, header: str) -> bool:
        return bool(_spellings(header) & self._ignored or _COMMENT.fullmatch(split_unit(header)[0]))

    def _unknown(self, header: str, headers: list[str]) -> Iterator[Problem]:
        label, remark = split_unit(header)
        if remark and (_spellings(header) & set(self._mapped) or self._keys.column(label)):
            fix = "Write a unit such as mm, min, m/min or %, or leave the brackets out"
            yield Problem(f"{shown(remark)} is not a unit", fix, value=header)
        else:
            yield from self._not_understood(header, headers)

    def _suggest(self, word: str) -> str:
        return suggest(word, self._keys.names + self._keys.short_names)

    def _not_understood(self, header: str, headers: list[str]) -> Iterator[Problem]:
        guess = self._suggest(split_unit(header)[0])
        quoted = f'"{shown(tidy(header))}"'
        fix = f"Beside file, add columns: {{KEY: {quoted}}} to read it, or ignore: [{quoted}] to skip it"
        yield Problem("unknown column", f"{guess} {fix}" if guess.endswith("?") else fix, value=header)

    def _absent(self, headers: list[str]) -> Iterator[Problem]:
        present = set().union(*map(_spellings, headers))
        for key, header in [*self._own_headers.items(), *(("where", header) for header in self._where)]:
            if _folded(header) not in present:
                fix = suggest(header, map(tidy, filter(None, headers)))
                yield Problem(f"the column that is named for {key} is missing", fix, value=header)
        known = [*self._mapped.values(), *(self._column(split_unit(header)[0]) for header in headers)]
        for key in self._keys.required:
            if not any(column and column.path[0] == key for column in known):
                yield self._no_column(key)

    def _no_column(self, key: str) -> Problem:
        fix = f"Head one with {key}, or add columns: {{{key}: YOUR HEADER}} beside file"
        return Problem(f"there is no column for {key}", fix)


def _stacked(grid: Grid, row: int) -> tuple[int, list[str]]:
    """The header's last row, and its texts. Merged cells may make it two rows high: a key above its parts."""
    width = max(map(len, grid.rows.values()))
    headers = [grid.text(row, column) for column in range(width)]
    if not any(first[0] == row < last[0] for first, last in grid.merged):
        return row, headers
    for first, last in grid.merged:
        if first[0] == row == last[0]:
            for column in range(first[1], min(last[1] + 1, width)):
                headers[column] = grid.text(*first)
    return row + 1, [f"{above} {grid.text(row + 1, column)}".strip() for column, above in enumerate(headers)]


def _headless(grid: Grid, header_row: int, row: int, column: int) -> Problem:
    fix = "Give the column a header; one that starts with # makes it a comment"
    if any(first[0] == header_row and first[1] < column <= last[1] for first, last in grid.merged):
        fix = "Its header is merged with the one before: split them, and give each column its own"
    elif grid.separator == ",":
        fix += ". Put quotes around a value that has a comma"
    return Problem("this value is under no header", fix, value=grid.text(row, column))


def _spellings(header: str) -> set[str]:
    return {_folded(header), _folded(split_unit(header)[0])}


def _folded(header: str) -> str:
    return fixed_word(tidy(header))
