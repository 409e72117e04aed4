"""Quantities as users write them (`4.5 s`, `5500 mm`, `120 m/min`), read into metres and seconds."""

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from numbers import Real
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator

from cellwright.core.errors import InputError

if TYPE_CHECKING:
    from pint import UnitRegistry

# pint's full list takes long to load, and would read "2 Ms" as megaseconds.
_UNITS = """
m = [length] = _ = meter = metre
mm = m / 1000 = _ = millimeter = millimetre
cm = m / 100 = _ = centimeter = centimetre
km = 1000 * m = _ = kilometer = kilometre
inch = 254 * m / 10000 = in = inches
ft = 12 * inch = _ = foot = feet
s = [time] = _ = sec = sek = second
ms = s / 1000 = _ = msec = millisecond
min = 60 * s = _ = minute
cmin = min / 100 = _ = centiminute
tmu = 36 * s / 1000
h = 60 * min = _ = hr = std = hour
d = 24 * h = _ = day
"""
_LONGEST_TEXT = 60
_AMOUNT_AND_UNIT = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,3})?) ?([a-z].*)?", re.ASCII)
_UNIT = re.compile(r"([a-z]+)\.?(?: ?/ ?([a-z]+)(?:(?:\^|\*\*)?(2)|/([a-z]+))?)?")
_COMMA_MAY_GROUP_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_CLOCK = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?(?:[.,](\d+))?( ?[a-z]+)?", re.ASCII)


@dataclass(frozen=True)
class Measure:
    """A sort of quantity, with its base unit and the range that makes sense in a factory."""

    noun: str
    unit: str
    examples: str
    lowest: float
    highest: float

    def read(self, value: object) -> float:
        """A bare number, or text with a unit, in the base unit."""
        amount: Real | Fraction
        if isinstance(value, str) and len(value) <= _LONGEST_TEXT:
            amount = self._read_text(value)
        elif isinstance(value, Real) and not isinstance(value, bool) and value == value:
            amount = value
        else:
            raise self._unreadable(value)
        if amount < self.lowest:
            least = "not be negative" if self.lowest == 0 else f"be at least {self.lowest:g} {self.unit}"
            raise InputError(f"{self.noun} must {least}", self._fix, value=value)
        if not amount <= self.highest:
            raise InputError(
                f"{self.noun} must be at most {self.highest:,.0f} {self.unit}",
                f"Check the unit: a bare number is in {self.unit}",
                value=value,
            )
        return float(amount)

    @property
    def _fix(self) -> str:
        return f"Write a number and a unit, such as {self.examples}"

    def _unreadable(self, value: object) -> InputError:
        return InputError(f"this is not {self.noun}", self._fix, value=value)

    def _read_text(self, value: str) -> Fraction:
        text = " ".join(unicodedata.normalize("NFKC", value).lower().replace("\N{MINUS SIGN}", "-").split())
        if self.unit == "s" and (clock := _CLOCK.fullmatch(text)):
            return _read_clock(clock, value)
        if not (match := _AMOUNT_AND_UNIT.fullmatch(text)):
            raise self._unreadable(value)
        number, unit = match.groups()
        if _COMMA_MAY_GROUP_THOUSANDS.fullmatch(number):
            raise InputError(
                "the comma could mark decimals or thousands",
                f"Write {number.replace(',', '.')} or {number.replace(',', '')}",
                value=value,
            )
        factor = Fraction(1) if unit in (None, self.unit) else _factor(unit, self.unit)
        if factor is None:
            raise InputError(f"{unit} is not a unit for {self.noun}", self._fix, value=value)
        return Fraction(number.replace(",", ".")) * factor


def _read_clock(clock: re.Match[str], value: str) -> Fraction:
    first, second, third, decimals, unit = clock.groups()
    fraction = Fraction(f"0.{decimals or 0}")
    sixtieths = int(first) * 60 + int(second)
    if third and (unit or "h").strip() == "h":
        return sixtieths * 60 + int(third) + fraction
    if not third and decimals and not unit:  # only seconds have decimals
        return sixtieths + fraction
    if not third and unit and (factor := _factor(unit.strip(), "s")) and factor in (60, 3600):
        return (sixtieths + fraction) * factor / 60
    raise InputError(
        "this could be minutes and seconds, or hours and minutes",
        f"Write {first}:{second} min or {first}:{second} h",
        value=value,
    )


@cache
def _factor(unit: str, base_unit: str) -> Fraction | None:
    """How many base units make one `unit`. None if it is unknown or measures something else."""
    from pint import PintError

    if not (match := _UNIT.fullmatch(unit)):
        return None
    above, below, squared, below_again = match.groups()
    registry = _registry()
    try:
        quantity = registry.Quantity(Fraction(1), registry.get_name(above))
        for divisor in filter(None, (below, below if squared else below_again)):
            quantity = quantity / registry.Quantity(Fraction(1), registry.get_name(divisor))
        return Fraction(quantity.m_as(base_unit))
    except PintError:
        return None


@cache
def _registry() -> "UnitRegistry[Any]":
    from pint import UnitRegistry

    registry: UnitRegistry[Any] = UnitRegistry(None, non_int_type=Fraction)
    registry.load_definitions(_UNITS.splitlines())
    return registry


LENGTH = Measure("a length", "m", "5.5 m or 5500 mm", -1e5, 1e5)
SPEED = Measure("a speed", "m/s", "2 m/s or 120 m/min", 1e-6, 1e6)
ACCELERATION = Measure("an acceleration", "m/s^2", "3 m/s^2", 1e-9, 1e9)
DURATION = Measure("a time", "s", "4.5 s, 2 min or 8 h", 0.0, 1e9)

Length = Annotated[float, BeforeValidator(LENGTH.read)]
Speed = Annotated[float, BeforeValidator(SPEED.read)]
Acceleration = Annotated[float, BeforeValidator(ACCELERATION.read)]
Duration = Annotated[float, BeforeValidator(DURATION.read)]


def parse_duration(value: object, name: str) -> float:
    """Seconds, from the value of the option or argument called `name`."""
    try:
        return DURATION.read(value)
    except InputError as error:
        raise InputError.of(problem.under((name,)) for problem in error.problems) from None


def format_duration(seconds: float) -> str:
    """About three digits, in the unit that a person would choose: `45 s`, `2.5 min`, `8 h`."""
    unit, size = ("h", 3600) if seconds >= 3600 else ("min", 60) if seconds >= 120 else ("s", 1)
    amount = seconds / size
    return f"{amount:.0f} {unit}" if amount >= 100 else f"{amount:.3g} {unit}"
