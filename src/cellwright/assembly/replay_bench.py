"""A station whose runs are those of a timing log."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from cellwright.assembly import planning
from cellwright.assembly.kind import AssemblyBench
from cellwright.assembly.logs.replay import Logged
from cellwright.assembly.model import AssemblyCell
from cellwright.assembly.run_length import ONE_PRODUCT
from cellwright.assembly.script import Script
from cellwright.core.errors import InputError
from cellwright.core.kind import Fact, RunCounts
from cellwright.core.outcome import Horizon, Outcome
from cellwright.core.process import Controller, Floats
from cellwright.core.wording import listed

SOLVED_TASKS = 2000  # in all runs: with more, the search for the optimum of each would take minutes
FULL_EFFORT_TASKS = 500


class ReplayBench(AssemblyBench):
    """Each logged run is one product, from an empty station."""

    def __init__(self, cell: AssemblyCell, log: Path) -> None:
        self._overlaps = (cell.products_at_once or 1) > 1
        # A takt for overlapping products says nothing about one alone.
        takt = None if self._overlaps else cell.takt
        super().__init__(cell.model_copy(update={"products_at_once": None, "remember": None, "takt": takt}))
        self._logged, self._file = Logged(self.people, log), str(log)
        self.cell, self.source, self.is_random = cell, self._script, True

    def horizon(
        self, warmup: float | None = None, duration: float | None = None, effort: float = 1.0
    ) -> Horizon:
        if warmup is not None or duration is not None:
            raise InputError("a replay plays each logged run once", "Leave the duration and the warm-up out")
        return ONE_PRODUCT

    def run_counts(self, controller: Controller, horizon: Horizon) -> RunCounts:
        return RunCounts(
            self._logged.count, self._logged.count, super().run_counts(controller, horizon).is_slow
        )

    def bounds(self, script: Script, counted: range, tell: Callable[[float], None]) -> Floats:
        """The optimum in hindsight, or what the search for it has proven."""
        bounds, tasks = super().bounds(script, counted, tell), self._logged.count * len(self.work.tasks)
        if tasks <= SOLVED_TASKS:
            for run, totals in enumerate(script.totals(self.people)[:, 0]):
                plan = planning.hindsight(self.people, totals, min(FULL_EFFORT_TASKS / tasks, 1.0))
                bounds[run] = max(bounds[run], plan.bound)
                tell((run + 1) / len(script))
        return bounds

    def health(self, outcome: Outcome) -> list[Fact]:
        regret = max(float(np.mean(outcome.values)) / self.bound_of(outcome) - 1, 0.0)
        unplayed = ["products_at_once"] * self._overlaps + ["remember"] * bool(self.cell.remember)
        alone = f"one product at a time, without {listed(unplayed)}" if unplayed else ""
        return [
            Fact("not_replayed", unplayed, "Played", alone),
            Fact("regret", regret, "Above the bound", f"{regret:.2%}"),
            *super().health(outcome),
            *self._logged.facts(),
        ]

    def _script(self, runs: range, seed: int, products: int) -> Script:
        if runs.stop > self._logged.count:
            raise InputError(
                f"it has only {self._logged.count:,} runs", "Ask for fewer, or for none", file=self._file
            )
        return self._logged.script(runs, seed, products)
