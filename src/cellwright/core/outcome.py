"""What to simulate, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from cellwright.core.process import Floats


@dataclass(frozen=True)
class Horizon:
    warmup: float  # seconds that do not count
    duration: float  # seconds measured after that

    @property
    def end(self) -> float:
        return self.warmup + self.duration


@dataclass(frozen=True)
class Outcome:
    values: Floats  # [runs] of the kind's metric
    tallies: Mapping[str, Floats]  # [runs] each; the kind knows what they mean

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        tallies = {name: np.concatenate([part.tallies[name] for part in parts]) for name in parts[0].tallies}
        return cls(np.concatenate([part.values for part in parts]), tallies)
