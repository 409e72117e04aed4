"""The language of changes, and the usual variations, on a station that uses every key."""

import pytest

import cellwright
from cellwright.assembly.bound import LowerBound
from cellwright.assembly.people import People
from cellwright.assembly.varying.changes import changed
from cellwright.assembly.varying.variations import stress_cases
from cellwright.assembly.varying.what_if import what_ifs
from cellwright.assembly.work import Work

ANN = {"name": "ann", "type": "human", "free": True, "habit": ["B", "a"], "strays": 0.1, "skill_spread": 0.1}
STATION = {
    "kind": "assembly",
    "workers": [ANN, {"name": "bot", "type": "robot", "tool_change": 4}],
    "tasks": [
        {"name": "a", "time": {"ann": {"uniform": [5, 15]}, "Bot": 20}, "zone": ["jig", "bay"]},
        {
            "name": "b",
            "after": ["A"],
            "time": {"ann": 30, "bot + ann": 12},
            **{"skill": "wiring", "tool": "hook", "zone": "Jig", "same_worker": ["a", "c"]},
            **{"rework": 0.1, "rework_time": 8},
        },
        {"name": "c", "after": ["b"], "time": {"ann+bot": 2}, "speeds": {"slow": 6, "fast": 2}, "early": 50},
        {"name": "d", "time": {"ann": 40}},
    ],
    "profiles": [
        {"name": "neat", "factors": {"Wiring": 0.8, "d": 1.5}},
        {"name": "new", "times": {"B": {"ann+bot": 18, "ann": 60}}, "habit": ["b"]},
    ],
    "between_profiles": 0.2,
}
CELL = cellwright.load(STATION)
TIMES = {"a ann": 10, "a bot": 20, "b ann": 30, "b ann+bot": 12, "c ann+bot": 2, "d ann": 40}


def times(cell):
    work = Work(cell)
    return {
        f"{cell.tasks[way.task].name} {'+'.join(cell.workers[w].name for w in way.workers)}": way.time.mean
        for way in work.ways
    }


@pytest.mark.parametrize(
    ("scope", "doubled", "slow", "rework"),
    [
        ({}, list(TIMES), 12, 16),
        ({"of": "BOT"}, ["a bot", "b ann+bot"], 12, 8),
        ({"of": "humans"}, [way for way in TIMES if "ann" in way], 6, 16),
        ({"of": ["wiring", "b"]}, ["b ann", "b ann+bot"], 6, 16),
        ({"of": "c"}, ["c ann+bot"], 12, 8),
        ({"of": "b", "way": "ann+bot"}, ["b ann+bot"], 6, 8),
        ({"way": "bot"}, ["a bot"], 6, 8),
        ({"of": ["a", "c"], "with": "ann"}, ["a ann", "c ann+bot"], 6, 8),
    ],
)
def test_scaling_reaches_just_the_ways_named_and_what_belongs_to_them(scope, doubled, slow, rework):
    cell = changed(CELL, [{"scale": "time", "by": "+100%", **scope}])
    assert times(cell) == {way: seconds * (2 if way in doubled else 1) for way, seconds in TIMES.items()}
    assert (cell.tasks[2].speeds["slow"], cell.tasks[1].rework_time) == (slow, rework)
    assert People(Work(cell)).factors == pytest.approx(People(Work(CELL)).factors)
    assert cell.tasks[0].time["ann"].shape == "uniform"


def test_setting_a_time_adds_changes_or_removes_a_way():
    cell = changed(
        CELL,
        [
            {"set": "time", "of": "d", "way": "bot", "to": "1 min"},
            {"set": "time", "of": "b", "way": "ann+bot", "to": 6},
            {"set": "time", "of": "b", "way": "ann", "to": "none"},
            {"set": "time", "of": "a", "to": {"bot": 7}},
        ],
    )
    assert times(cell) == {"a bot": 7, "b ann+bot": 6, "c ann+bot": 2, "d ann": 40, "d bot": 60}
    assert cell.profiles[1].times == {"B": {"ann+bot": 9}}


def test_scaling_starts_from_what_is_assumed():
    cell = changed(CELL, [{"scale": key, "by": 2} for key in ("pace_spread", "products_at_once", "pace")])
    assert [worker.pace_spread for worker in cell.workers] == [0.3, None]
    assert (cell.products_at_once, cell.profiles[0].pace) == (2, 2)


def test_a_new_worker_has_the_ways_of_the_original_and_can_go_again():
    added = {"add": "two", "like": "robots", "tool_change": "9 s"}
    cell = changed(CELL, [added])
    assert times(cell) == TIMES | {"a two": 20, "b ann+two": 12, "c ann+two": 2}
    assert (cell.profiles[1].times["B"]["ann+two"], cell.workers[2].tool_change) == (18, 9)
    assert changed(CELL, [added, {"remove": "two"}]) == CELL


def test_a_new_task_stands_beside_its_original():
    cell = changed(CELL, [{"add": "e", "like": "b", "time": {"ann": 15}}])
    assert Work(cell).before == [[], [0], [1, 4], [], [0]]
    assert (cell.workers[0].habit, cell.profiles[1].times["e"]) == (("B", "e", "a"), {"ann": 30})


