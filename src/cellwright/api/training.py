"""Training, with checkpoints judged by how they do as deployed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from cellwright.analysis.trial import Purpose, Trial
from cellwright.api import controllers
from cellwright.api.arguments import CellArgument, PathArgument, TimeArgument, claim, seconds, whole_number
from cellwright.api.cells import Check, check
from cellwright.api.controllers import PolicyArgument
from cellwright.api.dqn import Dqn
from cellwright.api.results import Result, figures, values
from cellwright.api.start import GIVEN, SCRATCH, Start, name_of, origin, start_of
from cellwright.core.errors import InputError, fixed_word, suggest
from cellwright.core.kind import Fact
from cellwright.core.outcome import Outcome
from cellwright.core.progress import Progress, silent
from cellwright.core.quantities import format_duration
from cellwright.core.sections import Figure, Figures, Section
from cellwright.core.statistics import Estimate
from cellwright.learn.budget import Budget, Checkpoint
from cellwright.policy.file import Policy

METHODS = ("ppo", "dqn")
DEFAULT_SECONDS = 60.0
CHECK_AT = (0.03, 0.08, 0.15, 0.25, 0.4, 0.55, 0.7, 0.9, 1.0)  # shares of the budget
LONGEST_UNCHECKED_S = 60.0
CHECKPOINT_EFFORT = 0.4
SHORTER_EXACT_RUN = 0.2  # a lone run cannot be batched, so a checkpoint gets this share of the usual one


class CurvePoint(NamedTuple):
    steps: int
    seconds: float
    score: Estimate


@dataclass(frozen=True, repr=False)
class Training(Result):
    """The best policy so far, and the checkpoints that it was chosen from."""

    subject: Check
    policy: Policy
    outcome: Outcome  # of the policy, on the runs that judge checkpoints
    score: Estimate  # from that outcome
    curve: tuple[CurvePoint, ...]

    @property
    def effort(self) -> str:
        return f"{self.curve[-1].steps:,} decisions in {format_duration(self.curve[-1].seconds)}"

    @property
    def start(self) -> str:
        return str(self.policy.training["start"])

    @property
    def is_unchanged(self) -> bool:
        """Whether the policy is still the one that training started from."""
        return not self.policy.training["steps"]

    def _facts(self) -> list[Fact]:
        return controllers.health_of_agents(self.subject, self.policy.controller, self.outcome)

    def to_dict(self) -> dict[str, Any]:
        key = self.subject.kind.metric.key
        return {
            "method": self.policy.training["method"],
            "start": self.start,
            "seed": self.policy.training["seed"],
            "steps": self.curve[-1].steps,
            "seconds": self.curve[-1].seconds,
            "kept_steps": self.policy.training["steps"],
            "curve": [{"steps": p.steps, "seconds": p.seconds, key: p.score.to_dict()} for p in self.curve],
            **values(self._facts()),
        }

    def summary(self) -> list[Section]:
        metric = self.subject.kind.metric
        note = "on the runs that chose it; evaluate gives an unbiased figure"
        found = (Figure("Trained on", self.effort), Figure(metric.label, f"{self.score} {metric.unit}", note))
        source = "the policy given" if self.start == GIVEN else self.start
        start = Figure("Started from", source, "kept as it was: training did worse" * self.is_unchanged)
        return [Section(self.subject.title, (Figures((start, *found, *figures(self._facts()))),))]


def budget_of(time: TimeArgument, steps: int | None) -> Budget:
    if steps is None:
        return Budget(seconds=seconds(time, "time") or DEFAULT_SECONDS)
    if time is not None:
        raise InputError("both a time and a number of steps are given", "Give only one")
    return Budget(steps=whole_number(steps, "steps", 1))


def checkpoint_trial(subject: Check, seed: int) -> Trial:
    bench = subject.bench
    horizon = bench.horizon(effort=CHECKPOINT_EFFORT if bench.is_random else SHORTER_EXACT_RUN)
    return Trial(bench, subject.kind.metric, Purpose.CHECKPOINTS.seed(seed), horizon)


def checkpoints(
    subject: Check, budget: Budget, seed: int, start: Start, progress: Progress
) -> Iterator[Training]:
    """A policy to start from is the first of them."""
    progress("Preparing to train", None)
    from cellwright.learn import methods

    how = {"method": "ppo", "seed": seed} | origin(subject, start.name)
    learned = methods.learn(
        subject.bench.simulator.process, budget, Purpose.TRAINING.seed(seed), start.network
    )
    first = [Checkpoint(start.network, 0, 0.0, 0.0)] if start.network else []
    yield from _judged(subject, chain(first, learned), how, budget, progress)


def _judged(
    subject: Check, learned: Iterable[Checkpoint], how: dict[str, Any], budget: Budget, progress: Progress
) -> Iterator[Training]:
    """Yields whenever a checkpoint has been judged. A later one is kept unless it is clearly worse."""
    trial = checkpoint_trial(subject, how["seed"])
    cell, sign = subject.cell.model_dump(mode="json"), trial.metric.sign
    curve: list[CurvePoint] = []
    checked_share, checked_seconds = -1.0, 0.0
    for checkpoint in learned:
        progress("Training", checkpoint.share)
        overdue = budget.seconds and checkpoint.seconds > checked_seconds + LONGEST_UNCHECKED_S
        if curve and not overdue and not any(checked_share < share <= checkpoint.share for share in CHECK_AT):
            continue
        checked_share, checked_seconds = checkpoint.share, checkpoint.seconds
        network = checkpoint.network
        outcome = trial.run(network, trial.first_runs(network))
        if not curve:
            record = outcome
        curve.append(CurvePoint(checkpoint.steps, checkpoint.seconds, trial.estimate(network, outcome)))
        gain = trial.difference(outcome, record)
        if sign * gain.mean >= -gain.margin:
            kept = Policy(network, cell, how | {"steps": checkpoint.steps}), outcome, curve[-1].score
        if sign * gain.mean > 0:
            record = outcome
        yield Training(subject, *kept, tuple(curve))


def train(
    cell: CellArgument,
    out: PathArgument | None = None,
    *,
    method: str = "ppo",
    time: TimeArgument = None,
    steps: int | None = None,
    start: PolicyArgument | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress = silent,
) -> Training:
    """Trains for `time` (60 s by default) or for `steps` decisions.

    `start` is a policy to go on from, or "scratch". The default is "general", where the kind of cell has it.
    The method dqn takes `settings`. By default it starts from scratch, and trains for their `episodes`.
    The file `out` always holds the best policy so far. The same seed and steps give the same policy.
    """
    subject = check(cell)
    budget, seed = budget_of(time, steps), whole_number(seed, "seed", 0)
    if fixed_word(method) not in METHODS:
        raise InputError("unknown method", suggest(method, METHODS), ("method",), method)
    if fixed_word(method) == "dqn":
        source = name_of(start, SCRATCH)
        limit = None if time is None and steps is None else budget
        dqn = Dqn(subject, limit, settings or {}, None if source == SCRATCH else start)
        how = dqn.record | {"seed": seed, "start": source}
        trainings = _judged(subject, dqn.learn(Purpose.TRAINING.seed(seed)), how, dqn.budget, progress)
    elif settings:
        raise InputError("only the method dqn has settings", "Leave them out, or add --method dqn")
    else:
        trainings = checkpoints(subject, budget, seed, start_of(subject, start), progress)
    if out is not None:
        claim([Path(out)], overwrite, cell)
    controllers.prepare(subject, progress)
    for training in trainings:
        if out is not None:
            training.policy.write(out)
    return training
