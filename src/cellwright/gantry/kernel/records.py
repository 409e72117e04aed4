"""The kernel's data. Capacities are fixed, so a new cell never triggers a compile.

Times are seconds and positions metres. A set of gantries is an integer with one bit for each.
"""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

from cellwright.gantry.model import MAX_GANTRIES, MAX_SAMPLES, MAX_STATIONS, MAX_STEPS

# Records have no static type; these names say which of the layouts below a function takes.
Line: TypeAlias = Any
Known: TypeAlias = Any
Run: TypeAlias = Any
Record: TypeAlias = Any
Records: TypeAlias = Any

NONE = -1
NEVER = np.inf
SAME_INSTANT_S = 1e-9
UNLIMITED = 2**62
MAX_STAGES = MAX_STEPS + 2
CALENDAR_LEAVES = 1 << (MAX_GANTRIES + 2 * MAX_STATIONS).bit_length()

# An action is one of these, or GO_TO plus a station's index.
PICK, DROP, WAIT, GO_TO = range(4)


class Activity(IntEnum):
    DECIDING = 0
    WAITING = 1
    QUEUING = 2  # for the rail to clear
    MOVING = 3
    PICKING = 4
    DROPPING = 5


class Event(IntEnum):
    CHOSE = 0  # who: a gantry; value: the action
    MOVE_ORDERED = 1  # who: a gantry; value: the destination
    GUARD_CHECKED = 2  # value: the guard's new level
    ACTION_ENDED = 3  # who: a gantry
    PART_READY = 4  # who: a machine that has finished, or an input that has received a part
    FAILED = 5  # who: a station
    REPAIRED = 6  # who: a station
    TIMER = 7


class Guard(IntEnum):
    OFF = 0
    UNTIL_DROP = 1
    UNTIL_DELIVERY = 2


class Shape(IntEnum):
    ABSENT = 0
    CONSTANT = 1
    UNIFORM = 2
    TRIANGULAR = 3
    EXPONENTIAL = 4
    ERLANG = 5
    LOGNORMAL = 6
    SAMPLES = 7


class Progress(IntEnum):
    PAUSED = 0  # its log is full, or it has not begun
    ASKING = 1
    FINISHED = 2


def _record(**fields: Any) -> np.dtype[Any]:
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


# The line: fixed by the cell.

TIME = _record(shape_code=int, mean=float, a=float, b=float, c=float)

STATION = _record(
    position=float,
    stage=int,
    slots=int,
    zone=int,
    pickers=int,  # gantries that can carry a part on from here
    droppers=int,
    watchers=int,  # gantries that have it in reach
    name_hash=np.uint64,
    fails_rarely=int,
    work=TIME,  # at an input, the time between arrivals
    up=TIME,
    repair=TIME,
    pick=TIME,
    drop=TIME,
    swap=TIME,
)

GANTRY = _record(
    grippers=int,
    speed=float,
    acceleration=float,
    low=float,
    high=float,
    start=float,
    zone=int,
    first_stage=int,
    last_stage=int,
    handlings_per_part=float,  # by itself and its neighbours
    served_count=int,
    served=(int, MAX_STATIONS),  # where it picks or drops, in rail order
)

LINE = _record(
    station_count=int,
    gantry_count=int,
    last_stage=int,
    clearance=float,
    lone_passage=float,
    cycle=float,  # seconds a part at the upper bound
    calendar_leaves=int,
    stations=(STATION, MAX_STATIONS),
    gantries=(GANTRY, MAX_GANTRIES),
    by_stage=(int, MAX_STATIONS),  # the stations in use, ordered by stage
    stage_start=(int, MAX_STAGES + 1),  # where each stage begins in by_stage
    zone_gantries=(int, MAX_STATIONS + MAX_GANTRIES),
    samples=(float, MAX_SAMPLES),
)

# What a controller knows. A part counts as moved from the moment that the pick or drop is ordered.

PART = _record(number=int, next_stage=int)

STATION_STATE = _record(
    load=int,
    ready=int,  # how many of the load can be picked
    working=bool,
    down=bool,
    since=float,  # when it last became empty, loaded or ready
    worked=float,  # on its present part, up to `switched`
    switched=float,  # when it last started work, failed or was repaired
    part=PART,
)

GANTRY_STATE = _record(
    activity=int,
    previous=int,  # the activity that has just ended
    started=float,
    origin=float,
    position=float,  # the destination, while it moves
    station=int,  # the one that it stands at
    request=int,  # the station that it wants to get to
    ticket=int,  # lower is older
    handlings=int,
    held=int,
    parts=(PART, 2),
)

# Scratch paper for `drain`: what would differ from the known state. Only entries of this `edition` count.
SKETCH = _record(
    edition=int,
    stations=(_record(edition=int, load=int), MAX_STATIONS),
    gantries=(_record(held=int, stages=(int, 2)), MAX_GANTRIES),
)

KNOWN = _record(
    now=float,
    deciding=int,  # gantries
    waiting=int,  # gantries
    held_up=int,  # gantries whose move to the requested station has not started
    full=int,  # gantries with no free gripper
    tickets=int,
    entered=int,
    delivered=int,
    supplied=int,  # inputs with a part
    working=int,
    down=int,
    guard=int,
    advanced_at=float,
    delivered_at=float,
    burst=int,  # decisions since a part advanced or a station changed
    takeovers=int,
    gantries=(GANTRY_STATE, MAX_GANTRIES),
    stations=(STATION_STATE, MAX_STATIONS),
    sketch=SKETCH,
)

# What only the plant knows.

STREAM = _record(state=np.uint64)

HIDDEN_STATION = _record(
    work_left=float,  # while down
    next_arrival=float,
    repaired_at=float,  # for a failure that began before the run
    work_stream=STREAM,
    failure_stream=STREAM,
    handling_stream=STREAM,
)

CALENDAR = _record(times=(float, 2 * CALENDAR_LEAVES), winners=(int, 2 * CALENDAR_LEAVES))

RUN = _record(
    progress=int,
    asking=int,  # the gantry, while progress is ASKING
    warmup=float,
    end=float,
    counted=int,  # deliveries after the warm-up
    decisions=int,
    fallbacks=int,
    dry_spell=float,  # since the last delivery, less waits for supply and repair
    stalled=bool,
    logged=int,
    rule_stream=STREAM,
    latest_picks=(_record(station=int, start=float, end=float), MAX_GANTRIES),  # until a drop follows
    known=KNOWN,
    stations=(HIDDEN_STATION, MAX_STATIONS),
    calendar=CALENDAR,
)

# An event, then what the trace needs beside it.
LOG_ENTRY = _record(time=float, event=int, who=int, value=float, end=float, station=int, part=int)
