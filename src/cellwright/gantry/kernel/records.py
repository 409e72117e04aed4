"""The kernel's data. Capacities are fixed, so a new cell never triggers a compile.

Times are seconds and positions metres. Stops, visits and legs are those of `Layout`, and a station goes by
the number of the stop where it takes parts. A hand is a gantry's grippers, or one of them where their roles
are fixed; a gantry's first hand has its number. A set of gantries or hands is an integer with one bit for
each.
"""

from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np

from cellwright.core.distributions import MAX_SAMPLES
from cellwright.gantry.limits import (
    MAX_GANTRIES,
    MAX_HANDS,
    MAX_LEGS,
    MAX_PART_TYPES,
    MAX_SLOTS,
    MAX_STATIONS,
    MAX_STEPS,
    MAX_TARGETS,
    MAX_VISITS,
)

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
CALENDAR_NODES = 4 << (MAX_GANTRIES + 2 * MAX_STATIONS).bit_length()

# An action is one of these, or GO_TO plus a stop's number.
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
    PART_READY = 4  # who: a station that has finished or received a part; value: 1 if it is scrap
    FAILED = 5  # who: a station
    REPAIRED = 6  # who: a station
    TIMER = 7
    BATCH_STARTED = 8  # who: a machine that has given up waiting for more parts
    SET_UP = 9  # who: a machine whose changeover or tool change is over
    GANTRY_FAILED = 10
    GANTRY_REPAIRED = 11


class Sort(IntEnum):
    INPUT = 0
    MACHINE = 1  # its parts start together
    QUEUE = 2  # each part has its own time, and they leave in order
    EXIT = 3  # an output or a scrap exit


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


# The line: fixed by the cell. Flags are integers, which keeps every nested record aligned.

TIME = _record(shape_code=int, mean=float, a=float, b=float, c=float)

FAILURES = _record(up=TIME, repair=TIME, are_rare=int, on_operating=int)

STOP = _record(
    position=float,
    station=int,
    hands=int,  # that reach this stop
    pickers=int,  # gantries that can carry a part on from here
    droppers=int,
    # The rest describes the station, and is the same at both ends of a conveyor.
    kind=int,  # a Sort
    slots=int,
    first_slot=int,
    zone=int,
    exit_hands=int,  # that reach the stop where its parts are picked
    watchers=int,  # gantries that have it in reach
    never_dry=int,
    usual_visit=int,  # stands in for its visits while it is empty
    tool_life=int,  # parts
    inspect_every=int,
    scrap_share=float,
    utilisation=float,  # roughly, at the upper bound
    name_hash=np.uint64,
    failures=FAILURES,
    arrivals=TIME,
    changeover=TIME,
    tool_change=TIME,
    pick=TIME,
    drop=TIME,
    swap=TIME,
)

VISIT = _record(
    station=int,
    part_type=int,
    purpose=int,
    order=float,  # its stage, and a fraction more between steps
    advances=int,  # whether a pick or a drop here is progress along the route
    legs=(int, 3),  # by Fate, or NONE
    batch_wait=float,
    work=TIME,
)

LEG = _record(
    stage=int,
    carriers=int,  # hands
    direct=int,  # hands that reach a target other than a buffer
    first_target=int,  # in the line's targets
    end_target=int,
)

GANTRY = _record(
    grippers=int,
    hands=int,
    speed=float,
    acceleration=float,
    low=float,
    high=float,
    start=float,
    first_mate=int,  # the gantries on its rail, itself among them
    last_mate=int,
    neighbours=int,
    first_stage=int,
    last_stage=int,
    heading=int,  # 1 if it mostly carries parts up the rail, otherwise -1
    handling=float,  # a usual pick or drop
    span=float,  # seconds from its first stop to its last
    workload=float,  # roughly, at the upper bound
    handlings_per_part=float,  # by itself and the gantries before and after it
    name_hash=np.uint64,
    failures=FAILURES,
    served_count=int,
    served=(int, MAX_STATIONS),  # the stops where it picks or drops, in rail order
)

HAND = _record(gantry=int, grippers=int, zone=int)

ZONE = _record(
    hands=int,  # none if it has no station, or no hand: then nothing in it waits in a circle
    calm_suffices=int,
    has_helpers=int,  # more than one hand picks at its stations
    first_station=int,  # in the line's zone_stations, downstream first
    end_station=int,
    first_leg=int,  # in the line's zone_legs, downstream first
    end_leg=int,
)

LINE = _record(
    stop_count=int,
    gantry_count=int,
    type_count=int,
    last_stage=int,
    clearance=float,
    delay=float,
    is_random=int,
    is_unguarded=int,  # only in the paper's view, with penalties
    round_of_lots=float,  # parts
    lone_passage=float,
    cycle=float,  # seconds a part at the upper bound
    first_action_leaf=int,  # in the calendar
    first_other_leaf=int,
    stops=(STOP, MAX_STATIONS),
    gantries=(GANTRY, MAX_GANTRIES),
    hands=(HAND, MAX_HANDS),
    types=(_record(weight=float, lot=int, pace=float), MAX_PART_TYPES),
    visits=(VISIT, MAX_VISITS),
    legs=(LEG, MAX_LEGS),
    targets=(int, MAX_TARGETS),  # visits
    visit_at=(np.int16, (MAX_LEGS, MAX_STATIONS)),  # where a leg ends at a stop, or NONE
    first_visit=(int, (MAX_PART_TYPES, MAX_STATIONS)),  # at an input that supplies the type, or NONE
    by_stage=(int, MAX_VISITS),  # for each stage its stations, and then the buffers after it
    stage_start=(int, 2 * MAX_STAGES + 1),  # where each of those lists begins
    zones=(ZONE, MAX_STATIONS + MAX_HANDS),
    zone_stations=(int, MAX_STATIONS),
    zone_legs=(np.int16, MAX_LEGS * MAX_HANDS),
    priorities=(np.int16, (MAX_GANTRIES, MAX_STATIONS, 2)),  # for PICK and DROP: the row of the user's table
    samples=(float, MAX_SAMPLES),
)

