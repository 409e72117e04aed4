"""The report as one HTML page that needs no network."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files

import jinja2
from plotly.offline import get_plotlyjs

from cellwright.core.sections import (
    Block,
    Curves,
    Gantt,
    Graph,
    Histogram,
    Replay,
    Section,
    Table,
    TimeDistance,
)
from cellwright.report import palette
from cellwright.report.bars import Scale
from cellwright.report.curves import curves
from cellwright.report.gantt import Chart
from cellwright.report.graph import Drawing
from cellwright.report.histogram import histogram
from cellwright.report.replay import replay
from cellwright.report.time_distance import time_distance

STARTS_WITH_NUMBER = re.compile(r"[-+\u2212±<>≤≥]?\s?\d")
NO_ENTRY = ("", "-", "\u2013", "\u2014")


def render(title: str, subtitle: str, sections: Iterable[Section]) -> str:
    sections = tuple(_each_graph_once(sections))
    blocks = {type(block) for section in sections for block in section.blocks}
    scripts = []
    if blocks & {Curves, Histogram, TimeDistance}:
        scripts += [get_plotlyjs(), _asset("plots.js")]
    if Replay in blocks:
        scripts += [_asset("rail.js"), _asset("replay.js")]
    if Gantt in blocks:
        scripts.append(_asset("gantt.js"))
    return (
        _environment()
        .get_template("page.html")
        .render(
            title=title,
            subtitle=subtitle,
            sections=sections,
            style=_asset("page.css"),
            scripts=scripts,
            allowed_scripts=" ".join(map(_fingerprint, scripts)) or "'none'",
        )
    )


def _each_graph_once(sections: Iterable[Section]) -> Iterator[Section]:
    drawn = []
    for section in sections:
        kept: list[Block] = []
        for block in section.blocks:
            if isinstance(block, Graph):
                if (shape := [(node.name, node.before) for node in block.nodes]) in drawn:
                    continue
                drawn.append(shape)
            kept.append(block)
        yield Section(section.title, tuple(kept))


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(
        palette=palette,
        kind_of=lambda block: type(block).__name__,
        numeric_columns=_numeric_columns,
        scale_of=Scale.of,
        curves=curves,
        time_distance=time_distance,
        replay=replay,
        histogram=histogram,
        gantt=Chart,
        graph=Drawing,
    )
    return environment


def _asset(name: str) -> str:
    return (files("cellwright.report") / "assets" / name).read_text(encoding="utf-8")


def _fingerprint(script: str) -> str:
    """The page's security policy lets a browser run these scripts and no others."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _numeric_columns(table: Table) -> set[int]:
    """Those where at least half of the entries are numbers. The first column holds names, even "10"."""
    numeric = set()
    for column in range(1, len(table.header)):
        entries = [row[column] for row in table.rows if row[column] not in NO_ENTRY]
        if 2 * sum(bool(STARTS_WITH_NUMBER.match(entry)) for entry in entries) >= len(entries):
            numeric.add(column)
    return numeric
