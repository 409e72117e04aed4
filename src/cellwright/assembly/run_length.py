"""How many products a run has, and how many runs a figure needs."""

import numpy as np

from cellwright.assembly.people import People
from cellwright.assembly.work import Work
from cellwright.core.errors import InputError
from cellwright.core.kind import RunCounts
from cellwright.core.outcome import Horizon
from cellwright.core.process import Floats

ONE_PRODUCT = Horizon(0, 1, in_products=True)
SHIFT_PRODUCTS = 24
EXACT_SHIFT_PRODUCTS = 120  # a pattern that repeats within six products fits it exactly
MOST_TIMES = 5_000_000  # that one run may draw
FIRST_TASKS, MOST_TASKS = 10_240, 163_840  # simulated in all
SLOW_RUNS = ((25, 20), (60, 8))  # up to this many tasks in a run, this many runs of `replan`


def horizon(
    people: People, cycle: float, warmup: float | None, duration: float | None, effort: float
) -> Horizon:
    """Times become products, at `cycle` seconds each."""
    work, at_once = people.work, people.work.products_at_once
    uncounted, counted = 0, 1
    if at_once > 1 or work.cell.remember:
        uncounted = 0 if at_once == 1 else (2 if people.is_random else 10) * at_once
        counted = round(effort * (SHIFT_PRODUCTS if people.is_random else EXACT_SHIFT_PRODUCTS))
    uncounted = uncounted if warmup is None else round(warmup / cycle)
    counted = max(counted if duration is None else round(duration / cycle), 1)
    if (warmup or duration) and uncounted + counted > (most := MOST_TIMES // len(work.ways)):
        message = (
            f"a run would have {uncounted + counted:,} products, and the limit for this cell is {most:,}"
        )
        raise InputError(message, "Give a shorter duration and warm-up, and more runs")
    return Horizon(uncounted, counted, in_products=True)


def products_begun(work: Work, horizon: Horizon) -> int:
    """The last product that counts needs others behind it, or the station would run empty."""
    return int(horizon.end) + work.products_at_once - 1


def cycle_times(finished: Floats, span: int) -> Floats:
    """[runs, products] the mean time between the last few. Overlapping products often finish in bunches."""
    since = np.pad(finished, ((0, 0), (span, 0)))[:, : finished.shape[1]]
    return (finished - since) / np.minimum(np.arange(finished.shape[1]) + 1, span)


def run_counts(work: Work, horizon: Horizon, is_slow: bool) -> RunCounts:
    tasks = len(work.tasks) * horizon.end
    if is_slow:
        runs = next((runs for most, runs in SLOW_RUNS if tasks <= most), 0)
        return RunCounts(runs, 4 * runs, is_slow=True)
    return RunCounts(
        int(np.clip(FIRST_TASKS // tasks, 32, 512)), int(np.clip(MOST_TASKS // tasks, 256, 16_384))
    )
