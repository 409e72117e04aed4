"""The network, wired once for NumPy, JAX and compiled code. Its weights fit any number of rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from cellwright.core.process import NO_KEY, Decisions, Features, Floats, Ints

Array: TypeAlias = Any  # NumPy's or JAX's
Weights: TypeAlias = Mapping[str, Array]
Units: TypeAlias = tuple[int, int, int]  # in the row layer, the wide one and the narrow one
Operation: TypeAlias = Callable[..., Any]

LAYERS = ("row", "context", "pooled", "hidden", "query", "value")
UNITS: Units = 32, 96, 64
TIE = 1e-4  # batched and single arithmetic differ in the last bits
MOST_STRANGERS = 0.25


def layer_shapes(features: Features, rows: int, wide: int, narrow: int) -> dict[str, tuple[int, int]]:
    return {
        "row": (len(features.row), rows),
        "context": (len(features.context), wide),
        "pooled": (rows, wide),
        "hidden": (wide, narrow),
        "query": (narrow, rows),
        "value": (narrow, 1),
    }


def initial_weights(features: Features, rng: np.random.Generator, units: Units = UNITS) -> dict[str, Floats]:
    weights: dict[str, Floats] = {}
    for name, (inputs, outputs) in layer_shapes(features, *units).items():
        gain = 0.05 if name in ("query", "value") else 1.4  # start out undecided
        weights[name] = rng.normal(0.0, gain / np.sqrt(max(inputs, 1)), (inputs, outputs)).astype(np.float32)
        weights[f"{name}_bias"] = np.zeros(outputs, np.float32)
    return weights


class Layers(NamedTuple):
    row: Any
    context: Any
    pooled: Any
    hidden: Any
    query: Any
    value: Any
    means: Any = None  # room for results, where arithmetic may not allocate
    scores: Any = None


def wired(
    affine: Operation, rectified: Operation, summed: Operation, mean: Operation, matched: Operation
) -> Operation:
    """The network, made of these operations. It gives a score for each row, and a value.

    Rows pass through one shared layer. Their mean joins the context, which yields a query; a row's score is
    its product with the query.
    """

    def network(layers: Layers, context: Array, rows: Array, present: Array) -> tuple[Array, Array]:
        things = rectified(affine(layers.row, rows))
        pooled = affine(layers.pooled, mean(things, present, layers.means))
        wide = rectified(summed(affine(layers.context, context), pooled))
        narrow = rectified(affine(layers.hidden, wide))
        return matched(things, affine(layers.query, narrow), layers.scores), affine(layers.value, narrow)

    return network


def forward(xp: Any, weights: Weights, context: Array, rows: Array, present: Array) -> tuple[Array, Array]:
    """Scores [N, rows] and values [N], in NumPy or JAX."""

    def affine(name: str, inputs: Array) -> Array:
        outputs = inputs.reshape(-1, inputs.shape[-1]) @ weights[name] + weights[f"{name}_bias"]
        return outputs.reshape(*inputs.shape[:-1], -1)

    def mean(things: Array, present: Array, room: None) -> Array:
        shares = present / present.sum(axis=1, keepdims=True, dtype=xp.float32)
        return (shares[:, None, :] @ things)[:, 0]

    def matched(things: Array, query: Array, room: None) -> Array:
        return (things @ query[:, :, None])[:, :, 0]

    network = wired(affine, lambda inputs: xp.where(inputs > 0, inputs, 0), xp.add, mean, matched)
    scores, values = network(Layers(*LAYERS), context, rows, present)
    return scores, values[:, 0]


def best_rows(scores: Floats, mask: Array) -> Ints:
    """The first allowed row whose score is within TIE of the best."""
    allowed = np.where(mask, scores, -np.inf)
    first: Ints = (allowed >= allowed.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
    return first


@dataclass(frozen=True, eq=False)
class Network:
    """A learned controller: weights, and the names of the features that they read."""

    weights: Weights
    features: Features

    @property
    def is_sound(self) -> bool:
        """Whether the weights are finite numbers, in layers that fit each other and the features."""
        units = (np.size(self.weights.get(f"{name}_bias", ())) for name in ("row", "context", "hidden"))
        layers = layer_shapes(self.features, *units)
        shapes = layers | {f"{name}_bias": shape[1:] for name, shape in layers.items()}
        return {name: array.shape for name, array in self.weights.items()} == shapes and all(
            array.dtype == np.float32 and np.isfinite(array).all() for array in self.weights.values()
        )

    def choose(self, decisions: Decisions, features: Features) -> Ints:
        weights = _weights_for(self, features)
        scores, _ = forward(np, weights, decisions.context, decisions.rows, decisions.keys != NO_KEY)
        return best_rows(scores, decisions.mask)

    def with_scores_times(self, factor: float) -> "Network":
        scaled = {name: factor * self.weights[name] for name in ("query", "query_bias")}
        return Network({**self.weights, **scaled}, self.features)

    def missing_from(self, features: Features) -> list[str]:
        """The features that it needs and that are not on offer."""
        return [name for name in self._absent(features) if ":" not in name]

    def strangers_to(self, features: Features) -> list[str]:
        """The things in its own cell that this one lacks, if they are too many for it to know its way."""
        own = [name for name in self.features.row if ":" in name]
        absent = [name.partition(":")[2] for name in own if name not in features.row]
        return absent if len(absent) > MOST_STRANGERS * len(own) else []

    def _absent(self, features: Features) -> list[str]:
        context = [name for name in self.features.context if name not in features.context]
        return context + [name for name in self.features.row if name not in features.row]

    def weights_for(self, features: Features) -> Weights:
        """The same network over these features. Those that it has never seen get zero weight."""
        weights = dict(self.weights)
        for layer in ("context", "row"):
            offered, known = getattr(features, layer), getattr(self.features, layer)
            weights[layer] = np.zeros((len(offered), self.weights[layer].shape[1]), np.float32)
            for name, row in zip(known, self.weights[layer], strict=True):
                if name in offered:
                    weights[layer][offered.index(name)] = row
        return weights


_weights_for = lru_cache(maxsize=8)(Network.weights_for)
