"""Random streams for kernels (SplitMix64). A stream is a record with a field `state`."""

from typing import Any

import numpy as np

from cellwright.core.jit import jit

_STEP = np.uint64(0x9E3779B97F4A7C15)


@jit
def mix(seed: np.uint64, salt: np.uint64) -> np.uint64:
    bits = seed + salt * _STEP
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@jit
def uniform(stream: Any) -> float:
    """Strictly between 0 and 1."""
    stream.state += _STEP
    return (float(mix(stream.state, np.uint64(0)) >> np.uint64(12)) + 0.5) * 2.0**-52
