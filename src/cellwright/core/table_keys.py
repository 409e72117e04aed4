"""Which key of an entry a column's header stands for, and in which unit."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Literal, NamedTuple, Union, get_args, get_origin

from cellwright.core.cell import FileModel, ShortHeaders
from cellwright.core.errors import InputError
from cellwright.core.quantities import ACCELERATION, DURATION, LENGTH, SPEED

LONGEST_HEADER = 250

_GAP = r"[ ._:/-]"
_NARROW_BRACKETS = str.maketrans("\uff08\uff09\uff3b\uff3d", "()[]")  # as East Asian keyboards type them
_IN_BRACKETS = re.compile(r"(.+?) ?[(\[] ?(?:in (?=\w))?([^()\[\]]*?) ?[)\]]")
_UNIT_AT_END = re.compile(r"(.+?)[ ._:/-]+(?:in )?([a-z]+)", re.IGNORECASE)


class Links:
    """What a column holds whose text names other entries."""


class Column(NamedTuple):
    path: tuple[str, ...]  # such as ("handling", "pick")
    holds: type  # str, int, tuple, a quantity's type, ...
    unit: str = ""

    @property
    def is_text(self) -> bool:
        return self.holds in (str, tuple, Links)


class Keys:
    """The keys of one sort of entry, nested ones included."""

    def __init__(self, entry: type[FileModel], short_headers: ShortHeaders | None = None) -> None:
        self._short_headers = short_headers
        self.required = [key for key, field in entry.model_fields.items() if field.is_required()]
        columns = sorted(_columns(entry), key=lambda column: -len(column.path))
        self.names = [".".join(column.path) for column in reversed(columns)]
        self.short_names = list(short_headers.examples if short_headers else ())
        self._patterns = [(_pattern(column.path), column) for column in columns]

    def column(self, header: str) -> Column | None:
        """`Tool change every`, `tool_change.time [min]`, `position_mm` and `times.turn` all name one."""
        if len(header) > LONGEST_HEADER:
            return None
        column = self._by_key(*split_unit(header))
        if column and ".".join(column.path) in self.names:
            return column
        return self._by_short_header(header) or column

    def _by_short_header(self, header: str) -> Column | None:
        if not self._short_headers:
            return None
        label, remark = split_unit(header)
        readings = [(tidy(header), ""), (label, remark)]
        if not remark and (match := _UNIT_AT_END.fullmatch(label)):
            readings.append((match[1], match[2]))
        for words, unit in readings:
            if path := self._short_headers.path_of(words):
                return with_unit(Column(path, float), unit)
        return None

    def _by_key(self, label: str, remark: str) -> Column | None:
        for pattern, column in self._patterns:
            if not (match := pattern.fullmatch(label)):
                continue
            rest = match[1] or ""
            if rest and column.holds is dict:
                return with_unit(Column((*column.path, rest), float), remark)
            if not rest:
                return with_unit(column, remark)
            if not remark and column.holds not in (str, Links) and is_unit(unit := rest.removeprefix("in ")):
                return column._replace(unit=unit)
        return None


def with_unit(column: Column, remark: str) -> Column | None:
    """None if the remark could change what the numbers mean, and is not a unit."""
    if remark in ("", "-") or (column.holds in (str, int, bool, Links) and not re.search(r"\d\d", remark)):
        return column
    return column._replace(unit=remark) if is_unit(remark) else None


def split_unit(header: str) -> tuple[str, str]:
    """`X [mm]` is X and mm."""
    header = tidy(header).translate(_NARROW_BRACKETS).rstrip(":* ")
    match = _IN_BRACKETS.fullmatch(header)
    return (match[1], match[2]) if match else (header, "")


def tidy(header: str) -> str:
    """On one line, with single spaces and nothing invisible."""
    visible = (letter for letter in header[: LONGEST_HEADER + 1] if unicodedata.category(letter) != "Cf")
    return " ".join(unicodedata.normalize("NFC", "".join(visible)).split())


@cache
def is_unit(text: str) -> bool:
    for measure in (DURATION, LENGTH, SPEED, ACCELERATION):
        with suppress(InputError):
            return bool(measure.read(f"0.1 {text}"))
    return text == "%"


def entry_model(annotation: object) -> type[FileModel] | None:
    """The model of a list's entries, if this is a list of blocks of keys."""
    bare = _bare(annotation)
    if get_origin(bare) in (tuple, list) and issubclass(entry := _class_of(get_args(bare)[0]), FileModel):
        return entry
    return None


def _columns(model: type[FileModel], above: tuple[str, ...] = ()) -> Iterator[Column]:
    for key, field in model.model_fields.items():
        holds = Links if key in model.links else _class_of(field.annotation)
        yield Column((*above, key), holds)
        if issubclass(holds, FileModel):
            yield from _columns(holds, (*above, key))


def _pattern(path: tuple[str, ...]) -> re.Pattern[str]:
    words = "_".join(path).split("_")
    return re.compile(f"{f'{_GAP}*'.join(words)}(?:{_GAP}+(.+))?", re.IGNORECASE)


def _class_of(annotation: object) -> type:
    bare = _bare(annotation)
    origin = get_origin(bare) or bare
    return str if origin is Literal else origin if isinstance(origin, type) else object


def _bare(annotation: object) -> object:
    """Without validators and `| None`."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return _bare(next(member for member in get_args(annotation) if member is not NoneType))
    return annotation
