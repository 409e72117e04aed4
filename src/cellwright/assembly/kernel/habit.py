"""Which task a free worker reaches for."""

from cellwright.assembly.kernel import floor as physics
from cellwright.assembly.kernel.records import NONE, Floor, Station
from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit, jit_apart


@jit
def chooser(station: Station, floor: Floor) -> int:
    """The first free worker who is idle and has something to choose, or NONE."""
    idle = station.outline[0].free & ~floor.clock[0].busy if floor.clock[0].reaching == NONE else 0
    while idle:
        if choices(station, floor, sets.first(idle)):
            return int(sets.first(idle))
        idle = sets.rest(idle)
    return NONE


@jit_apart
def choices(station: Station, floor: Floor, worker: int) -> int:
    count = 0
    for position in range(floor.clock[0].ready):
        count += _can_take(station, floor, worker, physics.ready_task(floor, position))
    return count


@jit_apart
def favourite(station: Station, floor: Floor, worker: int, sort: int) -> int:
    best, ranks = NONE, station.habits[sort, worker]
    for position in range(floor.clock[0].ready):
        task = physics.ready_task(floor, position)
        if (best == NONE or ranks[task] < ranks[best]) and _can_take(station, floor, worker, task):
            best = task
    return best


@jit
def reached_for(station: Station, floor: Floor, worker: int, sort: int, whim: float) -> int:
    strays = station.workers[worker].strays
    if whim < strays:
        skipped = int(whim / strays * choices(station, floor, worker))
        for task in range(len(station.tasks)):
            if physics.is_ready(floor, task) and _can_take(station, floor, worker, task):
                if skipped == 0:
                    return task
                skipped -= 1
    return favourite(station, floor, worker, sort)


@jit
def _can_take(station: Station, floor: Floor, worker: int, task: int) -> bool:
    for number in range(station.tasks[task].first_way, station.tasks[task].end_way):
        way = station.ways[number]
        if sets.has(way.crew, worker) and physics.is_open(station, floor, way):
            return True
    return False
