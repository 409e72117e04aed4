"""The SimPy twin with a PyTorch forward pass at each decision: the peer for a network's simulation speed.

The network is a policy file's own. Three short cuts favour the peer: its observation has the same shape but
only a few cheap features, it works out no mask, and it skips the pass where the twin goes on waiting. Scores
of such an observation mean nothing, so the rule still drives the twin.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.nn.functional import linear

from cellwright.gantry.kernel.records import GO_TO
from cellwright.policy.network import LAYERS, Layers, Network, forward, wired

Decide = Callable[[Any], tuple[str, Any]]  # from a gantry to its action and station


def traced(network: Network, rows: int) -> Callable[..., torch.Tensor]:
    """The scores of one decision. Tracing is quicker than eager calls, and drops the unused value."""
    weights = {name: torch.tensor(array.T).contiguous() for name, array in network.weights.items()}
    layers = Layers(*((weights[name], weights[f"{name}_bias"]) for name in LAYERS))
    run = wired(
        lambda layer, inputs: linear(inputs, *layer),
        torch.relu,
        torch.add,
        lambda things, *_: things.mean(0),
        lambda things, query, _: torch.mv(things, query),
    )
    context, things = torch.rand(len(network.features.context)), torch.rand(rows, len(network.features.row))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        scores = torch.jit.trace(lambda *shown: run(layers, *shown, None)[0], (context, things))
    ours, _ = forward(np, network.weights, context.numpy()[None], things.numpy()[None], np.ones((1, rows)))
    np.testing.assert_allclose(scores(context, things), ours[0], rtol=1e-3, atol=1e-3)
    return scores


class Consulting:
    """A rule that also puts its decisions to the network."""

    def __init__(self, rule: Decide, network: Network, stations: int) -> None:
        torch.set_num_threads(1)
        self._rule, self._scores = rule, traced(network, GO_TO + stations)
        self._context = np.zeros(len(network.features.context), np.float32)
        self._rows = np.zeros((GO_TO + stations, len(network.features.row)), np.float32)
        self._tensors = torch.from_numpy(self._context), torch.from_numpy(self._rows)  # on the same memory
        self.passes = 0

    def __call__(self, gantry: Any) -> tuple[str, Any]:
        action, station = self._rule(gantry)
        if not action == gantry.last_action == "wait":
            self._observe(gantry)
            self._scores(*self._tensors).numpy().argmax()
            self.passes += 1
        return action, station

    def _observe(self, gantry: Any) -> None:
        own = [value for g in (gantry, *gantry.neighbours) for value in (g.position, len(g.parts))]
        self._context[: len(own)] = own
        rows = [(s.position - gantry.position, s.ready > 0, s.down, s.time_left()) for s in gantry.served]
        self._rows[GO_TO : GO_TO + len(rows), : len(rows[0])] = rows
