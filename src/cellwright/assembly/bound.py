"""The shortest cycle time that any controller could reach, even in hindsight, and what sets that limit."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from cellwright.assembly.people import People
from cellwright.assembly.script import Script, drawn
from cellwright.assembly.work import NONE, Work
from cellwright.core.process import Floats, Ints
from cellwright.core.wording import listed

PACES = (1.0, 0.8, 1.25, 0.62, 1.6, 0.45, 2.2)  # of the people, at which prices are worked out

_SAMPLE_SEED = 271_828
_SAMPLE_TIMES = 2_000_000  # drawn for the mean
_LONG_RUN = 32  # products
_BATCH_TIMES = 250_000  # handled at once, so that they stay in the processor's cache
_CLOSE = 1e-9
_MUCH_IDLE, _MOSTLY_IDLE = 0.25, 0.5  # shares of a limit at which its name tells of the chains around it


class Balance(NamedTuple):
    """The most even split of the work, if tasks could be divided and done in any order."""

    prices: Floats  # [resources] they sum to 1
    shares: Floats  # [ways] of its task


def holdings(work: Work) -> Floats:
    """[ways, resources] 1 for what a way holds. The resources are the workers, and then the zones."""
    holds = np.zeros((len(work.ways), len(work.workers) + len(work.zone_names)))
    for number, way in enumerate(work.ways):
        holds[number, [*way.workers, *(len(work.workers) + zone for zone in work.zones[way.task])]] = 1
    return holds


def balance(task_of: Ints, loads: Floats, busy: Floats) -> Balance:
    """From each way's seconds on each resource [ways, resources], and the seconds that they have anyway."""
    from scipy.optimize import linprog
    from scipy.sparse import csr_array

    ways, resources = loads.shape
    scale = max(loads.max(), busy.max()) or 1.0
    best = linprog(  # type: ignore[call-overload]  # the stubs know no sparse arrays
        np.append(np.zeros(ways), 1.0),
        A_ub=csr_array(np.column_stack([loads.T / scale, -np.ones(resources)])),
        b_ub=-busy / scale,
        A_eq=csr_array((np.ones(ways), (task_of, np.arange(ways))), shape=(task_of.max() + 1, ways + 1)),
        b_eq=np.ones(task_of.max() + 1),
    )
    assert best.x is not None, best.message
    prices = np.maximum(-best.ineqlin.marginals, 0.0)
    return Balance(prices / prices.sum() if prices.any() else np.full(resources, 1 / resources), best.x[:-1])


