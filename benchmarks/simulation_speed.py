"""Simulated hours a second on model I under the swap rule: the SimPy twin against the kernel.

Run it on a quiet machine: python benchmarks/simulation_speed.py
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

from cellwright.core.documents import read_cell
from cellwright.core.outcome import Horizon
from cellwright.core.process import BuiltIn
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell

ROOT = Path(__file__).resolve().parents[1]
MODEL = ROOT / "src" / "cellwright" / "gantry" / "examples" / "model-1.yaml"
RULE = "swap"
RUN_HOURS = 2

Simulator = Callable[[int], float]  # from a number of runs to their mean parts an hour


def twin(cell: GantryCell) -> Simulator:
    sys.path.insert(0, str(ROOT / "tests"))
    from twins.simpy_line import simulate

    plain = cell.model_dump(mode="json")
    return lambda runs: fmean(simulate(plain, RULE, RUN_HOURS * 3600, seed) for seed in range(runs))


def kernel(cell: GantryCell) -> Simulator:
    from cellwright.gantry.simulator import GantrySimulator

    layout = Layout(cell)
    simulator, horizon = GantrySimulator(layout, layout.lone_passage()), Horizon(0, RUN_HOURS * 3600)
    return lambda runs: float(simulator.simulate(BuiltIn(RULE), range(runs), 0, horizon).values.mean())


SIMULATORS = {"twin": (twin, 20), "kernel": (kernel, 2000)}  # with runs enough for a second or two


def measure(name: str, repeats: int) -> dict[str, float]:
    build, runs = SIMULATORS[name]
    simulate = build(read_cell(MODEL, {"gantry": GantryCell}))
    simulate(2)  # compiles the kernel, or loads it
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        throughput = simulate(runs)
        seconds.append(time.perf_counter() - start)
    return {"speed": runs * RUN_HOURS / min(seconds), "throughput": throughput, "runs": runs}


def measure_apart(name: str, threads: int, repeats: int) -> Any:
    """In a process of its own, since Numba reads its thread count once."""
    command = [sys.executable, __file__, "--only", name, "--repeats", str(repeats)]
    return json.loads(subprocess.check_output(command, env=os.environ | {"NUMBA_NUM_THREADS": str(threads)}))


def compare(repeats: int) -> None:
    peer = measure_apart("twin", 1, repeats)
    one, two = (measure_apart("kernel", threads, repeats) for threads in (1, 2))
    print(f"Model I, {RULE} rule, runs of {RUN_HOURS} h from empty, best of {repeats}\n")
    print(f"{'':<20}{'runs':>6}{'parts/h':>9}{'hours/s':>10}  ratio")
    for label, row, ratio in [
        ("SimPy twin", peer, ""),
        ("Kernel, 1 thread", one, f"{one['speed'] / peer['speed']:.0f} times the twin"),
        ("Kernel, 2 threads", two, f"{two['speed'] / one['speed']:.2f} times 1 thread"),
    ]:
        print(f"{label:<20}{row['runs']:>6}{row['throughput']:>9.1f}{row['speed']:>10,.1f}  {ratio}".rstrip())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="timings of each simulator; the best counts")
    parser.add_argument("--only", choices=SIMULATORS, help="time one simulator, and print JSON")
    arguments = parser.parse_args()
    if arguments.only:
        print(json.dumps(measure(arguments.only, arguments.repeats)))
    else:
        compare(arguments.repeats)
