"""How the rules size up a pick or a drop."""

from enum import IntEnum

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.gantry.kernel.mask import has_way_on, may_pick
from cellwright.gantry.kernel.motion import travel_time
from cellwright.gantry.kernel.parts import gripper_for, hand_for, has_part_for, next_leg_out
from cellwright.gantry.kernel.records import Known, Line, Sort
from cellwright.gantry.kernel.traffic import intrusion, is_cut_off
from cellwright.gantry.rails import SAME_PLACE_M
from cellwright.gantry.ways import Purpose


class Job(IntEnum):
    """In the order that rules take them."""

    FILL_BATCH = 0
    DROP = 1
    PICK = 2  # one that a drop can follow at once
    STORE = 3  # a drop into a buffer that the gantry could pass by
    FETCH_AHEAD = 4
    FORBIDDEN = 5


@jit
def travel(line: Line, known: Known, gantry: int, stop: int) -> float:
    return travel_time(line.gantries[gantry], line.stops[stop].position - known.gantries[gantry].position)


@jit
def is_storage(line: Line, stop: int) -> bool:
    return bool(line.visits[line.stops[stop].usual_visit].purpose == Purpose.STORAGE)


@jit
def drop_job(line: Line, known: Known, gantry: int, station: int) -> int:
    """For a drop that is allowed."""
    if line.stops[station].kind == Sort.MACHINE:
        state = known.stations[station]
        return Job.FILL_BATCH.value if state.load > state.ready else Job.DROP.value
    if is_storage(line, station):
        leg = known.gantries[gantry].parts[gripper_for(line, known, gantry, station)].leg
        if line.legs[leg].direct & hand_for(line, gantry, leg):
            return Job.STORE.value
    return Job.DROP.value


@jit
def pick_job(line: Line, known: Known, gantry: int, stop: int, sweeps: bool) -> int:
    """A gantry that sweeps counts on a swap at the next station."""
    if not may_pick(line, known, gantry, stop):
        return Job.FORBIDDEN.value
    if is_storage(line, stop):
        is_useful = sweeps and _has_swap_ahead(line, known, gantry, stop)
    else:
        is_useful = sweeps or has_part_for(line, known, gantry, stop)
    return Job.PICK.value if is_useful or has_way_on(line, known, gantry, stop) else Job.FETCH_AHEAD.value


@jit
def _has_swap_ahead(line: Line, known: Known, gantry: int, stop: int) -> bool:
    leg = line.legs[next_leg_out(line, known, stop)]
    for index in range(leg.first_target, leg.end_target):
        station = line.visits[line.targets[index]].station
        state = known.stations[station]
        if state.ready > 0 and not state.down and sets.has(line.stops[station].droppers, gantry):
            return bool(known.gantries[gantry].held == 0)
    return False


@jit
def has_room_for_two(line: Line, known: Known, gantry: int, leg: int) -> bool:
    """Whether a station on the leg, other than a buffer that could be passed by, would take two parts now."""
    for index in range(line.legs[leg].first_target, line.legs[leg].end_target):
        station = line.visits[line.targets[index]].station
        nominal, state = line.stops[station], known.stations[station]
        if state.load + 2 <= nominal.slots and not state.down and sets.has(nominal.droppers, gantry):
            is_detour = is_storage(line, station) and line.legs[leg].direct & hand_for(line, gantry, leg) != 0
            if not is_detour:
                return True
    return False


@jit
def is_barred(line: Line, known: Known, gantry: int, stop: int, picks: bool) -> bool:
    """By a broken gantry, or by one that is on its way there for the same job."""
    nominal = line.stops[stop]
    rivals = (nominal.pickers if picks else nominal.droppers) & ~sets.only(gantry)
    while rivals:
        rival = sets.first(rivals)
        rivals = sets.rest(rivals)
        it = known.gantries[rival]
        if it.request == stop and (
            it.held < line.gantries[rival].grippers if picks else has_part_for(line, known, rival, stop)
        ):
            return True
    return is_cut_off(line, known, gantry, stop)


@jit
def is_clear(line: Line, known: Known, gantry: int, stop: int) -> bool:
    """Whether the gantry can get there without pushing."""
    if stop == known.gantries[gantry].stop:
        return True
    return intrusion(line, known, gantry, line.stops[stop].position) <= SAME_PLACE_M
