"""A batch of runs: the bridge between Python and the kernel."""

from collections.abc import Callable

import numpy as np

from cellwright.core.errors import InputError
from cellwright.core.process import Decisions, Features, Floats, Ints, Status
from cellwright.gantry.kernel import entry
from cellwright.gantry.kernel.context_features import STAGES_SHAPE
from cellwright.gantry.kernel.driver import Driver
from cellwright.gantry.kernel.feature_names import CONTEXT_FEATURES, MAX_STATION_ROWS, ROW_FEATURES
from cellwright.gantry.kernel.records import GO_TO, LOG_ENTRY, NONE, RUN, Progress, Records
from cellwright.gantry.kernel.rules import Rule
from cellwright.policy import compiled
from cellwright.policy.network import LAYERS, Network, Weights

FEATURES = Features(CONTEXT_FEATURES, ROW_FEATURES)
LOG_CHUNK = 4096
EVENTS_PER_CALL = 2_000_000  # Python regains control this often, so Ctrl-C is heard
LEAST_EVENTS = 10_000  # for each run
_NO_WEIGHTS = {name: np.zeros((0, 0)) for name in LAYERS} | {f"{name}_bias": np.zeros(0) for name in LAYERS}
_NO_VALUE = {name: _NO_WEIGHTS[name] for name in ("value", "value_bias")}  # only learners need it


class Runs:
    """All are of the first of `lines`, unless their records say otherwise when they begin."""

    def __init__(self, lines: Records, count: int, seed: int, *, logged: bool = False) -> None:
        self.lines, self._seed = lines, seed
        self.records = np.zeros(count, RUN)
        self.everyone = np.arange(count)
        self.rows = GO_TO + min(int(lines["gantries"]["served_count"].max()), MAX_STATION_ROWS)
        self.progress, self.clock = self.records["progress"], self.records["known"]["now"]
        self._asking, self._logged = self.records["asking"], self.records["logged"]
        self._log = np.zeros((count, LOG_CHUNK if logged else 0), LOG_ENTRY)
        self._chunks: list[list[Records]] = [[] for _ in range(count)]
        self._context = np.zeros((count, len(CONTEXT_FEATURES)), np.float32)
        self._rows = np.zeros((count, self.rows, len(ROW_FEATURES)), np.float32)
        self._keys = np.zeros((count, self.rows), np.int64)
        self._mask = np.zeros((count, self.rows), bool)
        self._offered = np.full((count, self.rows), NONE)  # by run: the action of each allowed row
        self._stages = np.zeros(STAGES_SHAPE, np.float32)
        self._driver = self._driver_of(_NO_WEIGHTS)
        self.on_pause: Callable[[], None] = lambda: None

    def _driver_of(self, weights: Weights) -> Driver:
        keys, mask = np.zeros(self.rows, np.int64), np.zeros(self.rows, bool)
        return Driver(compiled.machine(weights, self.rows), self._stages, keys, mask)

    def drive(self, network: Network) -> None:
        """Run all to their ends under a network."""
        self._driver = self._driver_of({**network.weights_for(FEATURES), **_NO_VALUE})
        self.advance(self.everyone, Rule.NETWORK)
        if (self.progress != Progress.FINISHED.value).any():
            raise InputError("the policy's scores are not numbers", "Train it again")

    def begin(self, which: Ints, numbers: Ints, warmup: float, end: float) -> None:
        """Start from the empty line. The seed and a run's number fix all that it draws."""
        entry.begin(self.lines, self.records, which, self._seed, numbers, warmup, end)

    def advance(self, which: Ints, rule: Rule = Rule.ASK, answers: Ints | None = None) -> None:
        """Run each to its next decision or its end."""
        while len(which):
            answers = np.full(len(which), NONE) if answers is None else answers
            budget = max(EVENTS_PER_CALL // len(which), LEAST_EVENTS)
            entry.advance(
                self.lines, self.records, self._log, which, rule.value, answers, budget, self._driver
            )
            which, answers = which[self.progress[which] == Progress.PAUSED.value], None
            if len(which):
                self.on_pause()
            if self._log.size:
                for run in np.flatnonzero(self._logged == LOG_CHUNK):
                    self._chunks[run].append(self._log[run].copy())
                    self._logged[run] = 0

    def decisions(self, which: Ints) -> Decisions:
        count = len(which)
        shown = (self._context[:count], self._rows[:count], self._keys[:count], self._mask[:count])
        reward: Floats = np.empty(count)
        entry.describe(self.lines, self.records, which, self._stages, *shown, reward)
        self._offered[which] = np.where(self._mask[:count], self._keys[:count], NONE)
        status = np.full(count, Status.RUNNING.value)
        return Decisions(which, self._asking[which], self.clock[which], *shown, reward, status)

    def advice(self, which: Ints, rule: Rule) -> Ints:
        """The action that a rule would take in each run's latest decision."""
        actions = np.empty(len(which), np.int64)
        entry.advise(self.lines, self.records, which, rule.value, actions)
        return actions

    def answer(self, which: Ints, choices: Ints) -> None:
        """Take a row of each run's latest decision. The kernel trusts its orders: the mask holds here."""
        actions = self._offered[which, choices]
        if actions.shape != which.shape or actions.min() == NONE:
            raise ValueError("the controller must choose, for each decision, one row that its mask allows")
        self.advance(which, answers=actions)

    def log(self, run: int) -> Records:
        """Every event of a run so far."""
        return np.concatenate([*self._chunks[run], self._log[run, : self._logged[run]]], dtype=LOG_ENTRY)
