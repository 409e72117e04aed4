"""Writes a layout into the kernel's `LINE` record."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from cellwright.core.distributions import Distribution
from cellwright.gantry.equipment import Equipment, Station
from cellwright.gantry.kernel.records import DROP, LINE, NONE, PICK, UNLIMITED, Record, Records, Shape, Sort
from cellwright.gantry.layout import Layout
from cellwright.gantry.limits import MAX_PRIORITIES
from cellwright.gantry.rails import travel_time
from cellwright.gantry.run_length import fails_rarely, is_random, paces, round_of_lots, step_rates
from cellwright.gantry.ways import Fate, Purpose
from cellwright.gantry.zones import Hands, zones

MOST_LOAD = 2.0  # where a rough estimate goes wrong
_BETWEEN_STEPS = {Purpose.INSPECTION: 0.25, Purpose.STORAGE: 0.5}


def pack(layout: Layout, cycle: float) -> Records:
    """An array of one line. `cycle` is the seconds a part that features are measured in."""
    lines = np.zeros(1, LINE)
    _Packer(lines[0], layout, cycle).pack()
    return lines


def _set_of(members: Iterable[int]) -> int:
    return sum(1 << member for member in set(members))


def _sort(station: Station) -> Sort:
    if station.slots:
        return Sort.MACHINE if station.is_machine else Sort.QUEUE
    return Sort.INPUT if station.role == "input" else Sort.EXIT


class _Packer:
    def __init__(self, line: Record, layout: Layout, cycle: float) -> None:
        self.line, self.layout, self.cycle, self.hands = line, layout, cycle, Hands(layout)
        self.samples: dict[tuple[float, ...], int] = {}
        self.visits_at: dict[int, list[int]] = defaultdict(list)
        for number, visit in enumerate(layout.visits):
            self.visits_at[visit.station].append(number)

    def pack(self) -> None:
        line, layout = self.line, self.layout
        stops, gantries = len(layout.stops), len(layout.gantries)
        line["stop_count"], line["gantry_count"], line["type_count"] = stops, gantries, len(layout.parts)
        line["clearance"], line["delay"] = layout.clearance, layout.delay
        line["lone_passage"], line["cycle"] = layout.lone_passage(), self.cycle
        line["round_of_lots"] = round_of_lots(layout)
        line["is_random"] = is_random(layout, self.cycle)
        line["first_action_leaf"] = 2 << (gantries - 1).bit_length()
        line["first_other_leaf"] = 3 << (gantries + 2 * stops - 1).bit_length()
        for number, (part, pace) in enumerate(zip(layout.parts, paces(layout, self.cycle), strict=True)):
            lot = (part.batch or 1) if layout.parts[1:] else UNLIMITED  # a lone type is one endless lot
            line["types"][number] = part.weight, lot, pace
        for step in (
            self._stops,
            self._visits,
            self._legs,
            self._stages,
            self._gantries,
            self._utilisation,
            self._zones,
            self._priorities,
        ):
            step()

    def _times(self, record: Record, **times: Distribution | None) -> None:
        for name, time in times.items():
            if time is None:
                continue
            shape, parameters = Shape[time.shape.upper()], time.parameters
            if not time.is_random:
                shape, parameters = Shape.CONSTANT, (time.mean,)
            elif time.shape == "samples":
                start = self.samples.setdefault(
                    parameters, sum(map(len, self.samples))
                )  # equal lists are shared
                self.line["samples"][start : start + len(parameters)] = parameters
                parameters = (start, len(parameters))
            record[name] = shape, time.mean, *(*parameters, 0.0, 0.0)[:3]

    def _failures(self, record: Record, equipment: Equipment) -> None:
        record["name_hash"] = int.from_bytes(hashlib.sha256(equipment.name.encode()).digest()[:8])
        if equipment.up_time:
            failures = record["failures"]
            self._times(failures, up=equipment.up_time, repair=equipment.repair_time)
            failures["are_rare"] = fails_rarely(equipment, self.cycle)
            failures["on_operating"] = equipment.failures_on == "operating"

    def _stops(self) -> None:
        layout = self.layout
        first_slots = dict(
            zip(
                layout.exits,
                accumulate((layout.stations[n].slots for n in layout.exits), initial=0),
                strict=False,
            )
        )
        for number, stop in enumerate(layout.stops):
            record, station = self.line["stops"][number], stop.station
            home, handling = layout.numbers[station.name], layout.cell.handling_at(station)
            record["position"], record["station"], record["kind"] = stop.position, home, _sort(station)
            record["slots"], record["first_slot"] = station.slots or UNLIMITED, first_slots[home]
            record["hands"] = _set_of(self.hands.of(layout.reached_by[number]))
            record["exit_hands"] = _set_of(self.hands.of(layout.reached_by[layout.exits[home]]))
            record["watchers"] = _set_of(layout.reached_by[home] | layout.reached_by[layout.exits[home]])
            record["usual_visit"] = next(iter(self.visits_at[home]), NONE)
            record["never_dry"] = (
                station.role == "input" and not station.arrivals and bool(self.visits_at[home])
            )
            record["tool_life"] = station.tool_change.every if station.tool_change else UNLIMITED
            record["inspect_every"] = station.inspect.every if station.inspect else UNLIMITED
            record["scrap_share"] = station.scrap or 0.0
            self._failures(record, station)
            tool_change = station.tool_change.time if station.tool_change else None
            self._times(
                record, arrivals=station.arrivals, changeover=station.changeover, tool_change=tool_change
            )
            self._times(record, **dict(handling))
        for carry in layout.carries:
            source, target = layout.stops_of(carry)
            self.line["stops"]["pickers"][source] |= 1 << carry.gantry
            self.line["stops"]["droppers"][target] |= 1 << carry.gantry

    def _visits(self) -> None:
        self.line["first_visit"][:] = NONE
        for number, visit in enumerate(self.layout.visits):
            record = self.line["visits"][number]
            record["station"], record["part_type"], record["purpose"] = (
                visit.station,
                visit.part,
                visit.purpose,
            )
            record["order"] = visit.stage + _BETWEEN_STEPS.get(visit.purpose, 0.0)
            record["advances"] = visit.purpose not in _BETWEEN_STEPS
            record["legs"] = [visit.legs.get(fate, NONE) for fate in Fate]
            record["batch_wait"] = self.layout.batch_wait(visit)
            self._times(record, work=visit.time)
            if self.layout.stations[visit.station].role == "input":
                self.line["first_visit"][visit.part, visit.station] = number

    def _legs(self) -> None:
        line, layout, end = self.line, self.layout, 0
        line["visit_at"][: len(layout.legs)] = NONE
        for number, leg in enumerate(layout.legs):
            record, start, end = line["legs"][number], end, end + len(leg.targets)
            record["stage"], record["first_target"], record["end_target"] = leg.stage, start, end
            line["targets"][start:end] = leg.targets
            line["visit_at"][number, [layout.visits[target].station for target in leg.targets]] = leg.targets
        for gantry, target, leg_number in {(c.gantry, c.target, c.leg) for c in layout.carries}:
            hand = 1 << self.hands.carrying(gantry, leg_number)
            line["legs"]["carriers"][leg_number] |= hand
            if layout.visits[target].purpose != Purpose.STORAGE:
                line["legs"]["direct"][leg_number] |= hand

    def _stages(self) -> None:
        self.line["last_stage"] = last = max(visit.stage for visit in self.layout.visits)
        listed = sorted(
            {
                (2 * visit.stage + (visit.purpose == Purpose.STORAGE), visit.station)
                for visit in self.layout.visits
                if visit.purpose in (Purpose.STEP, Purpose.STORAGE)
            }
        )
        self.line["by_stage"][: len(listed)] = [station for _, station in listed]
        starts = np.searchsorted([key for key, _ in listed], np.arange(2 * last + 3))
        self.line["stage_start"][: len(starts)] = starts

    def _gantries(self) -> None:
        layout = self.layout
        stages: dict[int, set[int]] = defaultdict(set)
        sharers: dict[tuple[int, int, int], set[int]] = defaultdict(set)  # by type, stage and action
        for carry in layout.carries:
            for action, visit in ((PICK, layout.visits[carry.source]), (DROP, layout.visits[carry.target])):
                stages[carry.gantry].add(visit.stage)
                if visit.purpose == Purpose.STEP:
                    sharers[visit.part, visit.stage, action].add(carry.gantry)
        for number, gantry in enumerate(layout.gantries):
            record, served = self.line["gantries"][number], layout.served_by(number)
            mates = [
                other for other, rail in enumerate(layout.gantry_rails) if rail == layout.gantry_rails[number]
            ]
            record["grippers"], record["hands"] = gantry.grippers, _set_of(self.hands.of([number]))
            record["speed"], record["acceleration"] = gantry.speed, gantry.acceleration or np.inf
            (record["low"], record["high"]), record["start"] = layout.reaches[number], layout.starts[number]
            record["first_mate"], record["last_mate"] = mates[0], mates[-1]
            record["neighbours"] = _set_of({number - 1, number + 1} & set(mates))
            record["served_count"], record["served"][: len(served)] = len(served), served
            record["first_stage"], record["last_stage"] = (
                min(stages[number] or [0]),
                max(stages[number] or [0]),
            )
            team = {number - 1, number, number + 1}
            handlings = (
                layout.shares[part] * len(crew & team) / len(crew) for (part, *_), crew in sharers.items()
            )
            record["handlings_per_part"] = sum(handlings) or 1
            self._failures(record, gantry)
            own = sum(
                layout.shares[part] / len(crew) for (part, *_), crew in sharers.items() if number in crew
            )
            self._workload(number, own)

    def _workload(self, gantry: int, handlings: float) -> None:
        """Handling, and one round trip for each part."""
        record, stops = self.line["gantries"][gantry], self.line["stops"]
        served, places = record["served"][: record["served_count"]], stops["position"]
        trips = {self.layout.stops_of(carry) for carry in self.layout.carries if carry.gantry == gantry}
        record["heading"] = -1 if sum(places[target] - places[source] for source, target in trips) < 0 else 1
        if len(served):
            record["handling"] = (stops["pick"]["mean"][served] + stops["drop"]["mean"][served]).mean() / 2
            record["span"] = travel_time(
                *map(float, (np.ptp(places[served]), record["speed"], record["acceleration"]))
            )
            busy = handlings * record["handling"] + 2 * record["span"]
            record["workload"] = min(busy / self.cycle, MOST_LOAD)

    def _utilisation(self) -> None:
        """The machines of a step share its parts in proportion to their rates."""
        layout, loads = self.layout, np.zeros(len(self.layout.stops))
        rates = step_rates(layout)
        for visit in layout.visits:
            if visit.step and visit.time and visit.time.mean:
                busy = layout.shares[visit.part] / rates[visit.part, visit.stage] / self.cycle
                loads[visit.station] += busy / layout.stations[visit.station].share_up
        stops = self.line["stops"][: len(loads)]
        stops["utilisation"] = np.minimum(loads[stops["station"]], MOST_LOAD)

    def _zones(self) -> None:
        line, layout = self.line, self.layout
        carriers, stations_end, legs_end = line["legs"]["carriers"][: len(layout.legs)], 0, 0
        for number, zone in enumerate(zones(layout, self.hands)):
            for hand in zone.hands:
                line["hands"][hand] = *self.hands.all[hand], number
            for station in zone.stations:
                line["stops"]["zone"][station] = number
            hands = _set_of(zone.hands) if zone.stations else 0
            stations = sorted(zone.stations, key=lambda station: self.visits_at[station], reverse=True)
            legs = np.flatnonzero(carriers & hands)[::-1]
            stations_start, stations_end = stations_end, stations_end + len(stations)
            legs_start, legs_end = legs_end, legs_end + len(legs)
            line["zone_stations"][stations_start:stations_end], line["zone_legs"][legs_start:legs_end] = (
                stations,
                legs,
            )
            line["zones"][number] = (
                hands,
                zone.calm_suffices,
                zone.has_helpers,
                stations_start,
                stations_end,
                legs_start,
                legs_end,
            )

    def _priorities(self) -> None:
        table, layout = self.line["priorities"], self.layout
        table[:] = MAX_PRIORITIES
        for place, row in reversed(list(enumerate(layout.cell.priorities or ()))):
            gantries = [
                n for n, gantry in enumerate(layout.gantries) if gantry.name in (row.gantry or [gantry.name])
            ]
            stops = [n for n, s in enumerate(layout.stations) if {s.name, *(s.step or ())} & set(row.at)]
            actions = {"pick": [PICK], "drop": [DROP], None: [PICK, DROP]}[row.action]
            table[np.ix_(gantries, stops, actions)] = place
