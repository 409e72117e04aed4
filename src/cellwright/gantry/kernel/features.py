"""What a learned policy sees. A policy file records these names: add features, never redefine one.

Times are in cycles (seconds a part at the upper bound), so that slow and fast lines look alike.
"""

from enum import IntEnum, auto

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.gantry.kernel.known_stations import needs_changeover
from cellwright.gantry.kernel.mask import could_pick, has_way_on, is_allowed, may_drop
from cellwright.gantry.kernel.motion import travel_time
from cellwright.gantry.kernel.parts import (
    gripper_for,
    has_part_for,
    next_leg_out,
    next_visit_out,
    state_at,
    time_left,
)
from cellwright.gantry.kernel.records import (
    DROP,
    GO_TO,
    NONE,
    PICK,
    WAIT,
    Activity,
    Known,
    Line,
    Records,
    Sort,
)
from cellwright.gantry.kernel.traffic import claim, intrusion
from cellwright.gantry.ways import Fate, Purpose

MAX_STATION_ROWS = 32
TAKEOVER_COST = 0.2  # parts; without it, a policy may learn to leave its work to the guard
STAGES_BEFORE, STAGES_SEEN = 2, 8  # counted from the first stage that the gantry serves


class Row(IntEnum):
    """A station. Pick, drop and wait are rows too, with the features of the station at hand."""

    IS_PICK = 0
    IS_DROP = auto()
    IS_WAIT = auto()
    IS_HERE = auto()
    SIGNED_TRAVEL = auto()
    TRAVEL = auto()
    PLACE_IN_REACH = auto()
    PLACE_ON_ROUTE = auto()
    I_ONLY_PICK = auto()
    I_ONLY_DROP = auto()
    HAS_ROOM = auto()
    READY = auto()
    DOWN = auto()
    DOWN_FOR = auto()
    TIME_LEFT = auto()
    WAIT_ON_ARRIVAL = auto()
    WORK_TIME = auto()
    HOLDING_PART_FOR = auto()
    COULD_PICK = auto()
    MAY_DROP = auto()
    HAS_WAY_ON = auto()
    LAG_BEHIND_PARALLEL = auto()
    NEIGHBOUR_IN_WAY = auto()
    NEIGHBOUR_BOUND_HERE = auto()
    IS_STORAGE = auto()
    IS_INSPECTION = auto()
    IS_SCRAP_EXIT = auto()
    FILL = auto()  # these two only where several parts fit
    NEARLY_FULL = auto()
    BATCH_OPEN = auto()
    SET_UP_DUE = auto()
    PART_LEAVES_ROUTE = auto()


class Own(IntEnum):
    DOUBLE_GRIPPER = 0
    HOLDS_ONE = auto()
    FULL = auto()
    PLACE_IN_REACH = auto()
    JUST_PICKED = auto()
    JUST_DROPPED = auto()
    JUST_MOVED = auto()
    FIXED_ROLES = auto()
    HOLDS_FINISHED = auto()


class Neighbour(IntEnum):
    EXISTS = 0
    GAP = auto()
    CLAIM_GAP = auto()
    CLAIM_IN_MY_REACH = auto()
    MOVING = auto()
    QUEUING = auto()
    PICKING = auto()
    DROPPING = auto()
    BUSY_FOR = auto()
    HOLDS_ONE = auto()
    FULL = auto()
    BROKEN = auto()


class Stage(IntEnum):
    SHARE_WITH_ROOM = 0
    SHARE_READY = auto()
    SHARE_DOWN = auto()
    LEAST_TIME_LEFT = auto()
    MOST_TIME_LEFT = auto()
    PARTS_I_BRING = auto()
    PARTS_NEIGHBOURS_BRING = auto()
    BUFFER_FILL = auto()


ROW_FEATURES = tuple(feature.name.lower() for feature in Row)
CONTEXT_FEATURES = (
    *(f"own.{feature.name.lower()}" for feature in Own),
    *(f"{side}.{feature.name.lower()}" for side in ("lower", "upper") for feature in Neighbour),
    *(f"stage{n - STAGES_BEFORE:+}.{feature.name.lower()}" for n in range(STAGES_SEEN) for feature in Stage),
)
_ROW_SIZE, _OWN_SIZE, _NEIGHBOUR_SIZE, _STAGE_SIZE = len(Row), len(Own), len(Neighbour), len(Stage)


@jit
def describe_rows(line: Line, known: Known, gantry: int, rows: Records, keys: Records, mask: Records) -> None:
    drive, here = line.gantries[gantry], known.gantries[gantry].stop
    rows[:] = 0.0
    keys[:], mask[:] = NONE, False
    count = min(drive.served_count, len(rows) - GO_TO)
    start = _window_start(line, known, gantry, count)
    for index in range(count):
        station = int(drive.served[start + index])
        row = GO_TO + index
        _describe_station(line, known, gantry, station, rows[row])
        keys[row], mask[row] = GO_TO + station, is_allowed(line, known, gantry, GO_TO + station)
        if station == here:
            for feature in range(_ROW_SIZE):
                rows[PICK, feature] = rows[DROP, feature] = rows[WAIT, feature] = rows[row, feature]
    rows[PICK, Row.IS_PICK] = rows[DROP, Row.IS_DROP] = rows[WAIT, Row.IS_WAIT] = 1.0
    for action in (PICK, DROP, WAIT):
        keys[action], mask[action] = action, is_allowed(line, known, gantry, action)


