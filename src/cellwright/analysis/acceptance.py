"""How likely a single shift is to reach a target."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cellwright.core.outcome import Horizon
from cellwright.core.process import Floats
from cellwright.core.statistics import Estimate, wilson

SHIFTS = 300  # a chance is then known to 6 points at worst
FEWEST_SHIFTS = 100  # and then to 10
MOST_PRODUCTS = 150_000  # in all shifts of a study, where each product is played out task by task
ASSURED_PERCENT = 95
_ROUNDING = 1e-9  # a shift that makes exactly the target passes


@dataclass(frozen=True)
class Acceptance:
    chance: Estimate
    assured: float  # what 95% of the shifts reach
    shifts: int

    def to_dict(self) -> dict[str, Any]:
        return {"chance": self.chance.to_dict(), "reached_in_95_percent": self.assured, "shifts": self.shifts}


def shift_count(shifts: Sequence[Horizon]) -> int:
    """The same for all cells of a study, so that they meet the same chance. Takes one shift of each."""
    products = sum(shift.end for shift in shifts if shift.in_products)
    return int(np.clip(MOST_PRODUCTS // max(products, 1), FEWEST_SHIFTS, SHIFTS))


def acceptance(values: Floats, target: float, sign: float = 1.0, exact: bool = False) -> Acceptance:
    """Of independent shifts. `sign` is -1 if less is better, and `exact` says that none can differ."""
    worst_first, count = np.sort(sign * values), len(values)
    passed = int((worst_first >= sign * target - _ROUNDING * target).sum())
    share = passed / count
    assured = sign * float(worst_first[count * (100 - ASSURED_PERCENT) // 100])
    return Acceptance(Estimate(share, (share, share) if exact else wilson(passed, count)), assured, count)
