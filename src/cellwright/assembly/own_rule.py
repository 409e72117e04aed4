"""Lets a user's Python function run the station. It sees what a controller knows, by name."""

import math
from dataclasses import dataclass

import numpy as np

from cellwright.assembly.kernel.records import WAIT
from cellwright.assembly.runs import Runs
from cellwright.assembly.work import Work
from cellwright.core.errors import InputError
from cellwright.core.process import Ints, OwnFunction


@dataclass(frozen=True)
class Job:
    task: str
    by: str
    speed: str  # empty unless the step is synchronised
    product: int
    expected_s: float  # for these people, with rework; of a running job, what is left


@dataclass(frozen=True)
class Situation:
    time_s: float
    jobs: tuple[Job, ...]  # that may start now, in the file's order
    running: tuple[Job, ...]
    may_wait: bool
    pace: dict[str, float]  # by person: their estimated time over the usual one


def choose(own: OwnFunction, work: Work, runs: Runs, which: Ints) -> Ints:
    """The action that the function chooses in each run."""
    return np.array([_action(own, work, runs, run) for run in which])


def _action(own: OwnFunction, work: Work, runs: Runs, run: int) -> int:
    known, clock, allowed = runs.known, runs.clocks[run], runs.allowed(run)
    now, times, products = (
        float(clock["now"]),
        known.outlook.ways["time"][run],
        known.floor.queue["product"][run],
    )

    def job(number: int, product: int, seconds: float) -> Job:
        way = work.ways[number]
        return Job(work.tasks[way.task].name, way.by, way.speed, int(product), float(seconds))

    ways = np.flatnonzero(allowed[1:]).tolist()
    jobs = {job(way, products[work.ways[way].task], times[way]): way + 1 for way in ways}
    running = (
        job(each["way"], each["product"], each["due"] - now)
        for each in known.floor.running[run, : clock["running"]]
    )
    pace = {
        work.workers[human].name: math.fsum(
            sorts["weight"] * np.exp(sorts["pace"] + sorts["pace_variance"] / 2)
        )
        for human, sorts in zip(work.humans, known.belief.sorts[run], strict=True)
    }
    answer = own.ask(Situation(now, tuple(jobs), tuple(running), bool(allowed[WAIT]), pace))
    if answer is None and allowed[WAIT]:
        return WAIT
    if isinstance(answer, Job) and answer in jobs:
        return jobs[answer]
    fix = "Return one of situation.jobs, or None to wait if situation.may_wait"
    raise InputError(f"the function {own.name} gave an answer that is not allowed", fix, value=repr(answer))
