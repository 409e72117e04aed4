"""Checks what a caller passes, before any long work starts."""

import operator
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeAlias

from cellwright.core.cell import Cell
from cellwright.core.errors import InputError
from cellwright.core.quantities import parse_duration

PathArgument: TypeAlias = str | os.PathLike[str]
CellArgument: TypeAlias = Cell | PathArgument | Mapping[str, Any]
TimeArgument: TypeAlias = float | str | None  # seconds, or text with a unit

MOST_RUNS = 1_000_000
LARGEST_WHOLE_NUMBER = 2**63 - 1


def whole_number(value: Any, name: str, lowest: int, highest: int = LARGEST_WHOLE_NUMBER) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not lowest <= value <= highest:
        raise InputError(
            "this is out of range", f"Give a whole number from {lowest} to {highest:,}", (name,), value
        )
    return operator.index(value)


def run_count(runs: int | None) -> int | None:
    return None if runs is None else whole_number(runs, "runs", 1, MOST_RUNS)


def seconds(value: TimeArgument, name: str, may_be_zero: bool = False) -> float | None:
    if value is None:
        return None
    if (amount := parse_duration(value, name)) == 0 and not may_be_zero:
        raise InputError("it must be more than zero", "Give a time such as 60s or 8h", (name,), value)
    return amount


def claim(paths: Iterable[Path], overwrite: bool, cell: object = None) -> None:
    """Makes sure that these files can be written, and that no earlier result is lost unasked."""
    for path in paths:
        try:
            if path.is_dir():
                raise InputError("this is a folder", "Give a file's name", file=str(path))
            if path.exists() and isinstance(cell, str | os.PathLike) and path.samefile(cell):
                raise InputError("this is the cell file itself", "Choose another name", file=str(path))
            if path.exists() and not (overwrite and path.is_file()):
                fix = "Choose another name, or replace it with --force (overwrite=True in Python)"
                raise InputError("it exists already", fix, file=str(path))
            path.parent.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=path.parent).close()
        except OSError as error:
            fix = "Choose a folder that you may write to"
            raise InputError("cannot write there", fix, value=error.strerror, file=str(path)) from None
