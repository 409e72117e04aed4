"""A gantry line as its file describes it, in metres and seconds."""

import math
from collections.abc import Iterator, Sized
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from cellwright.core.cell import AnyCase, Cell, FileModel, Name, read_name
from cellwright.core.distributions import MAX_SAMPLES as MAX_SAMPLES
from cellwright.core.distributions import Distribution, Time
from cellwright.core.errors import InputError, KeyPath, Problem, refuse, suggest
from cellwright.core.quantities import LENGTH, Acceleration, Length, Speed
from cellwright.gantry.layout import Layout

MAX_STATIONS = 256
MAX_GANTRIES = 32
MAX_STEPS = 128
SHORTEST_INTERVAL_S = 1e-3  # arrivals or failures any closer would keep a run's clock from advancing
LEAST_CLEARANCE_M = 1e-6


def _at_most(limit: int, things: str) -> BeforeValidator:
    def check(entries: object) -> object:
        if isinstance(entries, Sized) and not isinstance(entries, str) and len(entries) > limit:
            raise InputError(f"there are {len(entries)} {things}, and the limit is {limit}", "Split the line")
        return entries

    return BeforeValidator(check)


def _check_interval(time: Distribution) -> Distribution:
    if time.mean < SHORTEST_INTERVAL_S:
        raise InputError(
            f"the mean must be at least {SHORTEST_INTERVAL_S:g} s",
            "Give a longer time, or leave the key out",
            value=time.as_written(),
        )
    return time


def _read_grippers(value: object) -> int:
    if (count := str(value).strip().removesuffix(".0")) not in ("1", "2"):
        raise InputError("a gantry has 1 or 2 grippers", "Write 1 for I-style or 2 for H-style", value=value)
    return int(count)


def _read_reach(value: object) -> tuple[str | float, ...]:
    """Text stays text: only the whole cell can tell a station's name from a position."""
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise InputError("a reach has two ends", "Write [from, to], as stations or positions", value=value)
    return tuple(read_name(end) if isinstance(end, str) else LENGTH.read(end) for end in value)


Interval = Annotated[Time, AfterValidator(_check_interval)]


class Handling(FileModel):
    """Times at a station. `swap` is the total for a pick that is followed at once by a drop."""

    pick: Time
    drop: Time
    swap: Time | None = None


class StationHandling(FileModel):
    """The times in which one station differs from the cell's handling."""

    pick: Time | None = None
    drop: Time | None = None
    swap: Time | None = None


class Station(FileModel):
    """An input or an output (`role`), or a machine (`step` and `time`)."""

    name: Name
    position: Length
    role: Annotated[Literal["input", "output"], AnyCase] | None = None
    step: Name | None = None
    time: Time | None = None
    mtbf: Interval | None = None
    mttr: Time | None = None
    arrivals: Interval | None = None
    handling: StationHandling | None = None

    @property
    def up_time(self) -> Distribution | None:
        """From a repair to the next failure. A plain `mtbf` is the mean of an exponential."""
        if self.mtbf and self.mtbf.shape == "constant":
            return Distribution("exponential", (self.mtbf.mean,))
        return self.mtbf

    @property
    def repair_time(self) -> Distribution | None:
        """A plain `mttr` is the mean of an Erlang-2."""
        if self.mttr and self.mttr.shape == "constant":
            return Distribution("erlang", (self.mttr.mean, 2.0))
        return self.mttr

    @property
    def failure_interval(self) -> float:
        """Mean seconds from one failure to the next; zero if there are none."""
        return self.mtbf.mean + self.mttr.mean if self.mtbf and self.mttr else 0.0

    @property
    def availability(self) -> float:
        return self.mtbf.mean / (self.mtbf.mean + self.mttr.mean) if self.mtbf and self.mttr else 1.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse(self._problems())
        return self

    def _problems(self) -> Iterator[Problem]:
        if self.role and self.step:
            yield Problem("a station has a role or a step, not both", "Remove one", ("step",), self.step)
        elif not self.role and not self.step:
            yield Problem("it has no role and no step", "Add role: input, role: output, or a step and a time")
        elif self.step and not self.time:
            yield Problem("time is missing", "Add the time for one part, such as time: 20 s")
        elif self.role and self.time:
            fix = "Remove it; the time between parts at an input is called arrivals"
            yield Problem(f"an {self.role} has no process time", fix, ("time",), self.time.as_written())
        if self.arrivals and self.role != "input":
            yield Problem("only an input has arrivals", "Remove the key", ("arrivals",))
        if bool(self.mtbf) != bool(self.mttr):
            given, absent = ("mtbf", "mttr") if self.mtbf else ("mttr", "mtbf")
            yield Problem(f"{absent} is missing", f"Add {absent}, or remove {given}", (given,))


class Gantry(FileModel):
    name: Name
    grippers: Annotated[int, BeforeValidator(_read_grippers)]
    speed: Speed
    acceleration: Acceleration | None = None
    reach: Annotated[tuple[str | float, ...], BeforeValidator(_read_reach)] | None = None


