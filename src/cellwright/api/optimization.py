"""The main job: train, choose, measure, stress and report."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from cellwright.analysis.trial import Trial
from cellwright.api import controllers, story
from cellwright.api.arguments import CellArgument, PathArgument, TimeArgument, claim, run_count, whole_number
from cellwright.api.cells import Check, check
from cellwright.api.controllers import OWN, POLICY_FILE, Named, PolicyArgument
from cellwright.api.evaluation import Evaluation
from cellwright.api.results import Result, values
from cellwright.api.training import (
    Start,
    Training,
    budget_of,
    checkpoint_trial,
    checkpoints,
    origin,
    start_of,
)
from cellwright.core.files import write_text
from cellwright.core.kind import GENERAL, Fact
from cellwright.core.process import Controller
from cellwright.core.progress import Progress, silent
from cellwright.core.sections import Section
from cellwright.core.statistics import Estimate
from cellwright.learn.budget import Budget
from cellwright.policy.file import Policy

RESULTS_FILE, REPORT_FILE, UNFINISHED_FILE = "results.json", "report.html", "unfinished.safetensors"
FILES = (POLICY_FILE, RESULTS_FILE, REPORT_FILE)
WIDE = 0.01  # the margin of the first runs, as a share of the mean


class Variation(NamedTuple):
    name: str
    delivered: Evaluation
    best_rule: Evaluation

    def change(self, base: Evaluation) -> float | None:
        """As a share of the base, on the runs that both have had."""
        runs = min(len(base.values), len(self.delivered.values))
        before = base.values[:runs].mean()
        return float(self.delivered.values[:runs].mean() / before - 1) if before else None


@dataclass(frozen=True, repr=False)
class Optimization(Result):
    """The delivered policy, and how it compares."""

    policy: Policy
    best_rule: str
    candidates: Mapping[str, Evaluation]  # the rules, the general and the learned policy, on the same runs
    variations: tuple[Variation, ...]
    training: Training | None  # none if a rule is proven to be the best
    rule_level: float | None  # the best rule's mean on the runs that judged the checkpoints
    findings: tuple[Fact, ...]

    @property
    def evaluation(self) -> Evaluation:
        return self.candidates[self.policy.name]

    @property
    def estimate(self) -> Estimate:
        return self.evaluation.estimate

    def _attributes(self) -> dict[str, Any]:
        return self.to_dict() | {self.evaluation.trial.metric.key: self.estimate}

    def lead_over(self, name: str) -> Estimate:
        """The delivered policy's metric less a candidate's, run by run."""
        return self.evaluation.less(self.candidates[name])

    def estimate_of(self, name: str) -> Estimate:
        """A candidate's metric. With fewer runs, its paired difference tells more than its own mean."""
        own, other = self.evaluation, self.candidates[name]
        return other.estimate if len(other.values) == len(own.values) else own.estimate.plus(other.less(own))

    def to_dict(self) -> dict[str, Any]:
        key = self.evaluation.trial.metric.key
        return self.evaluation.to_dict() | {
            **values(self.findings),
            "best_rule": self.best_rule,
            "candidates": {
                name: {
                    key: self.estimate_of(name).to_dict(),
                    "delivered_less_this": self.lead_over(name).to_dict(),
                    "runs": len(other.values),
                }
                for name, other in self.candidates.items()
            },
            "variations": [
                {
                    "variation": each.name,
                    **each.delivered.measured(),
                    "change": each.change(self.evaluation),
                    "best_rule": {key: each.best_rule.estimate.to_dict()},
                }
                for each in self.variations
            ],
            "training": self.training and self.training.to_dict(),
            "cell": dict(self.policy.cell),
            "cellwright_version": version("cellwright"),
        }

    def summary(self) -> list[Section]:
        return story.summary(self)

    def to_html(self) -> str:
        """The report, as one page that needs no network."""
        from cellwright.report.page import render

        subtitle = f"Controller study by Cellwright {version('cellwright')}"
        return render(self.evaluation.subject.title, subtitle, story.report(self))


