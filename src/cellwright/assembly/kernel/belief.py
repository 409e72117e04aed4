"""The running estimate of each person, from observed times and choices alone.

For a person of a given sort, a log time is that sort's own, plus a pace, a skill and noise, all normal.
Bayes' rule is then exact: normal within each sort, with a weight for each sort.
"""

import math

from cellwright.assembly.kernel import habit
from cellwright.assembly.kernel.records import NONE, Belief, Floor, Record, Records, Station
from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit, jit_apart

# Real people are not quite as any file says, so no one observation may count without limit.
LEAST_NOISE = 0.01**2
LARGEST_SURPRISE = 4.0  # standard deviations
LEAST_CHANCE = 1e-3
TINY = 1e-12


@jit_apart
def forget(station: Station, belief: Belief) -> None:
    for worker in range(len(station.workers)):
        person = station.workers[worker].person
        if person != NONE:
            for sort in range(len(station.shares)):
                belief.sorts[person, sort].log_weight = math.log(station.shares[sort])
                for skill in range(belief.skills.shape[2]):
                    belief.skills[person, sort, skill].precision = 0.0
                    belief.skills[person, sort, skill].evidence = 0.0
                _infer(station, belief, worker, sort)
            _weigh(belief.sorts[person])


@jit_apart
def observe(station: Station, belief: Belief, number: int, seconds: float) -> None:
    """A first attempt took this long. Only one that follows a single person tells about them."""
    way = station.ways[number]
    if not way.humans or sets.rest(way.humans) or way.is_synchronised or min(way.nominal, seconds) <= 0:
        return
    worker, noise = sets.first(way.humans), max(way.noise, LEAST_NOISE)
    person = station.workers[worker].person
    for sort in range(len(station.shares)):
        skill = belief.skills[person, sort, way.skill]
        spread = math.sqrt(skill.variance + noise)
        surprise = (
            math.log(seconds / (way.nominal * station.factors[sort, number])) + noise / 2 - skill.centre
        ) / spread
        heeded = min(max(surprise, -LARGEST_SURPRISE), LARGEST_SURPRISE)
        belief.sorts[person, sort].log_weight -= heeded * (surprise - heeded / 2)
        skill.precision += 1 / noise
        skill.evidence += (
            skill.centre + heeded * spread + station.skill_variance[worker, way.skill] / 2
        ) / noise
        _infer(station, belief, worker, sort)
    _weigh(belief.sorts[person])


@jit
def observe_choice(station: Station, belief: Belief, floor: Floor, worker: int, task: int) -> None:
    person, strays = station.workers[worker].person, station.workers[worker].strays
    by_chance = max(strays / habit.choices(station, floor, worker), LEAST_CHANCE)
    for sort in range(len(station.shares)):
        by_habit = (1 - strays) * (habit.favourite(station, floor, worker, sort) == task)
        belief.sorts[person, sort].log_weight += math.log(by_chance + by_habit)
    _weigh(belief.sorts[person])


@jit
def pace(sorts: Records) -> tuple[float, float]:
    """The mean and the standard deviation of a person's log pace."""
    mean = square = 0.0
    for sort in range(len(sorts)):
        mean += sorts[sort].weight * sorts[sort].pace
        square += sorts[sort].weight * (sorts[sort].pace ** 2 + sorts[sort].pace_variance)
    return mean, math.sqrt(max(square - mean**2, 0.0))


@jit_apart
def foresee(station: Station, belief: Belief, views: Records) -> None:
    """The expected time of every way."""
    for number in range(len(station.ways)):
        way, view, task = station.ways[number], views[number], station.tasks[station.ways[number].task]
        first, variance, count, humans = 0.0, 0.0, 0, way.humans
        while humans:
            person = station.workers[sets.first(humans)].person
            for sort in range(len(station.shares)):
                skill, weight = belief.skills[person, sort, way.skill], belief.sorts[person, sort].weight
                own = way.nominal * station.factors[sort, number] * skill.factor
                first += weight * (
                    _meeting(way, own, skill.variance + way.noise) if way.is_synchronised else own
                )
                variance += weight * skill.variance
            count, humans = count + 1, sets.rest(humans)
        view.first = first / count if count else way.nominal
        view.variance = way.noise + (variance / count if count else 0.0)
        view.time = view.first + task.repeats * repeat_time(task, view.first)


@jit
def repeat_time(task: Record, first: float) -> float:
    return first if math.isnan(task.rework_time) else float(task.rework_time)


@jit
def given_that_it_lasts(mean: float, variance: float, elapsed: float) -> float:
    """The mean of a lognormal time that is known to be over `elapsed`."""
    if min(elapsed, mean, variance) <= TINY:
        return max(mean, elapsed)
    spread = math.sqrt(variance)
    lead = math.log(mean / elapsed) / spread - spread / 2
    if lead < -2 * LARGEST_SURPRISE:
        return elapsed * (1 - spread / lead)
    return mean * _normal_below(lead + spread) / _normal_below(lead)


@jit
def _meeting(way: Record, own: float, variance: float) -> float:
    """The mean of a synchronised step, as in `People.expected`."""
    spread = max(math.sqrt(variance), TINY)
    lag = (math.log(max(own, TINY) / max(way.arrival, TINY)) - 1e-9) / spread - spread / 2
    late = _normal_below(lag)
    return float(way.arrival * (1 - late) + own * _normal_below(lag + spread) + way.early * late)


@jit
def _normal_below(deviations: float) -> float:
    return 0.5 * math.erfc(-deviations / math.sqrt(2.0))


@jit
def _infer(station: Station, belief: Belief, worker: int, sort: int) -> None:
    person, prior = station.workers[worker].person, station.workers[worker].pace_variance
    skills, whole = belief.skills[person, sort], belief.sorts[person, sort]
    precision = evidence = 0.0
    for number in range(len(skills)):
        # However often one skill is seen, it cannot tell the pace from that skill's own factor.
        telling = 1 / (1 + station.skill_variance[worker, number] * skills[number].precision)
        precision += telling * skills[number].precision
        evidence += telling * skills[number].evidence
    whole.pace_variance = prior / (1 + prior * precision)
    whole.pace = whole.pace_variance * (evidence - 0.5)
    for number in range(len(skills)):
        skill, own = skills[number], station.skill_variance[worker, number]
        telling = 1 / (1 + own * skill.precision)
        skill.centre = telling * (whole.pace + own * skill.evidence) - own / 2
        skill.variance = telling * (telling * whole.pace_variance + own)
        skill.factor = math.exp(skill.centre + skill.variance / 2)


@jit
def _weigh(sorts: Records) -> None:
    top, total = -math.inf, 0.0
    for sort in range(len(sorts)):
        top = max(top, sorts[sort].log_weight)
    for sort in range(len(sorts)):
        sorts[sort].weight = math.exp(sorts[sort].log_weight - top)
        total += sorts[sort].weight
    for sort in range(len(sorts)):
        sorts[sort].weight /= total
