"""What a controller does differently for different operators, as measured in many runs with each."""

from collections.abc import Iterator, Mapping
from itertools import permutations
from typing import NamedTuple

import numpy as np

from cellwright.assembly.reporting.cast import Operator
from cellwright.assembly.reporting.description import BRIEF_ROWS
from cellwright.assembly.trace import Step
from cellwright.assembly.work import Way, Work
from cellwright.core.process import Bools, Floats, Ints
from cellwright.core.sections import Block, Bullets, Table, Text
from cellwright.core.wording import listed

# A habit is a difference between two operators that is both large and well beyond chance.
LEAST_DIFFERENCE = 0.25  # in the share of products
LEAST_STANDARD_ERRORS = 3.4  # about 1 in 1,500 by chance; always against never shows in 6 runs
NEAR_THE_TOP = 0.1  # a habit is told of the operators for whom it is about the strongest
MOST_ORDERED = 200  # tasks whose order is compared pair by pair
LEAVES = "leaves"


class Role(NamedTuple):
    """A robot's part in a task, as the words before and after the task's name."""

    verb: str
    rest: str = ""


class Habit(NamedTuple):
    role: Role
    subject: str  # a task, or two in order
    shares: Floats  # [operators] of products
    strong: list[int]  # the operators of whom it is told
    about: frozenset[int]  # its tasks


class Record(NamedTuple):
    """One operator's runs. [runs, products, tasks] each."""

    ways: Ints
    starts: Floats


def record(work: Work, runs: list[list[Step]], measured: range) -> Record:
    shape = (len(runs), len(measured), len(work.tasks))
    found = Record(np.zeros(shape, np.int64), np.zeros(shape))
    for run, steps in enumerate(runs):
        for step in steps:
            if step.product in measured and not step.attempt:
                place = run, step.product - measured.start, work.ways[step.way].task
                found.ways[place], found.starts[place] = step.way, step.start
    return found


def blocks(work: Work, records: Mapping[Operator, Record]) -> list[Block]:
    operators, found = list(records), list(records.values())
    runs, robots = len(found[0].ways), len(work.workers) - len(work.humans)
    actor = ("the controller", "the robot", "a robot")[min(robots, 2)]
    habits = [*_allocations(work, found), *_orders(work, found)]
    method = (
        f"Counted over {runs} runs with each, with the usual variation from task to task. A difference is "
        f"told if it is at least {100 * LEAST_DIFFERENCE:.0f} percentage points, and too large to be chance."
    )
    if not habits:
        return [Text(f"{actor.capitalize()} does nothing clearly differently for these operators. {method}")]
    sentences = (_sentence(operator, number, actor, habits) for number, operator in enumerate(operators))
    rows = tuple(
        (f"{habit.role.verb} {habit.subject} {habit.role.rest}".strip(), *(f"{s:.0%}" for s in habit.shares))
        for habit in _without_mirrors(habits)
    )
    header = (f"How often {actor}", *(operator.name for operator in operators))
    return [Bullets(tuple(sentences)), *_counts(work, records), Table(header, rows, BRIEF_ROWS), Text(method)]


def _counts(work: Work, records: Mapping[Operator, Record]) -> list[Text]:
    has_robot = _has_robot(work)
    means = [has_robot[each.ways].sum(axis=-1).mean() for each in records.values()]
    counts = listed(f"{mean:.1f} with {one.phrase}" for mean, one in zip(means, records, strict=True))
    return [Text(f"Tasks that a robot does or helps with, on average: {counts}.")] if any(means) else []


def _has_robot(work: Work) -> Bools:
    """[ways]"""
    return np.array([len(way.humans) < len(way.workers) for way in work.ways])


def _without_mirrors(habits: list[Habit]) -> list[Habit]:
    """Taking over a task in 80% of products says that it is left in 20%. What a robot does comes first."""
    kept: dict[frozenset[int], list[Habit]] = {}
    for habit in sorted(habits, key=lambda habit: habit.role.verb == LEAVES):
        alike = kept.setdefault(habit.about, [])
        if not any(np.allclose(habit.shares + other.shares, 1) for other in alike):
            alike.append(habit)
    return [habit for alike in kept.values() for habit in alike]