@jit
def describe_context(line: Line, known: Known, gantry: int, context: Records) -> None:
    drive, me = line.gantries[gantry], known.gantries[gantry]
    context[:] = 0.0
    context[Own.DOUBLE_GRIPPER] = drive.grippers == 2
    context[Own.HOLDS_ONE] = me.held == 1
    context[Own.FULL] = me.held == drive.grippers
    context[Own.PLACE_IN_REACH] = _place_in_reach(line, gantry, me.position)
    context[Own.JUST_PICKED] = me.previous == Activity.PICKING
    context[Own.JUST_DROPPED] = me.previous == Activity.DROPPING
    context[Own.JUST_MOVED] = me.previous == Activity.MOVING
    context[Own.FIXED_ROLES] = drive.hands != sets.only(gantry)
    context[Own.HOLDS_FINISHED] = known.full & drive.hands & ~sets.only(gantry) != 0
    stages = context[_OWN_SIZE + 2 * _NEIGHBOUR_SIZE :]
    lowest = drive.first_stage - STAGES_BEFORE
    for stage in range(max(lowest, 0), min(lowest + STAGES_SEEN, line.last_stage + 1)):
        _describe_stage(line, known, stage, stages[(stage - lowest) * _STAGE_SIZE :])
    for other in range(max(gantry - 1, drive.first_mate), min(gantry + 1, drive.last_mate) + 1):
        if other != gantry:
            _describe_neighbour(
                line, known, gantry, other, context[_OWN_SIZE + (other > gantry) * _NEIGHBOUR_SIZE :]
            )
        bringer = Stage.PARTS_I_BRING.value if other == gantry else Stage.PARTS_NEIGHBOURS_BRING.value
        for gripper in range(known.gantries[other].held):
            seen = line.legs[known.gantries[other].parts[gripper].leg].stage + 1 - lowest
            if 0 <= seen < STAGES_SEEN:
                stages[seen * _STAGE_SIZE + bringer] += 1.0


@jit
def work_done(line: Line, known: Known, gantry: int) -> float:
    """Picks and drops by a gantry and its neighbours, in parts' worth, less the guard's takeovers."""
    handlings = 0
    for other in range(max(gantry - 1, 0), min(gantry + 2, line.gantry_count)):
        handlings += known.gantries[other].handlings
    return float(handlings / line.gantries[gantry].handlings_per_part - TAKEOVER_COST * known.takeovers)


@jit
def _cycles(line: Line, seconds: float) -> float:
    """Fine for small shares of a cycle, and bounded for long times."""
    return float(3.0 * seconds / (line.cycle / 2.0 + abs(seconds)))


@jit
def _place_in_reach(line: Line, gantry: int, position: float) -> float:
    drive = line.gantries[gantry]
    if drive.served_count == 0:
        return 0.0
    low, high = (
        line.stops[drive.served[0]].position,
        line.stops[drive.served[drive.served_count - 1]].position,
    )
    return float(min(max((2.0 * position - low - high) / max(high - low, 1e-6), -2.0), 2.0))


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
def _describe_station(line: Line, known: Known, gantry: int, stop: int, row: Records) -> None:
    drive, me = line.gantries[gantry], known.gantries[gantry]
    nominal, state = line.stops[stop], state_at(line, known, stop)
    travel, left = travel_time(drive, nominal.position - me.position), time_left(line, known, stop)
    picks_here = sets.has(nominal.pickers, gantry)
    visit = line.visits[_visit_in_question(line, known, gantry, stop)]
    row[Row.IS_HERE] = stop == me.stop
    row[Row.TRAVEL] = _cycles(line, travel)
    row[Row.SIGNED_TRAVEL] = row[Row.TRAVEL] if nominal.position > me.position else -row[Row.TRAVEL]
    row[Row.PLACE_IN_REACH] = _place_in_reach(line, gantry, nominal.position)
    row[Row.PLACE_ON_ROUTE] = (
        2.0 * (visit.order - drive.first_stage) / max(drive.last_stage - drive.first_stage, 1) - 1.0
    )
    row[Row.I_ONLY_PICK] = not sets.has(nominal.droppers, gantry)
    row[Row.I_ONLY_DROP] = not picks_here
    row[Row.HAS_ROOM] = _has_space(line, known, stop)
    row[Row.READY] = state.ready > 0
    row[Row.DOWN] = state.down
    row[Row.DOWN_FOR] = _cycles(line, known.now - state.switched) if state.down else 0.0
    row[Row.TIME_LEFT] = _cycles(line, left)
    row[Row.WAIT_ON_ARRIVAL] = _cycles(line, max(left - travel, 0.0))
    row[Row.WORK_TIME] = _cycles(line, visit.work.mean + nominal.arrivals.mean) / 2.0
    row[Row.HOLDING_PART_FOR] = has_part_for(line, known, gantry, stop)
    row[Row.COULD_PICK] = could_pick(line, known, gantry, stop)
    row[Row.MAY_DROP] = may_drop(line, known, gantry, stop)
    row[Row.HAS_WAY_ON] = picks_here and has_way_on(line, known, gantry, stop)
    row[Row.NEIGHBOUR_IN_WAY] = intrusion(line, known, gantry, nominal.position) > 0.0
    for other in (gantry - 1, gantry + 1):
        if drive.first_mate <= other <= drive.last_mate and claim(line, known, other) == nominal.position:
            row[Row.NEIGHBOUR_BOUND_HERE] = 1.0
    if visit.purpose == Purpose.STEP:
        least = _least_time_left_beside(line, known, int(visit.order), nominal.station, left)
        row[Row.LAG_BEHIND_PARALLEL] = _cycles(line, left - least)
    row[Row.IS_STORAGE] = visit.purpose == Purpose.STORAGE
    row[Row.IS_INSPECTION] = visit.purpose == Purpose.INSPECTION
    row[Row.IS_SCRAP_EXIT] = visit.purpose == Purpose.SCRAP
    if nominal.kind == Sort.MACHINE or nominal.kind == Sort.QUEUE:
        _describe_contents(line, known, stop, visit.part_type, row)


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
    row[Row.SET_UP_DUE] = _cycles(
        line, set_up + (state.tool_wear >= nominal.tool_life) * nominal.tool_change.mean
    )
    onward = line.visits[next_visit_out(line, known, stop)].legs[Fate.ONWARD.value]
    row[Row.PART_LEAVES_ROUTE] = next_leg_out(line, known, stop) != onward


