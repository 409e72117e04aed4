"""Turns estimates into changes to the cell file."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from cellwright.assembly import limits
from cellwright.assembly.fitting.crowd import Crowd, Sorting
from cellwright.assembly.fitting.habits import Habit
from cellwright.assembly.fitting.mixed import HELP, SKILL
from cellwright.assembly.fitting.profiles import LEAST_PEOPLE
from cellwright.assembly.fitting.rework import Rework
from cellwright.assembly.fitting.spelling import seconds_text, share_text, time_text
from cellwright.assembly.fitting.station import LoggedWay, Station
from cellwright.assembly.work import Work
from cellwright.core.distributions import Distribution
from cellwright.core.errors import KeyPath

Edits: TypeAlias = dict[KeyPath, Any]  # None removes the key

SMALLEST_FACTOR = 0.02  # the least that a profile's factor must differ from 1 to be written


def time_edit(way: LoggedWay, time: Distribution) -> Edits:
    return {("tasks", way.task, "time", way.by): time_text(time)}


def with_mean(way: LoggedWay, seconds: float, is_spread_known: bool) -> Distribution:
    """The file's own distribution stays, scaled, unless the log says how the time varies."""
    if way.given and way.given.mean and not is_spread_known:
        return way.given.scaled(seconds / way.given.mean)
    return Distribution("constant", (seconds,))


def crowd_edits(station: Station, crowd: Crowd) -> Edits:
    edits: Edits = {}
    logged = [(station.ways[n], float(crowd.times[n])) for n in np.flatnonzero(np.isfinite(crowd.times))]
    for way, seconds in logged:
        edits |= time_edit(way, with_mean(way, seconds, bool(crowd.spreads)))
    for task, by, factor in moved_ways(station, crowd):
        edits["tasks", task, "time", by] = time_text(station.cell.tasks[task].time[by].scaled(factor))
    for human in sorted({human for way, _ in logged for human in way.humans}):
        edits |= {("workers", human, key): _spread(found.mean) for key, found in crowd.spreads.items()}
        for key, kind in (("skill_spread", SKILL), ("help_spread", HELP)):
            if kind in crowd.tested and getattr(station.cell.workers[human], key):
                edits.setdefault(("workers", human, key), 0)
    edits |= {("tasks", task, "spread"): _spread(found.mean) for task, found in crowd.own_spreads.items()}
    if has_judged_profiles(crowd):
        profiles = _profiles(station, crowd, crowd.sorting) if crowd.sorting else None
        edits |= {("profiles",): profiles, ("between_profiles",): None}
    return edits


def has_judged_profiles(crowd: Crowd) -> bool:
    return bool(crowd.sorting) or ("pace_spread" in crowd.spreads and crowd.sample.people >= LEAST_PEOPLE)


def moved_ways(station: Station, crowd: Crowd) -> Iterator[tuple[int, str, float]]:
    """Ways with a person that the log lacks, each with the factor by which its task's logged ways moved."""
    counts = np.bincount(crowd.whole.way, minlength=len(station.ways))
    before: dict[int, float] = defaultdict(float)
    after: dict[int, float] = defaultdict(float)
    for way, count, seconds in zip(station.ways, counts.tolist(), crowd.times.tolist(), strict=True):
        if count and way.given and way.given.mean and seconds:
            before[way.task] += count * way.given.mean
            after[way.task] += count * seconds
    logged = {(way.task, way.by) for way in station.ways}
    unlogged = {(way.task, way.by): None for way in Work(station.cell).ways if way.humans}
    for task, by in unlogged:
        if task in before and (task, by) not in logged:
            yield task, by, after[task] / before[task]


def rework_edits(station: Station, reworks: dict[int, Rework]) -> Edits:
    edits: Edits = {}
    for task, found in reworks.items():
        if not keeps_own_rework(station, task, found):
            edits["tasks", task, "rework"] = share_text(min(found.chance.mean, limits.MAX_REWORK))
        if found.seconds is not None:
            edits["tasks", task, "rework_time"] = seconds_text(found.seconds)
    return edits


def keeps_own_rework(station: Station, task: int, found: Rework) -> bool:
    """A short log without a repeat does not show that there are none."""
    assert found.chance.ci95
    return not found.repeats and 0 < (station.cell.tasks[task].rework or 0) <= found.chance.ci95[1]


def habit_edits(station: Station, worker: int, habit: Habit) -> Edits:
    return {
        ("workers", worker, "habit"): [station.cell.tasks[task].name for task in habit.order],
        ("workers", worker, "strays"): share_text(round(habit.strays, 2)),
    }


def _spread(value: float) -> float:
    return min(round(value, 3), limits.MAX_SPREAD)


def _profiles(station: Station, crowd: Crowd, sorting: Sorting) -> list[dict[str, Any]]:
    """Each way's factors average 1, so that the tasks' own times stay the means over all people."""
    ways = np.flatnonzero(crowd.times > 0)
    factors = np.exp(sorting.offsets[:, ways])
    factors /= sorting.shares @ factors
    ways_of_task = np.bincount([station.ways[way].task for way in ways])
    profiles = []
    for number, (share, own) in enumerate(zip(sorting.shares.tolist(), factors, strict=True), 1):
        pace = _factor(np.median(own))
        by_task: dict[str, float] = {}
        times: dict[str, dict[str, str]] = defaultdict(dict)
        for index in np.flatnonzero(abs(own / pace - 1) >= SMALLEST_FACTOR):
            way = station.ways[ways[index]]
            name = station.cell.tasks[way.task].name
            if ways_of_task[way.task] == 1:
                by_task[name] = _factor(own[index] / pace)
            else:
                times[name][way.by] = seconds_text(float(own[index] * crowd.times[ways[index]]))
        keys = {"share": share_text(share), "pace": pace, "factors": by_task, "times": dict(times)}
        profiles.append({"name": f"profile {number}"} | {key: value for key, value in keys.items() if value})
    return profiles


def _factor(value: float) -> float:
    return min(max(round(float(value), 2), 0.01), 20.0)
