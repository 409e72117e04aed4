"""The checker's rules for gantries: one action at a time, its duration, reach and clearance."""

from itertools import pairwise

import numpy as np

from twins import facts
from twins.trace_rows import SAME_INSTANT_S, TOLERANCE, fits, say, support


def gantry_faults(cell, stations, actions):
    delay = cell.get("decision_delay", 0)
    starts = facts.start_places(cell)
    for gantry, reach, here in zip(cell["gantries"], facts.reaches(cell), starts, strict=True):
        rows, rail = actions[gantry["name"]], gantry.get("rail")
        if not rows or rows[0].event != "place" or rows[0].end != 0:
            yield f"{gantry['name']} is not placed at time 0"
            continue
        if abs(rows[0].position - here) > TOLERANCE:
            yield say(rows[0], f"wrong start place, which should be {here:g} m")
        here = rows[0].position
        has_neighbour = len(facts.crews(cell)[rail]) > 1
        for previous, row in pairwise(rows):
            # A gantry that is pushed aside on its way goes on without a new decision.
            may_resume = has_neighbour and previous.event == row.event == "move"
            pause = row.start - previous.end
            if pause < -TOLERANCE:
                yield say(row, f"two actions at once: its {previous.event} lasts until {previous.end:.10g} s")
            elif pause < delay - TOLERANCE and not may_resume:
                yield say(row, f"it stood still for {pause:.10g} s, less than the delay of {delay:g} s")
            station = stations.get(row.station)
            if station and all(
                abs(row.position - p) > TOLERANCE for p in facts.positions_on(rail, [station])
            ):
                yield say(row, f"{row.position:.10g} m is not the station's position on this rail")
            if row.event == "place":
                yield say(row, "placed a second time")
            elif row.event == "move":
                yield from _move_faults(gantry, reach, here, row)
                here = row.position
            else:
                due_rail, due = facts.place_of(station, row.event)
                if rail != due_rail or max(abs(here - due), abs(row.position - due)) > TOLERANCE:
                    yield say(row, f"the gantry is not at the station's place for that but at {here:.10g} m")
                at_once = pause <= delay + SAME_INSTANT_S and "exit" not in station
                yield from _handling_faults(facts.handling(cell, station), previous, row, at_once)


def _move_faults(gantry, reach, origin, row):
    distance = abs(row.position - origin)
    due = facts.move_time(gantry, distance)
    if distance < 1e-12:
        yield say(row, "a move of no length")
    elif abs(row.end - row.start - due) > TOLERANCE:
        yield say(row, f"the move takes {row.end - row.start:.10g} s, but {distance:g} m take {due:.10g} s")
    if not reach[0] - TOLERANCE <= row.position <= reach[1] + TOLERANCE:
        yield say(row, f"out of reach, which is {reach[0]:g} m to {reach[1]:g} m")


def _handling_faults(handling, previous, row, at_once):
    action, allowed = row.event, support(handling[row.event])
    follows_pick = (previous.event, previous.station, row.event) == ("pick", row.station, "drop")
    if follows_pick and at_once and "swap" in handling:
        picking = previous.end - previous.start
        action = "swap"
        allowed = [(max(0, low - picking), max(0, high - picking)) for low, high in support(handling["swap"])]
    if not fits(row.end - row.start, allowed):
        yield say(row, f"{row.end - row.start:.10g} s does not fit the {action} time, which allows {allowed}")


def _trajectory(gantry, rows):
    """Pieces of constant acceleration, as the arrays (start time, position, velocity, acceleration)."""
    here = rows[0].position
    pieces = [(0.0, here, 0.0, 0.0)]
    for row in rows:
        if row.event != "move":
            continue
        ramp, cruise = facts.ramp_and_cruise(gantry, abs(row.position - here))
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


def clearance_faults(cell, actions, end):
    for crew in facts.crews(cell).values():
        gantries = (cell["gantries"][index] for index in crew)
        paths = [(g["name"], _trajectory(g, actions[g["name"]])) for g in gantries if actions[g["name"]]]
        yield from _rail_faults(cell, paths, end)


def _rail_faults(cell, paths, end):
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
