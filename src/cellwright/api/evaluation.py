"""Simulating one policy."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from cellwright.analysis.trial import Trial
from cellwright.api import controllers
from cellwright.api.arguments import CellArgument, PathArgument, TimeArgument, claim, run_count, whole_number
from cellwright.api.cells import Check, check
from cellwright.api.controllers import Named, PolicyArgument
from cellwright.api.results import RESULTS_VERSION, Result, figures, values
from cellwright.core.errors import InputError
from cellwright.core.files import replacing
from cellwright.core.kind import Fact
from cellwright.core.outcome import Outcome
from cellwright.core.process import Floats
from cellwright.core.progress import Progress, silent
from cellwright.core.sections import Figure, Figures, Section
from cellwright.core.statistics import Estimate, rounded
from cellwright.policy.agents import Agents


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """How a policy did."""

    subject: Check
    trial: Trial
    named: Named
    outcome: Outcome

    @property
    def policy(self) -> str:
        return self.named.name

    @property
    def is_research_only(self) -> bool:
        return isinstance(self.named.controller, Agents) and self.named.controller.unguarded

    @property
    def health_of_agents(self) -> list[Fact]:
        return controllers.health_of_agents(self.subject, self.named.controller, self.outcome)

    @property
    def values(self) -> Floats:
        """The metric in each run."""
        return self.outcome.values

    @cached_property
    def estimate(self) -> Estimate:
        return self.trial.estimate(self.named.controller, self.outcome)

    @property
    def method(self) -> str:
        return self.trial.horizon.describe(len(self.values))

    @property
    def bound(self) -> Fact:
        return self.subject.as_bound(self.trial.bench.bound_of(self.outcome))

    def _attributes(self) -> dict[str, Any]:
        return self.to_dict() | {self.trial.metric.key: self.estimate}

    def _facts(self) -> list[Fact]:
        return [self.bound, *self.trial.bench.health(self.outcome)]

    def less(self, other: "Evaluation") -> Estimate:
        """This metric less the other's, run by run, over the runs that both have had."""
        return self.trial.difference(self.outcome, other.outcome)

    def measured(self) -> dict[str, Any]:
        return {
            self.trial.metric.key: self.estimate.to_dict(),
            **values(self._facts()),
            "runs": len(self.values),
            **self.trial.horizon.to_dict(),
        }

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": RESULTS_VERSION,
            "kind": self.subject.cell.kind,
            "name": self.subject.cell.name,
            "policy": self.policy,
            **self.measured(),
            "seed": self.trial.seed,
            "cell_differs_in": list(self.named.differences),
        }

    def headlines(self) -> list[Figure]:
        found, metric = self.estimate, self.trial.metric
        sureness = "95% confidence" if found.ci95 else "no interval"
        if self.trial.is_exact(self.named.controller):
            sureness = "nothing is random"
        headlines = [Figure(metric.label, f"{found} {metric.unit}", f"{self.method}; {sureness}")]
        if found.p95 is not None and not self.trial.is_exact(self.named.controller):
            headlines.append(Figure("95th percentile", f"{rounded(found.p95, found.mean)} {metric.unit}"))
        return headlines

    def summary(self) -> list[Section]:
        note = f"made for a cell with other {', '.join(self.named.differences)}" * bool(
            self.named.differences
        )
        found = (*self.headlines(), Figure("Policy", self.policy, note), *figures(self._facts()))
        return [Section(self.subject.title, (Figures(found),))]


def evaluate(
    cell: CellArgument,
    policy: PolicyArgument | None = None,
    *,
    runs: int | None = None,
    duration: TimeArgument = None,
    warmup: TimeArgument = None,
    seed: int = 0,
    trace: PathArgument | None = None,
    replay: PathArgument | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Evaluation:
    """Simulates a policy: a `Policy`, its file, or a built-in name.

    The default is the pretrained `general`, or the best rule if that is clearly better or there is no other.
    `duration` is measured after `warmup`, and both follow from the cell if not given. Without `runs`, runs
    are added until the interval is within 0.5% of the mean. `trace` names a CSV file for every action.
    `replay` names a timing log, whose runs are played instead.
    """
    simulated = subject = check(cell)
    if replay is not None:
        subject = replace(subject, bench=subject.bench.replaying(Path(replay)))
    runs, seed, horizon = run_count(runs), whole_number(seed, "seed", 0), subject.horizon(warmup, duration)
    named = None if policy is None else controllers.resolve(subject, policy)
    if trace is not None:
        if Path(trace).suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise InputError("a trace is CSV", "End its name with .csv", file=str(trace))
        claim([Path(trace)], overwrite, cell)
        if replay is not None and Path(trace).exists() and Path(trace).samefile(replay):
            raise InputError("the trace would replace the log", "Choose another name", file=str(trace))
    controllers.prepare(subject, progress)
    if named is None:
        choosing = controllers.selection(simulated, seed, horizon, progress)
        rule = controllers.resolve(subject, choosing.best_of(controllers.baselines(simulated)))
        named = controllers.general_or(simulated, rule, choosing)
    trial = Trial(subject.bench, subject.kind.metric, seed, horizon, progress)
    outcome = trial.run(named.controller, runs)
    if trace is not None:
        progress("Writing the trace", None)
        with replacing(trace) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
            subject.bench.simulator.write_trace(
                named.controller, range(len(outcome.values)), seed, horizon, file
            )
    return Evaluation(subject, trial, named, outcome)
