"""The few choices that are worth a closer look at a decision, and where each would lead."""

import math

import numpy as np

from cellwright.assembly.kernel import floor as physics
from cellwright.assembly.kernel import foresight
from cellwright.assembly.kernel.records import NONE, WAIT, Floor, Known, Records, Station
from cellwright.core.jit import jit, jit_apart

OPTION = np.dtype(
    (
        np.record,
        [
            ("action", np.int64),  # NONE in a row that is not used
            ("is_allowed", bool),
            ("beats_waiting", bool),
            ("score", float),  # the quick one
            ("finish", float),  # seconds from now, on expected times
            ("risky_finish", float),  # the mean over scenarios of luck
        ],
    ),
    align=True,
)


@jit_apart
def survey(station: Station, known: Known, scratch: Floor, options: Records) -> int:
    """Waiting comes first, then the ways of ready tasks by their quick score. Gives the most promising row."""
    floor, outlook = known.floor, known.outlook
    left, pause = foresight.cost_left(station, floor, outlook), foresight.gap(floor)
    for row in range(len(options)):
        options[row].action = NONE
    options[0].action, options[0].is_allowed = WAIT, physics.may_wait(floor)
    for position in range(floor.clock[0].ready):
        task = station.tasks[physics.ready_task(floor, position)]
        for number in range(task.first_way, task.end_way):
            score, beats_waiting = foresight.judge(station, floor, outlook, number, left, pause)
            is_allowed = physics.is_allowed(station, floor, station.ways[number])
            _insert(options, number + 1, is_allowed, beats_waiting, score)
    best, scenarios = NONE, len(station.luck)
    for step in range(1, len(options) + 1):  # of equals, waiting is the last choice
        row = step % len(options)
        option = options[row]
        if option.action != NONE and option.is_allowed:
            option.finish = option.risky_finish = foresight.time_to_finish(
                station, known, scratch, option.action, left, 0
            )
            for scenario in range(1, scenarios):
                option.risky_finish += foresight.time_to_finish(
                    station, known, scratch, option.action, left, scenario
                )
            option.risky_finish /= scenarios
            if best == NONE or option.risky_finish < options[best].risky_finish * (1 - 1e-9):
                best = row
    return best


@jit
def _insert(options: Records, action: int, is_allowed: bool, beats_waiting: bool, score: float) -> None:
    row = len(options)
    while row > 1:
        other = options[row - 1]
        if other.action != NONE and (other.is_allowed, other.score) >= (is_allowed, score):
            break
        if row < len(options):
            options[row] = other
        row -= 1
    if row < len(options):
        option = options[row]
        option.action, option.is_allowed, option.beats_waiting, option.score = (
            action,
            is_allowed,
            beats_waiting,
            score,
        )
        option.finish = option.risky_finish = math.nan
