"""The physics: what each event sets in motion, and when that ends. Only this side draws times."""

import numpy as np

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.core.jit_random import mix, uniform
from cellwright.gantry.kernel import calendar, failures
from cellwright.gantry.kernel.chance import draw
from cellwright.gantry.kernel.known_stations import advance_plan
from cellwright.gantry.kernel.motion import travel_time
from cellwright.gantry.kernel.parts import clock_of, slot_of
from cellwright.gantry.kernel.records import (
    DROP,
    NEVER,
    NONE,
    PICK,
    SAME_INSTANT_S,
    UNLIMITED,
    Activity,
    Event,
    Line,
    Record,
    Run,
    Shape,
    Sort,
)
from cellwright.gantry.ways import Purpose

# An input's queue has no limit, but the controller hears of this many parts at most. The others are reported
# as places come free, so a flood of arrivals costs no time.
VISIBLE_QUEUE = 4


@jit
def begin(line: Line, run: Run, seed: np.uint64) -> None:
    """Streams go by name, so that moving or adding a station keeps the pairing."""
    calendar.clear(line, run.calendar)
    run.rule_stream.state = mix(seed, np.uint64(1))
    is_under_way = line.is_random and run.warmup > 0.0  # as if the line had been running for a long time
    if is_under_way and line.type_count > 1:
        _skip_plan(line, run, uniform(run.rule_stream) * line.round_of_lots * line.cycle)
    for gantry in range(line.gantry_count):
        drive, hidden = line.gantries[gantry], run.gantries[gantry]
        hidden.picked_at = NONE
        due = failures.begin(
            line, drive.failures, hidden.failures, mix(seed, drive.name_hash), run.warmup > 0.0
        )
        _schedule(line, run, _breakdown_slot(line, gantry), due)
    for station in range(line.stop_count):
        nominal, unseen = line.stops[station], run.stations[station]
        if nominal.station != station or nominal.usual_visit == NONE:
            continue
        own = mix(seed, nominal.name_hash)
        unseen.work_stream.state, unseen.handling_stream.state = (
            mix(own, np.uint64(1)),
            mix(own, np.uint64(3)),
        )
        unseen.quality_stream.state = mix(own, np.uint64(4))
        if is_under_way:
            state = run.known.stations[station]
            state.tool_wear = _part_way(nominal.tool_life, unseen.quality_stream)
            state.uninspected = _part_way(nominal.inspect_every, unseen.quality_stream)
        if nominal.arrivals.shape_code != Shape.ABSENT:
            unseen.next_arrival = draw(line, nominal.arrivals, unseen.work_stream)
            _schedule(line, run, _work_slot(line, station), unseen.next_arrival)
        due = failures.begin(line, nominal.failures, unseen.failures, own, run.warmup > 0.0)
        _schedule(line, run, _failure_slot(line, station), due)


@jit
def _skip_plan(line: Line, run: Run, seconds: float) -> None:
    """By time and not by parts, since a line spends longer on the lots of a slow type."""
    while seconds > 0.0:
        pace = line.types[run.known.next_type].pace
        parts = min(run.known.lot_left, int(seconds / pace) + 1)
        advance_plan(line, run.known, parts)
        seconds -= parts * pace


@jit
def _part_way(count: int, stream: Record) -> int:
    return 0 if count == UNLIMITED else int(uniform(stream) * count)


@jit
def event_in(line: Line, run: Run, slot: int) -> tuple[int, int, float]:
    """The event that a calendar slot after the actions stands for, whom it befalls, and its value."""
    station = slot - line.gantry_count
    if station < line.stop_count:
        nominal, state = line.stops[station], run.known.stations[station]
        if state.changes_type or state.changes_tool:
            return Event.SET_UP.value, station, 0.0
        if state.starts_at != NEVER:
            return Event.BATCH_STARTED.value, station, 0.0
        is_scrap = (
            nominal.scrap_share > 0.0 and uniform(run.stations[station].quality_stream) < nominal.scrap_share
        )
        return Event.PART_READY.value, station, 1.0 if is_scrap else 0.0
    station -= line.stop_count
    if station < line.stop_count:
        return Event.REPAIRED.value if run.known.stations[station].down else Event.FAILED.value, station, 0.0
    gantry = station - line.stop_count
    if sets.has(run.known.broken, gantry):
        return Event.GANTRY_REPAIRED.value, gantry, 0.0
    action_ends = calendar.time_in(line, run.calendar, gantry)
    if action_ends == NEVER:
        return Event.GANTRY_FAILED.value, gantry, 0.0
    _schedule(line, run, slot, action_ends)
    return Event.TIMER.value, 0, 0.0


