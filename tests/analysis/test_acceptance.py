import numpy as np
import pytest
from scipy.stats import binomtest

from cellwright.analysis.acceptance import acceptance
from cellwright.core.statistics import wilson


@pytest.mark.parametrize(("passed", "count"), [(0, 300), (1, 10), (81, 263), (299, 300), (300, 300)])
def test_wilson_interval_agrees_with_scipy(passed, count):
    assert wilson(passed, count) == pytest.approx(
        tuple(binomtest(passed, count).proportion_ci(method="wilson"))
    )


def test_a_shift_that_just_makes_the_target_passes():
    found = acceptance(np.arange(100.0, 0, -1), 91)
    assert (found.chance.mean, found.assured) == (0.1, 6)  # 6 to 100 are 95 shifts


def test_less_may_be_better():
    found = acceptance(np.arange(1.0, 101), 20, sign=-1)
    assert (found.chance.mean, found.assured) == (0.2, 95)
