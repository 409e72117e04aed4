"""Does watching someone's first times foretell the rest of their run? Tried on people left out of the fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cellwright.assembly.estimator import Estimator
from cellwright.assembly.fitting.crowd import Crowd
from cellwright.assembly.fitting.edits import crowd_edits
from cellwright.assembly.fitting.profiles import FOLDS, with_profiles
from cellwright.assembly.fitting.sample import Sample, means, numbered
from cellwright.assembly.fitting.station import Station
from cellwright.assembly.fitting.writing import edited_data
from cellwright.assembly.model import AssemblyCell
from cellwright.assembly.people import People
from cellwright.assembly.work import Work
from cellwright.core.process import Floats
from cellwright.core.statistics import Estimate, estimate

LEAST_PEOPLE = 3
MOST_LEFT_OUT_SINGLY = 20  # people
MOST_TIMES_SINGLY = 10_000
CHECKPOINTS = (1, 3, 5, 10, 20)  # times seen; those within half of a usual run are tried
RECURRING = 0.05  # the share of rows that repeat a task, from which on tasks count as kinds of action


class _Forecast(NamedTuple):
    seen: int
    person: int
    actual: float  # seconds that remained
    personal: float
    population: float


@dataclass(frozen=True)
class Checkpoint:
    """Mean absolute errors in seconds, with every person counting the same."""

    seen: int
    remaining: float
    error: float
    population_error: float
    gain: Estimate

    def to_dict(self) -> dict[str, Any]:
        return {
            "after": self.seen,
            "remaining_s": self.remaining,
            "error_s": self.error,
            "population_error_s": self.population_error,
            "gain_s": self.gain.to_dict(),
        }


@dataclass(frozen=True)
class HeldOut:
    people: int
    folds: int
    checkpoints: list[Checkpoint]


def recurs(sample: Sample) -> bool:
    return len(sample.totals()) < (1 - RECURRING) * len(sample)


def held_out(station: Station, sample: Sample, profiles: int, rng: np.random.Generator) -> HeldOut | None:
    """Where tasks recur, a total is not known until the run ends, so single rows take its place."""
    is_recurring = recurs(sample)
    sample = sample if is_recurring else sample.totals()
    sample = sample[sample.seconds > 0]
    if sample.people < LEAST_PEOPLE:
        return None
    usual_length = np.median(np.bincount(numbered(sample.run)))
    checkpoints = [seen for seen in CHECKPOINTS if seen <= usual_length / 2]
    is_small = sample.people <= MOST_LEFT_OUT_SINGLY and len(sample) <= MOST_TIMES_SINGLY
    folds = sample.folds(sample.people if is_small else FOLDS, rng) if checkpoints else []
    forecasts = []
    for kept, held in folds:
        crowd = Crowd(station, kept)
        if "pace_spread" in crowd.spreads:
            crowd = with_profiles(station, crowd, profiles, rng) if profiles > 1 else crowd
            forecaster = _Forecaster(station, crowd, is_recurring)
            forecasts += [found for run in held.by_run() for found in forecaster.along(run, checkpoints)]
    if not forecasts:
        return None
    reached = sorted({forecast.seen for forecast in forecasts})
    scored = [_scored(seen, [each for each in forecasts if each.seen == seen]) for seen in reached]
    return HeldOut(len({forecast.person for forecast in forecasts}), len(folds), scored)


class _Forecaster:
    """Runs the controller's own estimator on the cell that a fit gives."""

    def __init__(self, station: Station, crowd: Crowd, is_recurring: bool) -> None:
        work = Work(AssemblyCell(**edited_data(station, crowd_edits(station, crowd))))
        numbers = {(way.task, way.workers): number for number, way in enumerate(work.ways)}
        self._number = np.array([numbers.get((way.task, way.crew), -1) for way in station.ways])
        is_own_time = np.array([not way.is_synchronised for way in station.ways])  # as a station sees it
        self._is_known = (self._number >= 0) & (crowd.times > 0) & is_own_time
        self._crowd, self._times = crowd, np.where(self._is_known, crowd.times, 0.0)
        self._estimator = Estimator(People(work))
        self._prior = np.maximum(self._estimator.expected, 1e-12)
        counts = np.bincount(crowd.sample.way, minlength=len(station.ways)) / crowd.sample.runs
        self._usual_counts = counts if is_recurring else None

    def along(self, run: Sample, checkpoints: list[int]) -> Iterator[_Forecast]:
        run = run[self._is_known[run.way]]
        inexperience = self._crowd.inexperience(run)
        self._estimator.reset()
        for seen in range(1, min(checkpoints[-1] + 1, len(run))):
            self._estimator.observe(self._number[run.way[seen - 1]], run.seconds[seen - 1] / inexperience[0])
            if seen in checkpoints:
                usual = self._left(run, seen) * self._times * inexperience[0]
                own = usual @ (self._estimator.expected / self._prior)[self._number]
                yield _Forecast(seen, run.person[0], run.seconds[seen:].sum(), own, usual.sum())

    def _left(self, run: Sample, seen: int) -> Floats:
        """How often each way is still to come. The tasks of a run are given, but not how often they recur."""
        if self._usual_counts is None:
            return np.bincount(run.way[seen:], minlength=len(self._times)).astype(float)
        return np.maximum(self._usual_counts - np.bincount(run.way[:seen], minlength=len(self._times)), 0.0)


def _scored(seen: int, forecasts: list[_Forecast]) -> Checkpoint:
    person = numbered(np.array([forecast.person for forecast in forecasts]))
    actual, personal, population = np.array([forecast[2:] for forecast in forecasts]).T
    own, usual = means(person, abs(personal - actual)), means(person, abs(population - actual))
    remaining = float(means(person, actual).mean())
    return Checkpoint(seen, remaining, float(own.mean()), float(usual.mean()), estimate(usual - own))
