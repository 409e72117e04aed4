"""The physics of a station: what may start, and what starting and ending do."""

import numpy as np

from cellwright.assembly.kernel.records import NONE, Floor, Record, Station
from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit


@jit
def begin(station: Station, floor: Floor) -> None:
    clock = floor.clock[0]
    clock.now = 0.0
    clock.busy = clock.oldest = clock.released = clock.ready = clock.running = 0
    clock.reaching, clock.is_waiting = NONE, False
    for task in range(len(station.tasks)):
        floor.queue[task].product = floor.queue[task].items = 0
    for _ in range(station.outline[0].at_once):
        _release(station, floor)


@jit
def ready_task(floor: Floor, position: int) -> int:
    task: int = floor.queue[position].listed
    return task


@jit
def keeps_group(station: Station, floor: Floor, way: Record) -> bool:
    group = station.tasks[way.task].group
    keeps: bool = group == NONE or floor.items[floor.queue[way.task].items + group].able & way.crew != 0
    return keeps


@jit
def is_open(station: Station, floor: Floor, way: Record) -> bool:
    """Whether this way of a ready task could start now."""
    return not way.holds & floor.clock[0].busy and keeps_group(station, floor, way)


@jit
def is_allowed(station: Station, floor: Floor, way: Record) -> bool:
    """The same, with regard to a free worker's choice."""
    clock = floor.clock[0]
    is_wanted = clock.reaching == NONE or (way.task == clock.reached and sets.has(way.crew, clock.reaching))
    return is_wanted and is_open(station, floor, way)


@jit
def is_ready(floor: Floor, task: int) -> bool:
    queue = floor.queue[task]
    ready: bool = queue.product < floor.clock[0].released and floor.items[queue.items + task].waiting == 0
    return ready


@jit
def may_wait(floor: Floor) -> bool:
    may: bool = floor.clock[0].running > 0 and floor.clock[0].reaching == NONE
    return may


@jit
def automatic_way(station: Station, floor: Floor) -> int:
    if station.outline[0].has_automatic:
        for position in range(floor.clock[0].ready):
            task = station.tasks[ready_task(floor, position)]
            if task.is_automatic:
                return int(task.first_way)
    return NONE


@jit
def tool_change(station: Station, floor: Floor, way: Record) -> float:
    tool, seconds = station.tasks[way.task].tool, 0.0
    robots = way.crew & ~way.humans if tool != NONE else 0
    while robots:
        robot = sets.first(robots)
        if floor.tools[robot] != tool and floor.tools[robot] != NONE:
            seconds = max(seconds, station.workers[robot].tool_change)
        robots = sets.rest(robots)
    return seconds


@jit
def start(station: Station, floor: Floor, number: int, expected: float) -> float:
    """Gives the time of the tool change that it begins with."""
    clock, way = floor.clock[0], station.ways[number]
    task, queue = station.tasks[way.task], floor.queue[way.task]
    change = tool_change(station, floor, way)
    robots = way.crew & ~way.humans if task.tool != NONE else 0
    while robots:
        floor.tools[sets.first(robots)] = task.tool
        robots = sets.rest(robots)
    if task.group != NONE:
        floor.items[queue.items + task.group].able &= way.crew
    entry = floor.running[clock.running]
    entry.way, entry.product, entry.repeat = number, queue.product, np.nan
    entry.start, entry.due = clock.now + change, clock.now + change + expected
    clock.running += 1
    clock.busy |= way.holds
    clock.reaching = NONE
    queue.product += 1
    queue.items = (
        queue.items + len(station.tasks) if queue.items + len(station.tasks) < len(floor.items) else 0
    )
    if not is_ready(floor, way.task):
        clock.ready -= 1
        last = ready_task(floor, clock.ready)
        floor.queue[queue.position].listed, floor.queue[last].position = last, queue.position
    return change


@jit
def end(station: Station, floor: Floor, entry: int) -> None:
    """The last entry of the running list takes the place of the one that ends."""
    clock, at_once = floor.clock[0], station.outline[0].at_once
    way, product = station.ways[floor.running[entry].way], floor.running[entry].product
    task, place = station.tasks[way.task], product % at_once if at_once > 1 else 0
    clock.running -= 1
    floor.running[entry] = floor.running[clock.running]
    clock.busy &= ~way.holds
    for link in range(task.first_follower, task.end_follower):
        follower = station.followers[link]
        item = floor.items[place * len(station.tasks) + follower]
        item.waiting -= 1
        if item.waiting == 0 and floor.queue[follower].product == product:
            _list(floor, follower)
    clock.unfinished[place] -= 1


@jit
def is_product_finished(station: Station, floor: Floor) -> bool:
    clock, at_once = floor.clock[0], station.outline[0].at_once
    is_finished: bool = clock.unfinished[clock.oldest % at_once if at_once > 1 else 0] == 0
    return is_finished


@jit
def next_product(station: Station, floor: Floor) -> None:
    floor.clock[0].oldest += 1
    _release(station, floor)


@jit
def _release(station: Station, floor: Floor) -> None:
    clock, at_once = floor.clock[0], station.outline[0].at_once
    product = clock.released
    clock.released += 1
    clock.unfinished[product % at_once] = len(station.tasks)
    for number in range(len(station.tasks)):
        task, item = station.tasks[number], floor.items[product % at_once * len(station.tasks) + number]
        item.waiting, item.able = task.before, task.able
        if task.before == 0 and floor.queue[number].product == product:
            _list(floor, number)
    if product == 0 or at_once == 1:
        for worker in range(len(station.workers)):
            floor.tools[worker] = station.workers[worker].tool


@jit
def _list(floor: Floor, task: int) -> None:
    clock = floor.clock[0]
    floor.queue[clock.ready].listed, floor.queue[task].position = task, clock.ready
    clock.ready += 1
