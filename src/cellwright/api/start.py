"""What training starts from."""

from typing import Any, NamedTuple

from cellwright.api import controllers
from cellwright.api.cells import Check
from cellwright.api.controllers import PolicyArgument
from cellwright.core.errors import InputError
from cellwright.core.kind import GENERAL
from cellwright.policy.agents import Agents
from cellwright.policy.network import Network

SCRATCH = "scratch"
GIVEN = "given"  # all that is recorded of a caller's policy, since its path and its cell may be private


class Start(NamedTuple):
    name: str  # scratch, general or given
    network: Network | None = None


def name_of(start: PolicyArgument | None, default: str) -> str:
    if start is None:
        return default
    return next((word for word in (SCRATCH, GENERAL) if controllers.is_word(start, word)), GIVEN)


def start_of(subject: Check, start: PolicyArgument | None) -> Start:
    """For the method ppo."""
    if (name := name_of(start, GENERAL if subject.kind.general else SCRATCH)) == SCRATCH:
        return Start(SCRATCH)
    network = controllers.resolve(subject, name if start is None else start).controller
    if isinstance(network, Agents):
        raise InputError("ppo cannot go on from a policy of dqn", "Use train --method dqn", value=start)
    if not isinstance(network, Network):
        fix = f"Give a learned policy, or {SCRATCH}"
        raise InputError("this is a rule, which cannot be trained further", fix, value=start)
    return Start(name, network)


def origin(subject: Check, start: str) -> dict[str, Any]:
    """What a policy's file says of it before the first step."""
    time_scale = subject.bench.simulator.process(1, 0).declaration.time_scale
    return {"start": start, "steps": 0, "time_scale_s": time_scale}