@jit
def react(line: Line, run: Run, event: int, who: int, value: float) -> float:
    """Schedule what follows from an event that has just been applied. Returns when that ends."""
    if event == Event.MOVE_ORDERED:
        distance = value - run.known.gantries[who].origin
        return _act(line, run, who, travel_time(line.gantries[who], distance))
    if event == Event.CHOSE:
        if value == PICK:
            return _start_pick(line, run, who)
        if value == DROP:
            return _start_drop(line, run, who)
    elif event == Event.ACTION_ENDED:
        _schedule(line, run, who, NEVER)
        if run.known.gantries[who].previous != Activity.MOVING:
            _finish_handling(line, run, who)
    elif event == Event.PART_READY:
        if line.stops[who].kind == Sort.INPUT:
            run.stations[who].next_arrival += draw(
                line, line.stops[who].arrivals, run.stations[who].work_stream
            )
        _follow(line, run, who)
    elif event == Event.FAILED or event == Event.REPAIRED:
        nominal, hidden = line.stops[who].failures, run.stations[who].failures
        end = _switch(line, run, _failure_slot(line, who), nominal, hidden, event == Event.FAILED)
        if line.stops[who].kind != Sort.INPUT:
            _follow(line, run, who)
        return end
    elif event == Event.BATCH_STARTED or event == Event.SET_UP:
        _draw_work(line, run, who)
        _follow(line, run, who)
    elif event == Event.GANTRY_FAILED or event == Event.GANTRY_REPAIRED:
        nominal, hidden = line.gantries[who].failures, run.gantries[who].failures
        return _switch(line, run, _breakdown_slot(line, who), nominal, hidden, event == Event.GANTRY_FAILED)
    return float(run.known.now)


@jit
def _work_slot(line: Line, station: int) -> int:
    return int(line.gantry_count + station)


@jit
def _failure_slot(line: Line, station: int) -> int:
    return int(line.gantry_count + line.stop_count + station)


@jit
def _breakdown_slot(line: Line, gantry: int) -> int:
    return int(line.gantry_count + 2 * line.stop_count + gantry)


@jit
def _schedule(line: Line, run: Run, slot: int, time: float) -> float:
    calendar.schedule(line, run.calendar, slot, time)
    return time


@jit
def _switch(line: Line, run: Run, slot: int, nominal: Record, hidden: Record, fails: bool) -> float:
    if fails:
        return _schedule(line, run, slot, failures.fail(line, nominal, hidden, run.known.now))
    return _schedule(line, run, slot, failures.repair(line, nominal, hidden, run.known.now))


@jit
def _act(line: Line, run: Run, gantry: int, duration: float) -> float:
    if line.gantries[gantry].failures.on_operating:
        hidden = run.gantries[gantry].failures
        hidden.due -= duration
        if hidden.due < 0.0:
            _schedule(line, run, _breakdown_slot(line, gantry), run.known.now + duration)
    return _schedule(line, run, gantry, run.known.now + duration)


@jit
def _measured_time_left(run: Run) -> float:
    return float(run.end - max(run.known.now, run.warmup))


@jit
def _start_pick(line: Line, run: Run, gantry: int) -> float:
    stop, hidden = run.known.gantries[gantry].stop, run.gantries[gantry]
    nominal = line.stops[stop]
    if nominal.kind == Sort.INPUT:
        run.part_seconds += _measured_time_left(run)
        if run.known.stations[stop].ready == VISIBLE_QUEUE - 1:
            _follow(line, run, stop)
    hidden.picked_at, hidden.pick_start = stop, run.known.now
    hidden.pick_end = _act(
        line, run, gantry, draw(line, nominal.pick, run.stations[nominal.station].handling_stream)
    )
    return float(hidden.pick_end)


