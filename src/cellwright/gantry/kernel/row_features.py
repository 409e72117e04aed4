"""The rows of a decision: one for each station, and for pick, drop and wait."""

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.gantry.kernel.feature_names import STAGES_BEFORE, Row, Stage
from cellwright.gantry.kernel.known_stations import needs_changeover
from cellwright.gantry.kernel.mask import could_pick, has_way_on, is_allowed, may_drop
from cellwright.gantry.kernel.measures import busy_for, cycles, has_space, place_in_reach
from cellwright.gantry.kernel.motion import travel_time
from cellwright.gantry.kernel.parts import (
    gripper_for,
    has_part_for,
    next_leg_out,
    next_visit_out,
    state_at,
    time_left,
)
from cellwright.gantry.kernel.records import DROP, GO_TO, NEVER, NONE, PICK, WAIT, Known, Line, Records, Sort
from cellwright.gantry.kernel.traffic import claim, intrusion
from cellwright.gantry.ways import Fate, Purpose

_ROW_SIZE = len(Row)


@jit
def describe_rows(
    line: Line, known: Known, gantry: int, stages: Records, rows: Records, keys: Records, mask: Records
) -> int:
    """Returns how many it has filled. `stages` is as `describe_context` leaves it."""
    drive, here = line.gantries[gantry], known.gantries[gantry].stop
    for row in range(len(rows)):
        keys[row], mask[row] = NONE, False
        for feature in range(_ROW_SIZE):
            rows[row, feature] = 0.0
    count = min(drive.served_count, len(rows) - GO_TO)
    start = _window_start(line, known, gantry, count)
    for index in range(count):
        station = int(drive.served[start + index])
        row = GO_TO + index
        _describe_station(line, known, gantry, station, stages, rows[row])
        keys[row], mask[row] = GO_TO + station, is_allowed(line, known, gantry, GO_TO + station)
        if station == here:
            for action in range(GO_TO):
                for feature in range(_ROW_SIZE):
                    rows[action, feature] = rows[row, feature]
    rows[PICK, Row.IS_PICK] = rows[DROP, Row.IS_DROP] = rows[WAIT, Row.IS_WAIT] = 1.0
    for action in range(GO_TO):
        keys[action], mask[action] = action, is_allowed(line, known, gantry, action)
    return int(GO_TO + count)


