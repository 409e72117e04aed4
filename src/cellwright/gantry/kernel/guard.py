"""Notices a policy that dithers. While the guard is on, the `pull` rule decides."""

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit, jit_apart
from cellwright.gantry.kernel.mask import may_drop, may_pick
from cellwright.gantry.kernel.parts import is_starved
from cellwright.gantry.kernel.records import NEVER, NONE, Guard, Known, Line
from cellwright.gantry.kernel.traffic import is_cut_off

PASSAGES_TO_DELIVER = 4.0
BURST_PER_GANTRY = 16


@jit
def verdict(line: Line, known: Known) -> int:
    """The level that the guard should take now, or NONE when there is nothing to check."""
    if line.is_unguarded:
        return NONE
    if known.now >= _delivery_deadline(line, known):
        return Guard.UNTIL_DELIVERY.value
    if known.burst > BURST_PER_GANTRY * line.gantry_count and known.guard == Guard.OFF:
        return Guard.UNTIL_DROP.value
    overdue = known.now >= known.advanced_at + line.lone_passage
    everyone_waits = known.waiting == sets.only(line.gantry_count) - 1
    asleep = everyone_waits and known.pending == 0 and known.down == 0 and not _awaits_supply(known)
    if (overdue or asleep) and _can_advance(line, known):
        return int(max(known.guard, Guard.UNTIL_DROP.value))
    return int(known.guard) if overdue else NONE


@jit
def next_check(line: Line, known: Known) -> float:
    if line.is_unguarded or is_starved(known):
        return NEVER
    return float(min(known.advanced_at + line.lone_passage, _delivery_deadline(line, known)))


@jit
def _delivery_deadline(line: Line, known: Known) -> float:
    if known.guard == Guard.UNTIL_DELIVERY or is_starved(known):
        return NEVER
    return float(known.delivered_at + PASSAGES_TO_DELIVER * line.lone_passage)


@jit
def _awaits_supply(known: Known) -> bool:
    return bool(known.supplied == 0 and known.guard == Guard.OFF)


@jit_apart
def _can_advance(line: Line, known: Known) -> bool:
    for gantry in range(line.gantry_count):
        drive = line.gantries[gantry]
        for index in range(drive.served_count):
            stop = drive.served[index]
            has_job = may_pick(line, known, gantry, stop) or may_drop(line, known, gantry, stop)
            if has_job and not sets.has(known.broken, gantry) and not is_cut_off(line, known, gantry, stop):
                return True
    return False
