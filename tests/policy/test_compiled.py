"""The compiled operations against NumPy's."""

import numpy as np
import pytest

from cellwright.core.process import NO_KEY, Decisions, Features
from cellwright.policy import compiled
from cellwright.policy.network import forward, initial_weights


@pytest.mark.parametrize("seed", range(20))
def test_any_network_scores_as_in_numpy(seed):
    rng = np.random.default_rng(seed)
    context, row, *units = rng.choice([1, 7, 63, 64, 65, 130], 5)
    features = Features(tuple(map(str, range(context))), tuple(map(str, range(row))))
    weights = initial_weights(features, rng, units)
    weights = {name: (w + rng.normal(0, 0.1, w.shape)).astype(np.float32) for name, w in weights.items()}
    count, width = 9, rng.integers(1, 40)

    def sparse(*shape):
        return (rng.normal(size=shape) * (rng.random(shape) < 0.5)).astype(np.float32)

    present = rng.random((count, width)) < 0.7
    present[np.arange(count), rng.integers(width, size=count)] = True
    shown = sparse(count, context), sparse(count, width, row)
    decisions = Decisions(None, None, None, *shown, np.where(present, 0, NO_KEY), present, None, None)

    scores, values = compiled.scores_and_values(compiled.machine(weights, width), decisions)
    expected_scores, expected_values = forward(np, weights, *shown, present)
    assert scores[present] == pytest.approx(expected_scores[present], abs=1e-3)
    assert values == pytest.approx(expected_values, abs=1e-3)
