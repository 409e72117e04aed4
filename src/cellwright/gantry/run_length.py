"""How long and how often a line must be simulated. Lengths are in cycles: seconds a part at the bound."""

import math

from cellwright.core.errors import InputError
from cellwright.core.outcome import Horizon
from cellwright.core.quantities import format_duration
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import Station

RANDOM_RUN, LONG_RUN = 300, 2000
RARE = LONG_RUN / 20  # between failures
MOST_PARTS_A_RUN = 1e8
FAILURES_TO_MEET = 10  # of each station, in all runs together
NEGLIGIBLE_DOWNTIME = 5e-4


def fails_rarely(station: Station, cycle: float) -> bool:
    return station.failure_interval > RARE * cycle


def is_random(layout: Layout, cycle: float) -> bool:
    """A rare stop counts even if its times are fixed, since runs meet it at a random phase."""
    return any(
        fails_rarely(s, cycle) or any(time and time.is_random for time in times)
        for s in layout.used_stations()
        for times in [
            (s.time, s.arrivals, s.up_time, s.repair_time, *dict(layout.cell.handling_at(s)).values())
        ]
    )


def horizon(
    layout: Layout, cycle: float, warmup: float | None, duration: float | None, effort: float
) -> Horizon:
    stations = layout.used_stations()
    fill = layout.lone_passage() + len(stations) * cycle
    if warmup is None:
        repair = max(station.mttr.mean if station.mttr else 0.0 for station in stations)
        warmup = _rounded(5 * (fill + min(repair, RARE * cycle)))
    if duration is None:
        # Chance averages out over runs. In a lone run, a part more or less must not show.
        usual = (RANDOM_RUN if is_random(layout, cycle) else LONG_RUN) * cycle
        rarest = min(max(station.failure_interval for station in stations), RARE * cycle)
        duration = _rounded(effort * max(usual, 10 * fill, 20 * rarest))
    if (warmup + duration) / cycle > MOST_PARTS_A_RUN:
        raise InputError(
            f"{format_duration(warmup + duration)} a run is time for over {MOST_PARTS_A_RUN:,.0f} parts",
            "Shorten the duration or the warm-up",
        )
    return Horizon(warmup, duration)


def least_runs(layout: Layout, duration: float) -> int:
    """Runs that met no failure would agree, and give a narrow interval around the wrong figure."""
    needed = (
        FAILURES_TO_MEET * station.failure_interval / (duration + station.mttr.mean)
        for station in layout.used_stations()
        if station.mttr and station.availability < 1 - NEGLIGIBLE_DOWNTIME
    )
    return math.ceil(max(needed, default=1))


def _rounded(seconds: float) -> float:
    """To two digits of the unit that it is likely to be shown in."""
    unit = 3600 if seconds >= 3600 else 60 if seconds >= 60 else 1
    return float(f"{seconds / unit:.2g}") * unit
