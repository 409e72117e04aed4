"""A batch of runs of one station: the bridge between Python and the kernel."""

import numpy as np

from cellwright.assembly import packing
from cellwright.assembly.kernel import entry, records
from cellwright.assembly.kernel.records import NONE, Hidden, Known, Progress, Records, Station
from cellwright.assembly.kernel.rules import Rule
from cellwright.assembly.script import Script
from cellwright.core.process import Bools, Decisions, Features, Ints, Status

ROWS = 10
UNLIMITED = 2**62
STATUS = np.array([Status.RUNNING, Status.TERMINATED])  # by `Progress`
EVENTS_PER_ATTEMPT = 4  # at most: a reach, a start, a wait and an end


class Runs:
    """Begins with the runs of a script. Of their products, those in `counted` are measured."""

    def __init__(self, station: Station, script: Script, counted: range, *, logged: bool = False) -> None:
        count, products, tasks = script.repeats.shape
        self.station, self.everyone = station, np.arange(count)
        self.known = Known(
            packing.floors(station, count), packing.beliefs(station, count), packing.outlooks(station, count)
        )
        events = EVENTS_PER_ATTEMPT * (products * tasks + int(script.repeats.sum(axis=(1, 2)).max()))
        self.hidden = Hidden(
            np.zeros((count, 1), records.RUN),
            np.zeros(self.known.floor.running.shape, records.ATTEMPT),
            np.zeros(script.first.shape),
            np.zeros(script.repeats.shape, np.int32),
            np.zeros(script.whims.shape),
            np.zeros(script.sort.shape, np.int32),
            np.zeros((count, products)),
            np.zeros((count, len(station.workers))),
            np.zeros((count, events * logged), records.LOG_ENTRY),
            np.zeros((1, 0, 2), np.int32),
        )
        self.records, self.clocks = self.hidden.run[:, 0], self.known.floor.clock[:, 0]
        self.records["counted_from"], self.records["counted_to"] = counted.start, counted.stop
        self.progress, self._now, self._waste = (
            self.records["progress"],
            self.clocks["now"],
            self.records["waste"],
        )
        self._decisions, self._unit = self.records["decisions"], float(station.outline["unit"][0])
        truth, considered = packing.outlooks(station, count), np.zeros(ROWS, records.OPTION)
        self._batch = entry.Batch(self.known, self.hidden, truth, considered)
        self._zeros = np.zeros(count, int)
        self._shown: entry.Shown | None = None
        self._offered = np.full((count, ROWS), NONE)  # by run: the action of each allowed row
        self.begin(self.everyone, script)

    @property
    def asking(self) -> Ints:
        return np.flatnonzero(self.progress == Progress.ASKING.value)

    def begin(self, which: Ints, script: Script) -> None:
        for name in ("first", "repeats", "whims", "sort"):
            getattr(self.hidden, name)[which] = getattr(script, name)
        self._batch.truth.ways["time"][which] = script.usual
        entry.begin(self.station, self._batch, which)

    def follow(self, plans: Ints) -> None:
        """[1 or runs, entries, 2] ways and products. They may be changed in place."""
        self.hidden = self.hidden._replace(plan=plans)
        self._batch = self._batch._replace(hidden=self.hidden)
        self.records["planned"] = plans.shape[1]

    def advance(self, which: Ints, rule: Rule = Rule.ASK, budget: int | Ints = 0) -> None:
        """Each runs to its end, or to the first decision after the `budget` that the rule takes."""
        unanswered, budgets = np.full(len(which), NONE), np.full(len(which), budget)
        entry.advance(self.station, self._batch, which, rule.value, unanswered, budgets)

    def decisions(self, which: Ints, features: Features) -> Decisions:
        if self._shown is None:
            count = len(self.everyone)
            self._shown = entry.Shown(
                np.zeros((count, len(features.context)), np.float32),
                np.zeros((count, ROWS, len(features.row)), np.float32),
                np.zeros((count, ROWS), np.int64),
                np.zeros((count, ROWS), bool),
            )
        entry.describe(self.station, self._batch, which, self._shown)
        context, rows, keys, mask = (array[: len(which)] for array in self._shown)
        self._offered[which] = np.where(mask, keys, NONE)
        agent, status = self._zeros[: len(which)], STATUS[self.progress[which]]
        reward = self._waste[which] / -self._unit
        return Decisions(which, agent, self._now[which], context, rows, keys, mask, reward, status)

    def answer(self, which: Ints, choices: Ints) -> None:
        """Take a row of each run's latest decision. The kernel trusts its orders: the mask holds here."""
        actions = self._offered[which, choices]
        if actions.shape != which.shape or NONE in actions:
            raise ValueError("the controller must choose, for each decision, one row that its mask allows")
        self.order(which, actions)

    def allowed(self, run: int) -> Bools:
        """By action."""
        mask = np.zeros(len(self.station.ways) + 1, bool)
        entry.allow(self.station, self.known, int(run), mask)
        return mask

    def order(self, which: Ints, actions: Ints) -> None:
        """They must be allowed."""
        self._decisions[which] += 1
        entry.advance(self.station, self._batch, which, Rule.ASK.value, actions, self._zeros)

    def log(self, run: int) -> Records:
        """Every event of a run so far."""
        return self.hidden.log[run, : self.records["logged"][run]]
