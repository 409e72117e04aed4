"""What to simulate, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from cellwright.core.process import Floats
from cellwright.core.quantities import format_duration
from cellwright.core.wording import counted

CYCLES = "cycles"  # a tally, where a value is the mean of several that each matter: [runs, cycles]


@dataclass(frozen=True)
class Horizon:
    warmup: float  # what does not count
    duration: float  # what is measured after that
    in_products: bool = False  # rather than in seconds

    @property
    def end(self) -> float:
        return self.warmup + self.duration

    def to_dict(self) -> dict[str, float]:
        if self.in_products:
            return {"products_per_run": int(self.duration), "warmup_products": int(self.warmup)}
        return {"duration_s": self.duration, "warmup_s": self.warmup}

    def describe(self, runs: int) -> str:
        def length(amount: float) -> str:
            return counted(int(amount), "product") if self.in_products else format_duration(amount)

        start = f" after a warm-up of {length(self.warmup)}" if self.warmup else " from empty"
        is_lone_product = self.in_products and self.end <= 1
        return f"{counted(runs, 'run')} of {length(self.duration)}{'' if is_lone_product else start}"


@dataclass(frozen=True)
class Outcome:
    values: Floats  # [runs] of the kind's metric
    tallies: Mapping[str, Floats]  # [runs, ...] each; the kind knows what they mean

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        tallies = {name: np.concatenate([part.tallies[name] for part in parts]) for name in parts[0].tallies}
        return cls(np.concatenate([part.values for part in parts]), tallies)
