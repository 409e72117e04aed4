"""`fit` against logs that are drawn here, with plain NumPy, from known parameters."""

import csv
import json

import numpy as np
import pytest
from threadpoolctl import threadpool_limits
from typer.testing import CliRunner

import cellwright
from cellwright import InputError
from cellwright.assembly.fitting.mixed import PACE, RUN, SKILL, Model
from cellwright.cli.main import app

MEANS = np.array([10.0, 20, 30, 15, 25, 40, 12, 18])
NAMES = [f"t{number}" for number in range(len(MEANS))]
WORKERS = [{"name": "operator", "type": "human"}, {"name": "robot", "type": "robot"}]
BARE = {"kind": "assembly", "workers": WORKERS}
HEAD = "kind: assembly\nworkers:\n  - {name: operator, type: human}\n  - {name: robot, type: robot}\n"


def lognormal(rng, spread, size):
    return np.exp(spread * rng.standard_normal(size) - np.square(spread) / 2)


def drawn(people, runs, pace=0.25, task=0.15, seed=0):
    """[people, runs, tasks] seconds."""
    rng = np.random.default_rng(seed)
    return MEANS * lognormal(rng, pace, (people, 1, 1)) * lognormal(rng, task, (people, runs, len(MEANS)))


def rows_of(seconds):
    return [(f"Zed{p}", r + 1, NAMES[t], x) for (p, r, t), x in np.ndenumerate(seconds) if np.isfinite(x)]


@pytest.fixture
def log(tmp_path):
    def write(rows, header="operator,run,task,duration"):
        with (tmp_path / "log.csv").open("w", newline="", encoding="utf-8") as file:
            rows = rows_of(rows) if isinstance(rows, np.ndarray) else rows
            csv.writer(file).writerows([header.split(","), *rows])
        return tmp_path / "log.csv"

    return write


@pytest.fixture
def cell_file(tmp_path):
    def write(text):
        (tmp_path / "cell.yaml").write_text(text, encoding="utf-8")
        return tmp_path / "cell.yaml"

    return write


def times(result, by="operator"):
    return np.array([task.time[by].mean for task in result.cell.tasks])


def covers(found, truth):
    return found["ci95"][0] <= truth <= found["ci95"][1]


def with_tasks(**keys):
    return BARE | {"tasks": [{"name": name} | keys.get(name, {}) for name in NAMES]}


@threadpool_limits.wrap(limits=1)  # threads crawl on a busy machine
def test_the_mixed_model_agrees_with_dense_algebra():
    rng = np.random.default_rng(0)
    person, count, way = np.indices((9, 4, 6)).reshape(3, -1)[:, rng.random(216) < 0.7]
    run, group, weight = np.unique(person * 4 + count, return_inverse=True)[1], way % 3, 1.0 + way % 2
    values = rng.normal(size=len(way)) + rng.normal(size=9)[person] + rng.normal(size=36)[run]
    values += rng.normal(size=(9, 3))[person, group]
    model = Model(values, weight, way, person, run, group, np.array([PACE, SKILL, SKILL]), np.log1p(count))
    found = model.solve([PACE, RUN, SKILL])

    design, same_person = np.column_stack([np.eye(6)[way], np.log1p(count)]), person[:, None] == person
    parts = [same_person, run[:, None] == run, same_person & (group[:, None] == group) & (group > 0)]

    def dense(ratios):
        precision = np.linalg.inv(np.diag(1 / weight) + np.tensordot(ratios, parts, 1))
        gram = design.T @ precision @ design
        fixed = np.linalg.solve(gram, design.T @ precision @ values)
        left = values - design @ fixed
        fit = (len(way) - 7) * np.log(left @ precision @ left)
        return fit + np.linalg.slogdet(gram)[1] - np.linalg.slogdet(precision)[1], fixed

    deviance, fixed = dense(found.ratios[:3])
    assert found.fixed == pytest.approx(fixed)
    assert all(
        dense(found.ratios[:3] * (1 + step))[0] > deviance for step in [*np.eye(3) / 20, *np.eye(3) / -20]
    )


