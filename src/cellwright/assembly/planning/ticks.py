"""Whole numbers for a solver that knows no others."""

import math
from collections.abc import Iterable
from fractions import Fraction

MOST_EXACT = 10**11  # ticks in the longest plan, if times have a common unit
MOST_ROUNDED = 10**7  # if they have none

_FINEST = 10**6  # parts of a second that still count as round
_FLOAT_ERROR = 1e-13


class Ticks:
    """Counts in the largest unit that divides all the times. If there is none, it rounds them down.

    Rounding down keeps the solver's bounds true for the real times.
    """

    def __init__(self, times: Iterable[float], longest: float, parts: int = 1) -> None:
        """A common unit is split into so many `parts`."""
        unit = _common_unit({time for time in times if time}, longest * parts)
        self.is_exact = unit is not None
        self.seconds = float(unit / parts) if unit else longest / MOST_ROUNDED or 1.0

    def __call__(self, seconds: float) -> int:
        return round(seconds / self.seconds) if self.is_exact else int(seconds / self.seconds)


def _common_unit(times: set[float], longest: float) -> Fraction | None:
    numerator, denominator = 0, 1
    for time in times:
        ratio = Fraction(time).limit_denominator(_FINEST)
        numerator, denominator = (
            math.gcd(numerator, ratio.numerator),
            math.lcm(denominator, ratio.denominator),
        )
        if abs(ratio - time) > _FLOAT_ERROR * time or longest * denominator > MOST_EXACT * numerator:
            return None
    return Fraction(numerator, denominator) if times else None
