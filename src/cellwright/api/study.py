"""What-if comparisons: changed copies of a cell, all on the same runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from cellwright.analysis.acceptance import Acceptance
from cellwright.analysis.plan import BASE, Case, Plan, read_plan, read_shift, read_target
from cellwright.analysis.trial import TIE, Trial
from cellwright.api import controllers, study_runs, study_story
from cellwright.api.arguments import CellArgument, PathArgument, TimeArgument, claim, run_count, whole_number
from cellwright.api.cells import Check, check
from cellwright.api.controllers import Named, PolicyArgument
from cellwright.api.evaluation import Evaluation
from cellwright.api.results import RESULTS_VERSION, Result, values
from cellwright.core.cell import Cell
from cellwright.core.documents import read_document
from cellwright.core.errors import InputError
from cellwright.core.files import replacing
from cellwright.core.kind import Fact, Metric
from cellwright.core.progress import Progress, silent
from cellwright.core.sections import Section
from cellwright.core.statistics import Estimate, estimate
from cellwright.policy.agents import Agents

VaryArgument: TypeAlias = PathArgument | Mapping[str, Any]

FILES = ("study.json", "study.xlsx", "study.html")
SHIFT_S = 8 * 3600.0


@dataclass(frozen=True)
class Finding:
    """How one cell of the study did."""

    case: Case
    evaluation: Evaluation
    base: Evaluation
    acceptance: Acceptance | None

    @property
    def name(self) -> str:
        return self.case.name

    @property
    def estimate(self) -> Estimate:
        return self.evaluation.estimate

    @cached_property
    def difference(self) -> Estimate:
        """Its metric less the base's, run by run."""
        return self._less(self.base)

    @property
    def share(self) -> float | None:
        return self.difference.mean / size if (size := self.base.estimate.mean) else None

    @property
    def gain(self) -> float:
        return self.base.trial.metric.sign * self.difference.mean

    @property
    def verdict(self) -> str:
        if self.difference.ci95 == (0, 0):
            return "same"
        return ("better" if self.gain > 0 else "worse") if self._is_clear(self.difference) else "unclear"

    @property
    def has_longer_runs(self) -> bool:
        return self.evaluation.trial.horizon != self.base.trial.horizon

    def is_ahead_of(self, other: "Finding") -> bool:
        return self.gain > other.gain and self._is_clear(self._less(other.evaluation))

    def _less(self, other: Evaluation) -> Estimate:
        is_exact = all(each.trial.is_exact(each.named.controller) for each in (self.evaluation, other))
        return estimate(self.evaluation.values - other.values, is_exact)

    def _is_clear(self, difference: Estimate) -> bool:
        return abs(difference.mean) > max(difference.margin, TIE * self.base.estimate.mean)

    @cached_property
    def health(self) -> list[Fact]:
        return self.evaluation.subject.bench.health(self.evaluation.outcome)

    def to_dict(self) -> dict[str, Any]:
        own = self.evaluation
        compared = {
            "difference": self.difference.to_dict(),
            "difference_share": self.share,
            "verdict": self.verdict,
        }
        return {
            "name": self.name,
            **({"point": dict(self.case.point)} if self.case.point else {}),
            "policy": own.policy,
            own.trial.metric.key: self.estimate.to_dict(),
            **(compared if self.name != BASE else {}),
            **values([own.bound, *self.health]),
            **(own.trial.horizon.to_dict() if self.has_longer_runs else {}),
            "bottleneck": own.subject.bench.bottleneck,
            "acceptance": self.acceptance and self.acceptance.to_dict(),
        }


@dataclass(frozen=True, repr=False)
class Study(Result):
    """A cell and its variations, side by side."""

    base: Finding
    variations: tuple[Finding, ...]  # in the file's order, or the best first if they are the kind's own
    grid: tuple[Finding, ...]
    plan: Plan
    policy: str | None  # none if one was chosen for each cell
    is_diagnosis: bool  # the variations are the kind's own
    left_out: tuple[str, ...] = ()  # those of them that change the layout which the policy is tied to

    @property
    def metric(self) -> Metric:
        return self.base.evaluation.trial.metric

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.base, *self.variations, *self.grid

    @property
    def impossible(self) -> tuple[Case, ...]:
        return tuple(case for case in self.plan.cases if case.cell is None)

    def to_dict(self) -> dict[str, Any]:
        own = self.base.evaluation
        return {
            "format_version": RESULTS_VERSION,
            "kind": own.subject.cell.kind,
            "name": own.subject.cell.name,
            "answer": study_story.answer(self),
            "policy": self.policy,
            "runs": len(own.values),
            **own.trial.horizon.to_dict(),
            "seed": own.trial.seed,
            "target": self.plan.target,
            "shift_s": self.plan.shift,
            "base": self.base.to_dict(),
            "variations": [finding.to_dict() for finding in self.variations],
            "grid": [finding.to_dict() for finding in self.grid],
            "impossible": [{"name": c.name, "point": dict(c.point), "why": c.fault} for c in self.impossible],
            "left_out": list(self.left_out),
            "cellwright_version": version("cellwright"),
        }

    def summary(self) -> list[Section]:
        return study_story.summary(self)

    def to_html(self) -> str:
        """One page that needs no network."""
        from cellwright.report.page import render

        subtitle = f"What-if study by Cellwright {version('cellwright')}"
        return render(self.base.evaluation.subject.title, subtitle, study_story.report(self))

    def to_xlsx(self) -> bytes:
        from cellwright.api.study_sheets import workbook_of

        return workbook_of(self)


