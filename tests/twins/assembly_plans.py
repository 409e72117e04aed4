"""Slow and obvious: what comes of a plan for a station, and the best plan, by trying every one."""

import itertools
import math

from cellwright.assembly.model import AssemblyCell
from cellwright.assembly.people import People
from cellwright.assembly.plans import Entry, Snapshot
from cellwright.assembly.work import NONE, Work


def station(tasks, workers=None, **keys):
    steady = {"name": "ann", "type": "human", "pace_spread": 0, "task_spread": 0}
    workers = workers or [steady, {"name": "arm", "type": "robot"}]
    return People(Work(AssemblyCell.model_validate({"workers": workers, "tasks": tasks, **keys})))


def random_station(rng, size, times=(1, 2, 3, 5, 8), **keys):
    """It may have joint ways, nobody, zones, tools, linked tasks and tasks that take no time."""
    workers = [{"name": "ann", "type": "human"}]
    for name in ("arm", "bot"):
        workers.append({"name": name, "type": "robot", "tool_change": rng.choice((0, *times))})
        workers[-1]["tool"] = rng.choice([None, "a", "b"])
    crews, tasks = ["ann", "arm", "arm", "bot", "ann+arm", "arm+bot", "nobody"], []
    for number in range(size):
        is_instant = number > 0 and rng.random() < 0.2
        task = {
            "name": f"t{number}",
            "after": [f"t{other}" for other in range(number) if rng.random() < 0.25],
            "time": {by: 0 if is_instant else rng.choice(times) for by in rng.sample(crews, 2)},
            "zone": rng.choice([None, None, ["x"], ["y"], ["x", "y"]]),
            "tool": rng.choice(["a", "b", "c", None][: 4 if number else 3]),
        }
        tasks.append(task)
    one, other = rng.sample(tasks, 2)
    if _crew(one) & _crew(other) and rng.random() < 0.7:
        one["same_worker"] = [other["name"]]
    rng.shuffle(tasks)
    return station(tasks, workers, **keys)


def _crew(task):
    return {name for by in task["time"] for name in by.split("+")} - {"nobody"}


def whole(work, times, products=1):
    waiting = tuple(itertools.product(range(len(work.tasks)), range(products)))
    return Snapshot(times, waiting, (), tuple(work.first_tool), {})


def _held(work, way):
    return {*work.ways[way].workers, *(("zone", zone) for zone in work.zones[work.ways[way].task])}


def keeps_groups(work, snapshot, entries):
    able = dict(snapshot.group_workers)
    for way, product in entries:
        if (group := work.group[work.ways[way].task]) != NONE:
            crew = set(work.ways[way].workers)
            able[group, product] = able.get((group, product), crew) & crew
    return all(able.values())


def play(work, snapshot, entries):
    """When each task and product ends, as the clock runs on. Nothing if the plan gets stuck."""
    left, tools, now = list(entries), list(snapshot.tools), 0.0
    unstarted = set(snapshot.waiting)
    ends = {(work.ways[way].task, product): seconds for way, product, seconds in snapshot.running}
    busy = [(seconds, _held(work, way)) for way, _, seconds in snapshot.running]

    def has_ended(task, product):
        return (task, product) not in unstarted and ends.get((task, product), 0.0) <= now

    def startable():
        taken = {resource for until, held in busy if until > now for resource in held}
        for way, product in left:
            task = work.ways[way].task
            if (
                not taken & _held(work, way)
                and (task, product - 1) not in unstarted
                and all(has_ended(other, product) for other in work.before[task])
                and all(has_ended(other, product - work.products_at_once) for other in work.order)
            ):
                return Entry(way, product)
            taken |= _held(work, way)
        return None

    while left:
        if (entry := startable()) is None:
            if (now := min((until for until, _ in busy if until > now), default=None)) is None:
                return None
            continue
        way, change = work.ways[entry.way], 0.0
        for robot in set(way.workers) - set(way.humans) if work.tool[way.task] != NONE else ():
            if tools[robot] not in (NONE, work.tool[way.task]):
                change = max(change, work.workers[robot].tool_change)
            tools[robot] = work.tool[way.task]
        ends[way.task, entry.product] = now + change + snapshot.expected[entry.way]
        busy.append((ends[way.task, entry.product], _held(work, entry.way)))
        left.remove(entry)
        unstarted.remove((way.task, entry.product))
    return ends


def _allocations(work, snapshot):
    for ways in itertools.product(*(work.ways_of[task] for task, _ in snapshot.waiting)):
        entries = [Entry(way, product) for way, (_, product) in zip(ways, snapshot.waiting, strict=True)]
        if keeps_groups(work, snapshot, entries):
            yield entries


def shortest(work, snapshot):
    plans = (order for entries in _allocations(work, snapshot) for order in itertools.permutations(entries))
    return min(max(ends.values()) for plan in plans if (ends := play(work, snapshot, plan)))


def period(work, times, entries, warm=12, counted=6):
    """The steady time between products, if round c does each entry on product c less its lag."""
    products = warm + counted + work.products_at_once
    rounds = itertools.product(range(products + work.products_at_once), entries)
    plan = [Entry(way, c - lag) for c, (way, lag) in rounds if 0 <= c - lag < products]
    if not (ends := play(work, whole(work, times, products), plan)):
        return math.inf
    first, last = (max(ends[task, product] for task in work.order) for product in (warm, warm + counted))
    return (last - first) / counted


def least_period(work, times):
    return min(
        period(work, times, [Entry(way, lag) for (way, _), lag in zip(order, lags, strict=True)], 4, 2)
        for entries in _allocations(work, whole(work, times))
        for order in itertools.permutations(entries)
        for lags in itertools.product(range(work.products_at_once), repeat=len(entries))
        if min(lags) == 0
    )
