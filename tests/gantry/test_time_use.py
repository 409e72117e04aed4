"""Time use, the scene and the report's sentences, on a trace short enough to add up by hand."""

import pytest

from cellwright.core.outcome import Horizon
from cellwright.core.sections import Move, Spell, Transfer
from cellwright.gantry import charts, scene
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell
from cellwright.gantry.time_use import (
    DOWN,
    EMPTY,
    FINISHED,
    GANTRY_STATES,
    MACHINE_STATES,
    PARTLY_LOADED,
    SERVED,
    SETTING_UP,
    WORKING,
    TimeUse,
)
from cellwright.gantry.trace import TraceRow

CELL = {
    "kind": "gantry",
    "name": "By hand",
    "handling": {"pick": 2, "drop": 3},
    "stations": [
        {"name": "In", "role": "input", "position": 0},
        {"name": "M", "step": "mill", "position": 4, "time": 20, "mtbf": 100, "mttr": 10},
        {"name": "Out", "role": "output", "position": 10},
    ],
    "route": ["mill"],
    "gantries": [{"name": "g", "grippers": 2, "speed": 1, "acceleration": 1}],
}
TRACE = [
    TraceRow(0, 0, "g", "place", "", 0, None),
    TraceRow(0, 2, "g", "pick", "In", 0, 1),
    TraceRow(2, 7, "g", "move", "M", 4, None),
    TraceRow(7, 10, "g", "drop", "M", 4, 1),
    TraceRow(10, 15, "g", "move", "In", 0, None),
    TraceRow(15, 17, "g", "pick", "In", 0, 2),
    TraceRow(20, 30, "M", "down", "M", 4, None),
    TraceRow(10, 40, "M", "work", "M", 4, 1),
    TraceRow(40, 45, "g", "move", "M", 4, None),
    TraceRow(45, 47, "g", "pick", "M", 4, 1),
    TraceRow(47, 50, "g", "drop", "M", 4, 2),
    TraceRow(50, 57, "g", "move", "Out", 10, None),
    TraceRow(57, 60, "g", "drop", "Out", 10, 1),
    TraceRow(50, 70, "M", "work", "M", 4, 2),
]


@pytest.fixture
def layout():
    return Layout(GantryCell.model_validate(CELL))


def scene_of(layout, horizon):
    (shown,) = scene.scenes(layout, TRACE, TimeUse(TRACE), horizon)
    return shown


def test_a_gantry_is_loaded_while_it_holds_any_part():
    loaded, handling, empty, standing = 5 + 5 + 7, 3 * 2 + 3 * 3, 5, 23 + 40
    shares = TimeUse(TRACE).gantry("g").shares(GANTRY_STATES, 0, 100)
    assert shares == pytest.approx([seconds / 100 for seconds in (loaded, handling, empty, standing, 0)])


def test_a_failure_does_not_count_as_work():
    working, served, finished, empty, down = 20 + 20, 3 + 2 + 3, 5 + 30, 7, 10
    shares = TimeUse(TRACE).machine("M").shares(MACHINE_STATES, 0, 100)
    assert shares == pytest.approx(
        [seconds / 100 for seconds in (working, served, 0, finished, 0, empty, down)]
    )


def test_only_the_measured_span_counts():
    shares = TimeUse(TRACE).machine("M").shares(MACHINE_STATES, 26, 46)
    assert shares == pytest.approx([10 / 20, 1 / 20, 0, 5 / 20, 0, 0, 4 / 20])


def test_the_last_part_is_worked_on_although_its_row_is_missing():
    assert list(TimeUse(TRACE[:-1]).machine("M").spells(50, 65)) == [Spell(50, 65, WORKING)]


def test_a_failure_overrides_a_pick_that_is_under_way():
    rows = [*TRACE[:10], TraceRow(46, 52, "M", "down", "M", 4, None)]
    assert list(TimeUse(rows).machine("M").spells(40, 60)) == [
        Spell(40, 45, FINISHED),
        Spell(45, 46, SERVED),
        Spell(46, 52, DOWN),
        Spell(52, 60, EMPTY),
    ]


def test_a_scene_opens_with_what_the_warm_up_left(layout):
    shown = scene_of(layout, Horizon(warmup=48, duration=14))
    (mover,) = shown.movers
    assert (shown.start, shown.end, shown.deliveries) == (48, 62, (60,))
    assert (mover.position, mover.parts) == (4, (1, 2))
    assert mover.moves == (Move(50, 57, 4, 10, ramp=1),)
    assert mover.transfers == (Transfer(47, 50, 1, 2, is_pick=False), Transfer(57, 60, 2, 1, is_pick=False))
    assert shown.places[1].occupied == ((50, 62),)


def test_a_scene_of_a_long_run_opens_at_the_first_delivery(layout):
    assert scene_of(layout, Horizon(warmup=0, duration=200)).start == 60


def test_a_scene_ends_after_a_few_parts(layout, monkeypatch):
    monkeypatch.setattr(scene, "MOST_PARTS", 1)
    assert scene_of(layout, Horizon(warmup=0, duration=100)).end == 60


def test_the_summary_gives_the_same_shares(layout):
    summary = charts.sections(layout, TRACE, Horizon(0, 100))[0].blocks[0].text
    assert "gantry g moves or handles parts 37% of the time" in summary
    assert "M works 40% of the time, is being loaded or unloaded for 8%" in summary
    assert "waits for a gantry or a part for 42%" in summary


def at_machine(*events):
    return TimeUse(
        TraceRow(start, end, "g" if event in ("pick", "drop") else "M", event, "M", 4, part)
        for start, end, event, part in events
    )


def test_a_set_up_is_not_work_and_a_failure_within_it_is_not_set_up():
    use = at_machine((0, 2, "drop", 1), (4, 6, "down", None), (2, 10, "setup", None), (10, 20, "work", 1))
    assert [(spell.end, spell.state) for spell in use.machine("M").spells(0, 25)] == [
        (2, SERVED),
        (4, SETTING_UP),
        (6, DOWN),
        (10, SETTING_UP),
        (20, WORKING),
        (25, FINISHED),
    ]


def test_a_twin_spindle_is_swapped_singly_and_starts_once():
    use = at_machine(
        *[(0, 2, "drop", 1), (8, 10, "drop", 2), (10, 30, "work", 1), (10, 30, "work", 2)],
        *[(32, 34, "pick", 1), (34, 36, "drop", 3), (40, 42, "pick", 2), (46, 48, "drop", 4)],
    )
    assert [(spell.end, spell.state) for spell in use.machine("M", batch=2).spells(0, 60)] == [
        *[(2, SERVED), (8, PARTLY_LOADED), (10, SERVED), (30, WORKING), (32, FINISHED), (36, SERVED)],
        *[(40, FINISHED), (42, SERVED), (46, PARTLY_LOADED), (48, SERVED), (60, WORKING)],
    ]


def test_a_part_that_comes_twice_stays_twice():
    use = at_machine((0, 1, "drop", 1), (1, 5, "work", 1), (6, 7, "pick", 1), (9, 10, "drop", 1))
    assert use.fill("M", 2, 12) == pytest.approx({1: (4 + 3) / 10, 0: 3 / 10})
