"""The ways that one type of part can take through a line. Refuses a line that has none."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from cellwright.core.errors import InputError, fixed_word
from cellwright.gantry.rails import Rails

if TYPE_CHECKING:
    from cellwright.gantry.model import Part


class Fate(IntEnum):
    """Where a part must go from a station."""

    ONWARD = 0
    INSPECTION = 1
    SCRAP = 2


class Purpose(IntEnum):
    STEP = 0  # or an input or output
    INSPECTION = 1
    STORAGE = 2
    SCRAP = 3


class Node(NamedTuple):
    """A part at a station. Every carry leads to a node that sorts later."""

    stage: int  # steps done once it leaves: 0 at an input, and one more than there are at an exit
    purpose: Purpose
    rank: int  # among the stage's buffers
    station: int


Ways = dict[
    Node, dict[Fate, tuple[Node, ...]]
]  # where a part may be dropped next, by a gantry that gets there


def ways_of(rails: Rails, part: "Part") -> Ways:
    """In order, and only the nodes that lie on a whole way from an input to an output."""
    route = rails.cell.route_of(part)
    end = len(route) + 1
    stations = {
        number: rails.stations[number] for number in sorted(rails.exits) if rails.stations[number].is_on
    }

    def with_role(role: str, names: Iterable[str] | None = None) -> list[int]:
        return [n for n, s in stations.items() if s.role == role and (names is None or s.name in names)]

    scrap = tuple(Node(end, Purpose.SCRAP, 0, number) for number in with_role("scrap"))
    ways: Ways = {node: {} for node in scrap}
    fed = with_role("input", part.input)
    for stage in range(end):
        targets = with_role("output", part.output)
        if stage < len(route):
            targets = [number for number, station in stations.items() if route[stage] in (station.step or ())]
        sources = [Node(stage, Purpose.STEP, 0, number) for number in fed]
        for node in sources:  # grows by the drawers that they send parts to
            station, fates = stations[node.station], ways.setdefault(node, {})
            if station.inspect:
                drawers = with_role("inspection", station.inspect.at)
                fates[Fate.INSPECTION] = tuple(Node(stage, Purpose.INSPECTION, 0, n) for n in drawers)
                sources += [n for n in _within_reach(rails, node, fates[Fate.INSPECTION]) if n not in sources]
            if station.scrap:
                fates[Fate.SCRAP] = scrap
        stores = [number for number, s in stations.items() if _stores(s.after or (), route, stage)]
        buffers = _ranked(rails, stage, stores, [node.station for node in sources], targets)
        onward = tuple(Node(stage + 1, Purpose.STEP, 0, number) for number in targets)
        for node in (*sources, *buffers):
            later = (other for other in buffers if node.purpose != Purpose.STORAGE or other.rank > node.rank)
            ways.setdefault(node, {})[Fate.ONWARD] = (*later, *onward)
        arrived = [
            n for n in targets if any(rails.carriers(node.station, n) for node in (*sources, *buffers))
        ]
        if not arrived:
            raise _gap(rails, part, stage, fed, targets)
        fed = arrived
    ways |= {Node(end, Purpose.STEP, 0, number): {} for number in fed}
    return _fed(rails, _viable(rails, ways))


def _stores(after: tuple[str, ...], route: tuple[str, ...], stage: int) -> bool:
    return (
        route[stage - 1] in after
        if stage
        else any(fixed_word(s) == "input" and s not in route for s in after)
    )


def _within_reach(rails: Rails, source: Node, targets: Iterable[Node]) -> list[Node]:
    return [target for target in targets if rails.carriers(source.station, target.station)]


def _ranked(
    rails: Rails, stage: int, buffers: list[int], sources: list[int], targets: list[int]
) -> list[Node]:
    """A part goes from buffer to buffer only forwards: away from the last step, or towards the next."""

    def carries_from(ends: list[int], is_linked: Callable[[int, int], object]) -> dict[int, int]:
        found: dict[int, int] = {}
        distance = 0
        while ends := [b for b in buffers if b not in found and any(is_linked(end, b) for end in ends)]:
            distance += 1
            found |= dict.fromkeys(ends, distance)
        return found

    behind, ahead = (
        carries_from(sources, rails.carriers),
        carries_from(targets, lambda a, b: rails.carriers(b, a)),
    )
    return sorted(Node(stage, Purpose.STORAGE, behind[b] - ahead[b], b) for b in behind if b in ahead)


def _viable(rails: Rails, ways: Ways) -> Ways:
    """Without dead ends."""
    viable: Ways = {}
    for node in sorted(ways, reverse=True):
        fates = {fate: tuple(t for t in targets if t in viable) for fate, targets in ways[node].items()}
        stuck = [fate for fate, targets in fates.items() if not _within_reach(rails, node, targets)]
        if not stuck:
            viable[node] = fates
        elif Fate.ONWARD not in stuck:
            station = rails.stations[node.station]
            key, place = (
                ("scrap", "a scrap exit")
                if Fate.SCRAP in stuck
                else ("inspect", "an inspection station and on")
            )
            raise InputError(
                f"no gantry can carry a part from {station.name} to {place}. {rails.reaches_in_words()}",
                "Add one that its gantry reaches, or widen the reach",
                ("stations", rails.cell.stations.index(station), key),
            )
    return viable


def _fed(rails: Rails, ways: Ways) -> Ways:
    """Without the nodes that no part gets to."""
    fed = {node for node in ways if (node.stage, node.purpose) == (0, Purpose.STEP)}
    if not fed:
        fix = "Widen a gantry's reach, or add a buffer that two gantries reach"
        raise InputError(
            f"no way leads through the whole line. {rails.reaches_in_words()}", fix, ("gantries",)
        )
    for node in sorted(ways):
        if node in fed:
            fed.update(*(_within_reach(rails, node, targets) for targets in ways[node].values()))
    return {
        node: {fate: tuple(t for t in targets if t in fed) for fate, targets in ways[node].items()}
        for node in sorted(fed)
    }


def _gap(rails: Rails, part: "Part", stage: int, sources: list[int], targets: list[int]) -> InputError:
    def listed(stops: Iterable[int]) -> str:
        return (
            ", ".join(f"{rails.stations[n].name} at {rails.stops[n].position:g} m" for n in stops) or "none"
        )

    names = ["the input", *(f"step {step}" for step in rails.cell.route_of(part)), "the output"]
    return InputError(
        f"no gantry can carry a part{f' {part.name}' * bool(part.name)} from {names[stage]} "
        f"({listed(rails.exits[number] for number in sources)}) to {names[stage + 1]} ({listed(targets)}). "
        f"With room for its neighbours, {rails.reaches_in_words()}",
        fix="Widen a gantry's reach so that it covers a station of both, or link them with a buffer",
        at=("gantries",),
    )
