"""What people read about a station. Most steps are written by hand, so that the answers are known."""

import numpy as np
import pytest

import cellwright
from cellwright.assembly import charts
from cellwright.assembly.bound import LowerBound
from cellwright.assembly.kind import ASSEMBLY
from cellwright.assembly.model import AssemblyCell
from cellwright.assembly.people import People
from cellwright.assembly.reporting import adaptation, description, precedence, schedules, time_use
from cellwright.assembly.reporting.cast import Operator, cast
from cellwright.assembly.script import drawn
from cellwright.assembly.trace import Step
from cellwright.assembly.work import Work
from cellwright.core.sections import Bullets, Gantt, Graph, Histogram, Shares, Table, Text
from cellwright.report import text

ROBOT = {"name": "arm", "type": "robot"}
TASKS = [
    {"name": "base", "time": {"op": 10, "arm": 12}},
    {"name": "lid", "after": ["base"], "time": {"op": 8, "op+arm": 4}, "tool": "cup", "rework": 0.2},
    {"name": "glue", "after": ["lid"], "time": {"nobody": 5}},
    {"name": "label", "time": {"arm": 3}},
]
BASE_OP, BASE_ARM, LID_OP, LID_BOTH, GLUE, LABEL = range(6)  # the ways
SLOW, FAST = Operator("Slow", "a slow one"), Operator("Fast", "a fast one")


def cell_of(tasks=TASKS, human=(), **keys):
    workers = [
        {"name": "op", "type": "human", **dict(human)},
        ROBOT | {"tool_change": 2} if tasks is TASKS else ROBOT,
    ]
    return AssemblyCell.model_validate({"workers": workers, "tasks": tasks} | keys)


def people_of(*args, **keys):
    return People(Work(cell_of(*args, **keys)))


def step(start, end, way, product=0, attempt=0, tool_change=0):
    return Step(start, end, way, product, attempt, tool_change)


def facts_of(people):
    return {fact.key: fact for fact in description.facts(people, LowerBound(people))}


@pytest.mark.parametrize(
    ("human", "expected"),
    [
        ({}, {"op": {"pace_spread": 0.15, "task_spread": 0.2}}),
        ({"pace_spread": 0}, {"op": {"task_spread": 0.2}}),
        ({"pace_spread": 0.1, "task_spread": 0.1}, {}),
    ],
)
def test_only_spreads_that_the_file_leaves_out_are_called_assumed(human, expected):
    people = people_of(human=human)
    assert facts_of(people)["assumed"].value == expected
    assert any("assumed" in line for line in description.assumptions(people)) == bool(expected)


def test_a_task_spread_is_not_assumed_where_every_task_has_its_own():
    people = people_of([{"name": "a", "time": {"op": 5}, "spread": 0.1}], {"pace_spread": 0.1})
    assert description.assumed(people).value == {}


def test_a_station_of_robots_has_no_assumption_about_people():
    lines = description.assumptions(people_of(TASKS[3:], workers=[ROBOT]))
    assert lines
    assert not [line for line in lines if "person" in line or "people" in line.lower() or "ework" in line]


@pytest.mark.parametrize(("takt", "words"), [(9, "out of reach"), (10, "may be within reach")])
def test_the_takt_is_compared_with_the_bound(takt, words):
    people = people_of([{"name": "a", "time": {"arm": 10}}], takt=takt)
    fact = facts_of(people)["takt_within_reach"]
    assert (fact.value, words in fact.text) == (takt == 10, True)


def test_a_terminal_shows_the_start_of_a_long_list_of_tasks():
    people = people_of([{"name": f"job{number}", "time": {"op": 1}} for number in range(100)])
    shown = text.render([description.overview(people, LowerBound(people))])
    assert ("job11" in shown, "job12" in shown, "and 88 more" in shown) == (True, False, True)


def test_the_three_operators_lie_at_percentiles_of_the_people_that_runs_draw():
    people = people_of(human={"pace_spread": 0.3})
    paces = drawn(people, range(8000), 1, 1).usual[:, BASE_OP] / 10
    assert [one.pace for one in cast(people)] == pytest.approx(np.quantile(paces, [0.9, 0.5, 0.1]), rel=0.02)


def test_noisy_runs_of_an_operator_keep_their_pace_and_profile():
    people = people_of(profiles=[{"name": "one"}, {"name": "two", "pace": 2}])
    first = Operator("", "", pace=1.5, sort=1).drawn(people, range(2000), 1, 1).first[:, 0]
    assert first[:, BASE_OP].mean() == pytest.approx(30, rel=0.02)
    assert np.log(first[:, BASE_OP]).std() == pytest.approx(0.2, rel=0.05)
    assert set(first[:, BASE_ARM]) == {12}


@pytest.mark.parametrize(
    ("paces", "names"),
    [
        ((1, 2), ["p0", "p1"]),
        ((1, 5, 2, 3, 4), ["p1", "p3", "p0"]),
        ((2, 2), ["Slow operator", "Typical operator", "Fast operator"]),
    ],
)
def test_profiles_are_shown_if_they_differ(paces, names):
    people = people_of(profiles=[{"name": f"p{number}", "pace": pace} for number, pace in enumerate(paces)])
    assert [operator.name for operator in cast(people)] == names


def test_time_is_divided_as_worked_out_by_hand():
    run = [
        step(0, 10, BASE_OP),
        step(0, 3, LABEL),
        step(10, 16, LID_BOTH, tool_change=2),
        step(16, 20, LID_BOTH, attempt=1),
        step(20, 25, GLUE),
    ]
    shares = time_use.shares(Work(cell_of()), [run], range(1))
    assert shares.states == time_use.STATES
    seconds = [25 * share for _, row in shares.rows for share in row]
    assert seconds == pytest.approx([10, 4, 2, 4, 5, 3, 4, 2, 4, 12])


