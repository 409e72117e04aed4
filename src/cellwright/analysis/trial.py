"""Controllers meet the same runs of one cell, so that they can be compared in pairs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from cellwright.core.kind import RANDOM, Bench, Metric, RunCounts
from cellwright.core.outcome import CYCLES, Horizon, Outcome
from cellwright.core.process import BuiltIn, Controller
from cellwright.core.progress import Progress, silent
from cellwright.core.statistics import Estimate, estimate

TIGHT = 0.005  # an interval's margin, as a share of the mean
TIE = 0.001  # a smaller lead may be no more than where a run happens to end
MOST_TIE_BREAKS = 2  # times that the runs are doubled to tell the best two apart
DUEL_RUNS = (1, 4, 16)  # as multiples of the first runs


class Purpose(IntEnum):
    """Results are reported on the user's own seed. Every choice is made on one derived from it."""

    TRAINING = 1
    CHECKPOINTS = 2
    SELECTION = 3

    def seed(self, seed: int) -> int:
        return int(np.random.SeedSequence([seed, self.value]).generate_state(1, np.uint64)[0] >> 1)


@dataclass(frozen=True)
class Trial:
    bench: Bench
    metric: Metric
    seed: int
    horizon: Horizon
    progress: Progress = silent
    task: str = "Simulating"

    def is_exact(self, controller: Controller) -> bool:
        return not self.bench.is_random and controller != BuiltIn(RANDOM)

    def estimate(self, controller: Controller, outcome: Outcome) -> Estimate:
        found = estimate(outcome.values, self.is_exact(controller))
        cycles = outcome.tallies.get(CYCLES)
        return found if cycles is None else replace(found, p95=float(np.quantile(cycles, 0.95)))

    def difference(self, outcome: Outcome, other: Outcome) -> Estimate:
        """Over the runs that both have had."""
        runs = min(len(outcome.values), len(other.values))
        return estimate(outcome.values[:runs] - other.values[:runs], not self.bench.is_random)

    def counts(self, controller: Controller) -> RunCounts:
        return self.bench.run_counts(controller, self.horizon)

    def first_runs(self, controller: Controller) -> int:
        return 1 if self.is_exact(controller) else max(self.counts(controller).first, 1)

    def least_runs(self, controller: Controller) -> int:
        """To meet the cell's rare events."""
        needed = self.bench.least_runs(self.horizon) if self.bench.is_random else 1
        return min(needed, self.counts(controller).most)

    def run(self, controller: Controller, runs: int | None = None) -> Outcome:
        """Without a number of runs, they are added until the interval is tight."""
        first = runs or max(self.first_runs(controller), self.least_runs(controller))
        outcome, most = self._simulate(controller, range(first)), self.counts(controller).most
        while runs is None and (done := len(outcome.values)) < most:
            found = self.estimate(controller, outcome)
            if found.margin <= TIGHT * abs(found.mean):
                break
            needed = math.ceil(1.1 * done * (found.margin / (TIGHT * found.mean)) ** 2)
            outcome = self._extended(controller, outcome, min(needed, most))
        return outcome

    def best_of(self, controllers: Mapping[str, Controller]) -> str:
        """The one with the best mean; of equals, the first. Those that are still in doubt get more runs.

        A slow one has too few runs for its mean to be trusted, so it needs a lead of a standard error.
        """
        slow = {name: each for name, each in controllers.items() if self.counts(each).is_slow}
        outcomes = {
            name: self.run(each, self.first_runs(each))
            for name, each in controllers.items()
            if name not in slow
        }
        for _ in range(MOST_TIE_BREAKS):
            leader = outcomes[self._leader(outcomes)]
            gaps = {name: self.difference(outcome, leader) for name, outcome in outcomes.items()}
            close = [name for name, gap in gaps.items() if abs(gap.mean) <= 1.5 * gap.margin]
            if all(gaps[name].margin == 0 for name in close):
                break
            runs = 2 * len(leader.values)
            outcomes = {name: self._extended(controllers[name], outcomes[name], runs) for name in close}
        best = self._leader(outcomes)
        for name, controller in slow.items():
            trial = replace(self, task=f"Trying {name}, which is slow")
            if ahead := trial._outcome_if_ahead(controller, outcomes[best]):
                best, outcomes[name] = name, ahead
        return best

    def is_clearly_better(self, challenger: Controller, holder: Controller) -> bool:
        """Runs are added while it may have a lead that would show in a result. Then its mean decides."""
        pair, first = (challenger, holder), self.first_runs(holder)
        outcomes = [self.run(each, first) for each in pair]
        for times in DUEL_RUNS:
            if times > 1:
                outcomes = [self._extended(*each, times * first) for each in zip(pair, outcomes, strict=True)]
            gap, size = self.difference(*outcomes), abs(float(outcomes[1].values.mean()))
            lead = self.metric.sign * gap.mean
            if lead > max(gap.margin, TIE * size):
                return True
            if lead + gap.margin <= TIGHT * size:
                return False
        return lead > TIGHT * size

    def _outcome_if_ahead(self, controller: Controller, other: Outcome) -> Outcome | None:
        """The runs are doubled while it seems ahead, but not clearly."""
        outcome = self.run(controller, self.first_runs(controller))
        while True:
            gap, runs = self.difference(outcome, other), len(outcome.values)
            lead = self.metric.sign * gap.mean - TIE * abs(other.values.mean())
            if not 0 < lead <= gap.margin or 2 * runs > self.counts(controller).most:
                return outcome if lead > gap.margin / 2 else None
            outcome = self._extended(controller, outcome, 2 * runs)

    def _leader(self, outcomes: Mapping[str, Outcome]) -> str:
        scores = {name: self.metric.sign * outcome.values.mean() for name, outcome in outcomes.items()}
        best = max(scores.values())
        return next(name for name, score in scores.items() if score >= best - TIE * abs(best))

    def _extended(self, controller: Controller, outcome: Outcome, runs: int) -> Outcome:
        return Outcome.joined([outcome, self._simulate(controller, range(len(outcome.values), runs))])

    def _simulate(self, controller: Controller, runs: range) -> Outcome:
        def report(share: float) -> None:
            self.progress(self.task, (runs.start + share * len(runs)) / runs.stop)

        return self.bench.simulator.simulate(controller, runs, self.seed, self.horizon, report)
