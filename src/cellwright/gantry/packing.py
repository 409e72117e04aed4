"""Writes a layout into the kernel's `LINE` record."""

import hashlib
from collections import Counter

import numpy as np

from cellwright.core.distributions import Distribution
from cellwright.gantry.kernel.records import LINE, UNLIMITED, Record, Records, Shape
from cellwright.gantry.layout import Layout
from cellwright.gantry.run_length import fails_rarely


def pack(layout: Layout, cycle: float) -> Records:
    """An array of one line. `cycle` is the seconds a part that features are measured in."""
    lines = np.zeros(1, LINE)
    line = lines[0]
    stations, gantries = len(layout.stations), len(layout.gantries)
    line["station_count"], line["gantry_count"], line["last_stage"] = stations, gantries, layout.last_stage
    line["clearance"], line["lone_passage"], line["cycle"] = layout.clearance, layout.lone_passage(), cycle
    line["calendar_leaves"] = 1 << (gantries + 2 * stations - 1).bit_length()
    _pack_stations(line, layout)
    _pack_gantries(line, layout)
    _pack_zones(line, layout)
    return lines


def _pack_stations(line: Record, layout: Layout) -> None:
    samples: dict[tuple[float, ...], int] = {}
    for index, station in enumerate(layout.stations):
        record, handling = line["stations"][index], layout.cell.handling_at(station)
        record["position"], record["stage"] = station.position, layout.stages[index]
        record["slots"] = UNLIMITED if station.role else 1
        record["name_hash"] = int.from_bytes(hashlib.sha256(station.name.encode()).digest()[:8])
        record["fails_rarely"] = fails_rarely(station, line["cycle"])
        times = {
            "work": station.time or station.arrivals,
            "up": station.up_time,
            "repair": station.repair_time,
            "pick": handling.pick,
            "drop": handling.drop,
            "swap": handling.swap,
        }
        for name, time in times.items():
            if time is not None:
                record[name] = _time_record(time, line, samples)
    for gantry, source, target in layout.carries:
        line["stations"]["pickers"][source] |= 1 << gantry
        line["stations"]["droppers"][target] |= 1 << gantry
    used = sorted({(layout.stages[end], end) for _, *ends in layout.carries for end in ends})
    line["by_stage"][: len(used)] = [station for _, station in used]
    bounds = np.searchsorted([stage for stage, _ in used], np.arange(layout.last_stage + 2))
    line["stage_start"][: len(bounds)] = bounds


def _time_record(
    time: Distribution, line: Record, samples: dict[tuple[float, ...], int]
) -> tuple[float, ...]:
    parameters = tuple(time.parameters)
    if not time.is_random:
        return Shape.CONSTANT, time.mean, time.mean, 0.0, 0.0
    if time.shape == "samples":
        start = samples.setdefault(
            parameters, sum(map(len, samples))
        )  # stations may share the cell's handling
        line["samples"][start : start + len(parameters)] = parameters
        parameters = (start, len(parameters))
    return Shape[time.shape.upper()], time.mean, *(*parameters, 0.0, 0.0)[:3]


def _pack_gantries(line: Record, layout: Layout) -> None:
    jobs = {(layout.stages[carry.source], carry.gantry) for carry in layout.carries}
    sharers = Counter(stage for stage, _ in jobs)
    for index, gantry in enumerate(layout.gantries):
        record, served = line["gantries"][index], layout.served_by(index)
        record["grippers"], record["speed"] = gantry.grippers, gantry.speed
        record["acceleration"] = gantry.acceleration or np.inf
        record["low"], record["high"] = layout.reaches[index]
        record["start"] = layout.starts[index]
        record["served_count"] = len(served)
        record["served"][: len(served)] = served
        stages = [layout.stages[station] for station in served] or [0]
        record["first_stage"], record["last_stage"] = min(stages), max(stages)
        record["handlings_per_part"] = (
            sum(2 / sharers[stage] for stage, by in jobs if abs(by - index) <= 1) or 1
        )
        line["stations"]["watchers"][layout.in_reach[index]] |= 1 << index


def _pack_zones(line: Record, layout: Layout) -> None:
    """Zones are the strongly connected parts of "may have to wait for"; each is named by its first member."""
    stations, gantries = len(layout.stations), len(layout.gantries)
    waits_for = np.eye(stations + gantries, dtype=bool)
    for gantry, source, target in layout.carries:
        waits_for[source, stations + gantry] = waits_for[stations + gantry, target] = True
    for via in range(len(waits_for)):
        waits_for[waits_for[:, via]] |= waits_for[via]
    zones = (waits_for & waits_for.T).argmax(axis=1)
    line["stations"]["zone"][:stations], line["gantries"]["zone"][:gantries] = (
        zones[:stations],
        zones[stations:],
    )
    for gantry, zone in enumerate(zones[stations:]):
        line["zone_gantries"][zone] |= 1 << gantry
