"""How the parts of a station's file refer to each other."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from cellwright.assembly.model import NOBODY
from cellwright.core.cell import plain_name, read_name
from cellwright.core.errors import InputError, child, fixed_word, suggest


class Index:
    """Finds things by name, in any letter case, and 1 as 1.0, unless that leaves a doubt."""

    def __init__(self, names: Iterable[str], noun: str) -> None:
        self.names, self._noun = tuple(names), noun
        self._exact = {name: number for number, name in enumerate(self.names)}
        self._folded: dict[str, int | None] = {}
        for name, number in self._exact.items():
            self._folded[plain_name(name)] = None if plain_name(name) in self._folded else number

    def get(self, name: str) -> int | None:
        return self._exact.get(name, self._folded.get(plain_name(name)))

    def __getitem__(self, name: str) -> int:
        if (number := self.get(name)) is None:
            raise InputError(f"there is no such {self._noun}", suggest(name, self.names), value=name)
        return number


def names_in(entries: object) -> list[str]:
    """The sound names in a list that is yet to be checked."""
    names = []
    for entry in entries if isinstance(entries, list | tuple) else ():
        with suppress(InputError):
            names.append(
                read_name(
                    child(entry, "name") if isinstance(entry, Mapping) else getattr(entry, "name", None)
                )
            )
    return list(dict.fromkeys(names))


def workers_in(by: str, workers: Index) -> tuple[int, ...]:
    """Who is occupied by a way such as `operator+robot`, in the file's order of workers."""
    if fixed_word(by) == NOBODY:
        return ()
    numbers = [workers[name.strip()] for name in by.split("+")]
    if len(set(numbers)) < len(numbers):
        raise InputError("this names a worker twice", "Name each once", value=by)
    return tuple(sorted(numbers))
