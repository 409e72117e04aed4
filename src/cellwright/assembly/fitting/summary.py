"""A fit's findings, for programs and for people. Nothing here says who was timed."""

from collections.abc import Callable, Iterator
from typing import Any

from cellwright.assembly.fitting import edits, profiles
from cellwright.assembly.fitting.crowd import Crowd
from cellwright.assembly.fitting.findings import Findings
from cellwright.assembly.fitting.held_out import HeldOut
from cellwright.assembly.fitting.spelling import seconds_text, share_text
from cellwright.core.sections import Bullets, Figure, Figures, Section, Table, Text
from cellwright.core.statistics import Estimate

SPREADS = ("pace_spread", "task_spread", "skill_spread", "help_spread")
MOST_WAYS_SHOWN, MOST_OUTLIERS_SHOWN = 40, 10


def as_data(found: Findings, notes: list[str]) -> dict[str, Any]:
    station, crowd, check = found.station, found.crowd, found.held_out
    names, spreads = [task.name for task in station.cell.tasks], crowd.spreads if crowd else {}
    learning = crowd.learning if crowd else None
    return {
        "rows": len(found.everything),
        "people": found.everything.people,
        "runs": found.everything.by_product().runs,
        "times": [
            {"task": names[way.task], "by": way.by, "runs": runs, "time_s": seconds.to_dict()}
            | {"before_s": way.given and way.given.mean}
            for number, runs, seconds in found.times
            for way in [station.ways[number]]
        ],
        **{key: spreads[key].to_dict() if key in spreads else None for key in SPREADS},
        "own_spreads": {names[t]: own.to_dict() for t, own in (crowd.own_spreads if crowd else {}).items()},
        "profiles": found.edits.get(("profiles",)) or [],
        "learning": learning
        and {
            "exponent": learning.exponent.to_dict(),
            "applied": learning.is_clear,
            "times_for_run": learning.level if learning.is_clear else None,
        },
        "rework": [
            {
                "task": names[task],
                "attempts": own.attempts,
                "chance": own.chance.to_dict(),
                "time_s": own.seconds,
            }
            for task, own in found.reworks.items()
        ],
        "habits": [
            {"worker": station.cell.workers[worker].name, "habit": [names[task] for task in habit.order]}
            | {"strays": habit.strays, "choices": habit.choices}
            for worker, habit in found.habits.items()
        ],
        "held_out": check
        and {
            "people": check.people,
            "folds": check.folds,
            "checks": [c.to_dict() for c in check.checkpoints],
        },
        "outliers": [
            {"line": timing.line, "task": timing.task, "time_s": timing.seconds, "usual_s": usual}
            for row, usual in found.outliers
            for timing in [station.log.timings[row]]
        ],
        "notes": notes,
    }


def sections(found: Findings, notes: list[str]) -> list[Section]:
    parts = [Section(found.station.cell.name or "Fitted cell", (Figures(tuple(_figures(found))),))]
    if found.times:
        parts.append(_times(found))
    if found.held_out:
        parts.append(_held_out(found.held_out))
    if found.outliers:
        parts.append(_outliers(found))
    return [*parts, Section("Notes", (Bullets(tuple(notes)),))] if notes else parts


def _figures(found: Findings) -> Iterator[Figure]:
    log, cell = found.everything, found.station.cell
    counts = (
        (len(log), "time", "times"),
        (log.by_product().runs, "run", "runs"),
        (log.people, "person", "people"),
    )
    yield Figure("Log", ", ".join(f"{count:,} {one if count == 1 else more}" for count, one, more in counts))
    if crowd := found.crowd:
        for key, spread in crowd.spreads.items():
            yield _figure(key, spread, "{:.3f}".format)
        for task, spread in crowd.own_spreads.items():
            yield _figure(f"spread of {cell.tasks[task].name}", spread, "{:.3f}".format)
        yield Figure("Profiles", _profiles(crowd))
        yield Figure("Learning", _learning(crowd))
    for task, rework in found.reworks.items():
        yield _figure(f"rework of {cell.tasks[task].name}", rework.chance, share_text)
    for worker, habit in found.habits.items():
        strays = f"strays {habit.strays:.0%}, from {habit.choices:,} choices"
        order = ", ".join(cell.tasks[task].name for task in habit.order)
        yield Figure(f"habit of {cell.workers[worker].name}", order, strays)


def _figure(label: str, found: Estimate, text: Callable[[float], str]) -> Figure:
    return Figure(label, text(found.mean), f"95% interval {_interval(found, text)}")


def _interval(found: Estimate, text: Callable[[float], str]) -> str:
    return " to ".join(text(max(end, 0.0)) for end in found.ci95) if found.ci95 else "-"


def _profiles(crowd: Crowd) -> str:
    if crowd.sorting:
        shares = ", ".join(f"{share:.0%}" for share in crowd.sorting.shares)
        return f"{len(crowd.sorting.shares)}, with {shares} of people"
    if edits.has_judged_profiles(crowd):
        return "none: they predict held-out people no better"
    return f"not tried: that takes {profiles.LEAST_PEOPLE} people"


def _learning(crowd: Crowd) -> str:
    if not (learning := crowd.learning):
        return "not known: that takes more runs by the same people"
    assert learning.exponent.ci95
    mean, low, high = (f"{2**power - 1:+z.1%}" for power in (learning.exponent.mean, *learning.exponent.ci95))
    verdict = f"Times are for run {learning.level}" if learning.is_clear else "No clear gain, so not applied"
    return f"{mean} of time for each doubling of a person's runs (95% interval {low} to {high}). {verdict}"


def _times(found: Findings) -> Section:
    rows = []
    for number, runs, seconds in found.times[:MOST_WAYS_SHOWN]:
        way = found.station.ways[number]
        before = seconds_text(way.given.mean) if way.given else "-"
        measured = (f"{runs:,}", before, seconds_text(seconds.mean), _interval(seconds, seconds_text))
        rows.append((found.station.cell.tasks[way.task].name, way.by, *measured))
    table = Table(("Task", "By", "Runs", "Before", "Fitted", "95% interval"), tuple(rows))
    return Section("Mean times", (table, *_rest(len(found.times) - len(rows))))


def _held_out(check: HeldOut) -> Section:
    left_out = "one at a time" if check.folds == check.people else f"in {check.folds} groups"
    lead = (
        f"{check.people:,} people were left out of the fit, {left_out}. After the first times of each "
        "run, the rest was predicted. The errors are mean absolute errors."
    )
    header = ("Times seen", "Time left", "Error of the mean", "Error of the running estimate", "Gain (95%)")
    rows = tuple(
        (str(c.seen), *map(seconds_text, (c.remaining, c.population_error, c.error)), _gain(c.gain))
        for c in check.checkpoints
    )
    return Section("Check on held-out people", (Text(lead), Table(header, rows)))


def _gain(gain: Estimate) -> str:
    return f"{gain.text(like=10 * max(abs(gain.mean), gain.margin if gain.ci95 else 0, 0.1))} s"


def _outliers(found: Findings) -> Section:
    rows = tuple(
        (str(timing.line), timing.task, seconds_text(timing.seconds), seconds_text(usual))
        for row, usual in found.outliers[:MOST_OUTLIERS_SHOWN]
        for timing in [found.station.log.timings[row]]
    )
    table = Table(("Line", "Task", "Logged", "Usual"), rows)
    return Section("Times that look wrong", (table, *_rest(len(found.outliers) - len(rows))))


def _rest(count: int) -> tuple[Text, ...]:
    return (Text(f"--json lists {count:,} more."),) if count else ()
