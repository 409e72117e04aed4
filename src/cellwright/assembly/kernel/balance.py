"""Judges each way by the time that it wastes, by how urgent its task is, and against waiting.

The weights were tuned for the shortest mean cycle on generated stations.
"""

import math

from cellwright.assembly.kernel import floor as physics
from cellwright.assembly.kernel.records import NONE, WAIT, Floor, Known, Outlook, Records, Station
from cellwright.core.jit import jit, jit_apart

CHAIN_WEIGHT = 0.28  # on the longest chain from a task on
CHAIN_FADING = 0.1  # for each typical task that is left, since there is then time to make up for it
FEEDING_WEIGHT = 0.35  # on the work that it frees for others
EXCLUSIVE_WEIGHT = 0.4  # a task that no one else can do goes first, which keeps the others for balancing
OVERRUN_WEIGHT = 1.4  # on what a slow way adds to the end
CRITICAL_WEIGHT, CRITICAL_SHARE = 0.6, 0.72  # on a chain that is nearly as long as all the work
SLACK_WEIGHT, SLACK_SHARE = 0.42, 0.9  # where a chain sets the end, some waste costs nothing
AGE_WEIGHT = 1.0  # on how far a product is ahead of the newest
IDLE_WEIGHT = 0.62  # on what waiting for the next end would waste
TRUST_IN_OTHERS = 0.87
PATIENCE = 1.2  # how many times that wait may be needed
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
    ahead = cost_left(station, floor, outlook), chain_left(station, floor, outlook), next_end(floor)
    for row in range(len(options)):
        options[row].action = NONE
    options[0].action, options[0].is_allowed = WAIT, physics.may_wait(floor)
    for position in range(floor.clock[0].ready):
        task = station.tasks[physics.ready_task(floor, position)]
        for number in range(task.first_way, task.end_way):
            score, beats_waiting = _judge(station, floor, outlook, number, ahead)
            is_allowed = physics.is_allowed(station, floor, station.ways[number])
            _insert(options, number + 1, is_allowed, beats_waiting or not options[0].is_allowed, score)
    return int(options[1].action != NONE and options[1].is_allowed and options[1].beats_waiting)


@jit
def _judge(
    station: Station, floor: Floor, outlook: Outlook, number: int, ahead: tuple[float, float, float]
) -> tuple[float, bool]:
    left, longest, pause = ahead
    way, view, unit = station.ways[number], outlook.ways[number], station.outline[0].unit
    task, change = outlook.tasks[way.task], physics.tool_change(station, floor, way)
    chain, shortest_chain = change + view.time + task.tail, task.shortest + task.tail
    score = CHAIN_WEIGHT * shortest_chain / (1 + CHAIN_FADING * left / unit) + FEEDING_WEIGHT * task.feeds
    score += way.is_exclusive * EXCLUSIVE_WEIGHT * unit - view.waste - view.rate * change
    tolerated = IDLE_WEIGHT * view.rate * pause + TINY
    if station.outline[0].at_once > 1:  # there is no end to be late for
        age = floor.clock[0].released - floor.queue[way.task].product
        return score + AGE_WEIGHT * unit * age, view.waste <= tolerated
    finish = max(left, longest)
    score -= OVERRUN_WEIGHT * (max(chain - finish, 0.0) - max(shortest_chain - finish, 0.0))
    score += CRITICAL_WEIGHT * max(shortest_chain - CRITICAL_SHARE * left, 0.0)
    tolerated += SLACK_WEIGHT * max(longest - SLACK_SHARE * left, 0.0)
    by_others = TRUST_IN_OTHERS * left / max(1 - view.rate, TINY)  # all the work, without this way's workers
    is_in_time = chain <= max(by_others, PATIENCE * pause + change + shortest_chain) + TINY
    return score, is_in_time and view.waste <= tolerated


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
