"""Whole numbers for a solver that knows no others."""

import math
from collections.abc import Iterable
from fractions import Fraction

COARSE, FINE = 10**5, 10**12  # ticks in the longest plan: to search quickly, and to prove an optimum

_FINEST = 10**6  # parts of a second that still count as round
_FLOAT_ERROR = 1e-13


class Ticks:
    """Counts in the largest unit that divides all the times. If there is none, it rounds them down.

    Rounding down keeps the solver's bounds true for the real times.
    """

    def __init__(self, times: Iterable[float], longest: float, most: int, parts: int = 1) -> None:
        """`longest` gets at most `most` ticks. A common unit is split into so many `parts`."""
        unit = _common_unit({time for time in times if time}, longest * parts / most)
        self.is_exact = unit is not None
        self.seconds = float(unit / parts) if unit else longest / most or 1.0

    def __call__(self, seconds: float) -> int:
        return round(seconds / self.seconds) if self.is_exact else int(seconds / self.seconds)


def _common_unit(times: set[float], least: float) -> Fraction | None:
    numerator, denominator = 0, 1
    for time in times:
        ratio = Fraction(time).limit_denominator(_FINEST)
        numerator, denominator = (
            math.gcd(numerator, ratio.numerator),
            math.lcm(denominator, ratio.denominator),
        )
        if abs(ratio - time) > _FLOAT_ERROR * time or numerator < least * denominator:
            return None
    return Fraction(numerator, denominator) if times else None
