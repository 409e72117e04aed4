"""Simulated hours a second on model I, under a rule and a network: `cellwright.evaluate` against SimPy.

Run it on a quiet machine, with the `benchmarks` extra: python benchmarks/simulation_speed.py
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from unittest.mock import patch

import cellwright

ROOT = Path(__file__).resolve().parents[1]
MODEL = ROOT / "src" / "cellwright" / "gantry" / "examples" / "model-1.yaml"
RULE, NETWORK = "swap", "general"
RUN_HOURS = 2
RUNS = {RULE: (16, 4096), NETWORK: (4, 1024)}  # for each core, of the twin and of ours: a second or two
GOAL, THREAD_GOAL = 100, 1.8

sys.path.insert(0, str(ROOT / "tests"))


class Tally(NamedTuple):
    throughput: float
    decisions: float | None  # an hour; of the twin, those with a forward pass


class Timing(NamedTuple):
    runs: int
    tally: Tally
    speed: float  # simulated hours a second


def ours(policy: str, runs: range) -> Tally:
    found = cellwright.evaluate(MODEL, policy, runs=len(runs), warmup=0, duration=RUN_HOURS * 3600)
    return Tally(found.estimate.mean, found.outcome.tallies["decisions"].mean() / RUN_HOURS)


def twin(policy: str, runs: range) -> Tally:
    from twins import simpy_line

    cell = cellwright.load(MODEL).model_dump(mode="json")

    def throughput() -> float:
        return fmean(simpy_line.simulate(cell, RULE, RUN_HOURS * 3600, seed) for seed in runs)

    if policy == RULE:
        return Tally(throughput(), None)
    import torch

    with patch.object(simpy_line, "decide", consulting()) as decide, torch.inference_mode():
        decide.passes = 0
        return Tally(throughput(), decide.passes / len(runs) / RUN_HOURS)


@cache
def consulting() -> object:
    from twin_network import Consulting
    from twins import simpy_line

    from cellwright.gantry.kind import GANTRY

    line = simpy_line.Line(cellwright.load(MODEL).model_dump(mode="json"), RULE, 0)
    stations = max(len(gantry.served) for gantry in line.gantries)
    return Consulting(simpy_line.decide, cellwright.load_policy(GANTRY.general).controller, stations)


def timed(
    simulate: Callable[[str, range], Tally], policy: str, runs: int, cores: int, repeats: int
) -> Timing:
    """Ours gets a thread for each core, and the twin a process. Numba reads its thread count only once."""
    processes = cores if simulate is twin else 1
    shares = [range(first, runs * cores, processes) for first in range(processes)]
    os.environ["NUMBA_NUM_THREADS"] = str(cores)
    seconds = []
    with ProcessPoolExecutor(processes, get_context("spawn")) as pool:
        for _ in range(1 + repeats):  # the first loads and compiles
            began = time.perf_counter()
            tallies = list(pool.map(simulate, [policy] * processes, shares))
            seconds.append(time.perf_counter() - began)
    tally = Tally(fmean(each.throughput for each in tallies), tallies[0].decisions)
    return Timing(runs * cores, tally, runs * cores * RUN_HOURS / min(seconds[1:]))


def compare(policy: str, repeats: int, effort: float) -> None:
    peer_runs, our_runs = (max(round(effort * runs), 1) for runs in RUNS[policy])
    peer, peers = (timed(twin, policy, peer_runs, cores, repeats) for cores in (1, 2))
    one, two = (timed(ours, policy, our_runs, cores, repeats) for cores in (1, 2))
    name = "SimPy" if policy == RULE else "SimPy and PyTorch"
    print(f"\n{f'Policy {policy}':<32}{'runs':>6}{'parts/h':>9}{'decisions/h':>13}{'hours/s':>10}")
    for label, (runs, tally, speed) in {
        f"{name}, 1 process": peer,
        f"{name}, 2 processes": peers,
        "Cellwright, 1 thread": one,
        "Cellwright, 2 threads": two,
    }.items():
        decisions = f"{tally.decisions:,.0f}" if tally.decisions else ""
        print(f"{label:<32}{runs:>6}{tally.throughput:>9.1f}{decisions:>13}{speed:>10,.1f}")
    print(f"Against the peer on one core: {one.speed / peer.speed:.0f} times")
    for label, ratio, goal in (
        ("Against the peer on two cores", two.speed / peers.speed, GOAL),
        ("Two threads against one", two.speed / one.speed, THREAD_GOAL),
    ):
        print(f"{label}: {ratio:.2f} times; the goal of {goal} is {'met' if ratio >= goal else 'missed'}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3, help="timings of each simulator; the best counts")
    parser.add_argument("--effort", type=float, default=1.0, help="a factor on the numbers of runs")
    arguments = parser.parse_args()
    print(f"Model I, runs of {RUN_HOURS} h from empty, best of {arguments.repeats}")
    for policy in RUNS:
        compare(policy, arguments.repeats, arguments.effort)
    print(f"\nWith PyTorch, the twin pays for the network but follows {RULE}: see twin_network.py.")
