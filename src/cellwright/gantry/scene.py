"""A short stretch of a trace, as the replay and the time-distance chart show it."""

import math
from collections.abc import Sequence
from dataclasses import replace

from cellwright.core.outcome import Horizon
from cellwright.core.sections import Form, Move, Mover, Place, Scene, Spell, Transfer
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import Gantry, Station
from cellwright.gantry.rails import Stop
from cellwright.gantry.time_use import DOWN, TimeUse
from cellwright.gantry.trace import TraceRow

# Whichever comes first ends the scene, so that the page stays small.
MOST_PARTS = 36
MOST_ROWS = 6000

_FORMS: dict[str | None, Form] = {
    "buffer": Form.STORE,
    "conveyor": Form.STORE,
    "inspection": Form.DRAWER,
    "scrap": Form.SCRAP,
}


def scenes(layout: Layout, rows: Sequence[TraceRow], use: TimeUse, horizon: Horizon) -> list[Scene]:
    """One for each rail that has stations, all of the same stretch of time."""
    deliveries, scrapped = (_drops_at(role, layout, use) for role in ("output", "scrap"))
    start, end = _window(rows, deliveries, horizon)
    types = tuple(part.name for part in layout.parts) if len(layout.parts) > 1 else ()
    has_scrap = any(station.role == "scrap" for station in layout.used_stations())
    whole_line = Scene(
        start,
        end,
        places=(),
        movers=(),
        deliveries=tuple(time for time in deliveries if start < time <= end),
        scrapped=tuple(time for time in scrapped if start < time <= end) if has_scrap else None,
        types=types,
        type_of={
            row.part: types.index(row.type)
            for row in rows
            if row.part is not None and row.start <= end and row.type in types
        },
    )
    return [_on_rail(whole_line, layout, rail, use) for rail in sorted({stop.rail for stop in layout.stops})]


def _drops_at(role: str, layout: Layout, use: TimeUse) -> list[float]:
    exits = (station.name for station in layout.stations if station.role == role)
    return sorted(row.end for name in exits for row in use.rows_of[name] if row.event == "drop")


def _on_rail(scene: Scene, layout: Layout, rail: int, use: TimeUse) -> Scene:
    stops = [stop for stop in layout.stops if stop.rail == rail]
    entries = {stop.station.name: index for index, stop in enumerate(stops) if not stop.is_exit}
    exits = {stop.station.name: index for index, stop in enumerate(stops) if stop.is_exit}
    places = (
        replace(
            _place(stop, use, scene.start, scene.end),
            leads_to=None if stop.is_exit else exits.get(stop.station.name),
        )
        for stop in stops
    )
    movers = (
        _mover(gantry, use, {"drop": entries, "pick": entries | exits}, scene.start, scene.end)
        for gantry, own in zip(layout.gantries, layout.gantry_rails, strict=True)
        if own == rail
    )
    name = layout.rail_names[rail]
    title = "" if len(layout.rail_names) == 1 else f"Rail: {name}" if name else "Main rail"
    return replace(scene, places=tuple(places), movers=tuple(movers), title=title)


def _window(rows: Sequence[TraceRow], deliveries: list[float], horizon: Horizon) -> tuple[float, float]:
    """It opens after the warm-up, and where the run is long enough, after the line has filled."""
    start = horizon.warmup
    if deliveries and deliveries[0] < horizon.warmup + horizon.duration / 2:
        start = max(start, deliveries[0])
    last_part = [time for time in deliveries if time > start][MOST_PARTS - 1 : MOST_PARTS]
    last_row = sorted(row.start for row in rows if row.start > start)[MOST_ROWS : MOST_ROWS + 1]
    return start, min([horizon.end, *last_part, *last_row])


def _place(stop: Stop, use: TimeUse, start: float, end: float) -> Place:
    station = stop.station
    name = f"{station.name} exit" if stop.is_exit else station.name
    if not station.is_on:
        return Place(name, stop.position, form=Form.OFF)
    stays = use.stays(station.name) if station.slots else []
    stays = [stay for stay in stays if stay.left > start and stay.arrived < end]
    return Place(
        name,
        stop.position,
        _spells(station, use, start, end),
        occupied=tuple((max(stay.arrived, start), min(stay.left, end)) for stay in stays),
        parts=tuple(stay.part for stay in stays),
        capacity=station.slots or 1,
        form=_FORMS.get(station.role, Form.STATION),
    )


def _spells(station: Station, use: TimeUse, start: float, end: float) -> tuple[Spell, ...]:
    if station.is_machine or station.role == "inspection":
        return tuple(use.machine(station.name, station.batch or 1).spells(start, end))
    return _failures(station.name, use, start, end)


def _failures(name: str, use: TimeUse, start: float, end: float) -> tuple[Spell, ...]:
    rows = (row for row in use.failures(name) if row.end > start and row.start < end)
    return tuple(Spell(max(row.start, start), min(row.end, end), DOWN) for row in rows)


def _mover(
    gantry: Gantry, use: TimeUse, places: dict[str, dict[str, int]], start: float, end: float
) -> Mover:
    """`places` gives the index of a place by event and station, since a conveyor has two."""
    rows = [row for row in use.rows_of[gantry.name] if row.event != "down"]
    moves: list[Move] = []
    transfers: list[Transfer] = []
    first_parts: set[int] = set()
    position = first_position = rows[0].position
    for row in rows:
        if row.start > end:
            break
        is_shown = row.end > start
        if row.event == "move":
            if is_shown:
                moves.append(Move(row.start, row.end, position, row.position, _ramp(gantry, row)))
            else:
                first_position = row.position
            position = row.position
        elif row.part is not None:
            if is_shown:
                transfers.append(
                    Transfer(
                        row.start, row.end, places[row.event][row.station], row.part, row.event == "pick"
                    )
                )
            else:
                first_parts ^= {row.part}  # a pick adds it, and a drop takes it away
    parts = tuple(sorted(first_parts))
    failures = _failures(gantry.name, use, start, end)
    return Mover(
        gantry.name, gantry.grippers, first_position, parts, tuple(moves), tuple(transfers), failures
    )


def _ramp(gantry: Gantry, move: TraceRow) -> float:
    """A move that is too short to reach full speed speeds up for half of its time."""
    return min(gantry.speed / (gantry.acceleration or math.inf), (move.end - move.start) / 2)
