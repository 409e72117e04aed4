"""The order in which a free person prefers tasks, from what they chose among those that they could start."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter

import numpy as np

from cellwright.assembly.fitting.sample import Sample, is_first
from cellwright.assembly.fitting.station import Station
from cellwright.assembly.logs import inference
from cellwright.assembly.work import Work
from cellwright.core.process import Bools, Ints

MOST_ENTRIES = 500_000  # choices times tasks
LEAST_CHOICES = 5


@dataclass(frozen=True)
class Habit:
    order: list[int]  # tasks
    strays: float
    choices: int  # with more than one task to choose from


def habit_of(station: Station, sample: Sample, worker: int, rng: np.random.Generator) -> Habit | None:
    work = Work(station.cell)
    runs = sample.thinned(MOST_ENTRIES // len(work.tasks), rng).by_run()
    choices = [choice for run in runs for choice in _choices_in(station, work, run, worker)]
    if len(choices) < LEAST_CHOICES:
        return None
    chosen, offered = np.array([c[0] for c in choices]), np.array([c[1] for c in choices])
    rank = _ranks(chosen, offered)
    favourite = np.where(offered, rank, len(rank)).argmin(axis=1)
    # Someone who strays still takes their favourite now and then.
    strays = (favourite != chosen).sum() / (1 - 1 / offered.sum(axis=1)).sum()
    own = {way.task for way in work.ways if worker in way.workers}
    order = [task for task in _in_working_order(rank, offered) if task in own]
    return Habit(order, min(float(strays), 1.0), len(choices))


def _choices_in(station: Station, work: Work, run: Sample, worker: int) -> Iterator[tuple[int, Bools]]:
    run = run[is_first(run.task)]
    starts = np.array([station.log.timings[row].start for row in run.row], float)  # NaN for None
    clock = None if np.isnan(starts).any() else (starts, starts + run.seconds)
    return inference.choices(work, worker, run.task.tolist(), [station.ways[w].crew for w in run.way], clock)


def _ranks(chosen: Ints, offered: Bools) -> Ints:
    """The favourite is the task that is most surely taken when on offer. The next is found among the choices
    that did not offer the favourite, and so on."""
    size = offered.shape[1]
    rank, unexplained = np.full(size, size), np.ones(len(chosen), bool)
    for place in range(size):
        taken = np.bincount(chosen[unexplained], minlength=size)
        rate = np.where(rank < size, -1.0, taken / (offered[unexplained].sum(axis=0) + 2))
        rank[best := rate.argmax()] = place
        unexplained &= ~offered[:, best]
    return rank


def _in_working_order(rank: Ints, offered: Bools) -> Iterator[int]:
    """Ranks matter only between tasks that were on offer together. The rest keeps the file's order."""
    met = offered.T.astype(float) @ offered > 0
    ahead = {task: np.flatnonzero(met[task] & (rank < rank[task])).tolist() for task in range(len(rank))}
    sorter = TopologicalSorter(ahead)
    sorter.prepare()
    ready: list[int] = []
    while sorter.is_active():
        for task in sorter.get_ready():
            heapq.heappush(ready, task)
        yield (task := heapq.heappop(ready))
        sorter.done(task)
