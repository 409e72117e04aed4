"""What each gantry and machine was doing at every moment of a trace."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cellwright.core.sections import Spell, State, Tone
from cellwright.gantry.trace import TraceRow

DOWN = State("Down", Tone.FAULT)

MOVING_LOADED = State("Moving loaded", Tone.PRODUCTIVE)
HANDLING = State("Picking and dropping", Tone.SUPPORTING)
MOVING_EMPTY = State("Moving empty", Tone.WASTED)
STANDING = State("Standing", Tone.IDLE)
GANTRY_STATES = (MOVING_LOADED, HANDLING, MOVING_EMPTY, STANDING, DOWN)

WORKING = State("Working", Tone.PRODUCTIVE)
SERVED = State("Being loaded or unloaded", Tone.SUPPORTING)
SETTING_UP = State("Setting up", Tone.PREPARING)
FINISHED = State("Finished and waiting", Tone.WASTED)
PARTLY_LOADED = State("Partly loaded", Tone.UNDERUSED)
EMPTY = State("Empty", Tone.IDLE)
MACHINE_STATES = (WORKING, SERVED, SETTING_UP, FINISHED, PARTLY_LOADED, EMPTY, DOWN)

# Where a station's parts are in several states, the first of these is the station's.
_PRECEDENCE = (SETTING_UP, WORKING, SERVED, FINISHED, PARTLY_LOADED)


class Stay(NamedTuple):
    """A part at a station. What has not happened by the end of the run is at infinity."""

    part: int
    taken: float  # the drop starts
    arrived: float  # the drop ends
    started: float = math.inf
    ready: float = math.inf
    left: float = math.inf  # the pick starts
    cleared: float = math.inf  # the pick ends


class Timeline:
    """A state at every moment from time 0 on. The last one lasts for ever."""

    def __init__(self, first: State) -> None:
        self._times = [0.0]
        self._states = [first]

    def change(self, time: float, state: State) -> None:
        """Changes come in order of time."""
        if state is not self._states[-1]:
            self._times.append(time)
            self._states.append(state)

    def spells(self, start: float, end: float) -> Iterator[Spell]:
        """Those that overlap a span, cut to it."""
        for index in range(bisect_right(self._times, start) - 1, len(self._times)):
            if self._times[index] >= end:
                return
            until = self._times[index + 1] if index + 1 < len(self._times) else math.inf
            spell = Spell(max(self._times[index], start), min(until, end), self._states[index])
            if spell.end > spell.start:
                yield spell

    def shares(self, states: Sequence[State], start: float, end: float) -> tuple[float, ...]:
        seconds = dict.fromkeys(states, 0.0)
        for spell in self.spells(start, end):
            seconds[spell.state] += spell.end - spell.start
        return tuple(total / (end - start) for total in seconds.values())

    def interrupted(self, failures: Iterable[TraceRow]) -> "Timeline":
        """Down overrides every other state, even a pick or drop that is under way."""
        result, repaired = Timeline(self._states[0]), 0.0
        for failure in failures:
            for spell in self.spells(repaired, failure.start):
                result.change(spell.start, spell.state)
            result.change(failure.start, DOWN)
            repaired = failure.end
        for spell in self.spells(repaired, math.inf):
            result.change(spell.start, spell.state)
        return result


class TimeUse:
    """One run's trace, sorted by the gantry or station that each row concerns."""

    def __init__(self, rows: Iterable[TraceRow]) -> None:
        self.rows_of: dict[str, list[TraceRow]] = defaultdict(list)
        for row in rows:
            self.rows_of[row.resource].append(row)
            if row.event in ("pick", "drop"):
                self.rows_of[row.station].append(row)

    def gantry(self, name: str) -> Timeline:
        timeline, held = Timeline(STANDING), 0
        for row in self.rows_of[name]:
            if row.event == "down":
                continue
            if row.event == "move":
                timeline.change(row.start, MOVING_LOADED if held else MOVING_EMPTY)
            elif row.event in ("pick", "drop"):
                timeline.change(row.start, HANDLING)
                held += 1 if row.event == "pick" else -1
            timeline.change(row.end, STANDING)
        return timeline.interrupted(self.failures(name))

    def machine(self, name: str, batch: int = 1) -> Timeline:
        """`batch` parts start together. A drawer, where each starts by itself, counts as a machine of 1."""
        stays = self.stays(name)
        # Work is written when it ends, so the last parts of a run may lack their rows.
        unwritten = [stay for stay in stays if stay.started == math.inf]
        spans = [(row.start, row.end, SETTING_UP) for row in self.rows_of[name] if row.event == "setup"]
        if len(unwritten) >= batch:
            spans.append((unwritten[batch - 1].arrived, math.inf, WORKING))
        for stay in stays:
            spans += [
                (stay.taken, stay.arrived, SERVED),
                (stay.arrived, stay.started, PARTLY_LOADED if batch > 1 else WORKING),
                (stay.started, stay.ready, WORKING),
                (stay.ready, stay.left, FINISHED),
                (stay.left, stay.cleared, SERVED),
            ]
        timeline = Timeline(EMPTY)
        for time, open_spans in _sweep(spans):
            timeline.change(time, next((state for state in _PRECEDENCE if open_spans[state]), EMPTY))
        return timeline.interrupted(self.failures(name))

    def stays(self, station: str) -> list[Stay]:
        """In order of arrival, at a station that holds parts."""
        stays: list[Stay] = []
        latest: dict[int | None, int] = {}  # by part, which may come twice
        for row in self.rows_of[station]:
            if row.event == "drop" and row.part is not None:
                latest[row.part] = len(stays)
                stays.append(Stay(row.part, row.start, row.end))
            elif row.event == "work":
                index = latest[row.part]
                stays[index] = stays[index]._replace(started=row.start, ready=row.end)
            elif row.event == "pick":
                stay = stays[index := latest[row.part]]
                if stay.started == math.inf:  # a stay that takes no time needs no row
                    stay = stay._replace(started=stay.arrived, ready=stay.arrived)
                stays[index] = stay._replace(left=row.start, cleared=row.end)
        return stays

    def fill(self, station: str, start: float, end: float) -> dict[int, float]:
        """By number of places taken: its share of the time. A place is taken as a drop starts."""
        spans = [(max(stay.taken, start), min(stay.left, end), FINISHED) for stay in self.stays(station)]
        shares: dict[int, float] = defaultdict(float)
        since, count = start, 0
        for time, open_spans in _sweep(spans):
            shares[count] += (time - since) / (end - start)
            since, count = time, open_spans[FINISHED]
        shares[count] += (end - since) / (end - start)
        return {count: share for count, share in shares.items() if share}

    def failures(self, name: str) -> list[TraceRow]:
        return [row for row in self.rows_of[name] if row.event == "down"]


def _sweep(spans: Iterable[tuple[float, float, State]]) -> Iterator[tuple[float, Counter[State]]]:
    """Each time at which a span starts or ends, with how many of each state are open just after it."""
    changes: dict[float, list[tuple[State, int]]] = defaultdict(list)
    for start, end, state in spans:
        if end > start:
            changes[start].append((state, 1))
            changes[end].append((state, -1))
    changes.pop(math.inf, None)
    open_spans: Counter[State] = Counter()
    for time in sorted(changes):
        for state, change in changes[time]:
            open_spans[state] += change
        yield time, open_spans
