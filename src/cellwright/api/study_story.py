"""What a study found: the answer first, then the figures behind it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from cellwright.analysis.acceptance import ASSURED_PERCENT
from cellwright.api.results import figures
from cellwright.api.study_charts import chance_bars, difference_bars, grid_curves
from cellwright.core.kind import GENERAL
from cellwright.core.quantities import format_duration
from cellwright.core.sections import Block, Bullets, Figure, Figures, Section, Table, Text
from cellwright.core.statistics import Estimate, rounded

if TYPE_CHECKING:
    from cellwright.api.study import Finding, Study

MOST_NAMED = 3
BACKFIRE = (
    "Where an improvement comes out worse, the controller is likely to blame, not the equipment. "
    "Try cellwright optimize on that cell before ruling it out."
)


def summary(study: "Study") -> list[Section]:
    opening = Section(study.base.evaluation.subject.title, _opening(study))
    return [opening, *_variations(study), *_grid(study), *_acceptance(study), *_details(study)]


def report(study: "Study") -> list[Section]:
    opening, *rest = summary(study)
    bench = study.base.evaluation.subject.bench
    assumptions = Section("Assumptions", (Bullets((*method(study), *bench.assumptions())),))
    return [Section("The answer", opening.blocks), *rest, bench.overview(), assumptions]


def answer(study: "Study") -> str:
    own, metric = study.base.evaluation, study.metric
    share = own.estimate.mean / own.bound.value if own.bound.value else 1.0
    sentences = [
        f"The cell makes {own.estimate} {metric.unit}, {share:.0%} of its bound."
        if metric.higher_is_better
        else f"The {metric.label.lower()} is {own.estimate} {metric.unit}, {share - 1:z.0%} above its bound.",
        f"That bound is set by {own.subject.bench.bottleneck}.",
        *_best_change(study),
    ]
    if study.base.acceptance:
        sentences.append(
            f"As it is, its chance of {_test(study)} is {_chance(study.base.acceptance.chance)}."
        )
    if study.left_out:
        sentences.append(
            f"The policy is tied to its layout, so it was not tried on {_quoted(study.left_out)}."
        )
    return " ".join(sentences)


def method(study: "Study") -> list[str]:
    own = study.base.evaluation
    control = "Each ran under its own best rule, chosen on separate runs."
    if _uses_general(study):
        control = (
            "Each ran under the pretrained policy general or its own best rule, chosen on separate runs."
        )
    return [
        f"Every cell met the same {own.method}, on seed {own.trial.seed}.",
        *_longer_runs(study),
        f"All ran under the policy {study.policy}." if study.policy else control,
        "A ± gives the 95% confidence interval of a mean. Differences from the base are taken run by run.",
        "A difference is unclear if it is within its interval, or under 0.1% of the base. Of twenty changes "
        "that do nothing, one may seem to do something by chance.",
        "Each change is tried alone, and gains do not add up. Costs are not considered.",
        "All figures come from a simulation of the cell file, and are only as good as the times in it.",
    ]


def _uses_general(study: "Study") -> bool:
    return any(finding.evaluation.policy == GENERAL for finding in study.findings)


def _longer_runs(study: "Study") -> Iterator[str]:
    names: dict[str, list[str]] = {}
    for finding in study.findings:
        if finding.has_longer_runs:
            names.setdefault(finding.evaluation.method, []).append(finding.name)
    for runs, cells in names.items():
        yield f"For {_quoted(cells)}, these were extended to {runs}."


def _quoted(names: Sequence[str]) -> str:
    rest = len(names) - MOST_NAMED
    return ", ".join(f"“{name}”" for name in names[:MOST_NAMED]) + f" and {rest} more" * (rest > 0)


def _best_change(study: "Study") -> Iterator[str]:
    others = sorted(study.findings[1:], key=lambda finding: -finding.gain)
    if not (better := [finding for finding in others if finding.verdict == "better"]):
        if any(finding.verdict == "unclear" and finding.difference.margin for finding in others):
            yield "No change shows a gain beyond its interval; more runs may find a small one."
        elif others:
            yield "No change brings a gain."
        return
    best = better[0]
    gain = f"{_difference(best)} {study.metric.unit} ({_share(best)})"
    yield f"The change that buys most is “{best.name}”: {gain}."
    if rivals := [other.name for other in others if other is not best and not best.is_ahead_of(other)]:
        yield f"These runs cannot tell it from {_quoted(rivals)}."


def _opening(study: "Study") -> tuple[Block, ...]:
    own = study.base.evaluation
    why = "no rule is clearly better for the base" if own.policy == GENERAL else "the best rule for the base"
    note = "in every cell" if study.policy else why
    found = (
        *own.headlines(),
        Figure("Policy", own.policy, note),
        *figures([own.bound, *study.base.health]),
    )
    return Text(answer(study)), Figures(found)


def _variations(study: "Study") -> Iterator[Section]:
    if study.variations:
        title = "Which change buys most" if study.is_diagnosis else "Variations"
        rows = [study.base, *study.variations]
        table = _comparison(study, ("If",), [((finding.name,), finding) for finding in rows])
        blocks: list[Block] = [difference_bars(study, study.variations), table]
        if study.is_diagnosis and any(finding.verdict == "worse" for finding in study.variations):
            blocks.append(Text(BACKFIRE))
        yield Section(title, tuple(blocks))


def _grid(study: "Study") -> Iterator[Section]:
    if study.grid:
        rows = [(tuple(finding.case.point.values()), finding) for finding in study.grid]
        charts: Sequence[Block] = grid_curves(study) or [difference_bars(study, study.grid)]
        blocks: list[Block] = [*charts, _comparison(study, tuple(study.plan.axes), rows)]
        if study.impossible:
            reasons = tuple(f"{case.name}: {case.fault}" for case in study.impossible)
            blocks += [Text("These points are impossible:"), Bullets(reasons)]
        yield Section("Grid", tuple(blocks))


def _comparison(
    study: "Study", names: tuple[str, ...], rows: Sequence[tuple[tuple[str, ...], "Finding"]]
) -> Table:
    size = study.base.estimate.mean
    has_tail = any(each.estimate.p95 is not None and each.estimate.margin for _, each in rows)
    header = (
        *names,
        study.metric.heading,
        "Difference",
        "In %",
        "Verdict",
        *["95th pct."] * has_tail,
        "Bound",
        "Policy" if _uses_general(study) else "Rule",
    )
    entries = [
        (
            *labels,
            finding.estimate.text(size),
            *(
                ("",) * 3
                if finding is study.base
                else (_difference(finding), _share(finding), finding.verdict)
            ),
            *[rounded(finding.estimate.p95 or 0.0, size)] * has_tail,
            rounded(finding.evaluation.bound.value, size),
            finding.evaluation.policy,
        )
        for labels, finding in rows
    ]
    columns = len(header) - bool(study.policy)
    return Table(header[:columns], tuple(row[:columns] for row in entries))


def _acceptance(study: "Study") -> Iterator[Section]:
    if study.base.acceptance is None:
        return
    size = study.base.estimate.mean
    tested = [(finding.name, finding.acceptance) for finding in study.findings if finding.acceptance]
    shifts = max(found.shifts for _, found in tested)
    source = f"from {shifts} shifts each, with its 95% interval" if shifts > 1 else "where nothing is random"
    horizon = study.base.evaluation.trial.horizon
    start = " that starts after the warm-up" * bool(horizon.warmup)
    text = f"The chance of {_test(study)}{start}, {source}."
    if horizon.in_products and shifts > 1:
        text += " The same people work a whole shift, and each shift has new ones."
    header = ("If", "Chance", f"Reached in {ASSURED_PERCENT}% of shifts ({study.metric.unit})")
    rows = tuple((name, _chance(found.chance), rounded(found.assured, size)) for name, found in tested)
    yield Section("Acceptance", (Text(text), chance_bars(study), Table(header, rows)))


def _details(study: "Study") -> Iterator[Section]:
    """What is the same in every cell stands once, with the base's figures."""
    if not study.findings[1:]:
        return
    rows = [
        {"If": finding.name, "Bound set by": finding.evaluation.subject.bench.bottleneck}
        | {fact.label: fact.note or fact.text for fact in finding.health if fact.text}
        for finding in study.findings
    ]
    for row in rows[1:]:
        if row["Bound set by"] == rows[0]["Bound set by"]:
            row["Bound set by"] = "as in the base"
    labels = list(dict.fromkeys(label for row in rows for label in row))
    header = (*labels[:2], *(label for label in labels[2:] if len({row.get(label) for row in rows}) > 1))
    table = Table(header, tuple(tuple(row.get(label, "") for label in header) for row in rows))
    yield Section("Inside each cell", (table,))


def _test(study: "Study") -> str:
    shift = format_duration(study.plan.shift or 0)
    target, metric = f"{study.plan.target:g} {study.metric.unit}", study.metric
    goal = (
        f"reaching {target}"
        if metric.higher_is_better
        else f"a mean {metric.label.lower()} of {target} or less"
    )
    return f"{goal} in a shift of {shift}"


def _difference(finding: "Finding") -> str:
    return finding.difference.text(finding.base.estimate.mean, "+")


def _share(finding: "Finding") -> str:
    return "from nothing" if finding.share is None else f"{finding.share:+z.1%}"


def _chance(chance: Estimate) -> str:
    interval = " ({:.1%} to {:.1%})".format(*chance.ci95) if chance.ci95 and chance.margin else ""
    return f"{chance.mean:.1%}{interval}"
