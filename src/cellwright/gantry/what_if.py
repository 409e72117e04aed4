"""The improvements that an engineer would think of first, to find out which of them pays."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import count

from cellwright.core.changes import scaled
from cellwright.gantry.changes import LANGUAGE
from cellwright.gantry.draft import Chosen, Draft
from cellwright.gantry.equipment import Station
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell
from cellwright.gantry.retiming import retime
from cellwright.gantry.variations import Recipe

MOST_STEPS, MOST_GANTRIES = 10, 6  # tried one by one, the busiest first: each costs a bound and its runs


def what_ifs(layout: Layout, loads: Mapping[str, float]) -> dict[str, GantryCell]:
    """`loads` are the shares of their time that stations and gantries need at the bound."""
    return LANGUAGE.those_that_apply(
        layout.cell, dict((*_gantries(layout, loads), *_steps(layout, loads), *_whole_line(layout)))
    )


def _gantries(layout: Layout, loads: Mapping[str, float]) -> Iterator[tuple[str, Recipe]]:
    used = [gantry for index, gantry in enumerate(layout.gantries) if layout.served_by(index)]
    busiest = sorted(used, key=lambda gantry: -loads.get(gantry.name, 0.0))[:MOST_GANTRIES]
    for gantry in busiest:
        yield f"Gantry {gantry.name} 20% faster", [{"scale": "speed", "of": gantry.name, "by": 1.2}]
        yield f"H grippers on {gantry.name}", [{"set": "grippers", "of": gantry.name, "to": 2}]
    yield "All gantries 20% faster", [{"scale": "speed", "by": 1.2}]
    yield "All gantries accelerate 50% harder", [{"scale": "acceleration", "by": 1.5}]
    yield "H grippers on all gantries", [{"set": "grippers", "to": 2}]
    yield "No fixed gripper roles", [{"set": "finished_after", "to": "none"}]


def _steps(layout: Layout, loads: Mapping[str, float]) -> Iterator[tuple[str, Recipe]]:
    doers: dict[str, list[Station]] = {}
    for station in layout.used_stations():
        for step in station.step or ():
            doers.setdefault(step, []).append(station)
    busiest = sorted(doers, key=lambda step: -max(loads.get(station.name, 0.0) for station in doers[step]))
    taken = {chosen.entry["name"] for chosen in Draft(layout.cell).everything()} | doers.keys()
    name = next(name for number in count(1) if (name := f"New {number}") not in taken)
    for step in busiest[:MOST_STEPS]:
        yield f"Step {step} 10% shorter", [partial(_shorten, step)]
        if machines := [station for station in doers[step] if station.is_machine]:
            twin = machines[len(machines) // 2]
            added = {"add": name, "like": twin.name, "position": twin.position}
            yield f"One more machine for {step}, opposite {twin.name}", [added]


def _shorten(step: str, draft: Draft) -> None:
    """Not by name, which a station may share with the step."""
    doers = [Chosen("stations", station, step) for station in draft.stations]
    retime(draft, doers, lambda time: time and scaled(time, 0.9))


def _whole_line(layout: Layout) -> Iterator[tuple[str, Recipe]]:
    yield "Handling 20% shorter", [{"scale": "handling", "by": 0.8}]
    yield "All machine times 10% shorter", [{"scale": "time", "of": "machines", "by": 0.9}]
    yield "Failures half as often", [{"scale": "failure_rate", "by": 0.5}]
    yield "Repairs half as long", [{"scale": "mttr", "by": 0.5}]
    yield "Changeovers half as long", [{"scale": "changeover", "by": 0.5}]
    yield "Tool changes half as long", [{"scale": "tool_change.time", "by": 0.5}]
    yield "Inspections half as often", [{"scale": "inspect.every", "by": 2}]
    yield "Half the scrap", [{"scale": "scrap", "by": 0.5}]
    yield "Buffers twice as large", [{"scale": "capacity", "of": "buffers", "by": 2}]
    yield "Conveyors hold 50% more", [{"scale": "capacity", "of": "conveyors", "by": 1.5}]
    yield "Unlimited supply", [{"set": "arrivals", "to": "none"}]
    if layout.delay:
        yield "No decision delay", [{"set": "decision_delay", "to": "none"}]
