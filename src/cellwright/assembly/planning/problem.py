"""The work that is left to plan, and what comes of doing it in a given order."""

import heapq
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property, reduce
from operator import or_
from typing import Any, NamedTuple, Self

import numpy as np

from cellwright.assembly.bound import Balance, balance, holdings
from cellwright.assembly.plans import Entry, Snapshot
from cellwright.assembly.work import NONE, Work
from cellwright.core.process import Floats, Ints

# With several products: what a second of the bottleneck's work costs, against one of mean finishing time.
WORK_WEIGHT = 1.0

Order = list[int]  # an option for each job, in order of starting


class Job(NamedTuple):
    """A task on one product."""

    task: int
    product: int
    options: range
    before: tuple[int, ...]  # jobs that must have ended, maybe of the product that it takes the place of
    behind: int  # the same task on the product before, which must have started, or NONE
    release: float  # when the running tasks that it waits for end
    tool: int
    group: int  # in `Problem.able`, or NONE


class Option(NamedTuple):
    job: int
    way: int
    seconds: float
    workers: tuple[int, ...]
    holds: tuple[int, ...]  # resources: workers, and zones numbered after them
    changers: tuple[int, ...]  # the robots that would lose time if they had another tool in hand


class Timing(NamedTuple):
    """By job."""

    starts: list[float]
    ends: list[float]
    changes: list[float]  # seconds of changing tools


