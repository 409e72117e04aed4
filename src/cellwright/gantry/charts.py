"""The report's sections about one traced run of a gantry line."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from cellwright.core.outcome import Horizon
from cellwright.core.quantities import format_duration
from cellwright.core.sections import Block, Replay, Scene, Section, Shares, State, Table, Text, TimeDistance
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import Station
from cellwright.gantry.scene import scenes
from cellwright.gantry.time_use import (
    DOWN,
    EMPTY,
    FINISHED,
    GANTRY_STATES,
    MACHINE_STATES,
    PARTLY_LOADED,
    SERVED,
    SETTING_UP,
    STANDING,
    WORKING,
    Timeline,
    TimeUse,
)
from cellwright.gantry.trace import TraceRow

_ONLY_IF_MET = (
    SETTING_UP,
    PARTLY_LOADED,
    DOWN,
)  # many lines never are in these, and their legends stay short
_STORES = {"buffer": "Buffer", "conveyor": "Conveyor", "inspection": "Inspection"}


def sections(layout: Layout, rows: Sequence[TraceRow], horizon: Horizon) -> list[Section]:
    use = TimeUse(rows)
    shown = scenes(layout, rows, use, horizon)
    return [_where_time_goes(layout, use, horizon), _replays(shown), _time_distance_charts(shown)]


def _replays(shown: list[Scene]) -> Section:
    first = shown[0]
    length, start = (format_duration(round(time, 1)) for time in (first.end - first.start, first.start))
    text = f"The replay shows {length} of the same run, starting {start} into it."
    if len(shown) > 1:
        text += " All rails keep the same time, and the counts are those of the whole line."
    replays = (Replay(scene, _shown_in(scene, MACHINE_STATES)) for scene in shown)
    return Section("Replay", (Text(text), *replays))


def _time_distance_charts(shown: list[Scene]) -> Section:
    text = (
        "Each line is a gantry: sloped while it moves, level while it stands or handles a part. "
        "The bands show what each station does. Drag the strip below a chart to see more."
    )
    charts = (TimeDistance(scene, _shown_in(scene, (WORKING, SETTING_UP, DOWN))) for scene in shown)
    return Section("Time-distance chart", (Text(text), *charts))


def _shown_in(scene: Scene, states: Iterable[State]) -> tuple[State, ...]:
    met = {spell.state for place in scene.places for spell in place.spells}
    met |= {spell.state for mover in scene.movers for spell in mover.failures}
    return tuple(state for state in states if state in met or state not in _ONLY_IF_MET)


def _where_time_goes(layout: Layout, use: TimeUse, horizon: Horizon) -> Section:
    stations = [stop.station for stop in layout.stops if not stop.is_exit]
    running = [station for station in stations if station.is_on]
    gantries = _shares(
        "Gantries", GANTRY_STATES, {g.name: use.gantry(g.name) for g in layout.gantries}, horizon
    )
    timelines = {s.name: use.machine(s.name, s.slots) for s in running if s.is_machine}
    machines = _shares("Machines", MACHINE_STATES, timelines, horizon)
    sentences = [_busiest_gantry(gantries, horizon)]
    if machines.rows:
        sentences.append(_busiest_machine(machines))
    if off := [station.name for station in stations if not station.is_on]:
        sentences.append(f"Switched off: {', '.join(off)}.")
    blocks: list[Block] = [
        Text(" ".join(sentences)),
        *(table for table in (gantries, machines) if table.rows),
    ]
    if stores := [station for station in running if station.role in _STORES]:
        header = ("Station", "Role", "Places", "Mean fill", "Time full", "Time empty")
        blocks.append(Table(header, tuple(_fill(station, use, horizon) for station in stores)))
    return Section("Where the time goes", tuple(blocks))


def _shares(
    title: str, states: tuple[State, ...], timelines: Mapping[str, Timeline], horizon: Horizon
) -> Shares:
    rows = {
        name: timeline.shares(states, horizon.warmup, horizon.end) for name, timeline in timelines.items()
    }
    kept = [
        index
        for index, state in enumerate(states)
        if state not in _ONLY_IF_MET or any(shares[index] for shares in rows.values())
    ]
    kept_rows = tuple((name, tuple(shares[index] for index in kept)) for name, shares in rows.items())
    return Shares(title, tuple(states[index] for index in kept), kept_rows)


def _fill(station: Station, use: TimeUse, horizon: Horizon) -> tuple[str, ...]:
    shares = use.fill(station.name, horizon.warmup, horizon.end)
    mean = sum(count * share for count, share in shares.items())
    return (
        station.name,
        _STORES[station.role or ""],
        str(station.slots),
        f"{mean:.1f} ({mean / station.slots:.0%})",
        f"{shares.get(station.slots, 0):.0%}",
        f"{shares.get(0, 0):.0%}",
    )


def _busiest_gantry(gantries: Shares, horizon: Horizon) -> str:
    name, share = _least(gantries, (STANDING, DOWN))
    subject = f"the busiest gantry, {name}," if len(gantries.rows) > 1 else f"gantry {name}"
    down = f", and is down for {_percentage(share[DOWN])}" if share[DOWN] else ""
    return (
        f"In one run of {format_duration(horizon.duration)}, {subject} moves or handles parts "
        f"{1 - share[STANDING] - share[DOWN]:.0%} of the time{down}."
    )


def _busiest_machine(machines: Shares) -> str:
    waiting = (FINISHED, PARTLY_LOADED, EMPTY)
    name, share = _least(machines, (*waiting, DOWN))
    subject = f"The busiest machine, {name}," if len(machines.rows) > 1 else f"Machine {name}"
    stopped = "".join(
        f"{words} for {_percentage(share[state])}, "
        for state, words in ((SETTING_UP, "is being set up"), (DOWN, "is down"))
        if share[state]
    )
    return (
        f"{subject} works {share[WORKING]:.0%} of the time, is being loaded or unloaded for "
        f"{share[SERVED]:.0%}, {stopped}and waits for a gantry or a part for "
        f"{sum(share[state] for state in waiting):.0%}."
    )


def _percentage(share: float) -> str:
    return f"{share:.0%}" if share > 0.005 else "under 1%"


def _least(table: Shares, states: tuple[State, ...]) -> tuple[str, dict[State, float]]:
    """The resource that spends the least time in these states, and all of its shares."""
    rows = ((name, defaultdict(float, zip(table.states, shares, strict=True))) for name, shares in table.rows)
    return min(rows, key=lambda row: sum(row[1][state] for state in states))
