"""The paper's view of a line: its state, its reward table and its deadlocks, worked out by hand."""

from dataclasses import dataclass

import numpy as np
import pytest
from gantry.cells import one_machine
from twins import checker

import cellwright
from cellwright.core.outcome import Horizon
from cellwright.core.process import Status
from cellwright.gantry.kernel.records import DROP, GO_TO, PICK, WAIT
from cellwright.gantry.paper.settings import PaperSettings
from cellwright.policy.agents import Agents, initial_weights

# g1 serves In, A and B, and g2 serves B and Out. They start at In and B.
PAIR = {
    "kind": "gantry",
    "handling": {"pick": 1, "drop": 1},
    "clearance": 1,
    "stations": [
        {"name": "In", "role": "input", "position": 0},
        {"name": "A", "step": "p1", "position": 2, "time": 10},
        {"name": "B", "step": "p2", "position": 4, "time": 10},
        {"name": "Out", "role": "output", "position": 8},
    ],
    "route": ["p1", "p2"],
    "gantries": [
        {"name": "g1", "grippers": 2, "speed": 1, "reach": ["In", "B"]},
        {"name": "g2", "grippers": 1, "speed": 1, "reach": ["B", "Out"]},
    ],
}
FIRST, SECOND, THIRD = GO_TO, GO_TO + 1, GO_TO + 2  # places in a gantry's area


class Player:
    """Answers one line's decisions by hand."""

    def __init__(self, cell, **settings):
        subject = cellwright.check(cell)
        self.process = subject.kind.local_view(subject.bench).process(PaperSettings(**settings), 1, 0)
        self.asked = self.process.ready()

    def play(self, *actions):
        """Gives the totals of reward that the decisions after each show."""
        totals = []
        for action in actions:
            self.process.act(self.asked.instance, np.array([action]))
            self.asked = self.process.ready()
            totals.append(self.asked.reward[0])
        return totals

    @property
    def turn(self):
        return self.asked.agent[0], self.asked.clock[0]

    @property
    def state(self):
        names = self.process.declaration.features.context
        return {name for name, value in zip(names, self.asked.context[0], strict=True) if value}


@pytest.mark.parametrize("penalties", [False, True])
def test_one_part_earns_1_2_1_5(penalties):
    player = Player(one_machine(), penalties=penalties)
    assert player.play(PICK, SECOND, DROP, WAIT, PICK, THIRD, DROP) == [1, 1, 3, 3, 4, 4, 9]
    assert player.turn == (0, 2 + 2 + 3 + 18 + 2 + 2 + 3)


def test_both_readings_of_an_unneeded_stopover():
    """An empty gantry has no job at the empty machine or at the output, but has one at the input."""
    assert Player(one_machine()).play(SECOND, THIRD, FIRST, PICK) == [-1, -2, -2, -1]
    moving_on = Player(one_machine(), stopover="moves_on", reward_stopover=-7)
    assert moving_on.play(SECOND, THIRD, FIRST, PICK) == [0, -7, -14, -13]


def test_the_safety_layer_masks_what_penalties_only_punish():
    masked, free = Player(one_machine()), Player(one_machine(), penalties=True, reward_impossible=-0.5)
    for player in (masked, free):
        player.play(PICK, SECOND, DROP)
    assert masked.asked.mask.tolist() == [[False, False, True, True, False, True]]
    assert free.asked.mask.all()
    assert free.play(PICK) == [2.5]  # the part is not finished: the gantry waits until it is
    assert free.turn == (0, 25)
    assert {"place_1_occupied", "place_1_finished"} < free.state
    masked.play(FIRST)
    assert not masked.asked.mask[0, PICK]  # a second part would leave no gripper for the first


def test_the_state_shows_the_area_the_grippers_and_the_neighbour():
    supply, player = {"place_0_occupied", "place_0_finished"}, Player(PAIR, penalties=True, wake_after=100)
    assert player.state == supply | {"at_place_0", "upper_at_place_0", "upper_waits"}
    player.play(PICK)
    assert (player.turn, player.state) == ((1, 0), {"at_place_0", "lower_at_place_0", "lower_picks"})
    player.play(SECOND, PICK)
    held = {"gripper_0_for_step_0", "gripper_1_for_step_0"}
    assert player.turn == (0, 2)
    assert player.state == supply | held | {"at_place_0", "upper_at_place_0", "upper_goes_to_place_1"}
    player.play(SECOND, DROP, WAIT, WAIT, WAIT, PICK)
    held = {"gripper_0_for_step_0", "gripper_1_for_step_1"}
    assert player.turn == (0, 16)
    assert player.state == supply | held | {"at_place_1", "upper_at_place_1", "upper_waits"}


def test_a_failed_machine_shows_in_the_state():
    player = Player(one_machine({"mtbf": 50, "mttr": 20}), penalties=True)
    player.play(WAIT)
    assert "place_1_failed" in player.state
    player.play(WAIT)
    assert "place_1_failed" not in player.state


