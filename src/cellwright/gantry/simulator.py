"""Simulates many runs of a line under a controller, on all cores."""

import math
import threading
from collections.abc import Callable
from typing import TextIO

import numpy as np

from cellwright.core.batches import in_parallel, split
from cellwright.core.kind import Fact
from cellwright.core.outcome import Horizon, Outcome
from cellwright.core.process import BuiltIn, Controller, OwnFunction
from cellwright.core.sections import Section
from cellwright.gantry import own_rule
from cellwright.gantry.kernel.records import Progress
from cellwright.gantry.kernel.rules import Rule
from cellwright.gantry.layout import Layout
from cellwright.gantry.packing import pack
from cellwright.gantry.paper.runs import PaperRuns
from cellwright.gantry.paper.settings import PaperSettings
from cellwright.gantry.process import GantryProcess
from cellwright.gantry.runs import FEATURES, Runs
from cellwright.gantry.trace import TraceRow, TraceWriter, trace_rows
from cellwright.policy.agents import Agents
from cellwright.policy.network import Network

# Batches do not depend on the number of cores, so neither do results.
KERNEL_BATCH = 1, 32  # the fewest and the most runs
CHOOSER_BATCH = 128, 256  # in smaller ones, threads only queue for the interpreter
TRACED_BATCH = 16  # their logs are held in memory
DECISIONS_BETWEEN_REPORTS = 64


class GantrySimulator:
    features = FEATURES

    def __init__(self, layout: Layout, cycle: float) -> None:
        self.layout = layout
        self.lines = pack(layout, cycle)

    def compile(self) -> None:
        self.process(1, 0).ready()

    def process(self, instances: int, seed: int) -> GantryProcess:
        return GantryProcess(self.lines, instances, seed)

    def simulate(
        self,
        controller: Controller,
        runs: range,
        seed: int,
        horizon: Horizon,
        report: Callable[[float], None] = lambda share: None,
    ) -> Outcome:
        smallest, largest = KERNEL_BATCH if isinstance(controller, BuiltIn | Network) else CHOOSER_BATCH
        batches = split(runs, min(max(math.ceil(len(runs) / 2), smallest), largest))
        own = threading.local()  # a thread keeps its records: fresh memory costs as much as a short run

        def play(batch: range, tell: Callable[[float], None]) -> Outcome:
            if getattr(own, "count", 0) != len(batch):
                own.count, own.runs = len(batch), self._runs_for(controller, len(batch), seed)
            outcome = _outcome(self._play(own.runs, controller, batch, horizon, tell), horizon)
            return own.runs.with_deadlocks(outcome, controller) if isinstance(controller, Agents) else outcome

        return Outcome.joined(in_parallel(play, batches, report, not isinstance(controller, OwnFunction)))

    def write_trace(
        self, controller: Controller, runs: range, seed: int, horizon: Horizon, file: TextIO
    ) -> None:
        writer = TraceWriter(file)
        for batch in split(runs, TRACED_BATCH):
            played = self._play(
                self._runs_for(controller, len(batch), seed, True), controller, batch, horizon
            )
            for index, run in enumerate(batch):
                writer.write(run, trace_rows(self.layout, played.log(index)))

    def trace(self, controller: Controller, run: int, seed: int, horizon: Horizon) -> list[TraceRow]:
        played = self._play(
            self._runs_for(controller, 1, seed, True), controller, range(run, run + 1), horizon
        )
        return list(trace_rows(self.layout, played.log(0)))

    def sections(self, controller: Controller, seed: int, horizon: Horizon) -> list[Section]:
        from cellwright.gantry import charts

        return charts.sections(self.layout, self.trace(controller, 0, seed, horizon), horizon)

    def findings(self, controller: Controller, seed: int, horizon: Horizon) -> list[Fact]:
        return []

    def _runs_for(self, controller: Controller, count: int, seed: int, logged: bool = False) -> Runs:
        if isinstance(controller, Agents):
            settings = PaperSettings(penalties=controller.unguarded)
            return PaperRuns(self.lines, count, seed, settings, logged=logged)
        return Runs(self.lines, count, seed, logged=logged)

    def _play(
        self,
        runs: Runs,
        controller: Controller,
        numbers: range,
        horizon: Horizon,
        tell: Callable[[float], None] = lambda share: None,
    ) -> Runs:
        runs.on_pause = lambda: tell(float(runs.clock.mean() / horizon.end))
        runs.begin(runs.everyone, np.array(numbers), horizon.warmup, horizon.end)
        runs.on_pause()
        if isinstance(controller, BuiltIn):
            runs.advance(runs.everyone, Rule[controller.name.upper()])
        elif isinstance(controller, Network):
            runs.drive(controller)
        else:
            runs.advance(runs.everyone)
            answered = 0
            while len(asking := np.flatnonzero(runs.progress == Progress.ASKING.value)):
                decisions = runs.decisions(asking)
                if isinstance(controller, OwnFunction):
                    choices = own_rule.choose(controller, self.layout, self.lines[0], runs.records, decisions)
                else:
                    choices = controller.choose(decisions, FEATURES)
                runs.answer(asking, choices)
                answered += 1
                if answered % DECISIONS_BETWEEN_REPORTS == 0:
                    runs.on_pause()
        runs.on_pause()
        return runs


def _outcome(runs: Runs, horizon: Horizon) -> Outcome:
    counts = ("decisions", "fallbacks", "stalled", "counted", "scrapped", "part_seconds")
    tallies = {name: runs.records[name].astype(float) for name in counts}
    tallies["work_in_progress"] = runs.records["part_seconds"] / horizon.duration
    return Outcome(tallies["counted"] * 3600.0 / horizon.duration, tallies)
