"""Rest-to-rest moves, and how soon one gantry may follow another."""

import math

from cellwright.core.jit import jit, jit_apart
from cellwright.gantry import rails
from cellwright.gantry.kernel.records import NEVER, Record

_travel_time = jit(rails.travel_time)


@jit
def travel_time(drive: Record, distance: float) -> float:
    return _travel_time(abs(distance), drive.speed, drive.acceleration)


@jit
def time_to_pass(drive: Record, length: float, covered: float) -> float:
    """Seconds into a move of `length` at which the gantry has `covered` that much."""
    covered = min(max(covered, 0.0), length)
    ramp = min(drive.speed**2 / (2.0 * drive.acceleration), length / 2.0)
    if covered <= ramp:
        return math.sqrt(2.0 * covered / drive.acceleration)
    if covered >= length - ramp:
        return travel_time(drive, length) - math.sqrt(2.0 * (length - covered) / drive.acceleration)
    return float((covered + ramp) / drive.speed)


@jit
def _squared_speed(drive: Record, phase: int, begin: float, end: float) -> tuple[float, float]:
    """Slope and intercept of speed² over position while speeding up (0), cruising (1) or braking (2)."""
    if phase == 1 or drive.acceleration == NEVER:
        return 0.0, drive.speed**2
    slope = 2.0 * drive.acceleration * (1 - phase)
    return slope, -slope * (begin if phase == 0 else end)


@jit_apart
def head_start(follower: Record, length: float, leader: Record, begin: float, end: float) -> float:
    """The least seconds by which the leader's move must start before the follower's.

    The follower goes from 0 to `length`; the leader's tail, a clearance behind it, from `begin` to `end`.
    The follower must pass each place after the tail. Its lead is greatest at an end of the shared stretch
    or where both have the same speed.
    """
    first = max(begin, 0.0)
    lead = -NEVER
    for candidate in range(11):
        place = first if candidate == 9 else length
        if candidate < 9:
            slope, intercept = _squared_speed(follower, candidate // 3, 0.0, length)
            leader_slope, leader_intercept = _squared_speed(leader, candidate % 3, begin, end)
            if slope == leader_slope:
                continue
            place = (leader_intercept - intercept) / (slope - leader_slope)
        if first <= place <= length:
            passes = time_to_pass(leader, end - begin, place - begin)
            lead = max(lead, passes - time_to_pass(follower, length, place))
    return lead
