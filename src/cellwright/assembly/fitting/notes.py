"""What a fit could not tell, and what it did beyond the obvious, in sentences."""

from collections.abc import Iterable, Iterator

import numpy as np

from cellwright.assembly.fitting import edits, held_out, profiles
from cellwright.assembly.fitting.crowd import Crowd
from cellwright.assembly.fitting.findings import Findings
from cellwright.assembly.fitting.mixed import HELP, SKILL
from cellwright.assembly.fitting.sample import is_first, numbered
from cellwright.assembly.fitting.station import Station
from cellwright.core.wording import listed


def notes(found: Findings) -> Iterator[str]:
    yield from found.station.log.notes
    yield from _on_tasks(found)
    if found.crowd:
        yield from _on_spreads(found.station, found.crowd)
        yield from _on_profiles(found.station, found.crowd)
        if not found.held_out:
            yield (
                f"There is no check on held-out people: that takes {held_out.LEAST_PEOPLE} people or more on "
                "the same tasks, with several times in a run."
            )
    for worker in found.free:
        if worker not in found.habits:
            lack = "holds too few free choices" if found.has_order else "does not show the order of work"
            yield f"The habit of {found.station.cell.workers[worker].name} is as it was: the log {lack}."
    if found.outliers:
        yield "The times that look wrong are still in the fit. If they are slips, correct them and fit again."


def _on_tasks(found: Findings) -> Iterator[str]:
    station, everything = found.station, set(found.everything.task.tolist())
    if not station.has_own_tasks:
        yield "The tasks come from the log, in no fixed order. Add the key after where one waits for another."
    if len(found.attempts.totals()) < len(found.attempts):
        yield (
            "Where a task recurs within a run, its time is the total of its rows. If the repeats are further "
            "attempts, give the task the key rework."
        )
    if found.recurs and found.held_out:
        yield "The check on held-out people watches single rows: a total is not known until the run ends."
    if unlogged := set(range(len(station.cell.tasks))) - everything:
        yield f"Not in the log, and so unchanged: {_names(station, unlogged)}."
    log = found.everything.by_product()
    runs = np.bincount(log.task[is_first(numbered(log.run, log.task))])
    if partial := np.flatnonzero((runs > 0) & (runs < 0.9 * log.runs)).tolist():
        yield f"Missing from some runs, which counts as not timed, not as zero: {_names(station, partial)}."
    if found.crowd and (moved := {task for task, _, _ in edits.moved_ways(station, found.crowd)}):
        names = _names(station, moved)
        yield f"Unlogged ways with a person moved by the same factor as the logged ones: {names}."
    if steps := found.whole_steps:
        yield (
            "In a trace, a synchronised step includes waiting for the robot, so it was not fitted. Check "
            f"the person's own time for: {_names(station, steps)}."
        )
    if kept := [task for task, own in found.reworks.items() if edits.keeps_own_rework(station, task, own)]:
        yield f"Too few runs, and no repeat, to change the chance of rework: {_names(station, kept)}."


def _on_spreads(station: Station, crowd: Crowd) -> Iterator[str]:
    if crowd.sample.people == 1:
        yield "One person's times cannot give pace_spread, so it is as it was. The times are this person's."
    elif "pace_spread" not in crowd.spreads:
        yield "pace_spread is as it was: it takes people who share more than one timed task."
    if "task_spread" not in crowd.spreads:
        cause = "One cycle" if crowd.sample.runs == 1 else "So few times for each task and person"
        yield f"{cause} cannot give task_spread, so it is as it was."
    for key, kind in (("skill_spread", SKILL), ("help_spread", HELP)):
        if kind in crowd.tested and key not in crowd.spreads:
            yield f"The log shows no clear {key}, so there is none."
    if zeros := len(crowd.whole) - len(crowd.sample):
        yield f"Times of zero ({zeros:,}) count in the means, but not in the spreads."


def _on_profiles(station: Station, crowd: Crowd) -> Iterator[str]:
    if not station.cell.profiles:
        return
    if edits.has_judged_profiles(crowd):
        yield "The cell's own profiles are gone, since the fit describes how these people differ."
    else:
        yield (
            f"The cell's own profiles stay: it takes {profiles.LEAST_PEOPLE} people to fit any. They come "
            "on top of the fitted times and spreads, so check that they count no difference twice."
        )


def _names(station: Station, tasks: Iterable[int]) -> str:
    return listed(station.cell.tasks[task].name for task in sorted(tasks))
