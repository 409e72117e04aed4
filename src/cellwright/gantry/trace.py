"""A run's log as a trace: one row for each action, failure and stretch of work."""

import csv
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TextIO

from cellwright.core.files import as_text
from cellwright.gantry.kernel.records import DROP, NONE, PICK, Event, Records
from cellwright.gantry.layout import Layout


class TraceRow(NamedTuple):
    start: float
    end: float
    resource: str
    event: str  # place, move, pick, drop, down, setup or work
    station: str
    position: float
    part: int | None
    type: str = ""


def trace_rows(layout: Layout, log: Records) -> Iterator[TraceRow]:
    """In the order executed. A `work` or `setup` row comes when that ends, and spans failures."""
    gantries, places = [gantry.name for gantry in layout.gantries], list(layout.starts)
    types = [layout.parts[visit.part].name for visit in layout.visits]
    for gantry, position in zip(gantries, places, strict=True):
        yield TraceRow(0.0, 0.0, gantry, "place", "", position, None)
    began: dict[int, float] = {}  # by station: when a machine's present phase did
    dropped: dict[int, float] = {}  # by part
    for time, event, who, value, end, stop, part, visit in log.tolist():
        if event in (Event.TIMER, Event.GUARD_CHECKED):
            continue
        station, _, position, _ = layout.stops[stop]
        name = station.name
        if event == Event.MOVE_ORDERED:
            places[who] = value
            yield TraceRow(time, end, gantries[who], "move", "" if stop == NONE else name, value, None)
        elif event == Event.CHOSE and value in (PICK, DROP):
            if value == DROP and station.slots:
                began[stop] = dropped[part] = end
            action = "pick" if value == PICK else "drop"
            yield TraceRow(time, end, gantries[who], action, name, position, part, types[visit])
        elif event == Event.PART_READY and station.slots:
            start = max(dropped.pop(part), began[stop] if station.is_machine else 0.0)
            yield TraceRow(start, time, name, "work", name, position, part, types[visit])
        elif event == Event.FAILED:
            yield TraceRow(time, end, name, "down", name, position, None)
        elif event == Event.GANTRY_FAILED:
            yield TraceRow(time, end, gantries[who], "down", "", places[who], None)
        elif event in (Event.SET_UP, Event.BATCH_STARTED):
            if event == Event.SET_UP:
                yield TraceRow(began[stop], time, name, "setup", name, position, None)
            began[stop] = time


class TraceWriter:
    def __init__(self, file: TextIO) -> None:
        self._csv = csv.writer(file)
        self._csv.writerow(("run", *TraceRow._fields))

    def write(self, run: int, rows: Iterable[TraceRow]) -> None:
        self._csv.writerows(
            (run, start, end, as_text(resource), event, as_text(station), position, part, as_text(part_type))
            for start, end, resource, event, station, position, part, part_type in rows
        )
