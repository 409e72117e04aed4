"""The physics: what each event sets in motion, and when that ends. Only this side draws times."""

import numpy as np

from cellwright.gantry.kernel import calendar
from cellwright.gantry.kernel.chance import draw, mix, uniform
from cellwright.gantry.kernel.jit import jit
from cellwright.gantry.kernel.motion import travel_time
from cellwright.gantry.kernel.records import (
    DROP,
    NEVER,
    NONE,
    PICK,
    SAME_INSTANT_S,
    Activity,
    Event,
    Line,
    Record,
    Run,
    Shape,
)

# An input's queue has no limit, but the controller hears of this many parts at most. The others are reported
# as places come free, so a flood of arrivals costs no time.
VISIBLE_QUEUE = 4
PAST_FAILURES = 10


@jit
def begin(line: Line, run: Run, seed: np.uint64) -> None:
    calendar.clear(run.calendar, line.calendar_leaves)
    run.rule_stream.state = mix(seed, np.uint64(1))
    for gantry in range(line.gantry_count):
        run.latest_picks[gantry].station = NONE
    for station in range(line.station_count):
        nominal, hidden = line.stations[station], run.stations[station]
        own = mix(seed, nominal.name_hash)  # by name, so that moving or adding a station keeps the pairing
        hidden.work_stream.state = mix(own, np.uint64(1))
        hidden.failure_stream.state = mix(own, np.uint64(2))
        hidden.handling_stream.state = mix(own, np.uint64(3))
        hidden.next_arrival = 0.0
        if nominal.pickers == 0 and nominal.droppers == 0:
            continue
        if nominal.stage == 0 and nominal.work.shape_code != Shape.ABSENT:
            hidden.next_arrival = draw(line, nominal.work, hidden.work_stream)
            _schedule(line, run, _work_slot(line, station), hidden.next_arrival)
        if nominal.up.shape_code != Shape.ABSENT:
            _schedule(line, run, _failure_slot(line, station), _first_failure(line, run, nominal, hidden))


@jit
def _first_failure(line: Line, run: Run, nominal: Record, hidden: Record) -> float:
    """A warm-up is too short to forget that rare failures start afresh, so theirs began long before."""
    stream, hidden.repaired_at = hidden.failure_stream, 0.0
    if nominal.fails_rarely and run.warmup > 0.0:
        hidden.repaired_at = -(PAST_FAILURES + uniform(stream)) * (nominal.up.mean + nominal.repair.mean)
    while True:
        failure = float(hidden.repaired_at + draw(line, nominal.up, stream))
        if failure >= 0.0:
            return failure
        hidden.repaired_at = failure + draw(line, nominal.repair, stream)
        if hidden.repaired_at > 0.0:
            return 0.0


@jit
def event_in(line: Line, run: Run, slot: int) -> tuple[int, int]:
    """The event that a calendar slot stands for, and whom it befalls."""
    if slot < line.gantry_count:
        return Event.ACTION_ENDED.value, slot
    if slot < _failure_slot(line, 0):
        return Event.PART_READY.value, slot - _work_slot(line, 0)
    station = slot - _failure_slot(line, 0)
    return Event.REPAIRED.value if run.known.stations[station].down else Event.FAILED.value, station


@jit
def react(line: Line, run: Run, now: float, event: int, who: int, value: float) -> float:
    """Schedule what follows from an event that the controller has yet to hear of. Returns when that ends."""
    if event == Event.MOVE_ORDERED:
        distance = value - run.known.gantries[who].position
        return _schedule(line, run, who, now + travel_time(line.gantries[who], distance))
    if event == Event.CHOSE and value == PICK:
        return _start_pick(line, run, now, who)
    if event == Event.CHOSE and value == DROP:
        return _start_drop(line, run, now, who)
    if event == Event.ACTION_ENDED:
        _schedule(line, run, who, NEVER)
        if run.known.gantries[who].activity == Activity.DROPPING:
            _receive(line, run, now, run.known.gantries[who].station)
    elif event == Event.PART_READY:
        _follow_ready_part(line, run, now, who)
    elif event == Event.FAILED or event == Event.REPAIRED:
        return _switch(line, run, now, who, event == Event.FAILED)
    return now


@jit
def _work_slot(line: Line, station: int) -> int:
    return int(line.gantry_count + station)


@jit
def _failure_slot(line: Line, station: int) -> int:
    return int(line.gantry_count + line.station_count + station)


@jit
def _schedule(line: Line, run: Run, slot: int, time: float) -> float:
    calendar.schedule(run.calendar, line.calendar_leaves, slot, time)
    return time


@jit
def _start_pick(line: Line, run: Run, now: float, gantry: int) -> float:
    station = run.known.gantries[gantry].station
    hidden = run.stations[station]
    if line.stations[station].stage == 0 and run.known.stations[station].ready == VISIBLE_QUEUE:
        _schedule(line, run, _work_slot(line, station), max(now, hidden.next_arrival))
    pick = run.latest_picks[gantry]
    pick.station, pick.start = station, now
    pick.end = now + draw(line, line.stations[station].pick, hidden.handling_stream)
    return _schedule(line, run, gantry, pick.end)


@jit
def _start_drop(line: Line, run: Run, now: float, gantry: int) -> float:
    me = run.known.gantries[gantry]
    nominal, stream = line.stations[me.station], run.stations[me.station].handling_stream
    pick = run.latest_picks[gantry]
    at_once = pick.station == me.station and now - pick.end <= SAME_INSTANT_S
    pick.station = NONE
    if at_once and nominal.swap.shape_code != Shape.ABSENT:
        duration = max(draw(line, nominal.swap, stream) - (pick.end - pick.start), 0.0)
    else:
        duration = draw(line, nominal.drop, stream)
    return _schedule(line, run, gantry, now + duration)


@jit
def _receive(line: Line, run: Run, now: float, station: int) -> None:
    if line.stations[station].stage == line.last_stage:
        run.dry_spell = 0.0
        if now > run.warmup + SAME_INSTANT_S:
            run.counted += 1
        return
    hidden = run.stations[station]
    hidden.work_left = draw(line, line.stations[station].work, hidden.work_stream)
    if not run.known.stations[station].down:
        _schedule(line, run, _work_slot(line, station), now + hidden.work_left)


@jit
def _follow_ready_part(line: Line, run: Run, now: float, station: int) -> None:
    nominal, hidden = line.stations[station], run.stations[station]
    due = NEVER
    if nominal.stage == 0:
        hidden.next_arrival += draw(line, nominal.work, hidden.work_stream)
        if run.known.stations[station].ready + 1 < VISIBLE_QUEUE:
            due = max(now, hidden.next_arrival)
    _schedule(line, run, _work_slot(line, station), due)


@jit
def _switch(line: Line, run: Run, now: float, station: int, fails: bool) -> float:
    nominal, hidden, slot = line.stations[station], run.stations[station], _work_slot(line, station)
    if run.known.stations[station].working:
        if fails:
            hidden.work_left = calendar.time_in(run.calendar, line.calendar_leaves, slot) - now
        _schedule(line, run, slot, NEVER if fails else now + hidden.work_left)
    if fails and hidden.repaired_at > now:
        return _schedule(line, run, _failure_slot(line, station), hidden.repaired_at)
    duration = draw(line, nominal.repair if fails else nominal.up, hidden.failure_stream)
    return _schedule(line, run, _failure_slot(line, station), now + duration)
