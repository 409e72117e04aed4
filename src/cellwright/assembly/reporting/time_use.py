"""Cycle times, and where each worker's time goes, from the steps of runs."""

from collections.abc import Iterable

import numpy as np

from cellwright.assembly.trace import Step
from cellwright.assembly.work import Work
from cellwright.core.process import Floats
from cellwright.core.sections import Shares, State, Tone

ALONE = State("Working alone", Tone.PRODUCTIVE)
TOGETHER = State("Working together", Tone.SUPPORTING)
TOOL_CHANGE = State("Tool change", Tone.PREPARING)
REWORK = State("Rework", Tone.WASTED)
IDLE = State("Idle", Tone.IDLE)
STATES = (ALONE, TOGETHER, TOOL_CHANGE, REWORK, IDLE)


def finishes(steps: Iterable[Step], products: int) -> Floats:
    """[products + 1] 0, and then when each product is finished."""
    ends = [0.0] * (products + 1)
    for step in steps:
        if step.product < products:
            ends[step.product + 1] = max(ends[step.product + 1], step.end)
    return np.maximum.accumulate(ends)


def state_of(work: Work, step: Step) -> State:
    return REWORK if step.attempt else TOGETHER if len(work.ways[step.way].workers) > 1 else ALONE


def shares(work: Work, runs: list[list[Step]], measured: range) -> Shares:
    """Over the cycles of the measured products. A tool change counts for all who share its task."""
    seconds, total = {state: [0.0] * len(work.workers) for state in STATES[:-1]}, 0.0
    for steps in runs:
        start, end = finishes(steps, measured.stop)[[measured.start, measured.stop]].tolist()
        total += end - start
        for step in steps:
            begun, changed, ended = (
                min(max(time, start), end) for time in (step.start, step.start + step.tool_change, step.end)
            )
            for worker in work.ways[step.way].workers:
                seconds[TOOL_CHANGE][worker] += changed - begun
                seconds[state_of(work, step)][worker] += ended - changed
    busy = np.array(list(seconds.values())) / (total or 1.0)
    table = np.vstack([busy, np.maximum(1 - busy.sum(axis=0), 0)])
    occurs = table.max(axis=1) > 1e-9
    return Shares(
        "Share of the cycle time",
        tuple(state for state, shown in zip(STATES, occurs, strict=True) if shown),
        tuple((worker.name, tuple(table[occurs, n].tolist())) for n, worker in enumerate(work.workers)),
    )
