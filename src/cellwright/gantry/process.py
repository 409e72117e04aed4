"""Gantry lines for a learner to practise on."""

from dataclasses import replace

import numpy as np

from cellwright.core.process import Decisions, Declaration, Hints, Ints, Objective, Status
from cellwright.gantry.kernel.records import Records
from cellwright.gantry.kernel.rules import Rule
from cellwright.gantry.runs import FEATURES, Runs

HINTS = Hints(foresight=0.75, optimiser="muon")

# Lines restart at random times, so that a policy keeps meeting the empty line and they never restart in step.
EPISODE_CYCLES = 60.0
EPISODE_PASSAGES = 6.0
FIRST_RATE, RATE_MEMORY = 0.75, 0.85  # parts a cycle, and the weight left to earlier episodes by each one


class GantryProcess:
    """Each episode is of one of `lines`, at random."""

    def __init__(self, lines: Records, instances: int, seed: int) -> None:
        self._runs = Runs(lines, instances, seed)
        self.declaration = Declaration(
            instances,
            int(lines["gantry_count"].max()),
            self._runs.rows,
            FEATURES,
            Objective.RATE,
            float(lines[0]["cycle"]),
            is_deterministic=len(lines) == 1 and not lines[0]["is_random"],
            hints=HINTS,
        )
        self._lengths = EPISODE_CYCLES * lines["cycle"] + EPISODE_PASSAGES * lines["lone_passage"]
        self._rng = np.random.default_rng(seed)
        self._line, self._ends = self._runs.records["line"], np.zeros(instances)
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
        self._line[which] = self._rng.integers(len(self._lengths), size=len(which))
        self._ends[which] = self._lengths[self._line[which]] * self._rng.uniform(0.1, 1.9, len(which))
        self._runs.begin(which, self._episodes + np.arange(len(which)), 0.0, np.inf)
        self._episodes += len(which)
        self._runs.advance(which)


class MixedProcess(GantryProcess):
    """Many lines on one scale: time is in each one's cycles, and rewards are less its usual rate."""

    def __init__(self, lines: Records, instances: int, seed: int) -> None:
        self._cycles = lines["cycle"].copy()
        self._elapsed = np.full(len(lines), EPISODE_CYCLES)
        self._earned = FIRST_RATE * self._elapsed
        self._rates = np.zeros(instances)  # fixed for an episode, since rewards are sums since its start
        super().__init__(lines, instances, seed)
        self.declaration = replace(self.declaration, time_scale=1.0)

    def ready(self) -> Decisions:
        decisions = super().ready()
        lines, over = self._line[decisions.instance], decisions.status != Status.RUNNING
        clock = decisions.clock / self._cycles[lines]
        for total, last in ((self._earned, decisions.reward), (self._elapsed, clock)):
            total[lines[over]] = RATE_MEMORY * total[lines[over]] + last[over]
        return replace(
            decisions, clock=clock, reward=decisions.reward - self._rates[decisions.instance] * clock
        )

    def _restart(self, which: Ints) -> None:
        super()._restart(which)
        self._rates[which] = self._earned[self._line[which]] / self._elapsed[self._line[which]]
