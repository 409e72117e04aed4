"""A Q-network for each agent, from its state to the values of its actions. For NumPy and JAX alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, TypeAlias

import numpy as np

from cellwright.core.errors import InputError
from cellwright.core.process import Decisions, Features, Floats, Ints
from cellwright.policy.network import Array, Weights, best_rows

Activation: TypeAlias = Literal["relu", "tanh"]


def _shapes(agents: int, widths: Sequence[int]) -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {}
    for layer, (inputs, outputs) in enumerate(pairwise(widths)):
        shapes |= {f"layer_{layer}": (agents, inputs, outputs), f"bias_{layer}": (agents, 1, outputs)}
    return shapes


def initial_weights(agents: int, widths: Sequence[int], rng: np.random.Generator) -> dict[str, Floats]:
    """`widths` go from the state to the actions. Every array has the agents along its first axis."""
    return {
        name: (rng.normal(0.0, shape[1] ** -0.5, shape) * name.startswith("layer")).astype(np.float32)
        for name, shape in _shapes(agents, widths).items()
    }


def q_values(xp: Any, weights: Weights, activation: Activation, states: Array) -> Array:
    """[agents, N, actions] from [agents, N, state], or the same for one agent's weights without that axis."""
    values = states
    for layer in range(len(weights) // 2):
        if layer:
            values = xp.maximum(values, 0) if activation == "relu" else xp.tanh(values)
        values = values @ weights[f"layer_{layer}"] + weights[f"bias_{layer}"]
    return values


@dataclass(frozen=True, eq=False)
class Agents:
    """A learned controller that reads a `View`, and so is tied to one layout."""

    weights: Weights
    activation: Activation
    layout: Mapping[str, str]
    unguarded: bool = False  # it runs without the safety layer, and may deadlock

    @property
    def widths(self) -> tuple[int, ...]:
        shapes = [self.weights[f"layer_{layer}"].shape for layer in range(len(self.weights) // 2)]
        return (shapes[0][1], *(shape[2] for shape in shapes))

    @cached_property
    def _ends(self) -> tuple[int, int]:
        return self.widths[0], self.widths[-1]

    @property
    def count(self) -> int:
        return len(self.weights["layer_0"])

    @property
    def is_sound(self) -> bool:
        """Whether the weights are finite numbers, in layers that fit each other."""
        try:
            shapes = _shapes(self.count, self.widths)
        except (KeyError, IndexError, TypeError):
            return False
        return {name: array.shape for name, array in self.weights.items()} == shapes and all(
            array.dtype == np.float32 and np.isfinite(array).all() for array in self.weights.values()
        )

    def values(self, decisions: Decisions) -> Floats:
        """[N, rows] each by the network of the agent that is asked."""
        values = np.empty(decisions.mask.shape, np.float32)
        for agent in range(self.count):
            own = (decisions.agent == agent).nonzero()[0]
            weights = {name: array[agent] for name, array in self.weights.items()}
            values[own] = q_values(np, weights, self.activation, decisions.context[own])
        return values

    def choose(self, decisions: Decisions, features: Features) -> Ints:
        ends = decisions.context.shape[1], decisions.mask.shape[1]
        if ends != self._ends or (decisions.agent >= self.count).any():
            raise InputError("the policy's networks do not fit its layout", "Train it again")
        return best_rows(self.values(decisions), decisions.mask)
