"""A line with two gantries, and a trace of it written by hand, so that no kernel has to compile."""

import pytest

from cellwright.core.outcome import Horizon
from cellwright.core.sections import (
    Bar,
    Bars,
    Bullets,
    Curves,
    Figure,
    Figures,
    Gantt,
    Graph,
    Histogram,
    Job,
    Node,
    Schedule,
    Section,
    Series,
    State,
    Table,
    Text,
    Tone,
)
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
def station_blocks():
    """Makes a Gantt chart of 40 s, a graph and a histogram, in which every text starts with a prefix."""

    def make(prefix=""):
        text = prefix + "Text"
        state, lanes = State(text, Tone.PRODUCTIVE), (prefix + "left", prefix + "right")
        jobs = (
            Job(prefix + "lift", 0, 10, (0, 1), state, setup=2, note=text, is_marked=True),
            Job(prefix + "screw", 10, 40, (0,), state),
            Job(prefix + "cure", 10, 20, (1,), state),
            Job(prefix + "cool", 15, 25, (1,), state),
        )
        schedules = Schedule(text, text, lanes, jobs), Schedule(text, text, lanes, jobs[:1])
        nodes = Node(text, (), text, text), Node("b", (0,), text)
        return (
            Gantt(schedules, State(text, Tone.PREPARING), text, (text, 30)),
            Graph(text, nodes, (text,), (0, 1), text),
            Histogram(text, text, (1, 2, 2, 3), ((text, 2),), (text, 2.5)),
        )

    return make


@pytest.fixture(scope="session")
def full_report():
    """Makes a page with every block of a line's report, in which every text starts with a prefix."""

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


@pytest.fixture(scope="session")
def real_line():
    """The sections for 100 s of two rails. Part 1 is delivered, 2 is scrapped, and 3 stays on the belt."""
    belt = {"role": "conveyor", "exit": 0, "exit_rail": "B", "step": "cool", "time": 5, "capacity": 4}
    twin = {"step": "mill", "time": 5, "batch": 2, "changeover": 4, "scrap": 0.1, "inspect": {"every": 9}}
    cell = {
        "kind": "gantry",
        "handling": {"pick": 1, "drop": 1},
        "stations": [
            {"name": "In", "rail": "A", "position": 0, "role": "input"},
            {"name": "Belt", "rail": "A", "position": 2, **belt},
            {"name": "Twin", "rail": "B", "position": 2, **twin},
            {"name": "Spare", "rail": "B", "position": 3, "step": "mill", "time": 5, "enabled": False},
            {"name": "Drawer", "rail": "B", "position": 4, "role": "inspection", "time": 5},
            {"name": "Bin", "rail": "B", "position": 5, "role": "scrap"},
            {"name": "Out", "rail": "B", "position": 6, "role": "output"},
        ],
        "route": ["cool", "mill"],
        "parts": [{"name": "Short"}, {"name": "<b>Long"}],
        "gantries": [
            {"name": "a", "rail": "A", "grippers": 2, "speed": 1, "mtbf": 100, "mttr": 20},
            {"name": "b", "rail": "B", "grippers": 2, "speed": 1},
        ],
    }
    events = """
        0 0 a place - 0, 0 0 b place - 0, 0 1 a pick In 0 1, 1 2 a pick In 0 2, 2 4 a move Belt 2,
        4 5 a drop Belt 2 1, 5 6 a drop Belt 2 2, 6 8 a move In 0, 8 9 a pick In 0 3, 9 11 a move Belt 2,
        5 10 Belt work Belt 2 1, 6 11 Belt work Belt 2 2, 11 12 a drop Belt 2 3, 12 17 Belt work Belt 2 3,
        12 32 a down - 2, 40 41 b pick Belt 0 1, 41 42 b pick Belt 0 2, 42 44 b move Twin 2,
        44 45 b drop Twin 2 1, 45 46 b drop Twin 2 2, 46 50 Twin setup Twin 2, 50 55 Twin work Twin 2 1,
        50 55 Twin work Twin 2 2, 55 56 b pick Twin 2 1, 56 57 b pick Twin 2 2, 57 59 b move Drawer 4,
        59 60 b drop Drawer 4 1, 60 61 b move Bin 5, 61 62 b drop Bin 5 2, 62 63 b move Drawer 4,
        60 65 Drawer work Drawer 4 1, 69 70 b pick Drawer 4 1, 70 72 b move Out 6, 72 73 b drop Out 6 1
    """
    trace = []
    for start, end, resource, event, station, position, *part in map(str.split, events.split(",")):
        held = (int(part[0]), "<b>Long" if part == ["3"] else "Short") if part else (None, "")
        trace.append(
            TraceRow(int(start), int(end), resource, event, station.strip("-"), int(position), *held)
        )
    return charts.sections(Layout(GantryCell.model_validate(cell)), trace, Horizon(warmup=0, duration=100))
