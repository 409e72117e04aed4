"""The command, as a user runs it."""

import json
import os
import subprocess
import sys

import pytest
from twins import checker

import cellwright


def run(*arguments, cwd=None, **environment):
    line = [sys.executable, "-m", "cellwright", *map(str, arguments)]
    environment = os.environ | {"PYTHONUTF8": "1"} | environment
    return subprocess.run(line, capture_output=True, encoding="utf-8", cwd=cwd, env=environment, check=False)


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["--help"], {"jax", "numba", "numpy"}),
        (["example"], {"jax", "numba"}),
        (["check", "model-1.yaml"], {"jax", "numba"}),
        (["evaluate", "model-1.yaml"], {"jax"}),
    ],
)
def test_light_commands_leave_heavy_libraries_alone(model_1, arguments, absent):
    done = run(*arguments, cwd=model_1.parent, PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "typer" in imported
    assert not imported & absent


def test_example_never_replaces_an_edited_file_unasked(tmp_path):
    assert run("example", "one-gantry", cwd=tmp_path).returncode == 0
    assert "Bottleneck" in run("check", tmp_path / "one-gantry.yaml").stdout
    (tmp_path / "one-gantry.yaml").write_bytes(b"mine")
    assert run("example", "one-gantry", cwd=tmp_path).returncode == 2
    assert (tmp_path / "one-gantry.yaml").read_bytes() == b"mine"


def test_evaluate_prints_json_and_writes_a_valid_trace(model_1, tmp_path):
    trace = tmp_path / "trace.csv"
    done = run(
        "evaluate", model_1, "--runs", 3, "--warmup", "10min", "--duration", "1h", "--trace", trace, "--json"
    )
    found = json.loads(done.stdout)
    assert checker.check_file(cellwright.load(model_1).model_dump(mode="json"), trace, 4200) == []
    rows = [line.split(",") for line in trace.read_text(encoding="utf-8").splitlines()]
    delivered = sum(row[4:6] == ["drop", "Out"] and 600 < float(row[2]) <= 4200 for row in rows)
    assert found["throughput_per_hour"]["mean"] == pytest.approx(delivered / 3)
    assert (found["policy"], found["stalled_runs"]) == ("general", 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "nowhere.yaml"], "no such file"),
        (["evaluate", "model-1.yaml", "--policy", "swop"], "general, swap, pull"),
        (["optimize", "model-1.yaml", "--out", "o", "--from", "swap"], "or scratch"),
        (["evaluate", "model-1.yaml", "--policy", "model-1.yaml"], "not a policy file"),
        (["evaluate", "model-1.yaml", "--runs", "0"], "runs"),
        (["evaluate", "model-1.yaml", "--duration", "3 kg"], "3 kg"),
        (["evaluate", "model-1.yaml", "--trace", "model-1.yaml", "--force"], "cell file itself"),
        (["train", "model-1.yaml", "--out", "p", "--time", "1s", "--steps", "5"], "only one"),
        (["optimize", "model-1.yaml", "--out", "model-1.yaml"], "cannot write"),
    ],
)
def test_bad_input_gets_status_2_and_no_traceback(model_1, arguments, message):
    done = run(*arguments, cwd=model_1.parent)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_names_are_printed_as_they_are(model_1, tmp_path):
    cell = tmp_path / "cell.yaml"
    cell.write_bytes(model_1.read_bytes().replace(b"name: A,", 'name: "[red]旋:fire:",'.encode()))
    assert "[red]旋:fire:" in run("check", cell).stdout
    assert "[red]\\u65cb:fire:" in run("check", cell, PYTHONIOENCODING="ascii").stdout


def test_optimize_delivers_the_general_policy_when_training_is_too_short(model_1, tmp_path):
    line = ("optimize", model_1, "--out", tmp_path, "--steps", 1, "--from", "scratch", "--seed", 5, "--json")
    printed = json.loads(run(*line).stdout)
    assert printed == json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    assert (printed["policy"], printed["best_rule"]) == ("general", "swap")
    assert printed["training"]["start"] == "scratch"
    assert cellwright.load_policy(tmp_path).cell == cellwright.load(model_1).model_dump(mode="json")
    assert "Training did not beat" in (tmp_path / "report.html").read_text(encoding="utf-8")
    again = cellwright.evaluate(model_1, tmp_path / "policy.safetensors", seed=5).to_dict()
    assert again.items() <= printed.items()
    assert run(*line).returncode == 2


def test_training_repeats_whatever_the_thread_count(model_1, tmp_path):
    for threads in "13":
        limits = dict.fromkeys(("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), threads)
        line = ("train", model_1, "--out", tmp_path / threads, "--steps", 50_000, "--from", "scratch")
        assert run(*line, **limits).returncode == 0
    assert (tmp_path / "1").read_bytes() == (tmp_path / "3").read_bytes()


def test_an_interrupted_optimize_leaves_a_whole_policy_and_any_earlier_one(model_1, tmp_path):
    def interrupt(task, share):
        if task == "Training":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cellwright.optimize(model_1, tmp_path, progress=interrupt)
    assert cellwright.load_policy(tmp_path).name == "general"
    (tmp_path / "policy.safetensors").write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt):
        cellwright.optimize(model_1, tmp_path, overwrite=True, progress=interrupt)
    assert (tmp_path / "policy.safetensors").read_bytes() == b"earlier"
    assert cellwright.load_policy(tmp_path / "unfinished.safetensors").name == "general"
