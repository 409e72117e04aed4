"""The running estimate is Bayes' rule, and lasts no longer than the manual says."""

import math

import numpy as np
import pytest
from scipy import stats
from twins.assembly_cells import ROBOT, cell, person, pump, task

import cellwright
from cellwright.assembly.estimator import Estimator
from cellwright.assembly.script import steady
from cellwright.core.process import OwnFunction

PACE, TASK, SKILL, HELP = 0.25, 0.15, 0.2, 0.3
WAYS = [  # task, by, mean seconds, skill, spread of the task
    ("wire", "ann", 10, "wiring", TASK),
    ("wire", "ann+arm", 7, "helped", TASK),
    ("plug", "ann", 6, "wiring", 0.3),
    ("lift", "ann", 20, "lifting", TASK),
    ("wipe", "ann", 4, None, TASK),
]
SHARES, FACTORS = np.array([0.25, 0.75]), np.array([[0.8, 0.8, 0.8, 1.2, 1], [1.3, 1.3, 1.3, 1.3, 2]])
MIXED = cell(
    [
        task("wire", {"ann": 10, "ann+arm": 7}, skill="wiring"),
        task("plug", {"ann": 6}, skill="wiring", spread=0.3),
        task("lift", {"ann": 20}, skill="lifting"),
        task("wipe", {"ann": 4}),
    ],
    person(PACE, TASK, skill_spread=SKILL, help_spread=HELP),
    ROBOT,
    profiles=[
        {"name": "nimble", "share": 1, "factors": {"wiring": 0.8, "lifting": 1.2}},
        {"name": "new", "share": 3, "pace": 1.3, "times": {"wipe": {"ann": 8}}},
    ],
)


def by_bayes(seen, seconds):
    """The mean of one more try at each way, by conditioning the joint normal of all log times."""
    ways, count = [*seen, *range(len(WAYS))], len(seen)
    nominal, skills, spreads = (np.array([WAYS[way][column] for way in ways]) for column in (2, 3, 4))
    own = np.array([{None: 0, "helped": HELP}.get(skill, SKILL) for skill in skills])
    joint = PACE**2 + (skills[:, None] == skills) * own**2 + np.diag(spreads**2)
    past, across = joint[:count, :count], joint[count:, :count]
    gain, logs = across @ np.linalg.inv(past), np.log(seconds)
    variance = np.diag(joint[count:, count:] - gain @ across.T)
    weights, means = [], []
    for share, factors in zip(SHARES, FACTORS, strict=True):
        centre = np.log(nominal * factors[ways]) - np.diag(joint) / 2
        weights.append(share * stats.multivariate_normal(centre[:count], past).pdf(logs))
        means.append(np.exp(centre[count:] + gain @ (logs - centre[:count]) + variance / 2))
    return np.average(means, axis=0, weights=weights)


@pytest.mark.parametrize("seed", range(4))
def test_it_agrees_with_conditioning_a_joint_normal(seed):
    rng, estimator = np.random.default_rng(seed), Estimator(cellwright.check(MIXED).bench.people)
    nominal = np.array([way[2] for way in WAYS])
    seen = rng.integers(len(WAYS), size=8)
    seconds = (nominal * FACTORS[seed % 2])[seen] * rng.lognormal(0.1, 0.1, len(seen))
    for count, way in enumerate(seen, 1):
        estimator.observe(way, seconds[count - 1])
        assert estimator.expected == pytest.approx(by_bayes(seen[:count], seconds[:count]))
    estimator.reset()
    assert estimator.expected == pytest.approx(SHARES @ FACTORS * nominal)


@pytest.mark.parametrize("seconds", [0, 1e-9, 1e9])
def test_one_absurd_time_does_not_wreck_it(seconds):
    estimator = Estimator(cellwright.check(MIXED).bench.people)
    before = estimator.expected
    estimator.observe(0, seconds)
    assert np.abs(np.log(estimator.expected / before)).max() < math.log(6)


def situations(data, pace=1.0, sort=0, products=1):
    bench, seen = cellwright.check(data).bench, []

    def first_job(situation):
        seen.append(situation)
        return situation.jobs[0]

    bench.simulator.steps(OwnFunction("first", first_job), steady(bench.people, pace, sort, products))
    return seen


@pytest.mark.parametrize(
    ("keys", "is_kept"), [({}, False), ({"remember": True}, True), ({"products_at_once": 2}, True)]
)
def test_it_is_dropped_after_each_product_unless_the_cell_says_otherwise(keys, is_kept):
    seen = situations(pump(**keys), pace=1.6, products=4)
    third = next(each for each in seen if any(job.product == 2 for job in each.jobs))
    assert seen[0].pace["ann"] == pytest.approx(1)
    assert max(each.pace["ann"] for each in seen if each.time_s < third.time_s) > 1.4
    assert third.pace["ann"] == (pytest.approx(1.6, rel=0.05) if is_kept else pytest.approx(1))


@pytest.mark.parametrize(("sort", "own", "other"), [(0, 10, 30), (1, 30, 10)])
def test_a_choice_tells_profiles_apart_before_any_task_has_ended(sort, own, other):
    data = cell(
        [
            task("left", {"ann": 10}),
            task("right", {"ann": 10}),
            task("fit", {"ann+arm": 10}),
            task("feed", {"arm": 9}),
        ],
        person(0, 0.1, free=True, strays=0.3),
        ROBOT,
        profiles=[
            {"name": "a", "habit": ["left"]},
            {"name": "b", "habit": ["right"], "factors": {"left": 3, "right": 3}},
        ],
    )
    first = situations(data, sort=sort)[0]
    # By habit or by straying to one of three tasks, against by straying alone.
    sure = (0.7 + 0.1) / (0.7 + 0.1 + 0.1)
    assert (first.time_s, first.running[0].task) == (0, ("left", "right")[sort])
    assert first.running[0].expected_s == pytest.approx(sure * own + (1 - sure) * other)
