import math
from statistics import NormalDist

import pytest
from twins.assembly_plans import station

from cellwright.assembly.bound import LowerBound
from cellwright.assembly.script import drawn

VARIED = [
    {"name": "ann", "type": "human", "pace_spread": 0.3, "task_spread": 0.4},
    {"name": "arm", "type": "robot"},
]


def task(name, time, **keys):
    return {"name": name, "time": time, **keys}


def test_a_chain_of_tasks():
    tasks = [
        task("pack", {"arm": 3}, after=["cure", "label"]),
        task("label", {"ann": 2}),
        task("cure", {"nobody": 20}, after=["glue"]),
        task("glue", {"ann": 4, "arm": 9}),
    ]
    bound = LowerBound(station(tasks))
    assert (bound.mean, bound.critical_path) == (27, (3, 2, 0))
    assert bound.bottleneck == "the chain of tasks from glue to pack"
    overlapping = LowerBound(station(tasks, products_at_once=3))
    assert overlapping.mean == 9
    assert overlapping.bottleneck == "the chain of tasks from glue to pack, with 3 products at once"


def test_work_that_two_share():
    # Ann does six of the nine while the arm does three.
    bound = LowerBound(station([task(f"t{n}", {"ann": 10, "arm": 20}) for n in range(9)]))
    assert bound.mean == pytest.approx(60)
    assert dict(bound.loads) == pytest.approx({"ann": 60, "arm": 60})
    assert bound.bottleneck == "the work of ann and arm together"


def test_a_zone_with_what_must_come_before_and_after():
    tasks = [
        task("fetch", {"ann": 2}),
        task("left", {"ann": 10}, zone="fixture", after=["fetch"]),
        task("right", {"arm": 12}, zone="fixture", after=["fetch"]),
        task("pack", {"arm": 3}, after=["left", "right"]),
    ]
    bound = LowerBound(station(tasks))
    assert (bound.mean, bound.bottleneck) == (27, "the zone fixture")
    assert dict(bound.loads) == pytest.approx({"ann": 12, "arm": 15, "fixture": 22})
    assert LowerBound(station(tasks, products_at_once=2)).mean == 22


@pytest.mark.parametrize(
    ("fetching", "expected"),
    [
        (10, "the zone press, with the tasks before and after"),
        (100, "the chains of tasks before and after the zone press"),
    ],
)
def test_a_zone_is_not_blamed_for_the_chains_around_it(fetching, expected):
    pressed = [task(name, {"nobody": 10}, zone="press", after=["fetch"]) for name in ("left", "right")]
    tasks = [task("fetch", {"ann": fetching}), *pressed, task("pack", {"arm": 3}, after=["left", "right"])]
    bound = LowerBound(station(tasks))
    assert (bound.mean, bound.bottleneck) == (fetching + 23, expected)


@pytest.mark.parametrize(("in_hand", "changes"), [(None, 1), ("a", 1), ("c", 2)])
def test_tool_changes_that_cannot_be_avoided(in_hand, changes):
    arm = {"name": "arm", "type": "robot", "tool_change": 7, "tool": in_hand}
    bound = LowerBound(station([task(f"t{n}", {"arm": 5}, tool=tool) for n, tool in enumerate("aba")], [arm]))
    assert (bound.mean, bound.bottleneck) == (15 + 7 * changes, "the work of arm")


def test_linked_tasks_cannot_each_go_to_the_quicker_worker():
    tasks = [task("a", {"ann": 2, "arm": 10}, same_worker=["b"]), task("b", {"ann": 10, "arm": 2})]
    assert 2 < LowerBound(station(tasks)).mean <= 12


def test_one_worker_meets_the_bound_in_every_run():
    people = station([task("a", {"ann": 10}, rework=0.2), task("b", {"ann": 5})], VARIED, remember=True)
    script, bound = drawn(people, range(50), 3, 4), LowerBound(people)
    cycles = script.totals(people).sum(axis=2)
    assert bound.of_script(script, slice(1, None)) == pytest.approx(cycles[:, 1:].mean(axis=1))
    assert bound.mean == pytest.approx(10 / 0.8 + 5)


def test_the_mean_is_that_of_the_longer_of_two_tasks():
    people = station([task("a", {"ann": 10}), task("b", {"arm": 10})], VARIED)
    # For a lognormal X of mean 1, the mean of max(X, 1) is 2 Phi(sd / 2).
    assert LowerBound(people).mean == pytest.approx(20 * NormalDist().cdf(math.hypot(0.3, 0.4) / 2), rel=2e-3)


def test_overlapping_products_even_out_each_others_luck():
    people = station([task("a", {"ann": 10}), task("b", {"arm": 10})], VARIED, products_at_once=4)
    script = drawn(people, range(20), 0, 30)
    manual = script.totals(people)[:, 5:, 0].mean(axis=1)
    assert LowerBound(people).of_script(script, slice(5, None)) == pytest.approx(manual.clip(min=10))
