"""What a network is shown. Features are only ever added, since a policy file names those that it reads.

Times are in units of a typical task, and mostly pass through `soft`, so that large cells stay in range.
"""

import math
from enum import IntEnum, auto

from cellwright.assembly.kernel import balance, belief
from cellwright.assembly.kernel import floor as physics
from cellwright.assembly.kernel import outlook as outlooks
from cellwright.assembly.kernel.records import NONE, Known, Record, Records, Station
from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit


class Context(IntEnum):
    WORK_LEFT = 0
    SHARE_LEFT = auto()
    CHAIN_LEFT = auto()  # as a share of the time to finish
    CHAIN_EXCESS = auto()  # over the work left
    NEXT_END = auto()
    PACE = auto()  # of the people, by their prices
    PACE_DOUBT = auto()
    PRICE_OF_PEOPLE = auto()
    IDLE_PEOPLE = auto()  # by price
    IDLE_ROBOTS = auto()
    SHARED_LEFT = auto()  # the share of the work that either of two workers could do
    SHARED_READY = auto()
    EXCLUSIVE_READY = auto()
    IS_REACHING = auto()


class Row(IntEnum):
    IS_WAIT = 0
    IS_ALLOWED = auto()
    IS_BALANCED = auto()  # the rule takes it
    DELAY = auto()  # of the bound on the time to finish
    DELAY_FINE = auto()
    SCORE = auto()  # by the rule, against the first way
    BEATS_WAITING = auto()
    TIME = auto()
    TIME_SHARE = auto()  # of the time to finish
    DOUBT = auto()
    WASTE = auto()
    CHAIN_SHARE = auto()
    TAIL = auto()
    FEEDS = auto()
    BY_PEOPLE = auto()
    BY_ROBOTS = auto()
    IS_JOINT = auto()
    IS_EXCLUSIVE = auto()
    ENDS_AFTER_NEXT = auto()
    TOOL_CHANGE = auto()
    AGE = auto()  # of its product, among those in progress


CONTEXT_FEATURES = tuple(name.lower() for name in Context.__members__)
ROW_FEATURES = tuple(name.lower() for name in Row.__members__)


@jit
def soft(amount: float) -> float:
    return amount / (1 + abs(amount))


@jit
def describe_context(station: Station, known: Known, shown: Records) -> tuple[float, float]:
    """Gives the work that is left, and the least time to finish."""
    floor, outlook, clock, unit = known.floor, known.outlook, known.floor.clock[0], station.outline[0].unit
    left, whole, shared, unstarted = balance.cost_left(station, floor, outlook), 1e-9, 0.0, 1e-9
    for task in range(len(station.tasks)):
        cost, count = outlook.tasks[task].cheapest, outlooks.unstarted(station, floor, task)
        whole, unstarted = whole + cost, unstarted + count * cost
        shared += count * cost * station.tasks[task].is_shared
    chain = balance.chain_left(station, floor, outlook)
    finish = max(left, chain, 1e-9)
    shared_ready = exclusive_ready = 0.0
    for position in range(clock.ready):
        task = physics.ready_task(floor, position)
        shared_ready += outlook.tasks[task].cheapest * station.tasks[task].is_shared
        exclusive_ready += outlook.tasks[task].cheapest * (not station.tasks[task].is_shared)
    people = idle_people = idle_robots = pace = doubt = 0.0
    for worker in range(len(station.workers)):
        price, is_idle = outlook.resources[worker].price, not sets.has(clock.busy, worker)
        if station.workers[worker].person == NONE:
            idle_robots += price * is_idle
        else:
            mean, spread = belief.pace(known.belief.sorts[station.workers[worker].person])
            people, idle_people = people + price, idle_people + price * is_idle
            pace, doubt = pace + price * mean, doubt + price * spread
    shown[Context.WORK_LEFT.value] = 2 * soft(left / (4 * unit)) - 1
    shown[Context.SHARE_LEFT.value] = left / (whole * station.outline[0].at_once)
    shown[Context.CHAIN_LEFT.value] = chain / finish
    shown[Context.CHAIN_EXCESS.value] = 2 * soft((chain - left) / unit)
    shown[Context.NEXT_END.value] = 2 * soft(balance.next_end(floor) / unit)
    shown[Context.PACE.value] = 3 * pace / (people + 1e-9)
    shown[Context.PACE_DOUBT.value] = 5 * doubt / (people + 1e-9)
    shown[Context.PRICE_OF_PEOPLE.value] = 2 * people - 1
    shown[Context.IDLE_PEOPLE.value] = 2 * idle_people
    shown[Context.IDLE_ROBOTS.value] = 2 * idle_robots
    shown[Context.SHARED_LEFT.value] = 2 * shared / unstarted - 1
    shown[Context.SHARED_READY.value] = 2 * soft(shared_ready / (2 * unit))
    shown[Context.EXCLUSIVE_READY.value] = 2 * soft(exclusive_ready / (2 * unit))
    shown[Context.IS_REACHING.value] = clock.reaching != NONE
    return left, finish


@jit
def describe_wait(station: Station, known: Known, left: float, finish: float, shown: Records) -> None:
    """A row must hold zeros at first."""
    unit, pause = station.outline[0].unit, balance.next_end(known.floor)
    waste = pause * (1 - outlooks.price_of(known.outlook, known.floor.clock[0].busy))
    shown[Row.IS_WAIT.value] = 1.0
    _describe_cost(pause / unit, pause / finish, waste / unit, (left + waste - finish) / unit, shown)


@jit
def describe_way(
    station: Station, known: Known, option: Record, left: float, finish: float, shown: Records
) -> None:
    floor, unit, pause = known.floor, station.outline[0].unit, balance.next_end(known.floor)
    way, view = station.ways[option.action - 1], known.outlook.ways[option.action - 1]
    task, change = known.outlook.tasks[way.task], physics.tool_change(station, floor, way)
    delay = max(left + view.waste + view.rate * change, change + view.time + task.tail) - finish
    _describe_cost(view.time / unit, view.time / finish, view.waste / unit, delay / unit, shown)
    shown[Row.BEATS_WAITING.value] = option.beats_waiting
    shown[Row.DOUBT.value] = 2 * soft(2 * view.time * math.sqrt(view.variance) / unit)
    shown[Row.CHAIN_SHARE.value] = min((view.time + task.tail) / finish, 2.0)
    shown[Row.TAIL.value] = 2 * soft(task.tail / (2 * unit))
    shown[Row.FEEDS.value] = 2 * soft(task.feeds / unit)
    shown[Row.BY_PEOPLE.value] = way.humans != 0
    shown[Row.BY_ROBOTS.value] = way.crew != way.humans
    shown[Row.IS_JOINT.value] = sets.rest(way.crew) != 0
    shown[Row.IS_EXCLUSIVE.value] = way.is_exclusive
    shown[Row.ENDS_AFTER_NEXT.value] = 2 * soft((change + view.time - pause) / unit) if pause else 0.0
    shown[Row.TOOL_CHANGE.value] = 2 * soft(4 * change / unit)
    shown[Row.AGE.value] = floor.clock[0].released - 1 - floor.queue[way.task].product


@jit
def _describe_cost(time: float, share: float, waste: float, delay: float, shown: Records) -> None:
    shown[Row.TIME.value], shown[Row.TIME_SHARE.value] = 2 * soft(time), min(share, 2.0)
    shown[Row.WASTE.value] = 2 * soft(4 * waste)
    shown[Row.DELAY.value] = 3 * soft(max(delay, 0.0))
    shown[Row.DELAY_FINE.value] = 2 * soft(8 * max(delay, 0.0))
