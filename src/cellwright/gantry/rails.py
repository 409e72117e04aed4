"""A cell's geometry: where gantries stop, and which of them can get there."""

import math
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from cellwright.core.errors import InputError
from cellwright.gantry.equipment import Station

if TYPE_CHECKING:
    from cellwright.gantry.model import GantryCell

SAME_PLACE_M = 1e-9


class Stop(NamedTuple):
    """A place where gantries serve a station. A conveyor has two: one for drops, and its exit for picks."""

    station: Station
    rail: int
    position: float
    is_exit: bool


def travel_time(distance: float, speed: float, acceleration: float) -> float:
    """Seconds from rest to rest. An infinite acceleration gives distance / speed."""
    if distance * acceleration < speed * speed:
        return 2.0 * math.sqrt(distance / acceleration)
    return distance / speed + speed / acceleration


class Rails:
    """Stops and gantries are numbered rail by rail, from the low positions to the high.

    A station goes by the number of the stop where it takes parts.
    """

    def __init__(self, cell: "GantryCell") -> None:
        self.cell = cell
        self.clearance = cell.clearance or 0.0
        self.rail_names = list(dict.fromkeys(gantry.rail for gantry in cell.gantries))
        rail = self.rail_names.index
        stops = [Stop(station, rail(station.rail), station.position, False) for station in cell.stations]
        stops += [
            Stop(s, rail(s.exit_rail or s.rail), s.exit, True) for s in cell.stations if s.exit is not None
        ]
        self.stops = sorted(stops, key=lambda stop: (stop.rail, stop.position))
        self.stations = [stop.station for stop in self.stops]
        self.numbers = {
            stop.station.name: number for number, stop in enumerate(self.stops) if not stop.is_exit
        }
        # By station: the stop where its parts are picked.
        self.exits = {number: number for number in self.numbers.values()}
        self.exits |= {
            self.numbers[s.station.name]: number for number, s in enumerate(self.stops) if s.is_exit
        }
        self.gantries = sorted(cell.gantries, key=lambda gantry: rail(gantry.rail))
        self.gantry_rails = [rail(gantry.rail) for gantry in self.gantries]
        self.reaches = self._narrow_reaches()  # (low, high) in metres
        self.starts = self._starts()
        self.in_reach = [
            [
                number
                for number, stop in enumerate(self.stops)
                if stop.rail == own and low - SAME_PLACE_M <= stop.position <= high + SAME_PLACE_M
            ]
            for own, (low, high) in zip(self.gantry_rails, self.reaches, strict=True)
        ]
        self.reached_by: list[set[int]] = [set() for _ in self.stops]
        for gantry, reached in enumerate(self.in_reach):
            for number in reached:
                self.reached_by[number].add(gantry)

    def travel_time(self, gantry: int, distance: float) -> float:
        drive = self.gantries[gantry]
        return travel_time(abs(distance), drive.speed, drive.acceleration or math.inf)

    def carriers(self, source: int, target: int) -> set[int]:
        """The gantries that can take a part from one station to another."""
        return self.reached_by[self.exits[source]] & self.reached_by[target]

    def reaches_in_words(self) -> str:
        return "; ".join(
            f"{gantry.name} reaches {low:g} m to {high:g} m".replace("-inf m to inf m", "everything")
            + (f" on rail {gantry.rail}" if gantry.rail else "")
            for gantry, (low, high) in zip(self.gantries, self.reaches, strict=True)
        )

    def _narrow_reaches(self) -> list[tuple[float, float]]:
        lows, highs = map(list, zip(*map(self.cell.reach_of, self.gantries), strict=True))
        pairs = [
            (a, b) for a, b in pairwise(range(len(lows))) if self.gantry_rails[a] == self.gantry_rails[b]
        ]
        for lower, upper in pairs:
            lows[upper] = max(lows[upper], lows[lower] + self.clearance)
        for lower, upper in reversed(pairs):
            highs[lower] = min(highs[lower], highs[upper] - self.clearance)
        for gantry, low, high in zip(self.gantries, lows, highs, strict=True):
            if low > high + SAME_PLACE_M:
                raise InputError(
                    f"gantry {gantry.name} has no room: its reach and its neighbours keep it "
                    f"above {low:g} m and below {high:g} m",
                    fix="List the gantries in rail order, widen a reach or reduce the clearance",
                    at=("gantries", self.cell.gantries.index(gantry)),
                )
        return list(zip(lows, highs, strict=True))

    def _starts(self) -> list[float]:
        starts = []
        earliest = {stop.rail: stop.position for stop in reversed(self.stops)}
        for rail, (low, high) in zip(self.gantry_rails, self.reaches, strict=True):
            starts.append(min(max(low, earliest.get(rail, 0.0)), high))
            earliest[rail] = starts[-1] + self.clearance
        return starts