def study(
    cell: CellArgument,
    policy: PolicyArgument | None = None,
    *,
    vary: VaryArgument | None = None,
    target: float | str | None = None,
    shift: TimeArgument = None,
    out: PathArgument | None = None,
    runs: int | None = None,
    duration: TimeArgument = None,
    warmup: TimeArgument = None,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Study:
    """Compares a cell with changed copies of it: those in `vary`, or else the usual improvements.

    `vary` is a file, or plain data of its form. Without a `policy`, each cell runs under `general` or its own
    best rule. With a `target`, each gets its chance of reaching that in one `shift`. Writes study.json,
    study.xlsx and study.html into the folder `out`. The other arguments are those of `evaluate`.
    """
    subject = check(cell)
    runs, seed = run_count(runs), whole_number(seed, "seed", 0)
    plan = _plan(subject, vary, target, shift)
    subject.horizon(warmup, duration)
    named = None if policy is None else controllers.resolve(subject, policy)
    paths = [] if out is None else [Path(out) / name for name in FILES]
    claim(paths, overwrite, cell)
    if isinstance(vary, str | PathLike) and any(path.exists() and path.samefile(vary) for path in paths):
        raise InputError("the results would replace this file", "Choose another folder", file=str(vary))
    left_out: tuple[str, ...] = ()
    if is_diagnosis := not plan.cases:
        what_ifs = subject.bench.what_ifs().items()
        left_out = tuple(name for name, changed in what_ifs if not _can_run(named, changed))
        plan = replace(plan, cases=tuple(Case(*each) for each in what_ifs if each[0] not in left_out))

    cases = [Case(BASE, subject.cell), *(case for case in plan.cases if case.cell)]
    subjects = _checked(subject, cases, progress)
    spans = study_runs.horizons(subjects, warmup, duration)
    shifts = study_runs.shift_horizons(subjects, spans, plan.shift) if plan.shift else []
    controllers.prepare(subject, progress)
    entrants = (
        study_runs.defaults(subjects, spans, seed, progress)
        if policy is None
        else study_runs.under_policy(subjects, [case.name for case in cases], policy, progress)
    )
    trials = [
        Trial(each.bench, each.kind.metric, seed, span) for each, span in zip(subjects, spans, strict=True)
    ]
    runs = runs or study_runs.enough_runs(trials, entrants, tighten=not is_diagnosis)
    evaluations = [
        Evaluation(subjects[index], trial, entrants[index], trial.run(entrants[index].controller, runs))
        for index, trial in enumerate(study_runs.told(trials, progress, "Simulating"))
    ]
    chances: Sequence[Acceptance | None] = [None] * len(trials)
    if plan.target:
        tests = [replace(trial, horizon=span) for trial, span in zip(trials, shifts, strict=True)]
        chances = study_runs.acceptances(tests, entrants, plan.target, progress)
    base, *others = (
        Finding(case, evaluation, evaluations[0], chance)
        for case, evaluation, chance in zip(cases, evaluations, chances, strict=True)
    )
    if is_diagnosis:
        others.sort(key=lambda finding: -finding.gain)
    variations, grid = (tuple(f for f in others if bool(f.case.point) == wanted) for wanted in (False, True))
    result = Study(base, variations, grid, plan, named.name if named else None, is_diagnosis, left_out)
    if paths:
        progress("Writing the results", None)
        contents = (f"{result.to_json()}\n".encode(), result.to_xlsx(), result.to_html().encode())
        for path, content in zip(paths, contents, strict=True):
            with replacing(path) as temporary:
                temporary.write_bytes(content)
    return result


def _plan(subject: Check, vary: VaryArgument | None, target: float | str | None, shift: TimeArgument) -> Plan:
    """Arguments come before what the file says."""
    read = partial(read_plan, bench=subject.bench, metric=subject.kind.metric)
    plan = (
        Plan()
        if vary is None
        else read_document(vary, read)
        if isinstance(vary, str | PathLike)
        else read(vary)
    )
    metric = subject.kind.metric
    goal = plan.target if target is None else read_target(target, metric)
    length = plan.shift if shift is None else read_shift(shift)
    if goal is None and length is not None:
        fix = f"Give the {metric.label.lower()} in {metric.unit} that it has to reach, such as --target 40"
        raise InputError("a shift needs a target", fix)
    return replace(plan, target=goal, shift=goal and (length or SHIFT_S))


def _can_run(named: Named | None, cell: Cell) -> bool:
    """Agents are tied to a layout, so they are not tried on improvements that change it."""
    agents = named and named.controller
    return not (isinstance(agents, Agents) and controllers.misfits(check(cell), agents))


def _checked(subject: Check, cases: Sequence[Case], progress: Progress) -> list[Check]:
    subjects = []
    for index, case in enumerate(cases):
        progress("Finding the bounds", index / len(cases))
        subjects.append(check(case.cell) if case.cell and case.cell != subject.cell else subject)
    return subjects
