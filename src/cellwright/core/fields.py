"""Values in a cell file that have no unit: counts, shares, switches and lists of names."""

import re
from collections.abc import Sized
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer

from cellwright.core.cell import read_name
from cellwright.core.errors import InputError, fixed_word

LARGEST_COUNT = 1_000_000

_SHARE = re.compile(r"(\d*[.,]?\d+(?:e-\d+)?) ?(%?)", re.ASCII)
_SWITCH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def read_count(value: object) -> int:
    whole = str(value).strip().removesuffix(".0")
    if not (whole.isdecimal() and len(whole) < 10 and 1 <= int(whole) <= LARGEST_COUNT):
        raise InputError(
            "this is not a count", f"Write a whole number from 1 to {LARGEST_COUNT:,}", value=value
        )
    return int(whole)


def read_number_or_percentage(value: object) -> float:
    if not (match := _SHARE.fullmatch(fixed_word(value))):
        raise InputError("this is not a share", "Write it like 95% or 0.95", value=value)
    return float(match[1].replace(",", ".") + ("e-2" if match[2] and "e" not in match[1] else ""))


def read_share(value: object) -> float:
    if (share := read_number_or_percentage(value)) > 1:
        raise InputError("a share is at most 1, or 100%", "Write it like 95% or 0.95", value=value)
    return share


def _read_weight(value: object) -> float:
    if not 1e-6 <= (weight := read_number_or_percentage(value)) <= LARGEST_COUNT:
        raise InputError("a share must be from 0.000001 to 1,000,000", "Write it like 3 or 30%", value=value)
    return weight


def _read_switch(value: object) -> bool:
    if (word := fixed_word(value).removesuffix(".0")) not in _SWITCH:
        raise InputError("this is neither yes nor no", "Write true or false", value=value)
    return _SWITCH[word]


def _read_names(value: object) -> tuple[str, ...]:
    if value in ([], ()):
        raise InputError("the list is empty", "Give a name, or leave the key out")
    return tuple(dict.fromkeys(map(read_name, value if isinstance(value, list | tuple) else [value])))


def at_most(limit: int, things: str) -> BeforeValidator:
    def check(entries: object) -> object:
        if isinstance(entries, Sized) and not isinstance(entries, str) and len(entries) > limit:
            raise InputError(f"there are {len(entries)} {things}, and the limit is {limit}", "Split the cell")
        return entries

    return BeforeValidator(check)


Count = Annotated[int, BeforeValidator(read_count)]
Share = Annotated[float, BeforeValidator(read_share)]
Weight = Annotated[float, BeforeValidator(_read_weight)]  # a share that counts against the sum of all
Switch = Annotated[bool, BeforeValidator(_read_switch)]
Names = Annotated[  # one name, or a list
    tuple[str, ...],
    BeforeValidator(_read_names),
    PlainSerializer(lambda names: list(names) if names[1:] else names[0]),
]
