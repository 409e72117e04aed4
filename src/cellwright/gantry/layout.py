"""What follows from a cell's geometry: who can reach what, and who can carry a part where."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from cellwright.core.errors import InputError

if TYPE_CHECKING:
    from cellwright.gantry.model import GantryCell, Station

SAME_PLACE_M = 1e-9
SHORTEST_PASSAGE_S = 1e-3


class Carry(NamedTuple):
    """A gantry can take a part from one station to one of the next stage."""

    gantry: int
    source: int
    target: int


def travel_time(distance: float, speed: float, acceleration: float) -> float:
    """Seconds from rest to rest. An infinite acceleration gives distance / speed."""
    if distance * acceleration < speed * speed:
        return 2.0 * math.sqrt(distance / acceleration)
    return distance / speed + speed / acceleration


class Layout:
    """A cell with its stations numbered in rail order. Refuses a cell that no policy could run.

    A stage is a place on the route: 0 is the inputs, then come the steps, and the last is the outputs.
    """

    def __init__(self, cell: "GantryCell") -> None:
        self.cell = cell
        self.stations = sorted(cell.stations, key=lambda station: station.position)
        self.gantries = list(cell.gantries)
        self.clearance = cell.clearance or 0.0
        self.last_stage = len(cell.route) + 1
        stage_of = {step: place + 1 for place, step in enumerate(cell.route)}
        self.stages = [
            stage_of[s.step] if s.step is not None else 0 if s.role == "input" else self.last_stage
            for s in self.stations
        ]
        self.reaches = self._narrow_reaches()  # (low, high) in metres
        self.starts = self._starts()
        self.in_reach = [
            [
                index
                for index, station in enumerate(self.stations)
                if low - SAME_PLACE_M <= station.position <= high + SAME_PLACE_M
            ]
            for low, high in self.reaches
        ]
        self.carries = self._useful_carries()  # only those on a way from an input to an output
        self._refuse_timeless_passage()

    def travel_time(self, gantry: int, distance: float) -> float:
        drive = self.gantries[gantry]
        return travel_time(abs(distance), drive.speed, drive.acceleration or math.inf)

    def served_by(self, gantry: int) -> list[int]:
        """The stations where a gantry picks or drops, in rail order."""
        return sorted({end for c in self.carries if c.gantry == gantry for end in (c.source, c.target)})

    def used_stations(self) -> list["Station"]:
        """Those on a way from an input to an output."""
        return [self.stations[index] for index in sorted({end for _, *ends in self.carries for end in ends})]

    def unused_stations(self) -> list[str]:
        used = {station.name for station in self.used_stations()}
        return [station.name for station in self.stations if station.name not in used]

    def lone_passage(self) -> float:
        """Mean seconds for one part alone, by the slowest way, each gantry coming back empty."""
        return self._passage(max)

    def stage_name(self, stage: int) -> str:
        if stage in (0, self.last_stage):
            return "the output" if stage else "the input"
        return f"step {self.cell.route[stage - 1]}"

    def _passage(self, choose: Callable[[Iterable[float]], float]) -> float:
        ways: dict[int, list[float]] = defaultdict(list)
        handling = [self.cell.handling_at(station) for station in self.stations]
        ready: dict[int, float] = {}
        for gantry, source, target in self.carries:  # in order of stage
            if source not in ready:
                ready[source] = choose(ways[source] or [0.0])
            work = self.stations[target].time
            ways[target].append(
                ready[source]
                + handling[source].pick.mean
                + 2
                * self.travel_time(gantry, self.stations[target].position - self.stations[source].position)
                + handling[target].drop.mean
                + (work.mean if work else 0.0)
            )
        return choose(way for end in ways if self.stages[end] == self.last_stage for way in ways[end])

    def _narrow_reaches(self) -> list[tuple[float, float]]:
        lows, highs = map(list, zip(*map(self.cell.reach_of, self.gantries), strict=True))
        for index in range(1, len(lows)):
            lows[index] = max(lows[index], lows[index - 1] + self.clearance)
            highs[-index - 1] = min(highs[-index - 1], highs[-index] - self.clearance)
        for index, (low, high) in enumerate(zip(lows, highs, strict=True)):
            if low > high + SAME_PLACE_M:
                raise InputError(
                    f"gantry {self.gantries[index].name} has no room: its reach and its neighbours keep it "
                    f"above {low:g} m and below {high:g} m",
                    fix="List the gantries in rail order, widen a reach or reduce the clearance",
                    at=("gantries", index),
                )
        return list(zip(lows, highs, strict=True))

    def _starts(self) -> list[float]:
        starts = []
        earliest = self.stations[0].position
        for low, high in self.reaches:
            starts.append(min(max(low, earliest), high))
            earliest = starts[-1] + self.clearance
        return starts

    def _useful_carries(self) -> list[Carry]:
        fed = {index for index, stage in enumerate(self.stages) if stage == 0}
        by_stage: list[list[Carry]] = []
        for stage in range(1, self.last_stage + 1):
            carries = [
                Carry(gantry, source, target)
                for gantry, reached in enumerate(self.in_reach)
                for source in reached
                if source in fed
                for target in reached
                if self.stages[target] == stage
            ]
            if not carries:
                raise self._gap(stage, fed)
            by_stage.append(carries)
            fed = {carry.target for carry in carries}
        useful: list[Carry] = []
        leads_out = fed
        for carries in reversed(by_stage):
            kept = [carry for carry in carries if carry.target in leads_out]
            leads_out = {carry.source for carry in kept}
            useful = kept + useful
        return useful

    def _gap(self, stage: int, fed: set[int]) -> InputError:
        def listed(indices: Iterable[int]) -> str:
            return ", ".join(f"{self.stations[i].name} at {self.stations[i].position:g} m" for i in indices)

        targets = [index for index, other in enumerate(self.stages) if other == stage]
        reaches = "; ".join(
            f"{gantry.name} reaches {low:g} m to {high:g} m".replace("-inf m to inf m", "everything")
            for gantry, (low, high) in zip(self.gantries, self.reaches, strict=True)
        )
        return InputError(
            f"no gantry can carry a part from {self.stage_name(stage - 1)} ({listed(sorted(fed))}) to "
            f"{self.stage_name(stage)} ({listed(targets)}). With room for its neighbours, {reaches}",
            fix="Widen a gantry's reach so that it covers a station of both",
            at=("gantries",),
        )

    def _refuse_timeless_passage(self) -> None:
        if self._passage(min) < SHORTEST_PASSAGE_S:
            raise InputError(
                "a part can pass through the whole line in under a millisecond",
                fix="Give the handling or a step a time, or put the stations at different positions",
                at=("stations",),
            )
