"""The changeovers that no policy can avoid by sorting parts or by keeping machines to one type."""

import math
from collections import Counter, defaultdict
from itertools import permutations
from typing import NamedTuple

from cellwright.gantry.layout import Layout
from cellwright.gantry.ways import Purpose

_ROUNDING = 1e-12


class _Claim(NamedTuple):
    """A type that cannot avoid a machine."""

    part: int
    interval: float  # from one of its lots to the next, in parts of all types that enter
    lots: int  # so many do not fit in the line before the machine, which must then take one of their parts


def least_changeovers(layout: Layout, machine: int) -> float:
    """For each part that enters the line. A type needs one whenever it has alternated with any other."""
    claims = [claim for part in range(len(layout.parts)) if (claim := _claim(layout, machine, part))]
    rates: dict[int, float] = defaultdict(float)
    for first, second in permutations(claims, 2):
        for claim in (first, second):
            rates[claim.part] = max(rates[claim.part], 1 / _alternation(first, second))
    return sum(rates.values())


def _claim(layout: Layout, machine: int, part: int) -> _Claim | None:
    visits = [visit for visit in layout.visits if visit.part == part]
    steps = [visit for visit in visits if visit.purpose == Purpose.STEP]
    choices = Counter(visit.stage for visit in steps)
    stage = next((v.stage for v in steps if v.station == machine and choices[v.stage] == 1), None)
    if stage is None:
        return None
    before = {visit.station for visit in visits if visit.stage < stage}
    if any(layout.stations[station].scrap for station in before):
        return None  # a whole lot might never arrive
    gantries = {gantry for station in before for gantry in layout.reached_by[layout.exits[station]]}
    room = sum(layout.stations[n].slots for n in before) + sum(layout.gantries[g].grippers for g in gantries)
    lot = layout.parts[part].batch or 1
    return _Claim(part, lot / layout.shares[part], room // lot + 1)


def _alternation(first: _Claim, second: _Claim) -> float:
    """The parts that enter while the lots of one claim do, and then those of the other."""
    gap = math.ceil(second.lots * second.interval / first.interval * (1 - _ROUNDING))
    return (first.lots - 1 + gap) * first.interval
