"""How long and how often a line must be simulated. Lengths are in cycles: seconds a part at the bound."""

import math
from collections import defaultdict

from cellwright.core.errors import InputError
from cellwright.core.outcome import Horizon
from cellwright.core.quantities import format_duration
from cellwright.gantry.equipment import Equipment
from cellwright.gantry.layout import Layout
from cellwright.gantry.references import times_in

RANDOM_RUN, LONG_RUN = 300, 2000
RARE = 30  # between failures
ROUNDS, LONGEST_PATTERNS = 50, 10_000  # of lots and counts in a lone run, and the most cycles for them
LONGEST_ROUND = 2e6
MOST_PARTS_A_RUN = 1e8
FAILURES_TO_MEET = 10  # of each station, in all runs together
NEGLIGIBLE_DOWNTIME = 5e-4


def fails_rarely(equipment: Equipment, cycle: float) -> bool:
    return equipment.failure_interval > RARE * cycle


def _in_use(layout: Layout) -> list[Equipment]:
    return [*layout.used_stations(), *layout.gantries]


def is_random(layout: Layout, cycle: float) -> bool:
    """A rare stop or a long pattern counts even if its times are fixed, as runs meet it at any phase."""
    stations = layout.used_stations()
    times = [visit.time for visit in layout.visits]
    times += [time for thing in _in_use(layout) for time in (thing.up_time, thing.repair_time)]
    times += times_in(
        tuple((s.arrivals, s.changeover, s.tool_change, layout.cell.handling_at(s)) for s in stations)
    )
    return (
        any(time and time.is_random for time in times)
        or ROUNDS * max(round_of_lots(layout), _longest_count(layout)) > LONGEST_PATTERNS
        or any(station.scrap for station in stations)
        or any(fails_rarely(thing, cycle) for thing in _in_use(layout))
    )


def round_of_lots(layout: Layout) -> float:
    """Parts until every type has had its turn."""
    rounds = ((part.batch or 1) / share for part, share in zip(layout.parts, layout.shares, strict=True))
    return min(max(rounds), LONGEST_ROUND) if layout.parts[1:] else 1.0


def step_rates(layout: Layout) -> dict[tuple[int, int], float]:
    """Parts a second, by type and stage, for the steps that take time."""
    rates: dict[tuple[int, int], float] = defaultdict(float)
    for visit in layout.visits:
        if visit.step and visit.time and visit.time.mean:
            rates[visit.part, visit.stage] += layout.stations[visit.station].slots / visit.time.mean
    return rates


def paces(layout: Layout, cycle: float) -> list[float]:
    """Rough seconds a part of each type: its slowest step's, shifted so that the mix takes one cycle."""
    slowest = [0.0] * len(layout.parts)
    for (part, _), rate in step_rates(layout).items():
        slowest[part] = max(slowest[part], 1 / rate)
    shift = cycle - sum(share * time for share, time in zip(layout.shares, slowest, strict=True))
    return [max(time + shift, cycle / 20) for time in slowest]


def _longest_count(layout: Layout) -> float:
    """Cycles until every tool change and inspection has come round."""
    stations = layout.used_stations()
    counts = (
        count.every * sum(other.step == station.step for other in stations)
        for station in stations
        for count in (station.tool_change, station.inspect)
        if count
    )
    return max(counts, default=1)


def horizon(
    layout: Layout, cycle: float, warmup: float | None, duration: float | None, effort: float
) -> Horizon:
    things = _in_use(layout)
    fill = layout.lone_passage() + sum(station.slots or 1 for station in layout.used_stations()) * cycle
    if warmup is None:
        repair = max(thing.repair_time.mean if thing.repair_time else 0.0 for thing in things)
        warmup = _rounded(max(3 * effort, 1.5) * (fill + min(repair, 100 * cycle)))
    if duration is None:
        # Chance averages out over runs. In a lone run, a part more or less must not show.
        random = is_random(layout, cycle)
        count = _longest_count(layout)
        count = 1 if random and count < LONG_RUN else count  # runs meet it often, each at its own phase
        patterns = min((10 if random else ROUNDS) * max(round_of_lots(layout), count), LONGEST_PATTERNS)
        rarest = min(max(thing.failure_interval for thing in things), RARE * cycle)
        usual = max(RANDOM_RUN if random else LONG_RUN, patterns) * cycle
        duration = _rounded(effort * max(usual, 4 * fill, 20 * rarest))
    if (warmup + duration) / cycle > MOST_PARTS_A_RUN:
        raise InputError(
            f"{format_duration(warmup + duration)} a run is time for over {MOST_PARTS_A_RUN:,.0f} parts",
            "Shorten the duration or the warm-up",
        )
    return Horizon(warmup, duration)


def least_runs(layout: Layout, duration: float) -> int:
    """Runs that met no failure would agree, and give a narrow interval around the wrong figure."""
    needed = (
        FAILURES_TO_MEET * thing.failure_interval / (duration + thing.repair_time.mean)
        for thing in _in_use(layout)
        if thing.repair_time and thing.share_up < 1 - NEGLIGIBLE_DOWNTIME
    )
    return math.ceil(max(needed, default=1))


def _rounded(seconds: float) -> float:
    """To two digits of the unit that it is likely to be shown in."""
    unit = 3600 if seconds >= 3600 else 60 if seconds >= 60 else 1
    return float(f"{seconds / unit:.2g}") * unit
