"""`apply`, the only function that changes what a controller knows."""

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.gantry.kernel import known_stations as stations
from cellwright.gantry.kernel.mask import gripper_to_drop
from cellwright.gantry.kernel.parts import gripper_for, hand_for, is_starved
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
    Sort,
)
from cellwright.gantry.kernel.traffic import is_cut_off
from cellwright.gantry.rails import SAME_PLACE_M


@jit
def begin(line: Line, known: Known) -> None:
    """The empty line at time 0."""
    known.now = known.advanced_at = known.delivered_at = 0.0
    known.waiting = known.held_up = known.broken = known.full = known.tickets = known.burst = 0
    known.entered = known.left = known.pending = known.down = known.takeovers = 0
    known.guard = Guard.OFF
    known.deciding = sets.only(line.gantry_count) - 1
    stations.begin(line, known)
    for gantry in range(line.gantry_count):
        me = known.gantries[gantry]
        me.activity, me.previous, me.started = Activity.DECIDING, Activity.WAITING, 0.0
        me.origin = me.position = line.gantries[gantry].start
        me.stop = _stop_at(line, gantry, me.position)
        me.request = NONE
        me.held = me.handlings = me.u_turns = 0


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
        _make_ready(line, known, who, value == 1.0)
    elif event == Event.FAILED or event == Event.REPAIRED:
        stations.switch(known, who, event == Event.FAILED)
        _count_failure(known, event == Event.FAILED, line.stops[who].watchers)
    elif event == Event.GUARD_CHECKED:
        _set_guard(known, int(value))
    elif event == Event.BATCH_STARTED:
        stations.start_batch(line, known, who)
        wake(known, line.stops[who].watchers)
    elif event == Event.SET_UP:
        stations.finish_set_up(line, known, who)
    elif event == Event.GANTRY_FAILED or event == Event.GANTRY_REPAIRED:
        _switch_gantry(line, known, who, event == Event.GANTRY_FAILED)


@jit
def _stop_at(line: Line, gantry: int, position: float) -> int:
    drive = line.gantries[gantry]
    for index in range(drive.served_count):
        if abs(line.stops[drive.served[index]].position - position) <= SAME_PLACE_M:
            return int(drive.served[index])
    return NONE


@jit
def _set_activity(known: Known, gantry: int, activity: int) -> None:
    me, bit = known.gantries[gantry], sets.only(gantry)
    me.previous, me.activity, me.started = me.activity, activity, known.now
    known.deciding = known.deciding | bit if activity == Activity.DECIDING else known.deciding & ~bit
    known.waiting = known.waiting | bit if activity == Activity.WAITING else known.waiting & ~bit


@jit
def wake(known: Known, gantries: int) -> None:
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
        onward = (line.stops[me.request].position - me.position) * (me.position - me.origin)
        me.u_turns += me.previous == Activity.MOVING and onward < 0.0
        known.held_up |= sets.only(gantry)
        _set_activity(known, gantry, Activity.QUEUING.value)
        if _is_at_request(line, me):  # two stations may face each other across the rail
            known.held_up &= ~sets.only(gantry)
            me.activity = Activity.MOVING
            _finish_move(line, known, gantry)


@jit
def _start_pick(line: Line, known: Known, gantry: int) -> None:
    me = known.gantries[gantry]
    part, next_type = me.parts[me.held], known.next_type
    stations.take(line, known, line.stops[me.stop].station, part)
    known.latest.number, known.latest.visit = part.number, part.visit
    me.held += 1
    if me.held >= line.hands[gantry].grippers:
        known.full |= hand_for(line, gantry, part.leg)
    _set_activity(known, gantry, Activity.PICKING.value)
    if known.next_type != next_type:  # another input may be due
        wake(known, known.waiting)
    elif line.stops[me.stop].station != me.stop:  # there is room at the conveyor's other end
        wake(known, line.stops[me.stop].watchers)


