"""sb3-contrib's MaskablePPO on our own simulator: the peer for training speed.

It plays all gantries of a line as one agent, which is told whose turn it is. It sees the whole line as one
flat vector, and earns the picks and drops less their usual rate times the time that has passed. That
view makes it learn sooner than our own context and rows, flattened, which halve its rate of steps.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecEnv

from cellwright.core.jit import cached, source_digest
from cellwright.core.process import Bools, Floats, Ints
from cellwright.gantry.kernel.entry import SOURCES
from cellwright.gantry.kernel.mask import is_allowed
from cellwright.gantry.kernel.measures import cycles
from cellwright.gantry.kernel.parts import has_part_for, time_left
from cellwright.gantry.kernel.records import GO_TO, Activity, Progress, Records
from cellwright.gantry.process import EPISODE_CYCLES
from cellwright.gantry.runs import Runs

ENVIRONMENTS, STEPS = 256, 64
SETTINGS: dict[str, Any] = {
    "n_steps": STEPS,
    "batch_size": 2048,
    "n_epochs": 2,
    "learning_rate": 3e-3,
    "ent_coef": 0.02,
    "gamma": 0.99,
    "gae_lambda": 0.9,
    "policy_kwargs": {"net_arch": [128, 64], "activation_fn": torch.nn.ReLU},
}
RATE_MEMORY = 0.99  # for each step of all environments
STATION_SIZE, GANTRY_SIZE, PAIR_SIZE = 4, 6 + len(Activity), 2

torch.distributions.Distribution.set_default_validate_args(False)


@numba.njit
def _describe(lines: Records, runs: Records, which: Ints, stations: Floats, gantries: Floats) -> None:
    line = lines[0]
    for index, number in enumerate(which):
        known = runs[number].known
        for stop in range(stations.shape[1]):
            state, row = known.stations[stop], stations[index, stop]
            row[0], row[1], row[2] = state.load > 0, state.ready > 0, state.down
            row[3] = cycles(line, time_left(line, known, stop))
        for gantry in range(gantries.shape[1]):
            it, row = known.gantries[gantry], gantries[index, gantry]
            row[0], row[1], row[2] = gantry == runs[number].asking, it.held == 1, it.held == 2
            row[3], row[4] = it.previous == Activity.PICKING, it.previous == Activity.MOVING
            row[5], row[6 + it.activity] = cycles(line, known.now - it.started), 1.0
            for stop in range(stations.shape[1]):
                pair = row[GANTRY_SIZE + PAIR_SIZE * stop :]
                pair[0], pair[1] = it.stop == stop, has_part_for(line, known, gantry, stop)


def _mask_filler(digest: int) -> Callable[..., int]:
    """The mask alone: the peer should not pay for our features. The digest is part of the cache key."""

    @cached
    def fill(lines: Records, runs: Records, which: Ints, allowed: Bools) -> int:
        line = lines[0]
        for index in range(len(which)):
            run = runs[which[index]]
            drive = line.gantries[run.asking]
            for row in range(GO_TO + drive.served_count):
                action = row if row < GO_TO else GO_TO + drive.served[row - GO_TO]
                allowed[index, action] = is_allowed(line, run.known, run.asking, action)
        return digest

    return fill


_fill_mask = _mask_filler(source_digest(SOURCES))


class Lines:
    """Runs as the peer sees them. An action is pick, drop, wait or a station to go to."""

    def __init__(self, lines: Records, count: int, seed: int) -> None:
        self.runs = Runs(lines, count, seed)
        self._stations, self._gantries = int(lines[0]["stop_count"]), int(lines[0]["gantry_count"])
        self.actions = GO_TO + self._stations

    def observe(self, which: Ints) -> Floats:
        stations = np.zeros((len(which), self._stations, STATION_SIZE), np.float32)
        gantries = np.zeros(
            (len(which), self._gantries, GANTRY_SIZE + PAIR_SIZE * self._stations), np.float32
        )
        _describe(self.runs.lines, self.runs.records, which, stations, gantries)
        return np.hstack([stations.reshape(len(which), -1), gantries.reshape(len(which), -1)])

    def ask(self, which: Ints) -> Bools:
        """The allowed actions of each run."""
        self._allowed = np.zeros((len(which), self.actions), bool)
        _fill_mask(self.runs.lines, self.runs.records, which, self._allowed)
        return self._allowed

    def answer(self, which: Ints, actions: Ints) -> None:
        if not self._allowed[np.arange(len(which)), actions].all():  # the kernel trusts its orders
            raise ValueError("the peer chose an action that its mask forbids")
        self.runs.advance(which, answers=actions)


def check_mask(lines: Records, count: int = 64, decisions: int = 500) -> None:
    """Along random play, the peer must be offered just what our own learner is."""
    played, rng = Lines(lines, count, 0), np.random.default_rng(0)
    runs = played.runs
    runs.begin(runs.everyone, runs.everyone, 0.0, np.inf)
    runs.advance(runs.everyone)
    for _ in range(decisions):
        allowed, ours = played.ask(runs.everyone), runs.decisions(runs.everyone)
        offered = (ours.keys[..., None] == np.arange(played.actions)) & ours.mask[..., None]
        np.testing.assert_array_equal(allowed, offered.any(axis=1), "the peer's mask is not ours")
        played.answer(runs.everyone, np.where(allowed, rng.random(allowed.shape), -1).argmax(axis=1))


class Environments(VecEnv):
    """Lines restart at random times, as they do for our own learner."""

    render_mode = None

    def __init__(self, lines: Records, seed: int) -> None:
        self._lines = Lines(lines, ENVIRONMENTS, seed)
        self._runs, self._rng = self._lines.runs, np.random.default_rng(seed)
        self._handlings = self._runs.records["known"]["gantries"]["handlings"][:, : lines[0]["gantry_count"]]
        self._length, self._ends = EPISODE_CYCLES * lines[0]["cycle"], np.zeros(ENVIRONMENTS)
        self._episodes, self._earned, self._elapsed = 0, 0.0, 1e-9
        self._no_infos: list[dict[str, Any]] = [{}] * ENVIRONMENTS
        seen = spaces.Box(-np.inf, np.inf, self.reset().shape[1:])
        super().__init__(ENVIRONMENTS, seen, spaces.Discrete(self._lines.actions))

    def reset(self) -> Floats:
        self._restart(self._runs.everyone)
        return self._ask()

    def step_async(self, actions: Ints) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Bools, list[dict[str, Any]]]:
        handled, clock = self._handlings.sum(axis=1), self._runs.clock.copy()
        self._lines.answer(self._runs.everyone, self._actions)
        earned, elapsed = self._handlings.sum(axis=1) - handled, self._runs.clock - clock
        self._earned = RATE_MEMORY * self._earned + earned.sum()
        self._elapsed = RATE_MEMORY * self._elapsed + elapsed.sum()
        rewards = (earned - self._earned / self._elapsed * elapsed).astype(np.float32)
        dones, infos = self._runs.clock >= self._ends, list(self._no_infos)
        if len(over := np.flatnonzero(dones)):
            for run, last in zip(over, self._lines.observe(over), strict=True):
                infos[run] = {"terminal_observation": last, "TimeLimit.truncated": True}
            self._restart(over)
        return self._ask(), rewards, dones, infos

    def _ask(self) -> Floats:
        self._allowed = self._lines.ask(self._runs.everyone)
        return self._lines.observe(self._runs.everyone)

    def _restart(self, which: Ints) -> None:
        self._ends[which] = self._length * self._rng.uniform(0.1, 1.9, len(which))
        self._runs.begin(which, self._episodes + np.arange(len(which)), 0.0, np.inf)
        self._episodes += len(which)
        self._runs.advance(which)

    def action_masks(self) -> Bools:
        return self._allowed

    def env_method(self, method_name: str, *_: Any, **__: Any) -> Any:
        return getattr(self, method_name)()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * ENVIRONMENTS

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * ENVIRONMENTS

    def close(self) -> None:
        """There is nothing to release."""


def rounds(lines: Records, seed: int) -> Iterator[tuple[MaskablePPO, float]]:
    """The model after each update, and the seconds of training so far. Setting up does not count."""
    model = MaskablePPO("MlpPolicy", Environments(lines, seed), seed=seed % 2**31, device="cpu", **SETTINGS)
    model.set_logger(Logger(None, []))
    seconds = 0.0
    while True:
        began = time.perf_counter()
        model.learn(ENVIRONMENTS * STEPS, reset_num_timesteps=False)
        seconds += time.perf_counter() - began
        yield model, seconds


def use_quickest_threads(lines: Records, trial_rounds: int = 4) -> int:
    """This warms the caches too."""

    def quickest_round(threads: int) -> float:
        torch.set_num_threads(threads)
        training = rounds(lines, 0)
        return float(np.diff([next(training)[1] for _ in range(trial_rounds)]).min())

    torch.set_num_threads(threads := min((1, 2), key=quickest_round))
    return threads


def throughput(model: MaskablePPO, lines: Records, count: int, seconds: float, seed: int) -> float:
    """Parts an hour with its best actions, on the runs that `cellwright.evaluate` makes of this seed."""
    played, policy = Lines(lines, count, seed), model.policy
    runs = played.runs
    runs.begin(runs.everyone, runs.everyone, 0.0, seconds)
    runs.advance(runs.everyone)
    with torch.inference_mode():
        while len(asking := np.flatnonzero(runs.progress == Progress.ASKING.value)):
            scores = policy.action_net(
                policy.mlp_extractor.forward_actor(torch.from_numpy(played.observe(asking)))
            )
            played.answer(asking, np.where(played.ask(asking), scores.numpy(), -np.inf).argmax(axis=1))
    return float(runs.records["counted"].mean() * 3600 / seconds)
