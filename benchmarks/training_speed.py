"""Seconds from scratch to 128 parts/h on model I: `cellwright.train` against sb3-contrib's MaskablePPO.

A policy is tested with its best actions on 100 runs of 2 h from empty that training has not met. Those tests
count for neither side, nor does compiling. Ours anneals over its budget, so it trains anew for each time on a
ladder. It takes advice from the swap rule at first, as it does for any user. The peer is tested as it goes.

Run it on a quiet machine, with the `benchmarks` extra: python benchmarks/training_speed.py
"""

import argparse
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import sb3_peer

import cellwright
from cellwright.analysis.trial import Purpose
from cellwright.gantry.kernel.records import Records

MODEL = Path(__file__).resolve().parents[1] / "src" / "cellwright" / "gantry" / "examples" / "model-1.yaml"
RUNS, RUN_SECONDS = 100, 7200
LADDER = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 45, 60)
PEER_STRIDE = 1.08  # between its tests, as a factor on the time: finer than our ladder
GOAL = 4


class Attempt(NamedTuple):
    throughput: float
    steps: int
    seconds: float  # of training, or the cap after a miss
    whole: float  # with all else that the call does, such as judging checkpoints
    is_miss: bool = False

    def __str__(self) -> str:
        whole = f" ({self.whole:.1f} s for the whole call)" * (self.whole != self.seconds)
        when = "missed, counted as" if self.is_miss else "after"
        return f"{self.throughput:.1f} parts/h, {when} {self.seconds:.1f} s{whole}; {self.steps:,} decisions"


def ours(seed: int, target: float, cap: float) -> Attempt:
    for budget in (*(rung for rung in LADDER if rung < cap), cap):
        began = time.perf_counter()
        training = cellwright.train(MODEL, time=budget, start="scratch", seed=seed)
        whole, last = time.perf_counter() - began, training.curve[-1]
        found = cellwright.evaluate(
            MODEL, training.policy, runs=RUNS, warmup=0, duration=RUN_SECONDS, seed=seed
        ).estimate.mean
        if found >= target:
            return Attempt(found, last.steps, last.seconds, whole)
    return Attempt(found, last.steps, cap, whole, is_miss=True)


def peer(lines: Records, seed: int, target: float, cap: float) -> Attempt:
    training, due, best = sb3_peer.rounds(lines, Purpose.TRAINING.seed(seed)), float(LADDER[0]), 0.0
    while True:
        model, seconds = next(training)
        if seconds < min(due, cap):
            continue
        best = max(best, sb3_peer.throughput(model, lines, RUNS, RUN_SECONDS, seed))
        if best >= target:
            return Attempt(best, model.num_timesteps, seconds, seconds)
        if seconds >= cap:
            return Attempt(best, model.num_timesteps, cap, cap, is_miss=True)
        due = PEER_STRIDE * seconds


def compare(seeds: int, target: float, cap: float) -> None:
    lines = cellwright.check(MODEL).bench.simulator.lines
    cellwright.train(MODEL, steps=1, start="scratch")  # compiles
    sb3_peer.check_mask(lines)
    threads = sb3_peer.use_quickest_threads(lines)
    print(f"Model I, from scratch to {target:g} parts/h. PyTorch is quickest on {threads} of 2 threads.")
    own, other = [], []
    for seed in range(seeds):
        own.append(ours(seed, target, cap))
        print(f"Seed {seed}, Cellwright:  {own[-1]}", flush=True)
        other.append(peer(lines, seed, target, cap))
        print(f"Seed {seed}, MaskablePPO: {other[-1]}", flush=True)
    theirs = median(each.seconds for each in other)
    print(f"\nMedians of {seeds} seeds. MaskablePPO: {theirs:.1f} s")
    for label, seconds in (
        ("training", median(each.seconds for each in own)),
        ("the whole call", median(each.whole for each in own)),
    ):
        verdict = f"the goal of {GOAL} is {'met' if theirs >= GOAL * seconds else 'missed'}"
        print(f"Cellwright, {label}: {seconds:.1f} s, {theirs / seconds:.1f} times sooner; {verdict}")
    for name, attempts in (("Cellwright", own), ("MaskablePPO", other)):
        if misses := sum(each.is_miss for each in attempts):
            print(f"{name} missed the target on {misses} of {seeds} seeds, each counted as {cap:g} s.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--target", type=float, default=128.0, help="parts an hour")
    parser.add_argument(
        "--cap", type=float, default=90.0, help="the most seconds of training for either side"
    )
    arguments = parser.parse_args()
    compare(arguments.seeds, arguments.target, arguments.cap)
