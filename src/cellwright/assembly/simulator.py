"""Simulates many runs of a station under a controller, on all cores."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TextIO

import numpy as np

from cellwright.assembly import following, own_rule, planning, replanning
from cellwright.assembly.feature_names import features_of
from cellwright.assembly.kernel.rules import Rule
from cellwright.assembly.packing import pack
from cellwright.assembly.process import AssemblyProcess
from cellwright.assembly.run_length import cycle_times, products_begun
from cellwright.assembly.runs import Runs
from cellwright.assembly.script import Script
from cellwright.assembly.trace import Step, TraceWriter, steps_of
from cellwright.core.batches import in_parallel, split
from cellwright.core.kind import Fact, RunCounts
from cellwright.core.outcome import CYCLES, Horizon, Outcome
from cellwright.core.process import BuiltIn, Controller, Ints, OwnFunction
from cellwright.core.sections import Section

if TYPE_CHECKING:
    from cellwright.assembly.kind import AssemblyBench

BATCH_RUNS, BATCH_TIMES = 256, 2_000_000  # at most. They do not depend on the cores, so neither do results
DECISIONS_BETWEEN_REPORTS = 64


class AssemblySimulator:
    def __init__(self, bench: "AssemblyBench") -> None:
        self._bench, self.people, self.work, self.source = bench, bench.people, bench.work, bench.source
        self.features = features_of(bench.people)
        self.station = pack(bench.people, bench.typical_cycle)

    def compile(self) -> None:
        self.process(1, 0).ready()

    def process(self, instances: int, seed: int) -> AssemblyProcess:
        return AssemblyProcess(self.people, self.station, instances, seed)

    def run_counts(self, controller: Controller, horizon: Horizon) -> RunCounts:
        return self._bench.run_counts(controller, horizon)

    def simulate(
        self,
        controller: Controller,
        runs: range,
        seed: int,
        horizon: Horizon,
        report: Callable[[float], None] = lambda share: None,
    ) -> Outcome:
        counted, at_once = range(int(horizon.warmup), int(horizon.end)), self.work.products_at_once

        def play(batch: range, tell: Callable[[float], None]) -> Outcome:
            script = self._script(batch, seed, horizon)
            played = self._play(Runs(self.station, script, counted), controller, _dice(batch, seed), tell)
            finished = played.hidden.finished[:, : counted.stop]
            cycles, recent = (cycle_times(finished, span)[:, counted.start :] for span in (1, at_once))
            tallies = {name: played.records[name].astype(float) for name in ("decisions", "fallbacks")}
            tallies["bound"] = self._bench.bounds(script, counted, tell)
            return Outcome(
                cycles.mean(axis=1), {CYCLES: recent, "busy": played.hidden.worked / len(counted)} | tallies
            )

        batches = self._batches(controller, runs, horizon)
        return Outcome.joined(in_parallel(play, batches, report, not isinstance(controller, OwnFunction)))

    def steps(self, controller: Controller, script: Script, dice: Ints | None = None) -> list[list[Step]]:
        """Each run, until a product would be begun that the script lacks."""
        counted = range(script.first.shape[1] - self.work.products_at_once + 1)
        dice = np.arange(len(script)) if dice is None else dice
        played = self._play(Runs(self.station, script, counted, logged=True), controller, dice)
        return [steps_of(played.log(run)) for run in range(len(script))]

    def write_trace(
        self, controller: Controller, runs: range, seed: int, horizon: Horizon, file: TextIO
    ) -> None:
        writer = TraceWriter(file, self.work, products_begun(self.work, horizon))
        for batch in self._batches(controller, runs, horizon):
            played = self.steps(controller, self._script(batch, seed, horizon), _dice(batch, seed))
            for run, steps in zip(batch, played, strict=True):
                writer.write(run, steps)

    def sections(self, controller: Controller, seed: int, horizon: Horizon) -> list[Section]:
        from cellwright.assembly import charts

        return charts.sections(self, controller, seed, horizon)

    def findings(self, controller: Controller, seed: int, horizon: Horizon) -> list[Fact]:
        from cellwright.assembly.findings import findings

        return findings(self, self._bench.bound, controller, seed, horizon)

    def _script(self, runs: range, seed: int, horizon: Horizon) -> Script:
        return self.source(runs, seed, products_begun(self.work, horizon))

    def _batches(self, controller: Controller, runs: range, horizon: Horizon) -> list[range]:
        if self.run_counts(controller, horizon).is_slow:
            return split(runs, 1)
        most = min(BATCH_RUNS, BATCH_TIMES // (int(horizon.end) * len(self.work.ways)), -(len(runs) // -2))
        return split(runs, max(most, 1))

    def _play(
        self,
        runs: Runs,
        controller: Controller,
        dice: Ints,
        tell: Callable[[float], None] = lambda share: None,
    ) -> Runs:
        products, runs.records["state"] = runs.hidden.first.shape[1], dice

        def pause() -> None:
            tell(min(float(runs.known.floor.queue["product"].mean()) / products, 1.0))

        if controller == BuiltIn("replan"):
            first = planning.fixed_plan(self.people).entries if self.work.products_at_once == 1 else ()
            replanning.play(self.work, runs, list(first), pause)
        elif isinstance(controller, BuiltIn):
            if controller.name == following.FIXED:
                entries = following.by_number(
                    self.work, controller if controller.plan else self._bench.built_in(following.FIXED)
                )
                runs.follow(following.unrolled(entries, products)[None])
            while len(asking := runs.asking):
                runs.advance(asking, Rule[controller.name.upper()], DECISIONS_BETWEEN_REPORTS)
                pause()
        else:
            runs.advance(runs.everyone)
            answered = 0
            while len(asking := runs.asking):
                if isinstance(controller, OwnFunction):
                    runs.order(asking, own_rule.choose(controller, self.work, runs, asking))
                else:
                    runs.answer(
                        asking, controller.choose(runs.decisions(asking, self.features), self.features)
                    )
                if (answered := answered + 1) % DECISIONS_BETWEEN_REPORTS == 0:
                    pause()
        pause()
        return runs


def _dice(runs: range, seed: int) -> Ints:
    """Where the random rule's stream begins in each run."""
    return np.random.SeedSequence(seed).generate_state(1, np.uint64) + np.array(runs, np.uint64)
