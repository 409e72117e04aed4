"""A station through the command and the library, as a user meets it."""

import json
import os
import subprocess
import sys

import pytest
from twins import assembly_checker as checker
from twins.assembly_cells import cell, person, pump, task, untrained

import cellwright
from cellwright.assembly.script import steady

# Ann must do the seal, and the cover comes last: at best 10 s for all else, then 4 s.
STEADY = cell(
    [
        task("seal", {"ann": 4}),
        task("housing", {"ann": 7, "arm": 10}),
        task("rotor", {"ann": 5, "arm": 12}),
        task("cover", {"ann": 6, "arm": 4}, "seal", "housing", "rotor"),
    ]
)


def run(*arguments, **environment):
    line = [sys.executable, "-m", "cellwright", *map(str, arguments)]
    environment = os.environ | {"PYTHONUTF8": "1"} | environment
    done = subprocess.run(line, capture_output=True, encoding="utf-8", env=environment, check=False)
    assert done.returncode == 0, done.stderr
    return done


def saved(data, folder):
    (folder / "cell.yaml").write_text(json.dumps(data), encoding="utf-8")
    return folder / "cell.yaml"


@pytest.fixture(scope="module")
def optimized(tmp_path_factory):
    folder = tmp_path_factory.mktemp("steady")
    return folder / "out", json.loads(
        run("optimize", saved(STEADY, folder), "--out", folder / "out", "--json").stdout
    )


def test_without_spreads_optimize_gives_the_optimum_and_its_plan(optimized):
    folder, found = optimized
    assert (found["cycle_time_s"]["mean"], found["lower_bound_s"], found["gap"]) == (14, 14, 0)
    assert (found["policy"], found["training"]) == ("fixed", None)
    rows = [
        checker.Row(step["start_s"], step["end_s"], step["task"], step["by"]) for step in found["schedule"]
    ]
    assert checker.check(STEADY, rows) == []
    assert cellwright.evaluate(STEADY | {"tasks": STEADY["tasks"][::-1]}, folder).values.tolist() == [14]


def with_task(changed):
    others = [each for each in STEADY["tasks"] if each["name"] != changed["name"]]
    return STEADY | {"tasks": [*others, changed]}


def test_a_saved_plan_is_kept_even_when_it_is_no_longer_the_best(optimized):
    found = cellwright.evaluate(with_task(task("housing", {"ann": 7, "arm": 50})), optimized[0])
    assert (found.values.tolist(), found.cell_differs_in) == ([54], ["tasks"])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (with_task(task("label", {"ann": 1})), "lacks tasks of this cell.*label"),
        (STEADY | {"tasks": STEADY["tasks"][:3]}, "a task that this cell lacks.*cover"),
        (with_task(task("housing", {"ann": 7})), "way of doing housing that this cell lacks.*arm"),
        (
            STEADY
            | {
                "tasks": [task("seal", {"ann": 4}, "cover"), *STEADY["tasks"][1:3], task("cover", {"arm": 4})]
            },
            "seal before.*cover",
        ),
        (with_task(task("housing", {"ann": 7, "arm": 10}, same_worker=["rotor"])), "same worker.*housing"),
    ],
)
def test_a_plan_is_refused_on_a_cell_that_it_does_not_fit(optimized, data, message):
    with pytest.raises(cellwright.InputError, match=message):
        cellwright.evaluate(data, optimized[0])


def test_a_network_goes_by_the_names_of_tasks(tmp_path):
    data, file = pump(person()), tmp_path / "policy.safetensors"
    subject, cycles = cellwright.check(data), set()
    for seed in range(4):
        cellwright.Policy(untrained(subject.bench, seed), subject.cell.model_dump(mode="json")).write(file)
        own = cellwright.evaluate(data, file).values[0]
        assert cellwright.evaluate(data | {"tasks": data["tasks"][::-1]}, file).values[0] == own
        cycles.add(own)
    assert len(cycles) > 1
    with pytest.raises(cellwright.InputError, match=r"not in this cell.*shaft"):
        cellwright.evaluate(cell([task("a", {"ann": 1, "arm": 2}), task("b", {"ann": 1})]), file)


def test_evaluate_prints_the_figures_of_its_trace(tmp_path):
    data, trace = pump(), tmp_path / "trace.csv"
    found = json.loads(
        run("evaluate", saved(data, tmp_path), "--runs", 21, "--trace", trace, "--json").stdout
    )
    runs = checker.read(trace.read_text(encoding="utf-8").splitlines())
    cycles, figure = sorted(checker.finishes(rows, 1)[0] for rows in runs.values()), found["cycle_time_s"]
    assert list(runs) == list(range(21))
    assert not any(checker.check(data, rows) for rows in runs.values())
    assert (figure["mean"], figure["p95"]) == pytest.approx((sum(cycles) / 21, cycles[19]))
    assert figure["ci95"][0] < figure["mean"] < figure["ci95"][1]
    assert 0.7 * figure["mean"] < found["lower_bound_s"] <= figure["mean"]


@pytest.mark.parametrize("data", [pump(), STEADY])
def test_check_leaves_the_compilers_alone(data, tmp_path):
    done = run("check", saved(data, tmp_path), PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"jax", "numba"}


def test_a_short_training_serves_each_operator_of_the_thesis_best(tmp_path):
    file = cellwright.example("thesis-station", tmp_path)
    bench, network = cellwright.check(file).bench, cellwright.train(file, steps=300_000).policy.controller
    best = [  # whether the robot presents each of the four boxes, and its speed in the last step
        ([True, True, False, False], "slow"),
        ([False, False, True, True], "fast"),
        ([True, True, True, True], "fast"),
    ]
    for sort, expected in enumerate(best):
        ways = [
            bench.work.ways[step.way]
            for step in bench.simulator.steps(network, steady(bench.people, 1, sort))[0]
        ]
        assert (["robot" in way.by for way in ways[1:5]], ways[5].speed) == expected
