"""The gantry line as a kind of cell."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from cellwright.core.errors import InputError
from cellwright.core.kind import Fact, Kind, Metric, RunCounts
from cellwright.core.outcome import Horizon, Outcome
from cellwright.core.process import BuiltIn, Controller
from cellwright.core.quantities import format_duration
from cellwright.core.sections import Section
from cellwright.core.statistics import estimate, ratio
from cellwright.gantry import description, run_length, variations
from cellwright.gantry.bound import upper_bound
from cellwright.gantry.changes import changed
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell
from cellwright.gantry.paper.view import PaperView, deadlock_facts
from cellwright.gantry.what_if import what_ifs

if TYPE_CHECKING:
    from cellwright.gantry.simulator import GantrySimulator

RULES = {
    "swap": "double grippers sweep downstream, swapping parts at each machine",
    "pull": "the most downstream job first",
    "nearest": "the nearest job first",
    "fifo": "the oldest request first",
}
RUN_COUNTS = RunCounts(32, 2048)
OWN_TABLE = {"priorities": "the table in the cell file"}


class GantryBench:
    is_solved = False

    def __init__(self, cell: GantryCell) -> None:
        self.cell = cell
        self.baselines = (OWN_TABLE if cell.priorities else {}) | RULES
        self._layout = Layout(cell)
        self._bound = upper_bound(self._layout)
        self.bound, self.bottleneck = self._bound.per_hour, self._bound.bottleneck
        self._cycle = 3600.0 / self.bound
        self.is_random = run_length.is_random(self._layout, self._cycle)

    @cached_property
    def simulator(self) -> "GantrySimulator":
        from cellwright.gantry.simulator import GantrySimulator

        return GantrySimulator(self._layout, self._cycle)

    def horizon(
        self, warmup: float | None = None, duration: float | None = None, effort: float = 1.0
    ) -> Horizon:
        return run_length.horizon(self._layout, self._cycle, warmup, duration, effort)

    def built_in(self, name: str) -> BuiltIn:
        return BuiltIn(name)

    def check_plan(self, controller: BuiltIn) -> None:
        raise InputError("it holds a plan, which a gantry line cannot follow")

    def bound_of(self, outcome: Outcome) -> float:
        return self.bound

    def replaying(self, log: Path) -> Self:
        raise InputError("only an assembly station can replay a log", "Leave --replay out", file=str(log))

    def run_counts(self, controller: Controller, horizon: Horizon) -> RunCounts:
        return RUN_COUNTS

    def least_runs(self, horizon: Horizon) -> int:
        return run_length.least_runs(self._layout, horizon.duration)

    def facts(self) -> list[Fact]:
        return description.facts(self._layout, self._bound)

    def overview(self) -> Section:
        return description.overview(self._layout, self._bound)

    def health(self, outcome: Outcome) -> list[Fact]:
        tallies = outcome.tallies
        stalled, finished = int(tallies["stalled"].sum()), tallies["counted"] + tallies["scrapped"]
        share = float(tallies["fallbacks"].sum() / max(tallies["decisions"].sum(), 1))
        scrap = float(tallies["scrapped"].sum() / max(finished.sum(), 1))
        stock = estimate(tallies["work_in_progress"], not self.is_random)
        # By Little's law, so that parts count even if a policy leaves them lying in a buffer.
        lead = ratio(tallies["part_seconds"], finished, not self.is_random)
        return [
            Fact("work_in_progress", stock.to_dict(), "Work in progress", f"{stock.mean:.1f} parts"),
            Fact(
                "lead_time_s",
                lead and lead.to_dict(),
                "Lead time",
                format_duration(lead.mean) if lead else "",
            ),
            Fact("scrap_share", scrap, "Scrap", f"{scrap:.2%}" if scrap else ""),
            Fact("stalled_runs", stalled, "Stalled runs", f"{stalled} of {len(outcome.values)}"),
            Fact("fallback_share", share, "Decisions taken by the guard", f"{share:.2%}"),
            *deadlock_facts(outcome),
        ]

    def variations(self) -> dict[str, GantryCell]:
        return variations.stress_cases(self.cell)

    def what_ifs(self) -> dict[str, GantryCell]:
        return what_ifs(self._layout, dict(self._bound.loads))

    def changed(self, changes: list[object]) -> GantryCell:
        return changed(self.cell, changes)

    def assumptions(self) -> list[str]:
        return description.assumptions(self.cell)


GANTRY = Kind(
    schema=GantryCell,
    bench=GantryBench,
    metric=Metric(
        "throughput_per_hour", "Throughput", "parts/h", True, "upper_bound_per_hour", "Upper bound"
    ),
    examples=Path(__file__).parent / "examples",
    general=Path(__file__).parent / "general.safetensors",
    local_view=PaperView,
)
