"""Questions about where parts are and where they may go."""

from numpy import uint64 as unsigned

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.gantry.kernel.records import NONE, Known, Line, Record, Sort


@jit
def state_at(line: Line, known: Known, stop: int) -> Record:
    return known.stations[unsigned(line.stops[stop].station)]  # spares the check for a negative index


@jit
def slot_of(nominal: Record, state: Record, place: int) -> int:
    """Where the part at this place in a station's queue is kept."""
    ring = state.head + place
    return int(nominal.first_slot + (ring if ring < nominal.slots else ring - nominal.slots))


@jit
def clock_of(known: Known, state: Record) -> float:
    return float((state.switched if state.down else known.now) - state.downtime)


@jit
def next_visit_out(line: Line, known: Known, stop: int) -> int:
    """The visit of the part that a pick would get. NONE at an input that lacks the type that is due."""
    nominal, state = line.stops[stop], state_at(line, known, stop)
    if nominal.kind == Sort.INPUT:
        return int(line.first_visit[known.next_type, stop])
    return int(known.slots[nominal.first_slot + state.head].visit if state.load else nominal.usual_visit)


@jit
def next_leg_out(line: Line, known: Known, stop: int) -> int:
    return int(state_at(line, known, stop).leg_out)


@jit
def hand_for(line: Line, gantry: int, leg: int) -> int:
    """As a set, which is empty if the gantry cannot carry the part."""
    return int(line.legs[leg].carriers & line.gantries[gantry].hands)


@jit
def has_free_hand(line: Line, known: Known, gantry: int, stop: int) -> bool:
    """For the next part out of this stop."""
    if not sets.has(line.stops[stop].pickers, gantry):
        return False
    leg = next_leg_out(line, known, stop)
    return bool(leg != NONE and hand_for(line, gantry, leg) & ~known.full)


@jit
def gripper_for(line: Line, known: Known, gantry: int, stop: int) -> int:
    """The part held longest, of those that this station could take some time."""
    me = known.gantries[gantry]
    if sets.has(line.stops[stop].droppers, gantry):
        if me.held > 0 and line.visit_at[me.parts[0].leg, stop] != NONE:
            return 0
        if me.held > 1 and line.visit_at[me.parts[1].leg, stop] != NONE:
            return 1
    return NONE


@jit
def suits(line: Line, known: Known, station: int, visit: int) -> bool:
    """A batch is all of one kind."""
    nominal, state = line.stops[station], known.stations[station]
    if nominal.slots == 1 or nominal.kind != Sort.MACHINE or state.load == 0:
        return True
    return bool(known.slots[nominal.first_slot + state.head].visit == visit)


@jit
def has_part_for(line: Line, known: Known, gantry: int, stop: int) -> bool:
    return gripper_for(line, known, gantry, stop) != NONE


@jit
def time_left(line: Line, known: Known, stop: int) -> float:
    """The nominal seconds until a station is repaired and its first part is ready."""
    nominal, state = line.stops[stop], state_at(line, known, stop)
    left = nominal.failures.repair.mean if state.down else 0.0
    if state.load > 0 and state.ready == 0:
        part = known.slots[nominal.first_slot + state.head]
        if state.running:
            left += max(part.due - clock_of(known, state), 0.0)
        else:
            visit = line.visits[part.visit]
            left += visit.work.mean + (visit.batch_wait if state.load < nominal.slots else 0.0)
    return float(left)


@jit
def is_starved(known: Known) -> bool:
    """The line is empty, and no input has a part of the type that is due."""
    return bool(known.entered == known.left and known.supplied == 0)
