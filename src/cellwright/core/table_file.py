"""A CSV file, or the right sheet of a workbook, as a grid."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cellwright.core.content import content_of
from cellwright.core.errors import InputError, fixed_word, suggest
from cellwright.core.table_csv import read_csv
from cellwright.core.table_grid import Fit, Grid, Limits

MAX_SHEETS_SEARCHED = 10

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how such files start


@contextmanager
def in_file(path: Path) -> Iterator[None]:
    """Problems raised in the block lie in this file."""
    try:
        yield
    except InputError as error:
        raise InputError.of(replace(problem, file=str(path)) for problem in error.problems) from None


def read_grid(path: Path, sheet: str | None, fit: Fit, limits: Limits, how_to_name_sheet: str) -> Grid:
    content = content_of(path, limits.file_bytes)
    if content.startswith(_OLD_OFFICE):
        fix = 'Save it as "Excel Workbook (xlsx)", without a password'
        raise InputError("this is an old xls workbook, or it has a password", fix)
    if not content.startswith(_ZIP):
        if sheet:
            raise InputError("a CSV file has no sheets", "Leave out the sheet", value=sheet)
        return read_csv(content, fit, limits)

    from cellwright.core.table_xlsx import Workbook

    book = Workbook(content, limits)
    if sheet:
        if not (names := [name for name in book.sheets if fixed_word(name) == fixed_word(sheet)]):
            raise InputError("there is no such sheet", suggest(sheet, book.sheets), value=sheet)
        return book.grid(sheet if sheet in names else names[0])
    names = book.visible_sheets
    if 0 < len(names) <= MAX_SHEETS_SEARCHED:
        grids = [book.grid(name) for name in names]
        names = [grid.sheet for grid in grids if fit(grid)[0]]
        if len(names) < 2:
            return max(grids, key=fit)
    raise InputError("the list could be on several sheets", how_to_name_sheet, value=names)
