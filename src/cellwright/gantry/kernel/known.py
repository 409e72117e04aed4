"""What a controller knows, and `apply`, the only function that changes it."""

from cellwright.gantry.kernel import sets
from cellwright.gantry.kernel.jit import jit
from cellwright.gantry.kernel.records import (
    DROP,
    GO_TO,
    NONE,
    PICK,
    WAIT,
    Activity,
    Event,
    Guard,
    Known,
    Line,
    Record,
    Shape,
)
from cellwright.gantry.layout import SAME_PLACE_M


@jit
def begin(line: Line, known: Known) -> None:
    """The empty line at time 0."""
    known.now = known.advanced_at = known.delivered_at = 0.0
    known.waiting = known.held_up = known.full = known.tickets = known.burst = known.takeovers = 0
    known.entered = known.delivered = known.supplied = known.working = known.down = 0
    known.guard = Guard.OFF
    known.deciding = sets.only(line.gantry_count) - 1
    for station in range(line.station_count):
        state = known.stations[station]
        state.load = state.ready = 1 if never_dry(line.stations[station]) else 0
        state.working = state.down = False
        state.since = state.worked = state.switched = 0.0
        known.supplied += state.ready
    for gantry in range(line.gantry_count):
        me = known.gantries[gantry]
        me.activity, me.previous, me.started = Activity.DECIDING, Activity.WAITING, 0.0
        me.origin = me.position = line.gantries[gantry].start
        me.station = _station_at(line, gantry, me.position)
        me.request = NONE
        me.held = me.handlings = 0


@jit
def apply(line: Line, known: Known, time: float, event: int, who: int, value: float) -> None:
    known.now = time
    if event == Event.CHOSE:
        _choose(line, known, who, int(value))
    elif event == Event.MOVE_ORDERED:
        _start_move(line, known, who, value)
    elif event == Event.ACTION_ENDED:
        _finish_action(line, known, who)
    elif event == Event.PART_READY:
        _make_ready(line, known, who)
    elif event == Event.FAILED or event == Event.REPAIRED:
        _switch(line, known, who, event == Event.FAILED)
    elif event == Event.GUARD_CHECKED:
        _set_guard(known, int(value))


@jit
def never_dry(station: Record) -> bool:
    return bool(station.stage == 0 and station.pickers != 0 and station.work.shape_code == Shape.ABSENT)


@jit
def is_starved(known: Known) -> bool:
    """The line is empty, and so is every input."""
    return bool(known.entered == known.delivered and known.supplied == 0)


@jit
def gripper_for(me: Record, stage: int) -> int:
    """Which of a gantry's parts goes to this stage next: the one held longest."""
    for gripper in range(me.held):
        if me.parts[gripper].next_stage == stage:
            return gripper
    return NONE


@jit
def has_part_for(line: Line, known: Known, gantry: int, station: int) -> bool:
    nominal = line.stations[station]
    return sets.has(nominal.droppers, gantry) and gripper_for(known.gantries[gantry], nominal.stage) != NONE


@jit
def time_left(line: Line, known: Known, station: int) -> float:
    """The nominal seconds until a station's repair and work are over."""
    nominal, state = line.stations[station], known.stations[station]
    left = nominal.repair.mean if state.down else 0.0
    if state.load > state.ready:
        running = known.now - state.switched if state.working and not state.down else 0.0
        left += max(nominal.work.mean - state.worked - running, 0.0)
    return float(left)


@jit
def _station_at(line: Line, gantry: int, position: float) -> int:
    drive = line.gantries[gantry]
    for index in range(drive.served_count):
        if abs(line.stations[drive.served[index]].position - position) <= SAME_PLACE_M:
            return int(drive.served[index])
    return NONE


@jit
def _set_activity(known: Known, gantry: int, activity: int) -> None:
    me, bit = known.gantries[gantry], sets.only(gantry)
    me.previous, me.activity, me.started = me.activity, activity, known.now
    known.deciding = known.deciding | bit if activity == Activity.DECIDING else known.deciding & ~bit
    known.waiting = known.waiting | bit if activity == Activity.WAITING else known.waiting & ~bit


@jit
def _wake(known: Known, gantries: int) -> None:
    while gantries & known.waiting:
        _set_activity(known, sets.first(gantries & known.waiting), Activity.DECIDING.value)


