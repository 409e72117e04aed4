"""The charts of a study's page."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from typing import TYPE_CHECKING

from cellwright.core.errors import InputError
from cellwright.core.quantities import ACCELERATION, DURATION, LENGTH, SPEED
from cellwright.core.sections import Bar, Bars, Curves, Series

if TYPE_CHECKING:
    from cellwright.api.study import Finding, Study

MOST_CURVES = 6  # in one chart
_NUMBER_AND_UNIT = re.compile(r"([+-]?\d*[.,]?\d+) ?([^\d.,:]*|m/s\^?2)", re.ASCII)


def numbers_of(values: Sequence[str]) -> tuple[list[float], str] | None:
    """An axis as numbers of one unit, if it is that."""
    matches = [match for value in values if (match := _NUMBER_AND_UNIT.fullmatch(value))]
    if len(matches) == len(values) and len({match[2] for match in matches}) == 1:
        return [float(match[1].replace(",", ".")) for match in matches], matches[0][2]
    for measure in (DURATION, LENGTH, SPEED, ACCELERATION):
        with suppress(InputError):
            return [measure.read(value) for value in values], measure.unit
    return None


def difference_bars(study: "Study", findings: Sequence["Finding"]) -> Bars:
    bars = []
    for finding in findings:
        low, high = finding.difference.ci95 or (None, None)
        bars.append(Bar(finding.name, finding.difference.mean, low, high, finding.verdict == "better"))
    return Bars(f"Difference from the base in {study.metric.unit}; clear gains stand out", tuple(bars))


def chance_bars(study: "Study") -> Bars:
    bars = []
    for finding in (study.base, *study.variations):
        if finding.acceptance and (chance := finding.acceptance.chance).ci95:
            low, high = (100 * end for end in chance.ci95)
            bars.append(Bar(finding.name, 100 * chance.mean, low, high, finding is study.base))
    return Bars("Chance of passing, in %", tuple(bars), ("Certain", 100.0))


def grid_curves(study: "Study") -> list[Curves]:
    """Along the longest axis of numbers, with a curve for each setting of the others."""
    axes = study.plan.axes
    numeric = {name: found for name, values in axes.items() if values[1:] and (found := numbers_of(values))}
    if not numeric:
        return []
    along = max(numeric, key=lambda name: len(axes[name]))
    numbers, unit = numeric[along]
    x, labels = zip(*sorted(zip(numbers, axes[along], strict=True)), strict=True)
    others = [name for name in axes if name != along]
    means = {frozenset(finding.case.point.items()): finding.estimate.mean for finding in study.grid}
    series = []
    for values in product(*(axes[name] for name in others)):
        setting = list(zip(others, values, strict=True))
        y = tuple(means.get(frozenset([*setting, (along, label)]), math.nan) for label in labels)
        series.append(Series(", ".join(map(" ".join, setting)) or study.metric.label, x, y))
    levels = [("Base", study.base.estimate.mean)]
    if study.plan.target:
        levels.append(("Target", study.plan.target))
    title = f"{along} ({unit})" if unit else along
    y_title = study.metric.heading
    return [
        Curves(title, y_title, tuple(series[start : start + MOST_CURVES]), tuple(levels))
        for start in range(0, len(series), MOST_CURVES)
    ]
