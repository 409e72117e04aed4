"""Checks a gantry trace against the physics of the line, knowing nothing of the simulator that wrote it."""

import csv
import math
from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twins import layouts

TOLERANCE = 1e-6  # seconds or metres
SAME_INSTANT_S = 1e-9
STALL_PASSAGES = 20
RARITY = 25  # draws less likely than about exp(-RARITY) count as impossible


class Row(NamedTuple):
    start: float
    end: float
    resource: str
    event: str
    station: str
    position: float
    part: str


def check_file(cell, csv_path, end):
    """The violations in every run of a trace file."""
    runs = defaultdict(list)
    with Path(csv_path).open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            runs[row["run"]].append(row)
    if not runs:
        return ["the trace holds no run"]
    return [f"run {run}: {violation}" for run, rows in runs.items() for violation in check(cell, rows, end)]


def check(cell, rows, end):
    """The violations in one run that ends at `end`, in plain words. Values may be numbers or CSV text."""
    events = [_parse(row) for row in rows if row["event"] in ("place", "move", "pick", "drop", "down")]
    events.sort(key=attrgetter("start"))  # stable, so actions at one instant stay in the order executed
    stations = {station["name"]: station for station in cell["stations"]}
    gantries = {gantry["name"] for gantry in cell["gantries"]}
    if malformed := list(_malformed(events, stations, gantries, end)):
        return malformed

    actions, downs = defaultdict(list), defaultdict(list)
    for row in events:
        (downs[row.station] if row.event == "down" else actions[row.resource]).append(row)
    transfers = [row for row in events if row.event in ("pick", "drop")]
    return [
        *_gantry_faults(cell, stations, actions),
        *_clearance_faults(cell, actions, end),
        *_failure_faults(stations, downs, transfers),
        *_part_faults(cell, stations, downs, transfers),
        *_supply_faults(stations, transfers),
        *_stalls(cell, stations, downs, transfers, end),
    ]


def _parse(row):
    position = math.nan if row["position"] in ("", None) else float(row["position"])
    part = "" if row["part"] is None else str(row["part"])
    times = float(row["start"]), float(row["end"])
    return Row(*times, row["resource"], row["event"], row["station"] or "", position, part)


def _say(row, fault):
    place = row.station or f"{row.position:.10g} m"
    return f"at {row.start:.10g} s, {row.resource} ({row.event}, {place}): {fault}"


def _malformed(events, stations, gantries, end):
    for row in events:
        if not 0 <= row.start <= row.end < math.inf or row.start > end + TOLERANCE:
            yield _say(row, f"impossible times: it ends at {row.end} s, and the run at {end} s")
        if row.station not in stations and (row.station or row.event not in ("place", "move")):
            yield _say(row, "unknown station")
        if row.event != "down" and row.resource not in gantries:
            yield _say(row, "unknown gantry")
        if row.event in ("place", "move") and not math.isfinite(row.position):
            yield _say(row, "no position")
        if row.event in ("pick", "drop") and not row.part:
            yield _say(row, "no part number")


def _support(time):
    """The intervals in which a draw can lie, in rising order."""
    match time:
        case {"uniform": [low, high]} | {"triangular": [low, _, high]}:
            return [(low, high)]
        case {"samples": values}:
            return [(value, value) for value in sorted(values)]
        case {"exponential": average} | {"erlang": [average, _]}:
            return [(0.0, RARITY * average)]
        case {"lognormal": [average, deviation]}:
            variance = math.log1p((deviation / average) ** 2)
            return [(0.0, average * math.exp(math.sqrt(2 * RARITY * variance) - variance / 2))]
    return [(time, time)]


def _fits(seconds, support):
    return any(low - TOLERANCE <= seconds <= high + TOLERANCE for low, high in support)


def _gantry_faults(cell, stations, actions):
    supports = {
        name: {action: _support(time) for action, time in layouts.handling(cell, station).items()}
        for name, station in stations.items()
    }
    starts = layouts.start_places(cell)
    for gantry, reach, here in zip(cell["gantries"], layouts.reaches(cell), starts, strict=True):
        rows = actions[gantry["name"]]
        if not rows or rows[0].event != "place" or rows[0].end != 0:
            yield f"{gantry['name']} is not placed at time 0"
            continue
        if abs(rows[0].position - here) > TOLERANCE:
            yield _say(rows[0], f"wrong start place, which should be {here:g} m")
        here = rows[0].position
        for previous, row in pairwise(rows):
            if row.start < previous.end - TOLERANCE:
                yield _say(
                    row, f"two actions at once: its {previous.event} lasts until {previous.end:.10g} s"
                )
            if row.station and abs(row.position - stations[row.station]["position"]) > TOLERANCE:
                yield _say(row, f"{row.position:.10g} m is not the station's position")
            if row.event == "place":
                yield _say(row, "placed a second time")
            elif row.event == "move":
                yield from _move_faults(gantry, reach, here, row)
                here = row.position
            else:
                if abs(here - stations[row.station]["position"]) > TOLERANCE:
                    yield _say(row, f"the gantry is not at the station but at {here:.10g} m")
                yield from _handling_faults(supports[row.station], previous, row)


