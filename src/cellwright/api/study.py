"""What-if comparisons: changed copies of a cell, all on the same runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from cellwright.analysis.acceptance import SHIFTS, Acceptance, acceptance
from cellwright.analysis.plan import BASE, Case, Plan, read_plan, read_shift, read_target
from cellwright.analysis.trial import TIE, Trial
from cellwright.api import controllers, study_story
from cellwright.api.arguments import CellArgument, PathArgument, TimeArgument, claim, run_count, whole_number
from cellwright.api.cells import Check, check
from cellwright.api.controllers import Named, PolicyArgument
from cellwright.api.evaluation import Evaluation
from cellwright.api.results import RESULTS_VERSION, Result, values
from cellwright.core.documents import read_document
from cellwright.core.errors import InputError
from cellwright.core.files import replacing
from cellwright.core.kind import Fact, Metric
from cellwright.core.outcome import Horizon
from cellwright.core.process import Controller
from cellwright.core.progress import Progress, silent
from cellwright.core.sections import Section
from cellwright.core.statistics import Estimate, estimate

VaryArgument: TypeAlias = PathArgument | Mapping[str, Any]

FILES = ("study.json", "study.xlsx", "study.html")
SHIFT_S = 8 * 3600.0
MOST_RUNS = 128  # by default: paired differences need fewer than a mean does
FIRST_CHOOSING_RUNS = 4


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
            **values([own.subject.bound, *self.health]),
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
    policy: str | None  # none if each cell has its own best rule
    is_diagnosis: bool  # the variations are the kind's own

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
            "duration_s": own.trial.horizon.duration,
            "warmup_s": own.trial.horizon.warmup,
            "seed": own.trial.seed,
            "target": self.plan.target,
            "shift_s": self.plan.shift,
            "base": self.base.to_dict(),
            "variations": [finding.to_dict() for finding in self.variations],
            "grid": [finding.to_dict() for finding in self.grid],
            "impossible": [{"name": c.name, "point": dict(c.point), "why": c.fault} for c in self.impossible],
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

    `vary` is a file, or plain data of its form. Without a `policy`, each cell runs under its own best rule.
    With a `target`, each gets its chance of reaching that in one `shift`. Writes study.json, study.xlsx and
    study.html into the folder `out`. The other arguments are those of `evaluate`.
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
    if is_diagnosis := not plan.cases:
        plan = replace(plan, cases=tuple(Case(*each) for each in subject.bench.what_ifs().items()))

    cases = [Case(BASE, subject.cell), *(case for case in plan.cases if case.cell)]
    subjects = _checked(subject, cases, progress)
    horizon = _common_horizon(subjects, warmup, duration)
    given = None if policy is None else [controllers.resolve(each, policy) for each in subjects]
    controllers.prepare(subject, progress)
    entrants = given or _best_rules(subjects, seed, horizon, progress)
    trials = [Trial(each.bench, each.kind.metric, seed, horizon) for each in subjects]
    runs = runs or _enough_runs(trials, entrants, tighten=not is_diagnosis)
    evaluations = [
        Evaluation(subjects[index], trial, entrants[index], trial.run(entrants[index].controller, runs))
        for index, trial in enumerate(_told(trials, progress, "Simulating"))
    ]
    chances = _acceptances(trials, entrants, plan, progress)
    base, *others = (
        Finding(case, evaluation, evaluations[0], chance)
        for case, evaluation, chance in zip(cases, evaluations, chances, strict=True)
    )
    if is_diagnosis:
        others.sort(key=lambda finding: -finding.gain)
    variations, grid = (tuple(f for f in others if bool(f.case.point) == wanted) for wanted in (False, True))
    result = Study(base, variations, grid, plan, named.name if named else None, is_diagnosis)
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
    rate = plan.target if target is None else read_target(target, subject.kind.metric)
    length = plan.shift if shift is None else read_shift(shift)
    if rate is None and length is not None:
        raise InputError("a shift needs a target", "Give the rate that it has to reach, such as --target 40")
    return replace(plan, target=rate, shift=rate and (length or SHIFT_S))


def _checked(subject: Check, cases: Sequence[Case], progress: Progress) -> list[Check]:
    subjects = []
    for index, case in enumerate(cases):
        progress("Finding the bounds", index / len(cases))
        subjects.append(check(case.cell) if case.cell and case.cell != subject.cell else subject)
    return subjects


def _common_horizon(subjects: Sequence[Check], warmup: TimeArgument, duration: TimeArgument) -> Horizon:
    own = [subject.horizon(warmup, duration) for subject in subjects]
    return Horizon(max(each.warmup for each in own), max(each.duration for each in own))


def _told(trials: Sequence[Trial], progress: Progress, task: str) -> list[Trial]:
    """Each reports its progress as a part of the whole."""

    def report(index: int, _: str, share: float | None) -> None:
        progress(task, (index + (share or 0.0)) / len(trials))

    return [replace(trial, progress=partial(report, index)) for index, trial in enumerate(trials)]


class _QuickChoice(Trial):
    """Starts on few runs, since there are many cells to choose for. Close rules still get more."""

    def first_runs(self, controller: Controller) -> int:
        return min(super().first_runs(controller), FIRST_CHOOSING_RUNS)


def _best_rules(subjects: Sequence[Check], seed: int, horizon: Horizon, progress: Progress) -> list[Named]:
    selections = [controllers.selection(subject, seed, horizon, silent) for subject in subjects]
    chosen: list[Named] = []
    for subject, trial in zip(subjects, _told(selections, progress, "Choosing the rules"), strict=True):
        rules = controllers.baselines(subject)
        if not chosen:
            best = trial.best_of(rules)
        elif subject is subjects[0]:
            best = chosen[0].name
        else:  # the base's rule goes first, and so wins a tie
            order = sorted(rules, key=lambda name: name != chosen[0].name)
            best = _QuickChoice(**vars(trial)).best_of({name: rules[name] for name in order})
        chosen.append(Named(best, rules[best]))
    return chosen


def _enough_runs(trials: Sequence[Trial], entrants: Sequence[Named], tighten: bool) -> int:
    """Every cell must meet its rare events. `tighten` asks for a tight interval of the base too."""
    needed = [min(len(trials[0].run(entrants[0].controller).values), MOST_RUNS) if tighten else 1]
    for trial, named in zip(trials, entrants, strict=True):
        if not trial.is_exact(named.controller):
            needed += [trial.first_runs(named.controller), trial.least_runs(named.controller)]
    return max(needed)


def _acceptances(
    trials: Sequence[Trial], entrants: Sequence[Named], plan: Plan, progress: Progress
) -> Sequence[Acceptance | None]:
    if plan.target is None or plan.shift is None:
        return [None] * len(trials)
    found = []
    for trial, named in zip(_told(trials, progress, "Running acceptance shifts"), entrants, strict=True):
        shift = replace(trial, horizon=trial.bench.horizon(trial.horizon.warmup, plan.shift))
        is_exact = shift.is_exact(named.controller)
        outcome = shift.run(named.controller, 1 if is_exact else SHIFTS)
        found.append(acceptance(outcome.values, plan.target, trial.metric.sign, is_exact))
    return found
