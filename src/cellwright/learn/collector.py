"""Turns a process's decisions into transitions, each to the same agent's next decision."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cellwright.core.process import NO_KEY, Bools, Decisions, Floats, Ints, Process, Status

OPEN = -1

# Gives a choice [N] for each decision, and notes [N, any] that the learner wants back with it.
Actor = Callable[[Decisions], tuple[Ints, Floats]]


@dataclass(frozen=True)
class Steps:
    """M decisions in the order met, with their answers."""

    context: Floats
    rows: Floats
    present: Bools
    mask: Bools
    advised: Bools  # the row that the process advises, if any
    choice: Ints
    notes: Floats
    clock: Floats
    reward: Floats
    status: Ints

    def columns(self) -> list[NDArray[Any]]:
        return [getattr(self, field.name) for field in fields(self)]

    def __getitem__(self, index: Ints | slice) -> "Steps":
        return Steps(*(column[index] for column in self.columns()))


@dataclass(frozen=True)
class Experience:
    steps: Steps
    successor: Ints  # [M] the same agent's next step, or OPEN
    batches: list[slice]  # a step's successor is always in a later batch

    @property
    def complete(self) -> Ints:
        return np.flatnonzero(self.successor != OPEN)

    @property
    def elapsed(self) -> Floats:
        return self._change(self.steps.clock)

    @property
    def earned(self) -> Floats:
        return self._change(self.steps.reward)

    def _change(self, total: Floats) -> Floats:
        return np.where(self.successor == OPEN, 0.0, total[self.successor] - total)


class Collector:
    """A step whose successor has not come yet is carried into the next collection, so none is lost."""

    def __init__(self, process: Process) -> None:
        self._process = process
        declared = process.declaration
        self._latest = np.full((declared.instances, declared.agents), OPEN)
        self._ended = np.zeros(declared.instances, bool)
        self._carried: Steps | None = None
        self._store: Steps | None = None  # kept, since fresh memory costs as much as filling it

    def collect(self, actor: Actor, decisions: int) -> Experience:
        """Answer at least this many decisions. The next call overwrites the steps."""
        capacity = decisions + self._latest.size + len(self._ended)
        successor = np.full(capacity, OPEN)
        store = self._store if self._store and len(self._store.choice) >= capacity else None
        batches: list[slice] = []
        size = 0

        def append(steps: Steps) -> Ints:
            nonlocal store, size
            if store is None:
                store = Steps(*(np.empty((capacity, *c.shape[1:]), c.dtype) for c in steps.columns()))
            batches.append(slice(size, size + len(steps.choice)))
            for column, new in zip(store.columns(), steps.columns(), strict=True):
                column[batches[-1]] = new
            size += len(steps.choice)
            return np.arange(batches[-1].start, size)

        if self._carried is not None:
            self._latest[self._latest != OPEN] = append(self._carried)
        wanted = size + decisions
        while size < wanted:
            asked = self._process.ready()
            choice, notes = actor(asked)
            advised = asked.mask & (False if asked.advice is None else asked.keys == asked.advice[:, None])
            shown = (asked.context, asked.rows, asked.keys != NO_KEY, asked.mask, advised)
            indices = append(Steps(*shown, choice, notes, asked.clock, asked.reward, asked.status))
            self._link(asked, indices, successor)
            self._process.act(asked.instance, choice)
        assert store is not None
        self._store, self._carried = store, store[self._latest[self._latest != OPEN]]
        return Experience(store[:size], successor[:size], batches)

    def _link(self, asked: Decisions, indices: Ints, successor: Ints) -> None:
        running, lost = asked.status == Status.RUNNING, asked.status == Status.LOST
        # A step that heard of no ending before its episode was replaced has no known outcome.
        self._latest[asked.instance[lost | (running & self._ended[asked.instance])]] = OPEN
        self._ended[asked.instance] = ~running
        previous = self._latest[asked.instance, asked.agent]
        successor[previous[previous != OPEN]] = indices[previous != OPEN]
        self._latest[asked.instance, asked.agent] = np.where(running, indices, OPEN)
