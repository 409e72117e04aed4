"""Advantages for steps of unequal length: the time that passes counts, not the number of decisions."""

import numpy as np

from cellwright.core.process import Declaration, Floats, Objective, Status
from cellwright.learn.collector import OPEN, Experience

RATE_HORIZON = 5.0  # time scales over which a rate objective discounts
RATE_MEMORY = 0.8


class Advantages:
    """Generalised advantage estimation with a discount for each step.

    error = reward + exp(-dt / horizon) * value' - value
    advantage = error + exp(-dt / horizon - dt / trace) * advantage'
    """

    def __init__(self, declaration: Declaration) -> None:
        self._objective = declaration.objective
        scales = {Objective.RATE: RATE_HORIZON, Objective.DISCOUNTED: 1.0, Objective.TOTAL: np.inf}
        self._horizon = scales[self._objective] * declaration.time_scale
        self._trace = declaration.hints.foresight * declaration.time_scale
        self._earned = self._elapsed = 0.0

    @property
    def rate(self) -> float:
        """Recent reward per second."""
        return self._earned / self._elapsed if self._elapsed else 0.0

    def __call__(self, experience: Experience, values: Floats) -> Floats:
        elapsed, reward, successor = experience.elapsed, experience.earned, experience.successor
        self._earned = RATE_MEMORY * self._earned + reward.sum()
        self._elapsed = RATE_MEMORY * self._elapsed + elapsed.sum()
        fading = elapsed / self._horizon
        if self._objective is Objective.RATE:
            # Less its usual rate, the reward keeps values near zero. It comes in all through the step.
            spread = np.divide(-np.expm1(-fading), fading, out=np.ones_like(fading), where=fading > 0)
            reward = (reward - self.rate * elapsed) * spread
        ahead = np.where(experience.steps.status == Status.TERMINATED, 0.0, values)[successor]
        advantage = np.where(successor == OPEN, 0.0, reward + np.exp(-fading) * ahead - values)
        carry = np.where(successor == OPEN, 0.0, np.exp(-fading - elapsed / self._trace))
        for batch in reversed(experience.batches):
            advantage[batch] += carry[batch] * advantage[successor[batch]]
        return advantage
