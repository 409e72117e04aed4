"""What each gantry can pick and drop, and how soon it can be back with the next part."""

import math
from collections import defaultdict
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cellwright.gantry.equipment import Gantry, Handling
from cellwright.gantry.layout import Layout
from cellwright.gantry.rails import SAME_PLACE_M, travel_time

ALL_GANTRIES = "all gantries"


class Action(NamedTuple):
    """The variable for how often a crew picks or drops the parts of one leg at one visit."""

    sort: Literal["pick", "drop"]
    crew: int
    stop: int
    visit: int
    leg: int


class Crew:
    """One gantry, or a pool of `size` that share their work and are each as good as `gantry`."""

    def __init__(self, layout: Layout, number: int, gantry: Gantry, size: int) -> None:
        self.layout, self.number, self.gantry, self.size = layout, number, gantry, size
        self.picks: dict[int, list[Action]] = defaultdict(list)  # by stop
        self.drops: dict[int, list[Action]] = defaultdict(list)
        self.legs: dict[int, list[Action]] = defaultdict(list)
        self.handling: dict[int, Handling] = {}  # at the stops that it serves

    def add(self, action: Action) -> None:
        (self.picks if action.sort == "pick" else self.drops)[action.stop].append(action)
        self.legs[action.leg].append(action)
        if action.stop not in self.handling:
            self.handling[action.stop] = self.layout.cell.handling_at(self.layout.stations[action.stop])

    @cached_property
    def served(self) -> list[int]:
        return sorted(self.handling)

    @property
    def parts_a_hand(self) -> int:
        """A hand is a gripper with a fixed role, or else all the grippers together."""
        return 1 if self.gantry.finished_after else self.gantry.grippers

    def hand(self, action: Action) -> int:
        return int(self.layout.is_finished(self.gantry, self.layout.legs[action.leg]))

    def hands(self, actions: list[Action]) -> set[int]:
        return set(map(self.hand, actions))

    def distance(self, start: int, end: int) -> float:
        return abs(self.layout.stops[end].position - self.layout.stops[start].position)

    def travel(self, start: int, end: int) -> float:
        return travel_time(self.distance(start, end), self.gantry.speed, self.gantry.acceleration or math.inf)

    def move_delay(self, start: int, end: int) -> float:
        """Two stops at one place need no move, and so no decision after it."""
        return self.layout.delay if self.distance(start, end) > 1000 * SAME_PLACE_M else 0.0

    def puts_back(self, stop: int, picks: list[Action] | None = None) -> bool:
        """Whether a part may go straight back into the station that it came from, for its next step."""
        legs = {pick.leg for pick in picks or self.picks[stop]}
        return any(drop.leg in legs for drop in self.drops[stop])

    def can_swap(self, stop: int, picks: list[Action] | None = None) -> bool:
        """Whether a drop can follow a pick, or one of `picks`, with nothing in between."""
        picks, drops = picks or self.picks[stop], self.drops[stop]
        if not (picks and drops):
            return False
        return self.parts_a_hand == 2 or len(self.hands(picks + drops)) == 2 or self.puts_back(stop, picks)

    def saving(self, stop: int) -> float:
        """The most seconds that swaps save for each pick, even if the policy first sees how long it took.

        That is at most the mean of max(0, drop - swap + drawn pick), which Scarf's inequality bounds.
        """
        handling = self.handling[stop]
        if handling.swap is None or not self.can_swap(stop):
            return 0.0
        gain = handling.drop.mean - handling.swap.mean + handling.pick.mean
        return min(handling.drop.mean, (gain + math.sqrt(gain**2 + handling.pick.variance)) / 2)

    def saving_a_drop(self, stop: int) -> float:
        """A policy may keep its few swaps for the longest picks, where the whole drop is saved."""
        handling, saving = self.handling[stop], self.saving(stop)
        return handling.drop.mean if saving and handling.pick.is_random else saving

    def turn_round(self, stop: int, picks: list[Action]) -> float:
        """The least time after one of `picks` to deliver that part, fetch another and be ready to drop it."""
        targets, sources = self._places(picks, "drop"), self._places(self.drops[stop], "pick")
        here = self.served.index(stop)
        if self.layout.stations[stop].slots == 1 and len(sources) > 1:
            sources = sources[sources != here]  # it has just been emptied
        from_here = self._hops[here]
        away = from_here[targets] + self._least_drops[targets]
        back = from_here[sources] + [self.handling[self.served[place]].pick.mean for place in sources]
        return float((away[:, None] + self._hops[np.ix_(targets, sources)] + back).min())

    def _places(self, actions: list[Action], sort: str) -> NDArray[np.intp]:
        """Where among the served stops the other ends of these actions' legs are."""
        legs = {action.leg for action in actions}
        stops = {other.stop for leg in legs for other in self.legs[leg] if other.sort == sort}
        return np.searchsorted(self.served, list(stops))

    @cached_property
    def _least_drops(self) -> NDArray[np.float64]:
        return np.array([self.handling[stop].drop.mean - self.saving_a_drop(stop) for stop in self.served])

    @cached_property
    def _hops(self) -> NDArray[np.float64]:
        """From the end of an action at one served stop to the start of the next at another."""
        delay, served = self.layout.delay, self.served
        return np.array([[delay + self.travel(a, b) + self.move_delay(a, b) for b in served] for a in served])


def single_crews(layout: Layout) -> list[Crew]:
    crews = [Crew(layout, number, gantry, 1) for number, gantry in enumerate(layout.gantries)]
    _share_out(layout, crews)
    return crews


def pooled_crews(layout: Layout) -> list[Crew]:
    """One for each rail, whose gantries all count as the best, and may stand in for each other."""
    crews = []
    for number, rail in enumerate(layout.rail_names):
        members = [gantry for gantry in layout.gantries if gantry.rail == rail]
        best = Gantry(
            name=ALL_GANTRIES + (f" on rail {rail}" if rail else ""),
            grippers=max(gantry.grippers for gantry in members),
            speed=max(gantry.speed for gantry in members),
        )
        crews.append(Crew(layout, number, best, len(members)))
    _share_out(layout, [crews[rail] for rail in layout.gantry_rails])
    return crews


def _share_out(layout: Layout, crew_of: list[Crew]) -> None:
    """A gantry takes part in a leg if it reaches both a source and a target."""
    sources: list[dict[int, int]] = [{} for _ in layout.legs]  # the stop, by visit
    for number, visit in enumerate(layout.visits):
        for leg in visit.legs.values():
            sources[leg][number] = layout.exits[visit.station]
    for leg, picks in enumerate(sources):
        drops = {visit: layout.visits[visit].station for visit in layout.legs[leg].targets}
        ends: dict[Literal["pick", "drop"], dict[int, int]] = {"pick": picks, "drop": drops}
        carriers = set.intersection(
            *({g for stop in stops.values() for g in layout.reached_by[stop]} for stops in ends.values())
        )
        for sort, stops in ends.items():
            for number, stop in stops.items():
                for crew in {crew_of[gantry] for gantry in layout.reached_by[stop] & carriers}:
                    crew.add(Action(sort, crew.number, stop, number, leg))
