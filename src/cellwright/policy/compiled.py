"""The network's operations in compiled code, one decision at a time. Most inputs are zero, and cost nothing.

Every width is padded with zeros to a multiple of LANES.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cellwright.core.arrays import aligned_zeros
from cellwright.core.jit import cached, jit, jit_apart, jit_pasted, source_digest
from cellwright.core.process import NO_KEY, Decisions, Floats
from cellwright.policy.network import LAYERS, TIE, Array, Layers, Weights, wired
from cellwright.policy.vectors import LANES, add_scaled, add_weighted, clear, dot, rectify

SOURCES = [Path(__file__).with_name(f"{name}.py") for name in ("compiled", "network", "vectors")]


class Layer(NamedTuple):
    weights: Floats  # [blocks of outputs, inputs, LANES]
    bias: Floats
    outputs: Floats  # [rows, outputs]


class Machine(NamedTuple):
    """A network with room for one decision. Each thread needs its own."""

    layers: Layers
    context: Floats  # [1, features]
    rows: Floats  # [rows, features]
    present: Array  # [rows]


def machine(weights: Weights, rows: int) -> Machine:
    layers = [_layer(weights[name], weights[f"{name}_bias"], rows if name == "row" else 1) for name in LAYERS]
    return Machine(
        Layers._make([*layers, _zeros(1, len(weights["pooled"])), np.zeros(rows, np.float32)]),
        _zeros(1, len(weights["context"])),
        _zeros(rows, len(weights["row"])),
        np.ones(rows, bool),
    )


def _padded(width: int) -> int:
    return -(-width // LANES) * LANES


def _zeros(rows: int, width: int) -> Floats:
    return aligned_zeros((rows, _padded(width)))


def _layer(weights: Floats, bias: Floats, rows: int) -> Layer:
    inputs, outputs = weights.shape
    whole, own_bias = _zeros(_padded(inputs), outputs), _zeros(1, outputs)[0]
    whole[:inputs, :outputs], own_bias[:outputs] = weights, bias
    blocks = aligned_zeros((len(own_bias) // LANES, len(whole), LANES))
    blocks[:] = whole.reshape(len(whole), len(blocks), LANES).swapaxes(0, 1)
    return Layer(blocks, own_bias, _zeros(rows, outputs))


@jit_pasted
def _affine(layer: Layer, inputs: Floats) -> Floats:
    for row in range(len(inputs)):
        for block in range(len(layer.weights)):
            sums, start = layer.outputs[row, block * LANES :], layer.bias[block * LANES :]
            for first in range(0, inputs.shape[1], LANES):
                add_weighted(sums, start, layer.weights[block, first], inputs[row, first:])
                start = sums
    return layer.outputs[: len(inputs)]


@jit_pasted
def _rectified(values: Floats) -> Floats:
    for row in range(len(values)):
        for first in range(0, values.shape[1], LANES):
            rectify(values[row, first:])
    return values


@jit_pasted
def _summed(values: Floats, more: Floats) -> Floats:
    for first in range(0, values.shape[1], LANES):
        add_scaled(values[0, first:], more[0, first:], np.float32(1.0))
    return values


@jit_pasted
def _mean(things: Floats, present: Array, means: Floats) -> Floats:
    count = 0
    for row in range(len(things)):
        count += present[row]
    share = np.float32(1.0 / count)
    for first in range(0, things.shape[1], LANES):
        clear(means[0, first:])
        for row in range(len(things)):
            if present[row]:
                add_scaled(means[0, first:], things[row, first:], share)
    return means


@jit_pasted
def _matched(things: Floats, query: Floats, scores: Floats) -> Floats:
    for row in range(len(things)):
        scores[row] = 0.0
        for first in range(0, things.shape[1], LANES):
            scores[row] += dot(things[row, first:], query[0, first:])
    return scores


_network = jit_pasted(wired(_affine, _rectified, _summed, _mean, _matched))


@jit_apart
def _work(machine: Machine, count: int) -> None:
    """On its first `count` rows. The results are in its layers."""
    _network(machine.layers, machine.context, machine.rows[:count], machine.present)


@jit
def best_row(machine: Machine, count: int, mask: Array) -> int:
    """As `network.best_rows`, for the decision that the machine holds."""
    _work(machine, count)
    scores, best = machine.layers.scores, np.float32(-np.inf)
    for row in range(count):
        best = max(best, scores[row]) if mask[row] else best
    for row in range(count):
        if mask[row] and scores[row] >= best - np.float32(TIE):
            return row
    return -1


def _entry_point(digest: int) -> Any:
    @cached
    def score(
        machine: Machine, context: Floats, rows: Floats, keys: Array, scores: Floats, values: Floats
    ) -> int:
        for index in range(len(context)):
            for feature in range(context.shape[1]):
                machine.context[0, feature] = context[index, feature]
            count = 0
            for row in range(rows.shape[1]):
                machine.present[row] = keys[index, row] != NO_KEY
                if machine.present[row]:
                    count = row + 1
                    for feature in range(rows.shape[2]):
                        machine.rows[row, feature] = rows[index, row, feature]
            _work(machine, count)
            values[index] = machine.layers.value.outputs[0, 0]
            for row in range(count):
                scores[index, row] = machine.layers.scores[row]
        return digest  # closing over it makes it part of the cache key

    return score


_score = _entry_point(source_digest(SOURCES))


def scores_and_values(machine: Machine, decisions: Decisions) -> tuple[Floats, Floats]:
    """As `network.forward`, but only rows that are present get a score."""
    scores, values = np.zeros(decisions.keys.shape, np.float32), np.zeros(len(decisions.keys), np.float32)
    _score(machine, decisions.context, decisions.rows, decisions.keys, scores, values)
    return scores, values
