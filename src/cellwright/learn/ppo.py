"""Masked proximal policy optimisation.

One thread plays with NumPy while another learns from the previous round with JAX. Each keeps to one core, so
the result does not depend on how many there are.
"""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

import jax
import jax.numpy as jnp
import numpy as np
import optax
from threadpoolctl import threadpool_limits

from cellwright.core.process import Decisions, Floats, Ints, Process
from cellwright.learn.budget import Budget, Checkpoint
from cellwright.learn.collector import Collector, Experience
from cellwright.learn.returns import Advantages
from cellwright.policy import compiled
from cellwright.policy.network import Array, Network, Weights, forward, initial_weights

INSTANCES = 512
DECISIONS_PER_INSTANCE = 32
BATCHES = 16
LEARNING_RATE = 3e-3
ENTROPY_BONUS = 0.04
VALUE_WEIGHT = 6.0
CLIP = 0.2
ADVICE_WEIGHT = 0.5
ADVICE_SHARE = 0.15  # of the budget, over which that weight falls to nothing
FORBIDDEN = -1e9

_optimiser = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.99))


class Batch(NamedTuple):
    context: Array
    rows: Array
    present: Array
    mask: Array
    advised: Array
    choice: Array
    log_chance: Array
    advantage: Array
    target: Array


def learn(
    process: Process,
    budget: Budget,
    seed: int,
    start: Network | None = None,
    observe: Callable[[Experience], None] = lambda experience: None,
    heeds_advice: bool = False,
) -> Iterator[Checkpoint]:
    """Yields after every round, until the budget is used. `observe` sees all that is played."""
    with patch.dict(os.environ, PJRT_NPROC="1"):  # read once, when JAX makes its thread pool
        jax.devices("cpu")
    declared = process.declaration
    rng = np.random.default_rng(seed)
    weights = start.weights_for(declared.features) if start else initial_weights(declared.features, rng)
    state = _optimiser.init(weights)
    collector, advantages = Collector(process), Advantages(declared)
    per_round = declared.instances * DECISIONS_PER_INSTANCE

    def play(weights: Weights) -> Batch:
        experience = collector.collect(
            partial(_sample, compiled.machine(weights, declared.rows), rng), per_round
        )
        observe(experience)
        return _batches(experience, advantages, rng, per_round)

    with threadpool_limits(1), ThreadPoolExecutor(1) as player:
        batches = play(weights)
        _update(weights, state, batches, 0.0, 0.0, 0.0)  # compiles
        seconds, steps, share = 0.0, 0, 0.0
        while share < 1.0:
            began = time.perf_counter()
            playing = player.submit(play, weights)
            left = 1.0 - share
            heed = heeds_advice * ADVICE_WEIGHT * max(1.0 - share / ADVICE_SHARE, 0.0)
            bonus = ENTROPY_BONUS * declared.curiosity * left
            on_device = jax.device_put(batches)
            for _ in range(declared.passes):
                weights, state = _update(weights, state, on_device, LEARNING_RATE * left, bonus, heed)
            weights = jax.device_get(weights)
            batches = playing.result()
            seconds += time.perf_counter() - began
            steps += per_round
            share = budget.share_used(seconds, steps)
            yield Checkpoint(Network(weights, declared.features), steps, seconds, share)


def _log_chances(xp: Any, scores: Array, mask: Array) -> Array:
    allowed = xp.where(mask, scores, xp.float32(FORBIDDEN))
    allowed = allowed - allowed.max(axis=1, keepdims=True)
    return allowed - xp.log(xp.exp(allowed).sum(axis=1, keepdims=True))


def _sample(machine: compiled.Machine, rng: np.random.Generator, decisions: Decisions) -> tuple[Ints, Floats]:
    scores, values = compiled.scores_and_values(machine, decisions)
    log_chances = _log_chances(np, scores, decisions.mask)
    choice = (log_chances + rng.gumbel(size=scores.shape)).argmax(axis=1)
    return choice, np.stack([log_chances[np.arange(len(choice)), choice], values], axis=1)


def _batches(experience: Experience, advantages: Advantages, rng: np.random.Generator, count: int) -> Batch:
    """The complete steps, shuffled, as [BATCHES, size, ...]. A few repeat if needed to keep that shape."""
    steps = experience.steps
    log_chance, values = steps.notes.T
    advantage = advantages(experience, values)
    chosen = np.resize(rng.permutation(experience.complete), (BATCHES, count // BATCHES))
    scaled = (advantage - advantage[chosen].mean()) / (advantage[chosen].std() + 1e-8)
    shown = (
        steps.context,
        steps.rows,
        steps.present,
        steps.mask,
        steps.advised,
        steps.choice.astype(np.int32),
        log_chance,
    )
    wanted = (scaled.astype(np.float32), (advantage + values).astype(np.float32))
    return Batch(*(column.take(chosen, axis=0) for column in (*shown, *wanted)))


def _loss(weights: Weights, batch: Batch, entropy_bonus: Array, heed: Array) -> Array:
    scores, values = forward(jnp, weights, batch.context, batch.rows, batch.present)
    log_chances = _log_chances(jnp, scores, batch.mask)
    taken = (log_chances * jax.nn.one_hot(batch.choice, scores.shape[1])).sum(axis=1)
    ratio = jnp.exp(taken - batch.log_chance)
    gain = jnp.minimum(ratio * batch.advantage, jnp.clip(ratio, 1 - CLIP, 1 + CLIP) * batch.advantage)
    entropy = -(jnp.exp(log_chances) * log_chances).sum(axis=1)
    agreement = (log_chances * batch.advised).sum(axis=1)
    return (
        VALUE_WEIGHT * (values - batch.target) ** 2 - gain - entropy_bonus * entropy - heed * agreement
    ).mean()


@jax.jit
def _update(
    weights: Weights, state: Any, batches: Batch, rate: float, entropy_bonus: float, heed: float
) -> Any:
    def step(carried: tuple[Weights, Any], batch: Batch) -> tuple[tuple[Weights, Any], None]:
        weights, state = carried
        direction, state = _optimiser.update(jax.grad(_loss)(weights, batch, entropy_bonus, heed), state)
        return (jax.tree.map(lambda weight, change: weight - rate * change, weights, direction), state), None

    return jax.lax.scan(step, (weights, state), batches)[0]
