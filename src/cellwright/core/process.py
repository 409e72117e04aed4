"""A cell as learners and controllers meet it: many instances that stop at decisions."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from cellwright.core.own_code import fault_in

Floats: TypeAlias = NDArray[np.floating]
Ints: TypeAlias = NDArray[np.integer]
Bools: TypeAlias = NDArray[np.bool_]

NO_KEY = -1


class Status(IntEnum):
    RUNNING = 0
    TERMINATED = 1  # the episode is over, and nothing more can be earned
    TRUNCATED = 2  # it was cut short; the state shown could have gone on
    LOST = 3  # the instance failed; nothing shown can be trusted


class Objective(Enum):
    RATE = "reward per second, in the long run"
    TOTAL = "an episode's total reward"
    DISCOUNTED = "reward that fades by a factor of e in each time scale"


@dataclass(frozen=True)
class Features:
    """The names of the columns that a decision shows.

    One with a colon, such as `left:seal`, is about a thing in the cell, and would be zero without that thing.
    """

    context: tuple[str, ...]
    row: tuple[str, ...]


class Hints(NamedTuple):
    """What has been found to suit a kind of cell, for learners that can use it."""

    passes: int = 1  # how often a decision is worth learning from: more where there is much to learn by heart
    curiosity: float = 1.0  # a factor on exploring: more where a habit that is second best is easily formed
    foresight: float = 1.5  # time scales over which an action is judged by events rather than by a value
    optimiser: Literal["adam", "muon"] = "adam"


@dataclass(frozen=True)
class Declaration:
    instances: int
    agents: int  # in each instance
    rows: int
    features: Features
    objective: Objective
    time_scale: float  # seconds: one part's cycle, or one episode's length
    is_deterministic: bool = False  # the same choices always have the same outcomes
    hints: Hints = field(default_factory=Hints)


@dataclass(frozen=True)
class Decisions:
    """N waiting decisions, at most one from each instance. The arrays may be reused after `act`."""

    instance: Ints  # [N]
    agent: Ints  # [N]
    clock: Floats  # [N] seconds since the episode began
    context: Floats  # [N, context features]
    rows: Floats  # [N, rows, row features]
    keys: Ints  # [N, rows] the action that each row stands for; NO_KEY pads
    mask: Bools  # [N, rows] which rows may be chosen
    reward: Floats  # [N] the agent's, summed since the episode began
    status: Ints  # [N]
    state: Ints | None = None  # [N] equal for equal states, where states are discrete
    advice: Ints | None = None  # [N] the action that a sound rule would take, for a learner to start from


class Process(Protocol):
    """Every decision is answered. The answer to one that is not RUNNING only lets a new episode begin."""

    @property
    def declaration(self) -> Declaration: ...

    def ready(self) -> Decisions:
        """The decisions that have come up since the last call. Blocks until there is one."""

    def act(self, instances: Ints, choices: Ints) -> None:
        """Answer each instance with the index of a row."""


@runtime_checkable
class Chooser(Protocol):
    """A controller that reads decisions. Evaluation may call it from several threads at once."""

    def choose(self, decisions: Decisions, features: Features) -> Ints:
        """The index of an allowed row for each decision."""


@dataclass(frozen=True)
class BuiltIn:
    """A controller that lives with its kind of cell and reads the known state."""

    name: str
    plan: tuple[tuple[str | int, ...], ...] = ()  # steps that it keeps to, in its kind's own words


@dataclass(frozen=True)
class OwnFunction:
    """A user's Python function. Its kind of cell says what it is shown and what it may answer."""

    name: str
    function: Callable[[Any], Any]

    def ask(self, situation: object) -> object:
        try:
            return self.function(situation)
        except Exception as error:
            raise fault_in(f"the function {self.name}", error) from error


Controller: TypeAlias = BuiltIn | Chooser | OwnFunction
