"""What a station's file means, and which files are refused."""

import math

import numpy as np
import pytest
from twins.assembly_cells import ROBOT, cell, person, task

import cellwright
from cellwright.assembly.script import drawn, steady

FIT = task("fit", {"ann": 10, "arm": 20})


def people_of(data):
    return cellwright.check(data).bench.people


def log_times(data, products=1):
    return np.log(drawn(people_of(data), range(20_000), 0, products).first)


def test_spreads_that_are_not_given_are_assumed():
    times = log_times(cell([FIT], {"name": "ann", "type": "human"}, ROBOT), products=2)
    pace, own = 0.15**2, 0.2**2
    assert np.cov(times[:, :, 0].T) == pytest.approx(pace + own * np.eye(2), abs=0.002)
    assert times[:, :, 1] == pytest.approx(math.log(20))


def test_each_spread_ties_the_times_that_it_should():
    tasks = [
        task("wire", {"ann": 10, "ann+arm": 7}, skill="wiring"),
        task("plug", {"ann": 6}, skill="Wiring", spread=0.4),
        task("wipe", {"ann": 4}),
    ]
    times = log_times(cell(tasks, person(0.1, 0.2, skill_spread=0.3, help_spread=0.25), ROBOT))[:, 0]
    beyond_pace = [
        [0.04 + 0.09, 0.04, 0.09, 0],
        [0.04, 0.04 + 0.0625, 0, 0],
        [0.09, 0, 0.16 + 0.09, 0],
        [0, 0, 0, 0.04],
    ]
    assert np.cov(times.T) == pytest.approx(0.01 + np.array(beyond_pace), abs=0.006)
    assert np.exp(times).mean(axis=0) == pytest.approx([10, 7, 6, 4], rel=0.012)


def test_a_profiles_time_goes_before_a_tasks_factor_and_that_before_a_skills():
    tasks = [task(name, {"ann": 10, "arm": 10}, skill="wiring") for name in "abc"] + [task("d", {"ann": 10})]
    profile = {
        "name": "new",
        "pace": 2,
        "factors": {"wiring": 1.5, "b": 3, "c": 3},
        "times": {"c": {"ann": 7}},
    }
    assert people_of(cell(tasks, profiles=[profile])).mean_times == pytest.approx([30, 10, 60, 10, 7, 10, 20])


def test_people_stand_at_profiles_and_between_them():
    profiles = [{"name": "quick", "share": 3}, {"name": "new", "share": 1, "pace": 2}]
    data = cell([FIT], profiles=profiles, between_profiles="20%")
    times, counts = np.unique(np.exp(log_times(data)[:, 0, 0]), return_counts=True)
    assert times == pytest.approx([10, 12.5, 15, 17.5, 20])
    assert counts[[0, -1]] / counts.sum() == pytest.approx([0.6, 0.2], abs=0.012)


def test_two_people_share_a_task_at_the_mean_of_their_factors():
    data = cell([task("lift", {"ann": 10, "ben": 10, "ann+ben": 10})], person(0.3), person(0.2, name="ben"))
    ann, ben, both = np.exp(log_times(data)[:, 0]).T
    assert both == pytest.approx((ann + ben) / 2)
    assert abs(np.corrcoef(ann, ben)[0, 1]) < 0.03


def test_a_person_who_is_just_in_time_costs_nothing():
    people = people_of(cell([task("screw", {"ann+arm": 2}, speeds={"a": 3, "b": 2, "c": 1}, early=50)]))
    assert steady(people, 1, 0).first.ravel() == pytest.approx([3, 2, 52])


def test_names_are_found_in_any_letter_case():
    tasks = [
        task("Base", {"ANN": 3}, zone="Jig"),
        task("b", {"Arm": 4}, zone="jig"),
        task("c", {"arm+Ann": 5}, "BASE"),
    ]
    assert cellwright.evaluate(cell(tasks), "greedy").values.tolist() == [12]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (cell([]), "there are no tasks"),
        (cell([FIT, FIT]), "used twice"),
        (cell([task("fit", {"ann": 1}, "fit")]), "fit is after fit"),
        (cell([task("fit", {"anne": 1})]), "Did you mean ann"),
        (cell([task("fit", {"ann": 0})]), "every task takes no time"),
        (cell([task("fit", {"ann": 0, "arm": 1})]), "takes no time, while another does"),
        (cell([task("fit", {"ann+arm": 1, "arm+ann": 2})]), "given twice"),
        (cell([task("fit", 5)]), "names no worker"),
        (cell([FIT | {"rework": "95%"}]), "the limit is 90%"),
        (cell([FIT | {"rework_time": 3}]), "needs a chance of rework"),
        (cell([FIT | {"tool": "torch"}]), "how long arm takes to change tools"),
        (cell([FIT | {"speeds": {"slow": 3}}]), "speeds and early go together"),
        (cell([FIT | {"speeds": {"slow": 3}, "early": 9}]), "one person and a robot"),
        (cell([task("a", {"ann": 1}), task("b", {"arm": 1}, same_worker=["a"])]), "nobody can do both"),
        (cell([FIT], person(habit=["fit"]), ROBOT), "free: true"),
        (cell([FIT], person(), ROBOT | {"pace_spread": 0.1}), "a robot has no pace_spread"),
        (cell([FIT], person(20), ROBOT), "spread is too large"),
        (cell([FIT], person(), ROBOT, person(name="nobody")), "cannot be nobody"),
        (cell([FIT], products_at_once=9), "the limit is 8"),
        (cell([FIT], takt=0), "takt time is zero"),
        (cell([FIT], between_profiles=0.2), "two profiles or more"),
        (cell([FIT], profiles=[{"name": "p", "times": {"fit": {"arm": 3}}}]), "no person"),
        (cell([FIT], profiles=[{"name": "p", "factors": {"fitt": 2}}]), "Did you mean fit"),
    ],
)
def test_mistakes_are_refused(data, message):
    with pytest.raises(cellwright.InputError, match=message):
        cellwright.check(data)
