"""Estimating a cell's times and spreads from measurements."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from cellwright.api.arguments import CellArgument, PathArgument, claim, whole_number
from cellwright.api.kinds import KINDS, SCHEMAS, kind_named
from cellwright.api.results import Result
from cellwright.core.cell import Cell
from cellwright.core.documents import kind_in, read_document
from cellwright.core.errors import InputError
from cellwright.core.files import write_text
from cellwright.core.fitting import FitRequest, Fitted
from cellwright.core.sections import Section


@dataclass(frozen=True, repr=False)
class Fit(Result):
    """`cell` is the fitted cell, and `text` its file."""

    fitted: Fitted
    seed: int

    @property
    def cell(self) -> Cell:
        return self.fitted.cell

    @property
    def text(self) -> str:
        return self.fitted.text

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.cell.kind, "name": self.cell.name, "seed": self.seed} | self.fitted.findings

    def summary(self) -> list[Section]:
        return self.fitted.sections


def fit(
    cell: CellArgument,
    log: PathArgument,
    out: PathArgument | None = None,
    *,
    unit: str | None = None,
    sheet: str | None = None,
    columns: Mapping[str, str] | None = None,
    seed: int = 0,
    overwrite: bool = False,
) -> Fit:
    """Fits a cell to a timing log or a time study, and writes the fitted cell to `out`.

    The cell may lack the times that the log supplies, or its tasks altogether. `unit` is that of the log's
    bare numbers, and `columns` gives the log's own header for a key.
    """
    seed = whole_number(seed, "seed", 0)
    path = Path(cell) if isinstance(cell, str | PathLike) else None
    target = None if out is None else Path(out)

    def fitted(data: object) -> Fitted:
        kind = kind_in(data, SCHEMAS)
        if (fit_kind := kind_named(kind).fit) is None:
            able = " or ".join(name for name in KINDS if kind_named(name).fit)
            fix = (
                f"Write measured times into the file, as in {{samples: [19 s, 22 s]}}; fit takes kind: {able}"
            )
            raise InputError("this kind of cell cannot be fitted to a log", fix, ("kind",), kind)
        if target:
            if target.exists() and Path(log).exists() and target.samefile(log):
                raise InputError("this is the log itself", "Choose another name", file=str(target))
            claim([target], overwrite, cell)
        source, folder = (path.read_bytes(), path.parent) if path else (b"", Path())
        as_json = target is not None and target.suffix.lower() == ".json"
        return fit_kind(FitRequest(data, source, folder, Path(log), unit, sheet, columns, seed, as_json))

    if path:
        found = read_document(path, fitted)
    else:
        found = fitted(cell.model_dump(mode="json") if isinstance(cell, Cell) else cell)
    if target:
        write_text(target, found.text)
    return Fit(found, seed)
