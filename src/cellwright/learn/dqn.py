"""A deep Q-network and a target network for each agent. They share no weights, but are updated together."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from cellwright.core.errors import InputError
from cellwright.core.process import Decisions, Floats, Process
from cellwright.learn import q_learning
from cellwright.learn.budget import Budget, Checkpoint
from cellwright.learn.device import keep_to_one_thread
from cellwright.learn.q_settings import DqnSettings
from cellwright.learn.replay import Transitions
from cellwright.policy.agents import Activation, Agents, initial_weights, q_values
from cellwright.policy.network import Array, Weights

OPTIMISERS = {"adam": optax.scale_by_adam(), "rmsprop": optax.scale_by_rms(), "sgd": optax.identity()}
LOSSES = {"squared": optax.l2_loss, "huber": optax.huber_loss}


class _Recipe(NamedTuple):
    """The settings that an update is compiled for."""

    activation: Activation
    optimiser: str
    loss: str
    target_every: int
    double: bool


class _State(NamedTuple):
    weights: Weights
    target: Weights
    optimiser: Any
    updates: Array


def learn(
    process: Process, settings: DqnSettings, budget: Budget, seed: int, start: Agents | None = None
) -> Iterator[Checkpoint]:
    """The context is an agent's state, and each row one of its actions."""
    keep_to_one_thread()
    declared, rng = process.declaration, np.random.default_rng(seed)
    widths = (len(declared.features.context), *settings.layers, declared.rows)
    weights = start.weights if start else initial_weights(declared.agents, widths, rng)
    return q_learning.learn(process, DeepQ(weights, settings), settings, budget, rng)


class DeepQ:
    def __init__(self, weights: Weights, settings: DqnSettings) -> None:
        self._recipe = _Recipe(*(getattr(settings, name) for name in _Recipe._fields))
        self._agents = Agents(weights, settings.activation, {})
        self._state = _State(weights, weights, OPTIMISERS[settings.optimiser].init(weights), np.int32(0))

    def values(self, decisions: Decisions) -> Floats:
        return self._agents.values(decisions)

    def update(self, batches: Transitions, rate: float) -> None:
        self._state, size = _update(self._recipe, self._state, batches, rate)
        self._agents = replace(self._agents, weights=jax.device_get(self._state.weights))
        if not np.isfinite(size):
            raise InputError("the values grew without limit", "Set a lower learning_rate", ("settings",))

    def controller(self) -> Agents:
        return self._agents


def _loss(weights: Weights, target: Weights, batch: Transitions, recipe: _Recipe) -> Array:
    def values(of: Weights, states: Array) -> Array:
        return q_values(jnp, of, recipe.activation, states)

    def at(rows: Array, among: Array) -> Array:
        return (among * jax.nn.one_hot(rows, among.shape[-1])).sum(axis=-1)

    ahead = values(target, batch.next_context)
    if recipe.double:
        ranked = values(jax.lax.stop_gradient(weights), batch.next_context)
        best = at(jnp.where(batch.next_mask, ranked, -jnp.inf).argmax(axis=-1), ahead)
    else:
        best = jnp.where(batch.next_mask, ahead, -jnp.inf).max(axis=-1)
    wanted = batch.reward + jnp.where(batch.discount > 0, batch.discount * best, 0.0)
    return LOSSES[recipe.loss](at(batch.choice, values(weights, batch.context)), wanted).mean(axis=1).sum()


@partial(jax.jit, static_argnums=0)
def _update(recipe: _Recipe, state: _State, batches: Transitions, rate: float) -> tuple[_State, Array]:
    """Also gives a number that overflows before the values do."""

    def step(state: _State, batch: Transitions) -> tuple[_State, None]:
        slope = jax.grad(_loss)(state.weights, state.target, batch, recipe)
        direction, optimiser = OPTIMISERS[recipe.optimiser].update(slope, state.optimiser)
        weights = jax.tree.map(lambda weight, change: weight - rate * change, state.weights, direction)
        is_due = (state.updates + 1) % recipe.target_every == 0
        target = jax.tree.map(partial(jnp.where, is_due), weights, state.target)
        return _State(weights, target, optimiser, state.updates + 1), None

    state = jax.lax.scan(step, state, batches)[0]
    return state, (q_values(jnp, state.weights, recipe.activation, batches.context[0]) ** 2).sum()
