"""Plans that repeat for overlapping products: their period, and a first one by list scheduling."""

from copy import copy
from typing import NamedTuple

import numpy as np

from cellwright.assembly.planning.dispatch import dispatch
from cellwright.assembly.planning.problem import Order, Problem
from cellwright.assembly.work import NONE


class Round(NamedTuple):
    order: Order
    lags: list[int]  # by job
    period: float
    starts: list[float]  # by job, in the steady state and from the release of its product


def timed(problem: Problem, order: Order, lags: list[int]) -> Round:
    """The steady period is the least for which all that waits for something can start after it."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    options, jobs = [problem.options[option] for option in order], len(order)
    steady = copy(problem)
    in_hand = {robot: problem.jobs[option.job].tool for option in options for robot in option.changers}
    steady.tools = tuple(in_hand.get(worker, NONE) for worker in range(len(problem.tools)))
    lengths = np.array(steady.follow(order).changes) + [problem.options[o].seconds for o in sorted(order)]

    # Each link: a job, one that waits for its end, and how many products later that one is.
    release, period = jobs, jobs + 1
    links = [(other, number, 0) for number, job in enumerate(problem.jobs) for other in job.before]
    links += [(job, release, problem.work.products_at_once) for job in range(jobs)]
    last = {resource: (option.job, 1) for option in options for resource in option.holds}
    for option in options:
        for resource in option.holds:
            other, rounds = last[resource]
            links.append((other, option.job, rounds + lags[other] - lags[option.job]))
            last[resource] = option.job, 0
    earlier, later, products = np.array(links).T
    rows, ones, scale = np.arange(len(links)), np.ones(len(links)), lengths.max() or 1.0
    places = np.tile(rows, 3), np.concatenate([earlier, later, np.full(len(links), period)])
    best = linprog(  # type: ignore[call-overload]  # the stubs know no sparse arrays
        np.arange(jobs + 2) == period,
        A_ub=coo_array((np.concatenate([ones, -ones, -products]), places)),
        b_ub=-lengths[earlier] / scale,
        bounds=[(0, 0 if variable == release else None) for variable in range(jobs + 2)],
        options={"primal_feasibility_tolerance": 1e-10},
    )
    assert best.x is not None, best.message
    return Round(order, lags, float(best.x[period] * scale), (best.x[:jobs] * scale).tolist())


def first_round(problem: Problem, effort: float) -> Round:
    """Cuts one product's plan into stages, and plans a round in which each stage has another product."""
    most = problem.work.products_at_once
    single = dispatch(problem, effort / (2 * most))
    starts, length = problem.follow(single).starts, problem.length(single) or 1.0
    rounds = [timed(problem, single, [0] * len(single))]
    for stages in range(2, most + 1):
        lags = [min(int(stages * start / length), stages - 1) for start in starts]
        folded = Problem.of_product(problem.work, problem.times)
        folded.jobs = [
            job._replace(before=tuple(other for other in job.before if lags[other] == lag))
            for job, lag in zip(problem.jobs, lags, strict=True)
        ]
        rounds.append(timed(problem, folded.by_start(dispatch(folded, effort / most)), lags))
    return min(rounds, key=lambda each: each.period)
