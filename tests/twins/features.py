"""Which features of real lines a cell puts to use. Stations that no part gets to do not count."""

from itertools import combinations, pairwise

from twins import facts
from twins.flow import flows


def features(cell):
    """By name, whether the cell has it."""
    ways = flows(cell).values()
    names = {stop.station for flow in ways for stop in flow.usable}
    used = [station for station in cell["stations"] if station["name"] in names]
    return _keys(cell, used) | _stations(used) | _ways(cell, ways)


def _keys(cell, used):
    station_keys = (
        "times",
        "batch_wait",
        "changeover",
        "tool_change",
        "availability",
        "failures_on",
        "arrivals",
    )
    found = {
        f"{noun} with {key}": any(key in entry for entry in entries)
        for noun, entries, keys in (
            ("cell", [cell], ("decision_delay", "route", "parts")),
            ("station", used, station_keys),
            ("gantry", cell["gantries"], ("finished_after", "mtbf", "availability", "failures_on")),
            ("type", cell.get("parts", ()), ("route", "times", "share", "batch", "input", "output")),
        )
        for key in keys
    }
    conveyors = [station["name"] for station in used if "exit" in station]
    return found | {
        "switched off": any(station.get("enabled") is False for station in cell["stations"]),
        "conveyor in a reach": any(end in conveyors for g in cell["gantries"] for end in g.get("reach", ())),
        "zero handling": 0 in cell["handling"].values(),
    }


def _stations(used):
    def having(role, key="name"):
        return [station for station in used if station.get("role") == role and key in station]

    found = {
        f"{role} with {key}": having(role, key)
        for role in ("buffer", "conveyor")
        for key in ("after", "step", "time", "mtbf")
    }
    found |= {f"several {role}s": having(role)[1:] for role in ("input", "output")}
    found |= {f"batch of {size}": [s for s in used if s.get("batch") == size] for size in (2, 3)}
    found |= {
        "conveyor between rails": having("conveyor", "exit_rail"),
        "conveyor on one rail": [s for s in having("conveyor") if "exit_rail" not in s],
        "turn-over": having("turnover"),
        "several steps": [s for s in used if len(facts.listed(s.get("step"))) > 1],
        "default batch wait": [s for s in having(None, "batch") if "batch_wait" not in s],
        "named drawer": [s for s in used if "at" in s.get("inspect", ())],
        "any drawer": [s for s in having(None, "inspect") if "at" not in s["inspect"]],
        "drawer with capacity": having("inspection", "capacity"),
        "scrap at a drawer": having("inspection", "scrap"),
        "scrap at a machine": having(None, "scrap"),
        "zero time": [s for s in used if s.get("time") == 0],
    }
    return {name: bool(stations) for name, stations in found.items()}


def _ways(cell, ways):
    carries = [(flow, a, b) for flow in ways for a, targets in flow.usable.items() for b in targets]
    links = [{(a.station, b.station) for f, a, b in carries if f is flow} for flow in ways]
    drawers = {(a.station, b.station) for flow, a, b in carries if flow.role(b) == "inspection"}
    returns = [  # the gantries that bring a part back to a station where it has been
        flow.carriers(a.station, b.station)
        for flow, a, b in carries
        if any(other.station == b.station and other.stage < b.stage for other in flow.usable)
    ]

    def is_stored(flow, stop):
        return "after" in flow.stations[stop.station]

    return {
        "hand-over shelf": any(
            flow.role(b) == "buffer"
            and flow.carriers(a.station, b.station).isdisjoint(flow.carriers(b.station, c.station))
            for flow, a, b in carries
            for c in flow.usable[b]
        ),
        "chain of buffers": any(is_stored(flow, a) and is_stored(flow, b) for flow, a, b in carries),
        "repeated step": any(len(set(flow.part["route"])) < len(flow.part["route"]) for flow in ways),
        "return by single gripper": any(
            {cell["gantries"][n]["grippers"] for n in crew} == {1} for crew in returns
        ),
        "return by several gantries": any(len(crew) > 1 for crew in returns),
        "opposing routes": any(
            (b, a) in other for own, other in combinations(links, 2) for a, b in own if a != b
        ),
        "shared drawer": any(a == b for a, b in pairwise(sorted(drawer for _, drawer in drawers))),
    }
