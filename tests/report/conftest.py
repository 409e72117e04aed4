"""A line with two gantries, and a trace of it written by hand, so that no kernel has to compile."""

import pytest

from cellwright.core.outcome import Horizon
from cellwright.core.sections import Bar, Bars, Bullets, Curves, Figure, Figures, Section, Series, Table, Text
from cellwright.gantry import charts
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell
from cellwright.gantry.trace import TraceRow
from cellwright.report.page import render


def line_sections(prefix):
    source, machine, sink, left, right = (prefix + name for name in ("In", "M", "Out", "g1", "g2"))
    cell = {
        "kind": "gantry",
        "name": "By hand",
        "handling": {"pick": 2, "drop": 2},
        "clearance": 1,
        "stations": [
            {"name": source, "role": "input", "position": 0},
            {"name": machine, "step": "mill", "position": 8, "time": 10, "mtbf": 100, "mttr": 10},
            {"name": sink, "role": "output", "position": 20},
        ],
        "route": ["mill"],
        "gantries": [
            {"name": left, "grippers": 2, "speed": 2, "acceleration": 1, "reach": [0, 8]},
            {"name": right, "grippers": 1, "speed": 1, "reach": [8, 20]},
        ],
    }
    trace = [
        TraceRow(0, 0, left, "place", "", 0, None),
        TraceRow(0, 0, right, "place", "", 10, None),
        TraceRow(20, 22, left, "pick", source, 0, 1),
        TraceRow(22, 28, left, "move", machine, 8, None),
        TraceRow(28, 30, left, "drop", machine, 8, 1),
        TraceRow(30, 36, left, "move", source, 0, None),
        TraceRow(35, 45, machine, "down", machine, 8, None),
        TraceRow(30, 50, machine, "work", machine, 8, 1),
        TraceRow(56, 58, right, "move", machine, 8, None),
        TraceRow(58, 60, right, "pick", machine, 8, 1),
        TraceRow(60, 72, right, "move", sink, 20, None),
        TraceRow(72, 74, right, "drop", sink, 20, 1),
    ]
    return charts.sections(Layout(GantryCell.model_validate(cell)), trace, Horizon(warmup=10, duration=100))


@pytest.fixture(scope="session")
def full_report():
    """Makes a page with every kind of block, in which every text starts with a prefix."""

    def make(prefix=""):
        text = prefix + "Text"
        blocks = (
            Text(text),
            Bullets((text,)),
            Figures((Figure(text, text, text),)),
            Table((text, text), ((text, text),)),
            Bars(text, (Bar(text, 50, 40, 60, highlight=True),), (text, 100)),
            Curves(text, text, (Series(text, (0, 1, 2), (3, 5, 4)),), ((text, 6),)),
        )
        return render(text, text, [Section(text, blocks), *line_sections(prefix)])

    return make
