"""Gantry lines for a learner to practise on."""

from dataclasses import replace

import numpy as np

from cellwright.core.process import Decisions, Declaration, Ints, Objective, Status
from cellwright.gantry.kernel.records import Records
from cellwright.gantry.kernel.rules import Rule
from cellwright.gantry.runs import FEATURES, Runs

# Lines restart at random times, so that a policy keeps meeting the empty line and they never restart in step.
EPISODE_CYCLES = 60.0
EPISODE_PASSAGES = 6.0


class GantryProcess:
    def __init__(self, lines: Records, instances: int, seed: int) -> None:
        line = lines[0]
        self._runs = Runs(lines, instances, seed)
        self.declaration = Declaration(
            instances,
            int(line["gantry_count"]),
            self._runs.rows,
            FEATURES,
            Objective.RATE,
            float(line["cycle"]),
            is_deterministic=not line["is_random"],
        )
        self._episode = EPISODE_CYCLES * line["cycle"] + EPISODE_PASSAGES * line["lone_passage"]
        self._rng = np.random.default_rng(seed)
        self._ends = np.zeros(instances)
        self._episodes = 0
        self._due = np.ones(instances, bool)
        self._restart(self._runs.everyone)

    def ready(self) -> Decisions:
        which = np.flatnonzero(self._due)
        self._due[:] = False
        decisions = self._runs.decisions(which)
        decisions.status[decisions.clock >= self._ends[which]] = Status.TRUNCATED
        return replace(decisions, advice=self._runs.advice(which, Rule.SWAP))

    def act(self, instances: Ints, choices: Ints) -> None:
        over = instances[self._runs.clock[instances] >= self._ends[instances]]
        self._runs.answer(instances, choices)
        self._due[instances] = True
        if len(over):
            self._restart(over)

    def _restart(self, which: Ints) -> None:
        self._ends[which] = self._episode * self._rng.uniform(0.1, 1.9, len(which))
        self._runs.begin(which, self._episodes + np.arange(len(which)), 0.0, np.inf)
        self._episodes += len(which)
        self._runs.advance(which)
