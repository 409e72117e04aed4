"""A graph's boxes and arrows in pixels, for the page to draw as SVG."""

import textwrap
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

from cellwright.core.sections import Graph, Node
from cellwright.report import palette
from cellwright.report.layers import Layers

LETTER, LINE, PADDING, ROW_GAP = 6, 12, 4, 10
LINE_LETTERS, MOST_LINES = (7, 10, 16), 3  # the shortest line length that all names fit is taken
NARROW_GAP, WIDE_GAP, PAGE = 14, 48, 960


class Box(NamedTuple):
    node: Node
    x: float
    y: float
    width: float
    lines: list[str]
    colour: str
    is_marked: bool


class Drawing:
    def __init__(self, graph: Graph) -> None:
        self._layers = layers = Layers([node.before for node in graph.nodes])
        labels = [_lines(node.name) for node in graph.nodes]
        self.line_height = LINE
        self.box_height = LINE * max(2, *map(len, labels)) + 2 * PADDING
        self._y = [round(y * (self.box_height + ROW_GAP), 1) for y in layers.y]

        self._widths = [0] * (max(layers.column) + 1)
        for lines, column in zip(labels, layers.column, strict=False):
            self._widths[column] = max(self._widths[column], LETTER * max(4, *map(len, lines)) + 2 * PADDING)
        # Steep arrows need room, so a tall graph may grow wider than the page.
        self.height = round(max(self._y) + (self.box_height + ROW_GAP) / 2)
        room = max(PAGE, 2 * self.height) - sum(self._widths)
        gap = min(max(room // len(self._widths), NARROW_GAP, self.height // 30), WIDE_GAP)
        self._x = list(accumulate((width + gap for width in self._widths), initial=2))
        self.width = self._x[-1] - gap + 2

        colours = {group: palette.group(number) for number, group in enumerate(graph.groups)}
        used, marked = {node.group for node in graph.nodes}, set(graph.path)
        self.legend = {group: colour for group, colour in colours.items() if group in used}
        self.boxes = [
            Box(node, self._x[column], y, self._widths[column], lines, colours[node.group], number in marked)
            for number, (node, lines, column, y) in enumerate(
                zip(graph.nodes, labels, layers.column, self._y, strict=False)
            )
        ]
        self.arrows = self._path(layers.routes.values())
        self.marked_arrows = self._path(layers.routes.get(arrow, []) for arrow in pairwise(graph.path))

    def _path(self, routes: Iterable[list[int]]) -> str:
        parts, column = [], self._layers.column
        for tail, head in dict.fromkeys(link for route in routes for link in pairwise(route)):
            start, end = self._x[column[tail]] + self._widths[column[tail]], self._x[column[head]]
            middle, y = (start + end - 4) / 2, self._y[head]
            onward = "m-4 -3l4 3l-4 3" if head < len(self.boxes) else f"h{self._widths[column[head]]}"
            parts.append(
                f"M{start} {self._y[tail]}C{middle} {self._y[tail]} {middle} {y} {end - 4} {y}h4{onward}"
            )
        return "".join(parts)


def _lines(name: str) -> list[str]:
    """As narrow as it goes without splitting a word."""
    for letters in LINE_LETTERS:
        lines = textwrap.wrap(name, letters, break_long_words=False) or [""]
        if len(lines) <= MOST_LINES and max(map(len, lines)) <= LINE_LETTERS[-1]:
            return lines
    return textwrap.wrap(name, LINE_LETTERS[-1], max_lines=MOST_LINES, placeholder="…")
