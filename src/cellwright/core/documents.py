"""From a file, or from plain data, to a checked cell of the right kind."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeVar

from cellwright.core.cell import Cell
from cellwright.core.content import content_of
from cellwright.core.errors import InputError, child, fixed_word, suggest
from cellwright.core.table_keys import Keys, entry_model
from cellwright.core.tables import Table, names_a_table
from cellwright.core.yaml_text import YamlText

MAX_FILE_BYTES = 1_000_000

Parsed = TypeVar("Parsed")
Schemas = Mapping[str, type[Cell]]  # by kind; only the kind that is met is looked up


def read_cell(path: str | PathLike[str], schemas: Schemas) -> Cell:
    """The cell in a YAML or JSON file."""
    return read_document(path, lambda data: parse_cell(data, schemas, Path(path).parent))


def kind_in(data: object, schemas: Schemas) -> str:
    first_line = " or ".join(f"kind: {kind}" for kind in schemas)
    if not isinstance(data, Mapping):
        message = "there is nothing in it" if data is None else "this does not describe a cell"
        raise InputError(message, f"Start with the line {first_line}; `cellwright example` has whole files")
    if (kind := child(data, "kind")) is None:
        raise InputError("kind is missing", f"Add the line {first_line}")
    if fixed_word(kind) not in schemas:
        raise InputError("unknown kind of cell", suggest(kind, schemas), ("kind",), kind)
    return fixed_word(kind)


def parse_cell(data: object, schemas: Schemas, folder: Path = Path()) -> Cell:
    """The cell in data of the file's form. The tables that it names are looked for from `folder`."""
    schema = schemas[kind_in(data, schemas)]
    assert isinstance(data, Mapping)
    keys = {str(key): value for key, value in data.items()}
    tables: dict[str | int, Table] = {}
    for field in schema.model_fields:  # in this order, since a table's headers may name earlier entries
        for key in [key for key in keys if fixed_word(key) == field]:
            if table := _table(schema, field, keys[key], keys, folder):
                tables[field], keys[key] = table, table.entries
    try:
        return schema(**keys)
    except InputError as error:
        raise InputError.of(
            tables[problem.at[0]].locate(problem) if problem.at and problem.at[0] in tables else problem
            for problem in error.problems
        ) from None


def _table(
    schema: type[Cell], key: str, value: object, data: Mapping[str, object], folder: Path
) -> Table | None:
    if not ((entry := entry_model(schema.model_fields[key].annotation)) and names_a_table(value)):
        return None
    try:
        return Table(value, Keys(entry, schema.short_headers(key, data)), folder)
    except InputError as error:
        raise InputError.of(
            problem if problem.file else problem.under((key,)) for problem in error.problems
        ) from None


def read_document(path: str | PathLike[str], parse: Callable[[object], Parsed]) -> Parsed:
    """Parses a YAML or JSON file's data, and gives each problem in it the file and line."""
    text = None
    try:
        text = YamlText(content_of(Path(path), MAX_FILE_BYTES))
        return parse(text.data)
    except InputError as error:
        raise InputError.of(
            problem
            if problem.file
            else replace(problem, file=str(path), line=text.line_of(problem.at) if text else problem.line)
            for problem in error.problems
        ) from None
