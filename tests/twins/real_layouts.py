"""Draws lines with everything in docs/real-lines.md, crowded so that careless control would deadlock."""

import math
from itertools import pairwise, zip_longest

from twins import facts
from twins.flow import flows

QUEUES = ("buffer", "conveyor")


class RealLine:
    """One attempt at a cell. Each type of part walks from gantry to gantry, and stations grow on its way.

    Places are (rail, tick). Shares differ by cell, so that some cells are all of a sort.
    """

    def __init__(self, rng, times, draw_reaches):
        self.rng, self.times = rng, times
        self.tick_m = rng.choice([0.1, 0.25, 0.5])
        self.cell = {"kind": "gantry", "handling": times.handling(rng.random() < 0.4)}
        self.stations, self.gantries, self.zones = [], [], []
        self.cell |= {"stations": self.stations, "gantries": self.gantries}
        self.ends = {}  # by station: the places of its drop and of its pick
        self.steps = 0
        self.reuse_share = rng.choice([0, 0.3, 0.6])
        self.queue_share = rng.choice([0, 0.3, 0.3, 0.6])
        self._lay_rails(draw_reaches)

    def build(self):
        """The cell, or None if this attempt cannot be run."""
        if not all(self.zones):
            return None
        try:
            self._add_types()
        except _NoRoom:
            return None
        rails_used = {rail for ends in self.ends.values() for rail, _ in ends}
        if rails_used != facts.crews(self.cell).keys() or not self._is_runnable():
            return None
        self._add_spares()
        self._equip_machines()
        self._equip_gantries()
        if self.rng.random() < 0.3:
            self.cell["decision_delay"] = self.times.seconds(1, 8) / 4
        self.rng.shuffle(self.stations)
        return self.cell if self._is_runnable() else None

    def _is_runnable(self):
        return all(flow.is_runnable() for flow in flows(self.cell).values())

    def _chance(self, *shares):
        """A test that passes as often as one of these shares says."""
        share = self.rng.choice(shares)
        return lambda: self.rng.random() < share

    def _metres(self, ticks):
        return round(ticks * self.tick_m, 6)

    def _lay_rails(self, draw_reaches):
        rng, crews = self.rng, []
        clearance = rng.choice([1, 2, 4, 8])
        self.cell["clearance"] = self._metres(clearance)
        rails = rng.choice([[None]] * 4 + [["A", "B"], [None, "B"], ["A", "B", "C"]])
        grippers = rng.choice([[1], [2], [1, 2], [1, 2]])
        for rail in rails:
            count = rng.choice([1, 2, 2, 3, 4] if len(rails) == 1 else [1, 1, 2])
            length = count * rng.randint(20, 40) + clearance * (count - 1)
            stated = draw_reaches(rng, count, length, clearance)
            if rng.random() < 0.5:  # a relay, in which neighbours share little and must hand parts over
                borders = [length * index // count for index in range(count + 1)]
                stated = [(max(0, low - 2), min(length, high + 2)) for low, high in pairwise(borders)]
            crews.append([])
            for reach, (low, high) in zip(stated, facts.narrowed(stated, clearance), strict=True):
                gantry = {"grippers": rng.choice(grippers)} | self.times.drive()
                if rail:
                    gantry["rail"] = rail
                if math.isfinite(reach[0]):
                    gantry["reach"] = [self._metres(limit) for limit in reach]
                crews[-1].append((gantry, {(rail, t) for t in range(max(low, 0), min(high, length) + 1)}))
        # The rails' gantries alternate in the list, so that neighbours there are not neighbours on a rail.
        for gantry, zone in filter(None, (entry for row in zip_longest(*crews) for entry in row)):
            self.gantries.append({"name": f"g{len(self.gantries) + 1}"} | gantry)
            self.zones.append(zone)

    def _free_place(self, zone):
        free = sorted(zone - {place for ends in self.ends.values() for place in ends})
        if not free:
            raise _NoRoom
        return self.rng.choice([free[0], free[-1], *self.rng.choices(free, k=4)])

    def _add(self, role, zone, exit_zone=None, **keys):
        rng, name = self.rng, f"{role or 'M'}{len(self.stations)}"
        rail, tick = place = self._free_place(zone)
        exit_rail, exit_tick = exit_place = self._free_place(exit_zone - {place}) if exit_zone else place
        if exit_rail != rail and exit_rail is None:  # exit_rail cannot name the unnamed rail
            raise _NoRoom
        station = {"name": name, "role": role, "rail": rail, "position": self._metres(tick)}
        station = {key: value for key, value in station.items() if value is not None} | keys
        if role == "conveyor":
            station["exit"] = self._metres(exit_tick)
            station |= {"exit_rail": exit_rail} if exit_rail != rail else {}
        station |= self.times.station(station, "swap" in self.cell["handling"])
        if role in ("conveyor", "inspection") or (role == "buffer" and rng.random() < 0.3):
            station["time"] = self._time(40)
        if role == "conveyor" or (role in ("buffer", "inspection") and rng.random() < 0.6):
            station["capacity"] = rng.choice([1, 2, 2, 3, 6])
        if "mtbf" in station:
            self._vary_failures(station, can_operate=role not in ("input", *facts.EXITS))
        self.stations.append(station)
        self.ends[name] = place, exit_place
        return station

    def _time(self, high):
        return self.times.spread(self.times.seconds_or_zero(1, high))

    def _vary_failures(self, equipment, can_operate):
        if self.rng.random() < 0.4:
            del equipment[self.rng.choice(["mtbf", "mttr"])]
            equipment["availability"] = self.rng.choice([0.85, 0.95, 0.95, 1])
        if can_operate and self.rng.random() < 0.4:
            equipment["failures_on"] = "operating"

    def _in_zone(self, carrier, *roles):
        zone = self.zones[carrier]
        return [s for s in self.stations if s.get("role") in roles and self.ends[s["name"]][0] in zone]

    def _takers(self, station):
        return [index for index, zone in enumerate(self.zones) if self.ends[station["name"]][1] in zone]

    def _new_step(self):
        self.steps += 1
        return f"p{self.steps}"

    def _add_types(self):
        rng = self.rng
        parts = [self._walk(f"T{number}") for number in range(rng.choice([1, 1, 2, 2, 3]))]
        if rng.random() < 0.3:
            parts.append(parts[0] | {"name": "Twin"})
        self.cell["parts"] = parts
        if len(parts) > 1 and rng.random() < 0.7:  # against the first type's direction, if it can be run
            parts.append({"name": "Back", "route": parts[0]["route"][::-1]})
            if not self._is_runnable():
                parts.pop()
        with_shares, with_lots = rng.random() < 0.6, rng.random() < 0.5
        for part in parts:
            if with_shares:
                part["share"] = rng.choice([0.1, 0.2, 0.3, 0.7, 1, 3])
            if with_lots:
                part["batch"] = rng.choice([1, 2, 3, 7])
            if part["route"] and rng.random() < 0.5:
                step = rng.choice(part["route"])
                doer = rng.choice([s["name"] for s in self.stations if step in s.get("step", ())])
                part["times"] = {key: self._time(60) for key in rng.sample([step, doer], rng.randint(1, 2))}
        if rng.random() < 0.6:
            self.cell["route"] = parts[0].pop("route")
            if len(parts) == 1:
                del self.cell["parts"]

    def _walk(self, name):
        rng, route = self.rng, []
        carrier = rng.randrange(len(self.zones))
        source = self._terminal("input", carrier)
        visited = {carrier}
        reuse_share = self.reuse_share if name == "T0" else 0.75
        for _ in range(rng.randint(2, 3 + len(self.zones))):
            others = [n for n in range(len(self.zones)) if n not in visited] or range(len(self.zones))
            if rng.random() < 0.6:
                others = [n for n in others if self.zones[n] & self.zones[carrier]] or others
            taker = rng.choice(others) if rng.random() < 0.7 else carrier
            known = self._in_zone(carrier, None, "turnover", *QUEUES)
            if known and rng.random() < reuse_share:
                station = self._revisit(rng.choice(known), route)
                taker = rng.choice(self._takers(station))
            else:
                self._extend(carrier, taker, route)
            visited.add(carrier := taker)
        sink = self._terminal("output", carrier)
        own = {role: s["name"] for role, s in (("input", source), ("output", sink)) if rng.random() < 0.6}
        return {"name": name, "route": route} | own

    def _terminal(self, role, carrier):
        known = self._in_zone(carrier, role)
        if known and self.rng.random() < 0.6:
            return self.rng.choice(known)
        return self._add(role, self.zones[carrier])

    def _revisit(self, station, route):
        if "after" in station:
            station["after"] = sorted({*station["after"], route[-1] if route else "input"})
        elif self.rng.random() < 0.6:
            route.append(self.rng.choice(station["step"]))
        else:
            route.append(self._new_step())
            station["step"].append(route[-1])
            if self.rng.random() < 0.6:
                station.setdefault("times", {})[route[-1]] = self._time(60)
        return station

    def _extend(self, carrier, taker, route):
        """Adds a station that one gantry loads and another, or the same, unloads."""
        rng, shared = self.rng, self.zones[carrier] & self.zones[taker]
        role = rng.choice([None] * 5 + ["turnover"])
        if rng.random() < self.queue_share:
            role = rng.choice(["buffer", "buffer", "conveyor"])
        if taker != carrier and rng.random() < 0.4:
            role = "buffer"
        if len(shared) < 2:
            role = "conveyor"
        if role in QUEUES and rng.random() < 0.65:
            keys = {"after": route[-1:] or ["input"]}
        else:
            route.append(self._new_step())
            keys = {"step": route[-1:]}
        if role == "conveyor":
            self._add(role, self.zones[carrier], self.zones[taker], **keys)
        else:
            self._add(role, shared, **keys)

    def _try_adding(self, role, zone, exit_zone=None, **keys):
        try:
            return self._add(role, zone, exit_zone, **keys)
        except _NoRoom:
            return None

    def _add_spares(self):
        """Parallel stations, some of them dead ends or switched off, and buffers that parts may skip."""
        rng = self.rng
        doubles, stores = self._chance(0, 0.3, 0.6), self._chance(0, 0.2, 0.5)
        for station in list(self.stations):
            role, zone = station.get("role"), self.zones[rng.choice(self._takers(station))]
            if doubles() and role != "conveyor":
                keys = {key: list(station[key]) for key in ("step", "after") if key in station}
                self._try_adding(role, zone, **keys, **({"enabled": False} if rng.random() < 0.25 else {}))
            if stores() and (role == "input" or "step" in station):
                self._try_adding("buffer", zone, after=list(station.get("step", ["input"])))

    def _equip_machines(self):
        rng = self.rng
        batches, changes, wears = (self._chance(0, 0.3, 0.8) for _ in range(3))
        samples, spoils = (self._chance(0, 0, 0.4, 0.9) for _ in range(2))
        for machine in list(filter(facts.is_machine, self.stations)):
            if batches():
                machine["batch"] = rng.choice([2, 2, 3])
                if rng.random() < 0.5:
                    machine["batch_wait"] = self.times.seconds_or_zero(1, 90)
            if changes():
                machine["changeover"] = self._time(60)
            if wears():
                machine["tool_change"] = {"every": rng.choice([1, 2, 3, 10]), "time": self._time(60)}
            if samples():
                self._divert(machine, "inspect", {"every": rng.choice([1, 2, 3, 5])}, "inspection")
            if spoils():
                self._divert(machine, "scrap", rng.choice([0.05, 0.2, 0.5]), "scrap")
        for drawer in [station for station in self.stations if station.get("role") == "inspection"]:
            if spoils():
                self._divert(drawer, "scrap", 0.3, "scrap")

    def _divert(self, station, key, value, role):
        """Sends some of a station's parts aside, to a place that others use already if there is one."""
        carrier = self.rng.choice(self._takers(station))
        known = self._in_zone(carrier, role)
        shares = known and self.rng.random() < 0.8
        if target := self.rng.choice(known) if shares else self._try_adding(role, self.zones[carrier]):
            names_it = key == "inspect" and self.rng.random() < 0.5
            station[key] = value | {"at": target["name"]} if names_it else value
            if not self._is_runnable():
                del station[key]

    def _equip_gantries(self):
        rng = self.rng
        steps = sorted({step for part in facts.part_types(self.cell) for step in part["route"]})
        fixes_roles, fails = self._chance(0, 0.5, 1), self._chance(0, 0, 0.5, 1)
        for gantry, reach in zip(self.gantries, facts.reaches(self.cell), strict=True):
            if steps and gantry["grippers"] == 2 and fixes_roles():
                gantry["finished_after"] = rng.sample(steps, min(len(steps), rng.choice([1, 1, 2])))
            if fails():
                gantry["mtbf"] = self.times.seconds(60, 900)
                gantry["mttr"] = self.times.spread(self.times.seconds(2, 50))
                self._vary_failures(gantry, can_operate=True)
            for side, limit in enumerate(gantry.get("reach", ())):
                for station in self.stations:
                    ends = facts.positions_on(gantry.get("rail"), [station])
                    # A conveyor's name will do if its other end is not the nearer one.
                    if limit in ends and abs(limit - reach[side]) < facts.ROUNDING_M:
                        others = (end - limit for end in ends if end != limit)
                        if all(offset > 0 if side else offset < 0 for offset in others):
                            gantry["reach"][side] = station["name"]


class _NoRoom(Exception):
    pass
