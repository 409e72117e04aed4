"""A study as a workbook: a row for each cell, and a number in each field."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cellwright.analysis.acceptance import ASSURED_PERCENT
from cellwright.api import study_story
from cellwright.api.study_charts import numbers_of
from cellwright.report.spreadsheet import Sheet, Value, workbook

if TYPE_CHECKING:
    from cellwright.api.study import Finding, Study

Row = dict[str, Value]
_SHARE = " (%)"  # ends the heading of a column of shares


def workbook_of(study: "Study") -> bytes:
    sheets = [_sheet("Variations", [_row(study, each) for each in (study.base, *study.variations)])]
    if study.grid:
        found = {frozenset(finding.case.point.items()): finding for finding in study.grid}
        rows = [
            _point(study, case.point)
            | (_row(study, found[frozenset(case.point.items())]) if case.cell else {"Impossible": case.fault})
            for case in study.plan.cases
            if case.point
        ]
        sheets.append(_sheet("Grid", rows))
    facts = [(key, value) for key, value in study.to_dict().items() if isinstance(value, str | int | float)]
    notes = [("note", sentence) for sentence in study_story.method(study)]
    return workbook([*sheets, Sheet("About", ("Key", "Value"), [*facts, *notes])])


def _sheet(name: str, rows: list[Row]) -> Sheet:
    titles = dict.fromkeys(title for row in sorted(rows, key=len, reverse=True) for title in row)
    header = [title for title in titles if any(row.get(title) is not None for row in rows)]
    shares = frozenset(column for column, title in enumerate(header) if title.endswith(_SHARE))
    return Sheet(name, header, [[row.get(title) for title in header] for row in rows], shares)


def _point(study: "Study", point: Mapping[str, str]) -> Row:
    row: Row = {}
    for axis, values in study.plan.axes.items():
        numbers, unit = numbers_of(values) or (values, "")
        # The prefix keeps the user's names apart from the other headings.
        row[f"Grid: {axis}" + f" in {unit}" * bool(unit)] = numbers[values.index(point[axis])]
    return row


def _row(study: "Study", finding: "Finding") -> Row:
    metric, bench = study.metric, finding.evaluation.subject.bench
    row: Row = {"Variation": finding.name, "Policy": finding.evaluation.policy}
    row |= _fields(metric.label, f" ({metric.unit})", finding.estimate.to_dict())
    if finding is not study.base:
        row |= _fields("Difference", f" ({metric.unit})", finding.difference.to_dict())
        row |= {f"Difference{_SHARE}": finding.share, "Verdict": finding.verdict}
    row |= {
        f"{metric.bound_label} ({metric.unit})": finding.evaluation.bound.value,
        "Bottleneck": bench.bottleneck,
    }
    if finding.acceptance:
        row |= _fields("Chance of passing", _SHARE, finding.acceptance.chance.to_dict())
        row[f"Reached in {ASSURED_PERCENT}% of shifts ({metric.unit})"] = finding.acceptance.assured
    for fact in finding.health:
        # A fact's unit is the end of its key.
        unit = {"s": " (s)", "share": _SHARE, "chance": _SHARE}.get(fact.key.rpartition("_")[2], "")
        row |= _fields(fact.label or fact.key, unit, fact.value)
    return row


def _fields(label: str, unit: str, value: Any) -> Row:
    if isinstance(value, Mapping) and isinstance(value.get("ci95"), list):
        low, high = value["ci95"]
        ends = {"": value["mean"], ", low": low, ", high": high, ", 95th percentile": value.get("p95")}
        return {f"{label}{end}{unit}": number for end, number in ends.items()}
    if isinstance(value, Mapping):  # one for each worker, say
        parts = (_fields(f"{label}: {name}", unit, each) for name, each in value.items())
        return {title: field for part in parts for title, field in part.items()}
    return {f"{label}{unit}": value if isinstance(value, str | int | float | None) else str(value)}