@jit
def _start_drop(line: Line, known: Known, gantry: int) -> None:
    me = known.gantries[gantry]
    gripper, part = gripper_for(line, known, gantry, me.stop), known.latest
    if gripper == 0 and me.held == 2 and line.visit_at[me.parts[1].leg, me.stop] != NONE:
        gripper = max(gripper_to_drop(line, known, gantry, me.stop), 0)  # unguarded, neither may be safe
    held = me.parts[gripper]
    part.number, part.visit = held.number, line.visit_at[held.leg, me.stop]
    known.full &= ~hand_for(line, gantry, held.leg)
    stations.put(line, known, me.stop, part)
    me.held -= 1
    me.parts[gripper] = me.parts[me.held]
    _set_activity(known, gantry, Activity.DROPPING.value)


@jit
def _is_at_request(line: Line, me: Record) -> bool:
    return bool(me.request != NONE and abs(line.stops[me.request].position - me.position) <= SAME_PLACE_M)


@jit
def _start_move(line: Line, known: Known, gantry: int, destination: float) -> None:
    me = known.gantries[gantry]
    me.origin, me.position = me.position, destination
    if _is_at_request(line, me):
        me.stop = me.request
        known.held_up &= ~sets.only(gantry)
    else:
        me.stop = _stop_at(line, gantry, destination)
    _set_activity(known, gantry, Activity.MOVING.value)


@jit
def _finish_move(line: Line, known: Known, gantry: int) -> None:
    me = known.gantries[gantry]
    if _is_at_request(line, me):
        me.stop, me.request = me.request, NONE
    _set_activity(known, gantry, Activity.DECIDING.value if me.request == NONE else Activity.QUEUING.value)


@jit
def _finish_action(line: Line, known: Known, gantry: int) -> None:
    me = known.gantries[gantry]
    wake(known, line.gantries[gantry].neighbours)
    if me.activity == Activity.MOVING:
        _finish_move(line, known, gantry)
        return
    nominal = line.stops[me.stop]
    if me.activity == Activity.DROPPING:
        _finish_drop(line, known, me.stop)
    stations.settle(line, known, nominal.station)
    me.handlings += line.visits[nominal.usual_visit].advances
    known.advanced_at, known.burst = known.now, 0
    wake(known, nominal.watchers)
    _set_activity(known, gantry, Activity.DECIDING.value)


@jit
def _finish_drop(line: Line, known: Known, station: int) -> None:
    if line.stops[station].kind == Sort.EXIT:
        known.left += 1
        known.delivered_at = known.now
        known.guard = Guard.OFF
    elif known.guard == Guard.UNTIL_DROP:
        known.guard = Guard.OFF
    if line.stops[station].kind == Sort.QUEUE:
        stations.start_in_queue(line, known, station)


@jit
def _make_ready(line: Line, known: Known, station: int, is_scrap: bool) -> None:
    state = known.stations[station]
    if line.stops[station].kind == Sort.INPUT:
        if is_starved(known):
            known.delivered_at = known.now  # the wait for supply was not the policy's doing
        state.load += 1
        known.supplied += state.ready == 0 and state.leg_out != NONE
    else:
        stations.finish_part(line, known, station, is_scrap)
    state.ready += 1
    if state.ready == 1:
        state.since = known.advanced_at = known.now
        known.burst = 0
        wake(known, line.stops[station].watchers)


@jit
def _count_failure(known: Known, down: bool, watchers: int) -> None:
    known.down += 1 if down else -1
    known.burst = 0
    wake(known, watchers)


@jit
def _switch_gantry(line: Line, known: Known, gantry: int, down: bool) -> None:
    """Requests that the failure bars are dropped, so that the others can go on with what they still reach."""
    drive = line.gantries[gantry]
    known.broken ^= sets.only(gantry)
    for mate in range(drive.first_mate, drive.last_mate + 1):
        it = known.gantries[mate]
        if sets.has(known.held_up, mate) and (mate == gantry or is_cut_off(line, known, mate, it.request)):
            it.request = NONE
            known.held_up &= ~sets.only(mate)
            if it.activity == Activity.QUEUING:
                _set_activity(known, mate, Activity.DECIDING.value)
    _count_failure(known, down, known.waiting)
    known.gantries[gantry].started = known.now


@jit
def _set_guard(known: Known, level: int) -> None:
    if level > known.guard:
        known.takeovers += 1
    known.guard = level
    known.advanced_at, known.burst = known.now, 0
    if level != Guard.OFF:
        wake(known, known.waiting)
