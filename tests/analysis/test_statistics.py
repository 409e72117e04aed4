import numpy as np
import pytest
from gantry.cells import one_machine

import cellwright
from cellwright.core.statistics import estimate


def test_interval_matches_students_table():
    found = estimate(np.array([1.0, 2.0, 3.0, 4.0, 5.0]))
    assert (found.mean, found.margin) == pytest.approx((3, 2.776 * 0.5**0.5), rel=1e-3)


def test_one_run_has_an_interval_only_if_nothing_is_random():
    assert estimate(np.array([7.0])).to_dict() == {"mean": 7, "ci95": [None, None]}
    assert estimate(np.array([7.0]), exact=True).ci95 == (7, 7)


def test_default_intervals_are_tight_and_cover_a_known_mean():
    cell = one_machine({"time": {"exponential": 18}})
    found = [cellwright.evaluate(cell, "pull", seed=seed).estimate for seed in range(100)]
    assert max(each.margin / each.mean for each in found) <= 0.005
    assert sum(each.ci95[0] <= 100 <= each.ci95[1] for each in found) >= 89


@pytest.mark.parametrize(
    ("failures", "availability"),
    [
        ({"mtbf": "2000 h", "mttr": "100 h"}, 20 / 21),
        ({"mtbf": {"samples": ["160 h"]}, "mttr": {"samples": ["8 h"]}}, 20 / 21),
    ],
)
def test_failures_that_are_rarer_than_a_run_still_count(failures, availability):
    found = cellwright.evaluate(one_machine(failures), "pull").estimate
    assert abs(found.mean - 100 * availability) < 1.5 * found.margin < 2