def _move_faults(gantry, reach, origin, row):
    distance = abs(row.position - origin)
    due = layouts.move_time(gantry, distance)
    if distance < 1e-12:
        yield _say(row, "a move of no length")
    elif abs(row.end - row.start - due) > TOLERANCE:
        yield _say(row, f"the move takes {row.end - row.start:.10g} s, but {distance:g} m take {due:.10g} s")
    if not reach[0] - TOLERANCE <= row.position <= reach[1] + TOLERANCE:
        yield _say(row, f"out of reach, which is {reach[0]:g} m to {reach[1]:g} m")


def _handling_faults(supports, previous, row):
    action, support = row.event, supports[row.event]
    follows_pick = (previous.event, previous.station, row.event) == ("pick", row.station, "drop")
    if follows_pick and "swap" in supports and row.start - previous.end <= SAME_INSTANT_S:
        picking = previous.end - previous.start
        action = "swap"
        support = [(max(0, low - picking), max(0, high - picking)) for low, high in supports["swap"]]
    if not _fits(row.end - row.start, support):
        yield _say(
            row, f"{row.end - row.start:.10g} s does not fit the {action} time, which allows {support}"
        )


def _trajectory(gantry, rows):
    """Pieces of constant acceleration, as the arrays (start time, position, velocity, acceleration)."""
    here = rows[0].position
    pieces = [(0.0, here, 0.0, 0.0)]
    for row in rows:
        if row.event != "move":
            continue
        ramp, cruise = layouts.ramp_and_cruise(gantry, abs(row.position - here))
        if ramp + cruise > 0:
            top = (row.position - here) / (ramp + cruise)
            if ramp:
                pieces.append((row.start, here, 0.0, top / ramp))
            pieces.append((row.start + ramp, here + top * ramp / 2, top, 0.0))
            if ramp:
                pieces.append((row.start + ramp + cruise, row.position - top * ramp / 2, top, -top / ramp))
        here = row.position
        pieces.append((row.end, here, 0.0, 0.0))
    columns = np.array(pieces).T
    columns[0] = np.minimum.accumulate(columns[0][::-1])[::-1]  # a faulty move may overrun the next piece
    return columns


def _motion_at(trajectory, times):
    start, position, velocity, acceleration = trajectory[
        :, np.searchsorted(trajectory[0], times, "right") - 1
    ]
    elapsed = times - start
    position = position + (velocity + acceleration * elapsed / 2) * elapsed
    return np.array([position, velocity + acceleration * elapsed, acceleration])


def _clearance_faults(cell, actions, end):
    paths = [(g["name"], _trajectory(g, actions[g["name"]])) for g in cell["gantries"] if actions[g["name"]]]
    for (lower_name, lower), (upper_name, upper) in pairwise(paths):
        times = np.union1d(lower[0], upper[0])
        times = times[times <= end]
        spans = np.diff(times, append=end)
        gap, rate, bend = _motion_at(upper, times) - _motion_at(lower, times)
        # On each span the gap is one parabola, so it is least at an end or at the vertex.
        vertex = np.divide(-rate, bend, out=np.zeros_like(rate), where=bend > 0)
        offsets = np.array([np.zeros_like(spans), np.clip(vertex, 0, spans), spans])
        gaps = gap + (rate + bend * offsets / 2) * offsets
        too_close = gaps.min(axis=0) < cell["clearance"] - TOLERANCE
        if too_close.any():
            span = too_close.argmax()
            worst = gaps[:, span].argmin()
            yield (
                f"at {times[span] + offsets[worst, span]:.10g} s, {lower_name} and {upper_name} are "
                f"{gaps[worst, span]:.10g} m apart, less than the clearance of {cell['clearance']:g} m"
            )


def _failure_faults(stations, downs, transfers):
    for name, rows in downs.items():
        if "mtbf" not in stations[name]:
            yield _say(rows[0], "this station never fails")
            continue
        mttr = stations[name]["mttr"]
        repair = _support(mttr if isinstance(mttr, dict) else {"erlang": [mttr, 2]})
        yield from (_say(row, "misfit repair time") for row in rows if not _fits(row.end - row.start, repair))
        yield from (_say(b, "fails while down") for a, b in pairwise(rows) if b.start < a.end - TOLERANCE)
    for row in transfers:
        failures = downs.get(row.station, ())
        begun = bisect_right(failures, row.start - SAME_INSTANT_S, key=attrgetter("start"))
        if begun and row.start < failures[begun - 1].end - TOLERANCE:
            yield _say(row, f"the station is down until {failures[begun - 1].end:.10g} s")


