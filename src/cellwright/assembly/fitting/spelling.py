"""Values as a person would write them in a cell file."""

import math
from typing import Any

from cellwright.core.cell import FileModel
from cellwright.core.distributions import Distribution

_DURATIONS = ("takt", "tool_change", "rework_time", "early", "speeds", "times")  # keys, with all below them


def seconds_text(seconds: float, exact: bool = False) -> str:
    """Three digits, and tenths at least."""
    decimals = max(2 - math.floor(math.log10(seconds)), 1) if seconds else 0
    return f"{seconds if exact else round(seconds, decimals):.12g} s"


def time_text(time: Distribution, exact: bool = False) -> str | dict[str, Any]:
    values: list[object] = [seconds_text(seconds, exact) for seconds in time.parameters]
    if time.shape == "constant":
        return str(values[0])
    if time.shape == "erlang":
        values[1] = int(time.parameters[1])
    return {time.shape: values[0] if time.shape == "exponential" else values}


def share_text(share: float) -> str:
    return f"{100 * share:.3g}%"


def spelled(value: object, is_duration: bool = False) -> Any:
    """A cell, or any part of it, as plain data with units."""
    if isinstance(value, FileModel):
        given = {key: each for key, each in value if each not in (None, (), "")}
        return {key: spelled(each, key in _DURATIONS) for key, each in given.items()}
    if isinstance(value, Distribution):
        return time_text(value, exact=True)
    if isinstance(value, dict):
        return {key: spelled(each, is_duration) for key, each in value.items()}
    if isinstance(value, tuple):
        return [spelled(each) for each in value]
    return seconds_text(value, exact=True) if is_duration and isinstance(value, float) else value
