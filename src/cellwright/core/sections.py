"""What a report says, as plain data. Every string is shown as it is, never read as markup."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: tuple[str, ...]


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Figures:
    """Headline numbers. The first stands out."""

    items: tuple[Figure, ...]


@dataclass(frozen=True)
class Table:
    """A column whose entries mostly start with numbers is aligned to the right, unless it is the first."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    brief: int | None = None  # a terminal shows only this many rows, and a page folds a long table away

    @classmethod
    def of(cls, rows: Iterable[Mapping[str, str]], brief: int | None = None) -> Self:
        """From entries by column, without the columns that are empty throughout."""
        rows = list(rows)
        header = tuple(column for column in rows[0] if any(row.get(column) for row in rows))
        return cls(header, tuple(tuple(row.get(column, "") for column in header) for row in rows), brief)


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    low: float | None = None  # the ends of its interval
    high: float | None = None
    highlight: bool = False

    @property
    def has_interval(self) -> bool:
        return all(end is not None and math.isfinite(end) for end in (self.low, self.high))


@dataclass(frozen=True)
class Bars:
    unit: str
    bars: tuple[Bar, ...]
    limit: tuple[str, float] | None = None  # a labelled line across the bars


@dataclass(frozen=True)
class Series:
    name: str
    x: tuple[float, ...]
    y: tuple[float, ...]


@dataclass(frozen=True)
class Curves:
    x_title: str
    y_title: str
    series: tuple[Series, ...]
    levels: tuple[tuple[str, float], ...] = ()  # labelled horizontal lines


class Tone(StrEnum):
    """What a state means, so that it has the same colour in every chart."""

    PRODUCTIVE = "productive"
    SUPPORTING = "supporting"
    PREPARING = "preparing"
    WASTED = "wasted"
    UNDERUSED = "underused"
    IDLE = "idle"
    FAULT = "fault"


@dataclass(frozen=True)
class State:
    label: str
    tone: Tone


@dataclass(frozen=True)
class Shares:
    """How each resource divides its time: its name, and a share of 1 for each of the states."""

    title: str
    states: tuple[State, ...]
    rows: tuple[tuple[str, tuple[float, ...]], ...]


@dataclass(frozen=True)
class Spell:
    """A stretch of time in one state, in seconds."""

    start: float
    end: float
    state: State


class Form(StrEnum):
    """How a place is drawn."""

    STATION = "station"
    STORE = "store"  # shows how full it is
    DRAWER = "drawer"
    SCRAP = "scrap"
    OFF = "off"


@dataclass(frozen=True)
class Place:
    """Something that stands still. One without spells, such as an input, has no state to show."""

    name: str
    position: float  # metres
    spells: tuple[Spell, ...] = ()  # in order of time
    occupied: tuple[tuple[float, float], ...] = ()  # from when to when a part lies in it
    parts: tuple[int, ...] = ()  # which part that is, for each of `occupied`
    capacity: int = 1
    form: Form = Form.STATION
    leads_to: int | None = None  # the place where its parts come out, if that is another on this rail


@dataclass(frozen=True)
class Move:
    """From rest to rest, speeding up and slowing down evenly."""

    start: float
    end: float
    origin: float
    target: float
    ramp: float = 0.0  # seconds of speeding up, and as many of slowing down


@dataclass(frozen=True)
class Transfer:
    """A part changes hands between a mover and a place."""

    start: float
    end: float
    place: int  # index among the places
    part: int
    is_pick: bool


@dataclass(frozen=True)
class Mover:
    name: str
    grippers: int
    position: float  # before its first move
    parts: tuple[int, ...]  # held before its first transfer
    moves: tuple[Move, ...]
    transfers: tuple[Transfer, ...]
    failures: tuple[Spell, ...] = ()


@dataclass(frozen=True)
class Scene:
    """What happens along a rail from `start` to `end`, in seconds of the run."""

    start: float
    end: float
    places: tuple[Place, ...]  # in order of position
    movers: tuple[Mover, ...]
    deliveries: tuple[float, ...]  # when each finished part leaves
    scrapped: tuple[float, ...] | None = None  # likewise, if there is an exit for scrap
    title: str = ""  # tells it from the scenes of other rails
    types: tuple[str, ...] = ()  # of parts, if there are several
    type_of: Mapping[int, int] = field(default_factory=dict)  # by part: an index among the types

    @property
    def extent(self) -> tuple[float, float]:
        """The stretch of rail in use, and a metre of it if everything stands at one point."""
        positions = [place.position for place in self.places]
        for mover in self.movers:
            positions += [mover.position, *(move.target for move in mover.moves)]
        low, high = min(positions), max(positions)
        return (low, high) if high > low else (low - 0.5, high + 0.5)


@dataclass(frozen=True)
class Replay:
    scene: Scene
    legend: tuple[State, ...]


@dataclass(frozen=True)
class TimeDistance:
    scene: Scene
    bands: tuple[State, ...]  # the states of places to draw


@dataclass(frozen=True)
class Histogram:
    x_title: str
    y_title: str
    values: tuple[float, ...]
    marks: tuple[tuple[str, float], ...] = ()  # labelled vertical lines
    limit: tuple[str, float] | None = None  # likewise, and the values beyond it stand out


@dataclass(frozen=True)
class Job:
    """A bar of a Gantt chart, in seconds."""

    name: str
    start: float
    end: float
    lanes: tuple[int, ...]  # all that it occupies
    state: State
    setup: float = 0.0  # seconds at its start
    note: str = ""
    batch: int = 0  # neighbouring numbers are shaded differently
    is_marked: bool = False


@dataclass(frozen=True)
class Schedule:
    title: str
    note: str
    lanes: tuple[str, ...]  # jobs that overlap in one are stacked
    jobs: tuple[Job, ...]


@dataclass(frozen=True)
class Gantt:
    """Schedules on one time scale, from 0."""

    schedules: tuple[Schedule, ...]
    setup: State
    marked: str  # what a mark on a job means
    limit: tuple[str, float] | None = None  # a labelled line across the lanes


@dataclass(frozen=True)
class Node:
    name: str
    before: tuple[int, ...]  # indices among the nodes
    group: str  # gives its colour
    note: str = ""


@dataclass(frozen=True)
class Graph:
    """Without cycles. A page draws it once: a later one with the same nodes and arrows is left out."""

    title: str
    nodes: tuple[Node, ...]
    groups: tuple[str, ...]  # in the order of their colours, whether used or not
    path: tuple[int, ...]  # nodes to mark, in order
    path_label: str


Block = (
    Text
    | Bullets
    | Figures
    | Table
    | Bars
    | Curves
    | Shares
    | Replay
    | TimeDistance
    | Histogram
    | Gantt
    | Graph
)


@dataclass(frozen=True)
class Section:
    title: str
    blocks: tuple[Block, ...]
