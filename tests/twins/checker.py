"""Checks a gantry trace against the physics of the line, knowing nothing of the simulator that wrote it."""

import csv
import math
from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise
from operator import attrgetter
from pathlib import Path

from twins import facts
from twins.flow import flows, lone_passage
from twins.gantry_checks import clearance_faults, gantry_faults
from twins.part_checks import Journeys, sequence_faults
from twins.station_checks import station_faults
from twins.trace_rows import (
    ACTIONS,
    RARITY,
    REPORTS,
    SAME_INSTANT_S,
    TOLERANCE,
    fits,
    parse,
    say,
    support,
    time_outside,
)

STALL_PASSAGES = 20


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
    events = [parse(row) for row in rows if row["event"] in (*ACTIONS, *REPORTS, "down")]
    # The sort is stable, so events at one instant stay in the order executed.
    events.sort(key=lambda row: row.end if row.event in REPORTS else row.start)
    stations = {station["name"]: station for station in cell["stations"]}
    if malformed := list(_malformed(cell, stations, events, end)):
        return malformed

    actions, downs = defaultdict(list), defaultdict(list)
    for row in events:
        if row.event not in REPORTS:
            (downs if row.event == "down" else actions)[row.resource].append(row)
    transfers = [row for row in events if row.event in ("pick", "drop")]
    journeys = Journeys(cell, events)
    return [
        *gantry_faults(cell, stations, actions),
        *clearance_faults(cell, actions, end),
        *_failure_faults(cell, downs),
        *_down_faults(cell, downs, actions, transfers),
        *journeys.faults,
        *sequence_faults(cell, stations, transfers),
        *station_faults(stations, downs, events, journeys.stays),
        *_supply_faults(stations, transfers),
        *_stalls(cell, stations, downs, transfers, end),
    ]


def _malformed(cell, stations, events, end):
    gantries = {gantry["name"] for gantry in cell["gantries"]}
    types = {part["name"] for part in facts.part_types(cell)}
    for row in events:
        if not 0 <= row.start <= row.end < math.inf or row.start > end + TOLERANCE:
            yield say(row, f"impossible times: it ends at {row.end} s, and the run at {end} s")
        may_lack_station = row.event in ("place", "move") or (
            row.event == "down" and row.resource in gantries
        )
        if row.station not in stations and (row.station or not may_lack_station):
            yield say(row, "unknown station")
        elif row.event not in ("place", "move") and not stations.get(row.station, {}).get("enabled", True):
            yield say(row, "the station is switched off")
        if row.event in ACTIONS and row.resource not in gantries:
            yield say(row, "unknown gantry")
        if row.event not in ACTIONS and row.station and row.resource != row.station:
            yield say(row, "the resource is not the station")
        if row.event in ACTIONS and not math.isfinite(row.position):
            yield say(row, "no position")
        if row.event in ("pick", "drop", "work") and not row.part:
            yield say(row, "no part number")
        if row.event in ("pick", "drop") and row.type not in types:
            yield say(row, "unknown type")


def _failure_faults(cell, downs):
    for equipment in (*cell["stations"], *cell["gantries"]):
        rows, repair = downs[equipment["name"]], facts.repair_time(equipment)
        for row in rows:
            if repair is None:
                yield say(row, "it never fails")
            elif not fits(row.end - row.start, support(repair)):
                yield say(row, "misfit repair time")
        yield from (say(b, "fails while down") for a, b in pairwise(rows) if b.start < a.end - TOLERANCE)


def _latest(rows, instant):
    """The last of the rows that starts by that instant."""
    begun = bisect_right(rows, instant, key=attrgetter("start"))
    return rows[begun - 1] if begun else None


def _down_faults(cell, downs, actions, transfers):
    for row in transfers:
        failure = _latest(downs[row.station], row.start - SAME_INSTANT_S)
        if failure and row.start < failure.end - TOLERANCE:
            yield say(row, f"the station is down until {failure.end:.10g} s")
    for gantry in cell["gantries"]:
        own = actions[gantry["name"]]
        for failure in downs[gantry["name"]]:
            action = _latest(own, failure.end - TOLERANCE)
            if action and action.end > failure.start + TOLERANCE:
                yield say(action, f"the gantry is down from {failure.start:.10g} s to {failure.end:.10g} s")
            elif (
                action and gantry.get("failures_on") == "operating" and action.end < failure.start - TOLERANCE
            ):
                yield say(failure, "it fails while it is not operating")


def _supply_faults(stations, transfers):
    for name, station in stations.items():
        if "arrivals" not in station:
            continue
        gaps, average = support(station["arrivals"]), facts.mean(station["arrivals"])
        shortest, longest = gaps[0][0], gaps[-1][1]
        for count, row in enumerate((row for row in transfers if row.station == name), start=1):
            # A sum of n gaps falls d short of its mean with probability below exp(-d² / (2 n E[gap²])).
            shortfall = math.sqrt(2 * RARITY * count * average * longest)
            if row.start < max(count * shortest, count * average - shortfall) - TOLERANCE:
                yield say(row, f"faster than the supply: {count} parts cannot have arrived yet")
                break


def _supply_waits(cell, stations, transfers):
    """The intervals in which the line is empty and every input for the type due may still be waiting."""
    suppliers = {
        name: [stop.station for stop in flow.inputs if stop in flow.usable]
        for name, flow in flows(cell).items()
    }
    longest = {name: support(station.get("arrivals", 0))[-1][1] for name, station in stations.items()}
    due, plan = dict(longest), facts.planned_types(cell)
    in_line, empty_since = 0, 0.0

    def supplied():
        return min((due[name] for name in suppliers[next(plan)]), default=0.0)

    for row in transfers:
        role = stations[row.station].get("role")
        if role == "input":
            latest_arrival = supplied()
            if not in_line:
                yield empty_since, min(row.start, latest_arrival)
            in_line += 1
            due[row.station] = row.start + longest[row.station]
        elif role in facts.EXITS:
            in_line, empty_since = in_line - 1, max(empty_since, row.end)
    if not in_line:
        yield empty_since, supplied()


def _stalls(cell, stations, downs, transfers, end):
    limit = STALL_PASSAGES * lone_passage(cell)
    deliveries = sorted(
        r.end for r in transfers if stations[r.station].get("role") in facts.EXITS and r.end < end
    )
    gaps = [(start, stop) for start, stop in pairwise([0.0, *deliveries, end]) if stop - start > limit]
    if not gaps:
        return
    needed = {stop.station for flow in flows(cell).values() for stop in flow.usable}
    needed |= {gantry["name"] for gantry in cell["gantries"]}
    repairs = [(row.start, row.end) for name in needed for row in downs[name]]
    excused = []
    for start, stop in sorted([*repairs, *_supply_waits(cell, stations, transfers)]):
        if excused and start <= excused[-1][1]:
            excused[-1][1] = max(excused[-1][1], stop)
        elif start < stop:
            excused.append([start, stop])
    for start, stop in gaps:
        if (idle := time_outside(excused, start, stop)) > limit:
            yield (
                f"stalled: nothing is delivered from {start:.10g} s to {stop:.10g} s. Without waits for "
                f"supply or repair that is {idle:g} s, and the limit is {limit:g} s"
            )