@jit
def _has_space(line: Line, known: Known, stop: int) -> bool:
    return bool(
        line.stops[stop].kind != Sort.INPUT and state_at(line, known, stop).load < line.stops[stop].slots
    )


@jit
def _least_time_left_beside(line: Line, known: Known, stage: int, station: int, otherwise: float) -> float:
    least = -1.0
    for index in range(line.stage_start[2 * stage], line.stage_start[2 * stage + 1]):
        if line.by_stage[index] != station:
            left = time_left(line, known, line.by_stage[index])
            least = left if least < 0.0 else min(least, left)
    return otherwise if least < 0.0 else least


@jit
def _describe_stage(line: Line, known: Known, stage: int, summary: Records) -> None:
    begin, end, buffers_end = (
        line.stage_start[2 * stage],
        line.stage_start[2 * stage + 1],
        line.stage_start[2 * stage + 2],
    )
    share = 1.0 / (end - begin)
    for index in range(begin, end):
        station = line.by_stage[index]
        state, left = known.stations[station], _cycles(line, time_left(line, known, station))
        summary[Stage.SHARE_WITH_ROOM] += share * _has_space(line, known, station)
        summary[Stage.SHARE_READY] += share * (state.ready > 0)
        summary[Stage.SHARE_DOWN] += share * state.down
        summary[Stage.LEAST_TIME_LEFT] = left if index == begin else min(left, summary[Stage.LEAST_TIME_LEFT])
        summary[Stage.MOST_TIME_LEFT] = max(left, summary[Stage.MOST_TIME_LEFT])
    for index in range(end, buffers_end):
        station = line.by_stage[index]
        summary[Stage.BUFFER_FILL] += (
            known.stations[station].load / line.stops[station].slots / (buffers_end - end)
        )


@jit
def _describe_neighbour(line: Line, known: Known, gantry: int, other: int, summary: Records) -> None:
    drive, me, it = line.gantries[gantry], known.gantries[gantry], known.gantries[other]
    duration = 0.0
    if it.activity == Activity.MOVING:
        duration = travel_time(line.gantries[other], it.position - it.origin)
    elif it.activity == Activity.PICKING:
        duration = line.stops[it.stop].pick.mean
    elif it.activity == Activity.DROPPING:
        duration = line.stops[it.stop].drop.mean
    wanted = claim(line, known, other)
    summary[Neighbour.EXISTS] = 1.0
    summary[Neighbour.GAP] = _cycles(line, travel_time(drive, it.position - me.position))
    summary[Neighbour.CLAIM_GAP] = _cycles(line, (wanted - me.position) * (other - gantry) / drive.speed)
    summary[Neighbour.CLAIM_IN_MY_REACH] = _place_in_reach(line, gantry, wanted)
    summary[Neighbour.MOVING] = it.activity == Activity.MOVING
    summary[Neighbour.QUEUING] = it.activity == Activity.QUEUING
    summary[Neighbour.PICKING] = it.activity == Activity.PICKING
    summary[Neighbour.DROPPING] = it.activity == Activity.DROPPING
    summary[Neighbour.BUSY_FOR] = _cycles(line, max(it.started + duration - known.now, 0.0))
    summary[Neighbour.HOLDS_ONE] = it.held == 1
    summary[Neighbour.FULL] = it.held == line.gantries[other].grippers
    summary[Neighbour.BROKEN] = sets.has(known.broken, other)
