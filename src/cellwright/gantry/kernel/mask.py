"""Which actions are physically possible and leave the line able to drain."""

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.gantry.kernel.drain import can_still_drain
from cellwright.gantry.kernel.parts import hand_for, has_free_hand, next_leg_out, state_at, suits
from cellwright.gantry.kernel.records import DROP, GO_TO, NONE, PICK, WAIT, Known, Line, Sort
from cellwright.gantry.kernel.traffic import is_cut_off


@jit
def could_pick(line: Line, known: Known, gantry: int, stop: int) -> bool:
    """Whether the gantry may pick here once the station is ready."""
    if state_at(line, known, stop).load == 0 or not has_free_hand(line, known, gantry, stop):
        return False
    leg = next_leg_out(line, known, stop)
    hand = sets.first(hand_for(line, gantry, leg))
    return can_still_drain(line, known, hand, line.stops[stop].station, leg, True)


@jit
def may_pick(line: Line, known: Known, gantry: int, stop: int) -> bool:
    state = state_at(line, known, stop)
    return bool(state.ready > 0 and not state.down and could_pick(line, known, gantry, stop))


@jit
def has_room(line: Line, known: Known, station: int) -> bool:
    nominal, state = line.stops[station], known.stations[station]
    return bool(
        state.load < nominal.slots and not state.down and not (state.running and nominal.kind == Sort.MACHINE)
    )


@jit
def may_drop(line: Line, known: Known, gantry: int, stop: int) -> bool:
    can_hold = known.gantries[gantry].held > 0 and has_room(line, known, stop)
    return bool(can_hold and gripper_to_drop(line, known, gantry, stop) != NONE)


@jit
def gripper_to_drop(line: Line, known: Known, gantry: int, station: int) -> int:
    """The part held longest, of those that may safely go into a station that has room."""
    me = known.gantries[gantry]
    for gripper in range(me.held if sets.has(line.stops[station].droppers, gantry) else 0):
        leg = me.parts[gripper].leg
        visit, hand = line.visit_at[leg, station], sets.first(hand_for(line, gantry, leg))
        if (
            visit != NONE
            and suits(line, known, station, visit)
            and can_still_drain(line, known, hand, station, leg, False)
        ):
            return gripper
    return NONE


@jit
def has_way_on(line: Line, known: Known, gantry: int, stop: int) -> bool:
    """Whether a part picked here would find a free station."""
    leg = next_leg_out(line, known, stop)
    if leg == NONE:
        return False
    for index in range(line.legs[leg].first_target, line.legs[leg].end_target):
        visit = line.targets[index]
        onward = line.visits[visit].station
        is_free = has_room(line, known, onward) and suits(line, known, onward, visit)
        if is_free and sets.has(line.stops[onward].droppers, gantry):
            return True
    return False


@jit
def is_allowed(line: Line, known: Known, gantry: int, action: int) -> bool:
    here = known.gantries[gantry].stop
    if action == PICK:
        return bool(here != NONE and may_pick(line, known, gantry, here))
    if action == DROP:
        return bool(here != NONE and may_drop(line, known, gantry, here))
    return bool(
        action == WAIT or (action != GO_TO + here and not is_cut_off(line, known, gantry, action - GO_TO))
    )
