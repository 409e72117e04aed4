"""The CP-SAT model for a plan that repeats."""

import math

from cellwright.assembly.planning.problem import Problem
from cellwright.assembly.planning.repeating import Round, timed
from cellwright.assembly.planning.schedule import Schedule
from cellwright.assembly.planning.ticks import Ticks

# Around the loop of a period, bounds creep one tick at a time, which the solver's own clock hardly counts.
TICKS, CONFLICTS = 10_000, 2000


def improve_round(problem: Problem, known: Round, bound: float, effort: float) -> Round:
    """A job starts within its round, a whole number of periods after the round that released its product."""
    most = problem.work.products_at_once
    # A period is the length of some loop of jobs, divided by the products in that loop.
    times = [*(option.seconds for option in problem.options), *problem.tool_change]
    ticks = Ticks(times, known.period, TICKS, parts=math.lcm(*range(1, most + 1)))
    longest = math.ceil(known.period / ticks.seconds)
    schedule = Schedule(problem, ticks, most * longest, repeats=True)
    model, starts, ends = schedule.model, schedule.starts, schedule.ends
    period = model.new_int_var(min(int(bound / ticks.seconds), longest), longest, "")

    lags = [model.new_int_var(0, most - 1, "") for _ in problem.jobs]
    delays = [model.new_int_var(0, (most - 1) * longest, "") for _ in problem.jobs]
    for number, job in enumerate(problem.jobs):
        flags = [model.new_bool_var("") for _ in range(most)]
        model.add_exactly_one(flags)
        model.add(lags[number] == sum(lag * flag for lag, flag in enumerate(flags)))
        for lag, flag in enumerate(flags):
            model.add(delays[number] == lag * period).only_enforce_if(flag)
        model.add(starts[number] <= period)
        model.add(ends[number] + delays[number] <= most * period)
        for other in job.before:
            model.add(lags[number] >= lags[other])
            model.add(starts[number] + delays[number] >= ends[other] + delays[other])
    for users in schedule.users:
        # A resource must be through with one round when it begins the next.
        begins = model.new_int_var(0, longest, "")
        for option in users:
            held = problem.options[option].job
            model.add(starts[held] >= begins).only_enforce_if(schedule.chosen[option])
            model.add(ends[held] <= begins + period).only_enforce_if(schedule.chosen[option])
    schedule.limit_loads(period)
    model.minimize(period)

    schedule.hint(known.order)
    solver, has_solution, _ = schedule.solve(effort, CONFLICTS)
    if not has_solution:
        return known
    chosen, keys = schedule.found(solver)
    order = [chosen[job] for job in sorted(range(len(chosen)), key=keys.__getitem__)]
    found = timed(problem, order, [solver.value(lag) for lag in lags])
    return min(known, found, key=lambda each: each.period)
