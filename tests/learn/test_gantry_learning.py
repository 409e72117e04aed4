import json
from pathlib import Path

import pytest
from gantry.cells import one_machine

import cellwright

KNOWN = json.loads((Path(__file__).parents[1] / "data" / "one-robot.json").read_text(encoding="utf-8"))


def test_reaches_a_known_optimum_that_no_rule_does():
    case = next(case for case in KNOWN if case["name"] == "3m A0A1A3A2")
    result = cellwright.optimize(case["cell"], steps=1_500_000, start="scratch")
    assert result.policy.name == "learned"
    assert result.estimate.mean == pytest.approx(3600 / case["optimal_seconds_per_part"], rel=0.002)


def test_beats_the_best_rule_on_model_1_and_goes_on_from_a_policy(model_1):
    policy = cellwright.train(model_1, steps=2_000_000, start="scratch").policy
    learned, rule = (cellwright.evaluate(model_1, each).estimate for each in (policy, "swap"))
    assert learned.ci95[0] > rule.ci95[1]
    assert cellwright.train(model_1, steps=1, start=policy).curve[-1].score.mean > 100


def test_a_slower_line_trains_to_the_same_policy():
    def slowed(factor):  # a power of two, so that no rounding differs
        machine = {"time": 18 * factor, "mtbf": 270 * factor, "mttr": 30 * factor}
        handling = {"pick": 2 * factor, "drop": 3 * factor}
        return one_machine(machine, {"speed": 2 / factor, "grippers": 2}, handling=handling)

    def throughput(factor):
        policy = cellwright.train(slowed(factor), steps=500_000, start="scratch").policy
        return cellwright.evaluate(
            slowed(factor), policy, runs=8, warmup=0, duration=7200 * factor
        ).estimate.mean

    assert 32 * throughput(32) == pytest.approx(throughput(1), rel=0.005)