def test_known_parameters_come_back_and_nothing_is_invented(log):
    result = cellwright.fit(BARE, log(drawn(150, 3)))
    operator = result.cell.workers[0]
    assert operator.pace_spread == pytest.approx(0.25, abs=0.035) and covers(result.pace_spread, 0.25)
    assert operator.task_spread == pytest.approx(0.15, abs=0.005) and covers(result.task_spread, 0.15)
    assert times(result) == pytest.approx(MEANS, rel=0.05)
    assert result.cell.profiles is None and not result.own_spreads and not result.outliers
    assert not result.learning["applied"] and covers(result.learning["exponent"], 0)
    after_three = next(check for check in result.held_out["checks"] if check["after"] == 3)
    assert after_three["error_s"] < 0.6 * after_three["population_error_s"]


def test_times_are_means_and_not_medians(log):
    seconds = drawn(8, 5, pace=0.5, task=0.6)
    assert times(cellwright.fit(BARE, log(seconds))) == pytest.approx(seconds.mean(axis=(0, 1)), rel=0.005)


def test_a_task_that_only_slow_people_did_is_not_taken_for_a_long_one(log):
    paces = np.exp(np.linspace(-0.5, 0.5, 10))
    seconds = drawn(10, 8, pace=0, task=0.05) * (paces / paces.mean())[:, None, None]
    seconds[:7, :, 0] = np.nan
    seconds[:5, 2:] = np.nan  # and the quick ones were timed less often
    assert np.nanmean(seconds[..., 0]) > 1.3 * MEANS[0]
    result = cellwright.fit(with_tasks(), log(seconds))
    assert times(result) == pytest.approx(MEANS, rel=0.03)


def test_learning_gives_the_times_of_practised_people(log):
    paces = np.array([0.7, 0.8, 1.2, 1.3])[:, None, None]
    result = cellwright.fit(BARE, log(drawn(4, 16, pace=0) * paces * np.arange(1, 17)[:, None] ** -0.2))
    assert result.learning["times_for_run"] == 16 and covers(result.learning["exponent"], -0.2)
    assert times(result) == pytest.approx(MEANS * 16**-0.2, rel=0.06)
    assert result.task_spread["mean"] == pytest.approx(0.15, abs=0.015)


def test_skills_help_and_one_erratic_task(log):
    rng = np.random.default_rng(1)
    seconds = drawn(60, 5, task=np.array([0.5, *[0.1] * 7]))
    seconds *= np.repeat(lognormal(rng, np.array([0.2, 0.2, 0.2, 0.35]), (60, 1, 4)), 2, axis=2)
    rows = [(*row, "operator+robot" if row[2] in NAMES[6:] else "") for row in rows_of(seconds)]
    cell = with_tasks(**{name: {"skill": f"s{number // 2 % 3}"} for number, name in enumerate(NAMES)})
    result = cellwright.fit(cell, log(rows, "operator,run,task,duration,by"))
    operator = result.cell.workers[0]
    assert operator.skill_spread == pytest.approx(0.2, abs=0.04)
    assert operator.help_spread == pytest.approx(0.35, abs=0.08)
    assert operator.task_spread == pytest.approx(0.1, abs=0.01)
    assert [task.spread for task in result.cell.tasks] == [pytest.approx(0.5, abs=0.06), *[None] * 7]


