"""Where nothing is random, every step ever tried is an exact edge between two states.

Gradients can settle on a good cycle of moves and miss a better one that differs in several places at once.
The best way through the graph of all steps does not.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cellwright.core.process import Floats, Ints
from cellwright.learn.collector import Experience

MOST_EDGES = 500_000  # beyond this, those not seen for longest are forgotten
HORIZON = 2000.0  # time scales: so long that a better rate outweighs any head start
DOUBLINGS = 20
MOST_IMPROVEMENTS = 60
UNKNOWN = -1

_EDGE = np.dtype(
    [("state", "u8"), ("choice", "u8"), ("target", "u8"), ("seconds", "f8"), ("reward", "f8"), ("seen", "f8")]
)


def state_keys(context: Floats, rows: Floats) -> NDArray[np.uint64]:
    """Equal for decisions that look the same to a policy."""
    keys = np.zeros(len(context), np.uint64)
    for salt, shown in enumerate((context, rows.reshape(len(rows), -1))):
        coarse = (shown.astype(np.float32, copy=False) + np.float32(64)).view(
            np.uint32
        )  # rounds off the noise
        keys += np.einsum("ij,j->i", coarse, _multipliers(salt, coarse.shape[1]))
    return keys


@cache
def _multipliers(salt: int, count: int) -> NDArray[np.uint64]:
    return np.random.default_rng(salt).integers(2**64, size=count, dtype=np.uint64)


@dataclass(frozen=True)
class Plan:
    states: NDArray[np.uint64]  # sorted
    choices: Ints

    def choice_at(self, keys: NDArray[np.uint64]) -> Ints:
        places = np.searchsorted(self.states, keys) % len(self.states)
        return np.where(self.states[places] == keys, self.choices[places], UNKNOWN)


class StateGraph:
    def __init__(self, time_scale: float) -> None:
        self._horizon = HORIZON * time_scale
        self._edges = [np.zeros(0, _EDGE)]

    def add(self, experience: Experience) -> None:
        steps, complete = experience.steps, experience.complete
        keys, edges = state_keys(steps.context, steps.rows), np.ones(len(complete), _EDGE)
        edges["state"], edges["target"] = keys[complete], keys[experience.successor[complete]]
        edges["choice"] = steps.choice[complete]
        edges["seconds"], edges["reward"] = experience.elapsed[complete], experience.earned[complete]
        self._edges.append(_merged(edges))
        if sum(map(len, self._edges)) > 2 * MOST_EDGES:
            self._edges = [_merged(np.concatenate(self._edges))[-MOST_EDGES:]]

    def best_plan(self) -> Plan:
        """By policy iteration. A state that was never left is worth nothing."""
        edges = _merged(np.concatenate(self._edges))[-MOST_EDGES:]
        # The guard's takeovers give a choice a second outcome now and then; the usual one counts.
        edges = edges[np.lexsort((-edges["seen"], edges["choice"], edges["state"]))]
        edges = edges[np.r_[True, (np.diff(edges["state"]) != 0) | (np.diff(edges["choice"]) != 0)]]
        states, first, source = np.unique(edges["state"], return_index=True, return_inverse=True)
        target = np.searchsorted(states, edges["target"]) % len(states)
        discount = np.exp(-edges["seconds"] / self._horizon) * (states[target] == edges["target"])
        reward = edges["reward"].copy()
        taken = _best_edges(edges["seen"], first, source)
        for _ in range(MOST_IMPROVEMENTS):
            worth = reward + discount * _values(reward[taken], discount[taken], target[taken])[target]
            best = _best_edges(worth, first, source)
            if not (better := worth[best] > worth[taken] + 1e-7).any():
                break
            taken[better] = best[better]
        return Plan(states, edges["choice"][taken].astype(np.int64))


def _merged(edges: NDArray[np.void]) -> NDArray[np.void]:
    """One of each, in the order last seen."""
    identity = (
        edges["state"] + _multipliers(0, 2)[0] * edges["choice"] + _multipliers(0, 2)[1] * edges["target"]
    )
    distinct, group = np.unique(identity, return_inverse=True)
    latest = np.zeros(len(distinct), np.int64)
    np.maximum.at(latest, group, np.arange(len(edges)))
    latest.sort()
    merged = edges[latest]
    merged["seen"] = np.bincount(group, edges["seen"])[group[latest]]
    return merged


def _best_edges(worth: Floats, first: Ints, source: Ints) -> Ints:
    is_best = worth == np.maximum.reduceat(worth, first)[source]
    best: Ints = np.maximum.reduceat(np.where(is_best, np.arange(len(worth)), 0), first)
    return best


def _values(reward: Floats, discount: Floats, target: Ints) -> Floats:
    """The discounted sum along each state's one way on. Each pass doubles the steps that are summed."""
    for _ in range(DOUBLINGS):
        reward, discount, target = (
            reward + discount * reward[target],
            discount * discount[target],
            target[target],
        )
    return reward
