"""The three planners, and how much search each gets. Effort is counted in steps, so that results repeat."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from cellwright.assembly.bound import LowerBound
from cellwright.assembly.people import People
from cellwright.assembly.planning.dispatch import dispatch
from cellwright.assembly.planning.problem import Order, Problem
from cellwright.assembly.planning.repeating import first_round
from cellwright.assembly.plans import Entry, Plan, Snapshot
from cellwright.assembly.work import Work
from cellwright.core.process import Floats

SMALL = 30  # jobs that CP-SAT usually solves to the end
MOST_JOBS = 400  # with more, or with more pairs of jobs that share a tool changer, CP-SAT gets nowhere
MOST_PAIRS = 5000
REPLAN_EFFORT = 0.085
_CLOSE = 1e-9
_NOT_PLANNED = ("name", "takt", "remember")  # keys that have no bearing on a plan


@dataclass(frozen=True)
class _Station:
    """Equal for cells that have the same plan."""

    content: str
    people: People = field(compare=False)


def fixed_plan(people: People) -> Plan:
    """The best plan for mean times. If products overlap, it is one round of a plan that repeats."""
    cell = people.work.cell.model_copy(update=dict.fromkeys(_NOT_PLANNED))
    return _fixed_plan(_Station(repr(cell), people))


@lru_cache(maxsize=16)
def _fixed_plan(station: _Station) -> Plan:
    people = station.people
    problem = Problem.of_product(people.work, people.mean_times)
    bound = float(LowerBound(people).of_times(people.mean_times[None, None])[0])
    if people.work.products_at_once == 1:
        return _shortest(problem, [], bound, 1.0)
    best = first_round(problem, 1.0 if len(problem.jobs) > SMALL else 0.05)
    if best.period > bound * (1 + _CLOSE) and _suits_solver(problem):
        from cellwright.assembly.planning.periodic import improve_round

        best = improve_round(problem, best, bound, 1.0)
    options = (problem.options[option] for option in best.order)
    return _plan(tuple(Entry(o.way, best.lags[o.job] - min(best.lags)) for o in options), best.period, bound)


def hindsight(people: People, totals: Floats, effort: float = 1.0) -> Plan:
    """The best plan for one product whose times [ways] are known, if everyone followed it."""
    return _shortest(Problem.of_product(people.work, totals), [], 0.0, effort)


def replan(work: Work, snapshot: Snapshot, previous: Sequence[Entry]) -> Plan:
    """A plan for all that waits, no worse by `Problem.costs` than `previous`. Its times count from now."""
    problem = Problem(work, snapshot)
    if not problem.jobs:
        return _plan((), problem.length([]), problem.length([]))
    if work.products_at_once == 1:
        return _shortest(problem, [problem.resumed(previous)], 0.0, REPLAN_EFFORT, exactly=False)
    # The next product is planned too, or it would find the workers tied up when it is released.
    coming = max(problem.running_until) + 1
    ahead = Problem(
        work, replace(snapshot, waiting=(*snapshot.waiting, *((task, coming) for task in work.order)))
    )
    order = problem.resumed(
        _shortest(ahead, [ahead.resumed(previous)], 0.0, REPLAN_EFFORT, exactly=False).entries
    )
    return _plan(problem.entries(order), problem.length(order), problem.bound)


def _shortest(
    problem: Problem, known: list[Order], bound: float, effort: float, exactly: bool = True
) -> Plan:
    bound = max(bound, problem.bound)
    order = min(
        [*known, dispatch(problem, effort if len(problem.jobs) > SMALL else 0.01, *known)], key=problem.cost
    )
    is_proven = problem.has_one_product and problem.length(order) <= bound * (1 + _CLOSE)
    if not is_proven and _suits_solver(problem):
        from cellwright.assembly.planning.shortest import improve

        order, proven = improve(problem, order, effort, exactly)
        bound = max(bound, proven)
    return _plan(problem.entries(order), problem.length(order), bound)


def _suits_solver(problem: Problem) -> bool:
    changers = [robot for option in problem.options for robot in option.changers]
    pairs = sum(changers.count(robot) ** 2 for robot in set(changers))
    return len(problem.jobs) <= MOST_JOBS and pairs <= MOST_PAIRS


def _plan(entries: tuple[Entry, ...], seconds: float, bound: float) -> Plan:
    return Plan(entries, seconds, seconds if abs(seconds - bound) <= _CLOSE * seconds else bound)
