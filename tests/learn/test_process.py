"""The collector and the learner on a process that is not a gantry line."""

import numpy as np
import pytest
from learn.errands import ERRANDS, Errands

from cellwright.core.process import Status
from cellwright.learn import ppo
from cellwright.learn.budget import Budget
from cellwright.learn.collector import Collector
from cellwright.learn.returns import Advantages


def first_allowed(decisions):
    choice = decisions.mask.argmax(axis=1)
    return choice, decisions.rows[np.arange(len(choice)), choice] * decisions.context[:, :1]


def test_each_transition_joins_one_instances_own_decisions():
    collector = Collector(Errands(7, seed=0, loss=0.1))
    for _ in range(5):
        experience = collector.collect(first_allowed, 100)
        complete = experience.complete
        assert len(complete) > 40
        assert (experience.steps.status[complete] == Status.RUNNING).all()
        assert (experience.elapsed[complete] == 1).all()
        assert experience.earned[complete] == pytest.approx(experience.steps.notes[complete, 0], abs=1e-6)


def test_no_transition_is_lost_between_collections():
    process = Errands(7, seed=1, loss=0)
    collector = Collector(process)
    complete = sum(len(collector.collect(first_allowed, 10).complete) for _ in range(50))
    assert 0 <= len(process.regrets) - complete <= 7


def test_advantages_follow_the_recursion_and_stop_at_the_end():
    process = Errands(1, seed=2, loss=0)
    experience = Collector(process).collect(first_allowed, ERRANDS + 1)
    first, second, third = experience.earned[:ERRANDS]
    fade = np.exp(-1 / (process.declaration.hints.foresight * ERRANDS))
    found = Advantages(process.declaration)(experience, np.array([1.0, 2.0, 4.0, 99.0]))
    assert found[0] == pytest.approx(first + 1 + fade * (second + 2 + fade * (third - 4)))


def test_ppo_learns_the_best_choice():
    *_, last = ppo.learn(Errands(128, seed=3), Budget(steps=200_000), seed=3)
    fresh = Errands(128, seed=4)
    for _ in range(100):
        decisions = fresh.ready()
        fresh.act(decisions.instance, last.network.choose(decisions, fresh.declaration.features))
    assert np.mean(fresh.regrets) < 0.01  # choosing at random loses 0.5
