"""A linear mixed model by restricted maximum likelihood (REML).

    value = fixed[way] + slope * covariate + person + (person, group) + run + noise / sqrt(weight)

Every random effect lies within one person. So runs are eliminated first, then each person's small block, and
a step of the search takes no pass over the rows. A ratio is an effect's variance over that of the noise.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, optimize, sparse

from cellwright.core.process import Floats, Ints

PACE, RUN, SKILL, HELP = range(4)  # the ratios
_SHIFT = 0.02  # the search is over log(ratio + shift), which can reach a ratio of 0
_LARGEST_RATIO = 1e6
_SEARCH: Any = {"eps": 1e-5, "ftol": 1e-7, "gtol": 1e-4}


class _Reduced(NamedTuple):
    scale: Floats  # [effects] the roots of their ratios
    run_variance: Floats  # [runs] given all else, over the noise's
    block: Floats  # [people, effects, effects] the precision of a person's scaled effects
    cross: Floats  # [people, effects, columns]
    solved: Floats  # block \ cross
    log_determinants: Floats  # [people]


@dataclass(frozen=True)
class Solution:
    ratios: Floats
    deviance: float
    variance: float  # of the noise
    fixed: Floats  # [ways], then the slope if there is one
    covariance: Floats  # of those
    effects: Floats  # [people, 1 + groups] the person's own, then one for each group
    uncertainty: Floats  # [people] the variance of the first of those
    residuals: Floats  # [rows]
    freedom: Floats  # [rows] the share of a row's noise that stays in its residual


class Model:
    """Ways, people and runs are numbered from 0 without gaps. Group 0 has no effect of its own, and
    `kinds` names the ratio of the person's effect and of each further group."""

    def __init__(
        self,
        values: Floats,
        weight: Floats,
        way: Ints,
        person: Ints,
        run: Ints | None,
        group: Ints,
        kinds: Ints,
        covariate: Floats | None = None,
    ) -> None:
        self._values, self._weight, self._way, self._person = values, weight, way, person
        self._run = person if run is None else run
        self._group, self._kinds = group, kinds
        self._people, size = int(person.max()) + 1, len(kinds)
        others = np.column_stack([values] if covariate is None else [covariate, values])
        self._columns = sparse.hstack([_indicator(way), sparse.csr_array(others)], format="csr")
        weighted = sparse.diags_array(weight) @ self._columns
        own = _indicator(np.zeros_like(group), size) + _indicator(group, size, group > 0)
        effects = _indicator(person * size, self._people * size)
        effects += _indicator(person * size + group, self._people * size, group > 0)
        runs, weighted_own = _indicator(self._run).T, sparse.diags_array(weight) @ own

        self._gram = (self._columns.T @ weighted).toarray()
        self._cross = (effects.T @ weighted).toarray()
        self._block = (effects.T @ weighted_own).toarray()
        self._run_weight = np.bincount(self._run, weight)
        self._run_columns, self._run_own = (runs @ weighted).toarray(), (runs @ weighted_own).toarray()
        self._effects_by_run = (effects.T @ sparse.diags_array(weight) @ runs.T).tocsr()
        self._run_person = np.zeros(len(self._run_weight), np.int64)
        self._run_person[self._run] = person

    def solve(self, free: list[int], start: Floats | None = None) -> Solution:
        """The ratios that are not free are 0."""

        def ratios(point: Floats) -> Floats:
            found = np.zeros(4)
            found[free] = np.maximum(np.exp(point) - _SHIFT, 0.0)
            return np.where(found < 1e-9, 0.0, found)

        def cost(point: Floats, level: float) -> float:
            return (self._deviance(ratios(point)) - level) / self._people

        point: Floats = np.log((np.full(4, 0.3) if start is None else start)[free] + _SHIFT)
        if free:
            point = optimize.minimize(
                partial(cost, level=self._deviance(ratios(point))),
                point,
                method="L-BFGS-B",
                bounds=[(np.log(_SHIFT), np.log(_LARGEST_RATIO))] * len(free),
                options=_SEARCH,
            ).x
        return self._solution(ratios(point))

    def log_likelihoods(self, ratios: Floats, variance: float) -> Floats:
        """[people] of the values as they are, with nothing fixed taken off; up to a constant."""
        reduced, person = self._reduced(ratios), self._person
        squares = np.bincount(person, self._weight * self._values**2)
        squares -= np.bincount(self._run_person, reduced.run_variance * self._run_columns[:, -1] ** 2)
        squares -= (reduced.cross[..., -1] * reduced.solved[..., -1]).sum(axis=1)
        noise = np.bincount(person, np.log(variance / self._weight))
        return -(squares / variance + reduced.log_determinants + noise) / 2

    def _reduced(self, ratios: Floats) -> _Reduced:
        scale, size = np.sqrt(ratios[self._kinds]), len(self._kinds)
        growth = 1 + ratios[RUN] * self._run_weight
        run_variance, cross, block = ratios[RUN] / growth, self._cross, self._block
        if ratios[RUN]:
            cross = cross - self._effects_by_run @ (run_variance[:, None] * self._run_columns)
            block = block - self._effects_by_run @ (run_variance[:, None] * self._run_own)
        block = np.eye(size) + np.outer(scale, scale) * block.reshape(self._people, size, size)
        cross = scale[:, None] * cross.reshape(self._people, size, -1)
        solved = cross / block if size == 1 else np.linalg.inv(block) @ cross
        logs = np.linalg.slogdet(block)[1] + np.bincount(self._run_person, np.log(growth))
        return _Reduced(scale, run_variance, block, cross, solved, logs)

    def _factor(self, reduced: _Reduced) -> tuple[Floats, float, float]:
        """The Cholesky factor of what is left for the columns, the noise's variance, and the deviance."""
        width = len(self._gram)
        gram = self._gram - reduced.cross.reshape(-1, width).T @ reduced.solved.reshape(-1, width)
        if reduced.run_variance.any():
            gram -= self._run_columns.T @ (reduced.run_variance[:, None] * self._run_columns)
        gram[-1, -1] += 1e-9 * (self._gram[-1, -1] + 1e-3)  # times may repeat exactly
        factor = np.linalg.cholesky(gram)
        roots, freedom = factor.diagonal(), max(len(self._values) - width + 1, 1)
        variance = float(roots[-1] ** 2 / freedom)
        deviance = reduced.log_determinants.sum() + 2 * np.log(roots[:-1]).sum() + freedom * np.log(variance)
        return factor, variance, float(deviance)

    def _deviance(self, ratios: Floats) -> float:
        return self._factor(self._reduced(ratios))[2]

    def _solution(self, ratios: Floats) -> Solution:
        reduced = self._reduced(ratios)
        factor, variance, deviance = self._factor(reduced)
        inverse = linalg.solve_triangular(factor[:-1, :-1], np.eye(len(factor) - 1), lower=True)
        fixed = inverse.T @ factor[-1, :-1]
        less_fixed = np.append(-fixed, 1.0)
        effects = reduced.scale * (reduced.solved @ less_fixed)
        left = self._run_columns @ less_fixed - (self._run_own * effects[self._run_person]).sum(axis=1)
        person, run, group = self._person, self._run, self._group
        explained = effects[person, 0] + (group > 0) * effects[person, group]
        residuals = self._columns @ less_fixed - explained - (reduced.run_variance * left)[run]

        doubt = np.outer(reduced.scale, reduced.scale) * np.linalg.inv(reduced.block)
        shared = np.eye(len(self._kinds))[0] - reduced.run_variance[:, None] * self._run_own
        pulled = np.einsum("rij,rj->ri", doubt[self._run_person], shared)
        leverage = (reduced.run_variance + (pulled * shared).sum(axis=1))[run]
        leverage += (group > 0) * (2 * pulled[run, group] + doubt[person, group, group])
        # The two shares multiply exactly in a balanced log, and nearly in others.
        share_of_way = self._weight / np.bincount(self._way, self._weight)[self._way]
        freedom = (1 - self._weight * leverage) * (1 - share_of_way)
        covariance, uncertainty = variance * inverse.T @ inverse, variance * doubt[:, 0, 0]
        return Solution(
            ratios, deviance, variance, fixed, covariance, effects, uncertainty, residuals, freedom
        )


def _indicator(key: Ints, size: int = 0, where: Any = True) -> Any:
    """A sparse matrix with a 1 in each row's column."""
    ones = np.ones(len(key)) * where
    return sparse.csr_array((ones, key, np.arange(len(key) + 1)), (len(key), size or int(key.max()) + 1))
