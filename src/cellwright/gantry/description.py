"""A line in words and tables."""

from collections.abc import Iterable, Iterator

from cellwright.core.distributions import Distribution
from cellwright.core.kind import Fact
from cellwright.core.quantities import format_duration
from cellwright.core.sections import Block, Section, Table, Text
from cellwright.gantry.bound import Bound
from cellwright.gantry.equipment import Equipment, Station
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell, Part


def facts(layout: Layout, bound: Bound) -> list[Fact]:
    passage, unused = layout.lone_passage(), layout.unused_stations()
    off = [station.name for station in layout.cell.stations if not station.is_on]
    carriers = {carry.gantry for carry in layout.carries}
    idle = [gantry.name for index, gantry in enumerate(layout.gantries) if index not in carriers]
    mix = {part.name: share for part, share in zip(layout.parts, layout.shares, strict=True) if part.name}
    return [
        Fact("bottleneck", bound.bottleneck, "Bottleneck", bound.bottleneck),
        Fact("lone_passage_s", passage, "One part alone takes up to", format_duration(passage)),
        Fact("unused_stations", unused, "Stations that no part can pass through", ", ".join(unused)),
        Fact("switched_off", off, "Switched off", ", ".join(off)),
        Fact("unused_gantries", idle, "Gantries with nothing to carry", ", ".join(idle)),
        Fact("mix", mix, "", ""),
        Fact("load_at_bound", dict(bound.loads), "", ""),
    ]


def overview(layout: Layout, bound: Bound) -> Section:
    loads = {name: f"{share:.0%}" for name, share in bound.loads}
    served = [layout.served_by(index) for index in range(len(layout.gantries))]
    loads_meaning = Text(
        "A load is the share of its time that each would need in one ideal flow at the bound."
    )
    stations, gantries = _stations(layout, served, loads), _gantries(layout, served, loads)
    return Section("The line", (_routes(layout), stations, *_extras(layout), gantries, loads_meaning))


def _routes(layout: Layout) -> Block:
    def route(part: Part) -> str:
        first, last = " or ".join(part.input or ["input"]), " or ".join(part.output or ["output"])
        return " > ".join((first, *layout.cell.route_of(part), last))

    if not layout.cell.parts:
        return Text(f"Route: {route(layout.parts[0])}")
    return Table.of(
        {
            "Part type": part.name,
            "Share": _percent(share),
            "In lots of": str(part.batch or ""),
            "Route": route(part),
        }
        for part, share in zip(layout.parts, layout.shares, strict=True)
    )


def _stations(layout: Layout, served: list[list[int]], loads: dict[str, str]) -> Table:
    rows = []
    for number, stop in enumerate(layout.stops):
        station = stop.station
        row = {
            "Station": _stop_name(layout, number),
            "Rail": layout.rail_names[stop.rail] or "",
            "Position": f"{stop.position:g} m",
            "Does": _job(station),
            "Holds": str(station.batch or station.capacity or ""),
            "Mean time": _mean_times(layout, number),
            "Available": _available(station),
            "Served by": ", ".join(
                gantry.name for gantry, own in zip(layout.gantries, served, strict=True) if number in own
            ),
            "Load at bound": loads.get(station.name, loads.get(f"supply at {station.name}", "")),
        }
        if stop.is_exit or not station.is_on:
            row = {
                key: text * (key in ("Station", "Rail", "Position", "Served by")) for key, text in row.items()
            }
            row["Does"] = "conveyor exit" if station.is_on else "switched off"
        rows.append(row)
    return Table.of(rows)


def _gantries(layout: Layout, served: list[list[int]], loads: dict[str, str]) -> Table:
    return Table.of(
        {
            "Gantry": gantry.name,
            "Rail": gantry.rail or "",
            "Grippers": str(gantry.grippers),
            "Fixed roles": f"finished after {' or '.join(gantry.finished_after)}"
            if gantry.finished_after
            else "",
            "Speed": f"{gantry.speed:g} m/s",
            "Available": _available(gantry),
            "Serves": f"{_stop_name(layout, own[0])} to {_stop_name(layout, own[-1])}" if own else "nothing",
            "Load at bound": loads.get(gantry.name, ""),
        }
        for gantry, own in zip(layout.gantries, served, strict=True)
    )


def _stop_name(layout: Layout, number: int) -> str:
    return layout.stations[number].name + " (exit)" * layout.stops[number].is_exit


def _job(station: Station) -> str:
    steps = ", ".join(station.step or ())
    if station.after:
        return f"{station.role} after {', '.join(station.after)}"
    return f"{steps} ({station.role})" if steps and station.role else steps or str(station.role)


def _mean_times(layout: Layout, number: int) -> str:
    """The range over the steps and part types that it takes."""
    means = sorted(visit.time.mean for visit in layout.visits if visit.station == number and visit.time)
    if not means:
        return _mean(layout.stations[number].time or layout.stations[number].arrivals)
    return " to ".join(dict.fromkeys(map(format_duration, (means[0], means[-1]))))


