"""The unit of a file's measured times, and their values in seconds."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from cellwright.core.errors import InputError, fixed_word, shown
from cellwright.core.quantities import DURATION, Measure
from cellwright.core.table_keys import Column
from cellwright.core.table_values import (
    commas_are_decimal,
    may_group_thousands,
    points_are_decimal,
    read_value,
)

MOMENT = replace(DURATION, lowest=-1e10, highest=1e10)  # seconds since 1970 fit, and milliseconds do not

_NUMBER = re.compile(r"\d{1,15}(?:([.,])\d{1,20})?", re.ASCII)
_BARE = re.compile(r"[-+\d.,\s]+(?:e[-+]?\d+)?", re.IGNORECASE)
_HUNDREDTHS = re.compile(r"(?:1/100|0[.,]01|hundredths? of an?|centi-?) ?min(?:ute)?s?\b")
# After a number a unit belongs to that number, and a lone letter may be anything.
_STATED = re.compile(
    r"(?<![a-z])(cmin|tmu)s?\b"
    r"|(?<![\w/])(?<!\d )(min(?:ute)?|sec(?=s?\b)|second(?=s)|millisecond(?=s)|hour(?=s))s?\b"
    r"|(?:[(\[]|\bin |\bunits?[:=]? ?)(s|ms|h)\b"
)


@cache
def seconds_in(unit: str) -> float:
    try:
        return DURATION.read(f"1 {unit}")
    except InputError:
        raise InputError(
            "this is not a unit of time", "Write s, ms, min, h, cmin or TMU", value=unit
        ) from None


def check_unit(unit: str, header: str) -> None:
    try:
        seconds_in(unit)
    except InputError as error:
        raise InputError(
            f"{shown(unit)} is not a unit of time", error.problems[0].fix, value=header
        ) from None


def spelt_out(text: str) -> str:
    """In lower case, and with `1/100 min` and the like as cmin."""
    return _HUNDREDTHS.sub("cmin", " ".join(fixed_word(text).split()))


def units_in(texts: Iterable[str]) -> list[str]:
    """The different units of time that titles or headers state."""
    stated = (match[match.lastindex or 0] for text in texts for match in _STATED.finditer(spelt_out(text)))
    return list({seconds_in(unit): unit for unit in stated}.values())


def unit_in(titles: Iterable[str]) -> str:
    """Empty if they state none."""
    if len(units := units_in(titles)) > 1:
        fix = "Write the unit in the headers, as in [min], or state it as an option"
        raise InputError("the title names several units of time", fix, value=units)
    return units[0] if units else ""


def has_bare_number(texts: Iterable[str]) -> bool:
    return any(map(_BARE.fullmatch, texts))


class Numbers:
    """Reads times, given all of a table's, which show whether its decimals take a point or a comma."""

    def __init__(self, texts: Iterable[str], separator: str) -> None:
        distinct = set(texts)
        self._is_decimal = {".": points_are_decimal(distinct, separator), ",": commas_are_decimal(distinct)}

    def seconds(self, text: str, unit: str, measure: Measure = DURATION) -> float:
        number = _NUMBER.fullmatch(text)
        if number and (not number[1] or self._is_decimal[number[1]] or not may_group_thousands(text)):
            seconds = float(text.replace(",", ".")) * seconds_in(unit or "s")
            if seconds <= measure.highest:  # the quick way, for logs of many rows
                return seconds
        return measure.read(read_value(text, Column((), float, unit), self._is_decimal["."]))
