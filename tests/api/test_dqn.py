"""The method dqn, as a user meets it."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from gantry.cells import one_machine
from typer.testing import CliRunner

import cellwright
from cellwright import InputError
from cellwright.api.dqn import Dqn
from cellwright.cli.main import app
from cellwright.gantry.paper.settings import PaperSettings
from cellwright.gantry.paper.view import PaperView
from cellwright.learn.q_settings import DqnSettings
from cellwright.policy.agents import Agents, initial_weights
from cellwright.policy.file import Policy

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests" / "data" / "format-1" / "agents.safetensors"  # for model I, with penalties
SHORT = {"runs": 2, "duration": 600, "warmup": 0}
CELL = one_machine({"time": {"uniform": [17, 19]}})


def train(**arguments):
    return cellwright.train(CELL, method="dqn", **arguments)


@pytest.fixture(scope="module")
def trained():
    quick = {
        "discount": 0.98,
        "episode": 200,
        "target_every": 10,
        "learning_rate": 0.01,
        "exploration_end": 0.1,
    }
    return train(steps=100_000, settings=quick | {"layers": 32, "penalties": True}).policy


@pytest.fixture(scope="module")
def only_picks():
    """Agents with no weights and no safety layer take the first action for ever."""
    subject = cellwright.check(CELL)
    view = PaperView(subject.bench)
    declared = view.process(PaperSettings(), 1, 0).declaration
    widths = (len(declared.features.context), declared.rows)
    weights = {
        name: 0 * array for name, array in initial_weights(1, widths, np.random.default_rng(0)).items()
    }
    return Policy(Agents(weights, "relu", view.layout, True), subject.cell.model_dump(mode="json"))


def test_without_a_safety_layer_it_learns_the_best_cycle(trained):
    found = cellwright.evaluate(CELL, trained, runs=8)
    assert found.estimate.mean == pytest.approx(100, abs=0.5)
    assert (found.policy, found.deadlocked_runs, found.research_only) == ("dqn with penalties", 0, True)
    assert "For research only" in str(found)


def test_deadlocks_are_reported(only_picks):
    assert cellwright.evaluate(CELL, only_picks, **SHORT).deadlocked_runs == 2
    guarded = replace(only_picks, controller=replace(only_picks.controller, unguarded=False))
    found = cellwright.evaluate(CELL, guarded, **SHORT)
    assert (found.policy, found.deadlocked_runs, found.research_only) == ("dqn", 0, False)


def test_the_command_goes_on_from_a_file_repeatably_and_records_its_settings(trained, tmp_path):
    cell, first, out = (str(tmp_path / name) for name in ("cell.json", "first", "out"))
    Path(cell).write_text(json.dumps(CELL), encoding="utf-8")
    trained.write(first)
    line = ["train", cell, "--out", out, "--method", "dqn", "--steps", "1", "--from", first, "--json"]
    printed = json.loads(CliRunner().invoke(app, [*line, "--set", "episode=10 min"]).stdout)
    assert (printed["method"], printed["deadlocked_runs"], printed["research_only"]) == ("dqn", 0, True)
    written, again = (
        cellwright.load_policy(out),
        train(steps=1, start=first, settings={"episode": 600}).policy,
    )
    np.testing.assert_equal(dict(written.controller.weights), dict(again.controller.weights))
    assert written.training["steps"] > 0
    assert written.training["start"] == printed["start"] == "given"
    recorded = written.training["settings"]
    assert (recorded["episode"], recorded["layers"], recorded["exploration_start"]) == (600, [32], 0.1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"settings": {"discuont": 0.9}}, "settings.discuont: unknown key. Did you mean discount"),
        ({"settings": {"penalty": True}}, "Did you mean penalties"),
        ({"settings": {"discount": "nan"}}, "settings.discount"),
        ({"settings": {"layers": "64,0"}}, "settings.layers"),
        ({"settings": {"episodes": 5}, "steps": 5}, "Give only one"),
        ({"start": "swap"}, "only from a policy of its own"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        train(**arguments)


def test_methods_do_not_mix(trained):
    with pytest.raises(InputError, match="only the method dqn has settings"):
        cellwright.train(CELL, settings={"discount": 0.9})
    with pytest.raises(InputError, match="--method dqn"):
        cellwright.train(CELL, start=trained)
    with pytest.raises(InputError, match=r"settings\.layers"):
        train(start=trained, settings={"layers": 16})


def test_cells_that_the_state_cannot_describe_are_refused(tmp_path):
    for cell, message in (
        (one_machine({"batch": 2}), r"batches \(\[M\]\)"),
        (one_machine({"position": 0}), "one position"),
        (one_machine(gantry={"mtbf": 900, "mttr": 9}), "gantries that fail"),
        (cellwright.example("crankshaft", tmp_path), "other than machines"),
        (cellwright.example("gearbox", tmp_path), "no state for assembly cells"),
    ):
        with pytest.raises(InputError, match=message):
            cellwright.train(cell, method="dqn")


def test_agents_are_tied_to_their_layout_but_not_to_its_times():
    cell = cellwright.load_policy(STORED).cell
    cell["gantries"][0]["speed"], cell["stations"][1]["position"], cell["stations"][2]["time"] = 1.5, 2, 25
    assert cellwright.evaluate(cell, STORED, **SHORT).cell_differs_in == ["gantries", "stations"]
    cell["gantries"][1]["reach"] = ["D", "Out"]
    with pytest.raises(InputError, match=r"tied to the reaches .*g2: C, D, E.* this cell has .*g2: D, E"):
        cellwright.evaluate(cell, STORED)
    with pytest.raises(InputError, match=r"tied to the stations .* this cell has .In \(input\), M \(turn\)"):
        cellwright.evaluate(CELL, STORED)


def test_stored_agents_still_control_their_cell_and_need_no_jax():
    """Fails if the state or the actions change their meaning."""
    program = (
        "import sys, cellwright; policy = cellwright.load_policy(sys.argv[1]);"
        "found = cellwright.evaluate(policy.cell, policy, runs=8, duration=3600, warmup=0);"
        "print(found.to_json()); assert 'jax' not in sys.modules"
    )
    found = json.loads(
        subprocess.run([sys.executable, "-c", program, STORED], capture_output=True, check=True).stdout
    )
    stored = json.loads(STORED.with_suffix(".json").read_text(encoding="utf-8"))
    assert found["throughput_per_hour"]["mean"] == pytest.approx(
        stored["throughput_per_hour"]["mean"], rel=0.003
    )
    assert found["research_only"]


def test_a_study_leaves_out_improvements_that_change_the_layout_and_says_so(only_picks):
    tied, free = (cellwright.study(CELL, policy, **SHORT) for policy in (only_picks, "pull"))
    tried, usual = ({finding.name for finding in each.variations} for each in (tied, free))
    assert set() < tried < usual
    assert (set(tied["left_out"]), free["left_out"]) == (usual - tried, [])
    assert f"not tried on “{tied['left_out'][0]}”" in " ".join(str(tied).split())


def test_optimize_shows_that_a_baseline_deadlocks(only_picks, monkeypatch):
    monkeypatch.setattr("cellwright.learn.methods.learn", lambda *_: iter(()))
    result = cellwright.optimize(CELL, steps=1, baseline=only_picks, **SHORT)
    own = result["candidates"]["own"]
    assert (own["research_only"], own["deadlocked_runs"], own["stalled_runs"]) == (True, 2, 2)
    assert "for research only; 2 of 2 runs deadlocked" in result.to_html()


@pytest.mark.parametrize(("episodes", "instances"), [(1, 1), (125, 8), (140, 9), (1920, 128), (2500, 128)])
def test_a_small_budget_has_fewer_instances(monkeypatch, episodes, instances):
    asked = []
    monkeypatch.setattr(PaperView, "process", lambda _, settings, count, seed: asked.append(count))
    monkeypatch.setattr("cellwright.learn.dqn.learn", lambda *_: ())
    list(Dqn(cellwright.check(CELL), None, {"episodes": episodes}, None).learn(0))
    assert asked == [instances]


@pytest.mark.parametrize("episode", [1, 2])
def test_an_episode_without_a_decision_is_refused(episode):
    with pytest.raises(InputError, match=r"settings\.episode.*longer than the decision_delay of 2"):
        cellwright.train(CELL | {"decision_delay": "2 s"}, method="dqn", settings={"episode": episode})


@pytest.mark.parametrize("text", ["99%", "0,99", 0.99])
def test_rates_are_written_like_any_share(text):
    settings = DqnSettings(discount=text, learning_rate=text)
    assert settings.discount == settings.learning_rate == 0.99


@pytest.mark.parametrize("kept", [[0], [0, 1, 1]])
def test_a_file_with_the_wrong_number_of_agents_is_refused(kept, tmp_path):
    policy = cellwright.load_policy(STORED)
    weights = {name: array[kept] for name, array in policy.controller.weights.items()}
    replace(policy, controller=replace(policy.controller, weights=weights)).write(tmp_path / "agents")
    with pytest.raises(InputError, match=f"needs 2 agents, and it holds {len(kept)}"):
        cellwright.evaluate(policy.cell, tmp_path / "agents")


def test_damaged_settings_in_a_file_are_refused():
    policy = replace(cellwright.load_policy(STORED), training={"settings": [1]})
    with pytest.raises(InputError, match="damaged settings"):
        cellwright.train(policy.cell, method="dqn", start=policy)


def test_the_manual_lists_every_setting():
    page = (ROOT / "docs" / "paper.md").read_text(encoding="utf-8")
    assert [
        name for name in DqnSettings.model_fields | PaperSettings.model_fields if f"`{name}`" not in page
    ] == []
