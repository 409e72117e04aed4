"""The checker's rules for parts: where each is, its route, its gripper and the order in which they enter."""

from collections import defaultdict
from dataclasses import dataclass

from twins import facts
from twins.flow import Stop, flows
from twins.trace_rows import Row, say


@dataclass
class Stay:
    """A part's time at a station, as far as the trace tells it."""

    drop: Row
    stage: int
    time: object  # of its work there, as the cell gives it
    work: Row | None = None
    pick: Row | None = None
    next_role: str | None = None  # of the station that it went to


class Journeys:
    """Follows every part through a run. Yields `faults`, and each station's `stays` in order of arrival."""

    def __init__(self, cell, events):
        self.flows = flows(cell)
        self.stations = {station["name"]: station for station in cell["stations"]}
        self.gantries = {gantry["name"]: gantry for gantry in cell["gantries"]}
        self.held = defaultdict(set)
        self.types, self.stops, self.last_stay = {}, {}, {}
        self.stays, self.faults = defaultdict(list), []
        handlers = {"pick": self._pick, "drop": self._drop, "work": self._work}
        for row in events:
            if row.event in handlers:
                self.faults += (say(row, fault) for fault in handlers[row.event](row))

    def _stay_of(self, row):
        stay = self.last_stay.get(row.part)
        return stay if stay and stay.drop.station == row.station and not stay.pick else None

    def _work(self, row):
        stay = self._stay_of(row)
        if stay and not stay.work:
            stay.work = row
        else:
            yield f"part {row.part} is not there, or is finished already"

    def _type_faults(self, row):
        if self.types.setdefault(row.part, row.type) != row.type:
            yield f"part {row.part} changes its type"

    def _pick(self, row):
        yield from self._type_faults(row)
        part, gantry, hand = row.part, self.gantries[row.resource], self.held[row.resource]
        if self.stations[row.station].get("role") == "input":
            if part in self.stops:
                yield f"part number {part} is used twice"
            self.stops[part] = Stop(0, row.station)
            if self.stops[part] not in self.flows[row.type].inputs:
                yield f"this input does not supply type {row.type}"
        elif stay := self._stay_of(row):
            stay.pick = row
        else:
            yield f"part {part} is not there"
            self.stops.setdefault(part, Stop(0, row.station))
        if len(hand) >= gantry["grippers"]:
            yield f"no free gripper for part {part}"
        elif "finished_after" in gantry and len({self._is_finished(gantry, p) for p in (*hand, part)}) == len(
            hand
        ):
            yield f"the gripper for the role of part {part} is taken"
        hand.add(part)

    def _is_finished(self, gantry, part):
        done = self.flows[self.types[part]].part["route"][: self.stops[part].stage]
        return any(step in done for step in facts.listed(gantry["finished_after"]))

    def _drop(self, row):
        yield from self._type_faults(row)
        part, station, flow = row.part, self.stations[row.station], self.flows[self.types[row.part]]
        if part not in self.held[row.resource]:
            yield f"the gantry does not hold part {part}"
            return
        self.held[row.resource].remove(part)
        source, role = self.stops[part], station.get("role", "machine")
        if part in self.last_stay:
            self.last_stay.pop(part).next_role = role
        stop = next((s for s in flow.next_stops.get(source, ()) if s.station == row.station), None)
        if stop is None:
            stop = Stop(min(source.stage + ("step" in station), len(flow.part["route"])), row.station)
            yield _why_not(self.stations[source.station], station, part)
        self.stops[part] = stop
        if role not in ("input", *facts.EXITS):
            time = facts.work_time(flow.part, stop.stage, station) if stop in flow.next_stops else 0
            self.last_stay[part] = Stay(row, stop.stage, time)
            self.stays[row.station].append(self.last_stay[part])


def _why_not(source, target, part):
    if target.get("role") == "scrap" and not source.get("scrap"):
        return f"{source['name']} makes no scrap"
    return f"not the next stop on the route of part {part}, which comes from {source['name']}"


def sequence_faults(cell, stations, transfers):
    entries = (row for row in transfers if stations[row.station].get("role") == "input")
    for row, planned in zip(entries, facts.planned_types(cell), strict=False):
        if row.type != planned:
            yield say(row, f"type {row.type} is out of the planned sequence, in which {planned} is due")
            return
