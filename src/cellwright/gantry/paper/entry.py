"""The view's entry points. Each works on a batch of runs and releases the GIL."""

from collections.abc import Callable
from pathlib import Path

from cellwright.core.jit import cached, source_digest
from cellwright.gantry.kernel import known
from cellwright.gantry.kernel.entry import SOURCES
from cellwright.gantry.kernel.records import Records
from cellwright.gantry.paper import formulation


def _entry_points(digest: int) -> tuple[Callable[..., object], ...]:
    # Each returns the digest only to close over it, which makes it part of the cache key.

    @cached
    def describe(
        lines: Records,
        terms: Records,
        runs: Records,
        which: Records,
        states: Records,
        keys: Records,
        mask: Records,
    ) -> int:
        for index in range(len(which)):
            run = runs[which[index]]
            formulation.describe_state(lines[0], run.known, terms[0], run.asking, states[index])
            formulation.describe_actions(lines[0], run.known, run.asking, keys[index], mask[index])
        return digest

    @cached
    def take(
        lines: Records, terms: Records, runs: Records, agents: Records, which: Records, actions: Records
    ) -> int:
        for index in range(len(which)):
            run, own = runs[which[index]], agents[which[index]]
            actions[index] = formulation.take(lines[0], run.known, terms[0], own, run.asking, actions[index])
        return digest

    @cached
    def wake(runs: Records, which: Records) -> int:
        for run in which:
            known.wake(runs[run].known, runs[run].known.waiting)
        return digest

    return describe, take, wake


describe, take, wake = _entry_points(source_digest([*SOURCES, Path(formulation.__file__)]))
