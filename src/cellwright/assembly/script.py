"""All that chance decides in a run, drawn beforehand. Every controller meets it, and none can read it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Self

import numpy as np

from cellwright.assembly.people import People
from cellwright.core.process import Floats, Ints

BLOCK = 32  # runs that are drawn together


@dataclass(frozen=True)
class Script:
    first: Floats  # [runs, products, ways] seconds of the first attempt, without a tool change
    repeats: Ints  # [runs, products, tasks] further attempts
    whims: Floats  # [runs, products, tasks] from 0 to 1: one for each time that a free person chooses
    sort: Ints  # [runs, workers] which sort of person each is
    usual: Floats  # [runs, ways] the mean time for these people, with rework

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, runs: slice | Ints) -> Self:
        return type(self)(*(getattr(self, field.name)[runs] for field in fields(self)))

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def totals(self, people: People) -> Floats:
        """[runs, products, ways] with all attempts."""
        return people.with_rework(self.first, self.repeats[..., people.task_of])


# Gives the script of some runs of a seed, each with a number of products.
Source = Callable[[range, int, int], Script]


class _Stream(IntEnum):
    """Each has its own, so that a change to one part of a cell leaves the other draws as they were."""

    SORT, PACE, SKILL, TASK, OWN, REWORK, WHIM = range(7)


def drawn(people: People, runs: range, seed: int, products: int) -> Script:
    """The seed and a run's number fix all that it draws."""
    blocks = range(runs.start // BLOCK, (runs.stop - 1) // BLOCK + 1)
    wanted = slice(runs.start % BLOCK, runs.start % BLOCK + len(runs))

    def draw(stream: _Stream, shape: tuple[int, ...], normal: bool = False) -> Floats:
        generators = (np.random.default_rng([seed, block, stream]) for block in blocks)
        parts = [(rng.standard_normal if normal else rng.random)((*shape, BLOCK)) for rng in generators]
        return np.moveaxis(np.concatenate(parts, axis=-1)[..., wanted], -1, 0)

    def by_task(stream: _Stream, is_needed: bool, normal: bool = False) -> Floats:
        shape = (len(people.rework), products)
        if not is_needed:
            return np.full((len(runs), *shape[::-1]), 0.5)
        return draw(stream, shape, normal).swapaxes(1, 2)

    work, (workers, skills) = people.work, people.skill_spread.shape
    sort = np.zeros((len(runs), workers), np.int64)
    if len(people.shares) > 1:
        sort = np.searchsorted(people.shares.cumsum()[:-1], draw(_Stream.SORT, (workers,)))
    ability = _lognormal(people.pace_spread, draw(_Stream.PACE, (workers,), True))[:, :, None]
    if people.skill_spread.any():
        ability = ability * _lognormal(people.skill_spread, draw(_Stream.SKILL, (workers, skills), True))
    factor = _factor(people, sort, ability)

    luck = _lognormal(people.task_spread, by_task(_Stream.TASK, True, True)[..., people.task_of])
    own = people.nominal * factor[:, None, :] * luck
    varied = [number for number, way in enumerate(work.ways) if way.time.is_random]
    chances = by_task(_Stream.OWN, bool(varied))
    for number in varied:
        way = work.ways[number]
        own[..., number] *= way.time.quantile(chances[..., way.task]) / way.time.mean
    with np.errstate(divide="ignore"):
        repeats = np.log1p(-by_task(_Stream.REWORK, bool(people.rework.any()))) // np.log(people.rework)
    whims = by_task(_Stream.WHIM, any(worker.strays for worker in work.workers))
    usual = people.expected(people.nominal * factor, people.noise)
    return Script(first_attempts(people, own), repeats.astype(np.int64), whims, sort, usual)


def steady(people: People, pace: float, sort: int, products: int = 1) -> Script:
    """One run without luck or rework, by people of one sort who take `pace` times as long as it does."""
    sorts = np.full((1, len(people.pace_spread)), sort)
    own = people.nominal * _factor(people, sorts, np.full((*sorts.shape, 1), pace))
    first, by_task = first_attempts(people, own), (1, products, len(people.rework))
    return Script(
        np.repeat(first[:, None], products, axis=1),
        np.zeros(by_task, np.int64),
        np.ones(by_task),
        sorts,
        first,
    )


def first_attempts(people: People, own: Floats) -> Floats:
    """[..., ways] A synchronised step lasts until both have arrived, and longer if the robot was first."""
    met = np.where(own > people.arrival * (1 + 1e-9), own + people.early, people.arrival)
    return np.where(people.is_synchronised, met, own)


def _lognormal(spread: Floats, normal: Floats) -> Floats:
    factors: Floats = np.exp(spread * normal - spread**2 / 2)
    return factors


def _factor(people: People, sort: Ints, ability: Floats) -> Floats:
    """[runs, ways], from each person's sort [runs, workers] and ability [runs, workers, skills or 1]."""
    ability = np.broadcast_to(ability, (len(sort), *people.skill_spread.shape))
    factor = np.tile(1.0 - people.is_manual, (len(sort), 1))
    for human in people.work.humans:
        factor += people.part[:, human] * people.factors[sort[:, human]] * ability[:, human, people.skill]
    return factor
