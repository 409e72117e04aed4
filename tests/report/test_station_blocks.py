"""Gantt charts, graphs and histograms, without a browser."""

import random
from itertools import combinations

import pytest

from cellwright.core.sections import Graph, Histogram, Node, Section
from cellwright.report.gantt import Chart
from cellwright.report.graph import Drawing
from cellwright.report.histogram import histogram
from cellwright.report.layers import Layers
from cellwright.report.page import render


def graph_of(before, title="", path=()):
    nodes = tuple(Node(f"task {number}", tuple(own), "one") for number, own in enumerate(before))
    return Graph(title, nodes, ("one",), path, "")


def test_arrows_that_follow_from_others_are_left_out():
    assert set(Layers([[], [0], [0, 1], [0, 2]]).routes) == {(0, 1), (1, 2), (2, 3)}


def test_two_chains_listed_crosswise_do_not_cross():
    y = Layers([[], [], [1], [0]]).y
    assert (y[0], y[1]) == (y[3], y[2])


@pytest.mark.parametrize("seed", range(3))
def test_arrows_point_right_and_no_boxes_overlap(seed):
    rng = random.Random(seed)
    before = [rng.sample(range(node), min(node, rng.randrange(3))) for node in range(60)]
    drawing = Drawing(graph_of(before))
    boxes, height = drawing.boxes, drawing.box_height
    assert all(boxes[n].x + boxes[n].width < box.x for box in boxes for n in box.node.before)
    assert all(one.x != other.x or abs(one.y - other.y) > height for one, other in combinations(boxes, 2))
    assert all(height / 2 <= box.y <= drawing.height - height / 2 for box in boxes)
    assert all(box.x + box.width <= drawing.width for box in boxes)


def test_a_page_draws_the_same_graph_only_once():
    graphs = graph_of([[], [0]], "First"), graph_of([[], [0]], "Again"), graph_of([[], []], "Other")
    page = render("", "", [Section("", (graph,)) for graph in graphs])
    assert [f"<b>{graph.title}</b>" in page for graph in graphs] == [True, False, True]


def test_no_bin_lies_on_both_sides_of_the_limit():
    values = tuple(range(1, 101))
    bars = histogram(Histogram("", "", values, limit=("Takt", 83)))["data"][0]
    colours = bars["marker"]["color"]
    beyond = [share for share, colour in zip(bars["y"], colours, strict=True) if colour == colours[-1]]
    assert (sum(bars["y"]), sum(beyond)) == pytest.approx((1, 0.17))


def test_jobs_that_overlap_in_a_lane_are_stacked(station_blocks):
    gantt = station_blocks()[0]
    lanes = Chart(gantt).lanes(gantt.schedules[0])
    assert [[[job.name for job in row] for row in lane.rows] for lane in lanes] == [
        [["lift", "screw"]],
        [["lift", "cure"], ["cool"]],
    ]
