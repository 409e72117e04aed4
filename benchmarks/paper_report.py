"""The tables and plots of paper_study.py, from whatever it has measured so far."""

import json
from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Any

from paper_cases import (
    BASE,
    EPISODES,
    GANTRY_VARIATIONS,
    HANDLING_S,
    HANDLING_TIMES,
    PAPER,
    PROCESS_VARIATIONS,
    RUNS,
    VARIATIONS,
)

from cellwright.core.files import write_text
from cellwright.core.sections import Bullets, Curves, Section, Series, Table, Text
from cellwright.report.page import render

Record = dict[str, Any]
TITLE = "The study of Zisgen and Hinrichs, repeated"
UNIT = "Parts an hour"
PUBLISHED = ("Paper: base agents", "Paper: direct", "Paper: longer")


class Column(StrEnum):
    PENALTIES_BASE = "Penalties: base agents"
    PENALTIES_DIRECT = "Penalties: direct"
    PENALTIES_LONGER = "Penalties: longer"
    MASKED_BASE = "Masked: base agents"
    MASKED_DIRECT = "Masked: direct"
    MASKED_LONGER = "Masked: longer"
    SWAP = "Rule swap"
    GENERAL = "General"
    OURS = "Ours: direct"


def entry(record: Record) -> str:
    found, deadlocked = record["throughput_per_hour"], record.get("deadlocked_runs")
    text = f"{found['mean']:.1f} ± {found['ci95'][1] - found['mean']:.1f}"
    return f"{text} ({deadlocked})" if deadlocked else text


class Report:
    def __init__(self, records: list[Record]) -> None:
        self.records = {(r["model"], r["variation"], r["handling_s"], r["column"]): r for r in records}

    def _row(self, model: str, variation: str, handling_s: float = HANDLING_S) -> dict[str, str]:
        found = {column: self.records.get((model, variation, handling_s, column)) for column in Column}
        return {str(column): entry(record) if record else "" for column, record in found.items()}

    def _table(self, model: str, variations: Iterable[str], published: bool = True) -> Table:
        def of_paper(variation: str) -> dict[str, str]:
            figures = zip(PUBLISHED, PAPER.get((model, variation), (None,) * 3), strict=True)
            return {name: f"{figure:.1f}" if figure and published else "" for name, figure in figures}

        return Table.of({"Variation": name} | of_paper(name) | self._row(model, name) for name in variations)

    def _budgets(self) -> Iterator[str]:
        for model, (episodes, length) in EPISODES.items():
            own = (
                r["policy"] for key, r in self.records.items() if key[0] == model and r["policy"] != "swap"
            )
            used = ", ".join(sorted(set(own))) or "nothing yet"
            yield f"Model {model}: {used}. The paper has {episodes} episodes. Each lasts {length:g} s."

    def tables(self) -> Iterator[Section]:
        key = (
            f"{UNIT} over {RUNS} runs of 2 h from empty, with the 95% margin; deadlocked runs in brackets. "
            "Each policy comes from one training seed. Base agents were trained on the unchanged model."
        )
        yield Section("What was run", (Text(key), Bullets(tuple(self._budgets()))))
        yield Section("Table 3: gantry variations of model I", (self._table("I", GANTRY_VARIATIONS),))
        yield Section("Table 4: process variations of model II", (self._table("II", PROCESS_VARIATIONS[1:]),))
        for model in EPISODES:
            yield Section(f"Model {model}: all cases", (self._table(model, VARIATIONS, published=False),))
        rows = (
            {"Pick or drop": f"Model {model}, {seconds:g} s"} | self._row(model, BASE, seconds)
            for model in EPISODES
            for seconds in HANDLING_TIMES
        )
        yield Section("The assumed handling time", (Table.of(rows),))

    def plots(self) -> Iterator[Section]:
        """The paper's Figures 2 to 5, for each policy that was not trained on the variations."""
        for group, variations in (("gantry", GANTRY_VARIATIONS), ("process", PROCESS_VARIATIONS)):
            for model in EPISODES:
                blocks: list[Text | Curves] = []
                for column in (Column.PENALTIES_BASE, Column.MASKED_BASE, Column.GENERAL):
                    series = tuple(
                        Series(name, tuple(range(1, RUNS + 1)), tuple(record["values"]))
                        for name in (BASE, *variations)
                        if (record := self.records.get((model, name, HANDLING_S, column)))
                    )
                    blocks += [Text(column), Curves("Run", UNIT, series)] if series else []
                if blocks:
                    yield Section(f"Each run: {group} variations of model {model}", tuple(blocks))


def markdown(sections: Iterable[Section]) -> Iterator[str]:
    for section in sections:
        yield f"### {section.title}"
        for block in section.blocks:
            if isinstance(block, Table):
                rows = (block.header, ("---",) * len(block.header), *block.rows)
                yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
            else:
                yield (
                    block.text if isinstance(block, Text) else "\n".join(f"- {item}" for item in block.items)
                )


def write(records: list[Record], folder: Path) -> str:
    """Returns the Markdown."""
    report = Report(records)
    text = "\n\n".join(markdown(report.tables()))
    published = [{"model": m, "variation": v, **figures._asdict()} for (m, v), figures in PAPER.items()]
    write_text(folder / "study.md", text + "\n")
    write_text(folder / "study.json", json.dumps({"measured": records, "published": published}) + "\n")
    page = render(TITLE, "On Cellwright's simulator", [*report.tables(), *report.plots()])
    write_text(folder / "study.html", page)
    return text