def _available(equipment: Equipment) -> str:
    if not equipment.up_time:
        return ""
    return f"{equipment.share_up:.1%}" + " in operation" * (equipment.failures_on == "operating")


def _extras(layout: Layout) -> list[Table]:
    """Set-ups, samples and scrap have a table of their own, if the line has any."""
    rows = []
    for station in layout.used_stations():
        tool, inspect = station.tool_change, station.inspect
        row = {
            "Changeover": _mean(station.changeover),
            "Tool change": f"{_mean(tool.time)} every {tool.every} parts" if tool else "",
            "Inspected": f"1 in {inspect.every}" if inspect else "",
            "At": " or ".join(inspect.at or ()) if inspect else "",
            "Scrap": _percent(station.scrap) if station.scrap else "",
        }
        if any(row.values()):
            rows.append({"Station": station.name} | row)
    return [Table.of(rows)] if rows else []


def assumptions(cell: GantryCell) -> list[str]:
    stations = [station for station in cell.stations if station.is_on]
    found = [
        *_about_gantries(cell),
        *_about_failures(stations, cell),
        *_about_stations(stations),
        *_about_parts(cell),
    ]
    if off := [station for station in cell.stations if not station.is_on]:
        found.append(f"Switched off, and taking no part: {_names(off)}.")
    if any(station.role == "input" and not station.arrivals for station in stations):
        found.append("An input without arrival times never runs dry.")
    return [*found, "An input's queue has no limit, and an output is never full."]


def _about_gantries(cell: GantryCell) -> Iterator[str]:
    handling = f"A pick takes {_mean(cell.handling.pick)} and a drop {_mean(cell.handling.drop)}"
    if cell.handling.swap:
        handling += f", or {_mean(cell.handling.swap)} together in a swap"
    if any(station.handling for station in cell.stations):
        handling += ", except at stations with their own times"
    yield f"{handling}."
    deciding = "the controller decides in no time"
    if cell.decision_delay:
        deciding = f"stand still for {format_duration(cell.decision_delay)} before each decision"
    yield f"Gantries move from rest to rest, and {deciding}."
    if instant := [gantry for gantry in cell.gantries if gantry.acceleration is None]:
        yield f"No acceleration is given for {_names(instant)}: full speed is reached at once."
    rails = {gantry.rail for gantry in cell.gantries}
    if len(cell.gantries) > len(rails):
        which = "Gantries on one rail" if len(rails) > 1 else "Gantries"
        yield f"{which} keep {cell.clearance:g} m apart, and an idle one gives way."
    if len(rails) > 1:
        yield "Gantries on different rails are never in each other's way."
    if fixed := [gantry for gantry in cell.gantries if gantry.finished_after]:
        yield f"On {_names(fixed)}, one gripper takes only raw parts and the other only finished ones."


def _about_failures(stations: list[Station], cell: GantryCell) -> Iterator[str]:
    failing = [equipment for equipment in (*stations, *cell.gantries) if equipment.up_time]
    operating = [equipment for equipment in failing if equipment.failures_on == "operating"]
    if not failing:
        yield "Nothing ever fails."
        return
    clock = "operating time" if len(operating) == len(failing) else "clock time"
    if 0 < len(operating) < len(failing):
        clock += f", but on operating time at {_names(operating)}"
    yield f"Failures run on {clock}." + " Work pauses, and resumes after the repair." * any(
        station.up_time for station in stations
    )
    if any(gantry.up_time for gantry in cell.gantries):
        yield "A gantry that fails finishes its move, pick or drop, and blocks the rail until it is repaired."
    else:
        yield "Gantries never fail."


def _about_stations(stations: list[Station]) -> Iterator[str]:
    if any(station.role in ("buffer", "conveyor") for station in stations):
        yield "Parts leave a buffer or conveyor in the order that they came."
    if optional := [station for station in stations if station.after]:
        yield f"Parts may skip {_names(optional)} where a gantry reaches past."
    if batching := [station for station in stations if station.is_machine and station.slots > 1]:
        yield f"At {_names(batching)}, parts of one type start together; too few start after a wait."
    if any(station.changeover or station.tool_change for station in stations):
        yield "Changeovers and tool changes happen with the next part inside, and never wait for a person."
    if any(station.inspect for station in stations):
        yield "A machine works on while its sample is inspected, and a good sample rejoins the line."
    if any(station.scrap for station in stations):
        yield "Each part is scrap by its own chance. Scrap is not reworked, and does not count as throughput."


def _about_parts(cell: GantryCell) -> Iterator[str]:
    if len(cell.part_types) > 1:
        yield "Part types enter in a sequence that the controller cannot change, and may overtake later."


def _names(things: Iterable[Equipment]) -> str:
    return ", ".join(thing.name for thing in things)


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def _mean(time: Distribution | None) -> str:
    return format_duration(time.mean) if time else ""