def test_two_sorts_of_people_become_profiles(log):
    factors = np.where(np.arange(40)[:, None] < 28, 1.0, [1.6] * 4 + [0.7] * 4)
    result = cellwright.fit(BARE, log(drawn(40, 2, pace=0.1, task=0.1) * factors[:, None]))
    assert [(p.name, p.share) for p in result.cell.profiles] == [("profile 1", 0.7), ("profile 2", 0.3)]
    for profile, truth in zip(result.cell.profiles, factors[[0, -1]], strict=True):
        own = profile.pace * np.array([profile.factors.get(name, 1) for name in NAMES])
        assert own * times(result) == pytest.approx(MEANS * truth, rel=0.1)
    assert result.task_spread["mean"] == pytest.approx(0.1, abs=0.01)


def test_one_person_gives_no_pace_spread_and_one_cycle_no_task_spread(log):
    cell = BARE | {"workers": [WORKERS[0] | {"pace_spread": 0.33, "task_spread": 0.44}]}
    person = cellwright.fit(cell, log(drawn(1, 30)))
    assert person.cell.workers[0].pace_spread == 0.33 and "cannot give pace_spread" in " ".join(person.notes)
    assert person.cell.workers[0].task_spread == pytest.approx(0.15, abs=0.02)
    cycle = cellwright.fit(cell, log(MEANS[None, None]))
    assert cycle.cell.workers[0].task_spread == 0.44 and "One cycle cannot" in " ".join(cycle.notes)
    assert times(cycle) == pytest.approx(MEANS) and cycle.held_out is None


def test_unlogged_ways_robots_rework_and_recurring_tasks(log):
    cell = BARE | {
        "tasks": [
            {"name": "a", "time": {"operator": 10, "operator+robot": 6, "robot": 50}},
            {"name": "b"},
            {"name": "c", "rework": "1%"},
            {"name": "d"},
        ]
    }
    rows = []
    for run in range(20):
        rows += [("x", run, "a", 15, ""), ("x", run, "b", 8 + 4 * (run % 2), "robot"), ("x", run, "c", 9, "")]
        rows += [("x", run, "c", 4, "")] * (run < 5) + [("x", run, "d", 2, "")] * 3
    a, b, c, d = cellwright.fit(cell, log(rows, "operator,run,task,duration,by")).cell.tasks
    assert {by: time.mean for by, time in a.time.items()} == {
        "operator": 15,
        "operator+robot": 9,
        "robot": 50,
    }
    assert b.time["robot"].as_written() == {"lognormal": [10, 2.05]}
    assert (c.time["operator"].mean, c.rework, c.rework_time) == (9, 0.2, 4)
    assert d.time["operator"].mean == 6


def test_a_free_operator_s_habit(log):
    rng, habit, rows = np.random.default_rng(0), ["t5", "t2", "t7", "t0", "t3", "t6", "t1", "t4"], []
    for run in range(80):
        left = list(habit)
        for step in range(8):
            possible = [name for name in left if name != "t5" or "t0" not in left]
            left.remove(name := rng.choice(possible) if rng.random() < 0.2 else possible[0])
            rows.append(("x", run, name, 10 * step, 10 * step + 9))
    cell = with_tasks(t5={"after": "t0"}) | {"workers": [WORKERS[0] | {"free": True}]}
    operator = cellwright.fit(cell, log(rows, "operator,run,task,start,end")).cell.workers[0]
    assert [name for name in operator.habit if name != "t5"] == habit[1:]
    assert operator.habit.index("t5") < operator.habit.index("t3")
    assert operator.strays == pytest.approx(0.2, abs=0.05)
    assert cellwright.fit(cell, log(drawn(1, 9))).cell.workers[0].habit is None  # sorted rows show no order


def test_a_slip_is_flagged_and_kept(log):
    seconds = drawn(2, 10)
    seconds[0, 1, 2] *= 100
    result = cellwright.fit(BARE, log(seconds))
    assert [(slip["line"], slip["task"]) for slip in result.outliers] == [(12, "t2")]
    assert times(result)[2] == pytest.approx(seconds[..., 2].mean(), rel=0.005)


