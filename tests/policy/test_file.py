import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import cellwright
from cellwright import InputError, Policy
from cellwright.core.process import BuiltIn, Features
from cellwright.gantry.runs import FEATURES
from cellwright.policy.network import Network, best_rows, initial_weights

STORED = Path(__file__).parents[1] / "data" / "format-1" / "policy.safetensors"


def policy_for(cell, features=FEATURES):
    network = Network(initial_weights(features, np.random.default_rng(0)), features)
    return Policy(network, cellwright.load(cell).model_dump(mode="json"))


def test_network_and_rule_come_back_whole(model_1, tmp_path):
    policy = policy_for(model_1)
    policy.write(tmp_path / "a")
    replace(policy, controller=BuiltIn("fifo")).write(tmp_path / "b")
    network, rule = (cellwright.load_policy(tmp_path / name) for name in "ab")
    np.testing.assert_equal(dict(network.controller.weights), policy.controller.weights)
    assert cellwright.load(network.cell) == cellwright.load(model_1)
    assert rule.controller == BuiltIn("fifo")


def test_a_stored_policy_still_controls_its_cell():
    """Fails if a feature's meaning or the time scale changes."""
    policy = cellwright.load_policy(STORED)
    stored = json.loads(STORED.with_name("results.json").read_text(encoding="utf-8"))
    horizon = {"runs": stored["runs"], "duration": stored["duration_s"], "warmup": stored["warmup_s"]}
    found = cellwright.evaluate(policy.cell, policy, **horizon)
    assert found.estimate.mean == pytest.approx(stored["throughput_per_hour"]["mean"], rel=0.003)
    scale = found.subject.bench.simulator.process(1, 0).declaration.time_scale
    assert scale == pytest.approx(policy.training["time_scale_s"])


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-100],
        lambda content: content[:-4] + b"\x00\x00\x80\x3f",
        lambda content: b"kind: gantry\n",
        lambda content: safetensors.numpy.save({"other": np.ones(3)}),
        lambda content: content.replace(b'format_version\\":1', b'format_version\\":9'),
        lambda content: content.replace(b'"query"', b'"qqqqq"'),
    ],
)
def test_damaged_file_is_refused(model_1, tmp_path, damage):
    path = tmp_path / "policy.safetensors"
    policy_for(model_1).write(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"policy\.safetensors: "):
        cellwright.load_policy(path)


def test_policy_that_cannot_control_the_cell_is_refused_with_the_difference(model_1):
    with pytest.raises(InputError, match="kind assembly"):
        cellwright.evaluate(model_1, replace(policy_for(model_1), cell={"kind": "assembly"}))
    with pytest.raises(InputError, match="moon_phase"):
        cellwright.evaluate(model_1, policy_for(model_1, Features(("moon_phase",), FEATURES.row)))


def test_policy_with_fewer_features_runs_on_another_line_and_says_so(model_1, tmp_path):
    older = policy_for(model_1, Features(FEATURES.context[5:], FEATURES.row[::-2]))
    found = cellwright.evaluate(cellwright.example("model-2", tmp_path), older, runs=2)
    assert found["cell_differs_in"] == ["gantries", "route", "stations"]
    assert found.stalled_runs == 0


def test_near_ties_go_to_the_first_allowed_row():
    scores = np.array([[9.0, 1.0, 1.00005], [9.0, 1.0, 1.001]])
    assert list(best_rows(scores, np.array([[False, True, True]] * 2))) == [1, 2]
