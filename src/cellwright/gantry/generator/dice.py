"""The random draws that generated lines are made of."""

import math
from collections.abc import Mapping, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


def tidy(value: float) -> float:
    """To three digits, as a person would write it."""
    return float(f"{value:.3g}")


class Dice(Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def spread(self, low: float, high: float) -> float:
        """Log-uniform."""
        return tidy(math.exp(self.uniform(math.log(low), math.log(high))))

    def some(self, things: Sequence[T], share: float) -> list[T]:
        """About this share of them, in order, and at least one if there are any."""
        sure = self.randrange(len(things)) if things else None
        return [thing for index, thing in enumerate(things) if index == sure or self.chance(share)]

    def time(self, mean: float, shape: str) -> object:
        """A time as a cell file gives it, with about this mean."""
        width = self.uniform(0.05, 0.5)
        low, middle, high = tidy(mean * (1 - width)), tidy(mean), tidy(mean * (1 + width))
        if shape == "constant":
            return middle
        if shape == "samples":
            return {shape: [tidy(self.triangular(low, high)) for _ in range(self.randint(5, 12))]}
        forms = {
            "uniform": [low, high],
            "triangular": [tidy(mean * (1 - width / 2)), tidy(mean * (1 - width / 4)), high],
            "exponential": middle,
            "erlang": [middle, self.choice((2, 3, 4, 8, 16))],
            "lognormal": [middle, tidy(mean * width)],
        }
        return {shape: forms[shape]}
