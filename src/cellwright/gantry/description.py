"""A line in words and tables."""

from cellwright.core.distributions import Distribution
from cellwright.core.kind import Fact
from cellwright.core.quantities import format_duration
from cellwright.core.sections import Section, Table, Text
from cellwright.gantry.bound import Bound
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell


def facts(layout: Layout, bound: Bound) -> list[Fact]:
    passage, unused = layout.lone_passage(), layout.unused_stations()
    idle = [gantry.name for index, gantry in enumerate(layout.gantries) if not layout.served_by(index)]
    return [
        Fact("bottleneck", bound.bottleneck, "Bottleneck", bound.bottleneck),
        Fact("lone_passage_s", passage, "One part alone takes up to", format_duration(passage)),
        Fact("unused_stations", unused, "Stations that no part can pass through", ", ".join(unused)),
        Fact("unused_gantries", idle, "Gantries with nothing to carry", ", ".join(idle)),
        Fact("load_at_bound", dict(bound.loads), "", ""),
    ]


def overview(layout: Layout, bound: Bound) -> Section:
    loads = {name: f"{share:.0%}" for name, share in bound.loads}
    served = [layout.served_by(index) for index in range(len(layout.gantries))]
    stations = Table(
        ("Station", "Position", "Does", "Mean time", "Available", "Served by", "Load at bound"),
        tuple(
            (
                station.name,
                f"{station.position:g} m",
                station.step or str(station.role),
                _mean(station.time or station.arrivals),
                f"{station.availability:.1%}" if station.mtbf else "",
                ", ".join(g.name for g, own in zip(layout.gantries, served, strict=True) if index in own),
                loads.get(station.name, loads.get(f"supply at {station.name}", "")),
            )
            for index, station in enumerate(layout.stations)
        ),
    )
    gantries = Table(
        ("Gantry", "Grippers", "Speed", "Serves", "Load at bound"),
        tuple(
            (
                gantry.name,
                str(gantry.grippers),
                f"{gantry.speed:g} m/s",
                f"{layout.stations[own[0]].name} to {layout.stations[own[-1]].name}" if own else "nothing",
                loads.get(gantry.name, ""),
            )
            for gantry, own in zip(layout.gantries, served, strict=True)
        ),
    )
    route = Text(f"Route: {' > '.join(('input', *layout.cell.route, 'output'))}")
    loads_meaning = Text(
        "A load is the share of its time that each would need in one ideal flow at the bound."
    )
    return Section("The line", (route, stations, gantries, loads_meaning))


def assumptions(cell: GantryCell) -> list[str]:
    handling = f"A pick takes {_mean(cell.handling.pick)} and a drop {_mean(cell.handling.drop)}"
    if cell.handling.swap:
        handling += f", or {_mean(cell.handling.swap)} together in a swap"
    if any(station.handling for station in cell.stations):
        handling += ", except at stations with their own times"
    found = [f"{handling}.", "Gantries move from rest to rest, and the controller decides in no time."]
    if instant := [gantry.name for gantry in cell.gantries if gantry.acceleration is None]:
        found.append(f"No acceleration is given for {', '.join(instant)}: full speed is reached at once.")
    if len(cell.gantries) > 1:
        found.append(f"Gantries keep {cell.clearance:g} m apart, and an idle one gives way.")
    if any(station.mtbf for station in cell.stations):
        found.append("Failures run on clock time. Work pauses, and resumes after the repair.")
    else:
        found.append("Nothing ever fails.")
    if any(station.role == "input" and not station.arrivals for station in cell.stations):
        found.append("An input without arrival times never runs dry.")
    return [*found, "An input's queue has no limit, and an output is never full."]


def _mean(time: Distribution | None) -> str:
    return format_duration(time.mean) if time else ""
