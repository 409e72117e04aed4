"""How the cells of a study are run: under which controller, for how long and how often."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from cellwright.analysis.acceptance import Acceptance, acceptance, shift_count
from cellwright.analysis.trial import Trial
from cellwright.api import controllers
from cellwright.api.arguments import TimeArgument
from cellwright.api.cells import Check
from cellwright.api.controllers import Named, PolicyArgument
from cellwright.core.errors import InputError
from cellwright.core.outcome import Horizon
from cellwright.core.process import BuiltIn, Controller
from cellwright.core.progress import Progress, silent

Found = TypeVar("Found")

MOST_RUNS_OVER_FIRST = 4  # by default: paired differences need fewer runs than a mean does
FIRST_CHOOSING_RUNS = 4
FIRST_CHOOSING_PEOPLE, MOST_CHOOSING_PRODUCTS = 64, 6  # where runs count products, each has new people


def horizons(subjects: Sequence[Check], warmup: TimeArgument, duration: TimeArgument) -> list[Horizon]:
    """Runs that last a time all get the longest that any cell needs.

    Runs that count products get the base's, unless a cell needs more. They meet the same people whatever
    their length, and one cell with overlap would otherwise make all the others many times dearer.
    """
    base = subjects[0].horizon(warmup, duration)
    if not base.in_products:
        own = [subject.horizon(warmup, duration) for subject in subjects]
        return [Horizon(max(each.warmup for each in own), max(each.duration for each in own))] * len(own)
    return [
        replace(
            base,
            warmup=max(base.warmup, usual.warmup) if warmup is None else base.warmup,
            duration=max(base.duration, usual.duration) if duration is None else base.duration,
        )
        for usual in (subject.bench.horizon() for subject in subjects)
    ]


def told(trials: Sequence[Trial], progress: Progress, task: str) -> list[Trial]:
    """Each reports its progress as a part of the whole."""

    def report(index: int, _: str, share: float | None) -> None:
        progress(task, (index + (share or 0.0)) / len(trials))

    return [replace(trial, progress=partial(report, index)) for index, trial in enumerate(trials)]


def under_policy(
    subjects: Sequence[Check], names: Sequence[str], policy: PolicyArgument, progress: Progress
) -> list[Named]:
    def resolve(index: int) -> Named:
        try:
            return controllers.resolve(subjects[index], policy)
        except InputError as error:
            fix = "Study that change without --policy"
            raise InputError.of(
                replace(p, message=f"the policy cannot run “{names[index]}”: {p.message}", fix=fix)
                for p in error.problems
            ) from None

    if not _plan_of(base := resolve(0)):  # nothing to wait for, and a user's code is not loaded in threads
        return [base, *map(resolve, range(1, len(subjects)))]
    return _planned(subjects, resolve, progress)


def defaults(
    subjects: Sequence[Check], spans: Sequence[Horizon], seed: int, progress: Progress
) -> list[Named]:
    """The base is run as by `evaluate`. The others keep to its choice between the general policy and a rule
    unless that is clearly worse, since a switch by luck would pass for a change's effect."""
    selections = [
        controllers.selection(subject, seed, _shortened(span), silent)
        for subject, span in zip(subjects, spans, strict=True)
    ]
    rules = _best_rules(subjects, selections, progress)
    first, *others = told(selections, progress, "Choosing the policies")
    base = controllers.general_or(subjects[0], rules[0], first)
    return [base] + [
        base if subject is subjects[0] else controllers.general_or(subject, rule, trial, base == rules[0])
        for subject, rule, trial in zip(subjects[1:], rules[1:], others, strict=True)
    ]


