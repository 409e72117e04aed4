"""A line's plain data while it is being changed. Only the finished draft has to be a line that can run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from cellwright.core.changes import Edit, Entry, as_a_whole, listed, put, scaled
from cellwright.core.distributions import read_time
from cellwright.core.errors import InputError, fixed_word, suggest
from cellwright.gantry.equipment import Equipment, Gantry, Station
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell

FAILURE_KEYS = ("mtbf", "mttr", "availability")
_GROUPS = {"machines": (None, "turnover"), "buffers": ("buffer",), "conveyors": ("conveyor",)}


class Chosen(NamedTuple):
    block: str  # stations, gantries or parts
    entry: Entry
    step: str | None = None  # if it was chosen for this one of its steps


class Draft:
    def __init__(self, cell: GantryCell) -> None:
        self.data: Entry = cell.model_dump(mode="json")
        self.stations: list[Entry] = self.data["stations"]
        self.gantries: list[Entry] = self.data["gantries"]
        self.parts: list[Entry] = self.data.get("parts", [])
        self.placed: set[str] = set()  # added or moved, so meant to take part
        self.unordered: list[Entry] = []  # added gantries, whose reach settles their place on the rail
        self._failure_keys_given: dict[str, set[str]] = defaultdict(set)

    def everything(self) -> list[Chosen]:
        blocks = ("stations", "gantries", "parts")
        return [Chosen(block, entry) for block in blocks for entry in self.data.get(block, ())]

    def choose(self, name: str) -> list[Chosen]:
        """What a name stands for: a station, gantry or part type, or else a step, or else a group."""
        if own := [each for each in self.everything() if each.entry["name"] == name]:
            return own[:1]
        if doers := [Chosen("stations", s, name) for s in self.stations if name in listed(s.get("step"))]:
            return doers
        if (word := fixed_word(name)) == "gantries":
            return [Chosen(word, gantry) for gantry in self.gantries]
        if word in _GROUPS:
            if group := [Chosen("stations", s) for s in self.stations if s.get("role") in _GROUPS[word]]:
                return group
            raise InputError("the line has none of these", "Leave this change out", value=name)
        steps = [step for station in self.stations for step in listed(station.get("step"))]
        known = [*(each.entry["name"] for each in self.everything()), *steps, *_GROUPS, "gantries"]
        raise InputError("nothing in the cell has this name", suggest(name, known), value=name)

    def edit_failures(self, entry: Entry, key: str, edit: Edit) -> bool:
        """Of the three figures, the availability gives way, unless a change has set it."""
        given = self._failure_keys_given[entry["name"]]
        if not given and entry.get("availability") is not None:
            stated = Equipment(name=entry["name"], **{each: entry.get(each) for each in FAILURE_KEYS})
            del entry["availability"]
            for each, time in (("mtbf", stated.up_time), ("mttr", stated.repair_time)):
                put(entry, each, time and entry.get(each, time.mean))
        before, value = entry.get(key), edit(entry.get(key))
        if value is None and before is None:
            return False
        given.add(key)
        for each in FAILURE_KEYS if value is None else (key,):
            put(entry, each, value)
        return True

    def reach_ends(self, gantry: Entry) -> list[float]:
        """In metres, in the order written."""
        unchecked: Entry = {"stations": [Station.model_construct(**station) for station in self.stations]}
        probe = GantryCell.model_construct(**unchecked)
        drive = Gantry.model_construct(**gantry)
        reach = probe.reach_of(drive)
        return [next(p for p in probe.places_of(end, drive) if p in reach) for end in drive.reach or ()]

    def finish(self) -> GantryCell:
        for entry in (*self.stations, *self.gantries):
            self._meet_availability(entry)
        with suppress(InputError):  # the whole cell's check says it better
            for gantry in self.unordered:
                self._sort_in(gantry)
        with as_a_whole():
            cell = GantryCell(**self.data)
            for name in self._idle(cell):
                fix = "Put it where a gantry reaches it, or change a reach"
                raise InputError(f"no part would get to {name}", fix)
        return cell

    def _meet_availability(self, entry: Entry) -> None:
        given = self._failure_keys_given[entry["name"]]
        if not all(key in entry for key in FAILURE_KEYS) or len(given) == len(FAILURE_KEYS):
            return
        share, up, repair = entry["availability"], *(read_time(entry[key]).mean for key in ("mtbf", "mttr"))
        if share in (0, 1) or not repair:
            del entry["mtbf"]
            return
        factor = entry.pop("availability") / (1 - share) * repair / up
        free, factor = ("mttr", 1 / factor) if "mtbf" in given else ("mtbf", factor)
        entry[free] = scaled(entry[free], factor)

    def _sort_in(self, gantry: Entry) -> None:
        """By the middle of its reach. Where reaches do not tell, it stays next to its original."""
        if gantry not in self.gantries or "reach" not in gantry:
            return
        middle, place = sum(self.reach_ends(gantry)), self.gantries.index(gantry)
        others = [other for other in self.gantries if other is not gantry]
        middles = {
            index: sum(self.reach_ends(other))
            for index, other in enumerate(others)
            if "reach" in other and other.get("rail") == gantry.get("rail")
        }
        place = max([place, *(index + 1 for index, other in middles.items() if other < middle)])
        place = min([place, *(index for index, other in middles.items() if other > middle)])
        self.gantries[:] = [*others[:place], gantry, *others[place:]]

    def _idle(self, cell: GantryCell) -> Iterable[str]:
        return (name for name in _unused(Layout(cell)) if name in self.placed) if self.placed else ()


def _unused(layout: Layout) -> Iterator[str]:
    yield from layout.unused_stations()
    yield from (gantry.name for index, gantry in enumerate(layout.gantries) if not layout.served_by(index))