def test_a_collision_costs_5_and_does_not_happen_and_blocking_costs_3():
    player = Player(PAIR, penalties=True, episode=100, wake_after=100)
    player.play(THIRD, WAIT)  # g1 asks for B, where g2 stands and stays
    ends = []
    for _ in range(2):
        ends.append(
            (*player.turn, player.asked.reward[0], player.asked.status[0], "at_place_0" in player.state)
        )
        player.play(WAIT)
    assert ends == [(0, 100, -5, Status.TRUNCATED, True), (1, 100, -3, Status.TRUNCATED, True)]
    assert (player.turn, player.asked.reward[0]) == ((0, 0), 0)


@pytest.mark.parametrize(("blocking", "reward"), [("request", 0), ("job", -3)])
def test_both_readings_of_blocking(blocking, reward):
    """g2 waits at B throughout. Only at the end does g1 hold a part for B."""
    player = Player(PAIR, penalties=True, blocking=blocking, episode=100, wake_after=100)
    own = iter([PICK, SECOND, DROP, WAIT, PICK])
    while player.turn != (1, 100):
        player.play(next(own, WAIT) if player.turn[0] == 0 else WAIT)
    assert player.asked.reward[0] == reward


def test_on_the_safety_layer_the_neighbour_is_pushed_aside():
    player = Player(PAIR)
    player.play(THIRD, WAIT)
    while player.turn[0] == 1:
        player.play(WAIT)
    assert (player.turn, player.asked.reward[0]) == ((0, 4), -1)
    assert "at_place_2" in player.state


@dataclass(frozen=True, eq=False)
class Scripted(Agents):
    """For one machine. If greedy, it fetches the next part while the machine is full, and is stuck."""

    is_greedy: bool = False

    def choose(self, decisions, features):
        _, supplied, _, loaded, done, down, _, _, _, *at, raw, finished = decisions.context.T[:14] > 0
        goal = np.select([finished, raw | (loaded & ~np.bool_(self.is_greedy))], [2, 1])
        action = np.select(
            [finished, raw & ~loaded & ~down, ~raw & np.where(goal, done & ~down, supplied)],
            [DROP, DROP, PICK],
            WAIT,
        )
        return np.where(np.choose(goal, at), action, GO_TO + goal)


def deadlocks(cell, seconds=3600, **how):
    simulator = cellwright.check(cell).bench.simulator
    outcome = simulator.simulate(Scripted({}, "relu", {}, True, **how), range(8), 0, Horizon(0, seconds))
    assert (outcome.tallies["stalled"] >= outcome.tallies["deadlocked"]).all()
    return outcome.tallies["deadlocked"].sum(), outcome.values.mean()


@pytest.mark.parametrize("machine", [{}, {"mtbf": 100, "mttr": 10}])
@pytest.mark.parametrize("seconds", [60, 3600])
def test_a_deadlock_is_counted_even_if_it_comes_just_before_the_end(machine, seconds):
    assert deadlocks(one_machine(machine), seconds, is_greedy=True) == (8, 0)


@pytest.mark.parametrize(
    "cell",
    [
        one_machine({"time": "3 h"}),
        one_machine(gantry={"speed": 0.001}),
        one_machine(source={"arrivals": {"exponential": "10 h"}}),
        one_machine({"mtbf": 300, "mttr": "5 h"}),
    ],
)
def test_a_slow_line_is_not_deadlocked(cell):
    count, throughput = deadlocks(cell)
    assert count == 0
    assert throughput < 20


def test_a_sound_policy_needs_no_safety_layer():
    assert deadlocks(one_machine()) == (0, 100)


@dataclass(frozen=True, eq=False)
class Reckless(Agents):
    rng: np.random.Generator = None

    def choose(self, decisions, features):
        return (self.rng.random(decisions.mask.shape) + decisions.mask).argmax(axis=1)


@pytest.mark.parametrize("unguarded", [False, True])
def test_no_choice_breaks_the_physics(model_1, unguarded):
    cell, rng = cellwright.load(model_1), np.random.default_rng(0)
    agents = Reckless(initial_weights(2, (1, 1), rng), "relu", {}, unguarded, rng)
    rows = [
        row._asdict() for row in cellwright.check(cell).bench.simulator.trace(agents, 0, 0, Horizon(0, 3000))
    ]
    assert sum(row["event"] == "drop" for row in rows) > 3
    assert checker.check(cell.model_dump(mode="json"), rows, 3000) == []


def test_where_nothing_fails_a_silent_line_is_woken_after_a_cycle_in_training():
    player = Player(one_machine(), penalties=True, episode=50)
    cycle = 3600 / cellwright.check(one_machine()).bench.bound
    assert player.play(DROP) == [-1]
    assert player.turn == (0, pytest.approx(cycle))
    player.play(WAIT)
    assert (player.turn, player.asked.status[0]) == ((0, 50), Status.TRUNCATED)
