"""Writes the changed cell, as much like the user's own file as it can be."""

import io
import json
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.tokens import CommentToken
from ruamel.yaml.util import load_yaml_guess_indent

from cellwright.assembly.fitting.edits import Edits
from cellwright.assembly.fitting.spelling import spelled
from cellwright.assembly.fitting.station import Station
from cellwright.assembly.model import AssemblyCell
from cellwright.core.documents import MAX_FILE_BYTES, parse_cell
from cellwright.core.errors import InputError, fixed_word
from cellwright.core.yaml_text import YamlText

_LISTS = ("workers", "tasks", "profiles")
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")
_COMMENT = re.compile(r"(?:^|\s)(# .*\S)")


def edited_data(station: Station, edits: Edits) -> dict[str, Any]:
    data: dict[str, Any] = spelled(station.cell)
    _apply(data, edits)
    return data


def cell_text(station: Station, edits: Edits, source: bytes, as_json: bool) -> tuple[AssemblyCell, str, bool]:
    """The cell, a text that is known to load as it, and whether any comment was lost."""
    data = edited_data(station, edits)
    cell = AssemblyCell(**data)
    own = source.decode("utf-16" if source.startswith(_UTF_16) else "utf-8-sig").replace("\r\n", "\n")
    is_yaml = bool(own) and not as_json and not own.lstrip().startswith("{")
    # Anchors can tie together what the fit sets apart. They are then undone, or the file is written afresh.
    for undo_anchors in (False, True) if is_yaml else ():
        with suppress(YAMLError, InputError, LookupError, TypeError, ValueError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if _loaded(text := _round_trip(own, data, edits, undo_anchors)) == cell:
                return cell, text, not set(_COMMENT.findall(own)) <= set(_COMMENT.findall(text))
    fresh = CommentedMap({key: _styled(value, key in _LISTS) for key, value in data.items()})
    text = json.dumps(data, indent=2, ensure_ascii=False) + "\n" if as_json else _dumped(fresh)
    return _loaded(text), text, bool(_COMMENT.search(own))


def _loaded(text: str) -> AssemblyCell:
    if len(content := text.encode()) > MAX_FILE_BYTES:
        raise InputError("the fitted cell would be too large for a cell file", "Use fewer tasks or samples")
    cell = parse_cell(YamlText(content).data, {"assembly": AssemblyCell}, Path())
    assert isinstance(cell, AssemblyCell)
    return cell


def _round_trip(text: str, data: dict[str, Any], edits: Edits, undo_anchors: bool) -> str:
    reader = YAML()
    reader.preserve_quotes = True
    document, indent, offset = load_yaml_guess_indent(text, yaml=reader)
    # Lists from tables or from the log come into the file, so that it loads from any folder.
    whole = {
        key for key in _LISTS if not (isinstance(own := document.get(_key(document, key)), list) and own)
    }
    own_edits = {path: value for path, value in edits.items() if path[0] not in whole}
    _apply(document, {(key,): data.get(key) for key in _LISTS if key in whole} | own_edits, undo_anchors)
    return _dumped(document, *(() if offset is None else (max(indent, offset + 2), offset)))


def _dumped(document: CommentedMap, indent: int = 4, offset: int = 2) -> str:
    writer, text = YAML(), io.StringIO()
    writer.width = MAX_FILE_BYTES
    writer.indent(mapping=2, sequence=indent, offset=offset)
    writer.dump(document, text)
    return text.getvalue()


def _apply(document: Any, edits: Edits, undo_anchors: bool = False) -> None:
    is_styled = isinstance(document, CommentedMap)
    for (*above, last), value in edits.items():
        node = document
        for step in above:
            node = _own_child(node, step, undo_anchors)
        if value is None:
            node.pop(_key(node, last), None)
        else:
            _put(node, _key(node, last), _styled(value, not above) if is_styled else value, bool(above))


def _put(node: Any, key: object, value: object, is_nested: bool) -> None:
    """ruamel ties the lines that follow a block to its last value. A new key must come before those."""
    if is_nested and isinstance(node, CommentedMap) and node and key not in node and not node.fa.flow_style():
        last = list(dict(node.non_merged_items()))[-1]
        comment = node.ca.items.get(last, [None] * 4)[2]
        if isinstance(node[last], CommentedMap | CommentedSeq) and not node[last].fa.flow_style():
            node.insert(len(dict(node.non_merged_items())) - 1, key, value)
            return
        if comment and (following := comment.value.partition("\n")[2]):
            comment.value = comment.value.removesuffix(following)
            node.ca.items[key] = [None, None, CommentToken(f"\n{following}", comment.start_mark), None]
    node[key] = value


def _own_child(node: Any, step: str | int, undo_anchors: bool) -> Any:
    """Made if it is missing, and copied if other parts of the file refer to it."""
    key = step if isinstance(step, int) else _key(node, step)
    child = node[key] if isinstance(step, int) else node.get(key)
    is_merged = isinstance(node, CommentedMap) and key not in dict(node.non_merged_items())
    if child is None:
        _put(node, key, _styled({}), True)
    elif isinstance(child, CommentedMap) and (is_merged or (undo_anchors and child.anchor.value)):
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
