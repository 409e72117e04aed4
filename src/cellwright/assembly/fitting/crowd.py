"""How long people take, how they differ and how they learn: the cell's model of people, fitted."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import chdtr, chdtri, stdtrit

from cellwright.assembly.fitting.mixed import HELP, PACE, RUN, SKILL, Model, Solution
from cellwright.assembly.fitting.sample import Sample, means, numbered
from cellwright.assembly.fitting.station import Station
from cellwright.assembly.fitting.support import MOST_ENTRIES, Support, comparisons
from cellwright.core.errors import fixed_word
from cellwright.core.process import Bools, Floats, Ints
from cellwright.core.statistics import Estimate

FALSE_ALARM = 0.005  # the chance of finding learning, or a task's own spread, where there is none
WORTH_A_SPREAD = (
    6.6  # the drop in deviance that chance gives as rarely, for a variance that cannot be negative
)
LEAST_LEARNING = 0.01  # the fall in time for each doubling that is worth applying
DIFFERENT_SPREAD = 1.25  # the least ratio between a task's own spread and the common one
LEAST_FREEDOM = 4  # to judge a task's own spread by
VETERANS = 3  # people who must have reached a level of practice


class Sorting(NamedTuple):
    """People sorted into profiles."""

    sort: Ints  # by the log's person
    shares: Floats
    offsets: Floats  # [profiles, the station's logged ways] of the log time
    parameters: float  # how many of them were in effect fitted


@dataclass(frozen=True)
class Learning:
    """Time goes with the count of runs to the power of `exponent`."""

    exponent: Estimate
    is_clear: bool
    level: int  # the most practised run that enough people reached


class Crowd:
    """Arrays by way cover the station's logged ways, and hold NaN for those that the sample lacks."""

    def __init__(self, station: Station, sample: Sample, sorting: Sorting | None = None) -> None:
        self._station, self.sorting, self.whole = station, sorting, sample
        self.sample = sample = sample[sample.seconds > 0]  # a zero counts in a mean, and has no logarithm
        self._ways, self._way = np.unique(sample.way, return_inverse=True)
        self._persons, self._person = np.unique(sample.person, return_inverse=True)
        self._run = numbered(sample.run)
        self.support = Support.of(self._way, self._person, self._run)
        logs = np.log(sample.seconds)
        if sorting:
            logs -= sorting.offsets[sorting.sort[sample.person], sample.way]
        self._centres = means(self._way, logs)
        self._values = logs - self._centres[self._way]
        self._task_weights = np.ones(len(station.cell.tasks))
        self._level = _practised_level(sample)
        self._curve_freedom = (self.support.runs or self.support.noise) - 1
        self._has_curve = self._curve_freedom > 0 and _practice_varies(sample)

        self._free, self._fit = self._best_effects()
        self.own_spreads = self._weigh_tasks()
        self.learning = self._learning()
        if self._has_curve and not (self.learning and self.learning.is_clear):
            self._has_curve = False
            self._refit()
        self.exponent = float(self._fit.fixed[-1]) if self._has_curve else 0.0
        self.spreads = self._spreads()
        self.times, self.margins = self._mean_times()

    def inexperience(self, sample: Sample) -> Floats:
        """The factor on each time that comes from its run not being the practised one."""
        return (sample.practice / self._level) ** self.exponent

    def residuals(self, sample: Sample) -> Floats:
        """Log times less what holds for everyone, before any profile."""
        usual = np.full(len(self._station.ways), np.nan)
        usual[self._ways] = self._centres + self._fit.fixed[: len(self._ways)]
        residuals: Floats = np.log(sample.seconds / self.inexperience(sample)) - usual[sample.way]
        return residuals

    def precisions(self, sample: Sample) -> Floats:
        return self._task_weights[sample.task] / self._noise

    def log_likelihoods(self, others: Sample) -> Floats:
        """[people] how well the fit foresees other people's times, on the ways that it knows."""
        residuals, weight = self.residuals(others), self._task_weights[others.task]
        shares, offsets = self.sorting[1:3] if self.sorting else (np.ones(1), None)
        person, run, none = numbered(others.person), numbered(others.run), np.zeros(len(others), np.int64)
        groups, kinds = self._groups(self._free)
        models = (
            Model(residuals - offset, weight, none, person, run, groups[others.way], kinds)
            for offset in ([0.0] if offsets is None else offsets[:, others.way])
        )
        each = [model.log_likelihoods(self._fit.ratios, self._noise) for model in models]
        total: Floats = np.logaddexp.reduce(np.log(shares)[:, None] + each)
        return total

    @property
    def _noise(self) -> float:
        """The offsets of profiles use up freedom that the mixed model does not know of."""
        used, freedom = self.sorting.parameters if self.sorting else 0.0, max(self.support.noise, 1)
        return self._fit.variance * freedom / max(freedom - used, freedom / 2)

    def _groups(self, free: list[int]) -> tuple[Ints, Ints]:
        """Each way's group, and each group's kind. Help takes the place of a way's skill."""
        tasks, kinds = self._station.cell.tasks, {"": PACE}
        groups = []
        for way in self._station.ways:
            skill = fixed_word(tasks[way.task].skill or "") if SKILL in free else ""
            is_helped = HELP in free and len(way.humans) < len(way.crew)
            name = "help" if is_helped else skill and f"skill {skill}"
            kinds.setdefault(name, HELP if is_helped else SKILL)
            groups.append(list(kinds).index(name))
        return np.array(groups), np.array(list(kinds.values()))

    def _solved(self, free: list[int], start: Floats | None = None) -> Solution:
        sample, (groups, kinds) = self.sample, self._groups(free)
        return Model(
            self._values,
            self._task_weights[sample.task],
            self._way,
            self._person,
            self._run if RUN in free else None,
            groups[sample.way],
            kinds,
            np.log(sample.practice / self._level) if self._has_curve else None,
        ).solve(free, start)

    def _refit(self) -> None:
        self._fit = self._solved(self._free, self._fit.ratios)

    def _can_tell(self, kind: int) -> bool:
        """People must be seen in several groups, and on several times within one."""
        groups, kinds = self._groups([kind])
        if not self.support.people or len(self._persons) * len(kinds) * len(self._ways) > MOST_ENTRIES:
            return False
        extra = comparisons(numbered(self._person, groups[self.sample.way]), self._way) - self.support.people
        return extra >= 2 and self.support.noise - extra >= 2

    def _best_effects(self) -> tuple[list[int], Solution]:
        plain = [kind for kind, freedom in ((PACE, self.support.people), (RUN, self.support.runs)) if freedom]
        self.tested = [kind for kind in (SKILL, HELP) if self._can_tell(kind)]
        extras = [[], *([kind] for kind in self.tested), *[self.tested] * (len(self.tested) > 1)]
        fits = [(plain + extra, self._solved(plain + extra)) for extra in extras]
        return min(fits, key=lambda fit: fit[1].deviance + WORTH_A_SPREAD * len(fit[0]))

    def _weigh_tasks(self) -> dict[int, Estimate]:
        """Finds the tasks with a spread of their own, and lets their times count accordingly."""
        task, size = self.sample.task, len(self._task_weights)
        is_set = np.array([task.spread is not None for task in self._station.cell.tasks])
        is_own = np.zeros(size, bool)
        for _ in range(6):
            freedom = np.maximum(np.bincount(task, self._fit.freedom, size), 1e-12)
            variance = np.bincount(task, self._fit.residuals**2, size) / freedom
            if (judged := freedom >= LEAST_FREEDOM).sum() < 2 or self._fit.variance < 1e-8:
                return {}
            # The middle task sets the first standard, so that one wild task cannot make all others odd.
            middle = np.flatnonzero(judged)[np.argsort(variance[judged])[(judged.sum() - 1) // 2]]
            is_usual = ~_differs(variance / max(variance[middle], 1e-12), freedom, judged.sum())
            is_usual[middle] = True
            common = max(np.average(variance[is_usual], weights=freedom[is_usual]), 1e-12)
            is_own = judged & (is_set | _differs(variance / common, freedom, judged.sum()))
            weights = np.where(is_own, np.clip(common / np.maximum(variance, 1e-12), 0.01, 100), 1.0)
            if np.allclose(weights, self._task_weights, rtol=0.05):
                break
            self._task_weights = weights
            self._refit()
        return {int(t): _spread(_variance(variance[t], 0, freedom[t])) for t in np.flatnonzero(is_own)}

    def _learning(self) -> Learning | None:
        if not self._has_curve:
            return None
        freedom = self._curve_freedom
        slope, error = float(self._fit.fixed[-1]), math.sqrt(self._fit.covariance[-1, -1])
        margin = float(stdtrit(freedom, 0.975)) * error
        is_clear = slope < stdtrit(freedom, FALSE_ALARM) * error and 2**slope <= 1 - LEAST_LEARNING
        return Learning(Estimate(slope, (slope - margin, slope + margin)), bool(is_clear), self._level)

    def _spreads(self) -> dict[str, Estimate]:
        """A simulated run draws one pace, so how a person varies between runs belongs to `pace_spread`."""
        if not self.support.noise:
            return {}
        variances, noise = self._fit.ratios * self._fit.variance, self._noise
        is_common = ~np.isin(self.sample.task, list(self.own_spreads))
        single = _variance(noise, 0, max(self.support.noise * is_common.mean(), 1.0))
        weight = self._task_weights[self.sample.task]
        by_run: Floats = np.zeros(3)
        if self.support.runs:
            by_run = _variance(variances[RUN], noise / np.bincount(self._run, weight), self.support.runs)
        if not self.support.people:
            return {"task_spread": _spread(single, by_run)}
        if self.sorting:  # each profile's own pace takes up one comparison between people
            variances[PACE] *= self.support.people / max(
                self.support.people - len(self.sorting.shares) + 1, 1
            )
        groups, kinds = self._groups(self._free)
        blur = noise / np.bincount(self._person, weight)
        runs = np.bincount(self._person[np.unique(self._run, return_index=True)[1]])
        whole = blur + variances[RUN] / runs + variances[kinds[1:]].sum() / len(kinds) ** 2
        spreads = {
            "pace_spread": _spread(_variance(variances[PACE], whole, self.support.people), by_run),
            "task_spread": _spread(single),
        }
        for key, kind in (("skill_spread", SKILL), ("help_spread", HELP)):
            if kind in self._free:
                group = groups[self.sample.way]
                rows = kinds[group] == kind
                pair = numbered(self._person[rows], group[rows])
                alone = (kinds == kind).sum() == 1  # a single group is only seen against the person's pace
                pairs = noise / np.bincount(pair, weight[rows]) + alone * blur.mean()
                count = len(pairs) - (kinds == kind).sum() - (not alone) * self.support.people
                spreads[key] = _spread(_variance(variances[kind], pairs, max(count, 1)))
        return spreads

    def _mean_times(self) -> tuple[Floats, Floats]:
        """A way's total time over the total of the factors of those who did it. That is a mean whatever the
        shape of the noise, and the plain average if everyone did everything equally often."""
        sample, effects, size = self.whole, self._fit.effects, len(self._station.ways)
        groups, _ = self._groups(self._free)
        logs = (effects[:, 0] + self._fit.uncertainty / 2)[:, None] + (groups > 0) * effects[:, groups]
        if self.sorting:
            logs += self.sorting.offsets[self.sorting.sort[self._persons]]
        ability = np.ones((sample.person.max() + 1, size))
        ability[self._persons] = np.exp(logs) / np.exp(logs).mean(axis=0)
        expected = ability[sample.person, sample.way] * self.inexperience(sample)
        with np.errstate(invalid="ignore"):
            times = np.bincount(sample.way, sample.seconds, size) / np.bincount(sample.way, expected, size)

        margins = np.full(size, np.nan)  # of the logarithm
        if self.support.noise:
            variance = self._fit.covariance.diagonal()[: len(self._ways)]
            if self.sorting:  # another log would hold the profiles in other shares
                offsets = self.sorting.offsets[self.sorting.sort[self._persons]][:, self._ways]
                variance = variance + offsets.var(axis=0) / len(self._persons)
            freedom = self.support.people or self.support.noise
            margins[self._ways] = stdtrit(freedom, 0.975) * np.sqrt(variance)
        return times, margins


def _practised_level(sample: Sample) -> int:
    reached = np.zeros(sample.person.max() + 1, np.int64)
    np.maximum.at(reached, sample.person, sample.practice)
    return int(np.sort(reached)[-min(VETERANS, math.ceil(sample.people / 2))])


def _practice_varies(sample: Sample) -> bool:
    """Within a person and a way."""
    pair = numbered(sample.person, sample.way)
    return bool(numbered(pair, sample.practice).max() > pair.max())


def _differs(ratio: Floats, freedom: Floats, tests: int) -> Bools:
    below = chdtr(freedom, freedom * ratio)
    is_far = np.maximum(ratio, 1 / np.maximum(ratio, 1e-12)) >= DIFFERENT_SPREAD**2
    differs: Bools = is_far & (np.minimum(below, 1 - below) < FALSE_ALARM / 2 / tests)
    return differs


def _variance(variance: float, blur: Floats | float, freedom: float) -> Floats:
    """With the ends of its interval. It is between units that are each measured with the variance `blur`."""
    seen = 1 / np.mean(1 / np.maximum(variance + blur, 1e-24))
    ends = seen * freedom / chdtri(freedom, [0.025, 0.975]) - (seen - variance)
    return np.array([variance, *np.maximum(ends, 0.0)])


def _spread(*variances: Floats) -> Estimate:
    """The root of a sum of variances, whose margins add as squares."""
    parts = np.array(variances)
    total, (below, above) = parts[:, 0].sum(), np.linalg.norm(parts[:, 1:] - parts[:, :1], axis=0)
    return Estimate(math.sqrt(total), (math.sqrt(max(total - below, 0.0)), math.sqrt(total + above)))
