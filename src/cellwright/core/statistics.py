"""Means with 95% confidence intervals."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

from cellwright.core.process import Bools, Floats

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    mean: float
    ci95: tuple[float, float] | None  # one random run gives no interval
    p95: float | None = None  # 95% of single values are at most this

    @property
    def margin(self) -> float:
        return (self.ci95[1] - self.ci95[0]) / 2 if self.ci95 else math.inf

    def plus(self, other: "Estimate") -> "Estimate":
        """The sum of two independent means."""
        mean, margin = self.mean + other.mean, math.hypot(self.margin, other.margin)
        return Estimate(mean, (mean - margin, mean + margin) if margin < math.inf else None)

    def to_dict(self) -> dict[str, Any]:
        tail = {} if self.p95 is None else {"p95": self.p95}
        return {"mean": self.mean, "ci95": list(self.ci95 or (None, None)), **tail}

    def text(self, like: float | None = None, sign: str = "") -> str:
        """The mean and its margin, to the digits that suit a value such as `like`."""
        like = self.mean if like is None else like
        margin = f" ± {rounded(self.margin, like)}" if 0 < self.margin < math.inf else ""
        return rounded(self.mean, like, sign) + margin

    def __str__(self) -> str:
        return self.text()


def estimate(values: Floats, exact: bool = False) -> Estimate:
    """Student's interval for the mean of independent runs. `exact` says that runs cannot differ."""
    from scipy.special import stdtrit  # slow to import, and not every command needs it

    mean, count = float(values.mean()), len(values)
    if count == 1:
        return Estimate(mean, (mean, mean) if exact else None)
    margin = float(stdtrit(count - 1, 0.975) * (values - values[0]).std(ddof=1)) / math.sqrt(count)
    return Estimate(mean, (mean - margin, mean + margin))


def ratio(totals: Floats, counts: Floats, exact: bool = False) -> Estimate | None:
    """The mean over all things counted in the runs, with the delta method's interval; None without any."""
    if not counts.any():
        return None
    mean = totals.sum() / counts.sum()
    return estimate(mean + (totals - mean * counts) / counts.mean(), exact)


def wilson(passed: int, count: int) -> tuple[float, float]:
    """The 95% score interval, which keeps a width when all pass or none does."""
    centre = passed + _Z**2 / 2
    spread = _Z * math.sqrt(passed * (count - passed) / count + _Z**2 / 4)
    low, high = ((centre + side * spread) / (count + _Z**2) for side in (-1, 1))
    return low if passed else 0.0, high if passed < count else 1.0


def chance(happened: Bools, exact: bool = False) -> Estimate:
    """From [runs, cases]. Cases of one run may go together, which widens the interval."""
    by_run = estimate(happened.mean(axis=1), exact)
    if exact:
        return by_run
    low, high = wilson(int(happened.sum()), happened.size)
    if happened.shape[1] > 1 and by_run.ci95:
        low, high = max(min(low, by_run.ci95[0]), 0.0), min(max(high, by_run.ci95[1]), 1.0)
    return Estimate(by_run.mean, (low, high))


def rounded(value: float, like: float | None = None, sign: str = "") -> str:
    """With the decimals that give `like` four digits."""
    size = abs(value if like is None else like)
    decimals = max(3 - math.floor(math.log10(size)), 0) if size else 1
    return f"{value:{sign}z,.{decimals}f}"