def _best_rules(subjects: Sequence[Check], selections: Sequence[Trial], progress: Progress) -> list[Named]:
    """Plans that are equally good on paper differ in practice, and that luck must not pass for a change's
    effect. So the base may take any cell's plan that suits it, and every cell may keep the base's choice."""
    offers = _planned(subjects, lambda index: controllers.baselines(subjects[index]), progress)
    rules = [[Named(*each) for each in offer.items()] for offer in offers]
    first, *others = told(selections, progress, "Choosing the rules")
    plans = [named for own in rules[1:] for named in own if _plan_of(named)]
    base = _best(first, [*rules[0], *plans])
    chosen = [base]
    for subject, trial, own in zip(subjects[1:], others, rules[1:], strict=True):
        # The base's rule goes first, and so wins a tie.
        kept = [base] if base.name in subject.bench.baselines else []
        chosen.append(base if subject is subjects[0] else _best(_QuickChoice(**vars(trial)), [*kept, *own]))
    return chosen


def _planned(subjects: Sequence[Check], find: Callable[[int], Found], progress: Progress) -> list[Found]:
    """On all cores, since a plan may take seconds."""
    from cellwright.core.batches import Report, in_parallel, split  # loads the compiler

    def work(batch: range, tell: Report) -> Found:
        tell(0.0)
        found = find(batch.start)
        _ = subjects[batch.start].bench.bound  # it may rest on the same plan, which is not kept for long
        tell(1.0)
        return found

    return in_parallel(work, split(range(len(subjects)), 1), partial(progress, "Preparing each cell"))


def _shortened(span: Horizon) -> Horizon:
    return replace(span, duration=min(span.duration, MOST_CHOOSING_PRODUCTS)) if span.in_products else span


class _QuickChoice(Trial):
    """Starts on few runs, since there are many cells to choose for. Close rules still get more."""

    def first_runs(self, controller: Controller) -> int:
        few = FIRST_CHOOSING_PEOPLE if self.horizon.in_products else FIRST_CHOOSING_RUNS
        return min(super().first_runs(controller), few)


def _plan_of(named: Named) -> BuiltIn | None:
    return named.controller if isinstance(named.controller, BuiltIn) and named.controller.plan else None


def _best(trial: Trial, candidates: Sequence[Named]) -> Named:
    suitable = {
        str(number): named for number, named in enumerate(dict.fromkeys(candidates)) if _suits(trial, named)
    }
    return suitable[trial.best_of({key: named.controller for key, named in suitable.items()})]


def _suits(trial: Trial, named: Named) -> bool:
    try:
        if plan := _plan_of(named):
            trial.bench.check_plan(plan)
    except InputError:
        return False
    return True


def enough_runs(trials: Sequence[Trial], entrants: Sequence[Named], tighten: bool) -> int:
    """Every cell must meet its rare events. `tighten` asks for a tight interval of the base too."""
    needed, affordable = [1], [MOST_RUNS_OVER_FIRST * trials[0].first_runs(entrants[0].controller)]
    for trial, (_, controller, _) in zip(trials, entrants, strict=True):
        if not trial.is_exact(controller):
            needed += [trial.first_runs(controller), trial.least_runs(controller)]
            affordable.append(trial.counts(controller).most)
    if tighten and min(affordable) > max(needed):
        needed.append(min(len(trials[0].run(entrants[0].controller).values), *affordable))
    return max(needed)


def shift_horizons(subjects: Sequence[Check], spans: Sequence[Horizon], seconds: float) -> list[Horizon]:
    """After the same warm-up as the other runs."""
    return [
        replace(subject.bench.horizon(0.0, seconds), warmup=span.warmup)
        for subject, span in zip(subjects, spans, strict=True)
    ]


def acceptances(
    trials: Sequence[Trial], entrants: Sequence[Named], target: float, progress: Progress
) -> list[Acceptance]:
    """Each trial's horizon is one shift."""
    count, found = shift_count([trial.horizon for trial in trials]), []
    for trial, named in zip(told(trials, progress, "Running acceptance shifts"), entrants, strict=True):
        is_exact = trial.is_exact(named.controller)
        outcome = trial.run(named.controller, 1 if is_exact else count)
        found.append(acceptance(outcome.values, target, trial.metric.sign, is_exact))
    return found
