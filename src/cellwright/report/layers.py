"""Lays out a graph without cycles in columns, so that every arrow points right and few cross."""

import math
from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean

SWEEPS = 4
MOST_BENDS = 20_000  # beyond that, long arrows go straight, behind the nodes
BEND_HEIGHT = 0.25  # of a node's
LOOSE_PER_COLUMN, LOOSE_COLUMNS = 6, 10  # for nodes without arrows


class Layers:
    """Points are the nodes, and after them the bends that lead long arrows past a column."""

    def __init__(self, before: Sequence[Sequence[int]]) -> None:
        self._nodes = len(before)
        order = list(TopologicalSorter(dict(enumerate(before))).static_order())
        arrows = _needed(before, order)
        self.column = _columns(arrows, order)  # by point
        self.routes = self._routed(arrows)  # by arrow: its points
        self.y = self._heights()  # by point: its middle, in node heights from the top

    def _routed(self, arrows: list[tuple[int, int]]) -> dict[tuple[int, int], list[int]]:
        """The arrows from one node share their bends."""
        column, routes = self.column, {}
        may_bend = sum(column[head] - column[tail] - 1 for tail, head in arrows) <= MOST_BENDS
        bends: dict[tuple[int, int], int] = {}
        for tail, head in arrows:
            passed = range(column[tail] + 1, column[head]) if may_bend else ()
            for place in passed:
                if (tail, place) not in bends:
                    bends[tail, place] = len(column)
                    column.append(place)
            routes[tail, head] = [tail, *(bends[tail, place] for place in passed), head]
        return routes

    def _heights(self) -> list[float]:
        """Sweeps to and fro, and moves each point as near to its neighbours as its column allows."""
        points = range(len(self.column))
        left: list[list[int]] = [[] for _ in points]
        right: list[list[int]] = [[] for _ in points]
        for one, other in dict.fromkeys(link for route in self.routes.values() for link in pairwise(route)):
            right[one].append(other)
            left[other].append(one)
        columns: list[list[int]] = [[] for _ in range(max(self.column) + 1)]
        for point in points:
            columns[self.column[point]].append(point)
        size = [1.0 if point < self._nodes else BEND_HEIGHT for point in points]
        both = [one + other for one, other in zip(left, right, strict=True)]

        y = [0.0] * len(points)
        sweeps = [(columns, left), (columns[::-1], right)] * SWEEPS + [(columns, both)] * 2
        for in_turn, neighbours in sweeps:
            for column in in_turn:
                wish = {p: fmean([y[other] for other in neighbours[p]] or [y[p]]) for p in column}
                column.sort(key=wish.__getitem__)
                found = _spaced([wish[point] for point in column], [size[point] for point in column])
                for point, height in zip(column, found, strict=True):
                    y[point] = height
        top = min(y) - 0.5
        return [height - top for height in y]


def _needed(before: Sequence[Sequence[int]], order: list[int]) -> list[tuple[int, int]]:
    """Without the arrows that follow from others."""
    ancestors, arrows = [0] * len(before), []  # as sets of bits
    for node in order:
        for other in before[node]:
            ancestors[node] |= ancestors[other]
        for other in before[node]:
            if not ancestors[node] >> other & 1:
                arrows.append((other, node))
                ancestors[node] |= 1 << other
    return arrows


def _columns(arrows: list[tuple[int, int]], order: list[int]) -> list[int]:
    """Leftmost at first, and then right where that shortens the arrows, which come in order of heads."""
    column, entering = [0] * len(order), [0] * len(order)
    heads: list[list[int]] = [[] for _ in order]
    for tail, head in arrows:
        column[head] = max(column[head], column[tail] + 1)
        entering[head] += 1
        heads[tail].append(head)
    for node in reversed(order):
        if heads[node] and entering[node] <= len(heads[node]):
            column[node] = min(column[head] for head in heads[node]) - 1
    loose = [node for node in range(len(order)) if not heads[node] and not entering[node]]
    width = min(math.ceil(len(loose) / LOOSE_PER_COLUMN), LOOSE_COLUMNS)
    for number, node in enumerate(loose):
        column[node] = number % width
    return column


def _spaced(wishes: list[float], sizes: list[float]) -> list[float]:
    """The nearest middles that keep their order and do not overlap. Points that touch move as one."""
    offsets, reached = [], 0.0
    for size in sizes:
        offsets.append(reached + size / 2)
        reached += size
    blocks: list[tuple[float, int]] = []  # the shift of each, and its number of points
    for wish, offset in zip(wishes, offsets, strict=True):
        shift, count = wish - offset, 1
        while blocks and blocks[-1][0] > shift:
            earlier, more = blocks.pop()
            shift, count = (shift * count + earlier * more) / (count + more), count + more
        blocks.append((shift, count))
    shifts = [shift for shift, count in blocks for _ in range(count)]
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]
