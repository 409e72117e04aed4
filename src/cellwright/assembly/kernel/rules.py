"""The built-in controllers. Each reads the known state and gives an action."""

import math
from enum import IntEnum

from cellwright.assembly.kernel import floor as physics
from cellwright.assembly.kernel.records import NONE, WAIT, Floor, Known, Record, Records, Station
from cellwright.core.jit import jit, jit_apart


class Rule(IntEnum):
    ASK = 0
    FIXED = 1
    REPLAN = 2  # follows a plan too, but asks for a new one once a task has ended
    BALANCE = 3
    GREEDY = 4
    ALONE = 5
    RANDOM = 6


@jit_apart
def allowed_way(station: Station, floor: Floor, skipped: int) -> tuple[int, int]:
    """How many ways may start, and the one after `skipped` others, or NONE."""
    count, found = 0, NONE
    for position in range(floor.clock[0].ready):
        task = station.tasks[physics.ready_task(floor, position)]
        for number in range(task.first_way, task.end_way):
            if physics.is_allowed(station, floor, station.ways[number]):
                found = number if count == skipped else found
                count += 1
    return count, found


@jit
def at_random(station: Station, floor: Floor, chance: float) -> int:
    count = allowed_way(station, floor, 0)[0] + physics.may_wait(floor)
    return allowed_way(station, floor, int(chance * count))[1] + 1


@jit_apart
def greedy(station: Station, known: Known, without_robots: bool) -> int:
    """The task with the longest chain ahead of it, by its quickest way that can start."""
    floor, best, best_rank = known.floor, WAIT, (-math.inf, 0.0)
    for position in range(floor.clock[0].ready):
        number = physics.ready_task(floor, position)
        task, view = station.tasks[number], known.outlook.tasks[number]
        shuns_robots = without_robots and _is_for_people(station, floor, task)
        for way in range(task.first_way, task.end_way):
            if physics.is_allowed(station, floor, station.ways[way]) and not (
                shuns_robots and station.ways[way].crew & station.outline[0].robots
            ):
                seconds = known.outlook.ways[way].time + physics.tool_change(
                    station, floor, station.ways[way]
                )
                rank = (view.shortest + view.tail, -seconds)
                if rank > best_rank:
                    best, best_rank = way + 1, rank
    return best


@jit
def _is_for_people(station: Station, floor: Floor, task: Record) -> bool:
    for number in range(task.first_way, task.end_way):
        way = station.ways[number]
        if not way.crew & station.outline[0].robots and physics.keeps_group(station, floor, way):
            return True
    return False


@jit
def by_plan(station: Station, floor: Floor, plan: Records, run: Record) -> int:
    """An entry may start once it is the first that is left for all that it holds."""
    clock, free = floor.clock[0], station.outline[0].free
    while run.followed < run.planned and _has_started(station, floor, plan[run.followed]):
        run.followed += 1
    promised, rounds = 0, 2 * station.outline[0].at_once - 1  # that hold the products in progress
    for index in range(run.followed, min(run.planned, run.followed + rounds * len(station.tasks))):
        number, product = plan[index, 0], plan[index, 1]
        way = station.ways[number]
        if _has_started(station, floor, plan[index]):
            continue
        if clock.reaching != NONE:
            if physics.is_allowed(station, floor, way):
                return int(number) + 1
        elif (
            not way.holds & promised
            and product == floor.queue[way.task].product
            and physics.is_ready(floor, way.task)
            and physics.is_allowed(station, floor, way)
        ):
            return int(number) + 1
        elif not way.crew & free:  # a free person's tasks come when they come: nothing is kept idle for them
            promised |= way.holds
    return WAIT


@jit
def _has_started(station: Station, floor: Floor, entry: Records) -> bool:
    started: bool = entry[1] < floor.queue[station.ways[entry[0]].task].product
    return started
