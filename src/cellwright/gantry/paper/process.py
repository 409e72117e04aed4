"""The paper's episodes: each starts from the empty line and lasts a fixed time, deadlocked or not."""

import numpy as np

from cellwright.core.process import Bools, Decisions, Declaration, Ints, Objective, Status
from cellwright.gantry.kernel.records import Progress, Records
from cellwright.gantry.paper.runs import PaperRuns
from cellwright.gantry.paper.settings import PaperSettings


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
        self._runs.answer(instances[~is_over], choices[~is_over])
        self._due[instances] = True
        if len(over := instances[is_over]):
            self._told[over] += 1
            self._restart(over[self._told[over] == self.declaration.agents])

    def _is_over(self, which: Ints) -> Bools:
        return np.asarray(self._runs.progress[which] == Progress.FINISHED.value)

    def _restart(self, which: Ints) -> None:
        self._runs.begin(which, self._episodes + np.arange(len(which)), 0.0, self._length)
        self._episodes += len(which)
        self._told[which] = 0
        self._runs.advance(which)
