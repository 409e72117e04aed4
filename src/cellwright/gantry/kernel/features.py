"""What a learned policy sees. A policy file records these names: add features, never redefine one.

Times are in cycles (seconds a part at the upper bound), so that slow and fast lines look alike.
"""

from enum import IntEnum, auto

from cellwright.gantry.kernel import sets
from cellwright.gantry.kernel.jit import jit
from cellwright.gantry.kernel.known import has_part_for, time_left
from cellwright.gantry.kernel.mask import could_pick, has_way_on, is_allowed, may_drop
from cellwright.gantry.kernel.motion import travel_time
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
)
from cellwright.gantry.kernel.traffic import claim, intrusion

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


class Own(IntEnum):
    DOUBLE_GRIPPER = 0
    HOLDS_ONE = auto()
    FULL = auto()
    PLACE_IN_REACH = auto()
    JUST_PICKED = auto()
    JUST_DROPPED = auto()
    JUST_MOVED = auto()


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


class Stage(IntEnum):
    SHARE_WITH_ROOM = 0
    SHARE_READY = auto()
    SHARE_DOWN = auto()
    LEAST_TIME_LEFT = auto()
    MOST_TIME_LEFT = auto()
    PARTS_I_BRING = auto()
    PARTS_NEIGHBOURS_BRING = auto()


ROW_FEATURES = tuple(feature.name.lower() for feature in Row)
CONTEXT_FEATURES = (
    *(f"own.{feature.name.lower()}" for feature in Own),
    *(f"{side}.{feature.name.lower()}" for side in ("lower", "upper") for feature in Neighbour),
    *(f"stage{n - STAGES_BEFORE:+}.{feature.name.lower()}" for n in range(STAGES_SEEN) for feature in Stage),
)
_ROW_SIZE, _OWN_SIZE, _NEIGHBOUR_SIZE, _STAGE_SIZE = len(Row), len(Own), len(Neighbour), len(Stage)


@jit
def describe_rows(line: Line, known: Known, gantry: int, rows: Records, keys: Records, mask: Records) -> None:
    drive, here = line.gantries[gantry], known.gantries[gantry].station
    rows[:] = 0.0
    keys[:], mask[:] = NONE, False
    count = min(drive.served_count, len(rows) - GO_TO)
    start = _window_start(line, known, gantry, count)
    for index in range(count):
        station = int(drive.served[start + index])
        row = GO_TO + index
        _describe_station(line, known, gantry, station, rows[row])
        keys[row], mask[row] = GO_TO + station, station != here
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
    stages = context[_OWN_SIZE + 2 * _NEIGHBOUR_SIZE :]
    lowest = drive.first_stage - STAGES_BEFORE
    for stage in range(max(lowest, 0), min(lowest + STAGES_SEEN, line.last_stage + 1)):
        _describe_stage(line, known, stage, stages[(stage - lowest) * _STAGE_SIZE :])
    for other in range(max(gantry - 1, 0), min(gantry + 2, line.gantry_count)):
        if other != gantry:
            _describe_neighbour(
                line, known, gantry, other, context[_OWN_SIZE + (other > gantry) * _NEIGHBOUR_SIZE :]
            )
        bringer = Stage.PARTS_I_BRING.value if other == gantry else Stage.PARTS_NEIGHBOURS_BRING.value
        for gripper in range(known.gantries[other].held):
            seen = known.gantries[other].parts[gripper].next_stage - lowest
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
        line.stations[drive.served[0]].position,
        line.stations[drive.served[drive.served_count - 1]].position,
    )
    return float(min(max((2.0 * position - low - high) / max(high - low, 1e-6), -2.0), 2.0))


