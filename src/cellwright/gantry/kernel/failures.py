"""When a station or a gantry fails and is repaired. Each function gives the time of its next change."""

import numpy as np

from cellwright.core.jit import jit
from cellwright.core.jit_random import mix, uniform
from cellwright.gantry.kernel.chance import draw
from cellwright.gantry.kernel.records import NEVER, Line, Record, Shape

PAST_FAILURES = 10


@jit
def begin(line: Line, nominal: Record, hidden: Record, seed: np.uint64, is_warmed_up: bool) -> float:
    """A warm-up is too short to forget that rare failures start afresh, so theirs began long before."""
    hidden.stream.state, hidden.repaired_at, hidden.is_wearing = mix(seed, np.uint64(2)), 0.0, False
    if nominal.up.shape_code == Shape.ABSENT:
        return NEVER
    if nominal.are_rare and is_warmed_up:
        hidden.repaired_at = -(PAST_FAILURES + uniform(hidden.stream)) * (
            nominal.up.mean + nominal.repair.mean
        )
    while True:
        hidden.due = hidden.repaired_at + draw(line, nominal.up, hidden.stream)
        if hidden.due >= 0.0:
            return NEVER if nominal.on_operating else float(hidden.due)
        hidden.repaired_at = hidden.due + draw(line, nominal.repair, hidden.stream)
        if hidden.repaired_at > 0.0:
            hidden.due = 0.0
            return 0.0


@jit
def fail(line: Line, nominal: Record, hidden: Record, now: float) -> float:
    """A gantry fails later than due, at the end of its action. That does not delay its next failure."""
    hidden.is_wearing = False
    if hidden.repaired_at > now:  # it failed before the run began
        return float(hidden.repaired_at)
    duration = draw(line, nominal.repair, hidden.stream)
    hidden.repaired_at = (now if nominal.on_operating else hidden.due) + duration
    return now + duration


@jit
def repair(line: Line, nominal: Record, hidden: Record, now: float) -> float:
    up = draw(line, nominal.up, hidden.stream)
    if nominal.on_operating:
        hidden.due = min(hidden.due, 0.0) + up
        return NEVER
    hidden.due = hidden.repaired_at + up
    return max(now, float(hidden.due))
