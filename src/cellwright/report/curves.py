"""Curves with labelled levels, as a Plotly figure."""

import math
from collections.abc import Iterable
from itertools import cycle

from cellwright.core.sections import Curves
from cellwright.report import palette
from cellwright.report.plots import Json, axis, figure, wrapped

MOST_MARKERS = 40
DASHES = ("dash", "dot", "dashdot", "longdash")
LEGEND_LETTERS = 36


def curves(block: Curves) -> Json:
    traces = [
        {
            "name": wrapped(series.name, LEGEND_LETTERS),
            "x": _numbers(series.x),
            "y": _numbers(series.y),
            "mode": "lines+markers" if len(series.x) <= MOST_MARKERS else "lines",
            "line": {"color": colour, "width": 2.5},
            "marker": {"symbol": number, "size": 6},
        }
        for number, (series, colour) in enumerate(zip(block.series, cycle(palette.SERIES)))
    ]
    # Levels are named in the legend: labels on the lines would collide when two levels are close.
    levels = [
        {
            "name": wrapped(label, LEGEND_LETTERS),
            "x": [0, 1],
            "y": _numbers((value, value)),
            "xaxis": "x2",
            "mode": "lines",
            "line": {"color": palette.MUTED, "width": 1.5, "dash": dash},
            "hovertemplate": "%{y:.4~r}",
        }
        for (label, value), dash in zip(block.levels, cycle(DASHES))
    ]
    return figure(
        [*traces, *levels],
        height=380,
        showlegend=True,
        xaxis=axis(block.x_title, fixedrange=True),
        xaxis2={"overlaying": "x", "range": [0, 1], "visible": False, "fixedrange": True},
        yaxis=axis(block.y_title, fixedrange=True),
    )


def _numbers(values: Iterable[float]) -> list[float | None]:
    """JSON has no NaN or infinity; Plotly leaves a gap for a missing value."""
    return [float(value) if math.isfinite(value) else None for value in values]
