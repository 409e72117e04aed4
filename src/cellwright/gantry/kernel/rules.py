"""The built-in dispatching rules.

All of them finish the job that they travelled for, complete a swap, put a part down before fetching another,
leave a station to a gantry that is already on its way, and use idle time to go where the next job is due.
"""

from enum import IntEnum

from cellwright.gantry.kernel import sets
from cellwright.gantry.kernel.chance import uniform
from cellwright.gantry.kernel.jit import jit, jit_apart
from cellwright.gantry.kernel.known import has_part_for, time_left
from cellwright.gantry.kernel.mask import (
    could_pick,
    has_way_on,
    is_allowed,
    may_drop,
    may_pick,
)
from cellwright.gantry.kernel.motion import travel_time
from cellwright.gantry.kernel.records import (
    DROP,
    GO_TO,
    NEVER,
    NONE,
    PICK,
    WAIT,
    Activity,
    Known,
    Line,
    Record,
)
from cellwright.gantry.kernel.traffic import intrusion
from cellwright.gantry.layout import SAME_PLACE_M


class Rule(IntEnum):
    ASK = 0  # no rule: the run stops at each decision
    FIFO = 1
    NEAREST = 2
    PULL = 3
    SWAP = 4
    RANDOM = 5


@jit_apart
def decide(line: Line, known: Known, gantry: int, rule: int) -> int:
    me = known.gantries[gantry]
    if me.station != NONE:
        arrived = me.previous == Activity.MOVING
        if (arrived or me.previous == Activity.PICKING) and may_drop(line, known, gantry, me.station):
            return DROP
        if (arrived or _takes_two(line, known, gantry, rule)) and _pick_class(
            line, known, gantry, me.station, rule
        ) != NONE:
            return PICK
    station = NONE
    if rule == Rule.SWAP and line.gantries[gantry].grippers == 2 and me.held == 1:
        station = _next_swap(line, known, gantry)
    if station == NONE:
        station = _best_job(line, known, gantry, rule)
    if station == NONE:
        station = _place_to_wait(line, known, gantry)
    if station != NONE and station != me.station:
        return GO_TO + station
    if station != NONE and may_drop(line, known, gantry, station):
        return DROP
    return PICK if station != NONE and _pick_class(line, known, gantry, station, rule) != NONE else WAIT


@jit_apart
def decide_at_random(line: Line, known: Known, gantry: int, stream: Record) -> int:
    drive = line.gantries[gantry]
    while True:
        action = int(uniform(stream) * (GO_TO + drive.served_count))
        if action >= GO_TO:
            action = GO_TO + drive.served[action - GO_TO]
        if is_allowed(line, known, gantry, action):
            return action


@jit
def _takes_two(line: Line, known: Known, gantry: int, rule: int) -> bool:
    """Whether the part just picked goes where a second one fits too."""
    me = known.gantries[gantry]
    return bool(rule == Rule.SWAP and me.previous == Activity.PICKING and line.last_stage == 1)


@jit
def _travel(line: Line, known: Known, gantry: int, station: int) -> float:
    return travel_time(
        line.gantries[gantry], line.stations[station].position - known.gantries[gantry].position
    )


@jit
def _is_spoken_for(line: Line, known: Known, gantry: int, station: int, picks: bool) -> bool:
    nominal = line.stations[station]
    rivals = (nominal.pickers & ~known.full if picks else nominal.droppers) & ~sets.only(gantry)
    while rivals:
        rival = sets.first(rivals)
        rivals = sets.rest(rivals)
        if known.gantries[rival].request == station and (picks or has_part_for(line, known, rival, station)):
            return True
    return False


@jit
def _pick_class(line: Line, known: Known, gantry: int, station: int, rule: int) -> int:
    """1 for a pick that a drop can follow at once, 2 for fetching ahead, NONE for a forbidden one."""
    if not may_pick(line, known, gantry, station):
        return NONE
    swaps = rule == Rule.SWAP and line.gantries[gantry].grippers == 2
    return (
        1
        if swaps or has_part_for(line, known, gantry, station) or has_way_on(line, known, gantry, station)
        else 2
    )


@jit_apart
def _best_job(line: Line, known: Known, gantry: int, rule: int) -> int:
    drive = line.gantries[gantry]
    best, best_rank = NONE, (3, 0.0, 0.0)
    for index in range(drive.served_count):
        station = int(drive.served[index])
        picks = not may_drop(line, known, gantry, station)
        job_class = _pick_class(line, known, gantry, station, rule) if picks else 0
        if job_class == NONE or _is_spoken_for(line, known, gantry, station, picks):
            continue
        stage = float(line.stations[station].stage)
        urgency = -stage
        if rule == Rule.NEAREST:
            urgency = 0.0
        elif rule == Rule.FIFO:
            urgency = known.stations[station].since
        elif rule == Rule.SWAP and drive.grippers == 2 and known.gantries[gantry].held == 0:
            urgency = stage  # a sweep starts upstream
        rank = (job_class, urgency, _travel(line, known, gantry, station))
        if rank < best_rank:
            best, best_rank = station, rank
    return best


@jit
def _next_swap(line: Line, known: Known, gantry: int) -> int:
    """The working station that can take the part in hand soonest, by a drop or a swap."""
    stage = known.gantries[gantry].parts[0].next_stage
    best, best_rank = NONE, (NEVER, NEVER)
    for index in range(line.stage_start[stage], line.stage_start[stage + 1]):
        station = int(line.by_stage[index])
        if known.stations[station].down or not has_part_for(line, known, gantry, station):
            continue
        picks = not may_drop(line, known, gantry, station)
        if picks and not could_pick(line, known, gantry, station):
            continue
        travel = _travel(line, known, gantry, station)
        rank = (max(travel, time_left(line, known, station)), travel)
        if rank < best_rank and not _is_spoken_for(line, known, gantry, station, picks):
            best, best_rank = station, rank
    if best != NONE and known.stations[best].working and not _is_clear(line, known, gantry, best):
        return NONE
    return best


@jit
def _is_clear(line: Line, known: Known, gantry: int, station: int) -> bool:
    if station == known.gantries[gantry].station:
        return True
    return intrusion(line, known, gantry, line.stations[station].position) <= SAME_PLACE_M


@jit_apart
def _place_to_wait(line: Line, known: Known, gantry: int) -> int:
    """The station whose part is due first, among those that the gantry can get to without pushing."""
    drive = line.gantries[gantry]
    best, soonest = NONE, NEVER
    for index in range(drive.served_count):
        station = int(drive.served[index])
        nominal, state = line.stations[station], known.stations[station]
        if nominal.stage == 0:
            if state.ready > 0 or not sets.has(nominal.pickers & ~known.full, gantry):
                continue
            due = max(state.since + nominal.work.mean - known.now, 0.0)
        elif state.load > state.ready and could_pick(line, known, gantry, station):
            due = time_left(line, known, station)
        else:
            continue
        due += 1e-6 * _travel(line, known, gantry, station)  # of two that are due together, the nearer
        if due < soonest and _is_clear(line, known, gantry, station):
            best, soonest = station, due
    return best