def test_removing_a_task_keeps_the_order_and_the_links_through_it():
    cell = changed(CELL, [{"remove": "b"}])
    assert (Work(cell).before, Work(cell).group) == ([[], [0], []], [0, 0, -1])
    assert (cell.workers[0].habit, cell.profiles[0].factors) == (("a",), {"d": 1.5})


def test_what_has_lost_its_meaning_goes_too():
    gone = [{"remove": ["bot", "JIG", "neat"]}, {"set": "time", "of": "c", "way": "ann", "to": 5}]
    cell = changed(CELL, [*gone, {"set": "free", "to": False}, {"set": "rework", "to": "none"}])
    assert times(cell) == {"a ann": 10, "b ann": 30, "c ann": 5, "d ann": 40}
    assert [task.zone for task in cell.tasks] == [("bay",), None, None, None]
    orphans = cell.tasks[2].speeds, cell.tasks[1].rework_time, cell.workers[0].habit, cell.between_profiles
    assert orphans == (None,) * 4


@pytest.mark.parametrize(
    ("change", "at", "words"),
    [
        ({"scale": "time", "of": "wirring", "by": 2}, (0, "of"), "Did you mean wiring?"),
        ({"scale": "time", "of": "d", "way": "bot", "by": 2}, (0, "of"), "no such way (d)"),
        ({"scale": "time", "way": "ann+bott", "by": 2}, (0, "way"), "Did you mean bot?"),
        ({"scale": "time", "with": "a", "by": 2}, (0, "with"), "not among the workers"),
        ({"scale": "time", "of": "jig", "by": 2}, (0, "of"), "has no time"),
        ({"scale": "speed", "of": "bot", "by": 2}, (0, "scale"), "scale: time"),
        ({"scale": "zone", "by": 2}, (0, "scale"), "Write set: zone"),
        ({"scale": "rework", "of": "a", "by": 2}, (0, "of"), "has no rework"),
        ({"scale": "rework", "way": "ann", "by": 2}, (0, "way"), "only a time"),
        ({"scale": "takt", "by": 2}, (0,), "Give it a value with set"),
        ({"set": "takt", "of": "a", "to": 9}, (0, "of"), "whole station"),
        ({"set": "pace_spread", "to": 4}, (0, "to"), "too large"),
        ({"set": "pace_spread", "of": "bot", "to": 0.1}, (0, "of"), "has no pace_spread"),
        ({"set": "time", "to": {"ann": 3}}, (0, "to"), "Name the tasks"),
        ({"add": "Bot", "like": "ann"}, (0, "add"), "taken"),
        ({"add": "x+y", "like": "ann"}, (0, "add"), "have a +"),
        ({"add": "x", "like": "bot", "time": 3}, (0, "time"), "scale: time, of: x"),
        ({"remove": "bot"}, (), "tasks[c]: nobody can do this task"),
        ({"set": "after", "of": "a", "to": "c"}, (), "cycle"),
        ({"set": "speeds", "of": "d", "to": {"slow": 3}}, (), "speeds"),
    ],
)
def test_a_wrong_change_is_refused_with_its_place(change, at, words):
    with pytest.raises(cellwright.InputError) as caught:
        changed(CELL, [change])
    assert caught.value.problems[0].at == at
    assert words in str(caught.value)


def test_stress_cases_keep_every_way_and_stop_at_the_limits():
    wild = changed(CELL, [{"set": "pace_spread", "to": 1.2}, {"set": "rework", "to": 0.6}])
    cases = stress_cases(wild)
    assert len(cases) == 8
    assert all(times(cell).keys() == TIMES.keys() for cell in cases.values())
    assert cases["People differ twice as much"].workers[0].pace_spread == 1.5
    assert cases["Rework twice as often"].tasks[1].rework == 0.9
    slower = cases["Robots take 25% longer"]
    assert (times(slower), slower.tasks[2].speeds["fast"]) == (TIMES | {"a bot": 25}, 2.5)


def test_a_station_without_chance_meets_real_people():
    steady = {"name": "ann", "type": "human", "pace_spread": 0, "task_spread": 0}
    cell = cellwright.load({"kind": "assembly", "workers": [steady], "tasks": STATION["tasks"][3:]})
    *others, varied = (People(Work(each)) for each in stress_cases(cell).values())
    assert [people.mean_times[0] for people in others] == [48, 32]
    assert (varied.pace_spread[0], varied.task_spread[0]) == (0.15, 0.2)


def test_the_usual_improvements_do_what_they_say():
    people = People(Work(CELL))
    cases = what_ifs(people, LowerBound(people))
    assert times(cases["Let bot do d in 60 s"]) == TIMES | {"d bot": 60}
    assert times(cases["Task d 10% shorter"]) == TIMES | {"d ann": 36}
    assert Work(cases["Zone jig holds any number of tasks"]).zone_names == ["bay"]
    assert not cases["People follow instructions"].workers[0].free
    assert not any("bay" in name for name in cases)