@jit
def _choose(line: Line, known: Known, gantry: int, action: int) -> None:
    known.burst += 1
    if action == PICK:
        _start_pick(line, known, gantry)
    elif action == DROP:
        _start_drop(line, known, gantry)
    elif action == WAIT:
        _set_activity(known, gantry, Activity.WAITING.value)
    else:
        me = known.gantries[gantry]
        known.tickets += 1
        me.request, me.ticket = action - GO_TO, known.tickets
        known.held_up |= sets.only(gantry)
        _set_activity(known, gantry, Activity.QUEUING.value)
        if _is_at_request(line, me):  # two stations may face each other across the rail
            known.held_up &= ~sets.only(gantry)
            me.activity = Activity.MOVING
            _finish_move(line, known, gantry)


@jit
def _start_pick(line: Line, known: Known, gantry: int) -> None:
    me = known.gantries[gantry]
    nominal, state, part = line.stations[me.station], known.stations[me.station], me.parts[me.held]
    if nominal.stage == 0:
        known.entered += 1
        state.part.number = known.entered
    part.number, part.next_stage = state.part.number, nominal.stage + 1
    if not never_dry(nominal):
        state.load -= 1
        state.ready -= 1
        if nominal.stage == 0 and state.ready == 0:
            known.supplied -= 1
    state.since = known.now
    me.held += 1
    if me.held == line.gantries[gantry].grippers:
        known.full |= sets.only(gantry)
    _set_activity(known, gantry, Activity.PICKING.value)


@jit
def _start_drop(line: Line, known: Known, gantry: int) -> None:
    me = known.gantries[gantry]
    stage, state = line.stations[me.station].stage, known.stations[me.station]
    gripper = gripper_for(me, stage)
    state.part.number, state.part.next_stage = me.parts[gripper].number, stage + 1
    state.since, state.worked = known.now, 0.0
    if stage != line.last_stage:
        state.load += 1
    me.held -= 1
    me.parts[gripper] = me.parts[me.held]
    known.full &= ~sets.only(gantry)
    _set_activity(known, gantry, Activity.DROPPING.value)


@jit
def _is_at_request(line: Line, me: Record) -> bool:
    return bool(me.request != NONE and abs(line.stations[me.request].position - me.position) <= SAME_PLACE_M)


@jit
def _start_move(line: Line, known: Known, gantry: int, destination: float) -> None:
    me = known.gantries[gantry]
    me.origin, me.position = me.position, destination
    if _is_at_request(line, me):
        me.station = me.request
        known.held_up &= ~sets.only(gantry)
    else:
        me.station = _station_at(line, gantry, destination)
    _set_activity(known, gantry, Activity.MOVING.value)


@jit
def _finish_move(line: Line, known: Known, gantry: int) -> None:
    me = known.gantries[gantry]
    if _is_at_request(line, me):
        me.station, me.request = me.request, NONE
    _set_activity(known, gantry, Activity.DECIDING.value if me.request == NONE else Activity.QUEUING.value)


@jit
def _finish_action(line: Line, known: Known, gantry: int) -> None:
    me = known.gantries[gantry]
    _wake(known, sets.neighbours(gantry))
    if me.activity == Activity.MOVING:
        _finish_move(line, known, gantry)
        return
    if me.activity == Activity.DROPPING:
        _finish_drop(line, known, me.station)
    me.handlings += 1
    known.advanced_at, known.burst = known.now, 0
    _wake(known, line.stations[me.station].watchers)
    _set_activity(known, gantry, Activity.DECIDING.value)


@jit
def _finish_drop(line: Line, known: Known, station: int) -> None:
    if line.stations[station].stage == line.last_stage:
        known.delivered += 1
        known.delivered_at = known.now
        known.guard = Guard.OFF
        return
    state = known.stations[station]
    state.working = True
    if not state.down:
        state.switched = known.now
    known.working += 1
    if known.guard == Guard.UNTIL_DROP:
        known.guard = Guard.OFF


@jit
def _make_ready(line: Line, known: Known, station: int) -> None:
    state = known.stations[station]
    if line.stations[station].stage == 0:
        if is_starved(known):
            known.delivered_at = known.now  # the wait for supply was not the policy's doing
        state.load += 1
        if state.ready == 0:
            known.supplied += 1
    else:
        state.working = False
        known.working -= 1
    state.ready += 1
    if state.ready == 1:
        state.since = known.advanced_at = known.now
        known.burst = 0
        _wake(known, line.stations[station].watchers)


@jit
def _switch(line: Line, known: Known, station: int, down: bool) -> None:
    state = known.stations[station]
    if down and state.working:
        state.worked += known.now - state.switched
    state.down, state.switched = down, known.now
    known.down += 1 if down else -1
    known.burst = 0
    _wake(known, line.stations[station].watchers)


@jit
def _set_guard(known: Known, level: int) -> None:
    if level > known.guard:
        known.takeovers += 1
    known.guard = level
    known.advanced_at, known.burst = known.now, 0
    if level != Guard.OFF:
        _wake(known, known.waiting)
