"""A histogram with labelled lines, as a Plotly figure."""

import math
from itertools import cycle

import numpy as np

from cellwright.core.process import Floats
from cellwright.core.sections import Histogram, Tone
from cellwright.report import palette
from cellwright.report.curves import DASHES, LEGEND_LETTERS
from cellwright.report.plots import Json, axis, figure, round_step, wrapped

MOST_BINS = 40


def histogram(block: Histogram) -> Json:
    values = np.array(block.values)
    limit = block.limit[1] if block.limit else math.inf
    width = _bin_width(values)
    # Bins include their upper end and meet at the limit, so that none lies on both sides of it.
    origin = limit if block.limit else 0.0
    bins, counts = np.unique(np.ceil((values - origin) / width - 1e-9), return_counts=True)
    ends = origin + bins * width
    bars = {
        "type": "bar",
        "x": (ends - width / 2).tolist(),
        "y": (counts / len(values)).tolist(),
        "width": 0.94 * width,
        "customdata": [f"{end - width:g} to {end:g}" for end in ends],
        "hovertemplate": "%{customdata}: %{y:.1%}<extra></extra>",
        "marker": {"color": [palette.TONES[Tone.WASTED if end > limit else Tone.SUPPORTING] for end in ends]},
        "showlegend": False,
    }
    lines = [_line(*mark, palette.INK, dash) for mark, dash in zip(block.marks, cycle(DASHES))]
    if block.limit:
        lines.append(_line(*block.limit, palette.TONES[Tone.FAULT], "solid"))
    return figure(
        [bars, *lines],
        height=300,
        showlegend=True,
        xaxis=axis(block.x_title, fixedrange=True),
        yaxis=axis(block.y_title, fixedrange=True, tickformat="~%"),
        yaxis2={"overlaying": "y", "range": [0, 1], "visible": False, "fixedrange": True},
    )


def _bin_width(values: Floats) -> float:
    """A round one."""
    bins = min(MOST_BINS, 2 * math.sqrt(len(values)))
    return round_step(max(float(np.ptp(values)), 1e-3 * float(np.abs(values).max()), 1e-9) / bins)


def _line(label: str, value: float, colour: str, dash: str) -> Json:
    return {
        "name": wrapped(label, LEGEND_LETTERS),
        "x": [float(value)] * 2,
        "y": [0, 1],
        "yaxis": "y2",
        "mode": "lines",
        "line": {"color": colour, "width": 2, "dash": dash},
        "hoverinfo": "name",
    }