def _time_outside(intervals, start, end):
    """Seconds from start to end that none of the sorted, disjoint intervals covers."""
    seconds = end - start
    index = bisect_right(intervals, start, key=lambda interval: interval[1])
    while index < len(intervals) and intervals[index][0] < end:
        seconds -= min(end, intervals[index][1]) - max(start, intervals[index][0])
        index += 1
    return seconds


def _part_faults(cell, stations, downs, transfers):
    stages = [{station["name"] for station in stage} for stage in layouts.stages(cell)]
    grippers = {gantry["name"]: gantry["grippers"] for gantry in cell["gantries"]}
    least_work = {name: _support(s["time"])[0][0] for name, s in stations.items() if "step" in s}
    held = defaultdict(set)
    stage_of, loaded_by, free_at = {}, {}, {}
    for row in transfers:
        name, part, hand = row.station, row.part, held[row.resource]
        if row.event == "pick":
            if len(hand) >= grippers[row.resource]:
                yield _say(row, f"no free gripper for part {part}")
            hand.add(part)
            if name in stages[0]:
                if part in stage_of:
                    yield _say(row, f"part number {part} is used twice")
                stage_of[part] = 0
            elif name not in loaded_by or loaded_by[name].part != part:
                yield _say(row, f"part {part} is not there")
            else:
                worked = _time_outside(downs.get(name, ()), loaded_by.pop(name).end, row.start)
                if worked < least_work[name] - TOLERANCE:
                    yield _say(row, f"picked early, after {worked:.10g} s of {least_work[name]:g} s of work")
                free_at[name] = row.end
        elif part not in hand:
            yield _say(row, f"the gantry does not hold part {part}")
        else:
            hand.remove(part)
            stage = stage_of[part] = stage_of.get(part, 0) + 1
            if stage >= len(stages) or name not in stages[stage]:
                yield _say(row, f"not the next stop on the route of part {part}")
            if name in least_work:
                if name in loaded_by or row.start < free_at.get(name, 0) - TOLERANCE:
                    yield _say(row, "the machine already holds a part")
                loaded_by[name] = row


def _supply_faults(stations, transfers):
    for name, station in stations.items():
        if "arrivals" not in station:
            continue
        support, average = _support(station["arrivals"]), layouts.mean(station["arrivals"])
        shortest, longest = support[0][0], support[-1][1]
        for count, row in enumerate((row for row in transfers if row.station == name), start=1):
            # A sum of n gaps falls d short of its mean with probability below exp(-d² / (2 n E[gap²])).
            shortfall = math.sqrt(2 * RARITY * count * average * longest)
            if row.start < max(count * shortest, count * average - shortfall) - TOLERANCE:
                yield _say(row, f"faster than the supply: {count} parts cannot have arrived yet")
                break


def _supply_waits(inputs, stations, transfers):
    """The intervals in which the line is empty and every input may still be waiting for its next part."""
    longest = {station["name"]: _support(station.get("arrivals", 0))[-1][1] for station in inputs}
    due = dict(longest)
    in_line, empty_since = 0, 0.0
    for row in transfers:
        role = stations[row.station].get("role")
        if role == "input":
            if not in_line:
                yield empty_since, min(row.start, *due.values())
            in_line += 1
            if row.station in due:
                due[row.station] = row.start + longest[row.station]
        elif role == "output":
            in_line, empty_since = in_line - 1, max(empty_since, row.end)
    if not in_line:
        yield empty_since, min(due.values())


def _stalls(cell, stations, downs, transfers, end):
    limit = STALL_PASSAGES * layouts.lone_passage(cell)
    deliveries = sorted(
        r.end for r in transfers if stations[r.station].get("role") == "output" and r.end < end
    )
    gaps = [(start, stop) for start, stop in pairwise([0.0, *deliveries, end]) if stop - start > limit]
    if not gaps:
        return
    legs = layouts.usable_legs(cell)
    usable = {
        station["name"] for stage in legs for source, _, target in stage for station in (source, target)
    }
    repairs = [(row.start, row.end) for name in usable for row in downs.get(name, ())]
    excused = []
    for start, stop in sorted([*repairs, *_supply_waits([leg[0] for leg in legs[0]], stations, transfers)]):
        if excused and start <= excused[-1][1]:
            excused[-1][1] = max(excused[-1][1], stop)
        elif start < stop:
            excused.append([start, stop])
    for start, stop in gaps:
        if (idle := _time_outside(excused, start, stop)) > limit:
            yield (
                f"stalled: nothing is delivered from {start:.10g} s to {stop:.10g} s. Without waits for "
                f"supply or repair that is {idle:g} s, and the limit is {limit:g} s"
            )
