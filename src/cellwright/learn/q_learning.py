"""Q-learning on any process: play, remember, replay. What holds the values is a `QFunction`.

target = reward + discount ** (1 + elapsed) * the best allowed value at the same agent's next decision
"""

import time
from collections.abc import Iterator
from typing import Protocol

import numpy as np
from threadpoolctl import threadpool_limits

from cellwright.core.process import Decisions, Floats, Ints, Process, Status
from cellwright.learn.budget import Budget, Checkpoint, Learned
from cellwright.learn.collector import Collector, Experience
from cellwright.learn.q_settings import QSettings
from cellwright.learn.replay import Replay, Transitions, UniformReplay

DECISIONS_PER_INSTANCE = 16  # in a round of playing, between rounds of updates


class QFunction(Protocol):
    def values(self, decisions: Decisions) -> Floats:
        """[N, rows]"""

    def update(self, batches: Transitions, rate: float) -> None:
        """One step towards the targets for each batch, in order."""

    def controller(self) -> Learned:
        """Takes the best action by the present values. Later updates do not change it."""


class EpsilonGreedy:
    """An actor that takes any allowed row with the chance `epsilon`. It also counts episodes."""

    def __init__(self, function: QFunction, instances: int, rng: np.random.Generator) -> None:
        self._function, self._rng, self._ended = function, rng, np.zeros(instances, bool)
        self.epsilon, self.episodes = 1.0, 0

    def __call__(self, decisions: Decisions) -> tuple[Ints, Floats]:
        ended = decisions.status != Status.RUNNING.value
        self.episodes += int(np.count_nonzero(ended & ~self._ended[decisions.instance]))
        self._ended[decisions.instance] = ended
        values = self._function.values(decisions)
        explorers = (self._rng.random(len(values)) < self.epsilon).nonzero()[0]
        values[explorers] = self._rng.random((len(explorers), values.shape[1]))
        return np.where(decisions.mask, values, -np.inf).argmax(axis=1), decisions.agent[:, None] + 0.0


def exploration(settings: QSettings, share: float) -> float:
    """It falls by the same factor in equal shares of the budget, or evenly if it starts or ends at zero."""
    start, end = settings.exploration_start, settings.exploration_end
    along = min(share / settings.exploration_span, 1.0) if settings.exploration_span else 1.0
    return float(start * (end / start) ** along if start and end else start + (end - start) * along)


def transitions_in(experience: Experience, settings: QSettings) -> tuple[Ints, Transitions]:
    """With the agent of each."""
    steps, own = experience.steps, experience.complete
    following, choice = experience.successor[own], steps.choice[own]
    discount = settings.discount ** (1.0 + experience.elapsed[own] / settings.time_unit)
    discount[steps.status[following] == Status.TERMINATED] = 0.0
    return steps.notes[own, 0].astype(int), Transitions(
        steps.context[own],
        steps.rows[own, choice],
        choice.astype(np.int32),
        experience.earned[own].astype(np.float32),
        discount.astype(np.float32),
        steps.context[following],
        steps.rows[following],
        steps.mask[following],
    )


def learn(
    process: Process,
    function: QFunction,
    settings: QSettings,
    budget: Budget,
    rng: np.random.Generator,
    replay: Replay | None = None,
) -> Iterator[Checkpoint]:
    """Yields after every round, until the budget is used."""
    declared = process.declaration
    replay = replay or UniformReplay(declared.agents, settings.replay_size)
    collector, actor = Collector(process), EpsilonGreedy(function, declared.instances, rng)
    per_round = declared.instances * DECISIONS_PER_INSTANCE
    updates = max(round(per_round * settings.replay_ratio / (settings.batch * declared.agents)), 1)
    seconds, steps, share = 0.0, 0, 0.0
    with threadpool_limits(1):
        while share < 1.0:
            began = time.perf_counter()
            actor.epsilon = exploration(settings, share)
            replay.add(*transitions_in(collector.collect(actor, per_round), settings))
            if batches := replay.draw(updates, settings.batch, rng):
                function.update(
                    batches, settings.learning_rate * (1 - share * (1 - settings.learning_rate_end))
                )
            seconds += time.perf_counter() - began if steps else 0.0  # the first round compiles
            steps += per_round
            share = budget.share_used(seconds, steps, actor.episodes)
            yield Checkpoint(function.controller(), steps, seconds, share)
