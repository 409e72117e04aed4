"""A short stretch of a trace, as the replay and the time-distance chart show it."""

import math
from collections.abc import Sequence

from cellwright.core.outcome import Horizon
from cellwright.core.sections import Move, Mover, Place, Scene, Spell, Transfer
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import Gantry, Station
from cellwright.gantry.time_use import DOWN, FINISHED, WORKING, TimeUse
from cellwright.gantry.trace import TraceRow

# Whichever comes first ends the scene, so that the page stays small.
MOST_PARTS = 36
MOST_ROWS = 6000


def scene(layout: Layout, rows: Sequence[TraceRow], use: TimeUse, horizon: Horizon) -> Scene:
    outputs = {station.name for station in layout.stations if station.role == "output"}
    deliveries = sorted(row.end for row in rows if row.event == "drop" and row.station in outputs)
    start, end = _window(rows, deliveries, horizon)
    numbers = {station.name: index for index, station in enumerate(layout.stations)}
    return Scene(
        start,
        end,
        tuple(_place(station, use, start, end) for station in layout.stations),
        tuple(_mover(gantry, use.rows_of[gantry.name], numbers, start, end) for gantry in layout.gantries),
        tuple(time for time in deliveries if start < time <= end),
    )


def _window(rows: Sequence[TraceRow], deliveries: list[float], horizon: Horizon) -> tuple[float, float]:
    """It opens after the warm-up, and where the run is long enough, after the line has filled."""
    start = horizon.warmup
    if deliveries and deliveries[0] < horizon.warmup + horizon.duration / 2:
        start = max(start, deliveries[0])
    last_part = [time for time in deliveries if time > start][MOST_PARTS - 1 : MOST_PARTS]
    last_row = sorted(row.start for row in rows if row.start > start)[MOST_ROWS : MOST_ROWS + 1]
    return start, min([horizon.end, *last_part, *last_row])


def _place(station: Station, use: TimeUse, start: float, end: float) -> Place:
    if station.role:
        failures = (row for row in use.failures(station.name) if row.end > start and row.start < end)
        spells = tuple(Spell(max(row.start, start), min(row.end, end), DOWN) for row in failures)
        return Place(station.name, station.position, spells)
    contents = use.contents(station.name).spells(start, end)
    return Place(
        station.name,
        station.position,
        tuple(use.machine(station.name).spells(start, end)),
        tuple((spell.start, spell.end) for spell in contents if spell.state in (WORKING, FINISHED)),
    )


def _mover(gantry: Gantry, rows: list[TraceRow], numbers: dict[str, int], start: float, end: float) -> Mover:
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
                    Transfer(row.start, row.end, numbers[row.station], row.part, row.event == "pick")
                )
            else:
                first_parts ^= {row.part}  # a pick adds it, and a drop takes it away
    parts = tuple(sorted(first_parts))
    return Mover(gantry.name, gantry.grippers, first_position, parts, tuple(moves), tuple(transfers))


def _ramp(gantry: Gantry, move: TraceRow) -> float:
    """A move that is too short to reach full speed speeds up for half of its time."""
    return min(gantry.speed / (gantry.acceleration or math.inf), (move.end - move.start) / 2)
