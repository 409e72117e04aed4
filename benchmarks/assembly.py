"""Assembly stations against their baselines: python benchmarks/assembly.py DATA [PART ...]

DATA is a folder of public data, which docs/benchmarks.md describes.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

import cellwright
from cellwright.assembly import planning
from cellwright.assembly.script import first_attempts, steady
from cellwright.core.process import BuiltIn

COLUMNS = {
    "name": "Task id",
    "operator": "Human time",
    "robot": "Robot time",
    "operator+robot": "Collaboration time",
    "after": "Predecessors",
}
WORKERS = [
    {"name": "operator", "type": "human", "pace_spread": 0.3, "task_spread": 0.25},
    {"name": "robot", "type": "robot"},
]


def seconds_a_decision(cell: Any, network: Any) -> float:
    """One station alone, as when it is being driven: events, estimate, features and network."""
    process = cellwright.check(cell).bench.simulator.process(1, 0)
    began, count = time.perf_counter(), 0
    for _ in range(5000):
        decisions = process.ready()
        process.act(decisions.instance, network.choose(decisions, process.declaration.features))
        count += not decisions.status[0]
    return (time.perf_counter() - began) / count


def replanned(cell: Path, log: Path) -> tuple[float, float]:
    """The mean cycle time, and the seconds that one new plan takes. Runs go one at a time."""
    bench, times, replan = cellwright.check(cell).bench.replaying(log), [], planning.replan

    def timed(*arguments: Any) -> Any:
        began = time.perf_counter()
        plan = replan(*arguments)
        times.append(time.perf_counter() - began)
        return plan

    with patch.object(planning, "replan", timed):
        runs = range(bench.run_counts(BuiltIn("replan"), bench.horizon()).first)
        played = bench.simulator.steps(BuiltIn("replan"), bench.source(runs, 0, 1))
    return float(np.mean([max(step.end for step in steps) for steps in played])), float(np.mean(times))


def cobot(data: Path, seconds: float, seed: int) -> None:
    print("Regret in %: learned, replan, balance, fixed; the reference's replan and fixed; microseconds")
    rows = []
    for name, known in json.loads((data / "cobot/reference.json").read_text(encoding="utf-8")).items():
        cell, log = data / f"cobot/{name}.yaml", data / f"cobot/{name}.log.csv"
        policy = cellwright.train(cell, time=seconds, seed=seed).policy
        bench = cellwright.check(cell).bench.replaying(log)
        script = bench.source(range(bench.run_counts(policy.controller, bench.horizon()).first), 0, 1)
        learned, balance, fixed = (
            np.mean([max(step.end for step in steps) for steps in bench.simulator.steps(controller, script)])
            for controller in (policy.controller, BuiltIn("balance"), BuiltIn("fixed"))
        )
        replan, slow = replanned(cell, log)
        cycles = np.array([learned, replan, balance, fixed, known["replanning"], known["fixed_plan"]])
        quick = seconds_a_decision(cell, policy.controller)
        rows.append([*(100 * (cycles / known["hindsight"] - 1)), 1e6 * quick, 1e6 * slow])
        print(name, *(f"{value:.2f}" for value in rows[-1]), flush=True)
    print("mean", *(f"{value:.2f}" for value in np.mean(rows, axis=0)))


def optima(data: Path, seconds: float, seed: int) -> None:
    shops = json.loads((data / "job-shops.json").read_text(encoding="utf-8"))
    cases = [(shop["name"], shop["cell"], shop["published_optimum"]) for shop in shops]
    for name, known in json.loads((data / "cobot/reference.json").read_text(encoding="utf-8")).items():
        cell = cellwright.load(data / f"cobot/{name}.yaml").model_dump(mode="json")
        cell["workers"][0] |= {"pace_spread": 0, "task_spread": 0}
        cases.append((name, cell, known["optimum_without_spread"]))
    for name, cell, optimum in cases:
        began, result = time.perf_counter(), cellwright.optimize(cell, time=seconds, seed=seed)
        took = time.perf_counter() - began
        print(f"{name}: {result.estimate} against {optimum}, gap {result.gap}, {took:.1f} s")


def thesis(data: Path, seconds: float, seed: int) -> None:
    """Each line is an operator, from the first profile through the second to the third."""
    with TemporaryDirectory() as folder:
        cell = cellwright.load(cellwright.example("thesis-station", folder))
    bench, network = (
        cellwright.check(cell).bench,
        cellwright.train(cell, time=seconds, seed=seed).policy.controller,
    )

    pure_times = bench.people.nominal * bench.people.factors[:3]
    for place in np.linspace(0, 2, 21):
        own = np.array([np.interp(place, range(3), times) for times in pure_times.T])
        script = steady(bench.people, 1.0, 0)
        script.first[0, 0] = first_attempts(bench.people, own)
        steps = bench.simulator.steps(network, script)[0]
        best = [min(ways, key=script.first[0, 0].__getitem__) for ways in bench.work.ways_of]
        taken = [bench.work.ways[step.way] for step in steps[1:]]
        actions = " ".join(way.speed or ("box" if way.workers[1:] else "-") for way in taken)
        right = sum(step.way in best for step in steps[1:])
        lost = steps[-1].end - script.first[0, 0, best].sum()
        print(f"{place + 1:.1f}: {actions}; {right} of 5 are the best, {lost:.1f} s lost")


def large(data: Path, seconds: float, seed: int) -> None:
    table = {"file": data / "tables/cobot-100-tasks.csv", "columns": COLUMNS, "missing": -1}
    hundred = cellwright.load({"kind": "assembly", "workers": WORKERS, "tasks": table}).model_dump(
        mode="json"
    )
    copies = [
        task | {"name": f"{copy}{task['name']}", "after": [f"{copy}{name}" for name in task["after"]]}
        for copy in "abc"
        for task in hundred["tasks"]
    ]
    for cell in (hundred, hundred | {"tasks": copies}):
        optimized(f"{len(cell['tasks'])} tasks", cell, seconds, seed)


def gearbox(data: Path, seconds: float, seed: int) -> None:
    with TemporaryDirectory() as folder:
        optimized("gearbox", cellwright.example("gearbox", folder), seconds, seed)


def optimized(name: str, cell: Any, seconds: float, seed: int) -> None:
    with TemporaryDirectory() as folder:
        began, result = time.perf_counter(), cellwright.optimize(cell, folder, time=seconds, seed=seed)
    print(f"{name}: {result.policy.name} {result.estimate} in {time.perf_counter() - began:.0f} s")
    print(*(f"  less {other}: {result.lead_over(other)}" for other in result.candidates), sep="\n")
    print(f"  bound {result.lower_bound_s:.0f}, takt missed {result.takt_miss_chance}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (cobot, optima, thesis, large, gearbox)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(parts)}")
    parser.add_argument("--seconds", type=float, default=60, help="of training")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for part in given.parts or parts:
        parts[part](given.data, given.seconds, given.seed)
