"""The measures that features and rewards are made of."""

from cellwright.core.jit import jit
from cellwright.gantry.kernel.motion import travel_time
from cellwright.gantry.kernel.parts import state_at
from cellwright.gantry.kernel.records import Activity, Known, Line, Sort

TAKEOVER_COST = 0.2  # parts; without it, a policy may learn to leave its work to the guard


@jit
def work_done(line: Line, known: Known, gantry: int) -> float:
    """Picks and drops by a gantry and its neighbours, in parts' worth, less the guard's takeovers."""
    handlings = 0
    for other in range(max(gantry - 1, 0), min(gantry + 2, line.gantry_count)):
        handlings += known.gantries[other].handlings
    return float(handlings / line.gantries[gantry].handlings_per_part - TAKEOVER_COST * known.takeovers)


@jit
def cycles(line: Line, seconds: float) -> float:
    """Fine for small shares of a cycle, and bounded for long times."""
    return float(3.0 * seconds / (line.cycle / 2.0 + abs(seconds)))


@jit
def place_in_reach(line: Line, gantry: int, position: float) -> float:
    drive = line.gantries[gantry]
    if drive.served_count == 0:
        return 0.0
    low, high = (
        line.stops[drive.served[0]].position,
        line.stops[drive.served[drive.served_count - 1]].position,
    )
    return float(min(max((2.0 * position - low - high) / max(high - low, 1e-6), -2.0), 2.0))


@jit
def has_space(line: Line, known: Known, stop: int) -> bool:
    return bool(
        line.stops[stop].kind != Sort.INPUT and state_at(line, known, stop).load < line.stops[stop].slots
    )


@jit
def busy_for(line: Line, known: Known, gantry: int) -> float:
    """The nominal seconds until a gantry's action ends."""
    it, duration = known.gantries[gantry], 0.0
    if it.activity == Activity.MOVING:
        duration = travel_time(line.gantries[gantry], it.position - it.origin)
    elif it.activity == Activity.PICKING:
        duration = line.stops[it.stop].pick.mean
    elif it.activity == Activity.DROPPING:
        duration = line.stops[it.stop].drop.mean
    return float(max(it.started + duration - known.now, 0.0))
