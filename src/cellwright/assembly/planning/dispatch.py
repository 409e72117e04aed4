"""List scheduling: many plans are built side by side, and the priorities of the best are bred further."""

from collections.abc import Iterable

import numpy as np

from cellwright.assembly.planning.problem import Order, Problem
from cellwright.assembly.work import NONE
from cellwright.core.process import Floats, Ints

BROOD = 48  # plans that are built together
_EFFORT = 1.2e8  # array elements
_STEP = 3000  # what a step costs besides its arrays, in array elements


def dispatch(problem: Problem, effort: float, known: Order | None = None) -> Order:
    """The best plan found. An effort of 1 takes about a second, and there is always one plan at least."""
    dispatcher, rng = _Dispatcher(problem), np.random.default_rng(0)
    jobs, options = len(problem.jobs), len(problem.options)
    budget = effort * _EFFORT / jobs
    size = int(np.clip(budget // options, 2, BROOD))
    handicaps = dispatcher.first_handicaps(size, rng)
    if known:
        handicaps[size // 2 :] = dispatcher.imitating(known, size - size // 2)
    orders, costs = dispatcher.build(handicaps)
    generations = min(int(budget // (size * options + _STEP)), jobs**2 // 20)
    for _ in range(generations - 1):
        if problem.has_one_product and costs.min() <= problem.bound * (1 + 1e-9):
            break
        children = dispatcher.bred(handicaps[np.argsort(costs, kind="stable")[: size // 4 + 1]], size, rng)
        new_orders, new_costs = dispatcher.build(children)
        # Children win ties, so that the search drifts across plateaus.
        costs = np.concatenate([new_costs, costs])
        kept = np.argsort(costs, kind="stable")[:size]
        handicaps, orders = np.vstack([children, handicaps])[kept], np.vstack([new_orders, orders])[kept]
        costs = costs[kept]
    best: Order = orders[costs.argmin()].tolist()
    return best


class _Dispatcher:
    """At each step, a plan takes the option whose earliest start plus its handicap is least."""

    def __init__(self, problem: Problem) -> None:
        self.problem, jobs, options = problem, problem.jobs, problem.options
        self.job = np.array([option.job for option in options])
        self.seconds = np.array([option.seconds for option in options])
        self.typical = float(self.seconds.mean()) or 1.0
        # Options that hold the same resources are free at the same time.
        holds = list(dict.fromkeys(option.holds for option in options))
        number = {held: place for place, held in enumerate(holds)}
        self.team = np.array([number[option.holds] for option in options])
        uses = np.array([[resource in held for resource in range(len(problem.free))] for held in holds])
        self.clash = uses @ uses.T  # [teams, teams]
        self.free = (uses * problem.free).max(axis=1)  # [teams]
        self.after_end = np.zeros((len(jobs), len(jobs)), bool)  # [earlier, later]
        self.next_product = np.full(len(jobs), NONE)
        for later, job in enumerate(jobs):
            self.after_end[list(job.before), later] = True
            if job.behind != NONE:
                self.next_product[job.behind] = later
        self.waits = np.array([len(job.before) + (job.behind != NONE) for job in jobs])
        self.release = np.array([job.release for job in jobs])
        self.tool = np.array([job.tool for job in jobs])[self.job]
        robots = sorted({robot for option in options for robot in option.changers})
        self.changes = {  # by robot: [options] seconds, if it has another tool in hand
            robot: problem.tool_change[robot] * np.array([robot in option.changers for option in options])
            for robot in robots
        }
        self.group = np.array([job.group for job in jobs])[self.job]
        self.crew = np.array([_bits(option.workers) for option in options], np.int64)

    def first_handicaps(self, size: int, rng: np.random.Generator) -> Floats:
        """[plans, options] against ways that waste time or the busiest resources, and for long chains."""
        problem, firsts = self.problem, [job.options.start for job in self.problem.jobs]
        oldest = problem.jobs[0].product
        traits = np.array(
            [
                8 * (problem.priced - np.minimum.reduceat(problem.priced, firsts)[self.job]),
                self.seconds - self.seconds[firsts][self.job],
                4 * self.typical * (1 - problem.balance.shares),
                -self.typical * np.array(problem.tails)[self.job] / (max(problem.tails) or 1.0),
                self.typical * np.array([job.product - oldest for job in problem.jobs])[self.job],
            ]
        )
        weights = rng.lognormal(0.0, 1.2, (size, len(traits))) * (rng.random((size, len(traits))) < 0.7)
        weights[:2] = [[1, 0, 10, 1, 1], [0, 1, 0, 1, 1]]
        handicaps: Floats = np.einsum("pt,to->po", weights, traits)
        return handicaps

    def imitating(self, order: Order, size: int) -> Floats:
        """[plans, options] for a known plan's ways, and from loosely to strictly for its order."""
        others = np.ones(len(self.job))
        others[order] = 0
        starts = np.array(self.problem.follow(order).starts)[self.job]
        strictness = np.geomspace(0.03, 10, size)[:, None]
        handicaps: Floats = strictness * starts + (1 + 10 * strictness) * self.typical * others
        return handicaps

    def bred(self, parents: Floats, size: int, rng: np.random.Generator) -> Floats:
        shape = (size, len(self.job))
        mothers, fathers = parents[rng.integers(len(parents), size=(2, size))]
        children: Floats = np.where(
            (rng.random((size, len(self.waits))) < 0.2)[:, self.job], fathers, mothers
        )
        mutated = rng.random(shape) < rng.uniform(1, 6, (size, 1)) / shape[1]
        children[mutated] += self.typical * rng.standard_cauchy(mutated.sum()).clip(-20, 20)
        return children

    def build(self, handicaps: Floats) -> tuple[Ints, Floats]:
        """The orders [plans, jobs], and their costs."""
        problem, plans = self.problem, np.arange(len(handicaps))
        free, ready, waits = (np.tile(row, (len(plans), 1)) for row in (self.free, self.release, self.waits))
        hands = {robot: np.full((len(plans), 1), problem.tools[robot]) for robot in self.changes}
        able = np.tile(np.array([*map(_bits, problem.able), 0], np.int64), (len(plans), 1))
        orders, ends = np.zeros(ready.shape, np.int64), np.zeros(ready.shape)
        for step in range(len(problem.jobs)):
            keys = np.where(waits, np.inf, ready).take(self.job, axis=1)
            np.maximum(keys, free.take(self.team, axis=1), out=keys)
            keys += handicaps
            if problem.able:
                keys[(self.group != NONE) & (able[:, self.group] & self.crew == 0)] = np.inf
            if hands:
                changes = np.maximum.reduce(
                    [self.changes[r] * ((hand != NONE) & (hand != self.tool)) for r, hand in hands.items()]
                )
                keys += 2 * changes
            orders[:, step] = chosen = keys.argmin(axis=1)

            job, team = self.job[chosen], self.team[chosen]
            start = np.maximum(ready[plans, job], free[plans, team])
            end = start + self.seconds[chosen]
            if hands:
                end += changes[plans, chosen]
                for robot, hand in hands.items():
                    hand[:, 0] = np.where(self.changes[robot][chosen], self.tool[chosen], hand[:, 0])
            if problem.able:
                able[plans, self.group[chosen]] &= self.crew[chosen]
            ends[plans, job] = end
            np.maximum(free, end[:, None] * self.clash[team], out=free)
            later = self.after_end[job]
            np.maximum(ready, end[:, None] * later, out=ready)
            waits -= later
            waits[plans, job] = 1  # for ever
            if not problem.has_one_product:
                has_next = self.next_product[job] != NONE
                at = plans[has_next], self.next_product[job[has_next]]
                ready[at] = np.maximum(ready[at], start[has_next])
                waits[at] -= 1
        return orders, problem.costs(orders, ends)


def _bits(workers: Iterable[int]) -> int:
    return sum(1 << worker for worker in workers)
