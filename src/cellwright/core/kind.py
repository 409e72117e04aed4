"""What a kind of cell supplies. Everything outside its folder works through this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TextIO

from cellwright.core.cell import Cell
from cellwright.core.fitting import FitRequest, Fitted
from cellwright.core.outcome import Horizon, Outcome
from cellwright.core.process import BuiltIn, Controller, Features, Process
from cellwright.core.sections import Section
from cellwright.core.view import View

RANDOM = "random"  # a built-in controller of every kind
GENERAL = "general"  # the built-in name of a kind's pretrained policy


@dataclass(frozen=True)
class Metric:
    key: str  # in JSON
    label: str
    unit: str
    higher_is_better: bool
    bound_key: str
    bound_label: str

    @property
    def heading(self) -> str:
        return f"{self.label} ({self.unit})"

    @property
    def sign(self) -> float:
        return 1.0 if self.higher_is_better else -1.0


@dataclass(frozen=True)
class Fact:
    """Something to tell about a cell or a result, for programs and for people."""

    key: str
    value: Any
    label: str
    text: str
    note: str = ""  # in small print


class RunCounts(NamedTuple):
    first: int  # enough for a first interval
    most: int  # that are worth the wait
    is_slow: bool = False  # others are compared with it on its few runs


class Simulator(Protocol):
    """Run number n of a seed meets the same chance events under every controller."""

    @property
    def features(self) -> Features: ...

    def compile(self) -> None:
        """Do now whatever the first run would have to wait for."""

    def process(self, instances: int, seed: int) -> Process: ...

    def simulate(
        self,
        controller: Controller,
        runs: range,
        seed: int,
        horizon: Horizon,
        report: Callable[[float], None] = ...,
    ) -> Outcome: ...

    def write_trace(
        self, controller: Controller, runs: range, seed: int, horizon: Horizon, file: TextIO
    ) -> None: ...

    def sections(self, controller: Controller, seed: int, horizon: Horizon) -> list[Section]:
        """The part of the report that shows single runs."""

    def findings(self, controller: Controller, seed: int, horizon: Horizon) -> list[Fact]:
        """What is worth knowing about a delivered policy, but too slow to find for every evaluation."""


class Bench(Protocol):
    """One cell, ready to be examined. Only `simulator` may load a compiler."""

    @property
    def cell(self) -> Cell: ...

    @property
    def bound(self) -> float:
        """The value of the metric that no controller can beat."""

    @property
    def baselines(self) -> Mapping[str, str]:
        """The built-in controllers that suit it, each with a description. The first of equals wins."""

    def built_in(self, name: str) -> BuiltIn:
        """One of those, or `random`, complete with any plan."""

    def check_plan(self, controller: BuiltIn) -> None:
        """Raises `InputError` if a plan that was made for another cell does not suit this one."""

    def bound_of(self, outcome: Outcome) -> float:
        """The bound for these very runs, where their luck moves it."""

    def replaying(self, log: Path) -> "Bench":
        """The same cell, whose runs are those of a timing log."""

    @property
    def bottleneck(self) -> str:
        """What sets the bound, in plain words."""

    @property
    def is_random(self) -> bool:
        """Whether runs under one deterministic controller can differ."""

    @property
    def is_solved(self) -> bool:
        """Whether the first baseline is proven to be the best controller, so that training is pointless."""

    @property
    def simulator(self) -> Simulator: ...

    def horizon(
        self, warmup: float | None = None, duration: float | None = None, effort: float = 1.0
    ) -> Horizon:
        """Fills in what is not given. `effort` scales the defaults."""

    def run_counts(self, controller: Controller, horizon: Horizon) -> RunCounts:
        """No runs at all for a baseline that is too slow to try unasked."""

    def least_runs(self, horizon: Horizon) -> int:
        """How many it takes to meet the cell's rare events."""

    def facts(self) -> list[Fact]: ...

    def overview(self) -> Section: ...

    def health(self, outcome: Outcome) -> list[Fact]:
        """What the runs showed beside the metric."""

    def variations(self) -> Mapping[str, Cell]:
        """Changed copies of the cell to stress a controller with, by what was changed."""

    def what_ifs(self) -> Mapping[str, Cell]:
        """Improved copies of the cell, by what was improved."""

    def changed(self, changes: list[object]) -> Cell:
        """After changes in the kind's own language. A problem's path starts with the number of the change
        at fault, and is empty if they are sound but give a cell that cannot run."""

    def assumptions(self) -> list[str]: ...


@dataclass(frozen=True)
class Kind:
    schema: type[Cell]
    bench: Callable[[Any], Bench]  # takes an instance of the schema
    metric: Metric
    examples: Path  # a folder of cell files, each opening with a one-line comment
    fit: Callable[[FitRequest], Fitted] | None = None  # estimates a cell's times from a log
    general: Path | None = None  # a policy file that suits every cell of the kind
    local_view: Callable[[Any], View] | None = None  # of a bench, for `dqn`; may raise `InputError`
