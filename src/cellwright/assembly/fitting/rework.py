"""Further attempts: the repeats, within a run, of a task that has the key `rework`."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from cellwright.assembly.fitting.sample import Sample, is_first, numbered
from cellwright.assembly.fitting.station import Station
from cellwright.core.statistics import Estimate, estimate


@dataclass(frozen=True)
class Rework:
    chance: Estimate
    attempts: int
    repeats: int
    seconds: (
        float | None
    )  # of a further attempt, if the cell has that key or it clearly differs from the first


def split_rework(station: Station, sample: Sample) -> tuple[Sample, dict[int, Rework]]:
    """The sample without further attempts, and what those show for each task."""
    tasks = station.cell.tasks
    key = numbered(sample.run, sample.task)
    first = is_first(key)
    first_seconds = sample.seconds[np.unique(key, return_index=True)[1]][key]
    has_rework = np.array([task.rework is not None for task in tasks])[sample.task]
    found = {}
    for task in np.unique(sample.task[has_rework]).tolist():
        own = sample.task == task
        again = own & ~first
        attempts, repeats = int(own.sum()), int(again.sum())
        low = float(betaincinv(repeats, attempts - repeats + 1, 0.025)) if repeats else 0.0
        high = float(betaincinv(repeats + 1, attempts - repeats, 0.975))
        seconds = None
        if repeats:
            change = estimate(sample.seconds[again] - first_seconds[again])
            differs = abs(change.mean) > max(1.5 * change.margin, 0.1 * first_seconds[again].mean())
            if differs or tasks[task].rework_time is not None:
                seconds = float(sample.seconds[again].mean())
        found[task] = Rework(Estimate(repeats / attempts, (low, high)), attempts, repeats, seconds)
    return sample[first | ~has_rework], found
