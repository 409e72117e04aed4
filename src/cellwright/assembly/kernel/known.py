"""Everything that a controller knows changes here, one event at a time."""

import math

from cellwright.assembly.kernel import belief, outlook
from cellwright.assembly.kernel import floor as physics
from cellwright.assembly.kernel.records import NONE, Event, Floor, Known, Station
from cellwright.core.jit import jit, jit_apart


@jit_apart
def begin(station: Station, known: Known) -> None:
    physics.begin(station, known.floor)
    belief.forget(station, known.belief)
    outlook.reset(known.outlook)
    _look_ahead(station, known, outlook.FIRST_ROUNDS)


@jit_apart
def apply(station: Station, known: Known, time: float, event: int, subject: int, target: int) -> None:
    floor, clock = known.floor, known.floor.clock[0]
    clock.now, clock.is_waiting = time, event == Event.WAITED
    if event == Event.STARTED:
        physics.start(station, floor, subject, known.outlook.ways[subject].time)
    elif event == Event.REACHED:
        clock.reaching, clock.reached = subject, target
        if len(station.shares) > 1:
            belief.observe_choice(station, known.belief, floor, subject, target)
            _look_ahead(station, known, 0)
    elif event != Event.WAITED:
        index = entry_of(floor, subject, target)
        entry = floor.running[index]
        if math.isnan(entry.repeat):
            belief.observe(station, known.belief, subject, time - entry.start)
            entry.repeat = belief.repeat_time(station.tasks[station.ways[subject].task], time - entry.start)
        entry.start, rounds = time, outlook.LATER_ROUNDS
        if event == Event.ENDED:
            physics.end(station, floor, index)
        while physics.is_product_finished(station, floor):
            physics.next_product(station, floor)
            if station.outline[0].at_once == 1:
                rounds = outlook.FIRST_ROUNDS
                outlook.reset(known.outlook)
                if not station.outline[0].remembers:
                    belief.forget(station, known.belief)
        _look_ahead(station, known, rounds)


@jit
def entry_of(floor: Floor, way: int, product: int) -> int:
    for index in range(floor.clock[0].running):
        if floor.running[index].way == way and floor.running[index].product == product:
            return index
    return NONE


@jit_apart
def _look_ahead(station: Station, known: Known, rounds: int) -> None:
    floor, now = known.floor, known.floor.clock[0].now
    belief.foresee(station, known.belief, known.outlook.ways)
    for index in range(floor.clock[0].running):
        entry = floor.running[index]
        view, task = known.outlook.ways[entry.way], station.tasks[station.ways[entry.way].task]
        if math.isnan(entry.repeat):
            first = belief.given_that_it_lasts(view.first, view.variance, now - entry.start)
            entry.due = entry.start + first + task.repeats * belief.repeat_time(task, first)
        else:
            entry.due = max(entry.start + entry.repeat, now) + task.repeats * entry.repeat
    outlook.update(station, floor, known.outlook, rounds)
