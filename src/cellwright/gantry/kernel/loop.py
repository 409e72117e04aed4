"""One run: events pass from the plant to the controller, and orders back.

At one instant, the plant's events come first: ends of actions in rail order, then ready parts, then failures
and repairs. Then gantries decide, in rail order. Then moves start.
"""

import numpy as np

from cellwright.gantry.kernel import calendar, guard, plant, sets
from cellwright.gantry.kernel import known as knowledge
from cellwright.gantry.kernel.jit import jit
from cellwright.gantry.kernel.records import (
    NONE,
    SAME_INSTANT_S,
    Event,
    Guard,
    Line,
    Progress,
    Records,
    Run,
)
from cellwright.gantry.kernel.rules import Rule, decide, decide_at_random
from cellwright.gantry.kernel.traffic import next_move

STALL_PASSAGES = 20.0


@jit
def begin(line: Line, run: Run, seed: np.uint64, warmup: float, end: float) -> None:
    run.progress, run.warmup, run.end = Progress.PAUSED, warmup, end
    run.counted = run.decisions = run.fallbacks = run.logged = 0
    run.dry_spell, run.stalled = 0.0, False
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
        time, event, who, value = known.now, NONE, NONE, 0.0
        if due > known.now + SAME_INSTANT_S:
            if known.now >= run.end:
                run.progress = Progress.FINISHED
                return
            level = guard.verdict(line, known)
            if level != NONE:
                event, value = Event.GUARD_CHECKED.value, float(level)
            elif known.deciding:
                event, who = Event.CHOSE.value, sets.first(known.deciding)
                value = float(_choice(line, run, who, rule, answer))
                answer = NONE
                if value == NONE:
                    run.progress, run.asking = Progress.ASKING, who
                    return
                run.decisions += 1
            else:
                who, value, start = next_move(line, known)
                time = min(start, guard.next_check(line, known), run.end)
                if start == known.now:
                    event = Event.MOVE_ORDERED.value
                elif time < due:
                    event = Event.TIMER.value
        if event == NONE:
            time = due
            event, who = plant.event_in(line, run, slot)
        _happen(line, run, log, time, event, who, value)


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
    if known.down == 0 and not knowledge.is_starved(known):
        run.dry_spell += time - known.now
        run.stalled |= run.dry_spell > STALL_PASSAGES * line.lone_passage
    end = plant.react(line, run, time, event, who, value)
    knowledge.apply(line, known, time, event, who, value)
    if len(log):
        entry = log[run.logged]
        run.logged += 1
        entry.time, entry.event, entry.who, entry.value, entry.end = time, event, who, value, end
        by_gantry = event == Event.CHOSE or event == Event.MOVE_ORDERED
        entry.station = known.gantries[who].station if by_gantry else who
        entry.part = known.stations[entry.station].part.number if entry.station != NONE else 0
