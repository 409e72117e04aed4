"""The most parts an hour that any policy can deliver in the long run, and what sets that limit."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from cellwright.core.linear import Solution, total
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import Gantry
from cellwright.gantry.workload import THROUGHPUT, Load, Workload

MOST_PAIRS = 1200  # of a gantry and a station in its reach; with more, the solver takes many seconds

_POOL = "all gantries"
_ROUNDING = 1e-9  # added, so that a bound which is met exactly is not below the optimum
_FULL = 0.9999
_MOST_NAMES = 6


class Bound(NamedTuple):
    per_hour: float
    bottleneck: str  # in plain words, such as "gantries g1 and g2"
    loads: tuple[tuple[str, float], ...]  # each resource, with the share of its time needed at the bound


def upper_bound(layout: Layout) -> Bound:
    is_crowded = sum(map(len, layout.in_reach)) > MOST_PAIRS
    workload = _pooled(layout) if is_crowded else Workload(layout)
    layout = workload.layout
    best = workload.programme.minimise(total([THROUGHPUT], -1))
    shares = _even_shares(workload, best)
    return Bound(
        per_hour=best.values[THROUGHPUT] * 3600 / workload.period * (1 + _ROUNDING),
        bottleneck=_in_words(layout, shares),
        loads=tuple(
            (_name(layout, load), share)
            for load, share in shares.items()
            if share >= _FULL or not _is_minor(layout, load)
        ),
    )


def _pooled(layout: Layout) -> Workload:
    """A looser bound: every gantry reaches everything, and is as good as the best."""
    best = Gantry(
        name=_POOL,
        grippers=max(gantry.grippers for gantry in layout.gantries),
        speed=max(gantry.speed for gantry in layout.gantries),
    )
    return Workload(Layout(layout.cell.model_copy(update={"gantries": (best,)})), crew=len(layout.gantries))


def _even_shares(workload: Workload, best: Solution) -> dict[Load, float]:
    """Many flows reach the bound. Report one that wastes no time and spreads work among equals."""
    programme = workload.programme
    programme.limits[THROUGHPUT] = (best.values[THROUGHPUT] * (1 - 1e-6), None)
    peaks: dict[Hashable, None] = {}
    for load in workload.loads:
        if load not in best.limiting:
            peak = ("peak", load.sort, 0 if load.sort == "gantry" else workload.layout.stages[load.first])
            programme.at_most(total([load]), total([peak]))
            peaks[peak] = None
    values = programme.minimise(total(peaks) + total(workload.loads, 0.01)).values
    return {load: 1.0 if values[load] >= _FULL else max(0.0, values[load]) for load in workload.loads}


def _is_minor(layout: Layout, load: Load) -> bool:
    return load.sort == "rail" or (load.sort == "station" and layout.stations[load.first].role is not None)


def _name(layout: Layout, load: Load) -> str:
    if load.sort == "gantry":
        return layout.gantries[load.first].name
    name = layout.stations[load.first].name
    if load.sort == "rail":
        return f"rail from {name} to {layout.stations[load.last].name}"
    return f"supply at {name}" if load.sort == "supply" else name


def _in_words(layout: Layout, shares: dict[Load, float]) -> str:
    full = [load for load, share in shares.items() if share >= _FULL]
    phrases = [f"the {_name(layout, load)}" for load in full if load.sort in ("supply", "rail")]
    if gantries := [_name(layout, load) for load in full if load.sort == "gantry"]:
        noun = "gantries" if gantries[1:] else "gantry"
        phrases.append(_POOL if gantries == [_POOL] else f"{noun} {_listed(gantries)}")
    # A machine that is full beside an idler twin is merely the handier one.
    with_room = {layout.stages[load.first] for load in shares if load.sort == "station" and load not in full}
    by_stage = defaultdict(list)
    for load in full:
        if load.sort == "station" and layout.stages[load.first] not in with_room:
            by_stage[layout.stages[load.first]].append(_name(layout, load))
    phrases += [f"{layout.stage_name(stage)} ({_listed(names)})" for stage, names in sorted(by_stage.items())]
    return _listed(phrases or [_name(layout, load) for load in full])


def _listed(names: list[str]) -> str:
    if len(names) > _MOST_NAMES:
        names = [*names[: _MOST_NAMES - 1], f"{len(names) - _MOST_NAMES + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
