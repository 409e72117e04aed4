"""How long to train, and what a learner hands back on the way."""

from dataclasses import dataclass

from cellwright.policy.network import Network


@dataclass(frozen=True)
class Budget:
    """Seconds of training, or a number of decisions. Only the second is repeatable."""

    seconds: float | None = None
    steps: int | None = None

    def share_used(self, seconds: float, steps: int) -> float:
        return min(steps / self.steps if self.steps else seconds / (self.seconds or 1e-9), 1.0)


@dataclass(frozen=True)
class Checkpoint:
    network: Network
    steps: int
    seconds: float  # of training: compiling and the time between yields do not count
    share: float  # of the budget
