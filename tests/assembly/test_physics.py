"""The simulator keeps the rules of the manual, and gives the figures that are known in closed form."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from twins import assembly_checker as checker
from twins.assembly_cells import ROBOT, cell, controller, person, random_cell, shift_of, task, traced
from twins.assembly_checker import Row

import cellwright
from cellwright.assembly import planning
from cellwright.core.outcome import CYCLES

QUICK = ("balance", "greedy", "alone", "random", "own", "network")


def assert_sound(data, names, runs):
    bench, horizon = cellwright.check(data).bench, shift_of(data)
    products, warmup = int(horizon.end), int(horizon.warmup)
    for name in names:
        chosen = controller(bench, name)
        outcome, trace = (
            bench.simulator.simulate(chosen, range(runs), 0, horizon),
            traced(bench, chosen, runs, horizon),
        )
        for run in range(runs):
            assert checker.check(data, trace[run], products) == [], name
            finished = np.maximum.accumulate([0, *checker.finishes(trace[run], products)])
            gaps, span = np.diff(finished), data.get("products_at_once", 1)
            recent = [gaps[max(last - span + 1, 0) : last + 1].mean() for last in range(warmup, len(gaps))]
            assert outcome.tallies[CYCLES][run] == pytest.approx(recent), name
            assert outcome.values[run] == pytest.approx(gaps[warmup:].mean()), name
            counted = [row for row in trace[run] if warmup <= row.product < products]
            busy = [
                sum(row.end - row.start for row in counted if worker["name"] in checker.crew(row.by))
                for worker in data["workers"]
            ]
            assert outcome.tallies["busy"][run] * (products - warmup) == pytest.approx(busy), name
        if name in ("fixed", "replan") and not any(worker.get("free") for worker in data["workers"]):
            assert not outcome.tallies["fallbacks"].any(), name
        if "products_at_once" not in data:
            assert (outcome.values >= outcome.tallies["bound"] - 1e-6).all(), name


@pytest.mark.parametrize("seed", range(40))
def test_every_controller_keeps_the_rules_on_a_random_station(seed):
    data = random_cell(seed)
    is_quick_to_plan = data.get("products_at_once", 1) <= 2
    assert_sound(data, QUICK + ("fixed",) * is_quick_to_plan, runs=2)
    if is_quick_to_plan and seed < 12:
        assert_sound(data, ["replan"], runs=1)


BY_HAND = cell(
    [
        task("base", {"ann": 4, "arm": 4}, zone=["jig"]),
        task("clip", {"ann": 2, "arm": 2}, same_worker=["base"]),
        task("weld", {"arm": 3}, zone=["jig"], tool="torch", rework=0.5, rework_time=1),
        task("cure", {"nobody": 2}, "base"),
        task("screw", {"ann+arm": 3}, "weld", "cure", speeds={"slow": 5, "fast": 2}, early=10),
    ],
    person(free=True, habit=["base"]),
    ROBOT | {"tool": "grip", "tool_change": 2},
)
SOUND = {
    "base": Row(0, 4, "base", "ann"),
    "cure": Row(4, 6, "cure", "nobody"),
    "clip": Row(4, 6, "clip", "ann"),
    "weld": Row(4, 9, "weld", "arm", tool_change=2),
    "again": Row(9, 10, "weld", "arm", attempt=1),
    "screw": Row(10, 15, "screw", "ann+arm", speed="slow"),
}


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ("way", {"weld": {"by": "ann"}}),
        ("missing", {"cure": {"product": 1}}),
        ("overlap", {"cure": {"product": 1}}),
        ("precedence", {"screw": {"start": 9, "end": 14}}),
        ("worker", {"clip": {"start": 0, "end": 2}}),
        ("zone", {"weld": {"start": 0, "end": 5}}),
        ("group", {"clip": {"by": "arm"}}),
        ("tool", {"weld": {"tool_change": 0}}),
        ("time", {"cure": {"end": 7}}),
        ("moment", {"screw": {"start": 11, "end": 16}}),
        ("standstill", {"screw": {"start": 11, "end": 16}}),
        ("rework", {"again": {"start": 9.5}}),
        ("attempts", {"again": {"attempt": 2}}),
        ("speed", {"screw": {"speed": ""}}),
        ("synchronised", {"screw": {"speed": "fast", "end": 13}}),
        ("idle", {"clip": {"start": 6, "end": 8}}),
        ("idle", {"cure": {"start": 6, "end": 8}}),
        ("free", {"base": {"by": "arm"}}),
        ("habit", {"clip": {"start": 0, "end": 2}, "base": {"start": 2, "end": 6}}),
    ],
)
def test_the_checker_catches_a_corrupted_trace(rule, changes):
    rows = [replace(row, **changes.get(name, {})) for name, row in SOUND.items()]
    faults = checker.check(BY_HAND, sorted(rows, key=lambda row: row.start))
    assert checker.check(BY_HAND, list(SOUND.values())) == []
    assert rule in {fault.partition(":")[0] for fault in faults}


def test_the_checker_catches_products_out_of_order():
    data = cell([task("fit", {"ann": 1})], products_at_once=2)
    faults = checker.check(data, [Row(0, 1, "fit", "ann", product=1), Row(1, 2, "fit", "ann")], 2)
    assert [fault.partition(":")[0] for fault in faults] == ["order"]


def lognormal(mean, *spreads):
    spread = math.hypot(*spreads)
    return stats.lognorm(spread, scale=mean * math.exp(-(spread**2) / 2))


def assert_mean(values, expected):
    assert abs(np.mean(values) - expected) < 4 * stats.sem(values) < 0.03 * expected


def test_one_task_is_lognormal():
    data = cell([task("fit", {"ann": 30})], person(0.3, 0.2), ROBOT, takt=40)
    found, truth = cellwright.evaluate(data, "greedy", runs=20_000), lognormal(30, 0.3, 0.2)
    assert_mean(found.values, 30)
    assert stats.kstest(found.values, truth.cdf).pvalue > 0.001
    assert found.cycle_time_s.p95 == pytest.approx(truth.ppf(0.95), rel=0.02)
    assert found.cycle_time_s.margin == pytest.approx(1.96 * truth.std() / math.sqrt(20_000), rel=0.04)
    assert found.takt_miss_chance["mean"] == pytest.approx(truth.sf(40), abs=0.01)
    assert found.idle_s == pytest.approx({"ann": 0, "arm": found.values.mean()}, abs=1e-9)


@pytest.mark.parametrize(("keys", "mean"), [({}, 10 / 0.7), ({"rework_time": 4}, 10 + 4 * 0.3 / 0.7)])
def test_rework_is_geometric(keys, mean):
    data = cell([task("fit", {"arm": 10}, rework=0.3, **keys)], ROBOT, takt=10)
    found = cellwright.evaluate(data, "greedy", runs=10_000)
    assert_mean(found.values, mean)
    assert found.takt_miss_chance["mean"] == pytest.approx(0.3, abs=0.02)


def test_a_synchronised_step_costs_more_when_the_robot_is_first():
    data = cell([task("screw", {"ann+arm": 4}, speeds={"only": 5}, early=20)], person(0.2, 0.1), ROBOT)
    own, found = lognormal(4, 0.2, 0.1), cellwright.evaluate(data, "greedy", runs=20_000)
    mean = 5 * own.cdf(5) + own.expect(lambda seconds: seconds + 20, lb=5)
    assert_mean(found.values, mean)
    assert cellwright.check(data).bench.people.mean_times == pytest.approx([mean])


def test_a_straying_person_takes_any_task_alike():
    data = cell([task(name, {"ann": 1}) for name in "abc"], person(free=True, habit=["b"], strays=0.6))
    bench = cellwright.check(data).bench
    firsts = [rows[0].task for rows in traced(bench, bench.built_in("greedy"), 3000, shift_of(data)).values()]
    assert [firsts.count(name) / 3000 for name in "abc"] == pytest.approx([0.2, 0.6, 0.2], abs=0.03)


@pytest.mark.parametrize("rule", ["fixed", "balance", "greedy"])
@pytest.mark.parametrize(("at_once", "cycle"), [(1, 30), (2, 15), (3, 10), (4, 8)])
def test_overlap_is_held_by_the_busiest_worker_or_by_the_products_at_once(rule, at_once, cycle):
    tasks = [task("glue", {"arm": 5}), task("cure", {"nobody": 17}, "glue"), task("trim", {"ann": 8}, "cure")]
    found = cellwright.evaluate(cell(tasks, products_at_once=at_once), rule)
    assert found.cycle_time_s.mean == pytest.approx(cycle)
    assert found.idle_s == pytest.approx({"ann": cycle - 8, "arm": cycle - 5})


def test_without_spreads_the_fixed_plan_takes_its_own_length():
    benches = (cellwright.check(random_cell(seed)).bench for seed in range(60))
    steady = [b for b in benches if b.is_solved and b.work.products_at_once == 1]
    assert len(steady) >= 5
    for bench in steady:
        length = planning.fixed_plan(bench.people).seconds
        assert cellwright.evaluate(bench.cell, "fixed").values == pytest.approx([length])


def test_the_fixed_plan_is_kept_through_a_shift():
    # The second task offers no choice, so it starts without a look at the plan.
    found = cellwright.evaluate(cell([task("a", {"ann": 8}), task("b", {"ann": 5})], remember=True), "fixed")
    assert (found.cycle_time_s.mean, found.fallback_share) == (13, 0)
