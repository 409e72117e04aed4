import math

import pytest
from scipy import stats

from cellwright.core.distributions import read_time
from cellwright.core.errors import InputError


@pytest.mark.parametrize(
    ("written", "reference"),
    [
        ({"uniform": ["5 s", "0.25 min"]}, stats.uniform(5, 10)),
        ({"Triangular": [15, 20, 40]}, stats.triang(0.2, 15, 25)),
        ({"exponential": "1 min"}, stats.expon(scale=60)),
        ({"erlang": [30, 3]}, stats.erlang(3, scale=10)),
        ({"lognormal": [math.exp(0.5), math.sqrt(math.e**2 - math.e)]}, stats.lognorm(1)),
        ({"samples": [2, 3, 4]}, stats.randint(2, 5)),
    ],
)
def test_moments_agree_with_scipy(written, reference):
    time = read_time(written)
    assert (time.mean, time.variance) == pytest.approx(reference.stats())
    assert time.shortest == reference.support()[0]
    assert time.is_random
    assert (time.scaled(3).mean, time.scaled(3).variance) == pytest.approx((3 * time.mean, 9 * time.variance))
    assert read_time(time.as_written()) == time


@pytest.mark.parametrize(
    "written", [0.1, {"uniform": [0.1, 0.1]}, {"lognormal": [0.1, 0]}, {"samples": [0.1] * 3}]
)
def test_a_time_without_spread_is_not_random(written):
    assert not read_time(written).is_random
    assert read_time(written).shortest == 0.1


@pytest.mark.parametrize(
    ("written", "says"),
    [
        ({"unifrom": [1, 2]}, "Did you mean uniform"),
        ({"uniform": [2, 1]}, "from low to high"),
        ({"triangular": [1, 5, 3]}, "from low to high"),
        ({"uniform": 5}, "takes 2 values, not 1"),
        ({"erlang": [30, 1.5]}, "whole number"),
        ({"erlang": [30, "2 s"]}, "whole number"),
        ({"lognormal": [0, 1]}, "standard deviation"),
        ({"samples": []}, "0 samples"),
        ({"samples": [1] * 20_001}, "20,001 samples"),
        ({"samples": [1, -2]}, r"samples\[#2\]: a time must not be negative"),
        ([5, 15], "one value or one distribution"),
    ],
)
def test_bad_distributions_are_refused(written, says):
    with pytest.raises(InputError, match=says):
        read_time(written)
