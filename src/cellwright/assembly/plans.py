"""What the planners and the simulator hand to each other."""

from dataclasses import dataclass
from typing import NamedTuple

from cellwright.core.process import Floats


class Entry(NamedTuple):
    way: int
    product: int  # in a repeating plan: how many products it lags behind the newest


@dataclass(frozen=True)
class Plan:
    """Entries in order of starting. Each worker and each zone keeps to that order."""

    entries: tuple[Entry, ...]
    seconds: float  # its length, or its period if it repeats
    bound: float  # no plan for the same times is shorter; equal to `seconds` if that is proven


class Running(NamedTuple):
    way: int
    product: int
    left: float  # expected seconds


@dataclass(frozen=True)
class Snapshot:
    """What a controller knows at one moment, of the products in progress."""

    expected: Floats  # [ways] for the people as now estimated, with rework and without tool changes
    waiting: tuple[tuple[int, int], ...]  # task and product, of all that have not started
    running: tuple[Running, ...]
    tools: tuple[int, ...]  # by worker: the one in hand, or NONE while any is free of charge
    group_workers: dict[tuple[int, int], set[int]]  # by group and product: who can still do it all
