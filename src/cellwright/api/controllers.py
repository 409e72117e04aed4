"""From what a caller names as a policy to a controller that suits the cell."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from cellwright.analysis.trial import Purpose, Trial
from cellwright.api.arguments import PathArgument
from cellwright.api.cells import Check
from cellwright.core.errors import InputError, Problem, fixed_word, refuse
from cellwright.core.kind import GENERAL, RANDOM, Fact
from cellwright.core.outcome import Horizon, Outcome
from cellwright.core.own_code import is_reference, load_function
from cellwright.core.process import BuiltIn, Controller, OwnFunction
from cellwright.core.progress import Progress
from cellwright.core.view import View
from cellwright.policy.agents import Agents
from cellwright.policy.file import Policy, read_policy

PolicyArgument: TypeAlias = Policy | PathArgument | Callable[[Any], Any]
OWN = "own"  # among the candidates: the baseline that the user brought
START = "start"  # among the candidates: the policy that the user gave to go on from
POLICY_FILE = "policy.safetensors"
DUEL_EFFORT = 0.4  # the share of the usual run on which the general policy meets a rule

_read_once = cache(read_policy)


class Named(NamedTuple):
    name: str
    controller: Controller
    differences: tuple[str, ...] = ()  # the keys in which the cell that it was made for differs


def load_policy(path: PathArgument) -> Policy:
    """The policy in a file, or in a folder that `optimize` wrote."""
    return read_policy(Path(path) / POLICY_FILE if Path(path).is_dir() else path)


def prepare(subject: Check, progress: Progress) -> None:
    progress("Loading the simulator (the first time, it has to be compiled)", None)
    subject.bench.simulator.compile()


def baselines(subject: Check, slow: bool = False) -> dict[str, BuiltIn]:
    """Either the quick ones, or the slow ones that are worth a try."""
    bench, horizon = subject.bench, subject.bench.horizon()
    counts = {name: bench.run_counts(BuiltIn(name), horizon) for name in bench.baselines}
    return {name: bench.built_in(name) for name, own in counts.items() if own.most and own.is_slow == slow}


def selection(subject: Check, seed: int, horizon: Horizon, progress: Progress) -> Trial:
    """The runs on which a controller is chosen, which are not those that it is reported on."""
    metric = subject.kind.metric
    return Trial(subject.bench, metric, Purpose.SELECTION.seed(seed), horizon, progress, "Choosing the best")


def general(subject: Check) -> Policy | None:
    """The pretrained policy, if this kind of cell has one."""
    return _read_once(subject.kind.general) if subject.kind.general else None


def general_or(subject: Check, rule: Named, choosing: Trial, rule_holds: bool = False) -> Named:
    """The general policy unless the rule is clearly better, or the other way round.

    A network's decision costs many times a rule's, so the runs are short. A lone run must keep its length,
    or a part more or less would decide.
    """
    if not subject.kind.general:
        return rule
    pretrained = resolve(subject, GENERAL)
    holder, challenger = (rule, pretrained) if rule_holds else (pretrained, rule)
    short = subject.bench.horizon(effort=DUEL_EFFORT if subject.bench.is_random else 1.0)
    duel = replace(choosing, horizon=min(choosing.horizon, short, key=lambda horizon: horizon.end))
    return challenger if duel.is_clearly_better(challenger.controller, holder.controller) else holder


def is_word(policy: PolicyArgument | None, word: str) -> bool:
    """Only bare text names what is built in. A `Path`, or ./general, is always a file."""
    return isinstance(policy, str) and fixed_word(policy) == word


def resolve(subject: Check, policy: PolicyArgument) -> Named:
    built_in = [*subject.bench.baselines, RANDOM]
    if is_word(policy, GENERAL):
        if pretrained := general(subject):
            return Named(GENERAL, pretrained.controller)
        fix = "Leave it out, or give a policy that was trained for this cell"
        raise InputError(f"there is no pretrained policy for {subject.cell.kind} cells", fix, value=policy)
    if isinstance(policy, Policy):
        return _suited(subject, policy, built_in, "")
    if isinstance(policy, str) and fixed_word(policy) in built_in:
        return Named(fixed_word(policy), subject.bench.built_in(fixed_word(policy)))
    if isinstance(policy, str) and is_reference(policy):
        policy = load_function(policy)
    if callable(policy):
        name = f"{getattr(policy, '__name__', type(policy).__name__)}()"
        return Named(name, OwnFunction(name, policy))
    # Path.exists would raise for a name that is too long.
    if not isinstance(policy, str | os.PathLike) or not os.path.exists(policy):  # noqa: PTH110
        names = [GENERAL] * bool(subject.kind.general) + built_in
        fix = f"Give a policy file, FILE.py:FUNCTION, or one of: {', '.join(names)}"
        raise InputError("there is no such file or built-in policy", fix, ("policy",), str(policy))
    return _suited(subject, load_policy(policy), built_in, str(policy))


def local_view(subject: Check) -> View:
    """What the agents of the method dqn see of a cell."""
    if not subject.kind.local_view:
        raise InputError(f"the method dqn has no state for {subject.cell.kind} cells", "Use the method ppo")
    return subject.kind.local_view(subject.bench)


def misfits(subject: Check, agents: Agents) -> list[Problem]:
    """Why agents cannot run a cell, if they cannot."""
    try:
        view = local_view(subject)
    except InputError as error:
        return list(error.problems)
    problems = [
        Problem(f"it is tied to the {key} “{agents.layout.get(key)}”, and this cell has “{own}”")
        for key, own in view.layout.items()
        if agents.layout.get(key) != own
    ]
    if not problems and agents.count != view.agents:
        return [Problem(f"its layout needs {view.agents} agents, and it holds {agents.count}")]
    return problems


def health_of_agents(subject: Check, controller: Controller, outcome: Outcome) -> list[Fact]:
    """Agents may have no safety layer, so their score is never shown alone. Empty for other controllers."""
    return subject.bench.health(outcome) if isinstance(controller, Agents) else []


def _suited(subject: Check, policy: Policy, built_in: list[str], file: str) -> Named:
    cell, controller = subject.cell.model_dump(mode="json"), policy.controller
    fix = "Train a policy for this cell"
    if (kind := policy.cell.get("kind")) != cell["kind"]:
        raise InputError(
            f"it was made for a cell of kind {kind}, and this is of kind {cell['kind']}", fix, file=file
        )
    if isinstance(controller, BuiltIn):
        if controller.name not in built_in:
            raise InputError("it holds a rule that this cell lacks", fix, value=controller.name, file=file)
        try:
            if controller.plan:
                subject.bench.check_plan(controller)
        except InputError as error:
            raise InputError.of(replace(problem, fix=fix, file=file) for problem in error.problems) from None
    elif isinstance(controller, Agents):
        refuse(replace(problem, fix=fix, file=file) for problem in misfits(subject, controller))
    elif missing := controller.missing_from(subject.bench.simulator.features):
        fix = f"Upgrade Cellwright, or {fix.lower()}"
        raise InputError("it reads features that this cell does not offer", fix, value=missing, file=file)
    elif strangers := controller.strangers_to(subject.bench.simulator.features):
        raise InputError(
            "too much of what it was trained on is not in this cell", fix, value=strangers, file=file
        )
    keys = (cell.keys() | policy.cell.keys()) - {"name"}
    return Named(policy.name, controller, tuple(sorted(k for k in keys if cell.get(k) != policy.cell.get(k))))
