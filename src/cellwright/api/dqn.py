"""The method `dqn`: from a caller's settings to the learner, on the cell's local view."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import create_model

from cellwright.api import controllers
from cellwright.api.cells import Check
from cellwright.api.controllers import PolicyArgument
from cellwright.core.cell import FileModel
from cellwright.core.errors import InputError
from cellwright.learn.budget import Budget, Checkpoint
from cellwright.learn.q_settings import DqnSettings
from cellwright.policy.agents import Agents
from cellwright.policy.file import Policy

NAME = "dqn"
EXPLORATION_GOING_ON = 0.1  # at the start, for agents that have been trained before
SMALL_BUDGET, LEAST_WAVES = 2000, 15  # in episodes: of all instances together, and of each


class Dqn:
    """Checks everything at once. Without a `budget`, it trains for the settings' episodes."""

    def __init__(
        self,
        subject: Check,
        budget: Budget | None,
        settings: Mapping[str, Any],
        start: PolicyArgument | None,
    ) -> None:
        self._view, earlier = controllers.local_view(subject), _earlier(subject, start)
        model = _with_view(self._view.settings)
        given = _validated(model, settings)
        inherited = _inherited(earlier) if earlier else {}
        self._settings = _validated(model, inherited | given.model_dump(exclude_unset=True))
        self._view.check(self._settings)
        if budget and "episodes" in given.model_fields_set:
            raise InputError("both episodes and a time or a number of steps are given", "Give only one")
        self.budget = budget or Budget(episodes=self._settings.episodes)
        self.agents = earlier.controller if earlier and isinstance(earlier.controller, Agents) else None
        if self.agents:
            for name, own in (("layers", self.agents.widths[1:-1]), ("activation", self.agents.activation)):
                if getattr(self._settings, name) != own:
                    fix = "Leave the setting out, or train from scratch"
                    raise InputError("the policy to go on from has another", fix, ("settings", name), own)
            self.agents = self._deployed(self.agents)

    @property
    def record(self) -> dict[str, Any]:
        """For the policy file."""
        unused = set() if self.budget.episodes else {"episodes"}
        return {"method": NAME, "settings": self._settings.model_dump(mode="json", exclude=unused)}

    def learn(self, seed: int) -> Iterator[Checkpoint]:
        """Agents to go on from are the first checkpoint."""
        from cellwright.learn import dqn

        if self.agents:
            yield Checkpoint(self.agents, 0, 0.0, 0.0)
        process = self._view.process(self._settings, self._instances(), seed)
        for checkpoint in dqn.learn(process, self._settings, self.budget, seed, self.agents):
            assert isinstance(checkpoint.network, Agents)
            yield replace(checkpoint, network=self._deployed(checkpoint.network))

    def _instances(self) -> int:
        """Their episodes end in waves, and the schedules of exploration and learning rate move only then."""
        instances: int = self._settings.instances
        if self.budget.episodes and self.budget.episodes < SMALL_BUDGET:
            return min(instances, max(self.budget.episodes // LEAST_WAVES, 1))
        return instances

    def _deployed(self, agents: Agents) -> Agents:
        return replace(agents, layout=self._view.layout, unguarded=self._settings.penalties)


@cache
def _with_view(settings: type[FileModel]) -> type[FileModel]:
    return create_model("Settings", __base__=(DqnSettings, settings))


def _validated(model: type[FileModel], settings: Mapping[str, Any]) -> Any:
    try:
        return model.model_validate(settings)
    except InputError as error:
        raise InputError.of(problem.under(("settings",)) for problem in error.problems) from None


def _inherited(earlier: Policy) -> dict[str, Any]:
    if not isinstance(recorded := earlier.training.get("settings", {}), Mapping):
        message = "the policy to go on from has damaged settings"
        raise InputError(message, "Give a whole file from `cellwright train`", value=recorded)
    return {**recorded, "exploration_start": EXPLORATION_GOING_ON}


def _earlier(subject: Check, start: PolicyArgument | None) -> Policy | None:
    if start is None:
        return None
    if not isinstance(controllers.resolve(subject, start).controller, Agents) or callable(start):
        raise InputError(f"{NAME} can go on only from a policy of its own", "Leave --from out", value=start)
    return start if isinstance(start, Policy) else controllers.load_policy(start)