@jit
def _start_drop(line: Line, run: Run, gantry: int) -> float:
    station, hidden = run.known.gantries[gantry].stop, run.gantries[gantry]
    nominal, stream = line.stops[station], run.stations[station].handling_stream
    at_once = hidden.picked_at == station and run.known.now - hidden.pick_end <= line.delay + SAME_INSTANT_S
    hidden.picked_at = NONE
    if at_once and nominal.swap.shape_code != Shape.ABSENT:
        duration = max(draw(line, nominal.swap, stream) - (hidden.pick_end - hidden.pick_start), 0.0)
    else:
        duration = draw(line, nominal.drop, stream)
    if nominal.kind == Sort.MACHINE and nominal.slots > 1:
        _follow(line, run, station)  # it no longer waits for the rest of its batch
    return _act(line, run, gantry, duration)


@jit
def _finish_handling(line: Line, run: Run, gantry: int) -> None:
    me = run.known.gantries[gantry]
    nominal = line.stops[me.stop]
    if nominal.kind == Sort.EXIT:
        run.dry_spell = 0.0
        run.part_seconds -= _measured_time_left(run)
        if run.known.now > run.warmup + SAME_INSTANT_S:
            if line.visits[nominal.usual_visit].purpose == Purpose.SCRAP:
                run.scrapped += 1
            else:
                run.counted += 1
    elif me.previous == Activity.DROPPING:
        _draw_work(line, run, me.stop)
        _follow(line, run, me.stop)
    elif nominal.kind == Sort.MACHINE and nominal.slots > 1:
        _follow(line, run, me.stop)


@jit
def _draw_work(line: Line, run: Run, station: int) -> None:
    """For what has just started at a station, if anything has."""
    nominal, state, hidden = line.stops[station], run.known.stations[station], run.stations[station]
    due = clock_of(run.known, state)
    if state.changes_type or state.changes_tool:
        due += draw(line, nominal.changeover, hidden.work_stream) if state.changes_type else 0.0
        due += draw(line, nominal.tool_change, hidden.work_stream) if state.changes_tool else 0.0
        hidden.set_up_due = due
    elif state.running:
        newest = run.known.slots[slot_of(nominal, state, state.load - 1)]
        due += draw(line, line.visits[newest.visit].work, hidden.work_stream)
        for place in range(0 if nominal.kind == Sort.MACHINE else state.load - 1, state.load):
            run.dues[slot_of(nominal, state, place)] = due


@jit
def _follow(line: Line, run: Run, station: int) -> None:
    """Schedule the next thing that a station will do of its own accord."""
    nominal, state, hidden = line.stops[station], run.known.stations[station], run.stations[station]
    is_set_up = not (state.changes_type or state.changes_tool)
    due = NEVER
    if nominal.kind == Sort.INPUT:
        due = hidden.next_arrival if state.ready < VISIBLE_QUEUE else NEVER
    elif not state.down:
        if state.running:
            due = run.dues[slot_of(nominal, state, state.ready)] if is_set_up else hidden.set_up_due
        due = min(due, state.starts_at) + state.downtime
        if nominal.failures.on_operating:
            _wear(line, run, station, state.running > 0 and is_set_up)
    _schedule(line, run, _work_slot(line, station), max(run.known.now, due))


@jit
def _wear(line: Line, run: Run, station: int, operates: bool) -> None:
    hidden, slot = run.stations[station].failures, _failure_slot(line, station)
    if operates and not hidden.is_wearing:
        _schedule(line, run, slot, run.known.now + hidden.due)
        hidden.due = 0.0
    elif hidden.is_wearing and not operates:
        hidden.due = calendar.time_in(line, run.calendar, slot) - run.known.now
        _schedule(line, run, slot, NEVER)
    hidden.is_wearing = operates
