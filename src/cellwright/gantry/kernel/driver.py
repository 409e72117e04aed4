"""Shows a decision to a network, and lets one drive a run without a return to Python."""

from typing import NamedTuple

from cellwright.core.jit import jit, jit_apart
from cellwright.gantry.kernel import loop
from cellwright.gantry.kernel.context_features import describe_context
from cellwright.gantry.kernel.records import NONE, Known, Line, Progress, Records, Run
from cellwright.gantry.kernel.row_features import describe_rows
from cellwright.gantry.kernel.rules import Rule
from cellwright.policy.compiled import Machine, best_row

EVENTS_PER_DECISION = 20  # that take about as long


class Driver(NamedTuple):
    machine: Machine
    stages: Records  # scratch paper
    keys: Records
    mask: Records


@jit_apart
def describe(
    line: Line,
    known: Known,
    gantry: int,
    stages: Records,
    context: Records,
    rows: Records,
    keys: Records,
    mask: Records,
) -> int:
    """Returns the number of rows."""
    describe_context(line, known, gantry, stages, context)
    return describe_rows(line, known, gantry, stages, rows, keys, mask)


@jit
def advance(line: Line, run: Run, log: Records, rule: int, answer: int, budget: int, driver: Driver) -> None:
    """As `loop.advance`. Under Rule.NETWORK, the driver answers."""
    machine, stages, keys, mask = driver
    for _ in range(budget // EVENTS_PER_DECISION):
        loop.advance(line, run, log, Rule.ASK.value if rule == Rule.NETWORK else rule, answer, budget)
        if rule != Rule.NETWORK or run.progress != Progress.ASKING:
            return
        count = describe(line, run.known, run.asking, stages, machine.context[0], machine.rows, keys, mask)
        row = best_row(machine, count, mask)
        if row == NONE:
            return  # its scores are not numbers
        answer = keys[row]
    run.progress = Progress.PAUSED  # it will ask again
