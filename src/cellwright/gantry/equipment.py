"""Stations and gantries as a cell file describes them, in metres and seconds."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from cellwright.core.cell import AnyCase, FileModel, Name, read_name
from cellwright.core.distributions import Distribution, Time
from cellwright.core.errors import InputError, Problem, refuse
from cellwright.core.fields import Count, Names, Share, Switch
from cellwright.core.quantities import LENGTH, Acceleration, Duration, Length, Speed

SHORTEST_INTERVAL_S = 1e-3  # arrivals or failures any closer would keep a run's clock from advancing
MOST_SCRAP = 0.5
LEAST_AVAILABILITY = 0.01  # any less is likely to be 0.95 in a column of percentages

Role = Literal["input", "output", "scrap", "buffer", "conveyor", "turnover", "inspection"]

_EVERY_STATIONS_KEYS = {
    "name",
    "position",
    "rail",
    "role",
    "enabled",
    "handling",
    "mtbf",
    "mttr",
    "availability",
}
_WORK = {"time", "times", "failures_on"}
_MACHINE = {"step", "batch", "batch_wait", "changeover", "tool_change", "inspect", "scrap"} | _WORK
_KEYS: dict[Role | None, set[str]] = {
    None: _MACHINE,
    "turnover": _MACHINE,
    "input": {"arrivals"},
    "output": set(),
    "scrap": set(),
    "buffer": {"step", "after", "capacity"} | _WORK,
    "conveyor": {"step", "after", "capacity", "exit", "exit_rail"} | _WORK,
    "inspection": {"capacity", "scrap", "time", "failures_on"},
}
_NEEDED_KEYS: dict[Role | None, dict[str, str]] = {
    "turnover": {"step": "flip"},
    "conveyor": {"exit": "12 m", "capacity": "10", "time": "30 s"},
    "inspection": {"time": "3 min"},
}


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


class ToolChange(FileModel):
    every: Count  # parts
    time: Time


class Inspect(FileModel):
    every: Count  # good parts
    at: Names | None = None  # any inspection station, if not given


class Equipment(FileModel):
    """Something on a rail that may fail. Any two of `mtbf`, `mttr` and `availability` say how."""

    name: Name
    rail: Name | None = None
    mtbf: Interval | None = None
    mttr: Time | None = None
    availability: Share | None = None
    failures_on: Annotated[Literal["clock", "operating"], AnyCase] | None = None

    @property
    def up_time(self) -> Distribution | None:
        """From a repair to the next failure. A plain mean is that of an exponential."""
        if self.availability == 1 or not (self.mtbf or self.mttr):
            return None
        if self.mtbf and self.mtbf.shape != "constant":
            return self.mtbf
        return Distribution("exponential", (self._means[0],))

    @property
    def repair_time(self) -> Distribution | None:
        """A plain mean is that of an Erlang-2."""
        if self.up_time is None:
            return None
        if self.mttr and self.mttr.shape != "constant":
            return self.mttr
        return Distribution("erlang", (self._means[1], 2.0))

    @property
    def failure_interval(self) -> float:
        """Mean seconds of up time and repair together; zero if it never fails."""
        return sum(self._means) if self.up_time else 0.0

    @property
    def share_up(self) -> float:
        """Of clock time, or of operating and repair time if it fails only while operating."""
        return self._means[0] / self.failure_interval if self.up_time else 1.0

    @property
    def _means(self) -> tuple[float, float]:
        up, repair = (time.mean if time else 0.0 for time in (self.mtbf, self.mttr))
        if not self.availability:
            return up, repair
        odds = self.availability / (1 - self.availability)
        return (up, up / odds) if self.mtbf else (repair * odds, repair)

    def _problems(self) -> Iterator[Problem]:
        given = [key for key in ("mtbf", "mttr", "availability") if getattr(self, key) is not None]
        if len(given) == 3:
            yield Problem("mtbf and mttr already set it", "Remove one of the three", ("availability",))
        elif len(given) == 1 and self.availability != 1:
            absent = "mtbf" if self.mttr else "mttr"
            yield Problem(f"{absent} is missing", f"Add {absent}, or remove {given[0]}", (given[0],))
        elif self.availability and self.availability <= LEAST_AVAILABILITY:
            found = f"{self.availability:.2%}"
            yield Problem("it would hardly ever run", "Write it like 95% or 0.95", ("availability",), found)
        elif self.availability == 0 or (self.up_time and self.up_time.mean < SHORTEST_INTERVAL_S):
            fix = "Raise it, or give a longer repair time"
            yield Problem("this leaves no time between failures", fix, ("availability",), self.availability)

    @model_validator(mode="after")
    def _check(self) -> Self:
        refuse(self._problems())
        return self


class Station(Equipment):
    """A machine (`step` and `time`), or something with a `role`."""

    position: Length
    role: Annotated[Role, AnyCase] | None = None
    enabled: Switch | None = None
    handling: StationHandling | None = None
    arrivals: Interval | None = None
    step: Names | None = None
    time: Time | None = None
    times: dict[Name, Time] | None = None  # by step
    after: Names | None = None  # the steps after which a part may be stored here
    capacity: Count | None = None
    exit: Length | None = None
    exit_rail: Name | None = None
    batch: Count | None = None
    batch_wait: Duration | None = None
    changeover: Time | None = None
    tool_change: ToolChange | None = None
    inspect: Inspect | None = None
    scrap: Share | None = None

    @property
    def is_on(self) -> bool:
        return self.enabled is not False

    @property
    def is_machine(self) -> bool:
        """Whether its parts start together. Elsewhere each has its own time, and they leave in order."""
        return self.role in (None, "turnover")

    @property
    def slots(self) -> int:
        """How many parts it holds; zero at an input or an exit, which have no limit."""
        return 0 if self.role in ("input", "output", "scrap") else self.batch or self.capacity or 1

    def _problems(self) -> Iterator[Problem]:
        yield from super()._problems()
        if not self.role and not self.step:
            yield Problem("it has no role and no step", "Add role: input, role: output, or a step and a time")
            return
        for key, value in self:
            if value is not None and key not in _EVERY_STATIONS_KEYS | _KEYS[self.role]:
                yield self._misplaced(key)
        for key, sample in _NEEDED_KEYS.get(self.role, {}).items():
            if getattr(self, key) is None:
                yield Problem(f"{key} is missing", f"Add it, such as {key}: {sample}")
        if self.role in ("buffer", "conveyor") and bool(self.step) == bool(self.after):
            fix = "Write after: STEP if parts may skip it, or step: STEP if it is a stop on the route"
            yield Problem(f"a {self.role} needs either after or step", fix)
        for step in self.times or ():
            if step not in (self.step or ()):
                yield Problem("the station does not do this step", "Add it to step", ("times", step))
        if self.scrap and self.scrap > MOST_SCRAP:
            fix = "Write a percentage with its sign, such as 1%"
            yield Problem(f"at most {MOST_SCRAP:.0%} may be scrap", fix, ("scrap",), f"{self.scrap:.0%}")

    def _misplaced(self, key: str) -> Problem:
        if key == "arrivals":
            return Problem("only an input has arrivals", "Remove the key", (key,))
        fix = {
            ("input", "time"): "Remove it; the time between parts at an input is called arrivals",
            (None, "capacity"): "Write batch if its parts start together, or add role: buffer",
        }.get((self.role, key), f"Remove it, or give a role that has it: {_roles_with(key)}")
        return Problem(f"{f'role {self.role}' if self.role else 'a machine'} has no {key}", fix, (key,))


def _roles_with(key: str) -> str:
    return ", ".join(role or "none (a machine)" for role, keys in _KEYS.items() if key in keys)


class Gantry(Equipment):
    grippers: Annotated[int, BeforeValidator(_read_grippers)]
    speed: Speed
    acceleration: Acceleration | None = None
    reach: Annotated[tuple[str | float, ...], BeforeValidator(_read_reach)] | None = None
    finished_after: Names | None = (
        None  # one gripper is for parts that have passed this step, one for the rest
    )

    def _problems(self) -> Iterator[Problem]:
        yield from super()._problems()
        if self.finished_after and self.grippers == 1:
            yield Problem(
                "fixed roles need two grippers", "Remove it, or write grippers: 2", ("finished_after",)
            )