def _sentence(operator: Operator, number: int, actor: str, habits: list[Habit]) -> str:
    subjects: dict[Role, list[str]] = {}
    for habit in habits:
        if number in habit.strong:
            subjects.setdefault(habit.role, []).append(habit.subject)
    if not subjects:
        return f"With {operator.phrase}, {actor} has no habit that stands out from the others."
    parts = (f"{role.verb} {listed(names)} {role.rest}".strip() for role, names in subjects.items())
    return f"With {operator.phrase}, {actor} more often {'; '.join(parts)}."


def _role(work: Work, way: Way) -> Role:
    if way.speed:
        return Role("joins", f"at the speed “{way.speed}”")
    if len(way.humans) < len(way.workers):
        return Role("helps with" if way.humans else "takes over")
    if not way.workers:
        return Role("lets", "run unattended")
    names = listed(work.workers[human].name for human in way.humans)
    return Role(LEAVES, f"to {names}" if len(work.humans) > 1 else "to the operator")


def _allocations(work: Work, records: list[Record]) -> list[Habit]:
    habits, runs = [], np.array([len(each.ways) for each in records])
    for task, ways in enumerate(work.ways_of):
        roles: dict[Role, list[int]] = {}
        for way in ways:
            roles.setdefault(_role(work, work.ways[way]), []).append(way)
        for role, own in roles.items() if len(roles) > 1 else ():
            shares = np.array([np.isin(each.ways[..., task], own).mean() for each in records])
            if strong := np.flatnonzero(_stands_out(shares, runs)).tolist():
                habits.append(Habit(role, f"“{work.tasks[task].name}”", shares, strong, frozenset([task])))
    return sorted(habits, key=lambda habit: (habit.strong[0], habit.role, -np.ptp(habit.shares)))


def _orders(work: Work, records: list[Record]) -> Iterator[Habit]:
    """For each operator the clearest swap of two tasks, counted where robots take part in both."""
    has_robot = _has_robot(work)
    usual = np.min([has_robot[each.ways].mean(axis=(0, 1)) for each in records], axis=0)
    tasks = np.flatnonzero(usual > 0.5)[:MOST_ORDERED]  # more than half each, so any two meet in some run
    if len(tasks) < 2:
        return
    firsts, counts = [], []
    for each in records:
        own, starts = has_robot[each.ways[..., tasks]], each.starts[..., tasks]
        both = own[..., :, None] & own[..., None, :]
        earlier = both & (starts[..., :, None] < starts[..., None, :])
        firsts.append(earlier.sum(axis=(0, 1)) / both.sum(axis=(0, 1)))
        counts.append(both.any(axis=1).sum(axis=0))
    shares, runs = np.array(firsts), np.array(counts)  # [operators, tasks, tasks]
    leads = np.where(_stands_out(shares, runs), shares - shares.min(axis=0), 0)
    for one, other in dict.fromkeys(
        np.unravel_index(lead.argmax(), lead.shape) for lead in leads if lead.any()
    ):
        pair = tasks[[one, other]].tolist()
        names = " before ".join(f"“{work.tasks[task].name}”" for task in pair)
        strong = np.flatnonzero(leads[:, one, other]).tolist()
        yield Habit(Role("does"), names, shares[:, one, other], strong, frozenset(pair))


def _stands_out(shares: Floats, runs: Ints) -> Bools:
    """[operators, ...] Only runs count as independent, and not the products within one."""
    above = np.zeros(shares.shape, bool)
    for one, other in permutations(range(len(shares)), 2):
        pooled = (shares[one] * runs[one] + shares[other] * runs[other]) / (runs[one] + runs[other])
        error = np.sqrt(pooled * (1 - pooled) * (1 / runs[one] + 1 / runs[other]))
        above[one] |= shares[one] - shares[other] >= np.maximum(
            LEAST_DIFFERENCE, LEAST_STANDARD_ERRORS * error
        )
    near: Bools = shares >= shares.max(axis=0) - NEAR_THE_TOP
    return above & near
