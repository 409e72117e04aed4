"""Reads a file of measured task times, and tells a timing log from a classic time study by its shape."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

from cellwright.assembly.logs.log_rows import LogHeaders, read_rows
from cellwright.assembly.logs.products import Setting
from cellwright.assembly.logs.study_header import find_study
from cellwright.assembly.logs.time_study import read_study
from cellwright.assembly.logs.timing_units import seconds_in
from cellwright.assembly.logs.timings import Timing, TimingLog
from cellwright.assembly.model import AssemblyCell
from cellwright.core.errors import fixed_word
from cellwright.core.locating import located
from cellwright.core.table_file import in_file, read_grid
from cellwright.core.table_grid import Grid, Limits

__all__ = ["Timing", "TimingLog", "read_log"]

LIMITS = Limits(
    rows=250_000, values=2_500_000, csv_bytes=50_000_000, file_bytes=50_000_000, unpacked_bytes=150_000_000
)


def read_log(
    path: str | PathLike[str],
    cell: AssemblyCell | None = None,
    *,
    unit: str | None = None,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> TimingLog:
    """`unit` is that of numbers whose header has none, and `columns` gives the user's header for a key."""
    if unit:
        with located("unit"):
            seconds_in(unit)
    own_headers = {fixed_word(key): header for key, header in (columns or {}).items()}
    headers = LogHeaders(own_headers)

    def fit(grid: Grid) -> tuple[int, ...]:
        study = find_study(grid)
        return max(headers.fit(grid), (1, 1 + len(study.cycles)) if study else (0,))

    with in_file(Path(path)):
        grid = read_grid(Path(path), sheet, fit, LIMITS, "Name the sheet, or hide the others")
        if (study := find_study(grid)) and not headers.is_plainly_a_log(grid):
            return read_study(str(path), grid, study, unit or "", own_headers, Setting(cell))
        return read_rows(str(path), grid, headers, unit or "", Setting(cell))
