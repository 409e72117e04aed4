"""The shipped policy, the kernel that runs it, and the process that it was trained on."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from twins import layouts

import cellwright
from cellwright.core.outcome import Horizon
from cellwright.core.process import Status
from cellwright.gantry.generator import generate
from cellwright.gantry.kind import GANTRY
from cellwright.gantry.process import MixedProcess

GENERAL = cellwright.load_policy(GANTRY.general)
AS_IN_THE_PAPER = {"runs": 100, "warmup": 0, "duration": "2 h"}


def test_the_file_is_small():
    assert GANTRY.general.stat().st_size < 1_000_000


@pytest.mark.parametrize(("name", "prototype"), [("model-1", 128.1), ("model-2", 119.4)])
def test_it_matches_the_prototype_on_the_papers_lines(name, prototype, tmp_path):
    found = cellwright.evaluate(cellwright.example(name, tmp_path), "general", **AS_IN_THE_PAPER)
    assert found.estimate.mean > prototype
    assert (found.stalled_runs, found.fallback_share < 0.01) == (0, True)


def test_a_mirrored_line_does_as_well(model_1):
    data = cellwright.load(model_1).model_dump(mode="json")
    stations = [station | {"position": -station["position"]} for station in data["stations"]]
    gantries = [gantry | {"reach": gantry["reach"][::-1]} for gantry in data["gantries"][::-1]]
    mirrored = data | {"stations": stations, "gantries": gantries}
    usual, other = (cellwright.evaluate(cell, "general", **AS_IN_THE_PAPER) for cell in (data, mirrored))
    assert other.estimate.mean == pytest.approx(usual.estimate.mean, rel=0.015)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("make", [layouts.generate, layouts.generate_real])
def test_the_kernel_chooses_as_numpy_does(make, seed):
    simulator = cellwright.check(make(seed)).bench.simulator
    horizon = Horizon(0, 2 * float(simulator.lines[0]["lone_passage"]))
    in_python = SimpleNamespace(choose=GENERAL.controller.choose)
    assert simulator.trace(GENERAL.controller, 0, 0, horizon) == simulator.trace(in_python, 0, 0, horizon)


def test_scores_that_are_not_numbers_are_refused(model_1):
    network = GENERAL.controller
    huge = replace(network, weights={name: 1e30 * array for name, array in network.weights.items()})
    with pytest.raises(cellwright.InputError, match="not numbers"):
        cellwright.evaluate(model_1, replace(GENERAL, controller=huge), runs=2)


def test_mixed_lines_earn_nothing_on_average_under_a_steady_policy():
    """Their cycles differ widely, so only a rate and a clock for each line can cancel."""
    lines = np.concatenate([cellwright.check(generate(seed, 1)).bench.simulator.lines for seed in range(4)])
    assert lines["cycle"].max() > 2 * lines["cycle"].min()
    process, endings = MixedProcess(lines, 64, 0), []
    while len(endings) < 300:
        asked = process.ready()
        over = asked.status == Status.TRUNCATED
        endings += zip(asked.reward[over], asked.clock[over], strict=True)
        process.act(asked.instance, (asked.keys == asked.advice[:, None]).argmax(axis=1))
    rewards, cycles = np.array(endings[150:]).T
    assert 60 < cycles.mean() < 300
    assert abs(rewards).sum() < 0.08 * cycles.sum()
