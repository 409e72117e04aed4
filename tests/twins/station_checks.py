"""The checker's rules for stations: room, order, work, batches, set-ups and samples."""

import math
from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate, groupby

from twins import facts
from twins.trace_rows import TOLERANCE, fits, say, support, time_outside


def station_faults(stations, downs, events, stays):
    """A trace may leave out all `work` and `setup` rows if no machine has batches or set-ups."""
    reports_work = any(row.event == "work" for row in events) or any(
        station.keys() & {"batch", "changeover", "tool_change"} for station in stations.values()
    )
    rows_at = defaultdict(list)
    for row in events:
        if row.event in ("pick", "drop", "setup", "work"):
            rows_at[row.station].append(row)
    for name, station in stations.items():
        if station.get("role") in ("input", *facts.EXITS):
            continue
        yield from _room_faults(station, rows_at[name])
        yield from _early_picks(stays[name], downs[name], reports_work)
        if not facts.is_machine(station):
            yield from _queue_faults(stays[name], downs[name], rows_at[name])
        elif reports_work:
            yield from _Machine(station, stays[name], downs[name]).faults(rows_at[name])
        if "inspect" in station:
            yield from _sample_faults(station["inspect"]["every"], stays[name])
        if station.get("failures_on") == "operating":
            yield from _idle_failures(stays[name], downs[name])


def _room_faults(station, rows):
    room, inside = station.get("batch", station.get("capacity", 1)), 0
    for row in rows:
        inside += (row.event == "drop") - (row.event == "pick")
        if row.event == "drop" and inside > room:
            yield say(row, f"the station is full: it has room for {room}")


def _early_picks(stays, downs, reports_work):
    for stay in (stay for stay in stays if stay.pick):
        worked, least = time_outside(downs, stay.drop.end, stay.pick.start), support(stay.time)[0][0]
        if worked < least - TOLERANCE:
            yield say(stay.pick, f"picked early, after {worked:.10g} s of {least:g} s of work")
        elif reports_work and facts.mean(stay.time) and not stay.work:
            yield say(stay.pick, "picked early, before its work is reported as done")


def _queue_faults(stays, downs, rows):
    picks = (row for row in rows if row.event == "pick")
    for stay, pick in zip(stays, picks, strict=False):
        if stay.pick is not pick:
            yield say(pick, f"out of order: part {stay.drop.part} came first")
            break
    ahead_ready = None
    for stay in (stay for stay in stays if stay.work):
        if not _follows_at_once(downs, stay.drop.end, stay.work):
            yield say(stay.work, f"its time should run from the end of the drop, at {stay.drop.end:.10g} s")
        allowed = support(stay.time)
        if stay.work.end == ahead_ready:  # it may have been held up by the part ahead
            allowed = [(allowed[0][0], math.inf)]
        yield from _misfit(downs, stay.work, allowed)
        ahead_ready = stay.work.end
    yield from (say(row, "only a machine has set-ups") for row in rows if row.event == "setup")


def _follows_at_once(downs, instant, row):
    return row.start >= instant - TOLERANCE and time_outside(downs, instant, row.start) <= TOLERANCE


def _misfit(downs, row, allowed):
    if not fits(seconds := time_outside(downs, row.start, row.end), allowed):
        yield say(row, f"{seconds:.10g} s does not fit the {row.event} time, which allows {allowed}")


class _Machine:
    """Replays one machine's loads: parts gather, a set-up may follow, and then they are worked together."""

    def __init__(self, station, stays, downs):
        self.station, self.downs = station, downs
        self.stay_of = {id(stay.drop): stay for stay in stays}
        self.raw, self.finished = [], set()
        self.touched = 0.0  # the end of the last pick or drop
        self.setup = self.last_type = None
        self.made_with_tool = 0

    def faults(self, rows):
        for row in rows:
            if row.event == "setup":
                if self.setup or not self.raw:
                    yield say(row, "a set-up with no part waiting for one")
                self.setup = row
            elif row.event == "work":
                if any(stay.work is row for stay in self.raw):
                    yield from self._finish_load(row)
            else:
                yield from self._transfer(row)

    def _wait(self):
        """Seconds from the last pick or drop to the start; None if it cannot start."""
        if not self.raw or self.finished:
            return None
        is_full = len(self.raw) >= self.station.get("batch", 1)
        return 0.0 if is_full else facts.batch_wait(self.station, self.raw[0].time)

    def _transfer(self, row):
        wait = self._wait()
        if wait is not None and time_outside(self.downs, self.touched, row.start) > wait + TOLERANCE:
            yield say(row, f"the machine should be running, {wait:g} s after {self.touched:.10g} s")
        self.touched = row.end
        if stay := self.stay_of.get(id(row)):
            if any((other.drop.type, other.stage) != (row.type, stay.stage) for other in self.raw):
                yield say(row, "a mixed batch: its parts differ in type or in their place on the route")
            self.raw.append(stay)
        elif row.event == "pick":
            self.finished.discard(row.part)
            self.raw = [stay for stay in self.raw if stay.pick is not row]

    def _finish_load(self, work):
        load, wait, first = self.raw, self._wait(), self.setup or work
        if wait is None:
            yield say(first, "it starts with a finished part inside")
        elif abs(time_outside(self.downs, self.touched, first.start) - wait) > TOLERANCE:
            yield say(first, f"it should start {wait:g} s after {self.touched:.10g} s")
        if any(not stay.work or stay.work[:2] != work[:2] for stay in load):
            yield say(work, "the parts of a batch are not worked together")
        yield from self._setup_faults(load[0].drop.type, work)
        yield from _misfit(self.downs, work, support(load[0].time))
        self.made_with_tool += len(load)
        self.finished |= {stay.drop.part for stay in load}
        self.raw, self.setup, self.last_type = [], None, load[0].drop.type

    def _setup_faults(self, part_type, work):
        changeover = self.station.get("changeover", 0) if self.last_type not in (None, part_type) else 0
        tool, tool_change = self.station.get("tool_change"), 0
        if tool and self.made_with_tool >= tool["every"]:
            tool_change, self.made_with_tool = tool["time"], 0
        allowed = [(a + c, b + d) for a, b in support(changeover) for c, d in support(tool_change)]
        if self.setup:
            yield from _misfit(self.downs, self.setup, allowed)
            if not _follows_at_once(self.downs, self.setup.end, work):
                yield say(work, f"it should start when the set-up ends, at {self.setup.end:.10g} s")
        elif not fits(0, allowed):
            yield say(work, f"a set-up is missing, which should take {allowed}")


def _sample_faults(every, stays):
    """Load by load, since any part of a batch may be its sample."""
    good = sampled = 0
    for _, load in groupby(stays, key=lambda stay: (stay.work or stay.drop).end):
        load = list(load)
        roles = [stay.next_role for stay in load]
        if None in roles:  # still under way when the run ends
            return
        good += len(roles) - roles.count("scrap")
        sampled += roles.count("inspection")
        if sampled != good // every:
            yield say(load[-1].pick, f"{sampled} of {good} good parts were inspected, not one in {every}")
            return


def _idle_failures(stays, downs):
    # Work that the run's end cuts short has no row, and may have begun any time after the drop.
    spans = sorted(
        stay.work[:2] if stay.work else (stay.drop.end, stay.pick.start if stay.pick else math.inf)
        for stay in stays
    )
    busy_until = list(accumulate((end for _, end in spans), max))
    for row in downs:
        begun = bisect_right(spans, row.start + TOLERANCE, key=lambda span: span[0])
        if not begun or row.start > busy_until[begun - 1] + TOLERANCE:
            yield say(row, "it fails while it is not operating")
