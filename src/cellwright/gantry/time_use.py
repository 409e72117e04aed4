"""What each gantry and machine was doing at every moment of a trace."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cellwright.core.sections import Spell, State, Tone
from cellwright.gantry.trace import TraceRow

MOVING_LOADED = State("Moving loaded", Tone.PRODUCTIVE)
HANDLING = State("Picking and dropping", Tone.SUPPORTING)
MOVING_EMPTY = State("Moving empty", Tone.WASTED)
STANDING = State("Standing", Tone.IDLE)
GANTRY_STATES = (MOVING_LOADED, HANDLING, MOVING_EMPTY, STANDING)

WORKING = State("Working", Tone.PRODUCTIVE)
SERVED = State("Being loaded or unloaded", Tone.SUPPORTING)
FINISHED = State("Finished and waiting", Tone.WASTED)
EMPTY = State("Empty", Tone.IDLE)
DOWN = State("Down", Tone.FAULT)
MACHINE_STATES = (WORKING, SERVED, FINISHED, EMPTY, DOWN)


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
            if row.event == "move":
                timeline.change(row.start, MOVING_LOADED if held else MOVING_EMPTY)
            elif row.event in ("pick", "drop"):
                timeline.change(row.start, HANDLING)
                held += 1 if row.event == "pick" else -1
            timeline.change(row.end, STANDING)
        return timeline

    def machine(self, name: str) -> Timeline:
        return self.contents(name).interrupted(self.failures(name))

    def contents(self, machine: str) -> Timeline:
        """A machine's states apart from failures.

        Work starts with the drop and not with its own row, which the last part of a run may lack.
        """
        timeline = Timeline(EMPTY)
        for row in self.rows_of[machine]:
            if row.event in ("pick", "drop"):
                timeline.change(row.start, SERVED)
                timeline.change(row.end, EMPTY if row.event == "pick" else WORKING)
            elif row.event == "work":
                timeline.change(row.end, FINISHED)
        return timeline

    def failures(self, station: str) -> list[TraceRow]:
        return [row for row in self.rows_of[station] if row.event == "down"]
