"""Plays the known state forward on expected times, to see when the product would be finished."""

import math

from cellwright.assembly.kernel import belief, habit
from cellwright.assembly.kernel import floor as physics
from cellwright.assembly.kernel.records import NONE, SAME_INSTANT_S, WAIT, Floor, Known, Outlook, Station
from cellwright.core.jit import jit, jit_apart

TINY = 1e-9


@jit
def cost_left(station: Station, floor: Floor, outlook: Outlook) -> float:
    """Of the products in progress, with the cheapest ways."""
    clock, cost = floor.clock[0], 0.0
    for task in range(len(station.tasks)):
        cost += (clock.released - floor.queue[task].product) * outlook.tasks[task].cheapest
    for index in range(clock.running):
        cost += outlook.ways[floor.running[index].way].rate * (floor.running[index].due - clock.now)
    return cost


@jit
def chain_left(station: Station, floor: Floor, outlook: Outlook) -> float:
    """The longest chain of tasks that is left, by their quickest ways."""
    clock, longest = floor.clock[0], 0.0
    for position in range(clock.ready):
        view = outlook.tasks[physics.ready_task(floor, position)]
        longest = max(longest, view.shortest + view.tail)
    for index in range(clock.running):
        entry = floor.running[index]
        longest = max(longest, entry.due - clock.now + outlook.tasks[station.ways[entry.way].task].tail)
    return longest


@jit
def next_to_end(floor: Floor) -> int:
    first = NONE
    for index in range(floor.clock[0].running):
        if first == NONE or floor.running[index].due < floor.running[first].due:
            first = index
    return first


@jit
def gap(floor: Floor) -> float:
    """Until the next task is expected to end."""
    return (
        float(floor.running[next_to_end(floor)].due - floor.clock[0].now) if floor.clock[0].running else 0.0
    )


@jit
def judge(
    station: Station, floor: Floor, outlook: Outlook, number: int, left: float, pause: float
) -> tuple[float, bool]:
    """A quick score for starting a way, and whether that beats waiting. `left` is from `cost_left`."""
    tune, way, view = station.outline[0].tune, station.ways[number], outlook.ways[number]
    task, change = outlook.tasks[way.task], physics.tool_change(station, floor, way)
    waste, chain = view.waste + view.rate * change, change + view.time + task.tail
    if station.outline[0].at_once > 1:
        behind = floor.clock[0].released - floor.queue[way.task].product
        return view.urge - waste + tune[12] * behind * station.outline[0].unit, view.waste <= tune[
            8
        ] * view.rate * pause + TINY
    overrun = max(chain - left, 0.0) - max(task.shortest + task.tail - left, 0.0)
    score = (
        view.urge
        - waste
        - tune[6] * overrun
        + tune[7] * max(task.shortest + task.tail - tune[11] * left, 0.0)
    )
    # Without this way's workers, the others would need this long.
    without = tune[9] * left / max(1 - view.rate, TINY)
    is_in_time = chain <= max(without, tune[10] * pause + change + task.shortest + task.tail) + TINY
    return score, is_in_time and view.waste <= tune[8] * view.rate * pause + TINY


@jit
def quick_choice(station: Station, floor: Floor, outlook: Outlook, left: float) -> int:
    best, best_score, pause, may_wait = WAIT, -math.inf, gap(floor), physics.may_wait(floor)
    for position in range(floor.clock[0].ready):
        task = station.tasks[physics.ready_task(floor, position)]
        for number in range(task.first_way, task.end_way):
            if physics.is_allowed(station, floor, station.ways[number]):
                score, beats_waiting = judge(station, floor, outlook, number, left, pause)
                if score > best_score and (beats_waiting or not may_wait):
                    best, best_score = number + 1, score
    return best


@jit_apart
def time_to_finish(
    station: Station, known: Known, floor: Floor, action: int, left: float, scenario: int
) -> float:
    """After this action, and quick choices from then on. `floor` is scratch, and `left` is from `cost_left`.

    Far ahead, and where products overlap, the bound on what is left takes over.
    """
    physics.copy(known.floor, floor)
    outlook, clock, outline = known.outlook, floor.clock[0], station.outline[0]
    began, added = clock.now, 0.0
    horizon = began + outline.tune[13] * outline.unit
    if outline.at_once == 1 and left < 1.5 * (horizon - began):
        horizon = math.inf
    luck = station.luck[scenario]
    busy_rate = 0.0
    for index in range(clock.running):
        entry = floor.running[index]
        busy_rate += outlook.ways[entry.way].rate
        more = (entry.due - clock.now) * (luck[entry.way] - 1)
        entry.due += more
        left += more * outlook.ways[entry.way].rate
    while True:
        if action != WAIT:
            view = outlook.ways[action - 1]
            seconds = view.time * luck[action - 1]
            left += view.waste + view.rate * (
                physics.start(station, floor, action - 1, seconds) + seconds - view.time
            )
            busy_rate += view.rate
        else:
            ending = next_to_end(floor)
            step = min(floor.running[ending].due, horizon) - clock.now
            clock.now, left = clock.now + step, left - step * busy_rate
            if floor.running[ending].due >= horizon:
                chain = chain_left(station, floor, outlook) if outline.at_once == 1 else 0.0
                return float(clock.now - began + max(left, chain) - added)
            busy_rate -= outlook.ways[floor.running[ending].way].rate
            physics.end(station, floor, ending)
            while physics.is_product_finished(station, floor):
                if outline.at_once == 1:
                    return float(clock.now - began)
                physics.next_product(station, floor)
                for task in range(len(station.tasks)):
                    left, added = left + outlook.tasks[task].cheapest, added + outlook.tasks[task].cheapest
        action = _next_action(station, known, floor, left)


@jit
def _next_action(station: Station, known: Known, floor: Floor, left: float) -> int:
    clock = floor.clock[0]
    if clock.running and gap(floor) <= SAME_INSTANT_S:
        return WAIT
    automatic = physics.automatic_way(station, floor)
    if automatic != NONE:
        return automatic + 1
    worker = habit.chooser(station, floor)
    if worker != NONE:
        sort = belief.likeliest_sort(known.belief.sorts[station.workers[worker].person])
        clock.reaching, clock.reached = worker, habit.favourite(station, floor, worker, sort)
    return quick_choice(station, floor, known.outlook, left)
