"""Times that may vary: a constant, or one of the distributions of the file format."""

import math
import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, cast

from pydantic import PlainSerializer, PlainValidator

from cellwright.core.errors import InputError, fixed_word, suggest
from cellwright.core.quantities import DURATION

if TYPE_CHECKING:
    from cellwright.core.process import Floats

Shape = Literal["constant", "uniform", "triangular", "exponential", "erlang", "lognormal", "samples"]

MAX_SAMPLES = 20_000
MAX_ERLANG_PHASES = 1000
MAX_LOGNORMAL_SPREAD = 100  # sd over mean

_PARAMETERS = {
    "uniform": ("low", "high"),
    "triangular": ("low", "mode", "high"),
    "exponential": ("mean",),
    "erlang": ("mean", "k"),
    "lognormal": ("mean", "sd"),
    "samples": ("first", "second", "..."),
}


@dataclass(frozen=True)
class Distribution:
    """A time in seconds. `parameters` stand in the file's order."""

    shape: Shape
    parameters: tuple[float, ...]

    @cached_property
    def mean(self) -> float:
        if self.shape in ("erlang", "lognormal"):
            return self.parameters[0]
        return math.fsum(self.parameters) / len(self.parameters)

    @cached_property
    def variance(self) -> float:
        if self.shape == "lognormal":
            return self.parameters[1] ** 2
        if self.shape in ("exponential", "erlang"):
            return self.mean**2 / (self.parameters[1] if self.shape == "erlang" else 1)
        # The variances of a uniform and a triangular are fixed shares of that of their corners.
        return statistics.pvariance(self.parameters) / {"uniform": 3, "triangular": 4}.get(self.shape, 1)

    @property
    def is_random(self) -> bool:
        return self.variance > 0

    @property
    def shortest(self) -> float:
        """No draw is below this."""
        if self.shape in ("exponential", "erlang", "lognormal"):
            return 0.0 if self.is_random else self.mean
        return min(self.parameters)

    def quantile(self, chance: "Floats") -> "Floats":
        """The time that a draw stays below with each chance."""
        import numpy as np
        from scipy import stats

        if not self.is_random:
            return np.full_like(chance, self.mean)
        if self.shape == "samples":
            return np.take(np.sort(self.parameters), (chance * len(self.parameters)).astype(np.intp))
        first, last = self.parameters[0], self.parameters[-1]
        times: Floats
        if self.shape == "uniform":
            times = first + (last - first) * chance
        elif self.shape == "triangular":
            times = stats.triang.ppf(
                chance, (self.parameters[1] - first) / (last - first), first, last - first
            )
        elif self.shape == "lognormal":
            variance = math.log1p((last / first) ** 2)
            times = stats.lognorm.ppf(chance, math.sqrt(variance), scale=first * math.exp(-variance / 2))
        else:
            phases = last if self.shape == "erlang" else 1
            times = stats.gamma.ppf(chance, phases, scale=first / phases)
        return times

    def scaled(self, factor: float) -> Self:
        """The same shape, with every draw `factor` times as long."""
        times = 1 if self.shape == "erlang" else len(self.parameters)
        return type(self)(
            self.shape, (*(p * factor for p in self.parameters[:times]), *self.parameters[times:])
        )

    def as_written(self) -> float | dict[str, Any]:
        """The form that a file gives it."""
        if self.shape == "constant":
            return self.parameters[0]
        return {self.shape: self.parameters[0] if self.shape == "exponential" else list(self.parameters)}


def is_distribution(value: Mapping[Any, Any]) -> bool:
    return len(value) == 1 and fixed_word(*value) in _PARAMETERS


def read_time(value: object) -> Distribution:
    if isinstance(value, Distribution):
        value = value.as_written()
    if not isinstance(value, Mapping | list | tuple):
        return Distribution("constant", (DURATION.read(value),))
    if not isinstance(value, Mapping) or len(value) != 1:
        raise InputError(
            "a time is one value or one distribution",
            "Write it like 20 s or {uniform: [15 s, 25 s]}, with a point for decimals",
            value=value,
        )
    ((key, given),) = value.items()
    shape = fixed_word(key)
    if shape not in _PARAMETERS:
        raise InputError("unknown distribution", suggest(key, _PARAMETERS), value=key)
    parameters = _read_parameters(shape, given)
    if fault := _fault(shape, parameters):
        raise InputError(fault, f"Write it as {_form(shape)}", value=value)
    return Distribution(cast(Shape, shape), parameters)


def _form(shape: str) -> str:
    names = _PARAMETERS[shape]
    return f"{{{shape}: [{', '.join(names)}]}}" if names[1:] else f"{{{shape}: {names[0]}}}"


def _read_parameters(shape: str, given: object) -> tuple[float, ...]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    values = list(cast(Iterable[object], given)) if is_list else [given]
    if shape == "samples":
        if not 0 < len(values) <= MAX_SAMPLES:
            raise InputError(f"there are {len(values):,} samples", f"Give from 1 to {MAX_SAMPLES:,}")
    elif len(values) != (needed := len(_PARAMETERS[shape])):
        raise InputError(
            f"{shape} takes {needed} value{'s' * (needed > 1)}, not {len(values)}",
            f"Write it as {_form(shape)}, with a point for decimals",
            value=given,
        )
    parameters = []
    for index, value in enumerate(values):
        try:
            parameters.append(
                _read_phases(value) if (shape, index) == ("erlang", 1) else DURATION.read(value)
            )
        except InputError as error:
            path = (shape, index) if is_list else (shape,)
            raise InputError.of(problem.under(path) for problem in error.problems) from None
    return tuple(parameters)


def _read_phases(value: object) -> float:
    whole = str(value).strip().removesuffix(".0")
    if not (whole.isdecimal() and 1 <= float(whole) <= MAX_ERLANG_PHASES):
        raise InputError(
            f"k must be a whole number from 1 to {MAX_ERLANG_PHASES}",
            f"Write it as {_form('erlang')}",
            value=value,
        )
    return float(whole)


def _fault(shape: str, parameters: tuple[float, ...]) -> str | None:
    if shape in ("uniform", "triangular") and list(parameters) != sorted(parameters):
        return "the values must go from low to high"
    if shape == "lognormal" and parameters[1] > MAX_LOGNORMAL_SPREAD * parameters[0]:
        return f"the standard deviation must be at most {MAX_LOGNORMAL_SPREAD} times the mean"
    return None


Time = Annotated[Distribution, PlainValidator(read_time), PlainSerializer(Distribution.as_written)]
