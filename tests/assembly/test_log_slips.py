"""Logs and cells that could be misread, in a fit and in a replay, against times worked out by hand."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import cellwright
from cellwright import InputError, load
from cellwright.assembly.logs.replay import Logged
from cellwright.assembly.people import People
from cellwright.assembly.varying.draft import Draft
from cellwright.assembly.varying.variations import stress_cases
from cellwright.assembly.work import Work
from cellwright.cli.main import app

TIMES = {"a": 30, "b": 18, "c": 24}
WORKERS = [{"name": "operator", "type": "human"}, {"name": "robot", "type": "robot"}]
PAIR = {
    "kind": "assembly",
    "workers": [{"name": "Anna", "type": "human"}, {"name": "Bernd", "type": "human"}],
    "tasks": [{"name": name, "time": {"Anna": time, "Bernd": time}} for name, time in TIMES.items()],
}
SHARED = "Anna,1,a,20\nbernd,1,b,30\nAnna,1,c,25\nAnna,2,a,22\nbernd,2,b,34\nAnna,2,c,23"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def station(times=TIMES, **keys):
    tasks = [{"name": name, "time": {"operator": time}} | keys.pop(name, {}) for name, time in times.items()]
    return {"kind": "assembly", "workers": WORKERS, "tasks": tasks, **keys}


def written(rows, header="operator,run,task,duration"):
    Path("log.csv").write_text(f"{header}\n{rows}", encoding="utf-8")
    return "log.csv"


def replay(cell, log):
    return Logged(People(Work(load(cell))), log)


def facts(cell, log):
    return {fact.key: fact for fact in replay(cell, log).facts()}


def refusal(cell, log):
    """Both commands give the same."""
    messages = set()
    for read in (cellwright.fit, replay):
        with pytest.raises(InputError) as caught:
            read(cell, log)
        messages.add(str(caught.value))
    (message,) = messages
    return message


def rows_of(tasks, factor=1):
    return "\n".join(f"Al,1,{task},{TIMES[task] * factor}" for task in tasks)


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        (SHARED, "operator,run,task,duration"),
        ("Anna,a,20,22\nAnna,c,25,23\nBernd,b,30,34", "Snapback\noperator,task,1,2"),
        (
            "X,1,a,20,Anna\nY,1,b,30,Bernd\nX,1,c,25,Anna\nZ,2,a,22,Anna\nY,2,b,34,Bernd\nZ,2,c,23,Anna",
            "operator,run,task,duration,by",
        ),
    ],
)
def test_people_who_share_out_a_run_make_one_product(rows, header):
    log = written(rows, header)
    logged = replay(PAIR, log)
    assert logged.count == 2
    assert logged.script(range(2), 0).first[1, 0].tolist() == pytest.approx([22, 22, 34, 34, 23, 23])
    fitted = cellwright.fit(PAIR, log).to_dict()
    assert fitted["runs"] == 2
    assert [(time["task"], time["by"]) for time in fitted["times"]] == [
        ("a", "Anna"),
        ("b", "Bernd"),
        ("c", "Anna"),
    ]
    assert [time["time_s"]["mean"] for time in fitted["times"]] == pytest.approx([21, 32, 24], rel=0.03)


def test_people_who_each_make_a_whole_product_stay_apart():
    rows = "\n".join(f"{name},1,{task},20" for name in ("Anna", "Bernd") for task in TIMES)
    assert replay(PAIR, written(rows)).count == 2


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (SHARED.replace("bernd", "Zoe"), "log.csv:3: several operators share this run, and the row does not"),
        (SHARED + "\nBernd,2,c,23", "log.csv:8: several operators share this run, and two of them have"),
        (SHARED + "\nZoe,2,c,23", "log.csv:8: 3 operators share the tasks of this run"),
    ],
)
def test_a_shared_run_that_leaves_a_doubt_is_refused(rows, expected):
    assert expected in refusal(PAIR, written(rows))


def test_a_workers_row_is_not_booked_under_another():
    cell = PAIR | {"tasks": [{"name": name, "time": {"Anna": time}} for name, time in TIMES.items()]}
    assert "log.csv:3: the worker under operator has no way" in refusal(cell, written(SHARED))


@pytest.mark.parametrize("tasks", ["abc" * 3, "abcbacabbc", "aaabbbccc"])
def test_several_products_in_one_run_are_refused(tasks):
    message = refusal(station(b={"rework": 0.1}), written(rows_of(tasks)))
    assert "3 times over" in message
    assert "If run numbers restart" in message


def test_a_missing_run_column_and_copied_rows_are_named():
    assert "Add a column headed run" in refusal(station(), written("a,30\nb,18\nc,24\n" * 5, "task,duration"))
    pasted = written("1,a,0,30\n1,b,30,48\n" * 2, "run,task,start,end")
    assert "log.csv:4: this row has the same run, task, start and end as row 2" in refusal(station(), pasted)


def test_tasks_that_recur_unevenly_add_up_and_a_replay_says_so():
    log = written(rows_of("abacaaba"))
    assert [task.time["operator"].mean for task in cellwright.fit(station(), log).cell.tasks] == [150, 36, 24]
    assert facts(station(), log)["log_notes"].value == ["Rows of one task in one run are added up: a, b."]


@pytest.mark.parametrize(("factor", "unit"), [(1 / 60, "min"), (1000, "ms")])
def test_an_unlikely_unit_must_be_stated(factor, unit):
    rows = rows_of(TIMES, factor)
    assert f"write duration [{unit}] as the header" in refusal(station(), written(rows))
    fitted = cellwright.fit(station(), "log.csv", unit=unit)
    assert fitted.cell.tasks[0].time["operator"].mean == pytest.approx(30)
    for cell in (station(dict.fromkeys(TIMES, 20)), station({})):
        assert cellwright.fit(cell, "log.csv").cell.tasks[0].time["operator"].mean == 30 * factor
    confirmed = replay(station(), written(rows, "operator,run,task,duration [s]"))
    assert confirmed.script(range(1), 0).first[0, 0, 0] == pytest.approx(30 * factor)


def test_a_study_needs_its_unit_too_and_its_headers_stay_private():
    study = written("a,0.5,0.52\nb,0.3,0.31\nc,0.4,0.38", "task,1,2")
    assert "write Times in min above the table" in refusal(station(), study)
    wide = written("a,31,29,40\nb,18,17,22\nc,24,26,30", "task,1,2,Zofia Schmidt")
    result = cellwright.fit(station(), wide).to_json()
    assert "These columns are not read: D." in result
    assert "Zofia" not in result


def test_a_task_that_a_robot_did_is_not_called_unlogged():
    cell = station(a={"time": {"operator": 30, "robot": 40}})
    log = written("1,a,40,robot\n1,b,18,\n1,c,24,", "run,task,duration,by")
    assert facts(cell, log)["unlogged_tasks"].text.endswith("in runs where no person did them: a")


def test_the_command_takes_the_logs_own_headers():
    Path("cell.json").write_text(json.dumps(station()), encoding="utf-8")
    command = ["fit", "cell.json", written("1,a,33", "run,Step,Took"), "--out", "new.yaml", "--column"]
    assert "--column task=Step" in str(CliRunner().invoke(app, [*command, "task"]).exception)
    assert CliRunner().invoke(app, [*command, "task=Step", "--column", "duration=Took"]).exit_code == 0
    assert load("new.yaml").tasks[0].time["operator"].mean == 33


@pytest.mark.parametrize("zone", ["x, y", "x;y;", ["x", "y"], ["x, y"]])
def test_zones_are_split(zone):
    assert load(station(a={"zone": zone})).tasks[0].zone == ("x", "y")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"profiles": [{"name": "p", "share": "30%"}, {"name": "q"}]}, "this profile has no share"),
        ({"products_at_once": 0}, r"from 1 to \d{1,2}\b(?!,)"),
        ({"tasks": "log.csv"}, "head the column with the worker's name"),
    ],
)
def test_a_slip_in_the_cell_gets_its_own_fix(keys, expected):
    written("a,30", "name,time")
    with pytest.raises(InputError, match=expected):
        load(station(**keys))


def test_one_of_equal_shares_can_be_scaled():
    cell = load(station(profiles=[{"name": "p"}, {"name": "q", "pace": 2}]))
    draft = Draft(cell)
    draft.profiles[0]["share"] = 3
    assert People(Work(draft.finish())).shares.tolist() == [0.75, 0.25]


def test_idle_people_are_not_stressed():
    assert list(stress_cases(load(station({"a": 1}, a={"time": {"robot": 5}})))) == ["Robots take 25% longer"]
