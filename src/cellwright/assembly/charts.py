"""The part of the report that shows how a station runs."""

from typing import TYPE_CHECKING

import numpy as np

from cellwright.assembly.bound import LowerBound
from cellwright.assembly.reporting import adaptation, precedence, schedules, time_use
from cellwright.assembly.reporting.cast import Operator, cast
from cellwright.assembly.run_length import cycle_times, products_begun
from cellwright.assembly.script import Script
from cellwright.assembly.trace import Step
from cellwright.core.outcome import CYCLES, Horizon
from cellwright.core.process import Controller, Floats
from cellwright.core.sections import Block, Histogram, Section, Text
from cellwright.core.wording import counted

if TYPE_CHECKING:
    from cellwright.assembly.simulator import AssemblySimulator

STEPS = 30_000  # in each sample of runs, about
FEWEST_RUNS, MOST_RUNS, SLOW_RUNS = 32, 200, 6
CYCLES_COUNTED = 2_000  # for the histogram, which needs no steps
FEW_TASKS = 20  # with overlap, a Gantt chart has room for two cycles of these


def sections(
    simulator: "AssemblySimulator", controller: Controller, seed: int, horizon: Horizon
) -> list[Section]:
    return _Charts(simulator, controller, seed, horizon).sections()


class _Charts:
    def __init__(
        self, simulator: "AssemblySimulator", controller: Controller, seed: int, horizon: Horizon
    ) -> None:
        self.simulator, self.controller, self.seed, self.horizon = simulator, controller, seed, horizon
        self.people = simulator.people
        self.work = self.people.work
        self.measured = range(int(horizon.warmup), int(horizon.end))
        self.products = products_begun(self.work, horizon)
        self.counts = simulator.run_counts(controller, horizon)
        affordable = min(max(STEPS // (self.products * len(self.work.tasks)), FEWEST_RUNS), MOST_RUNS)
        self.runs = range(min(max(self.counts.first, 1), SLOW_RUNS) if self.counts.is_slow else affordable)

    def sections(self) -> list[Section]:
        runs = self.runs if self.people.is_random else range(1)
        sample = self._steps(self.simulator.source(runs, self.seed, self.products))
        operators = cast(self.people)
        found = [self._time_use(sample), self._schedules(operators)]
        if len(operators) > 1:
            found.append(self._adaptation(operators))
        return [*found, self._precedence(sample)]

    def _steps(self, script: Script) -> list[list[Step]]:
        return self.simulator.steps(self.controller, script)

    def _time_use(self, sample: list[list[Step]]) -> Section:
        blocks: list[Block] = [time_use.shares(self.work, sample, self.measured)]
        cycles = self._cycles(sample).ravel()
        if np.ptp(cycles) > 1e-6 * cycles.max():
            takt, mean, high = self.work.cell.takt, float(cycles.mean()), float(np.quantile(cycles, 0.95))
            text = (
                f"The spread of cycle times, in a sample of {counted(len(cycles), 'cycle')}. "
                "Its figures can differ a little from the main result's."
            )
            marks = (f"Mean: {mean:,.1f} s", mean), (f"95th percentile: {high:,.1f} s", high)
            limit = (f"Takt: {takt:g} s", takt) if takt else None
            chart = Histogram("Cycle time, s", "Share of cycles", tuple(cycles.tolist()), marks, limit)
            blocks += [Text(text), chart]
        return Section("Where the time goes", tuple(blocks))

    def _cycles(self, sample: list[list[Step]]) -> Floats:
        runs = min(CYCLES_COUNTED // len(self.measured), 4 * self.counts.first)
        if self.counts.is_slow or not self.people.is_random or runs <= len(sample):
            ends = [time_use.finishes(steps, self.measured.stop) for steps in sample]
            return cycle_times(np.array(ends)[:, 1:], self.work.products_at_once)[:, self.measured.start :]
        return self.simulator.simulate(self.controller, range(runs), self.seed, self.horizon).tallies[CYCLES]

    def _schedules(self, operators: list[Operator]) -> Section:
        script = Script.joined([operator.steady(self.people, self.products) for operator in operators])
        overlaps = self.work.products_at_once > 1
        shown = self.measured[-2 if overlaps and len(self.work.tasks) <= FEW_TASKS else -1 :]
        chart = schedules.gantt(self.work, dict(zip(operators, self._steps(script), strict=True)), shown)
        what = "One product"
        if overlaps:
            what = f"{counted(len(shown), 'cycle')} late in a shift, with the products numbered"
        elif shown.start:
            what = f"Product {shown.stop} of a shift"
        text = what + (", without luck or rework." if self.people.is_random else ".")
        if len(operators) > 1:
            text += " The controller is not told whom it works with. The charts share one time scale."
        title = "The work, operator by operator" if len(operators) > 1 else "The schedule"
        return Section(title, (Text(f"{text} Point at a task to see its details."), chart))

    def _adaptation(self, operators: list[Operator]) -> Section:
        title, records = "What is done differently", {}
        if len(self.runs) < SLOW_RUNS:
            return Section(
                title, (Text("This controller is too slow for the runs that tell habits from chance."),)
            )
        for operator in operators:
            runs = self._steps(operator.drawn(self.people, self.runs, self.seed, self.products))
            records[operator] = adaptation.record(self.work, runs, self.measured)
        return Section(title, tuple(adaptation.blocks(self.work, records)))

    def _precedence(self, sample: list[list[Step]]) -> Section:
        ways = adaptation.record(self.work, sample, self.measured).ways
        uses = np.bincount(ways.ravel(), minlength=len(self.work.ways))
        graph = precedence.observed(self.work, uses.tolist(), LowerBound(self.people).critical_path)
        return Section("Who does what", (graph,))
