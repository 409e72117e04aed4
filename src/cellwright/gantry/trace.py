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
    event: str  # place, move, pick, drop, down or work
    station: str
    position: float
    part: int | None
    type: str = ""


def trace_rows(layout: Layout, log: Records) -> Iterator[TraceRow]:
    """In the order executed. A `work` row comes when the work ends, and spans the failures within it."""
    stations, gantries = layout.stations, layout.gantries
    for gantry, position in zip(gantries, layout.starts, strict=True):
        yield TraceRow(0.0, 0.0, gantry.name, "place", "", position, None)
    loaded: dict[int, float] = {}
    chose, ordered, ready, failed = map(
        int, (Event.CHOSE, Event.MOVE_ORDERED, Event.PART_READY, Event.FAILED)
    )
    for time, event, who, value, end, index, part in log.tolist():
        station = stations[index]
        if event == ordered:
            name = "" if index == NONE else station.name
            yield TraceRow(time, end, gantries[who].name, "move", name, value, None)
        elif event == chose and value in (PICK, DROP):
            action = "pick" if value == PICK else "drop"
            if value == DROP:
                loaded[index] = end
            yield TraceRow(time, end, gantries[who].name, action, station.name, station.position, part)
        elif event == failed:
            yield TraceRow(time, end, station.name, "down", station.name, station.position, None)
        elif event == ready and index in loaded:
            yield TraceRow(loaded[index], time, station.name, "work", station.name, station.position, part)


class TraceWriter:
    def __init__(self, file: TextIO) -> None:
        self._csv = csv.writer(file)
        self._csv.writerow(("run", *TraceRow._fields))

    def write(self, run: int, rows: Iterable[TraceRow]) -> None:
        self._csv.writerows(
            (run, start, end, as_text(resource), event, as_text(station), position, part)
            for start, end, resource, event, station, position, part in rows
        )
