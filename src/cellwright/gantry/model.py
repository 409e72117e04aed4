"""A gantry line as its file describes it, in metres and seconds."""

import math
from typing import Annotated, Literal, Self

from pydantic import model_validator

from cellwright.core.cell import AnyCase, Cell, FileModel, Name
from cellwright.core.distributions import Distribution, Time
from cellwright.core.errors import InputError, refuse, suggest
from cellwright.core.fields import Count, Names, Weight, at_most
from cellwright.core.quantities import LENGTH, Duration, Length
from cellwright.gantry import references
from cellwright.gantry.equipment import Gantry as Gantry
from cellwright.gantry.equipment import Handling as Handling
from cellwright.gantry.equipment import Station as Station
from cellwright.gantry.layout import Layout
from cellwright.gantry.limits import MAX_GANTRIES, MAX_PART_TYPES, MAX_PRIORITIES, MAX_STATIONS, MAX_STEPS

Route = Annotated[tuple[Name, ...], at_most(MAX_STEPS, "steps")]


class Part(FileModel):
    """A type of part. Lots of `batch` parts follow each other so that each type keeps to its `share`."""

    name: Name
    route: Route | None = None
    share: Weight | None = None
    batch: Count | None = None
    times: dict[Name, Time] | None = None  # by station or by step
    input: Names | None = None
    output: Names | None = None

    @property
    def weight(self) -> float:
        return self.share or self.batch or 1.0

    def time_at(self, station: Station, step: str) -> Distribution | None:
        own = self.times or {}
        return own.get(station.name) or own.get(step) or (station.times or {}).get(step) or station.time


class Priority(FileModel):
    """A row of the user's own rule: which jobs it stands for. Earlier rows go first."""

    at: Names  # stations or steps
    action: Annotated[Literal["pick", "drop"], AnyCase] | None = None
    gantry: Names | None = None


class GantryCell(Cell):
    """Stations along rails, the routes that parts take, and each rail's gantries in order."""

    kind: Annotated[Literal["gantry"], AnyCase] = "gantry"
    handling: Handling
    clearance: Length | None = None
    decision_delay: Duration | None = None
    stations: Annotated[tuple[Station, ...], at_most(MAX_STATIONS, "stations")]
    route: Route | None = None
    parts: Annotated[tuple[Part, ...], at_most(MAX_PART_TYPES, "part types")] | None = None
    gantries: Annotated[tuple[Gantry, ...], at_most(MAX_GANTRIES, "gantries")]
    priorities: Annotated[tuple[Priority, ...], at_most(MAX_PRIORITIES, "priorities")] | None = None

    @property
    def part_types(self) -> tuple[Part, ...]:
        """At least one; its name is empty if the file lists none."""
        return self.parts or (Part.model_construct(name=""),)

    def route_of(self, part: Part) -> tuple[str, ...]:
        return self.route or () if part.route is None else part.route

    def handling_at(self, station: Station) -> Handling:
        if station.handling is None:
            return self.handling
        return self.handling.model_copy(update={key: time for key, time in station.handling if time})

    def reach_of(self, gantry: Gantry) -> tuple[float, float]:
        """The stated reach in metres, low end first, before the neighbours narrow it."""
        if gantry.reach is None:
            return -math.inf, math.inf
        first, second = (self.places_of(end, gantry) for end in gantry.reach)
        # Of a conveyor's two ends, the one that is meant is the nearer to the rest of the reach.
        ends = min(((a, b) for a in first for b in second), key=lambda ends: abs(ends[0] - ends[1]))
        return min(ends), max(ends)

    def places_of(self, end: str | float, gantry: Gantry) -> list[float]:
        """The positions on a gantry's rail that one end of its reach may stand for."""
        stations = {station.name: station for station in self.stations}
        if not isinstance(end, str):
            if (name := str(end).removesuffix(".0")) in stations and stations[name].position != end:
                fix = f'Write "{name}" in quotes for the station, or {name} m for the position'
                raise InputError("this could be a station or a position", fix, value=name)
            return [end]
        if station := stations.get(end):
            ends = ((station.rail, station.position), (station.exit_rail or station.rail, station.exit))
            if places := [place for rail, place in ends if rail == gantry.rail and place is not None]:
                return places
            raise InputError(
                "this station is on another rail", "Name one on the gantry's own rail", value=end
            )
        try:
            return [LENGTH.read(end)]
        except InputError:
            raise InputError(
                "this is neither a station nor a position", suggest(end, stations), value=end
            ) from None

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse(references.problems(self))
        Layout(self)
        return self
