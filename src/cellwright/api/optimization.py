"""The main job: train, choose, measure, stress and report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from cellwright.analysis.trial import Trial
from cellwright.api import controllers, story
from cellwright.api.arguments import CellArgument, PathArgument, TimeArgument, claim, run_count, whole_number
from cellwright.api.cells import Check, check
from cellwright.api.controllers import OWN, POLICY_FILE, START, Named, PolicyArgument
from cellwright.api.evaluation import Evaluation
from cellwright.api.optimization_runs import Variation, on_variations, runs_to_compare, side_by_side
from cellwright.api.results import Result, values
from cellwright.api.start import GIVEN, Start, origin, start_of
from cellwright.api.training import Training, budget_of, checkpoint_trial, checkpoints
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


@dataclass(frozen=True, repr=False)
class Optimization(Result):
    """The delivered policy, and how it compares."""

    policy: Policy
    best_rule: str
    candidates: Mapping[str, Evaluation]  # on the same runs; the first is the one delivered
    variations: tuple[Variation, ...]
    training: Training | None  # none if a rule is proven to be the best
    rule_level: float | None  # the best rule's mean on the runs that judged the checkpoints
    findings: tuple[Fact, ...]

    @property
    def evaluation(self) -> Evaluation:
        return next(iter(self.candidates.values()))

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
                    **values(other.health_of_agents),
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
    """Trains a policy, and delivers the best of it, its `start`, the pretrained `general` and the rules.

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
    if first.name == GIVEN and first.network:
        untrained[START] = Policy(first.network, made_for, origin(subject, GIVEN))
    ahead = controllers.general_or(subject, Named(rule.name, rule.controller), selection, rule_holds=True)
    keep(untrained[ahead.name])
    training, level = None, None
    if not subject.bench.is_solved:
        training, level = _train(subject, budget, seed, first, (rule, untrained[ahead.name]), keep, progress)
    # Training that left its start as it was adds no candidate.
    learned = {training.policy.name: training.policy} if training and not training.is_unchanged else {}
    finalists = untrained | learned | {name: Policy(one, made_for) for name, one in slow.items()}
    winner = selection.best_of({name: each.controller for name, each in finalists.items()})
    keep(policy := finalists[winner])

    trial = Trial(subject.bench, subject.kind.metric, seed, horizon, progress, "Measuring on fresh runs")
    entrants: dict[str, Controller] = {
        name: finalists[name].controller for name in (winner, *learned, START, GENERAL) if name in finalists
    }
    entrants |= rules | slow
    if own and not controllers.is_word(baseline, GENERAL):
        entrants[OWN] = own.controller
    candidates = side_by_side(subject, trial, [Named(*entrant) for entrant in entrants.items()], runs)
    stressed = [candidates[name].named for name in dict.fromkeys((winner, rule.name))]
    varied_runs = runs or runs_to_compare(candidates[winner])
    variations = tuple(on_variations(subject, trial, stressed, varied_runs, warmup, duration))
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
            if training.is_unchanged:  # the start leads, so only what beats it may take its place
                to_beat = training.outcome
    return training, float(by_rule.values.mean())