def optimize(
    cell: CellArgument,
    out: PathArgument | None = None,
    *,
    time: TimeArgument = None,
    steps: int | None = None,
    start: PolicyArgument | None = None,
    runs: int | None = None,
    duration: TimeArgument = None,
    warmup: TimeArgument = None,
    baseline: PolicyArgument | None = None,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Optimization:
    """Trains a policy, and delivers it, the pretrained `general` or the best rule, whichever is best.

    Writes policy.safetensors, results.json and report.html into the folder `out`. From the start, the first
    holds the best policy so far. `baseline` is a function or a policy of your own to compare with.
    The other arguments are those of `train` and `evaluate`.
    """
    subject = check(cell)
    budget, runs, seed = budget_of(time, steps), run_count(runs), whole_number(seed, "seed", 0)
    horizon, folder = subject.horizon(warmup, duration), None if out is None else Path(out)
    own = None if baseline is None else controllers.resolve(subject, baseline)
    first = start_of(subject, start)
    if folder:
        claim([folder / name for name in FILES], overwrite, cell)
    earlier = folder and any((folder / name).exists() for name in FILES)
    best_so_far = folder and folder / (UNFINISHED_FILE if earlier else POLICY_FILE)

    def keep(policy: Policy) -> None:
        if best_so_far:
            policy.write(best_so_far)

    controllers.prepare(subject, progress)
    rules, selection = controllers.baselines(subject), controllers.selection(subject, seed, horizon, progress)
    made_for, slow = subject.cell.model_dump(mode="json"), controllers.baselines(subject, slow=True)
    rule = Policy(rules[next(iter(rules)) if subject.bench.is_solved else selection.best_of(rules)], made_for)
    keep(rule)
    untrained = {rule.name: rule}
    if general := controllers.general(subject):
        untrained[GENERAL] = Policy(general.controller, made_for, origin(subject, GENERAL))
    ahead = controllers.general_or(subject, Named(rule.name, rule.controller), selection, rule_holds=True)
    keep(untrained[ahead.name])
    training, level = None, None
    if not subject.bench.is_solved:
        training, level = _train(subject, budget, seed, first, (rule, untrained[ahead.name]), keep, progress)
    # Training that left the general policy as it was adds no candidate.
    learned = [training.policy] if training and training.policy.name != GENERAL else []
    finalists = untrained | {each.name: each for each in learned}
    finalists |= {name: Policy(one, made_for) for name, one in slow.items()}
    policy = finalists[selection.best_of({name: each.controller for name, each in finalists.items()})]
    keep(policy)

    trial = Trial(subject.bench, subject.kind.metric, seed, horizon, progress, "Measuring on fresh runs")
    entrants: dict[str, Controller] = {each.name: each.controller for each in (policy, *learned)}
    entrants |= ({GENERAL: general.controller} if general else {}) | rules | slow
    if own and not controllers.names_general(baseline):
        entrants[OWN] = own.controller
    candidates = _side_by_side(subject, trial, [Named(*entrant) for entrant in entrants.items()], runs)
    stressed = [candidates[name].named for name in dict.fromkeys((policy.name, rule.name))]
    varied_runs = runs or _runs_to_compare(candidates[policy.name])
    variations = tuple(_variations(subject, trial, stressed, varied_runs, warmup, duration))
    progress("Comparing with the best that is possible", None)
    findings = tuple(subject.bench.simulator.findings(policy.controller, seed, horizon))
    result = Optimization(policy, rule.name, candidates, variations, training, level, findings)
    if folder and best_so_far:
        progress("Writing the report", None)
        page = result.to_html()
        best_so_far.replace(folder / POLICY_FILE)
        write_text(folder / RESULTS_FILE, result.to_json() + "\n")
        write_text(folder / REPORT_FILE, page)
    return result


def _train(
    subject: Check,
    budget: Budget,
    seed: int,
    start: Start,
    rivals: tuple[Policy, Policy],
    keep: Callable[[Policy], None],
    progress: Progress,
) -> tuple[Training, float]:
    """`rivals` are the best rule, whose score is returned too, and the best policy so far."""
    judge, (rule, best) = checkpoint_trial(subject, seed), (each.controller for each in rivals)
    by_rule = judge.run(rule, judge.first_runs(rule))
    to_beat = by_rule if best is rule else judge.run(best, judge.first_runs(best))
    for training in checkpoints(subject, budget, seed, start, progress):
        if judge.metric.sign * judge.difference(training.outcome, to_beat).mean > 0:
            keep(training.policy)
    return training, float(by_rule.values.mean())


def _side_by_side(
    subject: Check, trial: Trial, entrants: list[Named], runs: int | None
) -> dict[str, Evaluation]:
    """The first entrant settles the number of runs. A slow one has no more than its few."""
    evaluations: dict[str, Evaluation] = {}
    for named in entrants:
        own_runs = runs
        if runs and evaluations and trial.counts(named.controller).is_slow:
            own_runs = min(runs, trial.first_runs(named.controller))
        evaluations[named.name] = Evaluation(subject, trial, named, trial.run(named.controller, own_runs))
        runs = len(evaluations[entrants[0].name].values)
    return evaluations


def _runs_to_compare(own: Evaluation) -> int | None:
    """Where runs differ widely, a variation must meet them all, or its change would be mostly luck."""
    few = own.trial.first_runs(own.named.controller)
    if own.trial.counts(own.named.controller).is_slow:
        return max(few // 2, 2)
    margin = own.estimate.margin * math.sqrt(len(own.values) / few)
    return len(own.values) if margin > WIDE * abs(own.estimate.mean) else None


def _variations(
    subject: Check,
    trial: Trial,
    entrants: list[Named],
    runs: int | None,
    warmup: TimeArgument,
    duration: TimeArgument,
) -> Iterator[Variation]:
    cells = subject.bench.variations()
    for index, (name, cell) in enumerate(cells.items()):
        trial.progress("Trying variations", index / len(cells))
        varied = check(cell)
        horizon = varied.horizon(warmup, duration)
        changed = replace(trial, bench=varied.bench, horizon=horizon, progress=silent)
        # A tight interval for each would take a slow line many minutes. Rare failures must still show.
        enough = max(
            changed.first_runs(entrants[0].controller), changed.least_runs(entrants[0].controller) // 3
        )
        found = list(_side_by_side(varied, changed, entrants, runs or enough).values())
        yield Variation(name, found[0], found[-1])
