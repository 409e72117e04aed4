"""Turns requests for stations into moves that keep the clearance.

Destinations always stay a clearance apart, and a gantry starts behind a moving one only when it cannot catch
up. A request that conflicts with no older one has right of way, and pushes idle neighbours aside. The oldest
request always has it, so every request is served in the end.
"""

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.gantry.kernel.motion import head_start
from cellwright.gantry.kernel.records import NEVER, NONE, SAME_INSTANT_S, Activity, Known, Line
from cellwright.gantry.rails import SAME_PLACE_M


@jit
def next_move(line: Line, known: Known) -> tuple[int, float, float]:
    """The gantry, destination and start of the move that can start first; the start is NEVER if none can."""
    best = (NONE, 0.0, NEVER)
    requesters = known.held_up
    while requesters:
        requester = sets.first(requesters)
        requesters = sets.rest(requesters)
        target = line.stops[known.gantries[requester].request].position
        way = 1 if target > known.gantries[requester].position else -1
        if _yield_to_older(line, known, requester, -way) != target:
            continue  # it will be pushed past its target
        aim = _yield_to_older(line, known, requester, way)
        farthest = _end_of_chain(line, known, requester, target, way) if aim == target else requester
        for gantry in range(farthest, requester - way, -way):
            if not _can_be_sent(line, known, gantry, requester):
                continue
            destination, start = _plan(line, known, gantry, aim + (gantry - requester) * line.clearance, way)
            if start <= known.now + SAME_INSTANT_S:
                return gantry, destination, known.now
            if start < best[2]:
                best = (gantry, destination, start)
    return best


@jit
def claim(line: Line, known: Known, gantry: int) -> float:
    """Where a gantry is, or wants to be."""
    me = known.gantries[gantry]
    return float(me.position if me.request == NONE else line.stops[me.request].position)


@jit
def intrusion(line: Line, known: Known, gantry: int, position: float) -> float:
    """Metres by which standing at `position` would crowd a neighbour's place or claim; negative if not."""
    depth = -NEVER
    for way in (-1, 1):
        other = gantry + way
        if _is_mate(line, gantry, other):
            nearest = min(way * known.gantries[other].position, way * claim(line, known, other))
            depth = max(depth, way * position + line.clearance - nearest)
    return depth


@jit
def is_cut_off(line: Line, known: Known, gantry: int, stop: int) -> bool:
    """Whether a broken gantry bars the way."""
    broken = known.broken
    while broken:
        other = sets.first(broken)
        broken = sets.rest(broken)
        needed = line.stops[stop].position + (other - gantry) * line.clearance
        depth = (needed - known.gantries[other].position) * (1 if other > gantry else -1)
        if depth > SAME_PLACE_M and _is_mate(line, gantry, other):
            return True
    return False


@jit
def _is_mate(line: Line, gantry: int, other: int) -> bool:
    return bool(line.gantries[gantry].first_mate <= other <= line.gantries[gantry].last_mate)


@jit
def _yield_to_older(line: Line, known: Known, gantry: int, way: int) -> float:
    """The gantry's target, held back as far as older requests on one side need."""
    me = known.gantries[gantry]
    aim: float = line.stops[me.request].position
    other = gantry + way
    while _is_mate(line, gantry, other):
        room = (other - gantry) * line.clearance
        nearest = line.gantries[other].low if way > 0 else line.gantries[other].high
        if way * (aim + room - nearest) <= 0.0:
            break  # neither it nor any beyond it comes this far
        rival = known.gantries[other]
        if rival.request != NONE and rival.ticket < me.ticket:
            limit = line.stops[rival.request].position - room
            if way * (aim - limit) > SAME_PLACE_M:
                aim = limit
        other += way
    return aim


@jit
def _end_of_chain(line: Line, known: Known, requester: int, target: float, way: int) -> int:
    """The farthest gantry that must move for the requester to reach its target."""
    last = requester
    while _is_mate(line, requester, last + way):
        needed = target + (last + way - requester) * line.clearance
        if way * (needed - known.gantries[last + way].position) <= SAME_PLACE_M:
            break
        last += way
    return last


@jit
def _can_be_sent(line: Line, known: Known, gantry: int, requester: int) -> bool:
    me = known.gantries[gantry]
    if me.activity != Activity.QUEUING:
        return sets.has(known.waiting & ~known.broken, gantry)
    if gantry == requester:
        return True
    # One with right of way clears the rail by its own move.
    target = line.stops[me.request].position
    return bool(
        _yield_to_older(line, known, gantry, 1) != target
        or _yield_to_older(line, known, gantry, -1) != target
    )


@jit
def _plan(line: Line, known: Known, gantry: int, aim: float, way: int) -> tuple[float, float]:
    """How far towards `aim` the gantry ahead lets this one go, and from when."""
    here, ahead = known.gantries[gantry].position, gantry + way
    start = known.now
    if _is_mate(line, gantry, ahead):
        leader = known.gantries[ahead]
        limit = leader.position - way * line.clearance
        if way * (aim - limit) > SAME_PLACE_M:
            aim = limit
        tail = way * (leader.origin - here) - line.clearance
        length = way * (aim - here)
        moves_away = leader.activity == Activity.MOVING and way * (leader.position - leader.origin) > 0.0
        if moves_away and length > tail + SAME_PLACE_M:
            drives = line.gantries
            start = leader.started + head_start(
                drives[gantry], length, drives[ahead], tail, way * (limit - here)
            )
    return aim, start if way * (aim - here) > SAME_PLACE_M else NEVER
