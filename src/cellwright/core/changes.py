"""The grammar of changes, such as `{scale: speed, of: g1, by: +20%}`. A kind brings its verbs."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import create_model
from pydantic.fields import FieldInfo

from cellwright.core.cell import Cell, FileModel, read_name
from cellwright.core.distributions import read_time
from cellwright.core.errors import InputError, fixed_word, suggest
from cellwright.core.locating import located

CellT = TypeVar("CellT", bound=Cell)
DraftT = TypeVar("DraftT")  # a cell's plain data while it is being changed

Change = Mapping[str, Any]
Entry = dict[str, Any]  # a block of keys, as in a file
Edit = Callable[[Any], Any]  # from a value to the new one; None is no value
Steps = Sequence[Change | Callable[[DraftT], object]]  # code serves for what the language cannot say

FACTORS = 1e-3, 1e3
_FACTOR = re.compile(r"([+-]?) ?(\d*[.,]?\d+) ?(%?)", re.ASCII)


@dataclass(frozen=True)
class Language(Generic[CellT, DraftT]):
    begin: Callable[[CellT], DraftT]
    finish: Callable[[DraftT], CellT]
    # By verb: what it does, the keys that it needs, and those that it may have.
    verbs: Mapping[str, tuple[Callable[[DraftT, Change], None], Sequence[str], Sequence[str]]]
    sample: str

    def changed(self, cell: CellT, changes: Sequence[object]) -> CellT:
        draft = self.begin(cell)
        for index, change in enumerate(changes):
            with located(index):
                self._apply(draft, change)
        return self.finish(draft)

    def those_that_apply(self, cell: CellT, recipes: Mapping[str, Steps[DraftT]]) -> dict[str, CellT]:
        """Only those that change this cell in a new way, and leave one that can run."""
        cases: dict[str, CellT] = {}
        for name, recipe in recipes.items():
            draft = self.begin(cell)
            try:
                for change in recipe:
                    if callable(change):
                        change(draft)
                    else:
                        self._apply(draft, change)
                varied = self.finish(draft)
            except InputError:  # the cell has no such thing, or a value went past a limit
                continue
            if varied != cell and varied not in cases.values():
                cases[name] = varied
        return cases

    def _apply(self, draft: DraftT, written: object) -> None:
        if not isinstance(written, Mapping):
            raise InputError("this is not a change", f"Write it like {self.sample}", value=written)
        change = {fixed_word(key): value for key, value in written.items()}
        if len(verbs := [key for key in change if key in self.verbs]) != 1:
            fix = (
                f"Give each change one of {', '.join(self.verbs)}, as in {self.sample}; several go in a list"
            )
            raise InputError(
                "a change does one thing" if verbs else "this does not say what to do", fix, value=written
            )
        act, needed, optional = self.verbs[verb := verbs[0]]
        for key in change:
            if key not in (known := [verb, *needed, *optional]):
                is_number = key[:1].isdigit()
                fix = "Write decimals with a point, as in 4.5 s" if is_number else suggest(key, known)
                raise InputError(f"{verb} has no such key", fix, (key,))
        for key in (verb, *needed):
            if change.get(key) is None:
                raise InputError(f"{key} is missing", f"Add the key {key} with a value")
        act(draft, change)


def read_key(word: object, verb: str, keys: Mapping[str, Collection[str]]) -> str:
    """`keys` are those that each verb takes."""
    if (key := fixed_word(word)) not in keys[verb]:
        fixes = (f"Write {other}: {key}" for other in keys if key in keys[other])
        fix = next(fixes, None) or suggest(key, keys[verb])
        raise InputError(f"there is no such key to {verb}", fix, value=word)
    return key


def read_value(key: str, field: FieldInfo, value: object) -> Any:
    """As a checked cell would hold it. The word none takes the key away."""
    if is_none(value):
        if field.is_required():
            raise InputError(f"{key} cannot be taken away", "Give a value")
        return None
    try:
        return _reader(field)(value=value).model_dump(mode="json")["value"]
    except InputError as error:
        raise InputError(error.problems[0].message, error.problems[0].fix, value=value) from None


@cache
def _reader(field: FieldInfo) -> type[FileModel]:
    return create_model("Value", __base__=FileModel, value=(field.rebuild_annotation(), ...))


def is_none(value: object) -> bool:
    return value is None or fixed_word(value) == "none"


def read_factor(value: object) -> float:
    match = _FACTOR.fullmatch(fixed_word(value).replace("\N{MINUS SIGN}", "-"))
    # "By 20%" may mean a fifth, a fifth more or a fifth less.
    if not match or bool(match[1]) != bool(match[3]):
        fix = "Write a factor such as 1.2, or a percentage with its sign, such as +20% or -10%"
        raise InputError("this does not say how much more or less", fix, value=value)
    number = float(match[1] + match[2].replace(",", "."))
    factor = (100 + number) / 100 if match[3] else number
    if not FACTORS[0] <= factor <= FACTORS[1]:
        fix = "To take something away, write set with to: none"
        raise InputError(f"a factor must be from {FACTORS[0]:g} to {FACTORS[1]:g}", fix, value=value)
    return factor


def read_names(value: object) -> list[str]:
    if value in (None, [], ()):
        raise InputError("this names nothing", "Give a name, or a list of names")
    return [read_name(name) for name in (value if isinstance(value, list | tuple) else [value])]


def nothing_has(key: str, change: Change) -> InputError:
    fix = "Name what should get it, with of" if "set" in change else "Give it a value with set"
    return InputError(f"nothing in the cell has {key}", fix)


def has_no(key: str, name: str) -> InputError:
    return InputError(f"this has no {key}", "Name something that has, or leave it out", value=name)


@contextmanager
def as_a_whole() -> Iterator[None]:
    """No one change is at fault for problems in the block: they name their place in the cell instead."""
    try:
        yield
    except InputError as error:
        raise InputError.of(
            replace(p, message=f"{p.where}: {p.message}" if p.where else p.message, at=(), where="")
            for p in error.problems
        ) from None


def scaled(value: Any, factor: float) -> Any:
    """A count stays a count, and a distribution keeps its shape."""
    if isinstance(value, int):
        return max(1, int(value * factor + 0.5))
    return read_time(value).scaled(factor).as_written() if isinstance(value, dict) else value * factor


def listed(names: str | list[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def put(entry: Entry, key: str, value: object) -> None:
    if value is None:
        entry.pop(key, None)
    else:
        entry[key] = value


def edit_key(entry: Entry, key: str, edit: Edit, default: object = None) -> bool:
    """Returns whether it had a value, or has one now."""
    before = entry.get(key, default)
    put(entry, key, edit(before))
    return before is not None or key in entry
