"""How `optimize` measures: the candidates on the same runs, and the winner on changed cells."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cellwright.analysis.trial import Trial
from cellwright.api.arguments import TimeArgument
from cellwright.api.cells import Check, check
from cellwright.api.controllers import Named
from cellwright.api.evaluation import Evaluation
from cellwright.core.progress import silent

WIDE = 0.01  # the margin of the first runs, as a share of the mean


class Variation(NamedTuple):
    name: str
    delivered: Evaluation
    best_rule: Evaluation

    def change(self, base: Evaluation) -> float | None:
        """As a share of the base, on the runs that both have had."""
        runs = min(len(base.values), len(self.delivered.values))
        before = base.values[:runs].mean()
        return float(self.delivered.values[:runs].mean() / before - 1) if before else None


def side_by_side(
    subject: Check, trial: Trial, entrants: list[Named], runs: int | None
) -> dict[str, Evaluation]:
    """The first entrant settles the number of runs. A slow one has no more than its few."""
    evaluations: dict[str, Evaluation] = {}
    for named in entrants:
        own_runs = runs
        if runs and evaluations and trial.counts(named.controller).is_slow:
            own_runs = min(runs, trial.first_runs(named.controller))
        evaluations[named.name] = Evaluation(subject, trial, named, trial.run(named.controller, own_runs))
        runs = len(evaluations[entrants[0].name].values)
    return evaluations


def runs_to_compare(own: Evaluation) -> int | None:
    """Where runs differ widely, a variation must meet them all, or its change would be mostly luck."""
    few = own.trial.first_runs(own.named.controller)
    if own.trial.counts(own.named.controller).is_slow:
        return max(few // 2, 2)
    margin = own.estimate.margin * math.sqrt(len(own.values) / few)
    return len(own.values) if margin > WIDE * abs(own.estimate.mean) else None


def on_variations(
    subject: Check,
    trial: Trial,
    entrants: list[Named],
    runs: int | None,
    warmup: TimeArgument,
    duration: TimeArgument,
) -> Iterator[Variation]:
    cells = subject.bench.variations()
    for index, (name, cell) in enumerate(cells.items()):
        trial.progress("Trying variations", index / len(cells))
        varied = check(cell)
        horizon = varied.horizon(warmup, duration)
        changed = replace(trial, bench=varied.bench, horizon=horizon, progress=silent)
        # A tight interval for each would take a slow line many minutes. Rare failures must still show.
        enough = max(
            changed.first_runs(entrants[0].controller), changed.least_runs(entrants[0].controller) // 3
        )
        found = list(side_by_side(varied, changed, entrants, runs or enough).values())
        yield Variation(name, found[0], found[-1])
