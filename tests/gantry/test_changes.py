"""The language of changes, and the stress cases and what-ifs that are written in it."""

import pytest
from gantry.cells import one_machine

import cellwright
from cellwright.gantry.changes import changed
from cellwright.gantry.layout import Layout
from cellwright.gantry.variations import stress_cases
from cellwright.gantry.what_if import what_ifs

LINE = {
    "kind": "gantry",
    "handling": {"pick": 2, "drop": 4},
    "clearance": 1,
    "stations": [
        {"name": "In", "role": "input", "position": 0},
        {
            "name": "A",
            "step": "turn",
            "position": 2,
            "time": {"erlang": [60, 3]},
            "availability": 0.9,
            "mttr": 100,
        },
        {"name": "B", "step": "turn", "position": 4, "time": 80, "handling": {"pick": 6}},
        {"name": "Shelf", "role": "buffer", "position": 6, "after": "turn"},
        {"name": "W", "step": ["wash", "dry"], "position": 8, "time": 10, "times": {"dry": 30}},
        {"name": "Out", "role": "output", "position": 10},
    ],
    "route": ["turn", "wash", "dry"],
    "parts": [{"name": "Short"}, {"name": "Long", "times": {"turn": 100, "B": 120, "wash": 20}}],
    "gantries": [
        {"name": "g1", "grippers": 2, "speed": 2, "reach": ["In", "Shelf"], "finished_after": "turn"},
        {"name": "g2", "grippers": 1, "speed": 1, "reach": ["B", 10], "availability": 0.8, "mtbf": 400},
    ],
    "priorities": [{"at": "B"}, {"at": ["A", "W"]}],
}
TIMES = {
    **{"Short A turn": 60, "Short B turn": 80, "Short W wash": 10, "Short W dry": 30},
    **{"Long A turn": 100, "Long B turn": 120, "Long W wash": 20, "Long W dry": 30},
}


def after(*changes):
    return changed(cellwright.load(LINE), changes)


def named(cell, name):
    return next(each for each in (*cell.stations, *cell.gantries) if each.name == name)


def times(cell):
    return {
        f"{part.name} {station.name} {step}": part.time_at(station, step).mean
        for part in cell.parts
        for station in cell.stations
        for step in station.step or ()
    }


def failures(cell, name):
    return pytest.approx((named(cell, name).up_time.mean, named(cell, name).repair_time.mean))


@pytest.mark.parametrize(
    ("keys", "hit"),
    [
        ({}, ""),
        ({"of": "machines"}, ""),
        ({"of": "A"}, " A "),
        ({"of": "B"}, " B "),
        ({"of": "W"}, " W "),
        ({"of": ["turn", "A"]}, "turn"),
        ({"of": "wash"}, "wash"),
        ({"of": "dry"}, "dry"),
        ({"part": "Short"}, "Short"),
        ({"of": "dry", "part": "Long"}, "Long W dry"),
    ],
)
def test_a_time_changes_just_where_it_was_asked_to(keys, hit):
    halved = {job: time / 2 if hit in job else time for job, time in TIMES.items()}
    assert times(after({"scale": "time", "by": "-50%", **keys})) == halved
    fixed = {job: 90 if hit in job else time for job, time in TIMES.items()}
    assert times(after({"set": "time", "to": "1.5 min", **keys})) == fixed


def test_a_scaled_distribution_keeps_its_shape():
    assert named(after({"scale": "time", "by": 2}), "A").time.as_written() == {"erlang": [120, 3]}


def test_handling_changes_everywhere_or_at_one_station():
    def picks(cell):
        return [cell.handling_at(named(cell, name)).pick.mean for name in ("In", "A", "B")]

    assert picks(after({"scale": "handling", "by": 0.5})) == [1, 1, 3]
    assert picks(after({"scale": "handling", "of": "turn", "by": 0.5})) == [2, 1, 3]
    assert picks(after({"set": "pick", "to": 5})) == [5, 5, 5]


def test_failures_change_however_they_were_stated():
    often, slow = after({"scale": "failure_rate", "by": 2}), after({"scale": "mttr", "by": 2})
    assert (failures(often, "A"), failures(often, "g2")) == ((450, 100), (200, 100))
    assert (failures(slow, "A"), failures(slow, "g2")) == ((900, 200), (400, 200))
    better = after({"set": "availability", "to": "95%"})
    assert (failures(better, "A"), failures(better, "g2")) == ((1900, 100), (1900, 100))
    assert named(better, "B").up_time is None
    for never in ({"set": "mtbf", "to": "none"}, {"set": "availability", "to": "100%"}):
        assert named(after(never), "A").up_time is named(after(never), "g2").up_time is None


