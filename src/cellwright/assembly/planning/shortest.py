"""The CP-SAT model for the products in progress."""

import math
from itertools import pairwise

from ortools.sat.python.cp_model import LinearExpr

from cellwright.assembly.planning.problem import WORK_WEIGHT, Order, Problem
from cellwright.assembly.planning.schedule import Schedule
from cellwright.assembly.planning.ticks import COARSE, FINE, Ticks
from cellwright.assembly.work import NONE

_DETOUR = 1.5  # with several products, the best plan may be so much longer than a worse one


def improve(problem: Problem, order: Order, effort: float, exactly: bool = True) -> tuple[Order, float]:
    """An order that costs no more, and a bound on the length of any.

    It searches with coarse times. If that comes to an end, `exactly` has it search again with fine ones.
    """
    longest = problem.length(order) * (1 if problem.has_one_product else _DETOUR)
    times = [*(option.seconds for option in problem.options), *problem.tool_change]
    times += [*problem.free, *problem.running_until.values(), *(job.release for job in problem.jobs)]
    coarse = Ticks(times, longest, COARSE)
    order, bound, is_complete = _search(problem, order, coarse, longest, effort)
    if exactly and is_complete and not coarse.is_exact:
        order, closer, _ = _search(problem, order, Ticks(times, longest, FINE), longest, effort / 4)
        bound = max(bound, closer)
    return order, bound


def _search(
    problem: Problem, order: Order, ticks: Ticks, longest: float, effort: float
) -> tuple[Order, float, bool]:
    horizon = math.ceil(longest / ticks.seconds)
    schedule = Schedule(problem, ticks, horizon)
    model, starts, ends = schedule.model, schedule.starts, schedule.ends

    finishes = {p: model.new_int_var(ticks(until), horizon, "") for p, until in problem.running_until.items()}
    followed = {other for job in problem.jobs for other in job.before}
    for number, job in enumerate(problem.jobs):
        for other in job.before:
            model.add(starts[number] >= ends[other])
        if job.behind != NONE:
            model.add(starts[number] >= starts[job.behind])
        if number not in followed:
            model.add(finishes[job.product] >= ends[number])
    *_, last = in_turn = list(finishes.values())
    for older, newer in pairwise(in_turn):
        model.add(newer >= older)
    schedule.limit_loads(last)
    if problem.has_one_product:
        model.minimize(last)
    else:
        prices = [
            round(WORK_WEIGHT * len(finishes) * cost / ticks.seconds) for cost in problem.priced.tolist()
        ]
        model.minimize(LinearExpr.sum(in_turn) + LinearExpr.weighted_sum(schedule.chosen, prices))

    schedule.hint(order, problem.in_ticks(ticks).follow(order).starts)
    solver, has_solution, is_complete = schedule.solve(effort)
    if not has_solution:
        return order, 0.0, False
    order = min(order, problem.ordered(*schedule.found(solver)), key=problem.cost)
    return order, solver.best_objective_bound * ticks.seconds if problem.has_one_product else 0.0, is_complete
