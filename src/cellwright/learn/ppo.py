"""Masked proximal policy optimisation.

One thread plays with NumPy while another learns from the previous round with JAX. Each keeps to one core, so
the result does not depend on how many there are.
"""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from threadpoolctl import threadpool_limits

from cellwright.core.arrays import aligned_zeros
from cellwright.core.process import Decisions, Floats, Hints, Ints, Process
from cellwright.learn.budget import Budget, Checkpoint
from cellwright.learn.collector import Collector, Experience
from cellwright.learn.device import keep_to_one_thread
from cellwright.learn.returns import Advantages
from cellwright.policy import compiled
from cellwright.policy.network import Array, Network, Weights, forward, initial_weights

INSTANCES = 512
VALUE_WEIGHT = 6.0
CLIP = 0.2
ADVICE_WEIGHT = 0.5
FORBIDDEN = -1e9

# Muon moves a layer equally far in every direction of its momentum, so rare situations are learnt sooner.
_DIRECTIONS = {
    "adam": optax.scale_by_adam(b2=0.99),
    "muon": optax.contrib.muon(-2.0, beta=0.9, adam_b2=0.99, consistent_rms=0.2),  # it bears twice the rate
}


class Settings(NamedTuple):
    """The rate and the bonus fall to nothing over the budget."""

    learning_rate: float = 3e-3
    entropy_bonus: float = 0.04
    advice_share: float = 0.0  # of the budget, over which the pull towards the process's advice fades
    decisions_per_instance: int = 32  # in a round
    batches: int = 16  # in a round
    weight_decay: float = 0.0


class Pulls(NamedTuple):
    """How hard one update pulls."""

    rate: float = 0.0
    entropy_bonus: float = 0.0
    heed: float = 0.0
    decay: float = 0.0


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
    settings: Settings = Settings(),  # noqa: B008
) -> Iterator[Checkpoint]:
    """Yields after every round, until the budget is used. `observe` sees all that is played."""
    keep_to_one_thread()
    declared = process.declaration
    rng = np.random.default_rng(seed)
    weights = start.weights_for(declared.features) if start else initial_weights(declared.features, rng)
    hints = declared.hints
    state = _optimiser(hints.optimiser).init(weights)
    collector, advantages = Collector(process), Advantages(declared)
    per_round = declared.instances * settings.decisions_per_instance

    def play(weights: Weights, room: Batch | None) -> Batch:
        actor = partial(_sample, compiled.machine(weights, declared.rows), rng)
        experience = collector.collect(actor, per_round)
        observe(experience)
        chosen = np.resize(
            rng.permutation(experience.complete), (settings.batches, per_round // settings.batches)
        )
        return _batches(experience, advantages, chosen, room)

    with threadpool_limits(1), ThreadPoolExecutor(1) as player:
        batches, spare = play(weights, None), None
        jax.device_get(_update(hints.optimiser, weights, state, batches, Pulls()))  # compiles
        seconds, steps, share = 0.0, 0, 0.0
        while share < 1.0:
            began = time.perf_counter()
            playing = player.submit(play, weights, spare)
            pulls = _pulls(settings, hints, share)
            for _ in range(hints.passes):
                weights, state = _update(hints.optimiser, weights, state, batches, pulls)
            weights = jax.device_get(weights)
            batches, spare = playing.result(), batches
            seconds += time.perf_counter() - began
            steps += per_round
            share = budget.share_used(seconds, steps)
            yield Checkpoint(Network(weights, declared.features), steps, seconds, share)


def _optimiser(name: str) -> Any:
    return optax.chain(optax.clip_by_global_norm(1.0), _DIRECTIONS[name])


def _pulls(settings: Settings, hints: Hints, share: float) -> Pulls:
    left = 1.0 - share
    heed = ADVICE_WEIGHT * (1.0 - share / settings.advice_share) if share < settings.advice_share else 0.0
    bonus = settings.entropy_bonus * hints.curiosity * left
    return Pulls(settings.learning_rate * left, bonus, heed, settings.weight_decay)


def _log_chances(xp: Any, scores: Array, mask: Array) -> Array:
    allowed = xp.where(mask, scores, xp.float32(FORBIDDEN))
    allowed = allowed - allowed.max(axis=1, keepdims=True)
    return allowed - xp.log(xp.exp(allowed).sum(axis=1, keepdims=True))


def _sample(machine: compiled.Machine, rng: np.random.Generator, decisions: Decisions) -> tuple[Ints, Floats]:
    scores, values = compiled.scores_and_values(machine, decisions)
    log_chances = _log_chances(np, scores, decisions.mask)
    choice = (log_chances + rng.gumbel(size=scores.shape)).argmax(axis=1)
    return choice, np.stack([log_chances[np.arange(len(choice)), choice], values], axis=1)


def _batches(experience: Experience, advantages: Advantages, chosen: Ints, room: Batch | None) -> Batch:
    """The chosen steps, as [batches, size, ...]. It overwrites `room`: fresh memory is slow."""
    steps = experience.steps
    log_chance, values = steps.notes.T
    advantage = advantages(experience, values)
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
    columns = (*shown, *wanted)
    room = room or Batch(*(aligned_zeros(chosen.shape + each.shape[1:], each.dtype) for each in columns))
    for column, place in zip(columns, room, strict=True):
        column.take(chosen, axis=0, out=place, mode="clip")  # other modes copy twice
    return room


def _loss(weights: Weights, batch: Batch, pulls: Pulls) -> Array:
    scores, values = forward(jnp, weights, batch.context, batch.rows, batch.present)
    log_chances = _log_chances(jnp, scores, batch.mask)
    taken = (log_chances * jax.nn.one_hot(batch.choice, scores.shape[1])).sum(axis=1)
    ratio = jnp.exp(taken - batch.log_chance)
    gain = jnp.minimum(ratio * batch.advantage, jnp.clip(ratio, 1 - CLIP, 1 + CLIP) * batch.advantage)
    entropy = -(jnp.exp(log_chances) * log_chances).sum(axis=1)
    agreement = (log_chances * batch.advised).sum(axis=1)
    return (
        VALUE_WEIGHT * (values - batch.target) ** 2
        - gain
        - pulls.entropy_bonus * entropy
        - pulls.heed * agreement
    ).mean()


@partial(jax.jit, static_argnums=0)
def _update(optimiser: str, weights: Weights, state: Any, batches: Batch, pulls: Pulls) -> Any:
    def moved(weight: Array, direction: Array) -> Array:
        return weight - pulls.rate * (direction + pulls.decay * weight)

    def step(carried: tuple[Weights, Any], batch: Batch) -> tuple[tuple[Weights, Any], None]:
        weights, state = carried
        direction, state = _optimiser(optimiser).update(
            jax.grad(_loss)(weights, batch, pulls), state, weights
        )
        return (jax.tree.map(moved, weights, direction), state), None

    return jax.lax.scan(step, (weights, state), batches)[0]
