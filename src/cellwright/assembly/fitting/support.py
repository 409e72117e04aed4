"""What the layout of a log lets one tell apart, whatever its times are."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from cellwright.core.process import Ints

MOST_ENTRIES = 30_000_000  # of a table with a row for each person or run, and a column for each way


@dataclass(frozen=True)
class Support:
    """Degrees of freedom."""

    people: int  # comparisons between people on the same work
    runs: int  # between the runs of one person
    noise: int  # what is left for single times

    @classmethod
    def of(cls, way: Ints, person: Ints, run: Ints) -> Self:
        people, runs = comparisons(person, way), comparisons(run, way)
        within_ways = len(way) - int(way.max()) - 1
        if within_ways - runs < 1 or (run.max() + 1) * (way.max() + 1) > MOST_ENTRIES:
            runs = people  # a run cannot be told from its single time
        noise = within_ways - runs
        return cls(people, runs - people, noise) if noise > 0 else cls(0, 0, 0)


def comparisons(unit: Ints, way: Ints) -> int:
    """Units can be compared if a chain of shared ways links them. Both are numbered without gaps."""
    units = int(unit.max()) + 1
    size = units + int(way.max()) + 1
    links = sparse.coo_array((np.ones(len(unit)), (unit, units + way)), (size, size))
    return units - int(connected_components(links, directed=False)[0])
