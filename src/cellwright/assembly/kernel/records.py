"""The kernel's data: small arrays of records, so that a new cell never triggers a compile.

A resource is a worker or a zone, with the workers first. A set of them is an integer with one bit for each.
A person is a human worker, numbered among the humans. Times are seconds.
"""

from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cellwright.assembly.limits import MAX_PRODUCTS_AT_ONCE

Record: TypeAlias = Any
Records: TypeAlias = Any

NONE = -1
WAIT = 0  # an action; starting way n is the action n + 1
SAME_INSTANT_S = 1e-9


class Event(IntEnum):
    STARTED = 0  # a way
    WAITED = 1
    REACHED = 2  # a free worker, for a task
    FAILED = 3  # an attempt at a way, on a product
    ENDED = 4  # likewise


class Progress(IntEnum):
    ASKING = 0
    DONE = 1


def _layout(**fields: Any) -> np.dtype[Any]:
    return np.dtype((np.record, list(fields.items())), align=True)


_INT, _SET, _REAL = np.int32, np.int64, np.float64

OUTLINE = _layout(
    at_once=_INT,
    remembers=bool,
    has_automatic=bool,
    free=_SET,
    robots=_SET,
    unit=_REAL,  # a product's nominal cycle, over its number of tasks
    named=_INT,  # tasks that have features of their own
    tools=_INT,
)
TASK = _layout(
    first_way=_INT,
    end_way=_INT,
    first_follower=_INT,
    end_follower=_INT,
    before=_INT,  # how many tasks it waits for
    tool=_INT,
    group=_INT,
    column=_INT,  # among the named tasks, or NONE
    is_automatic=bool,  # it holds nothing, so there is nothing to decide
    is_shared=bool,  # two of its ways have no worker in common
    able=_SET,  # at a group's first task: who could do the whole group
    repeats=_REAL,  # the mean number of further attempts
    rework_time=_REAL,  # NaN if as long as the first
)
WAY = _layout(
    crew=_SET,
    holds=_SET,  # the crew and the zones
    humans=_SET,
    task=_INT,
    skill=_INT,
    is_synchronised=bool,
    is_exclusive=bool,  # every other way of its task needs one of its workers too
    nominal=_REAL,
    noise=_REAL,  # the variance of its log time, for one person
    arrival=_REAL,
    early=_REAL,
)
WORKER = _layout(person=_INT, tool=_INT, tool_change=_REAL, pace_variance=_REAL, strays=_REAL)


class Station(NamedTuple):
    outline: Records  # [1] OUTLINE
    tasks: Records  # TASK
    ways: Records  # WAY
    workers: Records  # WORKER
    followers: Records  # the tasks that wait for each task, end to end
    order: Records  # the tasks, each after those that it waits for
    shares: Records  # [sorts]
    factors: Records  # [sorts, ways]
    skill_variance: Records  # [workers, skills]
    habits: Records  # [sorts, workers, tasks]


CLOCK = _layout(
    now=_REAL,
    busy=_SET,
    oldest=_INT,  # the first product that is not finished
    released=_INT,
    ready=_INT,  # lengths of the two lists
    running=_INT,
    reaching=_INT,  # a free worker who has chosen a task that has not started
    reached=_INT,
    is_waiting=bool,
    unfinished=(_INT, MAX_PRODUCTS_AT_ONCE),  # tasks, by a product's place
)
QUEUE = _layout(
    product=_INT,  # the next that this task starts on
    items=_INT,  # where that product's items begin
    position=_INT,  # in the list of ready tasks
    listed=_INT,  # that list: this field alone does not go by task
)
ITEM = _layout(able=_SET, waiting=_INT)  # one task of one product
RUNNING = _layout(
    way=_INT,
    product=_INT,
    start=_REAL,  # of this attempt, after any tool change
    due=_REAL,  # when it is expected to end for good
    repeat=_REAL,  # how long this attempt takes, or NaN if it is the first
)


class Floor(NamedTuple):
    """What has started and ended. Product n has the place n modulo the number at once."""

    clock: Records  # [1] CLOCK
    queue: Records  # [tasks] QUEUE
    items: Records  # [places * tasks] ITEM
    running: Records  # RUNNING
    tools: Records  # [workers]


SORT = _layout(log_weight=_REAL, weight=_REAL, pace=_REAL, pace_variance=_REAL)  # the pace as a logarithm
SKILL = _layout(
    precision=_REAL,  # of all observations together
    evidence=_REAL,  # their sum, each times its precision
    centre=_REAL,  # of the log factor, pace included
    variance=_REAL,
    factor=_REAL,
)


class Belief(NamedTuple):
    """What each person is like, if they are of each sort."""

    sorts: Records  # [persons, sorts] SORT
    skills: Records  # [persons, sorts, skills] SKILL


WAY_VIEW = _layout(
    first=_REAL,  # the expected first attempt
    variance=_REAL,  # of its logarithm
    time=_REAL,  # with rework
    rate=_REAL,  # the price of what it holds
    waste=_REAL,  # its cost, less that of the task's cheapest way
)
TASK_VIEW = _layout(cheapest=_REAL, shortest=_REAL, tail=_REAL, feeds=_REAL)
RESOURCE_VIEW = _layout(price=_REAL, load=_REAL)


class Outlook(NamedTuple):
    """What follows from the belief for the work that is left."""

    ways: Records  # WAY_VIEW
    tasks: Records  # TASK_VIEW
    resources: Records  # RESOURCE_VIEW


class Known(NamedTuple):
    floor: Floor
    belief: Belief
    outlook: Outlook


OPTION = _layout(action=_SET, score=_REAL, is_allowed=bool, beats_waiting=bool)  # NONE for an action pads

RUN = _layout(
    progress=_INT,
    counted_from=_INT,  # products
    counted_to=_INT,
    decisions=_INT,
    fallbacks=_INT,
    logged=_INT,
    whims=_INT,  # used so far
    planned=_INT,  # entries of the plan
    followed=_INT,  # all before this one have started
    is_plan_stale=bool,
    waste=_REAL,
    state=np.uint64,  # the random rule's stream
)
ATTEMPT = _layout(end=_REAL, left=_INT)  # beside each entry of `Floor.running`
LOG_ENTRY = _layout(time=_REAL, event=_INT, subject=_INT, target=_INT, tool_change=_REAL)


class Hidden(NamedTuple):
    """A run's script, and what is measured on it."""

    run: Records  # [1] RUN
    attempts: Records  # ATTEMPT
    first: Records  # the arrays of `Script`
    repeats: Records
    whims: Records
    sort: Records
    finished: Records  # [products] when
    worked: Records  # [workers] seconds on the products that count
    log: Records  # LOG_ENTRY; empty if none is kept
    plan: Records  # [entries, 2] way and product