class Problem:
    """Jobs are numbered so that each comes after all that it waits for. Times count from now."""

    def __init__(self, work: Work, snapshot: Snapshot) -> None:
        self.work, self.times, self.tools = work, snapshot.expected, snapshot.tools
        self.tool_change = [worker.tool_change or 0.0 for worker in work.workers]
        self.free = [0.0] * (len(work.workers) + len(work.zone_names))  # by resource: from when
        rank = {task: place for place, task in enumerate(work.order)}
        waiting = sorted(snapshot.waiting, key=lambda job: (job[1], rank[job[0]]))
        self.number = {job: number for number, job in enumerate(waiting)}
        # By product, oldest first: when its running tasks end.
        products = {*(product for _, product in waiting), *(job.product for job in snapshot.running)}
        self.running_until = dict.fromkeys(sorted(products), 0.0)
        ending = {}
        for way, product, left in snapshot.running:
            ending[work.ways[way].task, product] = left = max(float(left), 0.0)
            self.running_until[product] = max(self.running_until[product], left)
            for resource in self._holds(way):
                self.free[resource] = left

        groups = dict.fromkeys((work.group[task], p) for task, p in waiting if work.group[task] != NONE)
        self.able = [snapshot.group_workers.get(key, work.group_workers[key[0]]) for key in groups]
        group_number = {key: number for number, key in enumerate(groups)}
        self.jobs: list[Job] = []
        self.options: list[Option] = []
        times = snapshot.expected.tolist()
        last_tasks = [
            task for task in work.order if not work.following[task]
        ]  # which make room for a product
        for task, product in waiting:
            group = group_number.get((work.group[task], product), NONE)
            earlier = [(other, product) for other in work.before[task]]
            earlier = earlier or [(other, product - work.products_at_once) for other in last_tasks]
            self.jobs.append(
                Job(
                    task,
                    product,
                    self._add_options(task, group, times),
                    tuple(self.number[job] for job in earlier if job in self.number),
                    self.number.get((task, product - 1), NONE),
                    max((ending.get(job, 0.0) for job in earlier), default=0.0),
                    work.tool[task],
                    group,
                )
            )

    @classmethod
    def of_product(cls, work: Work, times: Floats) -> Self:
        waiting = tuple((task, 0) for task in work.order)
        return cls(work, Snapshot(times, waiting, (), tuple(work.first_tool), {}))

    def _holds(self, number: int) -> tuple[int, ...]:
        work, way = self.work, self.work.ways[number]
        return (*way.workers, *(len(work.workers) + zone for zone in work.zones[way.task]))

    def _add_options(self, task: int, group: int, times: list[float]) -> range:
        """Of the ways with the same workers, which differ in speed, only the quickest is of use."""
        work, first = self.work, len(self.options)
        quickest: dict[tuple[int, ...], int] = {}
        for way in sorted(work.ways_of[task], key=times.__getitem__):
            quickest.setdefault(work.ways[way].workers, way)
        for crew, way in quickest.items():
            if group == NONE or self.able[group].intersection(crew):
                changers = tuple(w for w in crew if self.tool_change[w] and work.tool[task] != NONE)
                self.options.append(Option(len(self.jobs), way, times[way], crew, self._holds(way), changers))
        return range(first, len(self.options))

    @property
    def has_one_product(self) -> bool:
        return len(self.running_until) <= 1

    @cached_property
    def loads(self) -> Floats:
        """[options, resources] seconds."""
        ways = [option.way for option in self.options]
        loads: Floats = holdings(self.work)[ways] * self.times[ways, None]
        return loads

    @cached_property
    def balance(self) -> Balance:
        return balance(np.array([option.job for option in self.options]), self.loads, np.array(self.free))

    @cached_property
    def priced(self) -> Floats:
        """[options] what each takes from the busiest resources."""
        costs: Floats = self.loads @ self.balance.prices
        return costs

    @cached_property
    def tails(self) -> list[float]:
        """By job: the least time from its start to the end of its product."""
        tails = [0.0] * len(self.jobs)
        for number, job in reversed(list(enumerate(self.jobs))):
            tails[number] += self.options[job.options.start].seconds
            for other in job.before:
                tails[other] = max(tails[other], tails[number])
        return tails

    @cached_property
    def ancestors(self) -> list[int]:
        """By job: a bit for each job that must start before it."""
        found: list[int] = []
        for job in self.jobs:
            earlier = {*job.before, job.behind} - {NONE}
            found.append(reduce(or_, (found[other] | 1 << other for other in earlier), 0))
        return found

    @cached_property
    def bound(self) -> float:
        """No order ends sooner."""
        chain = max(job.release + tail for job, tail in zip(self.jobs, self.tails, strict=True))
        cheapest = np.minimum.reduceat(self.priced, [job.options.start for job in self.jobs])
        return max(
            chain, float(cheapest.sum() + self.balance.prices @ self.free), *self.running_until.values()
        )

    def in_ticks(self, ticks: Callable[[float], int]) -> Self:
        """A copy to follow orders in, as the solver sees them."""
        rounded = copy(self)
        rounded.jobs = [job._replace(release=ticks(job.release)) for job in self.jobs]
        rounded.options = [option._replace(seconds=ticks(option.seconds)) for option in self.options]
        rounded.free, rounded.tool_change = list(map(ticks, self.free)), list(map(ticks, self.tool_change))
        return rounded

    def follow(self, order: Order) -> Timing:
        """Each job starts as soon as it may, when its workers and zones keep to the order."""
        starts, ends, changes = ([0.0] * len(self.jobs) for _ in range(3))
        free, tools = list(self.free), list(self.tools)
        for number, _, seconds, _, holds, changers in map(self.options.__getitem__, order):
            job = self.jobs[number]
            starts[number] = max(
                job.release,
                0.0 if job.behind == NONE else starts[job.behind],
                *(ends[other] for other in job.before),
                *(free[resource] for resource in holds),
            )
            for robot in changers:
                if tools[robot] not in (NONE, job.tool):
                    changes[number] = max(changes[number], self.tool_change[robot])
                tools[robot] = job.tool
            ends[number] = starts[number] + changes[number] + seconds
            for resource in holds:
                free[resource] = ends[number]
        return Timing(starts, ends, changes)

    def length(self, order: Order) -> float:
        return max([0.0, *self.follow(order).ends, *self.running_until.values()])

    def cost(self, order: Order) -> float:
        return float(self.costs(np.array([order]), np.array([self.follow(order).ends]))[0])

    def costs(self, orders: Ints, ends: Floats) -> Floats:
        """[plans] what planners minimise, from orders and the jobs' ends [plans, jobs].

        For one product it is the length. For several it is the mean time until each makes room for another,
        plus the work that they take from the busiest resources, which the products to come must wait for.
        """
        products, done, finishes = np.array([job.product for job in self.jobs]), np.zeros(len(ends)), []
        for product, until in self.running_until.items():
            done = np.maximum(done, ends[:, products == product].max(axis=1, initial=until))
            finishes.append(done)
        if self.has_one_product:
            return done
        costs: Floats = np.mean(finishes, axis=0) + WORK_WEIGHT * self.priced[orders].sum(axis=1)
        return costs

    def ordered(self, chosen: Sequence[int], keys: Sequence[Any]) -> Order:
        """Each job's option, in order of the jobs' keys, except that none comes before one it waits for."""
        waits = [{*job.before, job.behind} - {NONE} for job in self.jobs]
        later: list[list[int]] = [[] for _ in self.jobs]
        for job, earlier in enumerate(waits):
            for other in earlier:
                later[other].append(job)
        order, ready = [], sorted((keys[job], job) for job, earlier in enumerate(waits) if not earlier)
        while ready:
            _, job = heapq.heappop(ready)
            order.append(chosen[job])
            for other in later[job]:
                waits[other].remove(job)
                if not waits[other]:
                    heapq.heappush(ready, (keys[other], other))
        return order

    def resumed(self, previous: Sequence[Entry]) -> Order:
        """The rest of an earlier plan. Jobs that it lacks come last, and ways now ruled out are replaced."""
        ways, able = self.work.ways, list(self.able)
        planned: dict[int, tuple[int, tuple[int, ...]]] = {}
        for place, (way, product) in enumerate(previous):
            if (number := self.number.get((ways[way].task, product))) is not None:
                planned.setdefault(number, (place, ways[way].workers))
        chosen, places = [], []
        for number, job in enumerate(self.jobs):
            place, crew = planned.get(number, (len(previous), None))
            crews = {self.options[option].workers: option for option in job.options}
            if job.group != NONE:
                crews = {some: option for some, option in crews.items() if able[job.group].intersection(some)}
            crew = crew if crew is not None and crew in crews else next(iter(crews))
            if job.group != NONE:
                able[job.group] = able[job.group].intersection(crew)
            chosen.append(crews[crew])
            places.append(place)
        return self.ordered(chosen, places)

    def by_start(self, order: Order) -> Order:
        """The same schedule: the sort is stable, so jobs that start together keep their order."""
        starts = self.follow(order).starts
        return sorted(order, key=lambda option: starts[self.options[option].job])

    def entries(self, order: Order) -> tuple[Entry, ...]:
        options = (self.options[option] for option in self.by_start(order))
        return tuple(Entry(option.way, self.jobs[option.job].product) for option in options)
