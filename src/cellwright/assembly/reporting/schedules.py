"""The runs of a few operators as Gantt charts."""

from collections.abc import Mapping

from cellwright.assembly.reporting import time_use
from cellwright.assembly.reporting.cast import Operator
from cellwright.assembly.reporting.precedence import UNATTENDED
from cellwright.assembly.trace import Step
from cellwright.assembly.work import Work
from cellwright.core.sections import Gantt, Job, Schedule, State, Tone

RUNNING_ALONE = State(UNATTENDED, Tone.IDLE)


def gantt(work: Work, runs: Mapping[Operator, list[Step]], shown: range) -> Gantt:
    """Shows the cycles in which some products are finished."""
    cuts = {operator: _cut(steps, shown) for operator, steps in runs.items()}
    ways = [{step.way for step in steps} for steps, _ in cuts.values()]
    everywhere = set.intersection(*({work.ways[way].task for way in own} for own in ways))
    changing = {work.ways[way].task for way in set.union(*ways) - set.intersection(*ways)} & everywhere
    lanes = [worker.name for worker in work.workers]
    lanes += [UNATTENDED] * any(not work.ways[way].workers for way in set.union(*ways))

    schedules = []
    for operator, (steps, seconds) in cuts.items():
        first = min((step.product for step in steps), default=0)
        jobs = tuple(_job(work, step, first, changing) for step in steps)
        cycle = f"cycle time {seconds / len(shown):,.1f} s" + f" ({operator.note})" * bool(operator.note)
        schedules.append(Schedule(operator.name, cycle, tuple(lanes), jobs))
    takt = work.cell.takt
    limit = ("Takt" if len(shown) == 1 else f"{len(shown)} takts", takt * len(shown)) if takt else None
    return Gantt(tuple(schedules), time_use.TOOL_CHANGE, "Done differently in another of these charts", limit)


def _cut(steps: list[Step], shown: range) -> tuple[list[Step], float]:
    """The steps of those cycles on a clock that starts with them, and how long they take."""
    start, end = time_use.finishes(steps, shown.stop)[[shown.start, shown.stop]].tolist()
    cut = []
    for step in steps:
        begun, ended = max(step.start, start), min(step.end, end)
        if begun < ended or (begun == ended and step.product in shown and step.start == step.end):
            change = max(min(step.start + step.tool_change, ended) - begun, 0.0) if step.tool_change else 0.0
            cut.append(step._replace(start=begun - start, end=ended - start, tool_change=change))
    return cut, end - start


def _job(work: Work, step: Step, first_product: int, changing: set[int]) -> Job:
    way, product = work.ways[step.way], step.product - first_product
    task, overlaps = work.tasks[way.task], work.products_at_once > 1
    notes = (
        f"by {way.by}",
        f"product {product + 1}" * overlaps,
        f"after {step.tool_change:.3g} s to change to {task.tool}" * bool(step.tool_change),
    )
    return Job(
        f"{product + 1}: " * overlaps + task.name + f" ({way.speed})" * bool(way.speed),
        step.start,
        step.end,
        way.workers or (len(work.workers),),
        time_use.state_of(work, step) if way.workers else RUNNING_ALONE,
        step.tool_change,
        ", ".join(filter(None, notes)),
        product,
        way.task in changing,
    )
