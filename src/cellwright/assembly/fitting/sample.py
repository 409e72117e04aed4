"""A log's times as arrays."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from cellwright.assembly.fitting.station import Station
from cellwright.core.process import Bools, Floats, Ints


@dataclass(frozen=True)
class Sample:
    """One entry for each time, product after product and in order of occurrence."""

    person: Ints
    run: Ints  # numbered through the whole log
    product: Ints  # the same, except where the runs of several people make one product
    practice: Ints  # 1 in a person's first run
    task: Ints
    way: Ints  # among the station's logged ways
    seconds: Floats
    row: Ints  # among the log's timings

    @classmethod
    def of(cls, station: Station) -> Self:
        timings = station.log.timings
        person, count = np.array([(timing.person, timing.run) for timing in timings]).T
        return cls(
            person,
            numbered(person, count),
            numbered(*np.array([timing.product_key for timing in timings]).T),
            count + 1,
            np.array([way.task for way in station.ways])[station.way],
            station.way,
            np.array([timing.seconds for timing in timings], float),
            np.arange(len(timings)),
        )

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, which: Bools | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[which] for field in fields(self)))

    @property
    def people(self) -> int:
        return len(np.unique(self.person))

    @property
    def runs(self) -> int:
        return len(np.unique(self.run))

    def by_product(self) -> Self:
        """With each product as one run, whoever worked on it."""
        return replace(self, run=self.product)

    def by_person(self) -> Self:
        """With each person's part of a product standing together."""
        _, first, run = np.unique(self.run, return_index=True, return_inverse=True)
        return self[np.argsort(first[run], kind="stable")]

    def totals(self) -> Self:
        """With one entry for each way that occurs in a run."""
        key = numbered(self.run, self.way)
        summed = replace(self, seconds=np.bincount(key, self.seconds).astype(float)[key])
        return summed[is_first(key)]

    def thinned(self, most: int, rng: np.random.Generator) -> Self:
        """Whole runs, drawn at random, with about `most` times in all."""
        if len(self) <= most:
            return self
        runs = np.unique(self.run)
        return self[np.isin(self.run, rng.permutation(runs)[: max(len(runs) * most // len(self), 1)])]

    def folds(self, count: int, rng: np.random.Generator) -> list[tuple[Self, Self]]:
        """Pairs of those kept and those held out. Each person is held out once."""
        parts = np.array_split(rng.permutation(np.unique(self.person)), count)
        held = [np.isin(self.person, part) for part in parts if len(part)]
        return [(self[~rows], self[rows]) for rows in held]

    def by_run(self) -> list[Self]:
        order = np.argsort(self.run, kind="stable")
        return [self[rows] for rows in np.split(order, np.flatnonzero(np.diff(self.run[order])) + 1)]


def numbered(key: Ints, within: Ints | None = None) -> Ints:
    """Numbers the distinct keys, or pairs of keys, from 0 without gaps."""
    joint = key if within is None else key * (within.max(initial=0) + 1) + within
    return np.unique(joint, return_inverse=True)[1]


def is_first(key: Ints) -> Bools:
    first = np.zeros(len(key), bool)
    first[np.unique(key, return_index=True)[1]] = True
    return first


def means(key: Ints, values: Floats, size: int = 0) -> Floats:
    """For each key; 0 for those that do not occur."""
    return np.bincount(key, values, size) / np.maximum(np.bincount(key, minlength=size), 1)
