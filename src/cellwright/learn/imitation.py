"""Teaches a network a plan, and changes it as little as that takes."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from cellwright.core.process import Decisions, Floats, Ints, Process
from cellwright.learn.collector import Collector, Steps
from cellwright.learn.state_graph import UNKNOWN, Plan, state_keys
from cellwright.policy.network import Array, Network, Weights, forward

REHEARSED_DECISIONS = 4000
LESSON_SIZE = 256  # one size, so that JAX compiles once
MARGIN = 1.0  # by which the plan's row must outscore the others
MOST_UPDATES = 1500

_optimiser = optax.adam(1e-3)


def rehearse(plan: Plan, process: Process) -> Steps:
    """The distinct decisions that the plan meets from the start, with its choices."""

    def follow(decisions: Decisions) -> tuple[Ints, Floats]:
        choice = plan.choice_at(state_keys(decisions.context, decisions.rows))
        return np.where(choice == UNKNOWN, decisions.mask.argmax(axis=1), choice), (choice != UNKNOWN) * 1.0

    steps = Collector(process).collect(follow, REHEARSED_DECISIONS).steps
    _, distinct = np.unique(state_keys(steps.context, steps.rows), return_index=True)
    return steps[distinct[steps.notes[distinct] > 0]]


def imitate(network: Network, lesson: Steps) -> Network:
    count = len(lesson.choice)
    parts = np.resize(np.arange(count), (-(-count // LESSON_SIZE), LESSON_SIZE))
    weights, state, learnt = network.weights, _optimiser.init(network.weights), 0
    for update in range(MOST_UPDATES if count else 0):
        part = lesson[parts[update % len(parts)]]
        loss, *changed = _update(
            weights, state, part.context, part.rows, part.present, part.mask, part.choice
        )
        learnt = learnt + 1 if loss == 0 else 0
        if learnt == len(parts):
            break
        if loss > 0:
            weights, state = changed
    return Network(jax.device_get(weights), network.features)


def _loss(weights: Weights, context: Array, rows: Array, present: Array, mask: Array, choice: Array) -> Array:
    scores, _ = forward(jnp, weights, context, rows, present)
    chosen = jax.nn.one_hot(choice, scores.shape[1], dtype=bool)
    shortfall = jax.nn.relu(scores + MARGIN - (scores * chosen).sum(axis=1, keepdims=True))
    return (shortfall * (mask & ~chosen)).mean()


@jax.jit
def _update(weights: Weights, state: Any, *lesson: Array) -> Any:
    loss, gradient = jax.value_and_grad(_loss)(weights, *lesson)
    change, state = _optimiser.update(gradient, state)
    return loss, optax.apply_updates(weights, change), state
