"""The paper's episodes: each starts from the empty line and lasts a fixed time, deadlocked or not."""

import numpy as np

from cellwright.core.process import Bools, Decisions, Declaration, Ints, Objective, Status
from cellwright.gantry.kernel.records import Progress, Record, Records
from cellwright.gantry.paper import entry
from cellwright.gantry.paper.runs import PaperRuns
from cellwright.gantry.paper.settings import PaperSettings


def _wake_after(line: Record, settings: PaperSettings) -> float:
    """Without the guard, only a failure ends a wait of all gantries. If those are rare, one wrong action
    would sleep the episode away."""
    if not settings.penalties:
        return np.inf
    up_times = line["stops"]["failures"]["up"]["mean"]
    failures_a_passage = (line["lone_passage"] / up_times[up_times > 0]).sum()
    return settings.wake_after or (float(line["cycle"]) if failures_a_passage < 1 else np.inf)


class PaperProcess:
    def __init__(self, lines: Records, settings: PaperSettings, instances: int, seed: int) -> None:
        line, runs = lines[0], PaperRuns(lines, instances, seed, settings)
        self.declaration = Declaration(
            instances,
            int(line["gantry_count"]),
            runs.actions,
            runs.features,
            Objective.RATE,
            float(line["cycle"]),
            is_deterministic=not line["is_random"],
        )
        self._runs, self._length, self._episodes = runs, settings.episode, 0
        self._ends, self._wake_after = runs.records["end"], _wake_after(line, settings)
        self._told = np.zeros(instances, int)  # how many gantries have heard that the episode is over
        self._due = np.ones(instances, bool)
        self._restart(runs.everyone)

    def ready(self) -> Decisions:
        """At the end each gantry is asked once more, or one that waited for ever would never learn of it."""
        which = np.flatnonzero(self._due)
        self._due[:] = False
        is_over = self._is_over(which)
        self._runs.asking[which[is_over]] = self._told[which[is_over]]
        decisions = self._runs.decisions(which)
        decisions.status[is_over] = Status.TRUNCATED
        return decisions

    def act(self, instances: Ints, choices: Ints) -> None:
        is_over = self._is_over(instances)
        self._play(instances[~is_over], choices[~is_over])
        self._due[instances] = True
        if len(over := instances[is_over]):
            self._told[over] += 1
            self._restart(over[self._told[over] == self.declaration.agents])

    def _play(self, which: Ints, choices: Ints) -> None:
        """A run ends early after a silence, so that it can be woken."""
        runs = self._runs
        self._ends[which] = np.minimum(runs.clock[which] + self._wake_after, self._length)
        runs.answer(which, choices)
        while len(which := which[self._is_over(which) & (runs.clock[which] < self._length)]):
            self._ends[which] = np.minimum(runs.clock[which] + self._wake_after, self._length)
            entry.wake(runs.records, which)
            runs.advance(which)

    def _is_over(self, which: Ints) -> Bools:
        return np.asarray(self._runs.progress[which] == Progress.FINISHED.value)

    def _restart(self, which: Ints) -> None:
        self._runs.begin(which, self._episodes + np.arange(len(which)), 0.0, self._length)
        self._episodes += len(which)
        self._told[which] = 0
        self._runs.advance(which)
