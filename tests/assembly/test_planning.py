import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from ortools.sat.python.cp_model import CpSolver
from twins.assembly_plans import (
    keeps_groups,
    least_period,
    period,
    play,
    random_station,
    shortest,
    station,
    whole,
)

from cellwright.assembly.bound import LowerBound
from cellwright.assembly.planning import fixed_plan, hindsight, replan
from cellwright.assembly.planning.dispatch import dispatch
from cellwright.assembly.planning.problem import Problem
from cellwright.assembly.planning.shortest import improve
from cellwright.assembly.plans import Entry, Running
from cellwright.assembly.script import drawn
from cellwright.assembly.work import NONE

TIMES = [(1, 2, 3, 5, 8), (0.001, 0.013, 2.5, 7200.004), (1 / 3, 0.7, 1.1, 2.05)]


def followed(work, snapshot, plan):
    """Its length, after checking that it does each job once and keeps linked tasks with one worker."""
    jobs = [(work.ways[way].task, product) for way, product in plan.entries]
    assert sorted(jobs) == sorted(snapshot.waiting)
    assert keeps_groups(work, snapshot, plan.entries)
    return max(play(work, snapshot, plan.entries).values())


def under_way(work, snapshot, entry, left):
    task, crew = work.ways[entry.way].task, set(work.ways[entry.way].workers)
    holds_tool = [work.tool[task] != NONE and worker in crew - set(work.humans) for worker in range(3)]
    group = work.group[task]
    return replace(
        snapshot,
        waiting=tuple(job for job in snapshot.waiting if job != (task, entry.product)),
        running=(Running(*entry, left),),
        tools=tuple(np.where(holds_tool, work.tool[task], snapshot.tools).tolist()),
        group_workers={} if group == NONE else {(group, entry.product): crew & work.group_workers[group]},
    )


@pytest.mark.parametrize("seed", range(24))
def test_the_fixed_plan_is_the_best_of_all(seed):
    people = random_station(random.Random(seed), 4 + (seed % 8 == 0), TIMES[seed % 3])
    work, snapshot = people.work, whole(people.work, people.mean_times)
    plan, best = fixed_plan(people), shortest(work, snapshot)
    assert plan.seconds == plan.bound == pytest.approx(best, rel=1e-12)
    assert followed(work, snapshot, plan) == pytest.approx(best, rel=1e-12)
    assert LowerBound(people).of_times(people.mean_times[None, None]) <= best * (1 + 1e-12)

    # List scheduling solves most of these, so the solver must also show it from a poor start.
    problem = Problem(work, snapshot)
    order, bound = improve(problem, problem.resumed([]), 1.0)
    assert (problem.length(order), bound) == pytest.approx((best, best), rel=1e-12)


@pytest.mark.parametrize("seed", [*range(12), 1001])  # the solver's presolve gets the last one wrong
def test_hindsight_brackets_the_optimum_of_times_that_are_not_round(seed):
    people = random_station(random.Random(100 + seed), 4)
    script = drawn(people, range(1), seed, 1)
    snapshot = whole(people.work, script.totals(people)[0, 0])
    plan, best = hindsight(people, snapshot.expected), shortest(people.work, snapshot)
    assert followed(people.work, snapshot, plan) == pytest.approx(plan.seconds, rel=1e-12)
    assert best * (1 - 1e-4) <= plan.bound <= best * (1 + 1e-12)
    assert plan.seconds == pytest.approx(best, rel=1e-4)
    assert hindsight(people, snapshot.expected, effort=0).bound <= best * (1 + 1e-12)
    assert LowerBound(people).of_script(script, slice(None)) <= best * (1 + 1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_replanning_is_the_best_from_where_things_stand(seed):
    rng = random.Random(200 + seed)
    people = random_station(rng, 5)
    work, previous = people.work, fixed_plan(people).entries
    first = rng.choice([way for task in work.order if not work.before[task] for way in work.ways_of[task]])
    slower = people.mean_times * np.where(people.is_manual, 1.5, 1)
    snapshot = under_way(work, whole(work, slower), Entry(first, 0), 2.5)
    plan, best = replan(work, snapshot, previous), shortest(work, snapshot)
    assert (plan.seconds, followed(work, snapshot, plan)) == pytest.approx((best, best))
    problem = Problem(work, snapshot)
    assert problem.length(improve(problem, problem.resumed(previous), 1.0)[0]) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(8))
