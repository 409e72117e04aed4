"""What a network is shown. Features are only ever added, since a policy file names those that it reads.

Times are in units of a typical task, and mostly pass through `_soft`, so that large cells stay in range.
"""

import math
from enum import IntEnum, auto

from cellwright.assembly.kernel import belief, foresight
from cellwright.assembly.kernel import floor as physics
from cellwright.assembly.kernel import outlook as outlooks
from cellwright.assembly.kernel.records import NONE, WAIT, Known, Records, Station
from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit


class Context(IntEnum):
    WORK_LEFT = 0
    SHARE_LEFT = auto()
    CHAIN_LEFT = auto()  # as a share of the time to finish
    LOSS_AHEAD = auto()  # the best time to finish, less the work left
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
    IS_BEST = auto()  # by the look-ahead
    DELAY = auto()  # of the finish, against the best row
    DELAY_FINE = auto()
    RISKY_DELAY = auto()
    RISKY_DELAY_FINE = auto()
    SCORE = auto()  # the quick one, against the best row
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
def _soft(amount: float) -> float:
    return amount / (1 + abs(amount))


@jit
def describe_context(station: Station, known: Known, finish: float, shown: Records) -> None:
    floor, outlook, clock, unit = known.floor, known.outlook, known.floor.clock[0], station.outline[0].unit
    left, whole, shared, unstarted = foresight.cost_left(station, floor, outlook), 1e-9, 0.0, 1e-9
    for task in range(len(station.tasks)):
        cost, count = outlook.tasks[task].cheapest, outlooks.unstarted(station, floor, task)
        whole, unstarted = whole + cost, unstarted + count * cost
        shared += count * cost * station.tasks[task].is_shared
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
    shown[Context.WORK_LEFT.value] = 2 * _soft(left / (4 * unit)) - 1
    shown[Context.SHARE_LEFT.value] = left / (whole * station.outline[0].at_once)
    shown[Context.CHAIN_LEFT.value] = min(
        foresight.chain_left(station, floor, outlook) / (finish + 1e-9), 2.0
    )
    shown[Context.LOSS_AHEAD.value] = 2 * _soft((finish - left) / unit)
    shown[Context.NEXT_END.value] = 2 * _soft(foresight.gap(floor) / unit)
    shown[Context.PACE.value] = 3 * pace / (people + 1e-9)
    shown[Context.PACE_DOUBT.value] = 5 * doubt / (people + 1e-9)
    shown[Context.PRICE_OF_PEOPLE.value] = 2 * people - 1
    shown[Context.IDLE_PEOPLE.value] = 2 * idle_people
    shown[Context.IDLE_ROBOTS.value] = 2 * idle_robots
    shown[Context.SHARED_LEFT.value] = 2 * shared / unstarted - 1
    shown[Context.SHARED_READY.value] = 2 * _soft(shared_ready / (2 * unit))
    shown[Context.EXCLUSIVE_READY.value] = 2 * _soft(exclusive_ready / (2 * unit))
    shown[Context.IS_REACHING.value] = clock.reaching != NONE


@jit
def describe_rows(station: Station, known: Known, options: Records, best: int, rows: Records) -> None:
    floor, outlook, unit = known.floor, known.outlook, station.outline[0].unit
    pause, soonest = foresight.gap(floor), math.inf
    for row in range(len(options)):
        if options[row].action != NONE and options[row].is_allowed:
            soonest = min(soonest, options[row].finish)
    for row in range(len(options)):
        option, shown = options[row], rows[row]
        for column in range(len(shown)):
            shown[column] = 0.0
        if option.action == NONE:
            continue
        if option.is_allowed:
            delay, risky = (
                (option.finish - soonest) / unit,
                (option.risky_finish - options[best].risky_finish) / unit,
            )
            shown[Row.IS_ALLOWED.value], shown[Row.IS_BEST.value] = 1.0, row == best
            shown[Row.DELAY.value], shown[Row.DELAY_FINE.value] = 3 * _soft(delay), 2 * _soft(8 * delay)
            shown[Row.RISKY_DELAY.value], shown[Row.RISKY_DELAY_FINE.value] = (
                3 * _soft(risky),
                2 * _soft(8 * risky),
            )
        if option.action == WAIT:
            shown[Row.IS_WAIT.value] = 1.0
            shown[Row.TIME.value] = 2 * _soft(pause / unit)
            shown[Row.TIME_SHARE.value] = min(pause / (soonest + 1e-9), 2.0)
            shown[Row.WASTE.value] = 2 * _soft(
                4 * pause * (1 - outlooks.price_of(outlook, floor.clock[0].busy)) / unit
            )
            continue
        way, view = station.ways[option.action - 1], outlook.ways[option.action - 1]
        task, change = outlook.tasks[way.task], physics.tool_change(station, floor, way)
        shown[Row.SCORE.value] = 2 * _soft(2 * (option.score - options[1].score) / unit)
        shown[Row.BEATS_WAITING.value] = option.beats_waiting
        shown[Row.TIME.value] = 2 * _soft(view.time / unit)
        shown[Row.TIME_SHARE.value] = min(view.time / (soonest + 1e-9), 2.0)
        shown[Row.DOUBT.value] = 2 * _soft(2 * view.time * math.sqrt(view.variance) / unit)
        shown[Row.WASTE.value] = 2 * _soft(4 * view.waste / unit)
        shown[Row.CHAIN_SHARE.value] = min((view.time + task.tail) / (soonest + 1e-9), 2.0)
        shown[Row.TAIL.value] = 2 * _soft(task.tail / (2 * unit))
        shown[Row.FEEDS.value] = 2 * _soft(task.feeds / unit)
        shown[Row.BY_PEOPLE.value] = way.humans != 0
        shown[Row.BY_ROBOTS.value] = way.crew != way.humans
        shown[Row.IS_JOINT.value] = sets.rest(way.crew) != 0
        shown[Row.IS_EXCLUSIVE.value] = way.is_exclusive
        shown[Row.ENDS_AFTER_NEXT.value] = 2 * _soft((change + view.time - pause) / unit) if pause else 0.0
        shown[Row.TOOL_CHANGE.value] = 2 * _soft(4 * change / unit)
        shown[Row.AGE.value] = floor.clock[0].released - 1 - floor.queue[way.task].product
