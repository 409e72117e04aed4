"""Everything that a log shows about a station."""

import math
from typing import NamedTuple

import numpy as np

from cellwright.assembly.fitting import edits, profiles
from cellwright.assembly.fitting.crowd import Crowd
from cellwright.assembly.fitting.habits import habit_of
from cellwright.assembly.fitting.held_out import HeldOut, held_out, recurs
from cellwright.assembly.fitting.outliers import outliers
from cellwright.assembly.fitting.rework import split_rework
from cellwright.assembly.fitting.sample import Sample
from cellwright.assembly.fitting.station import Station
from cellwright.assembly.fitting.support import MOST_ENTRIES
from cellwright.core.distributions import Distribution
from cellwright.core.errors import InputError
from cellwright.core.statistics import Estimate, estimate

MOST_TIMES_CHECKED = 30_000  # the checks fit many times over, so they take a part of a long log
STEADY = 0.01  # a machine whose standard deviation is below this share of its mean has a constant time


class MeanTime(NamedTuple):
    way: int
    runs: int  # in which it was timed
    seconds: Estimate


class Findings:
    def __init__(self, station: Station, seed: int) -> None:
        self.station, rng = station, np.random.default_rng(seed)
        self.everything = Sample.of(station)
        attempts, self.reworks = split_rework(station, self.everything)
        # A row with a speed holds the whole synchronised step, which hides the person's own time.
        is_whole_step = np.array([bool(timing.speed) for timing in station.log.timings])[attempts.row]
        self.whole_steps = set(attempts.task[is_whole_step].tolist())
        self.attempts = attempts = attempts[~is_whole_step].by_person()
        is_manual = np.array([bool(way.humans) for way in station.ways])[attempts.way]
        manual, automatic = attempts[is_manual], attempts[~is_manual]
        self.recurs = recurs(attempts)
        self.outliers = outliers(manual) + outliers(automatic)
        self.times: list[MeanTime] = []
        self.edits = edits.rework_edits(station, self.reworks)
        self.crowd: Crowd | None = None
        self.held_out: HeldOut | None = None
        if manual.seconds.any():
            self._fit_people(manual, rng)
        self._fit_machines(automatic.by_product().totals())
        self.times.sort(key=lambda time: time.way)
        for way in station.ways:
            if not way.given:  # the mean of its rows stands, where nothing better was found
                self.edits = edits.time_edit(way, station.cell.tasks[way.task].time[way.by]) | self.edits

        self.free = [number for number, worker in enumerate(station.cell.workers) if worker.free]
        self.has_order = bool(self.free) and self._has_order()
        products = self.everything.by_product()
        found = {w: habit_of(station, products, w, rng) for w in self.free if self.has_order}
        self.habits = {worker: habit for worker, habit in found.items() if habit}
        for worker, habit in self.habits.items():
            self.edits |= edits.habit_edits(station, worker, habit)

    def _fit_people(self, rows: Sample, rng: np.random.Generator) -> None:
        station, totals = self.station, rows.totals()
        if (rows.person.max() + 1) * len(station.ways) > MOST_ENTRIES:
            fix = "Check that the column operator names people, or fit a part of the log"
            raise InputError("there are too many people", fix, value=rows.people, file=station.log.file)
        crowd, count = Crowd(station, totals), 1
        if edits.has_judged_profiles(crowd):
            count = profiles.profile_count(station, totals.thinned(MOST_TIMES_CHECKED, rng), rng)
            crowd = profiles.with_profiles(station, crowd, count, rng) if count > 1 else crowd
        self.crowd = crowd
        self.edits |= edits.crowd_edits(station, crowd)
        for way, times in zip(*np.unique(totals.way, return_counts=True), strict=True):
            mean, factor = float(crowd.times[way]), math.exp(min(crowd.margins[way], 20))
            interval = None if math.isnan(factor) else (mean / factor, mean * factor)
            self.times.append(MeanTime(int(way), int(times), Estimate(mean, interval)))
        count = len(crowd.sorting.shares) if crowd.sorting else 1
        self.held_out = held_out(station, rows.thinned(MOST_TIMES_CHECKED, rng), count, rng)

    def _fit_machines(self, totals: Sample) -> None:
        for number in np.unique(totals.way).tolist():
            way, seconds = self.station.ways[number], totals.seconds[totals.way == number]
            found = estimate(seconds)
            time = edits.with_mean(way, found.mean, len(seconds) > 1)
            if len(seconds) > 1 and (deviation := float(seconds.std(ddof=1))) > STEADY * found.mean:
                time = Distribution("lognormal", (found.mean, deviation))
            self.edits |= edits.time_edit(way, time)
            self.times.append(MeanTime(number, len(seconds), found))

    def _has_order(self) -> bool:
        """Without clock times, rows in one order throughout may just have been sorted."""
        log, sample = self.station.log, self.everything.by_product()
        if not log.is_ordered or all(timing.start is not None for timing in log.timings):
            return log.is_ordered
        totals = sample.totals()
        steps = np.column_stack([totals.task[:-1], totals.task[1:]])[np.diff(totals.run) == 0]
        pairs = set(map(tuple, np.unique(steps, axis=0).tolist()))
        return any((later, earlier) in pairs for earlier, later in pairs if earlier != later)
