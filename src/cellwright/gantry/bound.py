"""The most good parts an hour that any policy can deliver in the long run, and what sets that limit."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from cellwright.core.linear import Solution, total
from cellwright.core.wording import listed
from cellwright.gantry.layout import Layout
from cellwright.gantry.ways import Purpose
from cellwright.gantry.workload import workload_of
from cellwright.gantry.workload.crews import ALL_GANTRIES, Crew, pooled_crews, single_crews
from cellwright.gantry.workload.flows import THROUGHPUT, Load, Workload

# With more of either, the solver takes many seconds.
MOST_PAIRS = 1200  # of a gantry and a stop in its reach
MOST_ACTIONS = 2400  # picks and drops, told apart by gantry, stop, type and step

_ROUNDING = 1e-9  # added, so that a bound which is met exactly is not below the optimum
_FULL = 0.9999


class Bound(NamedTuple):
    per_hour: float
    bottleneck: str  # in plain words, such as "gantries g1 and g2"
    loads: tuple[tuple[str, float], ...]  # each resource, with the share of its time needed at the bound


def upper_bound(layout: Layout) -> Bound:
    workload = workload_of(layout, _crews(layout))
    best = workload.programme.minimise(total([THROUGHPUT], -1))
    shares = _even_shares(workload, best)
    return Bound(
        per_hour=best.values[THROUGHPUT] * 3600 / workload.period * (1 + _ROUNDING),
        bottleneck=_in_words(workload, shares, best),
        loads=tuple(
            (_name(workload, load), share)
            for load, share in shares.items()
            if share >= _FULL or not _is_minor(layout, load)
        ),
    )


def _crews(layout: Layout) -> list[Crew]:
    """Pools give a looser bound, and a smaller programme where reaches overlap."""

    def actions(crews: list[Crew]) -> int:
        return sum(len(leg) for crew in crews for leg in crew.legs.values())

    pooled = pooled_crews(layout)
    if sum(map(len, layout.in_reach)) > MOST_PAIRS:
        return pooled
    single = single_crews(layout)
    return pooled if actions(single) > max(MOST_ACTIONS, 2 * actions(pooled)) else single


def _even_shares(workload: Workload, best: Solution) -> dict[Load, float]:
    """Many flows reach the bound. Report one that wastes no time and spreads work among equals."""
    programme = workload.programme
    programme.limits[THROUGHPUT] = (best.values[THROUGHPUT] * (1 - 1e-6), None)
    peaks: dict[Hashable, None] = {}
    for load in workload.loads:
        if load not in best.limiting:
            station = None if load.sort == "gantry" else workload.layout.stations[load.first]
            peak = ("peak", load.sort, station and (station.role, station.step, station.after))
            programme.at_most(total([load]), total([peak]))
            peaks[peak] = None
    values = programme.minimise(total(peaks) + total(workload.loads, 0.01)).values
    return {load: 1.0 if values[load] >= _FULL else max(0.0, values[load]) for load in workload.loads}


def _is_minor(layout: Layout, load: Load) -> bool:
    return load.sort == "rail" or (load.sort == "station" and not layout.stations[load.first].slots)


def _name(workload: Workload, load: Load) -> str:
    if load.sort == "gantry":
        return workload.crews[load.first].gantry.name
    name = workload.layout.stations[load.first].name
    if load.sort == "rail":
        return f"rail from {name} to {workload.layout.stations[load.last].name}"
    return f"supply at {name}" if load.sort == "supply" else name


def _in_words(workload: Workload, shares: dict[Load, float], best: Solution) -> str:
    full = [load for load, share in shares.items() if share >= _FULL]
    phrases = [f"the {_name(workload, load)}" for load in full if load.sort in ("supply", "rail")]
    if gantries := [_name(workload, load) for load in full if load.sort == "gantry"]:
        noun = "" if gantries[0].startswith(ALL_GANTRIES) else "gantries " if gantries[1:] else "gantry "
        phrases.append(noun + listed(gantries))
    phrases += _full_stations(workload.layout, {load.first for load in full if load.sort == "station"}, best)
    return listed(phrases or [_name(workload, load) for load in full])


def _full_stations(layout: Layout, full: set[int], best: Solution) -> list[str]:
    """By what they do. A machine that is full beside an idler twin is merely the handier one."""
    twins: dict[tuple[int, int, Purpose], set[int]] = defaultdict(set)
    for visit in layout.visits:
        twins[visit.part, visit.stage, visit.purpose].add(visit.station)
    by_job: dict[str, set[int]] = defaultdict(set)
    for visit in sorted(layout.visits, key=lambda visit: visit.stage):
        # Buffers of one stage may stand in a row, where one alone holds the line back.
        holds_back = visit.purpose != Purpose.STEP and Load("station", visit.station) in best.limiting
        if holds_back or twins[visit.part, visit.stage, visit.purpose] <= full:
            role = layout.stations[visit.station].role
            job = {"inspection": "inspection", "scrap": "the scrap exit"}.get(role or "", f"the {role}")
            by_job[f"step {visit.step}" if visit.step else job].add(visit.station)
    jobs_of: dict[str, list[str]] = defaultdict(list)
    for job, stations in by_job.items():
        jobs_of[listed(layout.stations[station].name for station in sorted(stations))].append(job)
    return [
        f"steps {listed(job.removeprefix('step ') for job in jobs)} ({names})"
        if jobs[1:]
        else f"{jobs[0]} ({names})"
        for names, jobs in jobs_of.items()
    ]