@jit
def _window_start(line: Line, known: Known, gantry: int, count: int) -> int:
    """Where the `count` served stations around the gantry begin."""
    drive, me = line.gantries[gantry], known.gantries[gantry]
    start = 0
    while start + count < drive.served_count:
        middle = drive.served[start + count // 2]
        if middle >= me.station if me.station != NONE else line.stations[middle].position >= me.position:
            break
        start += 1
    return start


@jit
def _describe_station(line: Line, known: Known, gantry: int, station: int, row: Records) -> None:
    drive, me = line.gantries[gantry], known.gantries[gantry]
    nominal, state = line.stations[station], known.stations[station]
    travel, left = travel_time(drive, nominal.position - me.position), time_left(line, known, station)
    picks_here = sets.has(nominal.pickers, gantry)
    row[Row.IS_HERE] = station == me.station
    row[Row.TRAVEL] = _cycles(line, travel)
    row[Row.SIGNED_TRAVEL] = row[Row.TRAVEL] if nominal.position > me.position else -row[Row.TRAVEL]
    row[Row.PLACE_IN_REACH] = _place_in_reach(line, gantry, nominal.position)
    row[Row.PLACE_ON_ROUTE] = (
        2.0 * (nominal.stage - drive.first_stage) / (drive.last_stage - drive.first_stage) - 1.0
    )
    row[Row.I_ONLY_PICK] = not sets.has(nominal.droppers, gantry)
    row[Row.I_ONLY_DROP] = not picks_here
    row[Row.HAS_ROOM] = nominal.stage > 0 and state.load < nominal.slots
    row[Row.READY] = state.ready > 0
    row[Row.DOWN] = state.down
    row[Row.DOWN_FOR] = _cycles(line, known.now - state.switched) if state.down else 0.0
    row[Row.TIME_LEFT] = _cycles(line, left)
    row[Row.WAIT_ON_ARRIVAL] = _cycles(line, max(left - travel, 0.0))
    row[Row.WORK_TIME] = _cycles(line, nominal.work.mean) / 2.0
    row[Row.HOLDING_PART_FOR] = has_part_for(line, known, gantry, station)
    row[Row.COULD_PICK] = could_pick(line, known, gantry, station)
    row[Row.MAY_DROP] = may_drop(line, known, gantry, station)
    row[Row.HAS_WAY_ON] = picks_here and has_way_on(line, known, gantry, station)
    row[Row.LAG_BEHIND_PARALLEL] = _cycles(line, left - _least_time_left_beside(line, known, station, left))
    row[Row.NEIGHBOUR_IN_WAY] = intrusion(line, known, gantry, nominal.position) > 0.0
    for other in (gantry - 1, gantry + 1):
        if 0 <= other < line.gantry_count and claim(line, known, other) == nominal.position:
            row[Row.NEIGHBOUR_BOUND_HERE] = 1.0


@jit
def _least_time_left_beside(line: Line, known: Known, station: int, otherwise: float) -> float:
    stage = line.stations[station].stage
    least = -1.0
    for index in range(line.stage_start[stage], line.stage_start[stage + 1]):
        if line.by_stage[index] != station:
            left = time_left(line, known, int(line.by_stage[index]))
            least = left if least < 0.0 else min(least, left)
    return otherwise if least < 0.0 else least


@jit
def _describe_stage(line: Line, known: Known, stage: int, summary: Records) -> None:
    begin, end = line.stage_start[stage], line.stage_start[stage + 1]
    share = 1.0 / (end - begin)
    for index in range(begin, end):
        station = int(line.by_stage[index])
        state, left = known.stations[station], _cycles(line, time_left(line, known, station))
        summary[Stage.SHARE_WITH_ROOM] += share * (stage > 0 and state.load < line.stations[station].slots)
        summary[Stage.SHARE_READY] += share * (state.ready > 0)
        summary[Stage.SHARE_DOWN] += share * state.down
        summary[Stage.LEAST_TIME_LEFT] = left if index == begin else min(left, summary[Stage.LEAST_TIME_LEFT])
        summary[Stage.MOST_TIME_LEFT] = max(left, summary[Stage.MOST_TIME_LEFT])


@jit
def _describe_neighbour(line: Line, known: Known, gantry: int, other: int, summary: Records) -> None:
    drive, me, it = line.gantries[gantry], known.gantries[gantry], known.gantries[other]
    duration = 0.0
    if it.activity == Activity.MOVING:
        duration = travel_time(line.gantries[other], it.position - it.origin)
    elif it.activity == Activity.PICKING:
        duration = line.stations[it.station].pick.mean
    elif it.activity == Activity.DROPPING:
        duration = line.stations[it.station].drop.mean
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
