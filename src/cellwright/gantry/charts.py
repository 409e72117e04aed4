"""The report's sections about one traced run of a gantry line."""

from collections.abc import Callable, Iterable, Sequence

from cellwright.core.outcome import Horizon
from cellwright.core.quantities import format_duration
from cellwright.core.sections import Replay, Section, Shares, State, Text, TimeDistance
from cellwright.gantry.layout import Layout
from cellwright.gantry.scene import scene
from cellwright.gantry.time_use import (
    DOWN,
    EMPTY,
    FINISHED,
    GANTRY_STATES,
    MACHINE_STATES,
    SERVED,
    STANDING,
    WORKING,
    Timeline,
    TimeUse,
)
from cellwright.gantry.trace import TraceRow


def sections(layout: Layout, rows: Sequence[TraceRow], horizon: Horizon) -> list[Section]:
    use = TimeUse(rows)
    shown = scene(layout, rows, use, horizon)
    length, start = (format_duration(round(time, 1)) for time in (shown.end - shown.start, shown.start))
    replay = f"The replay shows {length} of the same run, starting {start} into it."
    chart = (
        "Each line is a gantry: sloped while it moves, level while it stands or handles a part. "
        "The bands show when each machine works or is down. Drag the strip below the chart to see more."
    )
    return [
        _where_time_goes(layout, use, horizon),
        Section("Replay", (Text(replay), Replay(shown, MACHINE_STATES))),
        Section("Time-distance chart", (Text(chart), TimeDistance(shown, (WORKING, DOWN)))),
    ]


def _where_time_goes(layout: Layout, use: TimeUse, horizon: Horizon) -> Section:
    def shares(
        title: str, states: tuple[State, ...], names: Iterable[str], timeline: Callable[[str], Timeline]
    ) -> Shares:
        rows = tuple((name, timeline(name).shares(states, horizon.warmup, horizon.end)) for name in names)
        return Shares(title, states, rows)

    gantries = shares("Gantries", GANTRY_STATES, (gantry.name for gantry in layout.gantries), use.gantry)
    machines = shares("Machines", MACHINE_STATES, (s.name for s in layout.stations if s.step), use.machine)
    sentences = [_busiest_gantry(gantries, horizon)]
    if machines.rows:
        sentences.append(_busiest_machine(machines))
    tables = (table for table in (gantries, machines) if table.rows)
    return Section("Where the time goes", (Text(" ".join(sentences)), *tables))


def _busiest_gantry(gantries: Shares, horizon: Horizon) -> str:
    name, share = _least(gantries, (STANDING,))
    subject = f"the busiest gantry, {name}," if len(gantries.rows) > 1 else f"gantry {name}"
    return (
        f"In one run of {format_duration(horizon.duration)}, {subject} moves or handles parts "
        f"{1 - share[STANDING]:.0%} of the time."
    )


def _busiest_machine(machines: Shares) -> str:
    name, share = _least(machines, (FINISHED, EMPTY, DOWN))
    subject = f"The busiest machine, {name}," if len(machines.rows) > 1 else f"Machine {name}"
    return (
        f"{subject} works {share[WORKING]:.0%} of the time, is being loaded or unloaded for "
        f"{share[SERVED]:.0%}, and waits for a gantry or a part for {share[FINISHED] + share[EMPTY]:.0%}."
    )


def _least(table: Shares, states: tuple[State, ...]) -> tuple[str, dict[State, float]]:
    """The resource that spends the least time in these states, and all of its shares."""
    rows = ((name, dict(zip(table.states, shares, strict=True))) for name, shares in table.rows)
    return min(rows, key=lambda row: sum(row[1][state] for state in states))
