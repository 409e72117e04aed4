"""The people who may stand at a station, and how long they take on average."""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np

from cellwright.assembly.model import ASSUMED_PACE_SPREAD, ASSUMED_TASK_SPREAD, Profile
from cellwright.assembly.work import Way, Work
from cellwright.core.errors import fixed_word
from cellwright.core.process import Floats, Ints

BLENDS = (0.25, 0.5, 0.75)  # where people stand between two neighbouring profiles
PLAIN, HELPED = 0, 1  # the first two skills: that of tasks with none, and that of working with a robot


class People:
    """A sort is a profile, or a blend of two. Arrays by worker hold zeros for robots."""

    def __init__(self, work: Work) -> None:
        self.work = work
        workers, profiles = work.workers, work.cell.profiles or (Profile.model_construct(name=""),)
        is_human = np.array([worker.is_human for worker in workers])
        self.pace_spread = is_human * [_or(w.pace_spread, ASSUMED_PACE_SPREAD) for w in workers]
        own_spread = is_human * [_or(w.task_spread, ASSUMED_TASK_SPREAD) for w in workers]
        # [ways, workers] how much of a way's time follows each person
        self.part = np.zeros((len(work.ways), len(workers)))
        for number, way in enumerate(work.ways):
            self.part[number, list(way.humans)] = 1 / max(len(way.humans), 1)
        self.is_manual = self.part.any(axis=1)
        self.task_of = np.array([way.task for way in work.ways])
        set_by_task = np.array([_or(task.spread, math.nan) for task in work.tasks])[self.task_of]
        self.task_spread = self.is_manual * np.where(
            np.isnan(set_by_task), self.part @ own_spread, set_by_task
        )

        names = list(dict.fromkeys(fixed_word(task.skill) for task in work.tasks if task.skill))
        self.skill_names = names
        self.skill = np.array([self._skill(way, names) for way in work.ways])  # [ways]
        self.skill_spread = np.array(  # [workers, skills]
            [[0.0, w.help_spread or 0.0, *[w.skill_spread or 0.0] * len(names)] for w in workers]
        )

        self.shares, blends = _sorts(profiles, work.cell.between_profiles or 0.0)
        self.factors = blends @ np.array([self._factors(profile) for profile in profiles])  # [sorts, ways]
        ranks = np.array([[self._ranks(p.habit or w.habit) for w in workers] for p in profiles])
        self.habits: Ints = ranks[blends.argmax(axis=1)]  # [sorts, workers, tasks] the lowest goes first

        self.nominal = np.array([way.time.mean for way in work.ways])
        self.arrival = np.array([way.arrival for way in work.ways])
        self.is_synchronised = np.array([bool(way.speed) for way in work.ways])
        self.early = np.array([task.early or 0.0 for task in work.tasks])[self.task_of]
        self.rework = np.array([task.rework or 0.0 for task in work.tasks])  # [tasks]
        # NaN where a further attempt takes as long as the first.
        self.rework_time = np.array([_or(task.rework_time, math.nan) for task in work.tasks])[self.task_of]
        own = np.array([way.time.variance / way.time.mean**2 if way.time.mean else 0.0 for way in work.ways])
        self.noise = self.task_spread**2 + np.log1p(own)  # [ways] variance of the log time, for one person

    @cached_property
    def is_random(self) -> bool:
        working = self.part.any(axis=0)
        varied = (
            self.pace_spread[working],
            self.part * self.skill_spread.T[self.skill],
            self.noise,
            self.rework,
        )
        return any(
            spread.any() for spread in (*varied, self.factors - self.factors[0], self.habits - self.habits[0])
        ) or any(worker.strays for worker in self.work.workers)

    @cached_property
    def mean_times(self) -> Floats:
        """[ways] over all people, with rework and without tool changes."""
        between = self.part @ self.pace_spread**2 + (self.part * self.skill_spread.T[self.skill] ** 2).sum(
            axis=1
        )
        times: Floats = self.shares @ self.expected(self.nominal * self.factors, self.noise + between)
        return times

    def expected(self, own: Floats, variance: Floats) -> Floats:
        """[..., ways] the mean time of each way, from the mean and log variance of its own part."""
        first = own.copy()
        if (steps := self.is_synchronised).any():
            from scipy.special import ndtr

            person, robot = np.maximum(own[..., steps], 1e-12), np.maximum(self.arrival[steps], 1e-12)
            spread = np.sqrt(np.maximum(variance[steps], 1e-24))
            lag = (np.log(person / robot) - 1e-9) / spread - spread / 2
            first[..., steps] = (
                robot * ndtr(-lag) + person * ndtr(lag + spread) + self.early[steps] * ndtr(lag)
            )
        return self.with_rework(first, (self.rework / (1 - self.rework))[self.task_of])

    def with_rework(self, first: Floats, repeats: Floats | Ints) -> Floats:
        total: Floats = first + repeats * np.where(np.isnan(self.rework_time), first, self.rework_time)
        return total

    def _skill(self, way: Way, names: list[str]) -> int:
        helped = len(way.humans) < len(way.workers) and any(
            self.work.workers[h].help_spread for h in way.humans
        )
        skill = self.work.tasks[way.task].skill
        return HELPED if helped else 2 + names.index(fixed_word(skill)) if skill else PLAIN

    def _factors(self, profile: Profile) -> list[float]:
        work = self.work
        by_task = {work.task_index.get(name): factor for name, factor in (profile.factors or {}).items()}
        by_skill = {fixed_word(name): factor for name, factor in (profile.factors or {}).items()}
        own = {
            (work.task_index[name], work.crew(by)): seconds
            for name, times in (profile.times or {}).items()
            for by, seconds in times.items()
        }

        def factor(way: Way) -> float:
            if seconds := own.get((way.task, way.workers)):
                return seconds / way.time.mean
            skill = fixed_word(work.tasks[way.task].skill or "")
            return (profile.pace or 1.0) * by_task.get(way.task, by_skill.get(skill, 1.0))

        return [factor(way) if way.humans else 1.0 for way in work.ways]

    def _ranks(self, habit: tuple[str, ...] | None) -> Ints:
        """Tasks that a habit leaves out come last, in the file's order."""
        listed = [self.work.task_index[name] for name in habit or ()]
        return np.argsort(list(dict.fromkeys([*listed, *range(len(self.work.tasks))])))


def _or(value: float | None, default: float) -> float:
    return default if value is None else value


def _sorts(profiles: tuple[Profile, ...], between: float) -> tuple[Floats, Floats]:
    """The share of each sort [sorts], and what it is made of [sorts, profiles]. Pure profiles come first."""
    pure, weights = np.eye(len(profiles)), np.array([profile.share or 1.0 for profile in profiles])
    if not between:
        return weights / weights.sum(), pure
    blends = np.array([(1 - far) * one + far * other for one, other in pairwise(pure) for far in BLENDS])
    mixed = blends @ weights
    shares = np.concatenate([(1 - between) * weights / weights.sum(), between * mixed / mixed.sum()])
    return shares, np.concatenate([pure, blends])
