"""How long to train, and what a learner hands back on the way."""

from dataclasses import dataclass
from typing import TypeAlias

from cellwright.policy.agents import Agents
from cellwright.policy.network import Network

Learned: TypeAlias = Network | Agents


@dataclass(frozen=True)
class Budget:
    """Seconds of training, or a number of decisions or of episodes. Only numbers are repeatable."""

    seconds: float | None = None
    steps: int | None = None
    episodes: int | None = None

    def share_used(self, seconds: float, steps: int, episodes: int = 0) -> float:
        if self.episodes:
            return min(episodes / self.episodes, 1.0)
        return min(steps / self.steps if self.steps else seconds / (self.seconds or 1e-9), 1.0)


@dataclass(frozen=True)
class Checkpoint:
    network: Learned
    steps: int
    seconds: float  # of training: compiling and the time between yields do not count
    share: float  # of the budget
