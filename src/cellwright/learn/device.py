"""JAX's gradients differ with its number of threads, so learners keep it to one."""

import os
from unittest.mock import patch

import jax


def keep_to_one_thread() -> None:
    with patch.dict(os.environ, PJRT_NPROC="1"):  # read once, when JAX makes its thread pool
        jax.devices("cpu")