def test_replanning_covers_several_products(seed):
    people = random_station(random.Random(300 + seed), 3, products_at_once=3)
    work, snapshot = people.work, whole(people.work, people.mean_times, 3)
    snapshot = under_way(work, snapshot, Entry(work.ways_of[work.order[0]][0], 0), 1.5)
    plan = replan(work, snapshot, [])
    assert plan.bound <= plan.seconds == pytest.approx(followed(work, snapshot, plan))


def test_replanning_with_nothing_left_to_start():
    people = station([{"name": "a", "time": {"ann": 4}}])
    snapshot = replace(whole(people.work, people.mean_times), waiting=(), running=(Running(0, 0, 3.0),))
    plan = replan(people.work, snapshot, [Entry(0, 0)])
    assert (plan.entries, plan.seconds, plan.bound) == ((), 3, 3)


@pytest.mark.parametrize("seed", range(5))
def test_a_repeating_plan_has_the_least_period(seed):
    people = random_station(random.Random(400 + seed), 3, products_at_once=2)
    plan = fixed_plan(people)
    assert {entry.product for entry in plan.entries} <= {0, 1}
    assert period(people.work, people.mean_times, plan.entries) == pytest.approx(plan.seconds)
    assert plan.bound <= plan.seconds == pytest.approx(least_period(people.work, people.mean_times))


@pytest.mark.parametrize(("at_once", "seconds"), [(1, 26), (2, 13), (3, 26 / 3), (8, 4)])
def test_curing_is_hidden_behind_other_products(at_once, seconds):
    tasks = [
        {"name": "glue", "time": {"ann": 4}},
        {"name": "cure", "after": ["glue"], "time": {"nobody": 19}},
        {"name": "pack", "after": ["cure"], "time": {"arm": 3}},
    ]
    people = station(tasks, products_at_once=at_once)
    plan = fixed_plan(people)
    assert plan.seconds == plan.bound == pytest.approx(seconds)
    assert period(people.work, people.mean_times, plan.entries) == pytest.approx(seconds)


def test_the_speed_is_the_one_that_arrives_just_after_the_person():
    step = {"name": "screw", "time": {"ann+arm": 2}, "speeds": {"slow": 6, "mid": 3, "fast": 1}, "early": 50}
    people = station([step])
    plan = fixed_plan(people)
    assert (people.work.ways[plan.entries[0].way].speed, plan.seconds) == ("mid", pytest.approx(3))


def test_a_large_station_gets_a_plan_that_replanning_never_spoils():
    people = random_station(random.Random(1), 120)
    work, snapshot = people.work, whole(people.work, people.mean_times)
    plan = hindsight(people, people.mean_times, effort=0.02)
    assert plan.bound <= plan.seconds == pytest.approx(followed(work, snapshot, plan))
    assert replan(work, snapshot, plan.entries).seconds <= plan.seconds


def test_list_scheduling_packs_the_work_evenly():
    # The times sum to 1,640, so two equal workers need 820 at least.
    people = station([{"name": f"t{n}", "time": {"ann": 2 * n, "arm": 2 * n}} for n in range(1, 41)])
    problem = Problem.of_product(people.work, people.mean_times)
    assert problem.length(dispatch(problem, 0.1)) == 820


def test_plans_are_the_same_from_any_thread_and_for_an_equal_cell():
    people = random_station(random.Random(2), 12)
    with ThreadPoolExecutor(2) as pool:
        plans = set(pool.map(lambda _: hindsight(people, people.mean_times, 0.01), range(2)))
    assert plans == {hindsight(people, people.mean_times, 0.01)}
    one, same, other = (station([{"name": "a", "time": {"ann": seconds}}]) for seconds in (4, 4, 5))
    assert fixed_plan(one) is fixed_plan(same)
    assert fixed_plan(other).seconds == 5


def test_the_solver_leaves_ctrl_c_to_python(monkeypatch):
    seen, solve = [], CpSolver.solve
    monkeypatch.setattr(CpSolver, "solve", lambda self, model: seen.append(self) or solve(self, model))
    people = random_station(random.Random(3), 5)
    problem = Problem.of_product(people.work, people.mean_times)
    improve(problem, problem.resumed([]), 0.1)
    assert {solver.parameters.catch_sigint_signal for solver in seen} == {False}


def test_importing_loads_neither_the_solver_nor_numba():
    code = "import sys, cellwright.assembly.planning; sys.exit(bool({'ortools', 'numba'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
