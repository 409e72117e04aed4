"""One run: events pass from the plant to the controller, and orders back.

At one instant, the plant's events come first: ends of actions, then what stations finish or start, then the
failures and repairs of stations, then those of gantries. Then gantries decide. Then moves start.
"""

import numpy as np

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.gantry.kernel import calendar, guard, plant
from cellwright.gantry.kernel import known as knowledge
from cellwright.gantry.kernel.parts import is_starved
from cellwright.gantry.kernel.records import (
    NEVER,
    NONE,
    SAME_INSTANT_S,
    Event,
    Guard,
    Known,
    Line,
    Progress,
    Records,
    Run,
)
from cellwright.gantry.kernel.rules import Rule, decide, decide_at_random
from cellwright.gantry.kernel.traffic import next_move

STALL_PASSAGES = 20.0
BY_GANTRIES = tuple(
    event.value
    for event in (
        Event.CHOSE,
        Event.MOVE_ORDERED,
        Event.ACTION_ENDED,
        Event.GANTRY_FAILED,
        Event.GANTRY_REPAIRED,
    )
)


@jit
def begin(line: Line, run: Run, seed: np.uint64, warmup: float, end: float) -> None:
    run.progress, run.warmup, run.end = Progress.PAUSED, warmup, end
    run.counted = run.scrapped = run.decisions = run.fallbacks = run.logged = run.stalled = 0
    run.dry_spell = run.part_seconds = 0.0
    knowledge.begin(line, run.known)
    plant.begin(line, run, seed)


@jit
def advance(line: Line, run: Run, log: Records, rule: int, answer: int, budget: int) -> None:
    """Run on until the end, a decision that is not the rule's, a full log, or `budget` events.

    `answer` is the action for the decision that the run stopped at, or NONE.
    """
    known = run.known
    run.progress = Progress.PAUSED
    for _ in range(min(budget, len(log) - run.logged) if len(log) else budget):
        slot, due = calendar.earliest(run.calendar)
        if due > known.now + SAME_INSTANT_S:
            if known.now >= run.end:
                run.progress = Progress.FINISHED
                return
            level = guard.verdict(line, known)
            if level != NONE:
                _happen(line, run, log, known.now, Event.GUARD_CHECKED.value, 0, float(level))
                continue
            who, decides_at = _next_decision(line, known)
            if decides_at == known.now:
                action, answer = _choice(line, run, who, rule, answer), NONE
                if action == NONE:
                    run.progress, run.asking = Progress.ASKING, who
                    return
                run.decisions += 1
                _happen(line, run, log, known.now, Event.CHOSE.value, who, float(action))
                continue
            who, destination, start = next_move(line, known)
            if start == known.now:
                _happen(line, run, log, start, Event.MOVE_ORDERED.value, who, destination)
                continue
            timer = min(start, decides_at, guard.next_check(line, known), run.end)
            _watch_for_stall(line, run, min(timer, due))
            if timer < due:
                _happen(line, run, log, timer, Event.TIMER.value, 0, 0.0)
                continue
        if slot < line.gantry_count:
            _happen(line, run, log, due, Event.ACTION_ENDED.value, slot, 0.0)
        else:
            event, who, value = plant.event_in(line, run, slot)
            _happen(line, run, log, due, event, who, value)


@jit
def _watch_for_stall(line: Line, run: Run, until: float) -> None:
    if run.known.down == 0 and not is_starved(run.known):
        run.dry_spell += until - run.known.now
        run.stalled |= run.dry_spell > STALL_PASSAGES * line.lone_passage


@jit
def _next_decision(line: Line, known: Known) -> tuple[int, float]:
    """Who decides next, and when the controller's delay lets it."""
    who, soonest = NONE, NEVER
    gantries = known.deciding & ~known.broken
    while gantries:
        due = known.gantries[sets.first(gantries)].started + line.delay
        if due <= known.now + SAME_INSTANT_S:
            return sets.first(gantries), known.now
        if due < soonest:
            who, soonest = sets.first(gantries), due
        gantries = sets.rest(gantries)
    return who, soonest


@jit
def _choice(line: Line, run: Run, gantry: int, rule: int, answer: int) -> int:
    if run.known.guard != Guard.OFF:
        run.fallbacks += 1
        rule = Rule.PULL.value
    if rule == Rule.ASK:
        return answer
    if rule == Rule.RANDOM:
        return decide_at_random(line, run.known, gantry, run.rule_stream)
    return decide(line, run.known, gantry, rule)


@jit
def _happen(line: Line, run: Run, log: Records, time: float, event: int, who: int, value: float) -> None:
    known = run.known
    knowledge.apply(line, known, time, event, who, value)
    end = plant.react(line, run, event, who, value)
    if len(log):
        entry = log[run.logged]
        run.logged += 1
        entry.time, entry.event, entry.who, entry.value, entry.end = time, event, who, value, end
        by_gantry = event in BY_GANTRIES
        entry.stop = known.gantries[who].stop if by_gantry else who
        entry.part, entry.visit = known.latest.number, known.latest.visit
