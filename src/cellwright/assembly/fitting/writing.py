"""Writes the changed cell, as much like the user's own file as it can be."""

import io
import json
import warnings
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.util import load_yaml_guess_indent

from cellwright.assembly.fitting.edits import Edits
from cellwright.assembly.fitting.spelling import spelled
from cellwright.assembly.fitting.station import Station
from cellwright.assembly.model import AssemblyCell
from cellwright.core.documents import MAX_FILE_BYTES, parse_cell
from cellwright.core.errors import InputError, fixed_word
from cellwright.core.yaml_text import YamlText

_LISTS = ("workers", "tasks", "profiles")


def edited_data(station: Station, edits: Edits) -> dict[str, Any]:
    data: dict[str, Any] = spelled(station.cell)
    _apply(data, edits)
    return data


def cell_text(station: Station, edits: Edits, source: bytes, as_json: bool) -> tuple[AssemblyCell, str, bool]:
    """The cell, a text that is known to load as it, and whether the source's comments were lost."""
    data = edited_data(station, edits)
    cell = AssemblyCell(**data)
    is_yaml = bool(source) and not as_json and not source.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    if is_yaml:
        # Anchors can tie together what the fit sets apart. The file is then written afresh.
        with suppress(YAMLError, InputError, LookupError, TypeError, ValueError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if _loaded(text := _round_trip(source, data, edits)) == cell:
                return cell, text, False
    fresh = CommentedMap({key: _styled(value, key in _LISTS) for key, value in data.items()})
    text = json.dumps(data, indent=2, ensure_ascii=False) + "\n" if as_json else _dumped(fresh)
    return _loaded(text), text, is_yaml


def _loaded(text: str) -> AssemblyCell:
    if len(content := text.encode()) > MAX_FILE_BYTES:
        raise InputError("the fitted cell would be too large for a cell file", "Use fewer tasks or samples")
    cell = parse_cell(YamlText(content).data, {"assembly": AssemblyCell}, Path())
    assert isinstance(cell, AssemblyCell)
    return cell


def _round_trip(source: bytes, data: dict[str, Any], edits: Edits) -> str:
    text = source.decode("utf-16" if source.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    reader = YAML()
    reader.preserve_quotes = True
    document, indent, offset = load_yaml_guess_indent(text.replace("\r\n", "\n"), yaml=reader)
    # Lists from tables or from the log come into the file, so that it loads from any folder.
    whole = {
        key for key in _LISTS if not (isinstance(own := document.get(_key(document, key)), list) and own)
    }
    own_edits = {path: value for path, value in edits.items() if path[0] not in whole}
    _apply(document, {(key,): data.get(key) for key in _LISTS if key in whole} | own_edits)
    return _dumped(document, *(() if offset is None else (max(indent, offset + 2), offset)))


def _dumped(document: CommentedMap, indent: int = 4, offset: int = 2) -> str:
    writer, text = YAML(), io.StringIO()
    writer.width = MAX_FILE_BYTES
    writer.indent(mapping=2, sequence=indent, offset=offset)
    writer.dump(document, text)
    return text.getvalue()


def _apply(document: Any, edits: Edits) -> None:
    is_styled = isinstance(document, CommentedMap)
    for (*above, last), value in edits.items():
        node = document
        for step in above:
            node = _own_child(node, step)
        if value is None:
            node.pop(_key(node, last), None)
        else:
            node[_key(node, last)] = _styled(value, not above) if is_styled else value


def _own_child(node: Any, step: str | int) -> Any:
    """Made if it is missing, and copied if other parts of the file refer to it."""
    key = step if isinstance(step, int) else _key(node, step)
    child = node[key] if isinstance(step, int) else node.get(key)
    is_merged = isinstance(node, CommentedMap) and key not in dict(node.non_merged_items())
    if child is None:
        node[key] = _styled({})
    elif isinstance(child, CommentedMap) and (child.anchor.value or is_merged):
        node[key] = _styled(deepcopy(dict(child)))
    return node[key]


def _key(node: Mapping[Any, Any], key: object) -> Any:
    """As the file spells it."""
    return key if key in node else next((own for own in node if fixed_word(own) == fixed_word(key)), key)


def _styled(value: Any, is_block: bool = False) -> Any:
    """A block has one entry a line. All else stands in brackets."""
    node: CommentedMap | CommentedSeq
    if isinstance(value, dict):
        node = CommentedMap({key: _styled(each) for key, each in value.items()})
    elif isinstance(value, list):
        node = CommentedSeq([_styled(each) for each in value])
    else:
        return value
    if not is_block:
        node.fa.set_flow_style()
    return node