# The second cycle runs from 10 to 30.
OVERLAPPING = [
    step(0, 10, BASE_OP),
    step(6, 18, BASE_ARM, 1),
    step(18, 30, LID_OP, 1),
    step(26, 38, BASE_ARM, 2),
]


def test_with_overlap_only_the_time_within_the_measured_cycles_counts():
    work = Work(cell_of(products_at_once=2))
    shares = time_use.shares(work, [OVERLAPPING], range(1, 2))
    assert [row[0] for _, row in shares.rows] == pytest.approx([12 / 20, (8 + 4) / 20])
    (schedule,) = schedules.gantt(work, {SLOW: OVERLAPPING}, range(1, 2)).schedules
    assert [(job.name, job.start, job.end) for job in schedule.jobs] == [
        ("1: base", 0, 8),
        ("1: lid", 8, 20),
        ("2: base", 16, 20),
    ]


def run_of(base, lid, label_start=50):
    return [
        step(1, 10, base),
        step(10, 14, lid),
        step(14, 19, GLUE),
        step(label_start, label_start + 1, LABEL),
    ]


def test_a_gantt_chart_marks_the_tasks_that_change_hands():
    runs = {SLOW: run_of(BASE_ARM, LID_BOTH), FAST: run_of(BASE_OP, LID_BOTH)}
    slow, fast = schedules.gantt(Work(cell_of()), runs, range(1)).schedules
    assert slow.lanes == ("op", "arm", "Unattended")
    assert [job.lanes for job in slow.jobs] == [(1,), (0, 1), (2,), (1,)]
    assert [job.name for job in (*slow.jobs, *fast.jobs) if job.is_marked] == ["base", "base"]


def told(slow_runs, fast_runs):
    work = Work(cell_of())
    runs = {SLOW: slow_runs, FAST: fast_runs}
    return adaptation.blocks(work, {one: adaptation.record(work, own, range(1)) for one, own in runs.items()})


def test_habits_are_told_in_words_with_their_shares():
    slow = [run_of(BASE_ARM, LID_BOTH)] * 36 + [run_of(BASE_OP, LID_BOTH)] * 4
    words, counts, table, _ = told(slow, [run_of(BASE_OP, LID_OP)] * 40)
    assert words.items == (
        "With a slow one, the robot more often helps with “lid”; takes over “base”.",
        "With a fast one, the robot more often leaves “lid” and “base” to the operator.",
    )
    assert table.rows == (("helps with “lid”", "100%", "0%"), ("takes over “base”", "90%", "0%"))
    assert counts.text.endswith("2.9 with a slow one and 1.0 with a fast one.")


def test_a_different_order_is_a_habit():
    words, *_ = told([run_of(BASE_ARM, LID_OP)] * 6, [run_of(BASE_ARM, LID_OP, label_start=0)] * 6)
    assert words.items == (
        "With a slow one, the robot more often does “base” before “label”.",
        "With a fast one, the robot more often does “label” before “base”.",
    )


@pytest.mark.parametrize(("taken", "runs"), [(3, 3), (4, 8), (40, 200)])
def test_a_small_or_uncertain_difference_is_no_habit(taken, runs):
    usual = [run_of(BASE_OP, LID_OP)]
    (only,) = told([run_of(BASE_ARM, LID_OP)] * taken + usual * (runs - taken), usual * runs)
    assert only.text.startswith("The robot does nothing clearly differently")


def test_the_graph_is_coloured_by_who_did_each_task_most():
    graph = precedence.observed(Work(cell_of()), [1, 3, 0, 4, 4, 4], (0, 1, 2))
    assert [node.group for node in graph.nodes] == ["arm", "Together", "Unattended", "arm"]
    assert graph.nodes[0].note.startswith("Done by: arm 75%, op 25%")


def blocks_of(cell, rule):
    bench = cellwright.check(cell).bench
    sections = charts.sections(bench.simulator, bench.built_in(rule), 0, bench.horizon())
    return {type(block): block for section in sections for block in section.blocks}


def test_a_station_without_chance_has_one_schedule_and_no_histogram():
    tasks = [{"name": "a", "time": {"arm": 6}}, {"name": "b", "after": ["a"], "time": {"nobody": 2}}]
    blocks = blocks_of(cell_of(tasks, workers=[ROBOT]), "greedy")
    assert set(blocks) == {Shares, Text, Gantt, Graph}
    assert blocks[Shares].rows == (("arm", (0.75, 0.25)),)
    assert [(job.start, job.end) for one in blocks[Gantt].schedules for job in one.jobs] == [(0, 6), (6, 8)]


def test_a_fixed_plan_keeps_its_ways_whoever_comes():
    blocks = blocks_of(cell_of(), "fixed")
    assert not {Bullets, Table} & set(blocks)
    assert [any(job.is_marked for job in one.jobs) for one in blocks[Gantt].schedules] == [False] * 3


def test_in_the_gear_unit_the_robot_takes_work_from_a_slow_operator():
    blocks = blocks_of(cellwright.load(ASSEMBLY.examples / "gearbox.yaml"), "greedy")
    slow, _, fast = blocks[Bullets].items
    assert ("takes over" in slow, "leaves" in fast) == (True, True)
    assert blocks[Histogram].limit[1] == 360
