"""The gantry line as a kind of cell."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cellwright.core.errors import InputError
from cellwright.core.kind import Fact, Kind, Metric
from cellwright.core.outcome import Horizon, Outcome
from cellwright.core.quantities import format_duration
from cellwright.core.sections import Section
from cellwright.gantry import description, variations
from cellwright.gantry.bound import upper_bound
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell

if TYPE_CHECKING:
    from cellwright.gantry.simulator import GantrySimulator

MOST_PARTS_A_RUN = 1e8


class GantryBench:
    def __init__(self, cell: GantryCell) -> None:
        self.cell = cell
        self._layout = Layout(cell)
        self._bound = upper_bound(self._layout)
        self.bound, self.bottleneck = self._bound.per_hour, self._bound.bottleneck
        self._cycle = 3600.0 / self.bound
        self.is_random = cell.is_random

    @cached_property
    def simulator(self) -> "GantrySimulator":
        from cellwright.gantry.simulator import GantrySimulator

        return GantrySimulator(self._layout, self._cycle)

    def horizon(
        self, warmup: float | None = None, duration: float | None = None, effort: float = 1.0
    ) -> Horizon:
        failing = [station for station in self.cell.stations if station.mtbf and station.mttr]
        repair = max((station.mttr.mean for station in failing if station.mttr), default=0.0)
        rarest = max((station.mtbf.mean for station in failing if station.mtbf), default=0.0) + repair
        fill = self._layout.lone_passage() + len(self.cell.stations) * self._cycle
        if warmup is None:
            warmup = _rounded(5 * (fill + min(repair, 1000 * self._cycle)))
        if duration is None:
            # Chance averages out over runs. In a lone run, a part more or less must not show.
            usual = (300 if self.is_random else 2000) * self._cycle
            duration = _rounded(effort * max(usual, 10 * fill, min(20 * rarest, 10_000 * self._cycle)))
        if (warmup + duration) / self._cycle > MOST_PARTS_A_RUN:
            raise InputError(
                f"{format_duration(warmup + duration)} a run is time for over {MOST_PARTS_A_RUN:,.0f} parts",
                "Shorten the duration or the warm-up",
            )
        return Horizon(warmup, duration)

    def facts(self) -> list[Fact]:
        return description.facts(self._layout, self._bound)

    def overview(self) -> Section:
        return description.overview(self._layout, self._bound)

    def health(self, outcome: Outcome) -> list[Fact]:
        stalled = int(outcome.tallies["stalled"].sum())
        share = float(outcome.tallies["fallbacks"].sum() / max(outcome.tallies["decisions"].sum(), 1))
        return [
            Fact("stalled_runs", stalled, "Stalled runs", f"{stalled} of {len(outcome.values)}"),
            Fact("fallback_share", share, "Decisions taken by the guard", f"{share:.2%}"),
        ]

    def variations(self) -> dict[str, GantryCell]:
        return variations.stress_cases(self.cell)

    def assumptions(self) -> list[str]:
        return description.assumptions(self.cell)


def _rounded(seconds: float) -> float:
    """To two digits of the unit that it is likely to be shown in."""
    unit = 3600 if seconds >= 3600 else 60 if seconds >= 60 else 1
    return float(f"{seconds / unit:.2g}") * unit


GANTRY = Kind(
    schema=GantryCell,
    bench=GantryBench,
    metric=Metric(
        "throughput_per_hour", "Throughput", "parts/h", True, "upper_bound_per_hour", "Upper bound"
    ),
    baselines={
        "swap": "double grippers sweep downstream, swapping parts at each machine",
        "pull": "the most downstream job first",
        "nearest": "the nearest job first",
        "fifo": "the oldest request first",
    },
    examples=Path(__file__).parent / "examples",
)
