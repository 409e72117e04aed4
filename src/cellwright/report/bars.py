"""Where bars lie on their track, in per cent. The page draws them in HTML, so that long labels wrap."""

import math
from dataclasses import dataclass
from typing import Self

from cellwright.core.sections import Bars

SIGNIFICANT_DIGITS = 4


@dataclass(frozen=True)
class Scale:
    """Always includes zero, so that lengths compare truly."""

    low: float
    high: float

    @classmethod
    def of(cls, block: Bars) -> Self:
        values = [value for bar in block.bars for value in (bar.value, bar.low, bar.high)]
        values.append(block.limit[1] if block.limit else None)
        finite = [0.0, *(value for value in values if value is not None and math.isfinite(value))]
        low, high = min(finite), max(finite)
        return cls(low, high if high > low else 1.0)

    def at(self, value: float) -> float:
        return round(100 * (min(max(value, self.low), self.high) - self.low) / (self.high - self.low), 2)

    def between(self, one: float, other: float) -> str:
        left, right = sorted((self.at(one), self.at(other)))
        return f"left: {left}%; right: {100 - right:.2f}%"

    def number(self, value: float) -> str:
        """All numbers of a chart have the same decimals."""
        whole_digits = math.floor(math.log10(max(-self.low, self.high))) + 1
        return f"{value:,.{max(0, SIGNIFICANT_DIGITS - whole_digits)}f}"
