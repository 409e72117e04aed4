"""Remembers each agent's transitions, and draws batches of them."""

from typing import NamedTuple, Protocol

import numpy as np

from cellwright.core.errors import InputError
from cellwright.core.process import Ints
from cellwright.policy.network import Array

MOST_BYTES = 4e9


class Transitions(NamedTuple):
    """Each array starts with the same axes."""

    context: Array
    row: Array  # the features of the row chosen
    choice: Array
    reward: Array
    discount: Array  # on the value of what follows: zero where nothing does
    next_context: Array
    next_rows: Array
    next_mask: Array


class Replay(Protocol):
    def add(self, agents: Ints, transitions: Transitions) -> None: ...

    def draw(self, batches: int, size: int, rng: np.random.Generator) -> Transitions | None:
        """As [batches, agents, size, ...], or None if it is too early."""


class UniformReplay:
    """A ring of the latest transitions for each agent, all equally likely."""

    def __init__(self, agents: int, size: int) -> None:
        self._size, self._added = size, np.zeros(agents, int)
        self._columns: list[Array] = []  # [agents * size, ...] each

    def add(self, agents: Ints, transitions: Transitions) -> None:
        if not self._columns:
            self._allocate(transitions)
        places = np.empty(len(agents), int)
        for agent, added in enumerate(self._added):
            own = np.flatnonzero(agents == agent)
            places[own] = agent * self._size + (added + np.arange(len(own))) % self._size
            self._added[agent] += len(own)
        for column, new in zip(self._columns, transitions, strict=True):
            column[places] = new

    def draw(self, batches: int, size: int, rng: np.random.Generator) -> Transitions | None:
        if not self._added.all():
            return None
        held, agents = np.minimum(self._added, self._size)[:, None], np.arange(len(self._added))[:, None]
        places = agents * self._size + (rng.random((batches, len(agents), size)) * held).astype(int)
        return Transitions(*(column.take(places, axis=0) for column in self._columns))

    def _allocate(self, like: Transitions) -> None:
        count = len(self._added) * self._size
        needed = count * sum(column.itemsize * np.prod(column.shape[1:]) for column in like)
        if needed > MOST_BYTES:
            message = f"the replay memory would take {needed / 1e9:.1f} GB"
            raise InputError(message, "Set a smaller one", ("settings", "replay_size"), self._size)
        self._columns = [np.zeros((count, *column.shape[1:]), column.dtype) for column in like]