@pytest.mark.parametrize("name", ["A", "B"])
@pytest.mark.parametrize(("key", "expected"), [("mttr", (180, 60)), ("mtbf", (60, 20))])
def test_two_failure_figures_both_hold_in_either_order(name, key, expected):
    pair = [{"set": "availability", "of": name, "to": "75%"}, {"set": key, "of": name, "to": 60}]
    assert failures(after(*pair), name) == expected
    assert failures(after(*pair[::-1]), name) == expected


def test_positions_move_and_stretch():
    assert [s.position for s in after({"move": "turn", "by": "50 cm"}).stations] == [0, 2.5, 4.5, 6, 8, 10]
    long = after({"scale": "position", "by": 2})
    assert [long.reach_of(gantry) for gantry in long.gantries] == [(0, 12), (8, 20)]


def test_one_gripper_has_no_roles():
    first = after({"set": "grippers", "to": "I"}).gantries[0]
    assert (first.grippers, first.finished_after) == (1, None)


def test_an_added_machine_is_a_full_copy():
    cell = after({"add": "C", "like": "B", "position": "5 m", "drop": 1})
    assert times(cell) == TIMES | {"Short C turn": 80, "Long C turn": 120}
    handling = cell.handling_at(named(cell, "C"))
    assert (handling.pick.mean, handling.drop.mean, cell.priorities[0].at) == (6, 1, ("B", "C"))


@pytest.mark.parametrize(
    ("keys", "order"),
    [
        ({"like": "g2", "reach": ["In", "B"]}, ["new", "g1", "g2"]),
        ({"like": "g1", "reach": ["W", "Out"]}, ["g1", "g2", "new"]),
        ({"like": "g1"}, ["g1", "new", "g2"]),
        ({"like": "g1", "before": "g1"}, ["new", "g1", "g2"]),
    ],
)
def test_an_added_gantry_finds_its_place_on_the_rail(keys, order):
    assert [gantry.name for gantry in after({"add": "new", **keys}).gantries] == order


def test_a_removed_station_leaves_no_loose_ends():
    cell = after({"remove": "B"})
    assert cell.reach_of(cell.gantries[1]) == (4, 10)
    assert times(cell) == {job: time for job, time in TIMES.items() if " B " not in job}
    assert [row.at for row in cell.priorities] == [("A", "W")]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"scale": "speed", "of": "g11", "by": 2}, "Did you mean g1?"),
        ({"scale": "sped", "by": 2}, "Did you mean speed?"),
        ({"scale": "speed", "of": ["g1", "A"], "by": 2}, "this has no speed (A)"),
        ({"scale": "mttr", "of": "B", "by": 2}, "this has no mttr (B)"),
        ({"scale": "changeover", "by": 2}, "nothing in the cell has changeover"),
        ({"scale": "speed", "by": "20%"}, "+20% or -10%"),
        ({"scale": "speed", "by": "-100%"}, "a factor must be"),
        ({"scale": "speed", "to": 2}, "scale has no such key"),
        ({"set": "speed", "to": "3 s"}, "not a unit for a speed"),
        ({"set": "position", "of": "A", "to": "none"}, "cannot be taken away"),
        ({"set": "speed"}, "to is missing"),
        ({"speed": 2}, "does not say what to do"),
        ({"add": "A", "like": "B", "position": 1}, "this name is taken"),
        ({"add": "C", "like": "B"}, "position is missing"),
        ({"add": "C", "like": "B", "position": 50}, "no part would get to C"),
        ({"switch_off": "g1"}, "this is not a station"),
        ({"switch_off": "turn"}, "every station of this step is switched off"),
        ({"remove": "W"}, "no station does this step"),
    ],
)
def test_a_wrong_change_is_explained(change, words):
    with pytest.raises(cellwright.InputError) as caught:
        after(change)
    assert words in str(caught.value)


def test_stress_cases_reach_every_time_and_failure():
    cases = stress_cases(cellwright.load(LINE))
    assert times(cases["Process times 25% longer"]) == {job: 1.25 * time for job, time in TIMES.items()}
    varying = cases["Process times vary by ±25%"]
    assert times(varying) == TIMES
    assert varying.parts[1].times["B"].as_written() == {"triangular": [90, 120, 150]}
    assert failures(cases["Failures twice as often"], "g2") == (200, 100)
    assert "Repairs twice as long" not in stress_cases(cellwright.load(one_machine()))


def test_only_what_ifs_that_apply_are_offered_and_each_once():
    assert set(what_ifs(Layout(cellwright.load(one_machine())), {})) == {
        "Gantry g 20% faster",
        "H grippers on g",
        "Step turn 10% shorter",
        "One more machine for turn, opposite M",
        "Handling 20% shorter",
    }
    found = what_ifs(Layout(cellwright.load(LINE)), {})
    assert named(found["Buffers twice as large"], "Shelf").capacity == 2
    assert times(found["Step dry 10% shorter"]) == TIMES | {"Short W dry": 27, "Long W dry": 27}
