"""The assembly station as a kind of cell."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cellwright.assembly import following, planning, run_length
from cellwright.assembly.bound import LowerBound
from cellwright.assembly.model import AssemblyCell
from cellwright.assembly.people import People
from cellwright.assembly.reporting import description
from cellwright.assembly.script import Script, Source, drawn
from cellwright.assembly.varying import variations
from cellwright.assembly.varying.changes import changed
from cellwright.assembly.varying.what_if import what_ifs
from cellwright.assembly.work import Work
from cellwright.core.fitting import FitRequest, Fitted
from cellwright.core.kind import Fact, Kind, Metric, RunCounts
from cellwright.core.outcome import CYCLES, Horizon, Outcome
from cellwright.core.process import BuiltIn, Controller, Floats
from cellwright.core.sections import Section
from cellwright.core.statistics import chance
from cellwright.core.wording import listed

if TYPE_CHECKING:
    from cellwright.assembly.simulator import AssemblySimulator

RULES = {
    following.FIXED: "the best plan for mean times, kept in order",
    "balance": "shares out the work that is left, at the people's estimated times",
    "greedy": "the task with the longest chain ahead of it, by whoever is idle",
    "alone": "people do all that they can without a robot",
    "replan": "the best plan, found again after every task",
}


class AssemblyBench:
    def __init__(self, cell: AssemblyCell) -> None:
        self.cell, self.work = cell, Work(cell)
        self.people = People(self.work)
        self.is_random = self.people.is_random
        self.source: Source = partial(drawn, self.people)
        self.baselines = {name: text for name, text in RULES.items() if name != "alone" or self.work.humans}
        self._bound = LowerBound(self.people)

    @cached_property
    def bound(self) -> float:
        return self._bound.mean if self.is_random else planning.fixed_plan(self.people).bound

    @cached_property
    def bottleneck(self) -> str:
        if self.is_random or self.bound <= self._bound.mean * (1 + 1e-9):
            return self._bound.bottleneck
        return f"{self._bound.bottleneck}, and how the tasks fit together"

    @cached_property
    def is_solved(self) -> bool:
        if self.is_random or any(worker.free for worker in self.work.workers):
            return False
        return planning.fixed_plan(self.people).seconds <= self.bound

    @cached_property
    def typical_cycle(self) -> float:
        return float(self._bound.of_times(self.people.mean_times[None, None])[0]) or float(
            self.people.mean_times.max()
        )

    @cached_property
    def simulator(self) -> "AssemblySimulator":
        from cellwright.assembly.simulator import AssemblySimulator

        return AssemblySimulator(self)

    def built_in(self, name: str) -> BuiltIn:
        if name == following.FIXED:
            return following.by_name(self.work, planning.fixed_plan(self.people))
        return BuiltIn(name)

    def check_plan(self, controller: BuiltIn) -> None:
        following.by_number(self.work, controller)

    def bounds(self, script: Script, counted: range, tell: Callable[[float], None]) -> Floats:
        """[runs] that no controller can beat in each."""
        if not self.is_random:
            return np.full(len(script), self.bound)
        return self._bound.of_script(script, slice(counted.start, counted.stop))

    def bound_of(self, outcome: Outcome) -> float:
        return float(outcome.tallies["bound"].mean())

    def replaying(self, log: Path) -> "AssemblyBench":
        from cellwright.assembly.replay_bench import ReplayBench

        return ReplayBench(self.cell, log)

    def horizon(
        self, warmup: float | None = None, duration: float | None = None, effort: float = 1.0
    ) -> Horizon:
        return run_length.horizon(self.people, self.typical_cycle, warmup, duration, effort)

    def run_counts(self, controller: Controller, horizon: Horizon) -> RunCounts:
        is_slow = controller == BuiltIn("replan")
        if is_slow and not self.is_random:
            return RunCounts(0, 0, is_slow=True)  # it could only find the fixed plan again
        return run_length.run_counts(self.work, horizon, is_slow)

    def least_runs(self, horizon: Horizon) -> int:
        return 1

    def facts(self) -> list[Fact]:
        return description.facts(self.people, self._bound, (self.bound, self.bottleneck))

    def overview(self) -> Section:
        return description.overview(self.people, self._bound)

    def health(self, outcome: Outcome) -> list[Fact]:
        tallies = outcome.tallies
        share = float(tallies["fallbacks"].sum() / max(tallies["decisions"].sum(), 1))
        return [
            self._lateness(tallies[CYCLES]),
            self._idleness(float(outcome.values.mean()), tallies["busy"].mean(axis=0)),
            Fact("fallback_share", share, "Decisions off the plan", f"{share:.1%}" if share else ""),
            description.assumed(self.people),
        ]

    def _lateness(self, cycles: Floats) -> Fact:
        key, label, takt = "takt_miss_chance", "Chance of missing takt", self.work.cell.takt
        if takt is None:
            return Fact(key, None, label, "")
        late = chance(cycles > takt * (1 + 1e-9), not self.is_random)
        interval = "{:.1%} to {:.1%}".format(*late.ci95) if late.ci95 and late.margin else ""
        return Fact(key, late.to_dict(), label, f"{late.mean:.1%}", interval)

    def _idleness(self, cycle: float, busy: Floats) -> Fact:
        idle = dict(zip(self.work.worker_index.names, np.maximum(cycle - busy, 0).tolist(), strict=True))
        shares = {name: seconds / (cycle or 1) for name, seconds in idle.items()}
        least, most = f"{min(shares.values()):.0%}", f"{max(shares.values()):.0%}"
        each = listed(f"{name} {share:.0%}" for name, share in shares.items())
        return Fact("idle_s", idle, "Idle", least if least == most else f"{least} to {most}", each)

    def variations(self) -> dict[str, AssemblyCell]:
        return variations.stress_cases(self.cell)

    def what_ifs(self) -> dict[str, AssemblyCell]:
        return what_ifs(self.people, self._bound)

    def changed(self, changes: list[object]) -> AssemblyCell:
        return changed(self.cell, changes)

    def assumptions(self) -> list[str]:
        return description.assumptions(self.people)


def _fit(request: FitRequest) -> Fitted:
    from cellwright.assembly.fitting.job import fit  # loads the compiler, for the running estimate

    return fit(request)


ASSEMBLY = Kind(
    schema=AssemblyCell,
    bench=AssemblyBench,
    metric=Metric("cycle_time_s", "Cycle time", "s", False, "lower_bound_s", "Lower bound"),
    examples=Path(__file__).parent / "examples",
    fit=_fit,
)
