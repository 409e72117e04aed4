"""What all Plotly figures share. Figures are plain dictionaries, which the page hands to Plotly."""

import html
import math
import textwrap
from typing import Any

from cellwright.report import palette

Json = dict[str, Any]


def plain(text: str, longest: int | None = None) -> str:
    """Plotly reads a subset of HTML in every label, links included."""
    if longest and len(text) > longest:
        # Names in a series tend to differ at their ends: "Machining centre 11", "Machining centre 12".
        tail = longest // 3
        text = f"{text[: longest - tail - 1]}…{text[-tail:]}"
    return html.escape(text, quote=False)


def wrapped(text: str, width: int) -> str:
    return "<br>".join(map(plain, textwrap.wrap(text, width)))


def axis(title: str, **settings: object) -> Json:
    return {
        "type": "linear",
        "title": {"text": plain(title), "standoff": 10},
        "automargin": True,
        "zeroline": False,
        "gridcolor": palette.RULE,
        "exponentformat": "none",
        **settings,
    }


def figure(traces: list[Json], height: int, **layout: object) -> Json:
    defaults = {
        "height": height,
        "font": {"family": palette.FONT, "size": 12, "color": palette.INK},
        "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1},
    }
    return {"data": traces, "layout": defaults | layout}


def round_step(least: float) -> float:
    """The smallest of ..., 0.5, 1, 2, 5, 10, ... that is no less."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