def test_the_forecast_does_not_know_how_often_tasks_will_recur(log):
    """Everyone is equally quick, so a forecast that knew the later rows would make no error at all."""
    rows = [(p, 1, name, 5) for p, count in enumerate([2, 4, 6]) for name in "ab" for _ in range(count)]
    first = cellwright.fit(BARE, log(rows)).held_out["checks"][0]
    assert first["error_s"] == first["population_error_s"] == pytest.approx((30 + 0 + 30) / 3)


def test_the_command_keeps_the_file_s_comments_and_names_nobody(log, cell_file, tmp_path):
    listed = "".join(f"  - {{name: {name}}}\n" for name in NAMES[1:])
    text = f"# Line 3\n{HEAD}Takt: 3 min  # agreed\ntasks:\n"
    text += "  - name: t0\n    Time:\n      operator: 1 s  # a guess\n"
    out = tmp_path / "new" / "fitted.yaml"
    command = ["fit", str(cell_file(text + listed)), str(log(drawn(3, 2))), "--out", str(out)]
    printed, as_json = (
        CliRunner().invoke(app, command + more).stdout for more in ([], ["--json", "--force"])
    )
    written = out.read_text(encoding="utf-8")
    assert all(part in written for part in ("# Line 3\n", "Takt: 3 min  # agreed\n", "# a guess\n"))
    assert cellwright.load(out).workers[0].task_spread == round(json.loads(as_json)["task_spread"]["mean"], 3)
    assert "held-out" in printed and "Zed" not in printed + as_json + written


def test_tables_come_into_the_file_and_aliases_are_set_apart(log, cell_file, tmp_path):
    measured, out = log([("x", 1, "a", 7)]), tmp_path / "elsewhere" / "fitted.yaml"
    (tmp_path / "tasks.csv").write_text("name,after,time.robot\na,,\nb,a,90\n", encoding="utf-8")
    cellwright.fit(cell_file(f"{HEAD}tasks: tasks.csv\n"), measured, out)
    assert "{name: b, after: [a], time: {robot: 90 s}}" in out.read_text(encoding="utf-8")
    assert cellwright.load(out).tasks[0].time["operator"].mean == 7
    shared = (
        f"{HEAD}tasks:  # kept\n  - {{name: a, time: &same {{operator: 5}}}}\n  - {{name: b, time: *same}}\n"
    )
    result = cellwright.fit(cell_file(shared), measured)
    assert times(result).tolist() == [7, 5] and "# kept" in result.text


def test_a_new_key_stays_with_its_entry(log, cell_file):
    entries = "workers:\n- name: operator\n  type: human  # days\n\n# leased\n- name: robot\n  type: robot\n"
    text = cellwright.fit(cell_file(f"kind: assembly\n{entries}"), log(drawn(1, 3, task=0))).text
    assert "  type: human  # days\n  task_spread: 0.0\n\n# leased\n- name: robot\n" in text


def test_refusals(log, cell_file, model_1, tmp_path):
    cell = cell_file(f"{HEAD}tasks:\n  - {{name: housing}}\n  - {{name: seal}}\n")
    with pytest.raises(InputError, match=r"log.csv:3: .*no such task \(housng\). Did you mean housing"):
        cellwright.fit(cell, log([("x", 1, "seal", 5), ("x", 1, "housng", 5)]))
    with pytest.raises(InputError, match=r"cell.yaml:6: .*nobody can do this task \(housing\)"):
        cellwright.fit(cell, measured := log([("x", 1, "seal", 5)]))
    with pytest.raises(InputError, match="cannot be fitted"):
        cellwright.fit(model_1, measured)
    for target, message in ((cell, "the cell file itself"), (measured, "the log itself")):
        with pytest.raises(InputError, match=message):
            cellwright.fit(cell, measured, target, overwrite=True)
    (tmp_path / "old.yaml").touch()
    with pytest.raises(InputError, match="exists already"):
        cellwright.fit(cell, measured, tmp_path / "old.yaml")
