"""The CP-SAT model for the products in progress."""

import math

from ortools.sat.python.cp_model import LinearExpr

from cellwright.assembly.planning.problem import WORK_WEIGHT, Order, Problem
from cellwright.assembly.planning.schedule import Schedule
from cellwright.assembly.planning.ticks import Ticks
from cellwright.assembly.work import NONE


def improve(problem: Problem, order: Order, effort: float) -> tuple[Order, float]:
    """An order that costs no more, and a bound on the length of any."""
    length = problem.length(order)
    longest = length if problem.has_one_product else 1.5 * length
    given = [*problem.free, *problem.running_until.values(), *(job.release for job in problem.jobs)]
    ticks = Ticks([*(option.seconds for option in problem.options), *problem.tool_change, *given], longest)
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
    *earlier, last = in_turn = list(finishes.values())
    for one, other in zip(earlier, in_turn[1:], strict=True):
        model.add(other >= one)
    for resource, free in enumerate(problem.free):
        model.add(ticks(free) + schedule.load(resource) <= last)
    if problem.has_one_product:
        model.minimize(last)
    else:
        prices = [
            round(WORK_WEIGHT * len(finishes) * cost / ticks.seconds) for cost in problem.priced.tolist()
        ]
        model.minimize(LinearExpr.sum(in_turn) + LinearExpr.weighted_sum(schedule.chosen, prices))

    schedule.hint(order, problem.in_ticks(ticks).follow(order).starts)
    solver, has_solution = schedule.solve(effort)
    if has_solution:
        order = min(order, problem.ordered(*schedule.found(solver)), key=problem.cost)
    return order, solver.best_objective_bound * ticks.seconds if problem.has_one_product else 0.0
