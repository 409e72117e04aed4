"""Times so far from the rest that they look like slips of the stopwatch or the keyboard."""

from typing import NamedTuple

import numpy as np

from cellwright.assembly.fitting.sample import Sample, numbered
from cellwright.core.process import Floats, Ints

DEVIATIONS = 5
LEAST_FACTOR = 3
LEAST_TIMES = 3  # of a way, to say what is usual
ENOUGH_TIMES = 8  # of a person or a way, to have a pace or a scatter of their own
_MEDIAN_TO_DEVIATION = 1.4826


class Outlier(NamedTuple):
    row: int  # among the log's timings
    usual: float  # seconds


def outliers(sample: Sample) -> list[Outlier]:
    """The worst first. Medians set the standard, so that a slip cannot hide itself."""
    sample = sample[np.bincount(sample.way)[sample.way] >= LEAST_TIMES]
    if not len(sample):
        return []
    logs = np.log(np.maximum(sample.seconds, 1e-9))
    usual = _medians(sample.way, logs, LEAST_TIMES)
    usual += _medians(sample.person, logs - usual, ENOUGH_TIMES)
    distance = abs(logs - usual)
    scatter = _MEDIAN_TO_DEVIATION * np.maximum(
        _medians(sample.way, distance, ENOUGH_TIMES), np.median(distance)
    )
    far = np.flatnonzero(distance > np.maximum(DEVIATIONS * scatter, np.log(LEAST_FACTOR)))
    far = far[np.argsort(-distance[far], kind="stable")]
    return [Outlier(int(sample.row[number]), float(np.exp(usual[number]))) for number in far]


def _medians(key: Ints, values: Floats, least: int) -> Floats:
    """For each entry, the median of those with its key; 0 if they are too few."""
    key = numbered(key)
    counts, ordered = np.bincount(key), values[np.lexsort((values, key))]
    starts = counts.cumsum() - counts
    medians = (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2
    return np.where(counts >= least, medians, 0.0)[key]
