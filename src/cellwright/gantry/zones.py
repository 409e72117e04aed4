"""Hands, and the zones in which they and the stations can wait for each other in a circle."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from cellwright.core.process import Bools
from cellwright.gantry.layout import Layout


class Hand(NamedTuple):
    """A gantry's grippers, or one of them where their roles are fixed."""

    gantry: int
    grippers: int


class Zone(NamedTuple):
    hands: list[int]
    stations: list[int]
    calm_suffices: bool  # a free gripper in every hand is enough to empty it
    has_helpers: bool  # more than one hand picks at its stations


class Hands:
    """A gantry's first hand has its number. Those for finished parts follow."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._fixed = [number for number, gantry in enumerate(layout.gantries) if gantry.finished_after]
        self.all = [Hand(n, 1 if n in self._fixed else g.grippers) for n, g in enumerate(layout.gantries)]
        self.all += [Hand(number, 1) for number in self._fixed]

    def of(self, gantries: Iterable[int]) -> list[int]:
        wanted = set(gantries)
        return [number for number, hand in enumerate(self.all) if hand.gantry in wanted]

    def carrying(self, gantry: int, leg: int) -> int:
        layout = self._layout
        if layout.is_finished(layout.gantries[gantry], layout.legs[leg]):
            return len(layout.gantries) + self._fixed.index(gantry)
        return gantry


def zones(layout: Layout, hands: Hands) -> list[Zone]:
    """The strongly connected parts of "may have to wait for". Every hand and every stop is in one."""
    stops = len(layout.stops)
    waits_for = np.eye(stops + len(hands.all), dtype=bool)
    feeds = np.zeros((stops, stops), bool)
    for gantry, source, target, leg in layout.carries:
        hand, start, end = (
            stops + hands.carrying(gantry, leg),
            layout.visits[source].station,
            layout.visits[target].station,
        )
        waits_for[start, hand] = waits_for[hand, end] = feeds[start, end] = True
    pickers = waits_for[:stops, stops:].copy()
    waits_for, is_in_loop = _closure(waits_for), _closure(feeds).diagonal()
    stations_visited = [visit.station for visit in layout.visits]
    found = []
    for members in np.unique(waits_for & waits_for.T, axis=0):
        stations, own = np.flatnonzero(members[:stops]).tolist(), np.flatnonzero(members[stops:]).tolist()
        loops = [station for station in stations if is_in_loop[station]]
        # A swap fails at a machine that must be emptied before it takes another kind of part.
        mixes_batches = any(
            (layout.stations[s].batch or 1) > 1 and stations_visited.count(s) > 1 for s in loops
        )
        swaps_out = len(own) == 1 and hands.all[own[0]].grippers == 2 and not mixes_batches
        found.append(
            Zone(own, stations, not loops or swaps_out, bool(pickers[stations].any(axis=0).sum() > 1))
        )
    return found


def _closure(leads_to: Bools) -> Bools:
    for via in range(len(leads_to)):
        leads_to[leads_to[:, via]] |= leads_to[via]
    return leads_to
