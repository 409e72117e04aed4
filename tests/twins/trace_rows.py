"""A trace's rows, and how the checker compares their times with a cell's."""

import math
from bisect import bisect_right
from typing import NamedTuple

TOLERANCE = 1e-6  # seconds or metres
SAME_INSTANT_S = 1e-9
RARITY = 25  # draws less likely than about exp(-RARITY) count as impossible
ACTIONS = ("place", "move", "pick", "drop")
REPORTS = ("setup", "work")  # written when they end


class Row(NamedTuple):
    start: float
    end: float
    resource: str
    event: str
    station: str
    position: float
    part: str
    type: str


def parse(row):
    position = math.nan if row["position"] in ("", None) else float(row["position"])
    part = "" if row["part"] is None else str(row["part"])
    times = float(row["start"]), float(row["end"])
    return Row(
        *times, row["resource"], row["event"], row["station"] or "", position, part, row.get("type") or ""
    )


def say(row, fault):
    place = row.station or f"{row.position:.10g} m"
    return f"at {row.start:.10g} s, {row.resource} ({row.event}, {place}): {fault}"


def support(time):
    """The intervals in which a draw can lie, in rising order."""
    match time:
        case {"uniform": [low, high]} | {"triangular": [low, _, high]}:
            return [(low, high)]
        case {"samples": values}:
            return [(value, value) for value in sorted(values)]
        case {"exponential": average} | {"erlang": [average, _]}:
            return [(0.0, RARITY * average)]
        case {"lognormal": [average, deviation]}:
            variance = math.log1p((deviation / average) ** 2)
            return [(0.0, average * math.exp(math.sqrt(2 * RARITY * variance) - variance / 2))]
    return [(time, time)]


def fits(seconds, support):
    return any(low - TOLERANCE <= seconds <= high + TOLERANCE for low, high in support)


def time_outside(intervals, start, end):
    """Seconds from start to end that none of the sorted, disjoint intervals covers."""
    seconds = end - start
    index = bisect_right(intervals, start, key=lambda interval: interval[1])
    while index < len(intervals) and intervals[index][0] < end:
        seconds -= min(end, intervals[index][1]) - max(start, intervals[index][0])
        index += 1
    return seconds
