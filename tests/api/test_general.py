"""The pretrained policy as default, candidate and start. Of its skill, only that it beats swap counts."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from gantry.cells import one_machine

import cellwright
from cellwright.analysis.trial import Trial
from cellwright.api import controllers, optimization
from cellwright.api.start import start_of
from cellwright.core.outcome import Horizon
from cellwright.core.process import BuiltIn
from cellwright.gantry.kind import GANTRY
from cellwright.policy.network import Network

SHORT = {"runs": 8, "warmup": 0, "duration": "1 h"}
SLOWER = {"variations": {"Slower": {"scale": "speed", "by": 0.9}}}


@pytest.fixture
def poor_general(monkeypatch):
    """With no weights it takes the first row allowed, which is to wait unless it can pick or drop."""
    shipped = cellwright.load_policy(GANTRY.general)
    zeros = {name: np.zeros_like(array) for name, array in shipped.controller.weights.items()}
    poor = replace(shipped, controller=Network(zeros, shipped.controller.features))
    monkeypatch.setattr(controllers, "general", lambda subject: poor)


def has_shipped_weights(policy):
    shipped = cellwright.load_policy(GANTRY.general).controller.weights
    return all(np.array_equal(array, policy.controller.weights[name]) for name, array in shipped.items())


def test_it_is_the_default_and_beats_swap_on_model_1(model_1):
    found, named, swap = (cellwright.evaluate(model_1, p, **SHORT) for p in (None, "General", "swap"))
    assert (found.policy, found.cell_differs_in) == ("general", [])
    assert found.to_dict() == named.to_dict()
    assert found.less(swap).ci95[0] > 0
    result = cellwright.study(model_1, vary=SLOWER, **SHORT)
    assert result.base.evaluation.to_dict() == found.to_dict()
    assert "general or its own best rule" in result.to_html()


def test_a_rule_that_is_clearly_better_takes_its_place(model_1, poor_general):
    assert cellwright.evaluate(model_1, **SHORT).policy == "swap"
    result = cellwright.study(model_1, vary=SLOWER, **SHORT)
    assert [finding.evaluation.policy for finding in result.findings] == ["swap", "swap"]


@pytest.mark.parametrize(("base_is_beaten", "expected"), [(False, "general"), (True, "swap")])
def test_in_doubt_a_variation_keeps_to_the_choice_of_the_base(model_1, monkeypatch, base_is_beaten, expected):
    verdicts = iter([base_is_beaten, False])
    monkeypatch.setattr(Trial, "is_clearly_better", lambda *_: next(verdicts))
    result = cellwright.study(model_1, vary=SLOWER, **SHORT)
    assert [finding.evaluation.policy for finding in result.findings] == [expected] * 2


@pytest.mark.parametrize("time", [18, {"exponential": 18}])
def test_an_equal_is_not_clearly_better(time):
    bench = cellwright.check(one_machine({"time": time}, {"grippers": 2})).bench
    trial, swap, random = Trial(bench, GANTRY.metric, 0, Horizon(0, 600)), BuiltIn("swap"), BuiltIn("random")
    assert trial.is_clearly_better(swap, random)
    assert not trial.is_clearly_better(random, swap)
    assert not trial.is_clearly_better(swap, swap)


def test_training_that_only_does_harm_hands_back_its_start(model_1, poor_general, monkeypatch, tmp_path):
    from cellwright.learn import budget, methods

    harmed = budget.Checkpoint(controllers.general(None).controller, 1000, 1.0, 1.0)
    monkeypatch.setattr(methods, "learn", lambda *_: iter([harmed]))
    result = cellwright.train(model_1, tmp_path / "policy", steps=1000, start=GANTRY.general)
    assert [point["steps"] for point in result["curve"]] == [0, 1000]
    assert (result["kept_steps"], result["start"]) == (0, "given")
    assert has_shipped_weights(cellwright.load_policy(tmp_path / "policy"))
    assert "kept as it was" in str(result)


def test_training_starts_from_it_unless_told_otherwise(model_1):
    usual, fresh = (cellwright.train(model_1, steps=1, start=start) for start in (None, "Scratch"))
    assert (usual.policy.training["start"], usual.curve[0].steps) == ("general", 0)
    assert (fresh.policy.training["start"], len(fresh.curve)) == ("scratch", 1)
    assert fresh.score.mean < usual.curve[0].score.mean


def test_optimize_delivers_a_rule_that_beats_both_networks(model_1, poor_general):
    result = cellwright.optimize(model_1, steps=1, start="scratch", baseline="general", **SHORT)
    assert result.policy.name == result.best_rule == "swap"
    assert set(result["candidates"]) == {"learned", "general", "swap", "pull", "nearest", "fifo"}
    assert "Neither training nor" in str(result)
    assert "With no training" in str(result)


def test_optimize_never_loses_the_policy_given(model_1, poor_general, monkeypatch, tmp_path):
    """The checkpoints' short runs are made to prefer a policy that is far worse."""
    judged = optimization.checkpoints

    def misjudged(subject, *rest):
        first = next(judged(subject, *rest))
        yield first
        how = {**first.policy.training, "steps": 1000}
        yield replace(first, policy=replace(controllers.general(subject), training=how))

    monkeypatch.setattr(optimization, "checkpoints", misjudged)
    out = tmp_path / "private-folder"
    out.mkdir()
    cellwright.load_policy(GANTRY.general).write(out / "policy.safetensors")
    result = cellwright.optimize(model_1, out, steps=1, start=out, overwrite=True, **SHORT)
    assert (result["policy"], result["training"]["start"]) == ("start", "given")
    assert result["candidates"]["learned"]["delivered_less_this"]["ci95"][0] > 0
    assert has_shipped_weights(cellwright.load_policy(out))
    verdict = "Neither training nor the pretrained general policy beat the policy given, so that is delivered"
    assert verdict in " ".join(str(result).split())
    assert verdict in (out / "report.html").read_text(encoding="utf-8")
    assert [file.name for file in out.iterdir() if b"private-folder" in file.read_bytes()] == []


@pytest.mark.parametrize("word", ["general", "scratch"])
def test_a_path_is_a_file_and_a_bare_word_is_built_in(model_1, poor_general, monkeypatch, tmp_path, word):
    monkeypatch.chdir(tmp_path)
    subject, policy = cellwright.check(model_1), cellwright.load_policy(GANTRY.general)
    policy.write(word)
    assert start_of(subject, word).name == word
    for given in (Path(word), f"./{word}", policy):
        start = start_of(subject, given)
        assert start.name == "given"
        assert has_shipped_weights(replace(policy, controller=start.network))


def test_a_station_has_none(tmp_path):
    station = cellwright.example("gearbox", tmp_path)
    with pytest.raises(cellwright.InputError, match="no pretrained policy for assembly cells"):
        cellwright.evaluate(station, "general")
    with pytest.raises(cellwright.InputError, match="no pretrained policy for assembly cells"):
        cellwright.optimize(station, start="general")
