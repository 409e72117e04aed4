"""Splits text such as `t1, t2` or `fit seal fit cover` into the tasks that it names."""

import re
from collections.abc import Mapping

from cellwright.assembly import limits
from cellwright.assembly.model import Profile, Task, Worker
from cellwright.assembly.naming import Index, names_in
from cellwright.core.errors import InputError, child, fixed_word, shown
from cellwright.core.locating import located

_LINKS = {"workers": Worker.links, "tasks": Task.links, "profiles": Profile.links}
_PIECE = re.compile(r"[^,;\s](?:[^,;\r\n]*[^,;\s])?")
_WORD = re.compile(r"[^,;\s]+")
_DECIMAL = re.compile(r"(\d+)\.(\d+)")
_AS_TEXT = "Format the column as text, and type it again with semicolons"


def with_lists_split(data: object) -> object:
    """A station's unchecked data, with a list wherever text stands for several tasks."""
    names = names_in(child(data, "tasks"))
    if not (isinstance(data, Mapping) and 0 < len(names) <= limits.MAX_TASKS):
        return data
    tasks, result = TaskLists(names), dict(data)
    for key, entries in data.items():
        if (links := _LINKS.get(fixed_word(key))) and isinstance(entries, list | tuple):
            with located(fixed_word(key)):
                result[key] = [_split(entry, number, links, tasks) for number, entry in enumerate(entries)]
    return result


def _split(entry: object, number: int, links: tuple[str, ...], tasks: "TaskLists") -> object:
    if not isinstance(entry, Mapping):
        return entry
    result = dict(entry)
    for key, value in entry.items():
        if fixed_word(key) in links and isinstance(value, str | int | float) and not isinstance(value, bool):
            with located(number, fixed_word(key)):
                result[key] = tasks.split(str(value))
    return result


class TaskLists:
    def __init__(self, names: list[str]) -> None:
        self._index = Index(names, "task")
        self._most_words = max(len(_WORD.findall(name)) for name in names)
        self._has_decimals = any(map(_DECIMAL.fullmatch, names))

    def split(self, text: str) -> list[str]:
        """What names no task stays as it is, for the check of references to report."""
        pieces = _PIECE.findall(text)
        # Where there are commas, spaces are first taken to lie within names.
        for part in (_PIECE, _WORD) if len(pieces) > 1 else (_WORD,):
            if names := self._only_reading(text, part):
                return names
        if names := self._from_number(text.strip()):
            return names
        if self._most_words == 1:
            return _WORD.findall(text)
        return [name for piece in pieces for name in self._only_reading(piece, _WORD) or [piece]]

    def _only_reading(self, text: str, part: re.Pattern[str]) -> list[str]:
        """The names that the parts of the text make up, one or several parts to a name."""
        parts = list(part.finditer(text))
        # By the number of parts read: up to two readings, each as its last name and the reading before it.
        readings: list[list[tuple[str, int, int]]] = [[("", 0, 0)], *([] for _ in parts)]
        for first in range(len(parts)):
            for end in range(first + 1, min(first + self._most_words, len(parts)) + 1):
                if not readings[first]:
                    break
                if name := self._name(text[parts[first].start() : parts[end - 1].end()]):
                    longer = [(name, first, which) for which in range(len(readings[first]))]
                    readings[end] = [*readings[end], *longer][:2]
        found = []
        for which in range(len(readings[-1])):
            names, position = [], len(parts)
            while position:
                name, position, which = readings[position][which]
                names.append(name)
            found.append(names[::-1])
        return _only(found, text, "Write the one that you mean, with its brackets and quotes")

    def _name(self, text: str) -> str:
        for spelling in (text, " ".join(text.split())):
            if (number := self._index.get(spelling)) is not None:
                return self._index.names[number]
        return ""

    def _from_number(self, text: str) -> list[str]:
        """Spreadsheets turn 1,2 and 1,20 into 1.2, or 99,100 into 99100."""
        if (decimal := _DECIMAL.fullmatch(text)) and not self._has_decimals:
            pairs = ([self._name(decimal[1]), self._name(decimal[2] + "0" * zeros)] for zeros in range(4))
            return _only([pair for pair in pairs if all(pair)], text, _AS_TEXT)
        if text.isdecimal() and 3 < len(text) < 20 and all(map(self._name, f"{int(text):,}".split(","))):
            message = f"there is no such task, but a spreadsheet makes this of {int(text):,}"
            raise InputError(message, _AS_TEXT, value=text)
        return []


def _only(readings: list[list[str]], text: str, fix: str) -> list[str]:
    if len(readings) > 1:
        one, other = (shown([f'"{name}"' for name in reading]) for reading in readings[:2])
        raise InputError(f"this could mean {one} or {other}", fix, value=text)
    return readings[0] if readings else []
