"""A stopwatch is reset after each task (snapback), or runs on (continuous). Its readings tell which."""

import re
from collections.abc import Iterable
from enum import Enum
from itertools import pairwise
from statistics import fmean, median

from cellwright.core.errors import InputError

LEAST_RISING = 6  # fewer durations may rise throughout by chance

Readings = list[list[float | None]]  # by task and cycle; None where one was missed

_SNAPBACK = re.compile(r"\b(snap[ -]?back|fly[ -]?back|durations?|einzelzeit\w*)\b", re.IGNORECASE)
_CONTINUOUS = re.compile(r"\b(continuous|cumulative|fortschrittszeit\w*)\b", re.IGNORECASE)
_SAY_WHICH = "Write snapback in the title if they are durations, or continuous if the watch ran on"


class Watch(Enum):
    SNAPBACK = "snapback"
    RUNS_ON = "ran on through the study"
    RESET_EACH_CYCLE = "ran on through each cycle"


def watch_of(readings: Readings, titles: Iterable[str], totals: list[float | None], unit: float) -> Watch:
    """`totals` are those of the cycles, if the study gives any. `unit` is in seconds."""
    title = " ".join(titles)
    says_snapback, says_continuous = bool(_SNAPBACK.search(title)), bool(_CONTINUOUS.search(title))
    cycles = [[value for value in cycle if value is not None] for cycle in zip(*readings, strict=True)]
    if says_snapback and not says_continuous:
        return Watch.SNAPBACK
    if _totals_are([sum(cycle) for cycle in cycles], totals) and len(readings) > 1:
        return Watch.SNAPBACK
    in_order = [value for cycle in cycles for value in cycle]
    is_beyond_chance = len(readings) > 1 and len(cycles) > 1 and len(in_order) >= LEAST_RISING
    if _rises(in_order) and (is_beyond_chance or says_continuous):
        return Watch.RUNS_ON
    ends = [cycle[-1] if cycle else 0.0 for cycle in cycles]
    if len(readings) > 1 and all(map(_rises, cycles)) and (says_continuous or _totals_are(ends, totals)):
        return Watch.RESET_EACH_CYCLE
    if says_continuous:
        fix = "Write each reading in full; or write snapback in place of continuous, if they are durations"
        raise InputError("the title says that the watch ran on, but its readings do not always rise", fix)
    if _mostly_rise(readings) or _rise_across(readings) or _steps_are_steadier(readings, unit):
        raise InputError("these could be the readings of a running watch rather than durations", _SAY_WHICH)
    return Watch.SNAPBACK


def durations(readings: Readings, watch: Watch, starts: list[float | None] | None) -> Readings:
    """From a running watch. `starts` are the readings at which cycles began, where the study has them."""
    result: Readings = [[] for _ in readings]
    before: float | None = 0.0
    for number, cycle in enumerate(zip(*readings, strict=True)):
        if starts and starts[number] is not None:
            before = starts[number]
        elif watch is Watch.RESET_EACH_CYCLE:
            before = 0.0
        for row, value in zip(result, cycle, strict=True):
            row.append(None if value is None or before is None else value - before)
            before = value
    first, *later = result[0]
    # A watch that was not at zero when the study began makes the first reading far too long.
    if (
        watch is Watch.RUNS_ON
        and not starts
        and first
        and first > 2 * max(filter(None, later), default=first)
    ):
        result[0][0] = None
    return result


def _rises(values: list[float]) -> bool:
    return all(one < other for one, other in pairwise(values))


def _totals_are(values: list[float], totals: list[float | None]) -> bool:
    given = [(value, total) for value, total in zip(values, totals, strict=False) if total]
    return bool(given) and all(abs(value - total) <= 0.01 * total for value, total in given)


def _steps(above: list[float | None], below: list[float | None]) -> list[float]:
    return [b - a for a, b in zip(above, below, strict=True) if a is not None and b is not None]


def _mostly_rise(readings: Readings) -> bool:
    """Down each cycle, but for a slip of the pen."""
    rises = [[step > 0 for step in _steps(*rows)] for rows in pairwise(readings)]
    count = sum(map(len, rises))
    return count > 0 and sum(map(sum, rises)) >= 0.9 * count and all(2 * sum(r) >= len(r) for r in rises)


def _rise_across(readings: Readings) -> bool:
    rows = [[value for value in row if value is not None] for row in readings]
    return all(len(row) > 2 and _rises(row) and row[-1] > 2 * row[0] for row in rows)


def _steps_are_steadier(readings: Readings, unit: float) -> bool:
    """Observers often note only the last digits, so that the readings wrap around like a dial."""
    if len(readings) < 2 or len(readings[0]) < 3:
        return False
    rows = [[value for value in row if value is not None] for row in readings]
    highest = max(max(row, default=0.0) for row in rows)
    dials = [size for size in (60.0, 100 * unit) if size > highest] or [2 * highest + 1]
    steps = [_steps(*pair) for pair in pairwise(readings)]
    # Independent durations scatter less than the steps between them do, never much more.
    of_steps = min(fmean(_scatter([step % dial for step in row]) for row in steps) for dial in dials)
    of_readings = fmean(map(_scatter, rows))
    return of_readings > 0.12 * fmean(fmean(row or [0.0]) for row in rows) and of_steps < of_readings / 2.5


def _scatter(values: list[float]) -> float:
    """The median distance from the median."""
    middle = median(values or [0.0])
    return median([abs(value - middle) for value in values] or [0.0])
