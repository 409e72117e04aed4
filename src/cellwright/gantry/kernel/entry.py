"""The kernel's entry points. Each works on a batch of runs and releases the GIL."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cellwright.core.jit import cached, source_digest
from cellwright.core.jit_random import mix
from cellwright.gantry.kernel import driver, loop, rules
from cellwright.gantry.kernel.measures import work_done
from cellwright.gantry.kernel.records import Progress, Records
from cellwright.policy import compiled


class Entry(NamedTuple):
    begin: Callable[..., object]
    advance: Callable[..., object]
    describe: Callable[..., object]
    advise: Callable[..., object]


def _entry_points(digest: int) -> Entry:
    # Each returns the digest only to close over it, which makes it part of the cache key.

    @cached
    def begin(
        lines: Records, runs: Records, which: Records, seed: int, numbers: Records, warmup: float, end: float
    ) -> int:
        for index in range(len(which)):
            own_seed = mix(mix(np.uint64(seed), np.uint64(1)), np.uint64(numbers[index]))
            run = runs[which[index]]
            loop.begin(lines[run.line], run, own_seed, warmup, end)
        return digest

    @cached
    def advance(
        lines: Records,
        runs: Records,
        logs: Records,
        which: Records,
        rule: int,
        answers: Records,
        budget: int,
        network: driver.Driver,
    ) -> int:
        for index in range(len(which)):
            run = runs[which[index]]
            driver.advance(lines[run.line], run, logs[which[index]], rule, answers[index], budget, network)
        return digest

    @cached
    def describe(
        lines: Records,
        runs: Records,
        which: Records,
        stages: Records,
        context: Records,
        rows: Records,
        keys: Records,
        mask: Records,
        rewards: Records,
    ) -> int:
        for index in range(len(which)):
            run = runs[which[index]]
            line, gantry = lines[run.line], run.asking if run.progress == Progress.ASKING else 0
            driver.describe(
                line, run.known, gantry, stages, context[index], rows[index], keys[index], mask[index]
            )
            rewards[index] = work_done(line, run.known, gantry)
        return digest

    @cached
    def advise(lines: Records, runs: Records, which: Records, rule: int, actions: Records) -> int:
        for index in range(len(which)):
            run = runs[which[index]]
            actions[index] = rules.decide(lines[run.line], run.known, run.asking, rule)
        return digest

    return Entry(begin, advance, describe, advise)


_KERNEL = Path(__file__).parent
SOURCES = [*_KERNEL.glob("*.py"), *(_KERNEL.parent / f"{name}.py" for name in ("limits", "rails", "ways"))]
begin, advance, describe, advise = _entry_points(source_digest([*SOURCES, *compiled.SOURCES]))
