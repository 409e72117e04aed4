"""Judges each way by the time that it wastes, by how urgent its task is, and against waiting.

The weights were tuned for the shortest mean cycle on generated stations.
"""

import math

from cellwright.assembly.kernel import floor as physics
from cellwright.assembly.kernel.records import NONE, WAIT, Floor, Known, Outlook, Records, Station
from cellwright.core.jit import jit, jit_apart

CHAIN_WEIGHT = 0.3  # on the longest chain from a task on
FEEDING_WEIGHT = 0.35  # on the work that it frees for others
EXCLUSIVE_WEIGHT = 0.4  # a task that no one else can do goes first, which keeps the others for balancing
EXCLUSIVE_COST_WEIGHT = -0.2
OVERRUN_WEIGHT = 1.5  # on what a slow way adds to the end
CRITICAL_WEIGHT, CRITICAL_SHARE = 0.65, 0.83  # on a chain that is nearly as long as all the work
AGE_WEIGHT = 1.0  # on how far a product is ahead of the newest
TRUST_IN_OTHERS = 0.92
PATIENCE = 1.5  # how many times the wait for the next end may be needed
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
def next_end(floor: Floor) -> float:
    """In how long a task is expected to end; 0 if none is running."""
    due = math.inf
    for index in range(floor.clock[0].running):
        due = min(due, floor.running[index].due)
    return float(due - floor.clock[0].now) if floor.clock[0].running else 0.0


@jit_apart
def survey(station: Station, known: Known, options: Records) -> int:
    """Lists waiting, then the best ways that may start, then the best of ready tasks that may not.

    Gives the row that the rule takes.
    """
    floor, outlook = known.floor, known.outlook
    left, pause = cost_left(station, floor, outlook), next_end(floor)
    for row in range(len(options)):
        options[row].action = NONE
    options[0].action, options[0].is_allowed = WAIT, physics.may_wait(floor)
    for position in range(floor.clock[0].ready):
        task = station.tasks[physics.ready_task(floor, position)]
        for number in range(task.first_way, task.end_way):
            score, beats_waiting = _judge(station, floor, outlook, number, left, pause)
            is_allowed = physics.is_allowed(station, floor, station.ways[number])
            _insert(options, number + 1, is_allowed, beats_waiting or not options[0].is_allowed, score)
    return int(options[1].action != NONE and options[1].is_allowed and options[1].beats_waiting)


@jit
def _judge(
    station: Station, floor: Floor, outlook: Outlook, number: int, left: float, pause: float
) -> tuple[float, bool]:
    way, view, unit = station.ways[number], outlook.ways[number], station.outline[0].unit
    task, change = outlook.tasks[way.task], physics.tool_change(station, floor, way)
    chain, shortest_chain = change + view.time + task.tail, task.shortest + task.tail
    score = CHAIN_WEIGHT * shortest_chain + FEEDING_WEIGHT * task.feeds - view.waste - view.rate * change
    score += way.is_exclusive * (EXCLUSIVE_WEIGHT * unit + EXCLUSIVE_COST_WEIGHT * task.cheapest)
    beats_waiting = view.waste <= view.rate * pause + TINY
    if station.outline[0].at_once > 1:  # there is no end to be late for
        return score + AGE_WEIGHT * unit * (
            floor.clock[0].released - floor.queue[way.task].product
        ), beats_waiting
    score -= OVERRUN_WEIGHT * (max(chain - left, 0.0) - max(shortest_chain - left, 0.0))
    score += CRITICAL_WEIGHT * max(shortest_chain - CRITICAL_SHARE * left, 0.0)
    by_others = (
        TRUST_IN_OTHERS * left / max(1 - view.rate, TINY)
    )  # all that is left, without this way's workers
    return score, beats_waiting and chain <= max(by_others, PATIENCE * pause + change + shortest_chain) + TINY


@jit
def _insert(options: Records, action: int, is_allowed: bool, beats_waiting: bool, score: float) -> None:
    """Of equals, the earlier in the file goes first."""
    row = len(options)
    while row > 1:
        other = options[row - 1]
        rank = (other.is_allowed, other.beats_waiting, other.score, -other.action)
        if other.action != NONE and rank > (is_allowed, beats_waiting, score, -action):
            break
        if row < len(options):
            options[row] = other
        row -= 1
    if row < len(options):
        option = options[row]
        option.action, option.score = action, score
        option.is_allowed, option.beats_waiting = is_allowed, beats_waiting
