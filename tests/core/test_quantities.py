import pytest

from cellwright.core.errors import InputError
from cellwright.core.quantities import ACCELERATION, DURATION, LENGTH, SPEED, format_duration, parse_duration


@pytest.mark.parametrize(
    ("measure", "text", "expected"),
    [
        (DURATION, 4, 4),
        (DURATION, "1e2", 100),
        (DURATION, "1.5 min", 90),
        (DURATION, "2H", 7200),
        (DURATION, "3 Minutes", 180),
        (DURATION, "250 ms", 0.25),
        (DURATION, "4,5 s", 4.5),
        (DURATION, "0,125 s", 0.125),
        (DURATION, "4\N{NO-BREAK SPACE}sec.", 4),
        (DURATION, "1:30 min", 90),
        (DURATION, "1:30 h", 5400),
        (DURATION, "0:01:30.5", 90.5),
        (LENGTH, "5500 mm", 5.5),
        (LENGTH, "\N{MINUS SIGN}30 cm", -0.3),
        (LENGTH, "10 ft", 3.048),
        (LENGTH, "100 in", 2.54),
        (SPEED, "120 m/min", 2),
        (SPEED, "1500 mm / s", 1.5),
        (ACCELERATION, "3 m/s²", 3),
        (ACCELERATION, "500 mm/s^2", 0.5),
        (ACCELERATION, "2 m/s/s", 2),
    ],
)
def test_quantities_are_read_exactly(measure, text, expected):
    assert measure.read(text) == expected


@pytest.mark.parametrize(
    ("measure", "value", "says"),
    [
        (DURATION, "2 m", "m is not a unit for a time"),
        (DURATION, "2 fortnights", "not a unit"),
        (DURATION, "1:30", "Write 1:30 min or 1:30 h"),
        (DURATION, "1 min 30 s", "not a unit"),
        (DURATION, "20-30 s", "not a time"),
        (DURATION, -1, "not be negative"),
        (DURATION, True, "not a time"),
        (DURATION, float("nan"), "not a time"),
        (DURATION, float("inf"), "at most"),
        (DURATION, "1e999", "at most"),
        (DURATION, 10**400, "at most"),
        (LENGTH, "5,500 mm", "Write 5.500 or 5500"),
        (LENGTH, "5 500 mm", "not a length"),
        (LENGTH, "1 m**9**9**9", "not a unit"),
        (SPEED, 0, "at least"),
        (SPEED, "2 m/s^2", "not a unit for a speed"),
    ],
)
def test_doubtful_quantities_are_refused(measure, value, says):
    with pytest.raises(InputError, match=says):
        measure.read(value)


def test_an_option_is_named_in_its_error():
    assert parse_duration("2min", "--time") == 120
    with pytest.raises(InputError, match=r"^--time: this is not a time \(soon\)\. Write"):
        parse_duration("soon", "--time")


@pytest.mark.parametrize(
    ("seconds", "text"), [(0, "0 s"), (4.567, "4.57 s"), (90, "90 s"), (150, "2.5 min"), (3.6e6, "1000 h")]
)
def test_durations_print_in_a_handy_unit(seconds, text):
    assert format_duration(seconds) == text
