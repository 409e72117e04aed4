"""Stations for a learner to practise on.

The reward is minus the time that is wasted (see kernel/outlook.py), at the mean times of the run's own
people. It differs from minus the cycle time only by a constant and by luck of mean zero, and is far less
noisy.
"""

import numpy as np

from cellwright.assembly.feature_names import features_of
from cellwright.assembly.kernel.records import Progress, Station
from cellwright.assembly.kernel.rules import Rule
from cellwright.assembly.people import People
from cellwright.assembly.runs import ROWS, Runs
from cellwright.assembly.script import BLOCK, Script, drawn
from cellwright.core.process import Decisions, Declaration, Hints, Ints, Objective

HINTS = Hints(passes=3, curiosity=3.0)
TIME_SCALE = 1.5  # typical tasks
SHIFT_PRODUCTS = 3  # for each product at once, where the estimate of a person is carried on


class AssemblyProcess:
    def __init__(self, people: People, station: Station, instances: int, seed: int) -> None:
        at_once, self._people, self._seed = people.work.products_at_once, people, seed
        counted = SHIFT_PRODUCTS * at_once if at_once > 1 or people.work.cell.remember else 1
        self._products, self._episodes = counted + at_once - 1, 0
        self._stock = self._draw(max(instances, BLOCK))
        self._runs = Runs(station, self._stock[:instances], range(counted))
        self._used = instances
        objective = Objective.RATE if at_once > 1 else Objective.TOTAL
        time_scale = TIME_SCALE * float(station.outline["unit"][0])
        self.declaration = Declaration(
            instances, 1, ROWS, features_of(people), objective, time_scale, hints=HINTS
        )
        # The first runs begin part of the way through, or all would reach their ends together.
        ahead = np.random.default_rng(seed).integers(counted * len(people.work.tasks), size=instances)
        self._runs.advance(self._runs.everyone, Rule.BALANCE, ahead)
        self._due = np.ones(instances, bool)

    def ready(self) -> Decisions:
        which = self._due.nonzero()[0]
        self._due[:] = False
        return self._runs.decisions(which, self.declaration.features)

    def act(self, instances: Ints, choices: Ints) -> None:
        over = instances[self._runs.progress[instances] == Progress.DONE.value]
        self._runs.answer(instances, choices)
        self._due[instances] = True
        if len(over):
            if self._used + len(over) > len(self._stock):
                self._stock, self._used = self._draw(len(self._stock)), 0
            self._runs.begin(over, self._stock[self._used : self._used + len(over)])
            self._used += len(over)
            self._runs.advance(over)

    def _draw(self, count: int) -> Script:
        self._episodes += count
        return drawn(self._people, range(self._episodes - count, self._episodes), self._seed, self._products)
