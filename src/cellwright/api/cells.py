"""Loading and checking cells, and the bundled examples."""

import shutil
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from cellwright.api.arguments import CellArgument, PathArgument, TimeArgument, claim, seconds
from cellwright.api.kinds import KINDS, SCHEMAS, kind_named
from cellwright.api.results import Result, figures, values
from cellwright.core.cell import Cell
from cellwright.core.documents import parse_cell, read_cell
from cellwright.core.errors import InputError, fixed_word, suggest
from cellwright.core.kind import Bench, Fact, Kind
from cellwright.core.outcome import Horizon
from cellwright.core.sections import Figures, Section
from cellwright.core.statistics import rounded


def load(cell: CellArgument) -> Cell:
    """The checked cell in a file, or in plain data of the file's form."""
    if isinstance(cell, Cell):
        return cell
    return read_cell(cell, SCHEMAS) if isinstance(cell, str | PathLike) else parse_cell(cell, SCHEMAS)


@dataclass(frozen=True, repr=False)
class Check(Result):
    """A valid cell, with its bound and its bottleneck."""

    kind: Kind
    bench: Bench

    @property
    def cell(self) -> Cell:
        return self.bench.cell

    @property
    def title(self) -> str:
        return self.cell.name or f"Unnamed {self.cell.kind} cell"

    @property
    def bound(self) -> Fact:
        return self.as_bound(self.bench.bound)

    def as_bound(self, bound: float) -> Fact:
        metric = self.kind.metric
        return Fact(metric.bound_key, bound, metric.bound_label, f"{rounded(bound)} {metric.unit}")

    def horizon(self, warmup: TimeArgument, duration: TimeArgument) -> Horizon:
        return self.bench.horizon(seconds(warmup, "warmup", may_be_zero=True), seconds(duration, "duration"))

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.cell.kind, "name": self.cell.name} | values([self.bound, *self.bench.facts()])

    def summary(self) -> list[Section]:
        found = Figures(tuple(figures([self.bound, *self.bench.facts()])))
        return [Section(self.title, (found, *self.bench.overview().blocks))]


def check(cell: CellArgument) -> Check:
    """Validates a cell, and finds its bottleneck and its bound. Raises `InputError` if it cannot run."""
    loaded = load(cell)
    kind = kind_named(loaded.kind)
    return Check(kind, kind.bench(loaded))


def examples() -> dict[str, str]:
    """The names of the bundled cells, each with a description."""
    return {
        name: path.read_text(encoding="utf-8").splitlines()[0].removeprefix("# ")
        for name, path in _example_files().items()
    }


def example(name: str, folder: PathArgument = ".", *, overwrite: bool = False) -> Path:
    """Copies a bundled cell into a folder, and returns the copy."""
    files = _example_files()
    if (source := files.get(fixed_word(name).removesuffix(".yaml"))) is None:
        raise InputError("there is no such example", suggest(name, files), value=name)
    target = Path(folder) / source.name
    if not (target.is_file() and target.read_bytes() == source.read_bytes()):
        claim([target], overwrite)
        shutil.copyfile(source, target)
    return target


def _example_files() -> dict[str, Path]:
    return {path.stem: path for name in KINDS for path in sorted(kind_named(name).examples.glob("*.yaml"))}