class LowerBound:
    """A cycle is as long as any chain of tasks, and as any weighted mean of the workers' and zones' loads.

    Arrays of times have their tasks or ways first here, so that each is one piece of memory.
    """

    def __init__(self, people: People) -> None:
        self._people, self._work = people, people.work
        work = people.work
        self._overlaps = work.products_at_once > 1
        self._holds = holdings(work)
        firsts = [ways.start for ways in work.ways_of]
        self._may_hold = np.maximum.reduceat(self._holds, firsts) > 0  # [tasks, resources]
        self._must_hold = np.minimum.reduceat(self._holds, firsts) > 0
        self._changes = self._least_tool_changes()
        self._names = [*(worker.name for worker in work.workers), *work.zone_names]

    def of_script(self, script: Script, counted: slice) -> Floats:
        """[runs] for the mean of the counted products. With overlap it holds in the long run."""
        return self.of_times(script.totals(self._people)[:, counted])

    def of_times(self, totals: Floats) -> Floats:
        """[runs], from the seconds of each way [runs, products, ways]."""
        size = max(_BATCH_TIMES // totals[0].size, 256 // totals.shape[1], 1)
        return np.concatenate([self._of_batch(totals[at : at + size]) for at in range(0, len(totals), size)])

    @cached_property
    def mean(self) -> float:
        people = self._people
        if not people.is_random:
            return float(self.of_times(people.mean_times[None, None])[0])
        products = _LONG_RUN if self._overlaps else 1
        runs = int(np.clip(_SAMPLE_TIMES // (products * len(self._holds)), 64, 20_000))
        totals = drawn(people, range(runs), _SAMPLE_SEED, products).totals(people)
        bounds = self.of_times(totals)
        # The true mean of these times is known, which tells how lucky the sample was.
        plain = ~people.is_synchronised
        luck = totals.mean(axis=1)[:, plain].sum(axis=1) - people.mean_times[plain].sum()
        varies = luck.std() > _CLOSE * bounds.mean()
        slope = np.cov(bounds, luck, bias=True)[0, 1] / luck.var() if varies else 0.0
        return float(bounds.mean() - slope * luck.mean())

    @cached_property
    def loads(self) -> tuple[tuple[str, float], ...]:
        """Seconds a product for each worker and then each zone, at mean times and split most evenly."""
        times, prices = self._people.mean_times, self._at_mean.prices
        shares = self._at_mean.shares.copy()
        # Where it costs the busiest nothing, the programme's choice is arbitrary: take the quickest way.
        for ways in self._work.ways_of:
            spare = [way for way in ways if not self._holds[way] @ prices]
            if len(spare) == len(ways):
                trial = shares.copy()
                trial[ways] = np.array(ways) == min(spare, key=lambda way: times[way])
                if self._load(trial).max() <= self._load(shares).max():
                    shares = trial
        return tuple(zip(self._names, self._load(shares).tolist(), strict=True))

    @cached_property
    def critical_path(self) -> tuple[int, ...]:
        """The longest chain of tasks, each done in its quickest way at mean times."""
        quickest = self._least(self._people.mean_times[:, None])
        ends = (self._heads(quickest) + quickest)[:, 0]
        path = [max(reversed(self._work.order), key=lambda task: ends[task])]
        while earlier := self._work.before[path[-1]]:
            path.append(max(earlier, key=lambda task: ends[task]))
        return tuple(reversed(path))

    @cached_property
    def bottleneck(self) -> str:
        """A phrase that fits after "set by"."""
        work, times = self._work, self._people.mean_times[:, None]
        limits, quickest = self._limits(times)[:, 0], self._least(times)
        # Of equal limits, name the one with the fewest resources, and the chain before any.
        tied = np.flatnonzero(limits >= limits.max() * (1 - _CLOSE))
        if tied[0] == 0:
            first, last = (work.tasks[self.critical_path[end]].name for end in (0, -1))
            chain = f"the task {first}" if first == last else f"the chain of tasks from {first} to {last}"
            return f"{chain}, with {work.products_at_once} products at once" if self._overlaps else chain
        prices = min(self._prices[tied - 1], key=lambda prices: np.count_nonzero(prices > _CLOSE))
        priced = np.flatnonzero(prices > _CLOSE)
        workers = [self._names[number] for number in priced if number < len(work.workers)]
        zones = [self._names[number] for number in priced if number >= len(work.workers)]
        parts = [f"the work of {listed(workers)}"] if workers else []
        parts += [f"the zone{'s' * (len(zones) > 1)} {listed(zones)}"] if zones else []
        load = " and ".join(parts) + " together" * (len(priced) > 1)
        idle = prices @ self._idle(quickest, self._heads(quickest))[:, 0] / limits.max()
        if idle > _MOSTLY_IDLE:
            return f"the chains of tasks before and after {load}"
        return f"{load}, with the tasks before and after" if idle > _MUCH_IDLE else load

    def _load(self, shares: Floats) -> Floats:
        load: Floats = (shares * self._people.mean_times) @ self._holds + self._changes
        return load

    def _balance(self, times: Floats) -> Balance:
        return balance(self._people.task_of, times[:, None] * self._holds, self._changes)

    @cached_property
    def _at_mean(self) -> Balance:
        return self._balance(self._people.mean_times)

    @cached_property
    def _prices(self) -> Floats:
        """[vectors, resources] Any prices give a true bound, and these a tight one for most people."""
        people, found = self._people, [self._at_mean.prices]
        if people.is_random and people.is_manual.any():
            cases = [people.mean_times * np.where(people.is_manual, pace, 1.0) for pace in PACES[1:]]
            if len(people.shares) > 1 or len(self._work.humans) > 1 or people.skill_spread.any():
                cases += list(drawn(people, range(12), _SAMPLE_SEED, 1).usual)
            found += [self._balance(times).prices for times in cases]
        singles = np.eye(len(self._names))[self._must_hold.any(axis=0)]
        return np.array(list({prices.round(9).tobytes(): prices for prices in (*singles, *found)}.values()))

    def _least_tool_changes(self) -> Floats:
        """[resources] seconds. Overlapping products can share their changes, so none are counted then."""
        work, seconds = self._work, np.zeros(self._holds.shape[1])
        for number, worker in enumerate(work.workers):
            if worker.tool_change and not self._overlaps:
                tools = {work.tool[task] for task in np.flatnonzero(self._must_hold[:, number])}
                needed = (tools | {work.first_tool[number]}) - {NONE}
                seconds[number] = worker.tool_change * max(len(needed) - 1, 0)
        return seconds

    def _of_batch(self, totals: Floats) -> Floats:
        runs, products, ways = totals.shape
        limits = self._limits(np.ascontiguousarray(totals.reshape(-1, ways).T)).reshape(-1, runs, products)
        bounds: Floats = (
            limits.mean(axis=2).max(axis=0) if self._overlaps else limits.max(axis=0).mean(axis=1)
        )
        return bounds

    def _limits(self, times: Floats) -> Floats:
        """[1 + price vectors, cases] the longest chain and each priced load, from times [ways, cases]."""
        quickest = self._least(times)
        heads = self._heads(quickest)
        unavoidable = self._changes[:, None] + self._idle(quickest, heads)
        loads = [
            self._cheapest(times, self._holds @ prices) + prices @ unavoidable for prices in self._prices
        ]
        return np.array([(heads + quickest).max(axis=0) / self._work.products_at_once, *loads])

    def _idle(self, quickest: Floats, heads: Floats) -> Floats:
        """[resources, cases] seconds until one of its tasks can start, and for what follows its last."""
        idle = np.zeros((len(self._names), quickest.shape[1]))
        if not self._overlaps:
            tails = _chains(quickest, self._work.order[::-1], self._work.following)
            for resource in np.flatnonzero(self._prices.any(axis=0) & self._may_hold.any(axis=0)):
                tasks = self._may_hold[:, resource]
                idle[resource] = heads[tasks].min(axis=0) + tails[tasks].min(axis=0)
        return idle

    def _cheapest(self, times: Floats, rates: Floats) -> Floats:
        """[cases] the least cost of all tasks, where each way costs its rate for a second."""
        work, costs = self._work, times * rates[:, None]
        total: Floats = self._least(costs)[np.equal(work.group, NONE)].sum(axis=0)
        for choices in self._linked_ways:
            total += np.min([sum(costs[ways].min(axis=0) for ways in tasks) for tasks in choices], axis=0)
        return total

    @cached_property
    def _linked_ways(self) -> list[list[list[list[int]]]]:
        """By group, worker who could do it all, and task: the ways that have this worker."""
        work = self._work
        return [
            [
                [
                    [way for way in ways if worker in work.ways[way].workers]
                    for task, ways in enumerate(work.ways_of)
                    if work.group[task] == group
                ]
                for worker in able
            ]
            for group, able in work.group_workers.items()
        ]

    def _least(self, values: Floats) -> Floats:
        """[tasks, cases], from [ways, cases]."""
        return np.array([values[ways.start : ways.stop].min(axis=0) for ways in self._work.ways_of])

    def _heads(self, times: Floats) -> Floats:
        return _chains(times, self._work.order, self._work.before)


def _chains(times: Floats, order: list[int], links: list[list[int]]) -> Floats:
    """[tasks, cases] the longest chain of linked tasks that leads to each, without its own time."""
    lengths = np.zeros_like(times)
    for task in order:
        for other in links[task]:
            np.maximum(lengths[task], lengths[other] + times[other], out=lengths[task])
    return lengths
