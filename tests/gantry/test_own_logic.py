"""A priority table or a Python function as the controller."""

import json
import subprocess
import sys

import pytest
from gantry.cells import one_machine, seconds_a_part, trace

import cellwright
from cellwright.gantry.own_rule import Job, StationView

LOGIC = """\
def farthest(situation):
    return max(situation.jobs, key=lambda job: job.station == "Far", default=None)

def broken(situation):
    return 1 / 0
"""


def two_outputs(**keys):
    """A part takes 36 s by way of Out. Far is 2 s further each way, which makes 40 s."""
    cell = one_machine(**keys)
    cell["stations"].append({"name": "Far", "role": "output", "position": 12})
    return cell


def nearest(situation):
    return min(situation.jobs, key=lambda job: job.travel_s, default=None)


@pytest.fixture
def logic(tmp_path):
    (path := tmp_path / "logic.py").write_text(LOGIC, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("rows", "seconds"),
    [
        ([{"at": "Out"}, {"at": "Far"}], 36),
        ([{"at": "Far"}, {"at": "Out"}], 40),
        ([{"at": "Far", "action": "drop", "gantry": "g"}], 40),
        ([{"at": "Far", "action": "pick"}, {"at": "Out"}], 36),
    ],
)
def test_the_first_row_with_a_job_wins(rows, seconds):
    assert seconds_a_part(two_outputs(priorities=rows), "priorities") == pytest.approx(seconds, rel=1e-3)


def test_fetching_ahead_comes_last_whatever_its_row():
    cell = one_machine(gantry={"grippers": 2}, machine={"time": 0}, priorities=[{"at": "In"}])
    handled = [(row.event, row.station) for row in trace(cell, "priorities") if row.event in ("pick", "drop")]
    # After the swap a gripper is free and In has a part, but M is full.
    assert handled[3:6] == [("pick", "M"), ("drop", "M"), ("drop", "Out")]


def test_a_table_is_a_candidate_for_the_default_policy(rules_only):
    assert cellwright.evaluate(two_outputs(priorities=[{"at": "Out"}])).policy == "priorities"
    assert cellwright.evaluate(two_outputs(priorities=[{"at": "Far"}])).policy != "priorities"
    with pytest.raises(cellwright.InputError, match="no such file or built-in"):
        cellwright.evaluate(two_outputs(), "priorities")


def test_a_function_decides(logic):
    for policy, parts in ((nearest, 100), (f"{logic}:farthest", 90)):
        found = cellwright.evaluate(two_outputs(), policy, warmup=0, duration="1 h")
        assert (found.estimate.mean, found.fallback_share) == (parts, 0)


def test_a_function_sees_the_line_by_name():
    seen = {}

    def watching(situation):
        seen[situation.time_s] = situation.at, situation.holding, situation.stations["M"], situation.jobs
        return nearest(situation)

    cellwright.evaluate(one_machine(), watching, warmup=0, duration=30)
    assert seen[7] == ("M", (), StationView(1, 0, False), ())
    assert seen[25] == ("M", (), StationView(1, 1, False), (Job("pick", "M", "turn", "", 1, 0, 0, True),))
    assert seen[27][:3] == ("M", ("",), StationView(0, 0, False))


def test_a_function_may_name_a_place_to_wait():
    def waiting_at_the_input(situation):
        return nearest(situation) or "In"

    # The gantry is 2 s away when M finishes.
    assert seconds_a_part(one_machine(), waiting_at_the_input, hours=3.8) == pytest.approx(38, rel=5e-3)


def test_the_guard_keeps_an_idle_function_delivering():
    found = cellwright.evaluate(one_machine(), lambda situation: None, duration="2 h")
    assert found.estimate.mean > 0
    assert found.fallback_share > 0
    assert found.stalled_runs == 0


@pytest.mark.parametrize(
    ("source", "function", "message", "line"),
    [
        (LOGIC, "broken", "ZeroDivisionError", 5),
        (LOGIC, "farthes", "farthest", None),
        ("x = 1\ndef f(:\n", "f", "SyntaxError", 2),
        ("x = 1\n\nimport no_such_module\n", "f", "ModuleNotFoundError", 3),
        (None, "f", "no such file", None),
    ],
)
def test_a_fault_in_the_file_is_located(tmp_path, source, function, message, line):
    file = tmp_path / "mine.py"
    if source:
        file.write_text(source, encoding="utf-8")
    with pytest.raises(cellwright.InputError, match=message) as caught:
        cellwright.evaluate(one_machine(), f"{file}:{function}")
    assert [(problem.file, problem.line) for problem in caught.value.problems] == [(str(file), line)]


@pytest.mark.parametrize("answer", [0, "Nowhere", [], Job("pick", "Out", "", "", 0, 0, 0, True)])
def test_an_answer_that_means_nothing_is_refused(answer):
    def confused(situation):
        return answer

    with pytest.raises(cellwright.InputError, match=r"confused\(\) gave an answer that means nothing"):
        cellwright.evaluate(one_machine(), confused)


def test_the_command_takes_a_file_and_a_function(logic):
    (logic.parent / "cell.json").write_text(json.dumps(two_outputs()), encoding="utf-8")

    def run(policy):
        line = f"-m cellwright evaluate cell.json --warmup 0 --duration 1h --json --policy {policy}".split()
        return subprocess.run(
            [sys.executable, *line], capture_output=True, encoding="utf-8", cwd=logic.parent, check=False
        )

    found = json.loads(run("logic.py:farthest").stdout)
    assert (found["policy"], found["throughput_per_hour"]["mean"]) == ("farthest()", 90)
    failed = run("logic.py:broken")
    assert (failed.returncode, failed.stdout) == (2, "")
    assert "logic.py:5: the function broken() raised ZeroDivisionError" in failed.stderr
    assert "Traceback" not in failed.stderr


def test_optimize_reports_a_baseline_and_says_when_to_keep_it(logic, rules_only):
    for baseline, lead in ((nearest, 0), (f"{logic}:farthest", 10)):
        result = cellwright.optimize(two_outputs(), baseline=baseline, steps=1, warmup=0, duration="1 h")
        assert result["candidates"]["own"]["delivered_less_this"]["mean"] == lead
        assert result.policy.name != "own"
        assert ("Keep your own logic" in result.to_html()) == (lead == 0)
