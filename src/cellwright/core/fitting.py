"""What a kind of cell is given to fit itself to measurements, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cellwright.core.cell import Cell
from cellwright.core.sections import Section


@dataclass(frozen=True)
class FitRequest:
    data: object  # in the cell file's form and not yet checked, since it may lack what the log supplies
    source: bytes  # the cell file; empty if there is none
    folder: Path  # where its tables are looked for
    log: Path
    unit: str | None
    sheet: str | None
    columns: Mapping[str, str] | None
    seed: int
    as_json: bool  # how the fitted cell is to be written


@dataclass(frozen=True)
class Fitted:
    cell: Cell
    text: str  # a whole file that loads as `cell`, from any folder
    findings: dict[str, Any]  # for JSON
    sections: list[Section]
