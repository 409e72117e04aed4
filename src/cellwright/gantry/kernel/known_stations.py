"""What the controller makes of events at stations. Once a run has begun, only `apply` calls these."""

from cellwright.core.jit import jit, jit_apart
from cellwright.gantry.kernel.parts import clock_of, slot_of
from cellwright.gantry.kernel.records import NEVER, NONE, Known, Line, Record, Shape, Sort
from cellwright.gantry.ways import Fate


@jit
def begin(line: Line, known: Known) -> None:
    for station in range(line.stop_count):
        state = known.stations[station]
        state.load = state.ready = line.stops[station].never_dry
        state.running = state.head = state.down = state.changes_type = state.changes_tool = 0
        state.tool_wear = state.uninspected = 0
        state.since = state.switched = state.downtime = 0.0
        state.starts_at, state.last_type = NEVER, NONE
        state.leg_out = _onward(line, line.stops[station].usual_visit)
    known.entered_by_type[:] = 0
    _plan_next_lot(line, known)


@jit_apart
def _plan_next_lot(line: Line, known: Known) -> None:
    least = NEVER
    for part_type in range(line.type_count):
        plan = line.types[part_type]
        turn = (known.entered_by_type[part_type] + plan.lot / 2.0) / plan.weight
        if turn < least * (1.0 - 1e-12):
            least, known.next_type, known.lot_left = turn, part_type, plan.lot
    known.supplied = 0
    for stop in range(line.stop_count):
        if line.stops[stop].kind == Sort.INPUT:
            state = known.stations[stop]
            state.leg_out = _onward(line, line.first_visit[known.next_type, stop])
            known.supplied += state.leg_out != NONE and state.ready > 0


@jit
def _onward(line: Line, visit: int) -> int:
    return NONE if visit == NONE else int(line.visits[visit].legs[Fate.ONWARD.value])


@jit
def take(line: Line, known: Known, station: int, part: Record) -> None:
    """A pick starts. Fills in `part`."""
    nominal, state = line.stops[station], known.stations[station]
    state.since = known.now
    if not nominal.never_dry:
        state.load -= 1
        state.ready -= 1
    if nominal.kind != Sort.INPUT:
        stored = known.slots[nominal.first_slot + state.head]
        part.number, part.visit, part.leg = stored.number, stored.visit, stored.leg
        state.head = slot_of(nominal, state, 1) - nominal.first_slot
        following = known.slots[nominal.first_slot + state.head]
        state.leg_out = following.leg if state.load else _onward(line, nominal.usual_visit)
        return
    known.entered += 1
    part.number, part.visit = known.entered, line.first_visit[known.next_type, station]
    part.leg = state.leg_out
    known.supplied -= state.ready == 0
    advance_plan(line, known, 1)


@jit
def advance_plan(line: Line, known: Known, parts: int) -> None:
    while parts > 0:
        taken = min(parts, known.lot_left)
        known.entered_by_type[known.next_type] += taken
        known.lot_left -= taken
        parts -= taken
        if known.lot_left == 0:
            _plan_next_lot(line, known)


@jit
def put(line: Line, known: Known, station: int, part: Record) -> None:
    """A drop starts. The part's visit is already the new one."""
    nominal, state = line.stops[station], known.stations[station]
    state.since = known.now
    if nominal.kind != Sort.EXIT:
        stored = known.slots[slot_of(nominal, state, state.load)]
        stored.number, stored.visit = part.number, part.visit
        stored.leg = _onward(line, part.visit)
        state.leg_out = known.slots[nominal.first_slot + state.head].leg
        state.load += 1
        _stop_waiting(known, state)


@jit
def settle(line: Line, known: Known, station: int) -> None:
    """A pick or a drop has ended: what has been loaded starts, or waits for the rest of its batch."""
    nominal, state = line.stops[station], known.stations[station]
    if nominal.kind == Sort.MACHINE and state.load > 0 and state.ready == 0:
        if state.load == nominal.slots:
            start_batch(line, known, station)
        else:
            visit = line.visits[known.slots[nominal.first_slot + state.head].visit]
            state.starts_at = clock_of(known, state) + visit.batch_wait
            known.pending += 1


@jit
def start_in_queue(line: Line, known: Known, station: int) -> None:
    state = known.stations[station]
    part = known.slots[slot_of(line.stops[station], state, state.load - 1)]
    part.due = clock_of(known, state) + line.visits[part.visit].work.mean
    state.running += 1
    known.pending += 1


@jit
def start_batch(line: Line, known: Known, station: int) -> None:
    nominal, state = line.stops[station], known.stations[station]
    part = known.slots[nominal.first_slot + state.head]
    visit = line.visits[part.visit]
    _stop_waiting(known, state)
    state.running = state.load
    known.pending += state.load
    state.changes_type = needs_changeover(nominal, state, visit.part_type)
    state.changes_tool = state.tool_wear >= nominal.tool_life
    state.last_type = visit.part_type
    state.tool_wear = state.load + (0 if state.changes_tool else state.tool_wear)
    set_up = state.changes_type * nominal.changeover.mean + state.changes_tool * nominal.tool_change.mean
    part.due = clock_of(known, state) + set_up + visit.work.mean


@jit
def needs_changeover(nominal: Record, state: Record, part_type: int) -> bool:
    return bool(nominal.changeover.shape_code != Shape.ABSENT and state.last_type not in (NONE, part_type))


@jit
def finish_set_up(line: Line, known: Known, station: int) -> None:
    state = known.stations[station]
    part = known.slots[line.stops[station].first_slot + state.head]
    state.changes_type = state.changes_tool = 0
    part.due = clock_of(known, state) + line.visits[part.visit].work.mean


@jit
def _stop_waiting(known: Known, state: Record) -> None:
    known.pending -= state.starts_at != NEVER
    state.starts_at = NEVER


@jit
def finish_part(line: Line, known: Known, station: int, is_scrap: bool) -> None:
    nominal, state = line.stops[station], known.stations[station]
    part = known.slots[slot_of(nominal, state, state.ready)]
    state.running -= 1
    known.pending -= 1
    state.uninspected += not is_scrap
    if is_scrap:
        part.leg = line.visits[part.visit].legs[Fate.SCRAP.value]
    elif state.uninspected == nominal.inspect_every:
        part.leg, state.uninspected = line.visits[part.visit].legs[Fate.INSPECTION.value], 0
    state.leg_out = known.slots[nominal.first_slot + state.head].leg
    known.latest.number, known.latest.visit = part.number, part.visit


@jit
def switch(known: Known, station: int, down: bool) -> None:
    state = known.stations[station]
    if not down:
        state.downtime += known.now - state.switched
    state.down, state.switched = down, known.now
