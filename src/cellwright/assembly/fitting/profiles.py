"""Looks for sorts of people, and keeps them only if they foresee people who were left out of the fit."""

import numpy as np
from scipy.special import softmax

from cellwright.assembly.fitting.crowd import Crowd, Sorting
from cellwright.assembly.fitting.sample import Sample
from cellwright.assembly.fitting.station import Station
from cellwright.core.process import Floats

LEAST_PEOPLE = 12
LEAST_MEMBERS = 4  # so that a profile never describes one person
MOST_PROFILES = 6
FOLDS = 5
CLEAR_GAIN = 2.5  # standard errors of the gain in log likelihood
STARTS, STEPS = 6, 25


def profile_count(station: Station, sample: Sample, rng: np.random.Generator) -> int:
    """1 if the plain model foresees held-out people as well."""
    sample = sample[sample.seconds > 0]
    splits = [(Crowd(station, kept), held) for kept, held in sample.folds(FOLDS, rng)]
    splits = [(plain, held[np.isfinite(plain.residuals(held))]) for plain, held in splits]
    splits = [(plain, held) for plain, held in splits if len(held) and "pace_spread" in plain.spreads]
    if len(splits) < FOLDS:
        return 1
    best = np.concatenate([plain.log_likelihoods(held) for plain, held in splits])
    for count in range(2, MOST_PROFILES + 1):
        crowds = [with_profiles(station, plain, count, rng) for plain, _ in splits]
        scores = np.concatenate(
            [c.log_likelihoods(held) for c, (_, held) in zip(crowds, splits, strict=True)]
        )
        gain = scores - best
        if gain.mean() <= CLEAR_GAIN * gain.std(ddof=1) / np.sqrt(len(gain)) + 1e-6:
            return count - 1
        best = scores
    return MOST_PROFILES


def with_profiles(station: Station, plain: Crowd, count: int, rng: np.random.Generator) -> Crowd:
    """With as many profiles, up to `count`, as have enough members."""
    table = _Table(plain, len(station.ways))
    for tried in range(count, 1, -1):
        found = [table.mixture(tried, rng) for _ in range(STARTS)]
        found = [f for f in found if np.bincount(f[1].argmax(axis=1), minlength=tried).min() >= LEAST_MEMBERS]
        if found:
            return Crowd(station, plain.whole, table.sorting(max(found, key=lambda f: f[0])[1]))
    return plain


class _Table:
    """Each person's mean residual on each way, and its precision: 0 where they never did it."""

    def __init__(self, plain: Crowd, ways: int) -> None:
        sample = plain.sample
        self._persons, person = np.unique(sample.person, return_inverse=True)
        self._size = int(plain.whole.person.max()) + 1
        key, weight, shape = person * ways + sample.way, plain.precisions(sample), (len(self._persons), ways)
        self._weight = np.bincount(key, weight, shape[0] * ways).reshape(shape)
        self._sums = np.bincount(key, weight * plain.residuals(sample), shape[0] * ways).reshape(shape)
        self._values = self._sums / np.maximum(self._weight, 1e-300)
        self._totals = self._weight.sum(axis=1)[:, None]
        self._squares = (self._sums * self._values).sum(axis=1)[:, None]
        self._pace = max(plain.spreads["pace_spread"].mean ** 2, 1e-6)

    def mixture(self, count: int, rng: np.random.Generator) -> tuple[float, Floats]:
        """Expectation-maximisation of value = offset[profile, way] + pace + noise, from people far apart.
        Gives the log likelihood, and each person's chance of each profile."""
        offsets, shares = self._seeds(count, rng), np.full(count, 1 / count)
        pace, noise, entries = self._pace, 1.0, np.count_nonzero(self._weight)
        for _ in range(STEPS):
            squares, sums = self._misfit(offsets)
            doubt = 1 / (self._totals / noise + 1 / pace)
            paces = doubt * sums / noise
            scores = np.log(shares) - (squares - paces * sums) / noise / 2 + np.log(doubt / pace) / 2
            likelihood = np.logaddexp.reduce(scores, axis=1).sum() - entries * np.log(noise) / 2
            chances = softmax(scores, axis=1) + 1e-12
            shares = chances.mean(axis=0)
            left = squares - 2 * paces * sums + (paces**2 + doubt) * self._totals
            noise = max(float((chances * left).sum() / entries), 1e-6)
            offsets = self._offsets(chances, paces)
            centres = (chances * paces).sum(axis=0) / chances.sum(axis=0)  # moving them speeds the search
            offsets += centres[:, None]
            pace = max(float((chances * ((paces - centres) ** 2 + doubt)).sum() / len(chances)), 1e-6)
        return float(likelihood), chances

    def sorting(self, chances: Floats) -> Sorting:
        """The largest profile comes first. Differences by way shrink by the share of them that is noise."""
        order = np.argsort(-np.bincount(chances.argmax(axis=1)), kind="stable")
        sort = chances[:, order].argmax(axis=1)
        members = np.eye(len(order))[sort]
        offsets: Floats = np.zeros((len(order), self._weight.shape[1]))
        for _ in range(STEPS):
            paces = self._misfit(offsets)[1] / self._totals
            offsets = self._offsets(members, paces)
        levels = (members * paces).sum(axis=0) / members.sum(axis=0)
        precision = members.T @ self._weight
        seen = precision > 0
        levels_by_way = (offsets * precision).sum(axis=1) / precision.sum(axis=1)
        shapes = np.where(seen, offsets - levels_by_way[:, None], 0.0)
        noise = (1 - precision / np.maximum(precision.sum(axis=0), 1e-300)) / np.maximum(precision, 1e-300)
        signal = max(float(np.mean((shapes**2 - noise)[seen])), 0.0)
        kept = seen * signal / np.maximum(signal + noise, 1e-300)
        by_person = np.zeros(self._size, np.int64)
        by_person[self._persons] = sort
        offsets = (levels + levels_by_way)[:, None] + kept * shapes
        used = float((kept * (2 - kept)).sum()) * (1 - 1 / len(order))
        return Sorting(by_person, members.mean(axis=0), offsets, used)

    def _misfit(self, offsets: Floats) -> tuple[Floats, Floats]:
        """[people, profiles] the weighted sums of squared residuals, and of residuals."""
        squares = self._squares - 2 * self._sums @ offsets.T + self._weight @ offsets.T**2
        return squares, self._sums.sum(axis=1)[:, None] - self._weight @ offsets.T

    def _offsets(self, chances: Floats, paces: Floats) -> Floats:
        sums = chances.T @ self._sums - (chances * paces).T @ self._weight
        return sums / np.maximum(chances.T @ self._weight, 1e-6)

    def _seeds(self, count: int, rng: np.random.Generator) -> Floats:
        chosen = [int(rng.integers(len(self._values)))]
        while len(chosen) < count:
            squares, sums = self._misfit(self._values[chosen])
            far = np.maximum(squares - sums**2 / (self._totals + 1 / self._pace), 0).min(axis=1) ** 2 + 1e-12
            chosen.append(int(rng.choice(len(far), p=far / far.sum())))
        return self._values[chosen]
