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
from cellwright.cli.main import app
from cellwright.gantry.paper.settings import PaperSettings
from cellwright.learn.q_settings import DqnSettings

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


def test_without_a_safety_layer_it_learns_the_best_cycle(trained):
    found = cellwright.evaluate(CELL, trained, runs=8)
    assert found.estimate.mean == pytest.approx(100, abs=0.5)
    assert (found.policy, found.deadlocked_runs, found.research_only) == ("dqn with penalties", 0, True)
    assert "For research only" in str(found)


def test_deadlocks_are_reported(trained):
    weights = {name: np.zeros_like(array) for name, array in trained.controller.weights.items()}
    only_picks = replace(trained, controller=replace(trained.controller, weights=weights))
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


def test_a_study_leaves_out_improvements_that_change_the_layout(trained):
    names = [
        {finding.name for finding in cellwright.study(CELL, policy, **SHORT).variations}
        for policy in (trained, "pull")
    ]
    assert set() < names[0] < names[1]


def test_the_manual_lists_every_setting():
    page = (ROOT / "docs" / "paper.md").read_text(encoding="utf-8")
    assert [
        name for name in DqnSettings.model_fields | PaperSettings.model_fields if f"`{name}`" not in page
    ] == []
