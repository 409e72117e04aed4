"""Which lines the paper's state can describe, and what ties its agents to one of them."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from cellwright.core.errors import InputError, Problem, refuse
from cellwright.core.kind import Fact
from cellwright.core.outcome import Outcome
from cellwright.core.process import Process
from cellwright.core.quantities import format_duration
from cellwright.gantry.layout import Layout
from cellwright.gantry.paper.settings import PaperSettings

if TYPE_CHECKING:
    from cellwright.gantry.kind import GantryBench

LEAST_SPACING_M = 0.01  # unguarded, a gantry could shuttle between closer stations while no time passes


class PaperView:
    settings = PaperSettings

    def __init__(self, bench: "GantryBench") -> None:
        self._bench, line = bench, Layout(bench.cell)
        refuse(
            Problem(f"the state of the method dqn cannot describe {what}", "Use the method ppo", value=names)
            for what, names in _beyond_the_state(line)
            if names
        )
        self.agents, self._delay = len(line.gantries), line.delay
        self.layout = {
            "stations": ", ".join(
                f"{s.name} ({s.step[0] if s.step else s.role})" for s in line.used_stations()
            ),
            "route": ", ".join(line.cell.route_of(line.parts[0])),
            "gantries": ", ".join(f"{g.name} ({'IH'[g.grippers - 1]}-style)" for g in line.gantries),
            "reaches": "; ".join(
                f"{gantry.name}: {', '.join(line.stations[stop].name for stop in line.served_by(number))}"
                for number, gantry in enumerate(line.gantries)
            ),
        }

    def check(self, settings: PaperSettings) -> None:
        if settings.episode <= self._delay:
            fix = f"Make it longer than the decision_delay of {format_duration(self._delay)}"
            message = "an episode would end before its first decision"
            raise InputError(message, fix, ("settings", "episode"), format_duration(settings.episode))

    def process(self, settings: PaperSettings, instances: int, seed: int) -> Process:
        from cellwright.gantry.paper.process import PaperProcess  # loads the compiler

        return PaperProcess(self._bench.simulator.lines, settings, instances, seed)


def deadlock_facts(outcome: Outcome) -> list[Fact]:
    """None, unless the paper's agents were in control."""
    if "deadlocked" not in outcome.tallies:
        return []
    count, unguarded = int(outcome.tallies["deadlocked"].sum()), bool(outcome.tallies["unguarded"].any())
    return [
        Fact("deadlocked_runs", count, "Deadlocked runs", f"{count} of {len(outcome.values)}"),
        Fact("research_only", unguarded, "For research only", "no safety layer: it may deadlock" * unguarded),
    ]


def _beyond_the_state(line: Layout) -> Iterator[tuple[str, list[str]]]:
    stations, gantries = line.used_stations(), line.gantries
    visits = Counter(line.stations[visit.station].name for visit in line.visits if visit.part == 0)
    yield "several part types", [part.name for part in line.parts if line.parts[1:]]
    yield "several rails", [str(name) for name in line.rail_names if line.rail_names[1:]]
    yield (
        "stations other than machines, inputs and outputs",
        [s.name for s in stations if not s.is_machine and s.role not in ("input", "output")],
    )
    yield "batches", [s.name for s in stations if s.is_machine and s.slots > 1]
    yield "machines that do several steps", [s.name for s in stations if s.is_machine and visits[s.name] > 1]
    yield (
        "stations at one position",
        [
            f"{a.name} and {b.name}"
            for a, b in pairwise(stations)
            if a.rail == b.rail and b.position - a.position < LEAST_SPACING_M
        ],
    )
    yield "grippers with fixed roles", [gantry.name for gantry in gantries if gantry.finished_after]
    yield "gantries that fail", [gantry.name for gantry in gantries if gantry.up_time]
    yield "gantries with no work", [g.name for number, g in enumerate(gantries) if not line.served_by(number)]
