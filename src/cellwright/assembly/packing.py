"""Lays a station out as the kernel's arrays, and makes room for its runs."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np

from cellwright.assembly.feature_names import named_tasks
from cellwright.assembly.kernel import records
from cellwright.assembly.kernel.records import NONE, Belief, Floor, Outlook, Records, Station
from cellwright.assembly.people import People


def pack(people: People, cycle: float) -> Station:
    work = people.work
    outline = _table(
        records.OUTLINE,
        at_once=[work.products_at_once],
        remembers=bool(work.cell.remember),
        free=_bits(number for number, worker in enumerate(work.workers) if worker.free),
        robots=_bits(number for number, worker in enumerate(work.workers) if not worker.is_human),
        named=len(named_tasks(work)),
        tools=len(work.tool_names),
        unit=cycle / len(work.tasks),
    )
    ways, tasks = _ways(people), _tasks(people)
    outline["has_automatic"] = tasks["is_automatic"].any()
    workers = _table(
        records.WORKER,
        person=[work.humans.index(n) if worker.is_human else NONE for n, worker in enumerate(work.workers)],
        tool=work.first_tool,
        tool_change=[worker.tool_change or 0.0 for worker in work.workers],
        pace_variance=people.pace_spread**2,
        strays=[worker.strays or 0.0 for worker in work.workers],
    )
    followers = np.array([task for tasks in work.following for task in tasks], np.int32)
    by_sort = (people.shares, people.factors, people.skill_spread**2, people.habits.astype(np.int32))
    order = np.array(work.order, np.int32)
    return Station(outline, tasks, ways, workers, followers, order, *map(np.ascontiguousarray, by_sort))


def _tasks(people: People) -> Records:
    work = people.work
    column = {task: number for number, task in enumerate(named_tasks(work))}
    ends = list(accumulate(map(len, work.following), initial=0))
    crews = [[set(work.ways[way].workers) for way in ways] for ways in work.ways_of]
    return _table(
        records.TASK,
        first_way=[ways.start for ways in work.ways_of],
        end_way=[ways.stop for ways in work.ways_of],
        first_follower=ends[:-1],
        end_follower=ends[1:],
        before=list(map(len, work.before)),
        tool=work.tool,
        group=work.group,
        column=[column.get(task, NONE) for task in range(len(work.tasks))],
        is_automatic=[own == [set()] and not zones for own, zones in zip(crews, work.zones, strict=True)],
        is_shared=[len(own) > 1 and not set.intersection(*own) for own in crews],
        able=[_bits(work.group_workers.get(task, ())) for task in range(len(work.tasks))],
        repeats=people.rework / (1 - people.rework),
        rework_time=people.rework_time[[ways.start for ways in work.ways_of]],
    )


def _ways(people: People) -> Records:
    work = people.work
    crews = np.array([_bits(way.workers) for way in work.ways])
    zones = np.array([_bits(zones) << len(work.workers) for zones in work.zones])
    return _table(
        records.WAY,
        crew=crews,
        holds=crews | zones[people.task_of],
        humans=[_bits(way.humans) for way in work.ways],
        task=people.task_of,
        skill=people.skill,
        is_synchronised=people.is_synchronised,
        is_exclusive=[
            (crews[work.ways_of[way.task]] & crew).all() for way, crew in zip(work.ways, crews, strict=True)
        ],
        nominal=people.nominal,
        noise=people.noise,
        arrival=people.arrival,
        early=people.early,
    )


def floors(station: Station, runs: int) -> Floor:
    at_once, tasks = int(station.outline["at_once"][0]), len(station.tasks)
    unheld = np.count_nonzero(station.ways["holds"] == 0)
    return Floor(
        np.zeros((runs, 1), records.CLOCK),
        np.zeros((runs, tasks), records.QUEUE),
        np.zeros((runs, at_once * tasks), records.ITEM),
        np.zeros((runs, _resources(station) + at_once * unheld), records.RUNNING),
        np.zeros((runs, len(station.workers)), np.int32),
    )


def beliefs(station: Station, *runs: int) -> Belief:
    shape = (*runs, np.count_nonzero(station.workers["person"] != NONE), len(station.shares))
    return Belief(
        np.zeros(shape, records.SORT), np.zeros((*shape, station.skill_variance.shape[1]), records.SKILL)
    )


def outlooks(station: Station, *runs: int) -> Outlook:
    return Outlook(
        np.zeros((*runs, len(station.ways)), records.WAY_VIEW),
        np.zeros((*runs, len(station.tasks)), records.TASK_VIEW),
        np.zeros((*runs, _resources(station)), records.RESOURCE_VIEW),
    )


def _resources(station: Station) -> int:
    return max(len(station.workers), int(station.ways["holds"].max()).bit_length())


def _bits(members: Iterable[int]) -> int:
    return sum(1 << member for member in members)


def _table(layout: np.dtype[Any], **columns: Any) -> Records:
    table = np.zeros(len(next(iter(columns.values()))), layout)
    for name, column in columns.items():
        table[name] = column
    return table