@jit
def _window_start(line: Line, known: Known, gantry: int, count: int) -> int:
    """Where the `count` served stations around the gantry begin."""
    drive, me = line.gantries[gantry], known.gantries[gantry]
    start = 0
    while start + count < drive.served_count:
        middle = drive.served[start + count // 2]
        if middle >= me.stop if me.stop != NONE else line.stops[middle].position >= me.position:
            break
        start += 1
    return start


@jit
def _describe_station(
    line: Line, known: Known, gantry: int, stop: int, stages: Records, row: Records
) -> None:
    drive, me = line.gantries[gantry], known.gantries[gantry]
    nominal, state = line.stops[stop], state_at(line, known, stop)
    travel, left = travel_time(drive, nominal.position - me.position), time_left(line, known, stop)
    picks_here = sets.has(nominal.pickers, gantry)
    visit = line.visits[_visit_in_question(line, known, gantry, stop)]
    row[Row.IS_HERE] = stop == me.stop
    row[Row.TRAVEL] = cycles(line, travel)
    row[Row.SIGNED_TRAVEL] = row[Row.TRAVEL] if nominal.position > me.position else -row[Row.TRAVEL]
    row[Row.PLACE_IN_REACH] = place_in_reach(line, gantry, nominal.position)
    row[Row.PLACE_ON_ROUTE] = (
        2.0 * (visit.order - drive.first_stage) / max(drive.last_stage - drive.first_stage, 1) - 1.0
    )
    row[Row.I_ONLY_PICK] = not sets.has(nominal.droppers, gantry)
    row[Row.I_ONLY_DROP] = not picks_here
    row[Row.HAS_ROOM] = has_space(line, known, stop)
    row[Row.READY] = state.ready > 0
    row[Row.DOWN] = state.down
    row[Row.DOWN_FOR] = cycles(line, known.now - state.switched) if state.down else 0.0
    row[Row.TIME_LEFT] = cycles(line, left)
    row[Row.WAIT_ON_ARRIVAL] = cycles(line, max(left - travel, 0.0))
    row[Row.WORK_TIME] = cycles(line, visit.work.mean + nominal.arrivals.mean) / 2.0
    row[Row.HOLDING_PART_FOR] = has_part_for(line, known, gantry, stop)
    row[Row.COULD_PICK] = could_pick(line, known, gantry, stop)
    row[Row.MAY_DROP] = may_drop(line, known, gantry, stop)
    row[Row.HAS_WAY_ON] = picks_here and has_way_on(line, known, gantry, stop)
    row[Row.NEIGHBOUR_IN_WAY] = intrusion(line, known, gantry, nominal.position) > 0.0
    for other in range(gantry - 1, gantry + 2, 2):
        if drive.first_mate <= other <= drive.last_mate:
            _describe_neighbour_at(line, known, gantry, other, stop, row)
    if visit.purpose == Purpose.STEP:
        least = _least_time_left_beside(line, known, int(visit.order), nominal.station, left)
        row[Row.LAG_BEHIND_PARALLEL] = cycles(line, left - least)
    row[Row.IS_STORAGE] = visit.purpose == Purpose.STORAGE
    row[Row.IS_INSPECTION] = visit.purpose == Purpose.INSPECTION
    row[Row.IS_SCRAP_EXIT] = visit.purpose == Purpose.SCRAP
    if nominal.kind == Sort.MACHINE or nominal.kind == Sort.QUEUE:
        _describe_contents(line, known, stop, visit.part_type, row)
    row[Row.DOWNSTREAM_TRAVEL] = drive.heading * row[Row.SIGNED_TRAVEL]
    row[Row.DOWNSTREAM_PLACE] = drive.heading * row[Row.PLACE_IN_REACH]
    row[Row.HANDLING] = cycles(line, (nominal.pick.mean + nominal.drop.mean) / 2.0)
    row[Row.UTILISATION] = nominal.utilisation
    row[Row.MORE_READY] = state.ready > 1
    if nominal.kind == Sort.INPUT and state.ready == 0:
        row[Row.SUPPLY_DUE] = cycles(line, max(state.since + nominal.arrivals.mean - known.now, 0.0))
    if picks_here:
        _describe_way_on(line, known, gantry, stop, max(left, travel) + nominal.pick.mean, row)
    stage = min(max(int(visit.order), drive.first_stage), drive.last_stage)
    _describe_stages_around(stages, stage - drive.first_stage + STAGES_BEFORE, row)


@jit
def _visit_in_question(line: Line, known: Known, gantry: int, stop: int) -> int:
    """That of the part that the gantry holds for the station, or else of the next part out."""
    gripper = gripper_for(line, known, gantry, stop)
    if gripper != NONE:
        return int(line.visit_at[known.gantries[gantry].parts[gripper].leg, stop])
    visit = next_visit_out(line, known, stop)
    return int(line.stops[stop].usual_visit if visit == NONE else visit)


@jit
def _describe_contents(line: Line, known: Known, stop: int, part_type: int, row: Records) -> None:
    nominal, state = line.stops[stop], state_at(line, known, stop)
    if nominal.slots > 1:
        row[Row.FILL] = state.load / nominal.slots
        row[Row.NEARLY_FULL] = 1.0 / (1 + nominal.slots - state.load)
        row[Row.BATCH_OPEN] = nominal.kind == Sort.MACHINE and state.load > state.ready and not state.running
    set_up = needs_changeover(nominal, state, part_type) * nominal.changeover.mean
    row[Row.SET_UP_DUE] = cycles(
        line, set_up + (state.tool_wear >= nominal.tool_life) * nominal.tool_change.mean
    )
    onward = line.visits[next_visit_out(line, known, stop)].legs[Fate.ONWARD.value]
    row[Row.PART_LEAVES_ROUTE] = next_leg_out(line, known, stop) != onward


@jit
def _least_time_left_beside(line: Line, known: Known, stage: int, station: int, otherwise: float) -> float:
    least = -1.0
    for index in range(line.stage_start[2 * stage], line.stage_start[2 * stage + 1]):
        if line.by_stage[index] != station:
            left = time_left(line, known, line.by_stage[index])
            least = left if least < 0.0 else min(least, left)
    return otherwise if least < 0.0 else least


@jit
def _describe_way_on(
    line: Line, known: Known, gantry: int, stop: int, leaves_in: float, row: Records
) -> None:
    leg = next_leg_out(line, known, stop)
    if leg == NONE:
        leg = line.visits[line.stops[stop].usual_visit].legs[Fate.ONWARD.value]
    if leg == NONE:
        return
    count = with_room = ready = down = only_drop = 0
    nearest = soonest = NEVER
    for index in range(line.legs[leg].first_target, line.legs[leg].end_target):
        station = line.visits[line.targets[index]].station
        nominal, state = line.stops[station], state_at(line, known, station)
        if sets.has(nominal.droppers, gantry):
            travel = travel_time(line.gantries[gantry], nominal.position - line.stops[stop].position)
            is_free = state.load < nominal.slots and not state.down
            wait = 0.0 if is_free else time_left(line, known, station) - leaves_in
            nearest, soonest = min(nearest, travel), min(soonest, max(travel, wait))
            count += 1
            with_room += is_free
            ready += state.ready > 0 and not state.down
            down += state.down
            only_drop += not sets.has(nominal.pickers, gantry)
    if count:
        row[Row.NEXT_TRAVEL], row[Row.NEXT_WAIT] = cycles(line, nearest), cycles(line, soonest - nearest)
        row[Row.NEXT_WITH_ROOM], row[Row.NEXT_READY] = with_room / count, ready / count
        row[Row.NEXT_DOWN], row[Row.NEXT_ONLY_DROP] = down / count, only_drop / count


@jit
def _describe_stages_around(stages: Records, own: int, row: Records) -> None:
    before, beside, after, later = stages[own - 1], stages[own], stages[own + 1], stages[own + 2]
    row[Row.BEFORE_READY], row[Row.BEFORE_TIME_LEFT] = (
        before[Stage.SHARE_READY],
        before[Stage.LEAST_TIME_LEFT],
    )
    row[Row.BESIDE_WITH_ROOM], row[Row.BESIDE_READY] = (
        beside[Stage.SHARE_WITH_ROOM],
        beside[Stage.SHARE_READY],
    )
    row[Row.AFTER_TIME_LEFT] = after[Stage.LEAST_TIME_LEFT]
    row[Row.LATER_WITH_ROOM], row[Row.LATER_READY] = later[Stage.SHARE_WITH_ROOM], later[Stage.SHARE_READY]
    row[Row.LATER_TIME_LEFT] = later[Stage.LEAST_TIME_LEFT]


@jit
def _describe_neighbour_at(
    line: Line, known: Known, gantry: int, other: int, stop: int, row: Records
) -> None:
    nominal, it = line.stops[stop], known.gantries[other]
    if claim(line, known, other) == nominal.position:
        row[Row.NEIGHBOUR_BOUND_HERE] = 1.0
    if (nominal.position - it.position) * (other - gantry) + line.clearance > 0.0:
        row[Row.BLOCKED_FOR] = cycles(line, busy_for(line, known, other))
    if sets.has(nominal.pickers | nominal.droppers, other):
        away = busy_for(line, known, other) + travel_time(
            line.gantries[other], nominal.position - it.position
        )
        row[Row.NEIGHBOUR_NEARNESS] = 3.0 - cycles(line, away)
        row[Row.NEIGHBOUR_BRINGS_PART] = has_part_for(line, known, other, stop)
        row[Row.NEIGHBOUR_CAN_TAKE] = (
            sets.has(nominal.pickers, other) and it.held < line.gantries[other].grippers
        )
