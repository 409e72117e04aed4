"""Plays a run's script: turns it into events, and stops where a decision is needed."""

from cellwright.assembly.kernel import balance, belief, habit, outlook, rules
from cellwright.assembly.kernel import floor as physics
from cellwright.assembly.kernel import known as knowledge
from cellwright.assembly.kernel.records import (
    NONE,
    SAME_INSTANT_S,
    WAIT,
    Event,
    Floor,
    Hidden,
    Known,
    Outlook,
    Progress,
    Records,
    Station,
)
from cellwright.assembly.kernel.rules import Rule
from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.core.jit_random import uniform


@jit
def begin(station: Station, known: Known, hidden: Hidden, truth: Outlook) -> None:
    """`truth` holds the mean times of this run's own people. It gets their prices, to measure waste by."""
    knowledge.begin(station, known)
    outlook.reset(truth)
    outlook.update(station, known.floor, truth, outlook.FIRST_ROUNDS)
    run = hidden.run[0]
    run.decisions = run.fallbacks = run.logged = run.whims = run.followed = 0
    run.waste, run.is_plan_stale, run.progress = 0.0, True, Progress.ASKING.value
    for worker in range(len(hidden.worked)):
        hidden.worked[worker] = 0.0


@jit
def advance(
    station: Station,
    known: Known,
    hidden: Hidden,
    truth: Outlook,
    considered: Records,
    rule: int,
    action: int,
    budget: int,
) -> None:
    """Takes `action` unless it is NONE, then lets the rule take at most `budget` decisions."""
    floor, clock, run = known.floor, known.floor.clock[0], hidden.run[0]
    while clock.oldest < run.counted_to:
        if action != NONE:
            _order(station, known, hidden, truth, action)
        ending, action = _next_to_end(floor, hidden), NONE
        if ending != NONE and (clock.is_waiting or hidden.attempts[ending].end <= clock.now + SAME_INSTANT_S):
            _end_attempt(station, known, hidden, truth, ending)
            continue
        automatic, worker = physics.automatic_way(station, floor), habit.chooser(station, floor)
        if automatic != NONE:
            action = automatic + 1
        elif worker != NONE:
            whim = hidden.whims[run.whims // len(station.tasks), run.whims % len(station.tasks)]
            run.whims += 1
            task = habit.reached_for(station, floor, worker, hidden.sort[worker], whim)
            _happen(station, known, hidden, clock.now, Event.REACHED.value, worker, task, 0.0)
        else:
            count, way = rules.allowed_way(station, floor, 0)
            if count + physics.may_wait(floor) == 1:
                action = way + 1
            elif rule == Rule.ASK or budget == 0 or (rule == Rule.REPLAN and run.is_plan_stale):
                return
            else:
                run.decisions, budget = run.decisions + 1, budget - 1
                action = _decide(station, known, hidden, considered, rule)
    run.progress = Progress.DONE.value


@jit
def _decide(station: Station, known: Known, hidden: Hidden, considered: Records, rule: int) -> int:
    if rule == Rule.BALANCE:
        return int(considered[balance.survey(station, known, considered)].action)
    if rule == Rule.RANDOM:
        return rules.at_random(station, known.floor, uniform(hidden.run[0]))
    if rule in (Rule.FIXED, Rule.REPLAN):
        action = rules.by_plan(station, known.floor, hidden.plan, hidden.run[0])
    else:
        action = rules.greedy(station, known, rule == Rule.ALONE)
    if action == WAIT and not physics.may_wait(known.floor):  # a free person has left the plan
        hidden.run[0].fallbacks += 1
        return rules.greedy(station, known, False)
    return action


@jit
def _next_to_end(floor: Floor, hidden: Hidden) -> int:
    first = NONE
    for index in range(floor.clock[0].running):
        if first == NONE or hidden.attempts[index].end < hidden.attempts[first].end:
            first = index
    return first


@jit
def _order(station: Station, known: Known, hidden: Hidden, truth: Outlook, action: int) -> None:
    floor, clock, number = known.floor, known.floor.clock[0], action - 1
    if action == WAIT:
        _happen(station, known, hidden, clock.now, Event.WAITED.value, NONE, NONE, 0.0)
        return
    way, attempt = station.ways[number], hidden.attempts[clock.running]
    product, change = floor.queue[way.task].product, physics.tool_change(station, floor, way)
    attempt.end = clock.now + change + hidden.first[product, number]
    attempt.left = hidden.repeats[product, way.task]
    hidden.run[0].waste += truth.ways[number].waste + truth.ways[number].rate * change
    _count_work(hidden, way.crew, product, attempt.end - clock.now)
    _happen(station, known, hidden, clock.now, Event.STARTED.value, number, product, change)


@jit
def _end_attempt(station: Station, known: Known, hidden: Hidden, truth: Outlook, index: int) -> None:
    clock, run, attempt = known.floor.clock[0], hidden.run[0], hidden.attempts[index]
    number, product, oldest = known.floor.running[index].way, known.floor.running[index].product, clock.oldest
    way, time, event = station.ways[number], max(attempt.end, clock.now), Event.ENDED.value
    run.waste += (time - clock.now) * (1 - outlook.price_of(truth, clock.busy))
    run.is_plan_stale = True
    if attempt.left:
        again = belief.repeat_time(station.tasks[way.task], hidden.first[product, number])
        attempt.end, attempt.left, event = time + again, attempt.left - 1, Event.FAILED.value
        _count_work(hidden, way.crew, product, again)
    else:
        hidden.attempts[index] = hidden.attempts[clock.running - 1]
    _happen(station, known, hidden, time, event, number, product, 0.0)
    for finished in range(oldest, clock.oldest):
        hidden.finished[finished] = time


@jit
def _count_work(hidden: Hidden, crew: int, product: int, seconds: float) -> None:
    while crew and hidden.run[0].counted_from <= product < hidden.run[0].counted_to:
        hidden.worked[sets.first(crew)] += seconds
        crew = sets.rest(crew)


@jit
def _happen(
    station: Station,
    known: Known,
    hidden: Hidden,
    time: float,
    event: int,
    subject: int,
    target: int,
    change: float,
) -> None:
    if len(hidden.log):
        entry = hidden.log[hidden.run[0].logged]
        entry.time, entry.event, entry.subject, entry.target, entry.tool_change = (
            time,
            event,
            subject,
            target,
            change,
        )
        hidden.run[0].logged += 1
    knowledge.apply(station, known, time, event, subject, target)
