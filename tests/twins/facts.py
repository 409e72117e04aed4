"""What follows directly from a gantry cell given as plain data, in seconds and metres."""

import math
from fractions import Fraction

ROUNDING_M = 1e-9
EXITS = ("output", "scrap")


def listed(names):
    """A key that takes one name or a list, as a list."""
    return [names] if isinstance(names, str) else list(names or ())


def mean(time):
    match time:
        case {"uniform": values} | {"triangular": values} | {"samples": values}:
            return sum(values) / len(values)
        case {"exponential": average} | {"erlang": [average, _]} | {"lognormal": [average, _]}:
            return average
    return float(time)


def handling(cell, station):
    return cell["handling"] | station.get("handling", {})


def is_machine(station):
    return station.get("role") in (None, "turnover")


def part_types(cell):
    """Each with its route. A cell that lists none has one without a name."""
    return [{"route": cell.get("route")} | part for part in cell.get("parts", [{"name": ""}])]


def planned_types(cell):
    """The names of the types in the order that they enter, without end."""
    parts = part_types(cell)
    lots = [part.get("batch", 1) for part in parts]
    shares = [Fraction(str(part.get("share", lot))) for part, lot in zip(parts, lots, strict=True)]
    entered = [0] * len(parts)
    while True:
        due = min(range(len(parts)), key=lambda n: (entered[n] + Fraction(lots[n], 2)) / shares[n])
        entered[due] += lots[due]
        yield from [parts[due]["name"]] * lots[due]


def work_time(part, stage, station):
    """At a station that the part leaves with `stage` steps done."""
    if "step" not in station:
        return station.get("time", 0)
    step, own = part["route"][stage - 1], part.get("times", {})
    times = own.get(station["name"]), own.get(step), station.get("times", {}).get(step), station.get("time")
    return next((time for time in times if time is not None), 0)


def batch_wait(station, time):
    return station.get("batch_wait", mean(time)) if station.get("batch", 1) > 1 else 0.0


def repair_time(equipment):
    """None if it never fails."""
    availability = equipment.get("availability")
    if availability == 1 or not equipment.keys() & {"mtbf", "mttr"}:
        return None
    time = equipment["mttr"] if "mttr" in equipment else mean(equipment["mtbf"]) * (1 / availability - 1)
    return time if isinstance(time, dict) else {"erlang": [time, 2]}


def ramp_and_cruise(gantry, distance):
    """Seconds spent speeding up (braking takes as long) and at full speed, from rest to rest."""
    speed, acceleration = gantry["speed"], gantry.get("acceleration")
    if acceleration is None:
        return 0.0, distance / speed
    if distance < speed**2 / acceleration:
        return math.sqrt(distance / acceleration), 0.0
    return speed / acceleration, distance / speed - speed / acceleration


def move_time(gantry, distance):
    ramp, cruise = ramp_and_cruise(gantry, distance)
    return 2 * ramp + cruise


def place_of(station, action):
    """The (rail, position) of a pick or a drop."""
    if action == "pick" and "exit" in station:
        return station.get("exit_rail", station.get("rail")), station["exit"]
    return station.get("rail"), station["position"]


def positions_on(rail, stations):
    """Those of the stations, and of conveyors' exits."""
    places = (place_of(station, action) for station in stations for action in ("drop", "pick"))
    return [position for own, position in places if own == rail]


def crews(cell):
    """By rail, the indices of its gantries in order."""
    found = {}
    for index, gantry in enumerate(cell["gantries"]):
        found.setdefault(gantry.get("rail"), []).append(index)
    return found


def reaches(cell):
    """Each gantry's (low, high), narrowed by the room that its neighbours need."""
    found = {}
    for crew in crews(cell).values():
        stated = [_stated_reach(cell, cell["gantries"][index]) for index in crew]
        found.update(zip(crew, narrowed(stated, cell.get("clearance", 0)), strict=True))
    return [found[index] for index in sorted(found)]


def _stated_reach(cell, gantry):
    firsts, seconds = (
        positions_on(gantry.get("rail"), [s for s in cell["stations"] if s["name"] == limit]) or [limit]
        for limit in gantry.get("reach", (-math.inf, math.inf))
    )
    return min((sorted((a, b)) for a in firsts for b in seconds), key=lambda ends: ends[1] - ends[0])


def narrowed(stated, clearance):
    lows, highs = (list(limits) for limits in zip(*stated, strict=True))
    for index in range(1, len(stated)):
        lows[index] = max(lows[index], lows[index - 1] + clearance)
        highs[-index - 1] = min(highs[-index - 1], highs[-index] - clearance)
    return list(zip(lows, highs, strict=True))


def within(reach, position):
    return reach[0] - ROUNDING_M <= position <= reach[1] + ROUNDING_M


def start_places(cell):
    places, floors = [], {}
    for gantry, (low, high) in zip(cell["gantries"], reaches(cell), strict=True):
        rail = gantry.get("rail")
        floor = floors.get(rail, min(positions_on(rail, cell["stations"])))
        places.append(min(max(low, floor), high))
        floors[rail] = places[-1] + cell.get("clearance", 0)
    return places
