"""How close a delivered policy comes to the best that is possible."""

from typing import TYPE_CHECKING

import numpy as np

from cellwright.assembly import planning
from cellwright.assembly.run_length import ONE_PRODUCT
from cellwright.core.batches import in_parallel, split
from cellwright.core.kind import Fact
from cellwright.core.outcome import Horizon
from cellwright.core.process import Controller
from cellwright.core.statistics import ratio

if TYPE_CHECKING:
    from cellwright.assembly.simulator import AssemblySimulator

HINDSIGHT_RUNS = ((25, 32), (60, 16), (150, 8))  # up to this many tasks, this many runs
HINDSIGHT_EFFORT = 0.3


def findings(
    simulator: "AssemblySimulator", bound: float, controller: Controller, seed: int, horizon: Horizon
) -> list[Fact]:
    if simulator.people.is_random:
        return _regret(simulator, controller, seed) if horizon == ONE_PRODUCT else []
    gap = max(float(simulator.simulate(controller, range(1), seed, horizon).values[0]) / bound - 1, 0.0)
    is_optimal = gap < 1e-9
    text, note = ("none", "it is proven optimal") if is_optimal else (f"{gap:.2%}", "at most")
    facts = [Fact("gap", 0.0 if is_optimal else gap, "Gap to the optimum", text, note)]
    if (work := simulator.work).products_at_once == 1:
        steps = simulator.steps(controller, simulator.source(range(1), seed, 1))[0]
        ways = [work.ways[step.way] for step in steps]
        schedule = [
            {
                "task": work.tasks[way.task].name,
                "by": way.by,
                "speed": way.speed or None,
                "start_s": step.start,
                "end_s": step.end,
            }
            for step, way in zip(steps, ways, strict=True)
        ]
        facts.append(Fact("schedule", schedule, "Schedule", ""))
    return facts


def _regret(simulator: "AssemblySimulator", controller: Controller, seed: int) -> list[Fact]:
    people = simulator.people
    runs = range(next((runs for most, runs in HINDSIGHT_RUNS if len(people.work.tasks) <= most), 0))
    if not runs or people.work.products_at_once > 1:
        return []
    totals = simulator.source(runs, seed, 1).totals(people)[:, 0]
    plans = in_parallel(
        lambda run, tell: planning.hindsight(people, totals[run.start], HINDSIGHT_EFFORT),
        split(runs, 1),
        lambda share: None,
    )
    best = np.array([plan.bound for plan in plans])
    regret = ratio(simulator.simulate(controller, runs, seed, ONE_PRODUCT).values - best, best)
    assert regret is not None
    proven = sum(plan.bound == plan.seconds for plan in plans)
    text = f"{regret.mean:.1%} ± {regret.margin:.1%}"
    note = f"{'at most, ' * (proven < len(runs))}on {len(runs)} runs"
    value = {"regret": regret.to_dict(), "runs": len(runs), "proven": proven}
    return [Fact("hindsight", value, "Above the optimum in hindsight", text, note)]
