"""YAML or JSON text as plain data, within limits, with the line of every key and list entry."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from cellwright.core.errors import InputError, KeyPath, fixed_word

MAX_DEPTH = 20
MAX_VALUES = 50_000  # an alias counts as all that it stands for

_NULLS = ("", "~", "null", "Null", "NULL")
_MERGE_KEY = "<<"
_PLAIN_TAG = re.compile(r"tag:yaml\.org,2002:(str|int|float|seq|map)")
_SYNTAX_FIX = (
    "Check this line and the one before: indent with spaces, not tabs, put an ordinary space after each "
    "colon, close every bracket, and put quotes around text that has a colon"
)


class YamlText:
    """`data` holds dicts, lists, text, numbers and None.

    A value is a number only if the number prints the same again, so names like `010`, `1.10` and `NO` stay
    as they were typed. The fields that want numbers read text too.
    """

    def __init__(self, content: bytes) -> None:
        self._lines: dict[KeyPath, int] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}  # the value, and how many values it holds
        self._values = 0
        self._events: Iterator[Any] = YAML(typ="safe", pure=True).parse(content)
        try:
            self.data = self._document()
        except ReaderError:
            raise InputError("this is not UTF-8 text", "Save it from a text editor as UTF-8") from None
        except MarkedYAMLError as error:
            began = error.context_mark
            context = f", {error.context} from line {began.line + 1}" if error.context and began else ""
            message = f"this is not valid YAML: {error.problem}{context}"
            raise InputError(message, _SYNTAX_FIX, line=error.problem_mark.line + 1) from None

    def line_of(self, path: KeyPath) -> int:
        """The line of a key or entry; if the text lacks it, of the nearest one that encloses it."""
        folded = tuple(key if isinstance(key, int) else fixed_word(key) for key in path)
        while folded and folded not in self._lines:
            folded = folded[:-1]
        return self._lines.get(folded, 1)

    def _next(self) -> Any:
        try:
            return next(self._events)
        except (AssertionError, OverflowError, ValueError) as error:  # bad %YAML lines and \U escapes
            raise InputError(
                "this is not valid YAML 1.2", "Check % lines and backslashes", value=error
            ) from None

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := self._next(), end):
            yield event

    def _document(self) -> Any:
        data = None
        for event in self._until(events.StreamEndEvent):
            if isinstance(event, events.NodeEvent):
                if data is None:
                    data = self._value(event, ())
                elif getattr(event, "value", None) != "":  # a closing --- alone is harmless
                    raise _error(event, "a second document starts here", "Keep one cell in each file")
        return data

    def _value(self, event: Any, path: KeyPath) -> Any:
        self._lines.setdefault(path, _line(event))
        if len(path) > MAX_DEPTH:
            raise _error(event, f"this is nested more than {MAX_DEPTH} deep", "Check the brackets")
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                fix = f"Mark an earlier value with &{event.anchor}, or put this text in quotes"
                raise _error(event, f"*{event.anchor} stands for nothing", fix)
            value, size = self._anchors[event.anchor]
            self._count(event, size)
            return value
        if event.tag and not _PLAIN_TAG.fullmatch(event.tag):
            raise _error(event, f"the tag {event.tag} has no meaning here", "Remove it, or put it in quotes")
        before = self._values
        self._count(event, 1)
        if isinstance(event, events.MappingStartEvent):
            value = self._mapping(path)
        elif isinstance(event, events.SequenceStartEvent):
            value = self._list(path)
        else:
            value = _scalar(event)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _count(self, event: Any, values: int) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            raise _error(
                event, f"the file holds more than {MAX_VALUES:,} values", "Use fewer samples or aliases"
            )

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for event in self._until(events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                raise _error(event, "a key must be a plain word", "Check the brackets and colons")
            key_path = (*path, fixed_word(event.value))
            if key_path in self._lines:
                message = f"{event.value} is given twice, first on line {self._lines[key_path]}"
                raise _error(event, message, "Remove one, or start a new entry with a dash")
            self._lines[key_path] = _line(event)
            own[event.value] = self._value(self._next(), key_path)
        merged = own.pop(_MERGE_KEY, [])
        for block in merged if isinstance(merged, list) else [merged]:
            if not isinstance(block, dict):
                line = self._lines[*path, _MERGE_KEY]
                raise InputError("<< needs a block of keys", "Write <<: *name", value=block, line=line)
            taken = set(map(fixed_word, own))
            own |= {key: value for key, value in block.items() if fixed_word(key) not in taken}
        return own

    def _list(self, path: KeyPath) -> list[Any]:
        entries, values = [], []
        for index, event in enumerate(self._until(events.SequenceEndEvent)):
            entries.append(event)
            values.append(self._value(event, (*path, index)))
        _refuse_decimal_commas(entries)
        return values


def _scalar(event: Any) -> str | int | float | None:
    text: str = event.value
    if event.style or event.tag:
        # JSON writes a rare character as two escapes.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if text in _NULLS:
        return None
    for number in (int, float):
        with suppress(ValueError):
            if text[-1].isdigit() and str(number(text)) == text:
                return number(text)
    return text


def _refuse_decimal_commas(entries: list[Any]) -> None:
    """`[4,5, 6,5]` would be four numbers. Uneven spacing, or a unit on the second half, gives it away."""
    if not all(isinstance(entry, events.ScalarEvent) and not entry.style for entry in entries):
        return
    pairs = [(a, b) for a, b in pairwise(entries) if _line(a) == _line(b)]
    tight = [(a, b) for a, b in pairs if b.start_mark.index - a.end_mark.index == 1]
    for left, right in tight:
        is_number = re.fullmatch(r"[+-]?\d+,\d+( ?[A-Za-z]+)?", f"{left.value},{right.value}")
        if is_number and (is_number[1] or len(tight) < len(pairs)):
            raise _error(
                left,
                f"{is_number[0]} could be one value or two",
                f"Write {left.value}.{right.value}, or put a space after the comma",
            )


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _error(event: Any, message: str, fix: str) -> InputError:
    return InputError(message, fix, line=_line(event))
