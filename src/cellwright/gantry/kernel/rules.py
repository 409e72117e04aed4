"""The built-in dispatching rules.

All of them finish the job that they travelled for, complete a swap, put a part down before fetching another,
leave a station to a gantry that is already on its way, and use idle time to go where the next job is due.
"""

from enum import IntEnum

from cellwright.core.jit import jit, jit_apart
from cellwright.core.jit_random import uniform
from cellwright.gantry.kernel import jobs
from cellwright.gantry.kernel.jobs import Job
from cellwright.gantry.kernel.mask import could_pick, is_allowed, may_drop, may_pick
from cellwright.gantry.kernel.parts import (
    gripper_for,
    has_free_hand,
    has_part_for,
    next_visit_out,
    state_at,
    time_left,
)
from cellwright.gantry.kernel.records import (
    DROP,
    GO_TO,
    NEVER,
    NONE,
    PICK,
    UNLIMITED,
    WAIT,
    Activity,
    Known,
    Line,
    Record,
    Sort,
)
from cellwright.gantry.limits import MAX_PRIORITIES


class Rule(IntEnum):
    ASK = 0  # no rule: the run stops at each decision
    FIFO = 1
    NEAREST = 2
    PULL = 3
    SWAP = 4
    RANDOM = 5
    PRIORITIES = 6
    NETWORK = 7  # see driver.py


@jit
def decide(line: Line, known: Known, gantry: int, rule: int) -> int:
    me = known.gantries[gantry]
    sweeps = rule == Rule.SWAP and line.gantries[gantry].grippers == 2
    if me.stop != NONE:
        arrived, picked = me.previous == Activity.MOVING, me.previous == Activity.PICKING
        if (arrived or (picked and not jobs.is_storage(line, me.stop))) and may_drop(
            line, known, gantry, me.stop
        ):
            return DROP
        takes_two = (
            picked and sweeps and me.held == 1 and jobs.has_room_for_two(line, known, gantry, me.parts[0].leg)
        )
        if (arrived or takes_two) and may_pick(line, known, gantry, me.stop):
            return PICK
    stop = _next_swap(line, known, gantry) if sweeps and me.held == 1 else NONE
    if stop == NONE:
        stop = _best_job(line, known, gantry, rule, sweeps)
    if stop == NONE:
        stop = _place_to_wait(line, known, gantry)
    if stop == NONE:
        return WAIT
    if stop != me.stop:
        return GO_TO + stop
    if may_drop(line, known, gantry, stop):
        return DROP
    return PICK if may_pick(line, known, gantry, stop) else WAIT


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
def _best_job(line: Line, known: Known, gantry: int, rule: int, sweeps: bool) -> int:
    drive, me = line.gantries[gantry], known.gantries[gantry]
    best, best_rank = NONE, (UNLIMITED, 0.0, 0.0)
    for index in range(drive.served_count):
        stop = drive.served[index]
        picks = not may_drop(line, known, gantry, stop)
        job = (
            jobs.pick_job(line, known, gantry, stop, sweeps)
            if picks
            else jobs.drop_job(line, known, gantry, stop)
        )
        if job == Job.FORBIDDEN or jobs.is_barred(line, known, gantry, stop, picks):
            continue
        if picks:
            visit = next_visit_out(line, known, stop)
        else:
            visit = line.visit_at[me.parts[gripper_for(line, known, gantry, stop)].leg, stop]
        urgency = -line.visits[visit].order
        if rule == Rule.NEAREST:
            urgency = 0.0
        elif rule == Rule.FIFO:
            urgency = state_at(line, known, stop).since
        elif rule == Rule.PRIORITIES:
            urgency = state_at(line, known, stop).since
            row = line.priorities[gantry, stop, PICK if picks else DROP] + MAX_PRIORITIES * (
                job == Job.FETCH_AHEAD
            )
            job += row * Job.FORBIDDEN.value  # the row counts first, but fetching ahead stays last
        elif sweeps and me.held == 0 and not jobs.is_storage(line, stop):
            urgency = -urgency  # a sweep starts upstream, unless a buffer can feed it
        rank = (job, urgency, jobs.travel(line, known, gantry, stop))
        if rank < best_rank:
            best, best_rank = stop, rank
    return best


@jit
def _next_swap(line: Line, known: Known, gantry: int) -> int:
    """The working station that can take the part in hand soonest, by a drop or a swap."""
    leg = line.legs[known.gantries[gantry].parts[0].leg]
    best, best_rank = NONE, (NEVER, NEVER)
    for index in range(leg.first_target, leg.end_target):
        station = line.visits[line.targets[index]].station
        if known.stations[station].down or not has_part_for(line, known, gantry, station):
            continue
        picks = not may_drop(line, known, gantry, station)
        if picks and (jobs.is_storage(line, station) or not could_pick(line, known, gantry, station)):
            continue
        wait = travel = jobs.travel(line, known, gantry, station)
        job = Job.PICK.value if picks else jobs.drop_job(line, known, gantry, station)
        if picks:
            wait = max(travel, time_left(line, known, station))
        elif job == Job.STORE:
            wait = 2.0 * travel + line.stops[station].drop.mean + line.stops[station].pick.mean
        elif job == Job.FILL_BATCH:
            wait = -1.0
        if (wait, travel) < best_rank and not jobs.is_barred(line, known, gantry, station, picks):
            best, best_rank = station, (wait, travel)
    is_busy = line.stops[best].kind == Sort.MACHINE and known.stations[best].running > 0
    if best != NONE and is_busy and not jobs.is_clear(line, known, gantry, best):
        return NONE
    return best


@jit_apart
def _place_to_wait(line: Line, known: Known, gantry: int) -> int:
    """The stop whose part is due first, among those that the gantry can get to without pushing."""
    drive = line.gantries[gantry]
    best, soonest = NONE, NEVER
    for index in range(drive.served_count):
        stop = drive.served[index]
        nominal, state = line.stops[stop], state_at(line, known, stop)
        if state.ready > 0:
            continue
        if nominal.kind == Sort.INPUT and has_free_hand(line, known, gantry, stop):
            due = max(state.since + nominal.arrivals.mean - known.now, 0.0)
        elif could_pick(line, known, gantry, stop):
            due = time_left(line, known, stop)
        else:
            continue
        due += 1e-6 * jobs.travel(line, known, gantry, stop)  # of two that are due together, the nearer
        if due < soonest and jobs.is_clear(line, known, gantry, stop):
            best, soonest = stop, due
    return best