# What a controller knows. A part counts as moved from the moment that the pick or drop is ordered.

PART = _record(
    number=int,
    visit=int,  # its present or latest one
    leg=int,  # its next or present one; onward until it is known to be another
    due=float,  # by nominal times, on its station's clock
)

# A station's parts are a ring in the slots: first the ready ones, then those running, then those not started.
# Its clock stands still while it is down.
STATION_STATE = _record(
    load=int,
    ready=int,
    running=int,
    head=int,
    leg_out=int,  # of the part that a pick would get. NONE at an input that lacks the type that is due
    down=int,
    since=float,  # when it last became empty, loaded or ready
    switched=float,  # when it last failed or was repaired
    downtime=float,  # up to `switched`
    starts_at=float,  # when it will give up waiting for a full batch, on its clock; otherwise NEVER
    changes_type=int,  # while it is being set up
    changes_tool=int,
    last_type=int,
    tool_wear=int,  # parts
    uninspected=int,
)

GANTRY_STATE = _record(
    activity=int,
    previous=int,  # the activity that has just ended
    started=float,
    origin=float,
    position=float,  # the destination, while it moves
    stop=int,  # the one that it stands at
    request=int,  # the stop that it wants to get to
    ticket=int,  # lower is older
    handlings=int,
    u_turns=int,  # moves straight back, with nothing done in between
    held=int,
    parts=(PART, 2),
)

# Scratch paper for `drain`: what would differ from the known state. Only entries of this `edition` count.
SKETCH = _record(
    edition=int,
    full=int,
    drop_count=int,
    drops=(int, 2 * MAX_HANDS + 1),  # visits, in order
    stations=(_record(edition=int, taken=int, added=int), MAX_STATIONS),
    hands=(_record(held=int, legs=(int, 2)), MAX_HANDS),
    finishers=(int, MAX_LEGS),  # the hands that could take a part on this leg out of the zone
)

KNOWN = _record(
    now=float,
    deciding=int,  # gantries
    waiting=int,  # gantries
    held_up=int,  # gantries whose move to the requested stop has not started
    broken=int,  # gantries
    full=int,  # hands with no free gripper
    tickets=int,
    entered=int,
    left=int,
    supplied=int,  # inputs with a part of the type that is due
    pending=int,  # parts running, and machines that wait for a full batch
    down=int,  # stations and gantries
    guard=int,
    advanced_at=float,
    delivered_at=float,
    burst=int,  # decisions since a part advanced or a station changed
    takeovers=int,
    next_type=int,
    lot_left=int,
    latest=PART,  # the one last picked, dropped or finished
    gantries=(GANTRY_STATE, MAX_GANTRIES),
    stations=(STATION_STATE, MAX_STATIONS),
    slots=(PART, MAX_SLOTS),
    entered_by_type=(int, MAX_PART_TYPES),
    sketch=SKETCH,
)

# What only the plant knows.

STREAM = _record(state=np.uint64)

HIDDEN_FAILURES = _record(
    stream=STREAM,
    due=float,  # the time of the next one; on operating time, how much of that is left
    repaired_at=float,
    is_wearing=int,  # operating time is running down in the calendar
)

HIDDEN_STATION = _record(
    set_up_due=float,  # on its clock
    next_arrival=float,
    work_stream=STREAM,
    handling_stream=STREAM,
    quality_stream=STREAM,
    failures=HIDDEN_FAILURES,
)

HIDDEN_GANTRY = _record(
    picked_at=int,  # the stop of its latest pick, until a drop follows
    pick_start=float,
    pick_end=float,
    failures=HIDDEN_FAILURES,
)

CALENDAR = _record(times=(float, CALENDAR_NODES), winners=(np.uint16, CALENDAR_NODES))

RUN = _record(
    line=int,  # which of the lines that the batch runs
    progress=int,
    asking=int,  # the gantry, while progress is ASKING
    warmup=float,
    end=float,
    counted=int,  # deliveries after the warm-up
    scrapped=int,
    part_seconds=float,  # spent in the line after the warm-up
    decisions=int,
    fallbacks=int,
    dry_spell=float,  # since the last delivery, less waits for supply and repair
    stalled=int,
    logged=int,
    rule_stream=STREAM,
    gantries=(HIDDEN_GANTRY, MAX_GANTRIES),
    known=KNOWN,
    stations=(HIDDEN_STATION, MAX_STATIONS),
    dues=(float, MAX_SLOTS),  # when each running part will be ready, on its station's clock
    calendar=CALENDAR,
)

# An event, then what the trace needs beside it.
LOG_ENTRY = _record(time=float, event=int, who=int, value=float, end=float, stop=int, part=int, visit=int)
