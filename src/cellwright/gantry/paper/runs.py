"""A batch of runs whose decisions are the paper's."""

from dataclasses import replace

import numpy as np

from cellwright.core.outcome import Outcome
from cellwright.core.process import Bools, Chooser, Decisions, Features, Ints, Status
from cellwright.gantry.kernel.records import GO_TO, NONE, Progress, Record, Records
from cellwright.gantry.paper import entry
from cellwright.gantry.paper.formulation import AGENT, REWARDS, TERMS, state_names
from cellwright.gantry.paper.settings import PaperSettings
from cellwright.gantry.runs import Runs

PATIENCE = 20.0  # times as long as one part may have to take


def patience_of(line: Record) -> float:
    """Seconds without a delivery that make a deadlock. It grows with all that can make a line slow."""
    stops = line["stops"]
    longest_waits = stops["failures"]["repair"]["mean"].max() + stops["arrivals"]["mean"].max()
    return PATIENCE * float(line["lone_passage"] + longest_waits)


class PaperRuns(Runs):
    def __init__(
        self, lines: Records, count: int, seed: int, settings: PaperSettings, *, logged: bool = False
    ) -> None:
        lines = lines.copy()
        lines["is_unguarded"] = settings.penalties
        super().__init__(lines, count, seed, logged=logged)
        gantries = lines[0]["gantries"][: lines[0]["gantry_count"]]
        places = int(gantries["served_count"].max())
        steps = int((gantries["last_stage"] - gantries["first_stage"]).max())
        readings = (settings.stopover == "no_job", settings.blocking == "job")
        rewards = (getattr(settings, f"reward_{name}") for name in REWARDS)
        self._terms = np.array([(places, steps, *readings, *rewards)], TERMS)
        self.features, self.actions = Features(state_names(places, steps), ()), GO_TO + places
        self._agents = np.zeros((count, len(gantries)), AGENT)
        self._allowed = np.full((count, self.actions), NONE)  # by run: the action of each allowed row
        self.asking = self.records["asking"]
        self._delivered_at, self._patience = self.records["known"]["delivered_at"], patience_of(lines[0])
        self._deadlocked = np.zeros(count, bool)

    def begin(self, which: Ints, numbers: Ints, warmup: float, end: float) -> None:
        super().begin(which, numbers, warmup, end)
        self._agents[which], self._deadlocked[which] = (0.0, NONE, False), False

    def decisions(self, which: Ints) -> Decisions:
        count, agent = len(which), self.asking[which]
        states = np.empty((count, len(self.features.context)), np.float32)
        keys, mask = np.empty((count, self.actions), np.int64), np.empty((count, self.actions), bool)
        entry.describe(self.lines, self._terms, self.records, which, states, keys, mask)
        self._allowed[which] = np.where(mask, keys, NONE)
        shown = (states, np.empty((count, self.actions, 0), np.float32), keys, mask)
        reward, status = self._agents["reward"][which, agent], np.full(count, Status.RUNNING.value)
        return Decisions(which, agent, self.clock[which], *shown, reward, status)

    def answer(self, which: Ints, choices: Ints) -> None:
        actions = self._allowed[which, choices]
        if actions.shape != which.shape or (actions == NONE).any():
            raise ValueError("the controller must choose, for each decision, one row that its mask allows")
        self._note_deadlocks()
        entry.take(self.lines, self._terms, self.records, self._agents, which, actions)
        self.advance(which, answers=actions)

    def with_deadlocks(self, outcome: Outcome, controller: Chooser) -> Outcome:
        """Plays finished runs on, uncounted, until each has delivered again or is known to be deadlocked."""
        ends, last_delivery = self.records["end"], self._delivered_at.copy()

        def in_doubt() -> Bools:
            self._note_deadlocks()
            return np.asarray((self._delivered_at == last_delivery) & ~self._deadlocked)

        ends[:] = last_delivery + self._patience
        self.advance(np.flatnonzero(in_doubt()))
        while len(asking := np.flatnonzero(in_doubt() & (self.progress == Progress.ASKING.value))):
            self.answer(asking, controller.choose(self.decisions(asking), self.features))
        unguarded = np.full(len(ends), float(self.lines[0]["is_unguarded"]))
        found = {"deadlocked": self._deadlocked.astype(float), "unguarded": unguarded}
        # The kernel's watch ends with the run and pauses during failures, so it misses some deadlocks.
        found["stalled"] = np.maximum(outcome.tallies["stalled"], found["deadlocked"])
        return replace(outcome, tallies={**outcome.tallies, **found})

    def _note_deadlocks(self) -> None:
        self._deadlocked |= self.clock >= self._delivered_at + self._patience
