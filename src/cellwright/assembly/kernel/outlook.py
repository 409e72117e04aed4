"""What the remaining work costs.

Each resource has a price, and the prices sum to 1. At any prices, the cost of the remaining tasks by their
cheapest ways is a time that they must take. Prices rise where the load is high, which tightens that bound.
Time is then lost in just two ways: a dearer way is taken, or something with a price stands idle.
"""

from cellwright.assembly.kernel.records import Floor, Outlook, Station
from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit, jit_apart

FIRST_ROUNDS, LATER_ROUNDS = 40, 2
LEAST_PRICE = 0.01  # of an even share, so that a price can recover
TINY = 1e-12
FEED_FADING = 0.6


@jit
def unstarted(station: Station, floor: Floor, task: int) -> int:
    """Where products overlap, one more counts, since the work goes on."""
    count: int = floor.clock[0].released - floor.queue[task].product + (station.outline[0].at_once > 1)
    return count


@jit
def reset(outlook: Outlook) -> None:
    for resource in range(len(outlook.resources)):
        outlook.resources[resource].price = 1 / len(outlook.resources)


@jit_apart
def update(station: Station, floor: Floor, outlook: Outlook, rounds: int) -> None:
    """From the times in `outlook.ways`."""
    for _ in range(rounds):
        _spread_load(station, floor, outlook)
        _move_prices(outlook)
    for index in range(len(station.order) - 1, -1, -1):
        task, view = station.tasks[station.order[index]], outlook.tasks[station.order[index]]
        view.cheapest, view.shortest = _rate_ways(station, outlook, station.order[index])
        view.tail = view.feeds = 0.0
        for link in range(task.first_follower, task.end_follower):
            follower, ahead = station.tasks[station.followers[link]], outlook.tasks[station.followers[link]]
            view.tail = max(view.tail, ahead.shortest + ahead.tail)
            view.feeds += (follower.is_shared * ahead.cheapest + FEED_FADING * ahead.feeds) / follower.before
        for number in range(task.first_way, task.end_way):
            way = outlook.ways[number]
            way.waste = way.rate * way.time - view.cheapest


@jit
def price_of(outlook: Outlook, resources: int) -> float:
    price = 0.0
    while resources:
        price += outlook.resources[sets.first(resources)].price
        resources = sets.rest(resources)
    return price


@jit
def _rate_ways(station: Station, outlook: Outlook, task: int) -> tuple[float, float]:
    """The task's least cost and least time."""
    cheapest = shortest = 1e300
    for number in range(station.tasks[task].first_way, station.tasks[task].end_way):
        way = outlook.ways[number]
        way.rate = price_of(outlook, station.ways[number].holds)
        cheapest, shortest = min(cheapest, way.rate * way.time), min(shortest, way.time)
    return cheapest, shortest


@jit
def _spread_load(station: Station, floor: Floor, outlook: Outlook) -> None:
    """Each task is split among its ways, mostly to the cheapest."""
    for resource in range(len(outlook.resources)):
        outlook.resources[resource].load = 0.0
    for index in range(floor.clock[0].running):
        entry = floor.running[index]
        _add_load(outlook, station.ways[entry.way].holds, entry.due - floor.clock[0].now)
    for number in range(len(station.tasks)):
        task, count, total = station.tasks[number], unstarted(station, floor, number), 0.0
        if count:
            cheapest, _ = _rate_ways(station, outlook, number)
            for way in range(task.first_way, task.end_way):
                total += _appeal(cheapest, outlook.ways[way].rate * outlook.ways[way].time)
            for way in range(task.first_way, task.end_way):
                view = outlook.ways[way]
                share = _appeal(cheapest, view.rate * view.time) / total
                _add_load(outlook, station.ways[way].holds, count * share * view.time)


@jit
def _appeal(cheapest: float, cost: float) -> float:
    return ((cheapest + TINY) / (cost + TINY)) ** 16


@jit
def _add_load(outlook: Outlook, resources: int, seconds: float) -> None:
    while resources:
        outlook.resources[sets.first(resources)].load += seconds
        resources = sets.rest(resources)


@jit
def _move_prices(outlook: Outlook) -> None:
    resources, usual, total = outlook.resources, TINY, 0.0
    for index in range(len(resources)):
        usual += resources[index].price * resources[index].load
    for index in range(len(resources)):
        excess = (resources[index].load - usual) / (resources[index].load + usual)
        resources[index].price = max(
            resources[index].price * (1 + 0.4 * excess), LEAST_PRICE / len(resources)
        )
        total += resources[index].price
    for index in range(len(resources)):
        resources[index].price /= total
