"""From a file, or from plain data, to a checked cell of the right kind."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TypeVar

from cellwright.core.cell import Cell
from cellwright.core.errors import InputError, child, fixed_word, suggest
from cellwright.core.yaml_text import YamlText

MAX_FILE_BYTES = 1_000_000

Parsed = TypeVar("Parsed")
Schemas = Mapping[str, type[Cell]]  # by kind; only the kind that is met is looked up


def read_cell(path: str | PathLike[str], schemas: Schemas) -> Cell:
    """The cell in a YAML or JSON file."""
    return read_document(path, lambda data: parse_cell(data, schemas))


def parse_cell(data: object, schemas: Schemas) -> Cell:
    """The cell in data of the file's form."""
    first_line = " or ".join(f"kind: {kind}" for kind in schemas)
    if not isinstance(data, Mapping):
        message = "there is nothing in it" if data is None else "this does not describe a cell"
        raise InputError(message, f"Start with the line {first_line}; `cellwright example` has whole files")
    if (kind := child(data, "kind")) is None:
        raise InputError("kind is missing", f"Add the line {first_line}")
    if fixed_word(kind) not in schemas:
        raise InputError("unknown kind of cell", suggest(kind, schemas), ("kind",), kind)
    return schemas[fixed_word(kind)](**{str(key): value for key, value in data.items()})


def read_document(path: str | PathLike[str], parse: Callable[[object], Parsed]) -> Parsed:
    """Parses a YAML or JSON file's data, and gives every problem its file and line."""
    text = None
    try:
        text = YamlText(_content(Path(path)))
        return parse(text.data)
    except InputError as error:
        raise InputError.of(
            replace(problem, file=str(path), line=text.line_of(problem.at) if text else problem.line)
            for problem in error.problems
        ) from None


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError("there is no such file", "Check the name and the folder") from None
    except OSError as error:
        raise InputError("cannot read it", "Give a file that you may open", value=error.strerror) from None
    if len(content) > MAX_FILE_BYTES:
        raise InputError(
            f"the file is larger than {MAX_FILE_BYTES / 1e6:g} MB", "Check that it is the right one"
        )
    return content
