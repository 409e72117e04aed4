"""A cell's geometry together with the flow of its parts. Refuses a cell that no policy could run."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from cellwright.core.distributions import Distribution
from cellwright.core.errors import InputError
from cellwright.gantry.equipment import Gantry, Station
from cellwright.gantry.limits import MAX_LEGS, MAX_TARGETS, MAX_VISITS
from cellwright.gantry.rails import Rails
from cellwright.gantry.ways import Fate, Node, Purpose, ways_of

if TYPE_CHECKING:
    from cellwright.gantry.model import GantryCell

SHORTEST_PASSAGE_S = 1e-3


class Visit(NamedTuple):
    """A type of part at a station, at one point of its route."""

    station: int
    part: int
    stage: int  # steps done once it leaves: 0 at an input, and one more than there are at an exit
    purpose: Purpose
    step: str  # empty where none is done
    time: Distribution | None
    legs: Mapping[Fate, int]  # none at an exit


class Leg(NamedTuple):
    """What a part in a gripper is on its way to."""

    part: int
    stage: int  # steps done
    targets: tuple[int, ...]  # visits; a gantry may choose any that it reaches


class Carry(NamedTuple):
    """A gantry can take a part from one visit to another."""

    gantry: int
    source: int
    target: int
    leg: int


class Layout(Rails):
    """Visits and legs are numbered so that a part only ever goes on to higher numbers."""

    def __init__(self, cell: "GantryCell") -> None:
        super().__init__(cell)
        self.parts = cell.part_types
        self.shares = [part.weight / sum(other.weight for other in self.parts) for part in self.parts]
        self.delay = cell.decision_delay or 0.0
        self.visits: list[Visit] = []
        self.legs: list[Leg] = []
        for part in range(len(self.parts)):
            self._add_ways(part)
        if self._passage(min) < SHORTEST_PASSAGE_S:
            raise InputError(
                "a part can pass through the whole line in under a millisecond",
                fix="Give the handling or a step a time, or put the stations at different positions",
                at=("stations",),
            )

    @cached_property
    def carries(self) -> list[Carry]:
        """In order of source."""
        return [
            Carry(gantry, source, target, leg)
            for source, visit in enumerate(self.visits)
            for leg in visit.legs.values()
            for target in self.legs[leg].targets
            for gantry in sorted(self.carriers(visit.station, self.visits[target].station))
        ]

    def stops_of(self, carry: Carry) -> tuple[int, int]:
        """Where the gantry picks, and where it drops."""
        return self.exits[self.visits[carry.source].station], self.visits[carry.target].station

    def served_by(self, gantry: int) -> list[int]:
        """The stops where a gantry picks or drops, in rail order."""
        return sorted(
            {stop for carry in self.carries if carry.gantry == gantry for stop in self.stops_of(carry)}
        )

    def is_finished(self, gantry: Gantry, leg: Leg) -> bool:
        """Whether the part rides in the gantry's gripper for finished parts."""
        done = self.cell.route_of(self.parts[leg.part])[: leg.stage]
        return any(step in done for step in gantry.finished_after or ())

    def used_stations(self) -> list[Station]:
        """Those on a way from an input to an output."""
        return [self.stations[number] for number in sorted({visit.station for visit in self.visits})]

    def unused_stations(self) -> list[str]:
        """Those that are switched on to no purpose."""
        used = {station.name for station in self.used_stations()}
        return [
            s.station.name
            for s in self.stops
            if s.station.is_on and not s.is_exit and s.station.name not in used
        ]

    def batch_wait(self, visit: Visit) -> float:
        """How long a machine that is partly loaded waits for the next part."""
        station = self.stations[visit.station]
        if not (station.batch and station.batch > 1 and visit.time):
            return 0.0
        return visit.time.mean if station.batch_wait is None else station.batch_wait

    def lone_passage(self) -> float:
        """Mean seconds for one part alone: the slowest way, every set-up, each gantry coming back empty."""
        return self._passage(max, with_set_ups=True)

    def _passage(self, choose: Callable[[Iterable[float]], float], with_set_ups: bool = False) -> float:
        handling = [self.cell.handling_at(station) for station in self.stations]
        arrivals: dict[int, list[float]] = defaultdict(list)
        for number, visit in enumerate(self.visits):
            station, exit_stop = self.stations[visit.station], self.stops[self.exits[visit.station]]
            ready = choose(arrivals[number] or [0.0]) + (visit.time.mean if visit.time else 0.0)
            if with_set_ups:
                set_ups = (station.changeover, station.tool_change and station.tool_change.time)
                ready += self.batch_wait(visit) + sum(time.mean for time in set_ups if time)
            for target in (target for leg in visit.legs.values() for target in self.legs[leg].targets):
                stop = self.visits[target].station
                if gantries := self.carriers(visit.station, stop):
                    distance = self.stops[stop].position - exit_stop.position
                    travel = choose(self.travel_time(gantry, distance) for gantry in gantries)
                    carrying = handling[visit.station].pick.mean + 2 * travel + handling[stop].drop.mean
                    arrivals[target].append(ready + carrying + 4 * self.delay)
        return choose(
            time for number, visit in enumerate(self.visits) if not visit.legs for time in arrivals[number]
        )

    def _add_ways(self, index: int) -> None:
        part = self.parts[index]
        ways, route = ways_of(self, part), self.cell.route_of(part)
        visit_numbers = {node: len(self.visits) + place for place, node in enumerate(ways)}
        # A leg is numbered after every leg that can come before it, and so by its last source.
        last_source = {
            (node.stage, targets): node for node, fates in ways.items() for targets in fates.values()
        }
        legs: dict[tuple[int, tuple[Node, ...]], int] = {}
        for stage, targets in sorted(last_source, key=last_source.__getitem__):
            legs[stage, targets] = len(self.legs)
            self.legs.append(Leg(index, stage, tuple(visit_numbers[target] for target in targets)))
        for node, fates in ways.items():
            station = self.stations[node.station]
            step = route[node.stage - 1] if node.purpose == Purpose.STEP and station.step else ""
            time = part.time_at(station, step) if step else station.time
            onward = {fate: legs[node.stage, targets] for fate, targets in fates.items()}
            self.visits.append(Visit(node.station, index, node.stage, node.purpose, step, time, onward))
        choices = sum(len(leg.targets) for leg in self.legs)
        if len(self.visits) > MAX_VISITS or len(self.legs) > MAX_LEGS or choices > MAX_TARGETS:
            message = (
                f"the routes have over {MAX_VISITS:,} stops, {MAX_LEGS:,} carries or {MAX_TARGETS:,} choices"
            )
            raise InputError(message, "Merge similar part types, or split the line", ("parts",))
