"""The Q-learner, on a process whose values can be worked out by hand."""

import numpy as np
import pytest

from cellwright import InputError
from cellwright.core.process import Decisions, Declaration, Features, Objective, Status
from cellwright.learn import dqn
from cellwright.learn.budget import Budget
from cellwright.learn.q_learning import exploration
from cellwright.learn.q_settings import DqnSettings
from cellwright.learn.replay import Transitions, UniformReplay
from cellwright.policy.agents import q_values

# By state and action. State 2 is the end, and state 1 bars action 2, which would be the best.
NEXT = np.array([[0, 1, 2], [0, 2, 1]])
REWARD = np.array([[0.0, 1.0, 0.5], [-1.0, 4.0, 9.0]])
SECONDS = np.array([[0.0, 2.0, 1.0], [4.0, 1.0, 0.0]])
ALLOWED = np.array([[True, True, True], [True, True, False], [True, True, True]])
# With a discount of 0.8: Q(1, 1) = 4, Q(0, 1) = 1 + 0.8³ · 4, Q(0, 0) = 0.8 · Q(0, 1), and
# Q(1, 0) = -1 + 0.8⁵ · Q(0, 1).
VALUES = np.array([0.8 * 3.048, 3.048, 0.5, -1 + 0.32768 * 3.048, 4.0])


class Rooms:
    """Odd instances belong to a second agent, who gets half the reward. Episodes are cut after 3 steps."""

    def __init__(self, instances):
        features = Features(("first", "second", "end"), ())
        self.declaration = Declaration(instances, 2, 3, features, Objective.DISCOUNTED, 1.0)
        self.all, self.rng, self.episodes = np.arange(instances), np.random.default_rng(0), 0
        self.state, self.steps = np.zeros((2, instances), int)
        self.clock, self.earned = np.zeros((2, instances))

    def ready(self):
        status = np.select([self.state == 2, self.steps == 3], [Status.TERMINATED, Status.TRUNCATED])
        shown = (np.eye(3, dtype=np.float32)[self.state], np.empty((len(self.all), 3, 0), np.float32))
        offered = (np.tile(np.arange(3), (len(self.all), 1)), ALLOWED[self.state])
        return Decisions(self.all, self.all % 2, self.clock, *shown, *offered, self.earned, status)

    def act(self, instances, choices):
        assert ALLOWED[self.state, choices].all()
        goes_on, taken = (self.state < 2) & (self.steps < 3), (self.state % 2, choices)
        reward = REWARD[taken] / (1 + self.all % 2) + self.rng.normal(0, 0.1, len(choices))
        self.earned, self.clock = goes_on * (self.earned + reward), goes_on * (self.clock + SECONDS[taken])
        self.state, self.steps = goes_on * NEXT[taken], goes_on * (self.steps + 1)
        self.episodes += np.count_nonzero(~goes_on)


def settings(**own):
    return DqnSettings(
        discount=0.8, layers=16, exploration_end=0.5, learning_rate=0.01, target_every=10, **own
    )


@pytest.mark.parametrize("own", [{}, {"double": True, "loss": "huber", "optimiser": "rmsprop"}])
def test_each_agent_learns_its_own_values(own):
    *_, last = dqn.learn(Rooms(64), settings(**own), Budget(steps=100_000), 0)
    found = q_values(np, last.network.weights, "relu", np.eye(3)[:2]).reshape(2, 6)[:, :5]
    np.testing.assert_allclose(found, [VALUES, VALUES / 2], atol=0.03)


def test_a_budget_of_episodes_ends_with_the_round_that_completes_them():
    rooms = Rooms(64)
    counts = [rooms.episodes for _ in dqn.learn(rooms, settings(), Budget(episodes=1000), 0)]
    assert counts[-2] < 1000 <= counts[-1]


def test_values_that_run_away_are_reported():
    wild = DqnSettings(learning_rate=1, optimiser="sgd", activation="tanh")
    with pytest.raises(InputError, match="lower learning_rate"):
        list(dqn.learn(Rooms(64), wild, Budget(steps=100_000), 0))


def test_replay_holds_each_agents_latest_transitions():
    replay, rng = UniformReplay(2, 3), np.random.default_rng(0)
    replay.add(np.array([0, 0]), Transitions(*[np.array([1, 2])] * 8))
    assert replay.draw(1, 1, rng) is None
    replay.add(np.array([0, 1, 0]), Transitions(*[np.array([3, 9, 4])] * 8))
    drawn = replay.draw(5, 20, rng).reward
    assert (set(drawn[:, 0].flat), set(drawn[:, 1].flat)) == ({2, 3, 4}, {9})


def test_exploration_falls_by_equal_factors_and_then_stays():
    found = [exploration(DqnSettings(), share) for share in (0, 0.25, 0.5, 1)]
    assert found == pytest.approx([1, 0.1, 0.01, 0.01])
