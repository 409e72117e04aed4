"""A log as a script, against factors worked out by hand."""

from dataclasses import fields

import numpy as np
import pytest

from cellwright import InputError, load
from cellwright.assembly.logs.replay import Logged
from cellwright.assembly.people import People
from cellwright.assembly.script import drawn
from cellwright.assembly.work import Work

WORKERS = [{"name": "operator", "type": "human"}, {"name": "robot", "type": "robot"}]
TASKS = [
    {
        "name": "a",
        "time": {"operator": 10, "robot": {"uniform": [15, 25]}, "operator+robot": 6},
        "rework": 0.9,
    },
    {"name": "b", "time": {"operator+robot": 8}},
    {"name": "c", "time": {"robot": 5}, "rework": 0.9},
]


def people_of(tasks=TASKS, workers=WORKERS, **keys):
    return People(Work(load({"kind": "assembly", "workers": workers, "tasks": tasks, **keys})))


@pytest.fixture
def logged(tmp_path):
    def read(rows, people=None, header="run,task,duration,by"):
        (tmp_path / "log.csv").write_text(f"{header}\n{rows}", encoding="utf-8")
        return Logged(people or people_of(), tmp_path / "log.csv")

    return read


def times(log, run=0):
    return log.script(range(run, run + 1), 3, 1).first[0, 0].tolist()


def test_the_logged_factor_holds_for_every_way_with_a_human(logged):
    log, chance = logged("7,a,15,\n2,A,4,\n7,b,4,\n2,a,1,"), drawn(people_of(), range(2), 3, 1)
    assert log.count == 2
    assert times(log, 0) == pytest.approx([15, chance.first[0, 0, 1], 9, 4, 5])
    assert times(log, 1) == pytest.approx([5, chance.first[1, 0, 1], 3, 8, 5])
    repeats = log.script(range(2), 3, 1).repeats[:, 0]
    assert chance.repeats[:, 0, [0, 2]].any(axis=0).all()
    assert repeats.tolist() == [[0, 0, own] for own in chance.repeats[:, 0, 2]]
    assert {fact.key: fact.value for fact in log.facts()} == {
        "logged_runs": 2,
        "unlogged_tasks": 1,
        "log_notes": ["Rows of one task in one run are added up: a."],
    }


def test_each_logged_way_takes_its_own_time(logged):
    log = logged("1,a,8,\n1,a,12,robot+operator\n1,a,30,robot\n1,c,7,robot\n2,a,12,operator+robot")
    assert times(log, 0) == [8, 30, 12, 8, 7]
    assert times(log, 1)[0] == 20


def test_one_tasks_time_changes_nothing_else(logged):
    one, other = (logged(f"1,a,15,\n1,b,{seconds},").script(range(1), 3, 1) for seconds in (4, 40))
    assert np.flatnonzero(one.first != other.first).tolist() == [3]
    assert all(np.array_equal(getattr(one, f.name), getattr(other, f.name)) for f in fields(one)[1:])


def test_a_way_that_a_group_rules_out_still_gives_the_factor(logged):
    people = people_of([TASKS[0], {"name": "c", "time": {"robot": 5}, "same_worker": "a"}])
    assert [way.by for way in people.work.ways] == ["robot", "operator+robot", "robot"]
    assert times(logged("1,a,15,", people))[1] == 9


def test_a_synchronised_step_logs_the_persons_own_time(logged):
    people = people_of(
        [{"name": "s", "time": {"operator+robot": 2}, "speeds": {"slow": 6, "fast": 1}, "early": 100}]
    )
    assert times(logged("1,s,3,", people)) == [6, 103]
    trace = logged("1,s,103,fast\n2,s,6,slow", people, "run,task,duration,speed")
    assert (times(trace, 0), times(trace, 1)[0]) == ([6, 103], 6)


def test_a_free_person_gets_the_habit_that_their_order_suggests(logged):
    people = people_of(
        [{"name": name, "time": {"operator": 5}, "after": [] if name == "a" else "a"} for name in "abcd"],
        [{"name": "operator", "type": "human", "free": True}],
        profiles=[
            {"name": "rare", "share": 1, "habit": ["d", "c", "b", "a"]},
            {"name": "common", "share": 5, "habit": ["a", "b", "c", "d"]},
        ],
    )
    orders = ["adcb", "abcd", "ad"]
    log = logged("\n".join(f"{run},{task},5," for run, order in enumerate(orders) for task in order), people)
    assert log.script(range(3), 0, 1).sort.tolist() == [[0], [1], [1]]
    study = logged("a,9,9\nd,5,5\nc,6,6\nb,5,5", people, "task,1,2")
    assert study.script(range(2), 0, 1).sort.tolist() == [[1], [1]]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("1,aa,1,", "there is no such task (aa). Did you mean a?"),
        ("1,a,1,robbot", "there is no such worker (robbot). Did you mean robot?"),
        ("1,b,1,operator", "the task b has no such way (operator). Use one of: operator+robot"),
        ("1,c,1,", "the log does not say who did this task (c)"),
    ],
)
def test_what_the_cell_does_not_have_is_refused_once_with_its_line(logged, row, expected):
    with pytest.raises(InputError) as caught:
        logged(f"1,a,1,\n{row}\n{row}")
    (problem,) = caught.value.problems
    assert f"log.csv:3: {expected}" in str(problem)