class GantryCell(Cell):
    """Stations along one rail, the route that parts take, and the gantries in rail order."""

    kind: Annotated[Literal["gantry"], AnyCase] = "gantry"
    handling: Handling
    clearance: Length | None = None
    stations: Annotated[tuple[Station, ...], _at_most(MAX_STATIONS, "stations")]
    route: Annotated[tuple[Name, ...], _at_most(MAX_STEPS, "steps")]
    gantries: Annotated[tuple[Gantry, ...], _at_most(MAX_GANTRIES, "gantries")]

    def handling_at(self, station: Station) -> Handling:
        if station.handling is None:
            return self.handling
        return self.handling.model_copy(update={key: time for key, time in station.handling if time})

    def reach_of(self, gantry: Gantry) -> tuple[float, float]:
        """The stated reach in metres, low end first, before the neighbours narrow it."""
        if gantry.reach is None:
            return -math.inf, math.inf
        low, high = sorted(map(self._position_of, gantry.reach))
        return low, high

    def _position_of(self, end: str | float) -> float:
        positions = {station.name: station.position for station in self.stations}
        if isinstance(end, str):
            try:
                return positions[end] if end in positions else LENGTH.read(end)
            except InputError:
                fix = suggest(end, positions)
                raise InputError("this is neither a station nor a position", fix, value=end) from None
        if positions.get(name := str(end).removesuffix(".0"), end) != end:
            fix = f'Write "{name}" in quotes for the station, or {name} m for the position'
            raise InputError("this could be a station or a position", fix, value=name)
        return end

    @model_validator(mode="after")
    def _check(self) -> Self:
        checks = (self._names, self._route, self._rail, self._swaps, self._samples)
        refuse(problem for check in checks for problem in check())
        Layout(self)
        return self

    def _names(self) -> Iterator[Problem]:
        taken = set()
        for key in ("stations", "gantries"):
            for index, entry in enumerate(getattr(self, key)):
                if entry.name in taken:
                    fix = "Give every station and gantry its own name"
                    yield Problem("this name is used twice", fix, (key, index, "name"), entry.name)
                taken.add(entry.name)

    def _route(self) -> Iterator[Problem]:
        for role in ("input", "output"):
            if not any(station.role == role for station in self.stations):
                yield Problem(f"there is no {role}", f"Add a station with role: {role}", ("stations",))
        for index, station in enumerate(self.stations):
            if station.step and station.step not in self.route:
                fix = "Add it to the route"
                if self.route:
                    fix += f", or correct it. {suggest(station.step, self.route)}"
                yield Problem("the route lacks this step", fix, ("stations", index, "step"), station.step)
        for index, step in enumerate(self.route):
            if step in self.route[:index]:
                fix = "A part visits each step once: give the second visit its own step and machine"
                yield Problem("this step is in the route twice", fix, ("route", index), step)
            elif not any(station.step == step for station in self.stations):
                fix = f"Add a station with step: {step}, or take it out of the route"
                yield Problem("no station does this step", fix, ("route", index), step)

    def _rail(self) -> Iterator[Problem]:
        fix = "Give the least distance between two gantries, such as clearance: 1 m"
        if not self.gantries:
            yield Problem("there is no gantry", "Add {name: g1, grippers: 1, speed: 2 m/s}", ("gantries",))
        if self.clearance is None and len(self.gantries) > 1:
            yield Problem("several gantries need a clearance", fix, ("gantries",))
        if self.clearance is not None and self.clearance < LEAST_CLEARANCE_M:
            yield Problem("it must be more than zero", fix, ("clearance",), f"{self.clearance:g} m")
        for index, gantry in enumerate(self.gantries):
            for side, end in enumerate(gantry.reach or ()):
                try:
                    self._position_of(end)
                except InputError as error:
                    yield error.problems[0].under(("gantries", index, "reach", side))

    def _swaps(self) -> Iterator[Problem]:
        handlings: dict[KeyPath, Handling] = {("handling", "swap"): self.handling}
        for index, station in enumerate(self.stations):
            if station.step and station.handling:
                handlings["stations", index, "handling"] = self.handling_at(station)
        for at, handling in handlings.items():
            if handling.swap and handling.swap.mean < handling.pick.mean - 1e-9:
                yield Problem(
                    f"a swap of {handling.swap.mean:g} s is shorter than a pick of {handling.pick.mean:g} s",
                    "Give swap as the total for the pick and the drop together",
                    at,
                )

    def _samples(self) -> Iterator[Problem]:
        blocks = [self.handling, *self.stations, *(s.handling for s in self.stations if s.handling)]
        times = {value for block in blocks for _, value in block if isinstance(value, Distribution)}
        count = sum(len(time.parameters) for time in times if time.shape == "samples")
        if count > MAX_SAMPLES:
            message = f"the cell has {count:,} samples in all, and the limit is {MAX_SAMPLES:,}"
            yield Problem(message, "Keep fewer, or use a distribution", ("stations",))
