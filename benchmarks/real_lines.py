"""The two realistic examples, and the cost of a decision on a long line: python benchmarks/real_lines.py"""

import argparse
import time
from tempfile import TemporaryDirectory
from typing import Any

import cellwright
from cellwright.core.outcome import Horizon
from cellwright.core.process import BuiltIn, Controller

GANTRIES, STEPS_EACH = 12, 4


def long_line() -> dict[str, Any]:
    """Model I's pairs of machines over and over: 100 stations, of which a gantry reaches at most 12."""
    steps = [f"p{number}" for number in range(GANTRIES * STEPS_EACH + 1)]
    machine = {"time": 20, "mtbf": 270, "mttr": 30}
    stations = [
        {"name": step + twin, "step": step, "position": 3 + 6 * number + offset, **machine}
        for number, step in enumerate(steps)
        for twin, offset in (("a", 0), ("b", 2.5))
    ]
    stations += [{"name": "In", "role": "input", "position": 0}]
    stations += [{"name": "Out", "role": "output", "position": 3 + 6 * len(steps)}]
    lows = ["In", *(f"{step}a" for step in steps[STEPS_EACH:-1:STEPS_EACH])]
    highs = [*(f"{step}b" for step in steps[STEPS_EACH:-1:STEPS_EACH]), "Out"]
    gantries = [
        {"name": f"g{number}", "grippers": 2, "speed": 2, "reach": reach}
        for number, reach in enumerate(zip(lows, highs, strict=True))
    ]
    line = {"stations": stations, "route": steps, "gantries": gantries}
    return {"kind": "gantry", "handling": {"pick": 4, "drop": 4}, "clearance": 1} | line


def nanoseconds_a_decision(cell: Any, controller: Controller, hours: float) -> float:
    simulator = cellwright.check(cell).bench.simulator
    simulator.compile()
    began = time.process_time()
    outcome = simulator.simulate(controller, range(128), 0, Horizon(0, hours * 3600))
    assert not outcome.tallies["stalled"].any()
    return 1e9 * (time.process_time() - began) / outcome.tallies["decisions"].sum()


def decision_costs(folder: str) -> None:
    model = cellwright.example("model-1", folder)
    network = cellwright.train(model, steps=1_000_000).policy.controller
    for name, controller, hours in (
        ("swap", BuiltIn("swap"), 5),
        ("pull", BuiltIn("pull"), 5),
        ("network", network, 1),
    ):
        short, long = (
            nanoseconds_a_decision(*case)
            for case in ((model, controller, 6 * hours), (long_line(), controller, hours))
        )
        print(
            f"{name}: {short:.0f} ns a decision on model I, {long:.0f} on the long line",
            flush=True,
        )


def examples(folder: str, seed: int) -> None:
    for name in ("crankshaft", "gear-housings"):
        cell, began = cellwright.example(name, folder), time.perf_counter()
        result = cellwright.optimize(cell, seed=seed)
        rule = result.candidates[result.best_rule]
        print(
            f"{name}: {time.perf_counter() - began:.0f} s; {result.policy.name} {result.estimate}, "
            f"{rule.policy} {rule.estimate}, "
            f"lead {result.lead_over(rule.policy).text(rule.estimate.mean)}"
            f", bound {result.upper_bound_per_hour:.2f}; {rule.method}"
        )
        longer = cellwright.evaluate(
            cell, rule.policy, runs=16, duration=100 * rule.duration_s, seed=seed + 1
        )
        print(f"  {rule.policy} over {longer.method}: {longer.estimate}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    with TemporaryDirectory() as folder:
        decision_costs(folder)
        examples(folder, parser.parse_args().seed)
