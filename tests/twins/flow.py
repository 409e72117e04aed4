"""Where a cell's parts may go, and how long one takes alone."""

import math
from functools import cache
from typing import NamedTuple

from twins import facts


class Stop(NamedTuple):
    stage: int  # steps done once the part leaves; at an exit, one more than the route has
    station: str


class Flow:
    """The ways of one type of part."""

    def __init__(self, cell, part):
        self.cell, self.part = cell, part
        self.stations = {s["name"]: s for s in cell["stations"] if s.get("enabled", True)}
        self.reaches = facts.reaches(cell)
        self._reached_by = {
            (name, action): self._gantries_at(*facts.place_of(station, action))
            for name, station in self.stations.items()
            for action in ("pick", "drop")
        }
        self.inputs = [Stop(0, name) for name in self._with_role("input", part.get("input"))]
        self.next_stops = {}  # dead ends included, and every stop before those that can follow it
        sources = [stop.station for stop in self.inputs]
        for stage in range(len(part["route"]) + 1):
            sources = self._add_stage(stage, sources)
        self.usable = self._without_dead_ends()

    def role(self, stop):
        return self.stations[stop.station].get("role")

    def carriers(self, source, target):
        """The indices of the gantries that can take a part between two stations."""
        return self._reached_by[source, "pick"] & self._reached_by[target, "drop"]

    def is_runnable(self):
        """Whether a way leads through, and samples and scrap can get away from every station on one."""
        return bool(self.usable) and all(
            any(self.role(target) == role and self._leads_out[target] for target in targets)
            for stop, targets in self.next_stops.items()
            for key, role in (("inspect", "inspection"), ("scrap", "scrap"))
            if self.stations[stop.station].get(key) and self._leads_out[stop]
        )

    def lone_passage(self):
        """Mean seconds by the slowest way, with every set-up, batch wait and optional stop on it."""

        @cache
        def time_from(stop):
            station = self.stations[stop.station]
            work = facts.work_time(self.part, stop.stage, station)
            set_ups = station.get("changeover", 0), station.get("tool_change", {}).get("time", 0)
            onward = (self._carry_time(stop, target) + time_from(target) for target in self.usable[stop])
            stay = sum(map(facts.mean, (work, *set_ups))) + facts.batch_wait(station, work)
            return stay + max(onward, default=0.0)

        return max((time_from(stop) for stop in self.inputs if stop in self.usable), default=math.inf)

    def _carry_time(self, source, target):
        """By the slowest gantry, which first comes empty from the farthest station in its reach."""
        giver, taker = self.stations[source.station], self.stations[target.station]
        rail, start = facts.place_of(giver, "pick")
        positions = facts.positions_on(rail, self.cell["stations"])

        def travel(index):
            empty = max(abs(there - start) for there in positions if facts.within(self.reaches[index], there))
            loaded = abs(taker["position"] - start)
            return sum(facts.move_time(self.cell["gantries"][index], way) for way in (empty, loaded))

        return (
            max(map(travel, self.carriers(source.station, target.station)))
            + facts.mean(facts.handling(self.cell, giver)["pick"])
            + facts.mean(facts.handling(self.cell, taker)["drop"])
            + 4 * self.cell.get("decision_delay", 0)
        )

    def _gantries_at(self, rail, position):
        return {n for n in facts.crews(self.cell)[rail] if facts.within(self.reaches[n], position)}

    def _with_role(self, role, names=None):
        having = [name for name, station in self.stations.items() if station.get("role") == role]
        return [name for name in having if not names or name in facts.listed(names)]

    def _naming(self, key, step):
        return [name for name, station in self.stations.items() if step in facts.listed(station.get(key))]

    def _drawers(self, name):
        inspect = self.stations[name].get("inspect")
        drawers = self._with_role("inspection", inspect.get("at")) if inspect else []
        return [drawer for drawer in drawers if self.carriers(name, drawer)]

    def _add_stage(self, stage, sources):
        """Links the stations of one step to those of the next, and returns those that parts get to."""
        route = self.part["route"]
        outputs = self._with_role("output", self.part.get("output"))
        targets = self._naming("step", route[stage]) if stage < len(route) else outputs
        sources = list(dict.fromkeys([*sources, *(d for name in sources for d in self._drawers(name))]))
        buffers = self._naming("after", route[stage - 1] if stage else "input")
        behind = _carries_away(sources, buffers, self.carriers)
        ahead = _carries_away(targets, buffers, lambda a, b: self.carriers(b, a))
        progress = {name: behind[name] - ahead[name] for name in behind if name in ahead}
        arrived = {}
        for name in (*sources, *sorted(progress, key=progress.get)):
            further = [other for other in progress if progress[other] > progress.get(name, -math.inf)]
            stops = [Stop(stage, other) for other in (*self._drawers(name), *further)]
            stops += [Stop(stage + 1, other) for other in targets]
            if self.stations[name].get("scrap"):
                stops += [Stop(len(route) + 1, other) for other in self._with_role("scrap")]
            self.next_stops[Stop(stage, name)] = [stop for stop in stops if self.carriers(name, stop.station)]
            arrived |= {other: None for other in targets if self.carriers(name, other)}
        return list(arrived)

    def _without_dead_ends(self):
        """Each stop on a whole way from an input to an exit, with those that can follow it."""
        targets = [target for targets in self.next_stops.values() for target in targets]
        self._leads_out = {stop: self.role(stop) in facts.EXITS for stop in targets}
        for stop, targets in reversed(self.next_stops.items()):
            onward = (target for target in targets if self.role(target) not in ("inspection", "scrap"))
            self._leads_out[stop] = any(map(self._leads_out.get, onward))
        usable, waiting = {}, list(filter(self._leads_out.get, self.inputs))
        while waiting:
            if (stop := waiting.pop()) not in usable:
                usable[stop] = list(filter(self._leads_out.get, self.next_stops.get(stop, ())))
                waiting += usable[stop]
        return usable


def _carries_away(ends, buffers, is_linked):
    """By buffer, the fewest carries between it and one of the ends."""
    counts = dict.fromkeys(ends, 0)
    for near in (queue := list(ends)):
        for name in buffers:
            if name not in counts and is_linked(near, name):
                counts[name] = counts[near] + 1
                queue.append(name)
    return {name: count for name, count in counts.items() if count}


def flows(cell):
    """By the name of the type."""
    return {part["name"]: Flow(cell, part) for part in facts.part_types(cell)}


def lone_passage(cell):
    """Mean seconds for one part of the slowest type, alone in the line."""
    return max(flow.lone_passage() for flow in flows(cell).values())
