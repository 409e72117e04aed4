"""The least time that a flow of parts takes from each station and gantry, as a linear programme.

Every constraint holds in the long run under any policy; docs/bound.md gives the reasons.
"""

import math
from collections import defaultdict
from collections.abc import Hashable
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from cellwright.core.distributions import Distribution
from cellwright.core.linear import Programme, Terms, total
from cellwright.gantry.layout import SHORTEST_PASSAGE_S, Layout
from cellwright.gantry.rails import SAME_PLACE_M
from cellwright.gantry.model import Handling

THROUGHPUT = "throughput"


class Load(NamedTuple):
    """The variable for the share of its time that a resource needs."""

    sort: Literal["supply", "station", "gantry", "rail"]
    first: int  # a gantry's or a station's number
    last: int = -1  # where a stretch of rail ends


class Workload:
    """The variables ("pick", gantry, station) and ("drop", gantry, station) are parts in a `period`.

    Each of the layout's gantries stands for `crew` real ones, which share its work.
    """

    def __init__(self, layout: Layout, crew: int = 1) -> None:
        self.layout, self.crew = layout, crew
        self.programme = Programme()
        self.loads: dict[Load, None] = {}  # an ordered set
        self._handling = [layout.cell.handling_at(station) for station in layout.stations]
        self._positions = [station.position for station in layout.stations]
        self._pickers: dict[int, set[int]] = defaultdict(set)
        self._droppers: dict[int, set[int]] = defaultdict(set)
        for gantry, source, target in layout.carries:
            self._pickers[source].add(gantry)
            self._droppers[target].add(gantry)
        self._used = sorted({*self._pickers, *self._droppers})
        self._turn_rounds: dict[tuple[int, int], float] = {}
        self.period = self._rough_cycle()

        for gantry in range(len(layout.gantries)):
            self._add_gantry(gantry)
        for station in self._used:
            self._add_station(station)
        self._add_shared_rail()
        outputs = [station for station in self._used if layout.stages[station] == layout.last_stage]
        self.programme.equal(total([THROUGHPUT]), total(("flow", station) for station in outputs))

    def _rough_cycle(self) -> float:
        """A unit of time that keeps the solver's numbers near 1, for fast and slow lines alike."""
        quickest: dict[int, float] = defaultdict(lambda: math.inf)
        for gantry, source, target in self.layout.carries:
            station, stage = self.layout.stations[source], self.layout.stages[source]
            seconds = (
                (station.arrivals.mean if station.arrivals else 0.0)
                + (station.time.mean / station.availability if station.time else 0.0)
                + self._handling[source].pick.mean
                + self._travel(gantry, source, target)
                + self._handling[target].drop.mean
            )
            quickest[stage] = min(quickest[stage], seconds)
        return max(SHORTEST_PASSAGE_S, *quickest.values())

    def _travel(self, gantry: int, start: int, end: int) -> float:
        return self.layout.travel_time(gantry, self._positions[end] - self._positions[start])

    def _time(self, variable: Hashable, seconds_each: float) -> Terms:
        return [(variable, seconds_each / self.period)]

    def _needs(self, load: Load, share: Terms, available: float = 1.0) -> None:
        self.loads[load] = None
        self.programme.limits[load] = (0.0, 1.0)
        self.programme.at_most([(variable, part / available) for variable, part in share], total([load]))

    def _add_gantry(self, gantry: int) -> None:
        served = self.layout.served_by(gantry)
        busy = self._add_travel(gantry, served)
        for place, station in enumerate(served):
            neighbours = [other for other in served[max(place - 1, 0) : place + 2] if other != station]
            busy += self._add_handling(gantry, station) + self._add_stops(gantry, station, neighbours)
        self._needs(Load("gantry", gantry), busy, available=self.crew)
        if self.layout.gantries[gantry].grippers == 1 and self.crew == 1 and served:
            self._find_turn_rounds(gantry, served)

    def _actions(self, gantry: int, station: int) -> tuple[list[Hashable], list[Hashable]]:
        """The variables for a gantry's picks and its drops at a station: one each, or none."""
        return (
            [("pick", gantry, station)] if gantry in self._pickers[station] else [],
            [("drop", gantry, station)] if gantry in self._droppers[station] else [],
        )

    def _add_travel(self, gantry: int, served: list[int]) -> Terms:
        """Parts ride from picks to drops. Each gap that they cross takes trips out and back."""
        ends: dict[int, dict[int, Terms]] = defaultdict(dict)  # parts taken on, by stage and station
        for station in served:
            picks, drops = self._actions(gantry, station)
            if picks:
                ends[self.layout.stages[station]][station] = total(picks)
            if drops:
                ends[self.layout.stages[station] - 1][station] = total(drops, -1)
        change: dict[tuple[str, int], Terms] = defaultdict(list)  # in the parts riding up or down the rail
        for stage, taken_on in ends.items():
            for low, high in pairwise(list(taken_on)):
                for way, sign in (("up", 1.0), ("down", -1.0)):
                    ride = (way, gantry, stage, low)
                    taken_on[low].append((ride, -sign))
                    taken_on[high].append((ride, sign))
                    change[way, low].append((ride, 1.0))
                    change[way, high].append((ride, -1.0))
            for balance in taken_on.values():
                self.programme.equal(balance, [])

        drive, busy = self.layout.gantries[gantry], []
        before: dict[str, Terms] = {"up": [], "down": []}
        for low, high in pairwise(served):
            trips = ("trips", gantry, low)
            for way in before:
                crossing = total([("crossing", way, gantry, low)])
                self.programme.equal(crossing, before[way] + change[way, low])
                self.programme.at_most(crossing, total([trips], drive.grippers))
                before[way] = crossing
            busy += self._time(trips, 2 * (self._positions[high] - self._positions[low]) / drive.speed)
        return busy

    def _add_handling(self, gantry: int, station: int) -> Terms:
        handling = self._handling[station]
        picks, drops = self._actions(gantry, station)
        picking, dropping = (
            total(picks, handling.pick.mean / self.period),
            total(drops, handling.drop.mean / self.period),
        )
        saved: Terms = []
        if picks and drops and self.layout.gantries[gantry].grippers == 2 and (saving := _saving(handling)):
            saved = total([("saved", gantry, station)])
            self.programme.at_most(saved, total(picks, saving / self.period))
            # A policy may keep its few swaps for the longest picks, where the whole drop is saved.
            self.programme.at_most(
                saved, dropping if handling.pick.is_random else total(drops, saving / self.period)
            )
        spent = total([("handling", gantry, station)])
        self.programme.equal(spent + saved, picking + dropping)
        return spent

    def _add_stops(self, gantry: int, station: int, neighbours: list[int]) -> Terms:
        """Each visit loses time to braking and starting. Saving a visit means waiting out the machine."""
        drive, work = self.layout.gantries[gantry], self.layout.stations[station].time
        if drive.acceleration is None:
            return []
        nearest = min(abs(self._positions[other] - self._positions[station]) for other in neighbours)
        loss = (self.layout.travel_time(gantry, nearest) - nearest / drive.speed) / self.period
        loss_or_wait = min(loss, work.shortest / self.period) if work else 0.0
        picks, drops = self._actions(gantry, station)
        lost = total([("stops", gantry, station)])
        for actions in (picks, drops):
            self.programme.at_most(total(actions, max(loss / drive.grippers, loss_or_wait)), lost)
        if drive.grippers == 1:
            self.programme.at_most(total(picks + drops, loss_or_wait), lost)
        return lost

    def _find_turn_rounds(self, gantry: int, served: list[int]) -> None:
        """A single gripper takes the finished part away, drops it and fetches the next: the machine waits."""
        travel = np.array([[self._travel(gantry, start, end) for end in served] for start in served])
        stages = np.array([self.layout.stages[station] for station in served])
        pick = np.array([self._handling[station].pick.mean for station in served])
        drop = np.array([self._handling[station].drop.mean for station in served])
        for place, station in enumerate(served):
            if all(self._actions(gantry, station)):
                targets, sources = stages == stages[place] + 1, stages == stages[place] - 1
                away, back = (travel[place] + drop)[targets], (pick + travel[place])[sources]
                rounds = away[:, None] + travel[targets][:, sources] + back
                self._turn_rounds[gantry, station] = float(rounds.min())

    def _empty_after_pick(self, gantry: int, station: int) -> float:
        """The least time from the end of this gantry's pick to the start of anyone's drop."""
        making_room = self.layout.clearance / self.layout.gantries[gantry].speed
        own = self._turn_rounds.get((gantry, station), 0.0)
        return min(
            (own if other == gantry else making_room for other in self._droppers[station]), default=0.0
        )

    def _add_station(self, index: int) -> None:
        station, flow = self.layout.stations[index], ("flow", index)
        pickers, droppers = sorted(self._pickers[index]), sorted(self._droppers[index])
        for action, gantries in (("pick", pickers), ("drop", droppers)):
            if gantries:
                self.programme.equal(total([flow]), total((action, gantry, index) for gantry in gantries))
        handled = total([("handled", index)])
        self.programme.equal(handled, total(("handling", g, index) for g in sorted({*pickers, *droppers})))
        if station.arrivals:
            self._needs(Load("supply", index), self._time(flow, station.arrivals.mean))

        load, up = Load("station", index), station.up_time
        work = station.time.mean if station.time else 0.0
        # Unless failures come without warning, a policy might fit them between parts.
        sudden = up is not None and up.shape == "exponential"
        occupied = handled + self._time(flow, work / station.availability if sudden else work)
        for gantry in pickers:
            occupied += self._time(("pick", gantry, index), self._empty_after_pick(gantry, index))
        self._needs(load, occupied)
        if up:
            self._needs(load, self._time(flow, work), station.availability)
        if up and sudden:
            handling = self._handling[index]
            squares = _mean_square(handling.pick) * bool(pickers)
            squares += max(map(_mean_square, (handling.drop, handling.swap))) * bool(droppers)
            while_down = squares / (2 * up.mean)  # the most handling for each part that a repair overlaps
            if while_down < handling.pick.mean + handling.drop.mean:
                self._needs(load, handled + self._time(flow, work - while_down), station.availability)

    def _add_shared_rail(self) -> None:
        """Stations less than a clearance apart are served one at a time."""
        span, covered = self.layout.clearance - 1000 * SAME_PLACE_M, -1
        for place, first in enumerate(self._used):
            close = [s for s in self._used[place:] if self._positions[s] - self._positions[first] < span]
            gantries = {gantry for s in close for gantry in self._pickers[s] | self._droppers[s]}
            if len(close) > 1 and len(gantries) > 1 and close[-1] > covered:
                covered = close[-1]
                self._needs(Load("rail", first, covered), total(("handled", s) for s in close))


def _mean_square(time: Distribution | None) -> float:
    return time.variance + time.mean**2 if time else 0.0


def _saving(handling: Handling) -> float:
    """The most seconds that swaps save for each pick, even if the policy decides once it has seen the pick.

    That is at most the mean of max(0, drop - swap + drawn pick), which Scarf's inequality bounds.
    """
    if handling.swap is None:
        return 0.0
    gain = handling.drop.mean - handling.swap.mean + handling.pick.mean
    return min(handling.drop.mean, (gain + math.sqrt(gain**2 + handling.pick.variance)) / 2)
