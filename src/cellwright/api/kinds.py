"""The kinds of cell. Each is imported when it is first needed."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from cellwright.core.cell import Cell
from cellwright.core.kind import Kind

KINDS = {
    "gantry": ("cellwright.gantry.kind", "GANTRY"),
    "assembly": ("cellwright.assembly.kind", "ASSEMBLY"),
}


def kind_named(name: str) -> Kind:
    module, attribute = KINDS[name]
    kind: Kind = getattr(import_module(module), attribute)
    return kind


class _Schemas(Mapping[str, type[Cell]]):
    def __getitem__(self, name: str) -> type[Cell]:
        return kind_named(name).schema

    def __iter__(self) -> Iterator[str]:
        return iter(KINDS)

    def __len__(self) -> int:
        return len(KINDS)


SCHEMAS = _Schemas()
