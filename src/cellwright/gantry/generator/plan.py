"""A line in the making, and the choices that hold for the whole of it."""

from dataclasses import dataclass, field
from typing import Any

from cellwright.gantry.generator.dice import Dice

Entry = dict[str, Any]  # as in a cell file

MOST_STOPS = 13  # that one gantry serves

# How often a line that is not plain has each.
_FEATURES = {
    "optional buffers": 0.4,
    "buffer steps": 0.15,
    "shelves": 0.5,
    "conveyors": 0.25,
    "rails": 0.2,
    "turnover": 0.2,
    "batches": 0.22,
    "part types": 0.33,
    "revisits": 0.17,
    "tool changes": 0.3,
    "inspection": 0.22,
    "scrap": 0.22,
    "fixed roles": 0.18,
    "gantry failures": 0.25,
    "operating failures": 0.3,
    "delay": 0.3,
}


@dataclass(frozen=True)
class Style:
    gantries: int
    features: frozenset[str]
    overlap: str  # "shared" stations only, "wide", or "free" of any reach
    pace: float  # handling times against those of a usual machining line
    is_deterministic: bool


def draw_style(dice: Dice, gantries: int, is_plain: bool) -> Style:
    features: frozenset[str] = frozenset()
    while not is_plain and not features:
        richness = dice.uniform(0.4, 1.6)
        features = frozenset(name for name, share in _FEATURES.items() if dice.chance(share * richness))
    may_be_free = gantries in (2, 3) and not features & {"rails", "conveyors"}
    return Style(
        gantries,
        features,
        overlap=dice.weighted({"shared": 0.72, "wide": 0.15, "free": 0.15 * may_be_free}),
        pace=dice.spread(*dice.weighted({(0.1, 0.6): 0.16, (1, 1): 0.66, (1.5, 20): 0.18})),
        is_deterministic=dice.chance(0.08),
    )


@dataclass(eq=False)
class Group:
    """Stations with one job, such as the parallel machines of a step."""

    name: str
    role: str | None = None
    count: int = 1
    after: str | None = None  # the step that a buffer follows, if parts may skip it
    changes_rail: bool = False
    keys: Entry = field(default_factory=dict)  # that all its stations have
    stations: list[Entry] = field(default_factory=list)

    @property
    def is_step(self) -> bool:
        return self.role in (None, "turnover", "buffer", "conveyor") and not self.after


@dataclass(eq=False)
class Stop:
    station: Entry
    key: str = "position"  # or a conveyor's exit

    @property
    def position(self) -> float:
        return float(self.station[self.key])


@dataclass(eq=False)
class Zone:
    """One gantry's share. Its first and last groups are also its neighbours'."""

    groups: list[Group]
    gantry: Entry = field(default_factory=dict)
    stops: list[Stop] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)  # between its first and last groups

    @property
    def inner(self) -> list[Group]:
        return self.groups[1:-1]

    @property
    def unloaded(self) -> list[Group]:
        """The machines that its gantry takes parts from."""
        return [group for group in self.groups[:-1] if group.role is None]


@dataclass
class Plan:
    style: Style
    zones: list[Zone]
    keys: Entry = field(default_factory=dict)  # of the whole line
    is_mirrored: bool = False

    def has(self, feature: str) -> bool:
        return feature in self.style.features

    @property
    def groups(self) -> list[Group]:
        return list(dict.fromkeys(group for zone in self.zones for group in zone.groups))

    @property
    def machines(self) -> list[Group]:
        return [group for group in self.groups if group.role is None]

    @property
    def route(self) -> list[str]:
        ends = [[zone.groups[-1].name] if zone.groups[-1].is_step else [] for zone in self.zones]
        return [step for zone, end in zip(self.zones, ends, strict=True) for step in zone.steps + end]

    def as_written(self) -> Entry:
        gantries = [zone.gantry for zone in self.zones]
        return self.keys | {
            "stations": [station | group.keys for group in self.groups for station in group.stations],
            "route": self.route,
            "gantries": gantries[::-1] if self.is_mirrored else gantries,
        }
