"""The kernel against closed forms."""

import numpy as np
import pytest
from gantry.cells import one_machine, seconds_a_part, trace

import cellwright
from cellwright.core.distributions import read_time

pytestmark = pytest.mark.usefixtures("rules_only")

NO_HANDLING = {"handling": {"pick": 0, "drop": 0}, "gantry": {"speed": 1e6, "grippers": 2}}


@pytest.mark.parametrize("rule", ["fifo", "nearest", "pull", "swap"])
def test_single_gripper(rule):
    assert seconds_a_part(one_machine(), rule) == pytest.approx(36, rel=1e-3)


def test_acceleration_gives_a_trapezoid_or_a_triangle():
    # Moves of 4, 4 and 8 m. At 2 m/s² each loses 1 s; at 0.25 m/s² none reaches full speed.
    assert seconds_a_part(one_machine(gantry={"acceleration": 2})) == pytest.approx(39, rel=1e-3)
    slow = 28 + 2 * (2 * 16**0.5 + 32**0.5)
    assert seconds_a_part(one_machine(gantry={"acceleration": 0.25})) == pytest.approx(slow, rel=1e-3)


@pytest.mark.parametrize(("handling", "expected"), [({}, 23), ({"swap": 3.5}, 21.5), ({"drop": 1}, 21)])
def test_double_gripper_keeps_the_machine_busy_but_for_the_swap(handling, expected):
    cell = one_machine({"handling": handling}, {"grippers": 2})
    assert seconds_a_part(cell) == pytest.approx(expected, rel=1e-3)


def test_slow_supply_sets_the_pace():
    cell = one_machine(source={"arrivals": {"uniform": [50, 150]}})
    assert seconds_a_part(cell) == pytest.approx(100, rel=0.01)


def test_failures_pause_the_work():
    cell = one_machine({"mtbf": 270, "mttr": 30}, **NO_HANDLING)
    assert seconds_a_part(cell) == pytest.approx(18 / 0.9, rel=0.005)


def test_plain_repair_time_is_erlang_2():
    rows = trace(one_machine({"mtbf": 100, "mttr": 30}), seconds=1e6)
    repairs = np.array([row.end - row.start for row in rows if row.event == "down"])
    assert (repairs.mean(), repairs.var()) == pytest.approx((30, 450), rel=0.08)


@pytest.mark.parametrize(
    "time",
    [
        {"uniform": [10, 30]},
        {"triangular": [15, 20, 40]},
        {"exponential": 20},
        {"erlang": [20, 3]},
        {"lognormal": [20, 8]},
        {"samples": [5, 20, 21, 60]},
    ],
    ids=lambda time: next(iter(time)),
)
def test_draws_have_their_distributions_moments(time):
    rows = trace(one_machine({"time": time}), seconds=1e6)
    drawn = np.array([row.end - row.start for row in rows if row.event == "work"])
    assert drawn.mean() == pytest.approx(read_time(time).mean, rel=0.02)
    assert drawn.var() == pytest.approx(read_time(time).variance, rel=0.06)


def test_policies_meet_the_same_failures_and_runs_do_not(model_1):
    def failures(policy, run):
        return [row for row in trace(model_1, policy, run=run) if row.event == "down"]

    assert failures("swap", 0) == failures("random", 0) != failures("swap", 1)


def test_throughput_counts_drops_that_end_after_the_warm_up():
    # Parts leave at 32 s, 68 s, 104 s and 140 s.
    assert cellwright.evaluate(one_machine(), warmup=32, duration=108).estimate.mean == pytest.approx(100)
    assert cellwright.evaluate(one_machine(), warmup=0, duration=36).estimate.mean == pytest.approx(100)
    assert cellwright.evaluate(one_machine(), warmup=0, duration=31).estimate.mean == 0
