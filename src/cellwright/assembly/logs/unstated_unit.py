"""Holds a log that states no unit against the cell's own times."""

import math
from collections import defaultdict
from collections.abc import Callable
from statistics import median

from cellwright.assembly.logs.timing_units import seconds_in
from cellwright.assembly.logs.timings import Timing, TimingLog
from cellwright.core.errors import Problem, refuse

FARTHEST = 8  # no person is this many times slower or quicker than planned


def refuse_unlikely_seconds(log: TimingLog, planned: Callable[[Timing], float]) -> None:
    """`planned` gives the cell's seconds for a row's way, or 0 if it has none."""
    if log.states_unit:
        return
    # The cell's time for a recurring task may be that of one row, or of all in a run.
    ratios: dict[tuple[int, str], list[float]] = defaultdict(list)
    for number, run in enumerate(log.runs()):
        for row in run:
            if row.seconds and (seconds := planned(row)):
                ratios[number, row.task].append(row.seconds / seconds)
    if not ratios:
        return
    single, total = median(map(median, ratios.values())), median(map(sum, ratios.values()))
    if single <= FARTHEST and total >= 1 / FARTHEST:
        return
    ratio = single if single > FARTHEST else total
    unit = min(("ms", "TMU", "min", "h"), key=lambda unit: abs(math.log(ratio * seconds_in(unit))))
    size = f"{ratio:,.0f} times" if ratio > 1 else f"1/{1 / ratio:,.0f} of"
    message = f"the log states no unit, and in seconds its times are about {size} the cell's"
    column = "end" if log.timings[0].start is not None and not log.has_durations else "duration"
    likely, confirmed = (
        f"Times in {own} above the table" if log.is_time_study else f"{column} [{own}] as the header"
        for own in (unit, "s")
    )
    refuse(
        [
            log.locate(
                Problem(
                    message, f"If they are in {unit}, write {likely}. If not, {confirmed} confirms seconds"
                )
            )
        ]
    )
