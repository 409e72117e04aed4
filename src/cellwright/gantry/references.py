"""Checks that the parts of a cell file fit each other."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from cellwright.core.cell import FileModel
from cellwright.core.distributions import MAX_SAMPLES, Distribution
from cellwright.core.errors import InputError, KeyPath, Problem, fixed_word, suggest
from cellwright.gantry.equipment import Handling
from cellwright.gantry.limits import MAX_HANDS, MAX_SLOTS, MAX_STATIONS

if TYPE_CHECKING:
    from cellwright.gantry.model import GantryCell

LEAST_CLEARANCE_M = 1e-6


def problems(cell: "GantryCell") -> Iterator[Problem]:
    if cell.route is None and any(part.route is None for part in cell.part_types):
        yield Problem("route is missing", "Add the key route with the steps in order")
        return
    for check in (_names, _steps, _routes, _parts, _exits, _rails, _priorities, _swaps, _sizes):
        yield from check(cell)


def times_in(block: object) -> Iterator[Distribution]:
    """Every time in a part of a cell, however deep."""
    if isinstance(block, Distribution):
        yield block
    elif isinstance(block, FileModel | dict | tuple):
        for inner in block if isinstance(block, tuple) else dict(block).values():
            yield from times_in(inner)


def _unknown(
    names: Iterable[str] | None, known: Collection[str], noun: str, at: KeyPath
) -> Iterator[Problem]:
    for name in names or ():
        if name not in known:
            yield Problem(f"there is no such {noun}", suggest(name, known) if known else "Add one", at, name)


def _all_steps(cell: "GantryCell") -> list[str]:
    return list(dict.fromkeys(step for part in cell.part_types for step in cell.route_of(part)))


def _with_role(cell: "GantryCell", role: str) -> list[str]:
    return [station.name for station in cell.stations if station.role == role]


def _names(cell: "GantryCell") -> Iterator[Problem]:
    for keys, things in ((("stations", "gantries"), "station and gantry"), (("parts",), "part type")):
        taken = set()
        for key in keys:
            for index, entry in enumerate(getattr(cell, key) or ()):
                if entry.name in taken:
                    fix = f"Give every {things} its own name"
                    yield Problem("this name is used twice", fix, (key, index, "name"), entry.name)
                taken.add(entry.name)


def _steps(cell: "GantryCell") -> Iterator[Problem]:
    steps = _all_steps(cell)
    for index, station in enumerate(cell.stations):
        for step in station.step or ():
            if step not in steps and step not in (cell.route or ()):
                fix = "Add it to the route" + (f", or correct it. {suggest(step, steps)}" if steps else "")
                yield Problem("the route lacks this step", fix, ("stations", index, "step"), step)
        after = [step for step in station.after or () if fixed_word(step) != "input"]
        yield from _unknown(after, [*steps, "input"], "step", ("stations", index, "after"))
        routed = ((part, step) for part in cell.part_types for step in cell.route_of(part))
        if station.is_machine and any(
            s in (station.step or ()) and not p.time_at(station, s) for p, s in routed
        ):
            yield Problem(
                "time is missing", "Add the time for one part, such as time: 20 s", ("stations", index)
            )
    for index, gantry in enumerate(cell.gantries):
        yield from _unknown(gantry.finished_after, steps, "step", ("gantries", index, "finished_after"))


def _routes(cell: "GantryCell") -> Iterator[Problem]:
    routes: dict[KeyPath, tuple[str, ...] | None] = {("route",): cell.route}
    routes |= {("parts", index, "route"): part.route for index, part in enumerate(cell.parts or ())}
    for at, route in routes.items():
        for index, step in enumerate(route or ()):
            doers = [station for station in cell.stations if step in (station.step or ())]
            if not doers:
                fix = f"Add a station with step: {step}, or take it out of the route"
                yield Problem("no station does this step", fix, (*at, index), step)
            elif not any(station.is_on for station in doers):
                yield Problem("every station of this step is switched off", "Enable one", (*at, index), step)


def _all_off(cell: "GantryCell", names: tuple[str, ...] | None, at: KeyPath) -> Iterator[Problem]:
    if names and {station.name for station in cell.stations if not station.is_on} >= set(names):
        yield Problem("every station named here is switched off", "Enable one", at, names)


def _parts(cell: "GantryCell") -> Iterator[Problem]:
    shares = [part.share for part in cell.part_types if part.share]
    if shares and min(shares) < 1 and max(shares) >= 5:
        fix = "Write all as percentages, or all as whole numbers"
        yield Problem("the shares seem to mix percentages and counts", fix, ("parts",), shares)
    for index, part in enumerate(cell.parts or ()):
        route = cell.route_of(part)
        doers = [station.name for station in cell.stations if set(station.step or ()) & set(route)]
        yield from _unknown(
            part.times, [*route, *doers], "step or station on its route", ("parts", index, "times")
        )
        for role, names in (("input", part.input), ("output", part.output)):
            yield from _unknown(names, _with_role(cell, role), role, ("parts", index, role))
            yield from _all_off(cell, names, ("parts", index, role))
        if part.share is None and any(other.share for other in cell.part_types):
            yield Problem("share is missing", "Give every part type a share, or none", ("parts", index))


def _exits(cell: "GantryCell") -> Iterator[Problem]:
    roles = {station.role for station in cell.stations if station.is_on}
    for role in ("input", "output"):
        if role not in roles:
            yield Problem(f"there is no {role}", f"Add a station with role: {role}", ("stations",))
    for index, station in enumerate(cell.stations):
        for key, role in (("scrap", "scrap"), ("inspect", "inspection")):
            if station.is_on and getattr(station, key) and role not in roles:
                yield Problem(
                    "its parts have nowhere to go",
                    f"Add a station with role: {role}",
                    ("stations", index, key),
                )
        if station.inspect:
            at = ("stations", index, "inspect", "at")
            yield from _all_off(cell, station.inspect.at if station.is_on else None, at)
            yield from _unknown(station.inspect.at, _with_role(cell, "inspection"), "inspection station", at)


def _rails(cell: "GantryCell") -> Iterator[Problem]:
    fix = "Give the least distance between two gantries, such as clearance: 1 m"
    crews = Counter(gantry.rail for gantry in cell.gantries)
    if not crews:
        yield Problem("there is no gantry", "Add {name: g1, grippers: 1, speed: 2 m/s}", ("gantries",))
        return
    if cell.clearance is None and max(crews.values()) > 1:
        yield Problem("several gantries need a clearance", fix, ("gantries",))
    if cell.clearance is not None and cell.clearance < LEAST_CLEARANCE_M:
        yield Problem("it must be more than zero", fix, ("clearance",), f"{cell.clearance:g} m")
    named = [rail for rail in crews if rail]
    for index, station in enumerate(cell.stations):
        if station.rail is None and None not in crews:
            yield Problem("rail is missing", f"Add it. {suggest('', named)}", ("stations", index))
        for key in ("rail", "exit_rail"):
            yield from _unknown(
                filter(None, [getattr(station, key)]), named, "rail with a gantry", ("stations", index, key)
            )
    for index, gantry in enumerate(cell.gantries):
        for side, end in enumerate(gantry.reach or ()):
            try:
                cell.places_of(end, gantry)
            except InputError as error:
                yield error.problems[0].under(("gantries", index, "reach", side))


def _priorities(cell: "GantryCell") -> Iterator[Problem]:
    places = [*(station.name for station in cell.stations), *_all_steps(cell)]
    for index, row in enumerate(cell.priorities or ()):
        yield from _unknown(row.at, places, "station or step", ("priorities", index, "at"))
        yield from _unknown(
            row.gantry, [g.name for g in cell.gantries], "gantry", ("priorities", index, "gantry")
        )


def _swaps(cell: "GantryCell") -> Iterator[Problem]:
    handlings: dict[KeyPath, Handling] = {("handling", "swap"): cell.handling}
    for index, station in enumerate(cell.stations):
        if station.slots and station.handling and station.role != "conveyor":
            handlings["stations", index, "handling"] = cell.handling_at(station)
    for at, handling in handlings.items():
        if handling.swap and handling.swap.mean < handling.pick.mean - 1e-9:
            yield Problem(
                f"a swap of {handling.swap.mean:g} s is shorter than a pick of {handling.pick.mean:g} s",
                "Give swap as the total for the pick and the drop together",
                at,
            )


def _sizes(cell: "GantryCell") -> Iterator[Problem]:
    samples = sum(len(time.parameters) for time in set(times_in(cell)) if time.shape == "samples")
    stops = sum(1 + (station.exit is not None) for station in cell.stations)
    hands = sum(1 + bool(gantry.finished_after) for gantry in cell.gantries)
    for count, limit, things, fix in (
        (samples, MAX_SAMPLES, "samples in all", "Keep fewer, or use a distribution"),
        (stops, MAX_STATIONS, "stations, with conveyors counted twice", "Split the line"),
        (hands, MAX_HANDS, "gantries, with those of fixed roles counted twice", "Split the line"),
        (sum(s.slots for s in cell.stations), MAX_SLOTS, "places for parts", "Reduce a capacity"),
    ):
        if count > limit:
            yield Problem(f"the cell has {count:,} {things}, and the limit is {limit:,}", fix, ("stations",))
