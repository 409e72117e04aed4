"""Rebuilds the built-in policy `general` from a seed: python scripts/pretrain.py

It takes about an hour on two cores, and 8 GB. The same arguments give the same weights on one machine. The
file is replaced only by a policy that beats the best rule on held-out lines.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

import cellwright
from cellwright.core.process import BuiltIn
from cellwright.gantry.generator import generate
from cellwright.gantry.kernel.records import LINE
from cellwright.gantry.kind import GANTRY
from cellwright.gantry.process import MixedProcess
from cellwright.learn import ppo
from cellwright.learn.budget import Budget
from cellwright.policy.file import Policy
from cellwright.policy.network import Network, initial_weights

LINES, HELD_OUT, MOST_GANTRIES = 2000, 60, 4
SEEDS_APART = 1_000_000  # between the lines of two seeds. benchmarks/unseen_lines.py uses those below it
UNITS = 64, 192, 128
SETTINGS = ppo.Settings(
    2e-3, 0.08, advice_share=0.005, decisions_per_instance=64, batches=8, weight_decay=0.1
)
REPORTS = 10


class HeldOutLine:
    def __init__(self, seed: int) -> None:
        self._bench = cellwright.check(generate(seed, MOST_GANTRIES)).bench
        self._rule = max(self._throughput(BuiltIn(name)) for name in self._bench.baselines)

    def _throughput(self, controller: BuiltIn | Network) -> float:
        runs, horizon = range(4 if self._bench.is_random else 1), self._bench.horizon(effort=0.5)
        return float(self._bench.simulator.simulate(controller, runs, 0, horizon).values.mean())

    def lead(self, network: Network) -> float:
        return self._throughput(network) / self._rule - 1


def pretrain(seed: int, steps: int, out: Path) -> None:
    first = (seed + 1) * SEEDS_APART
    lines = np.zeros(LINES, LINE)
    for number in range(LINES):
        lines[number] = cellwright.check(generate(first + number, MOST_GANTRIES)).bench.simulator.lines[0]
    held_out = [HeldOutLine(first + LINES + number) for number in range(HELD_OUT)]
    process = MixedProcess(lines, ppo.INSTANCES, seed)
    features = process.declaration.features
    start = Network(initial_weights(features, np.random.default_rng(seed), UNITS), features)
    unfinished, reports = out.with_suffix(".unfinished"), 0
    for checkpoint in ppo.learn(process, Budget(steps=steps), seed, start, settings=SETTINGS):
        if checkpoint.share * REPORTS < reports + 1:
            continue
        reports += 1
        leads = np.array([line.lead(checkpoint.network) for line in held_out])
        how = {"method": "ppo", "seed": seed, "steps": checkpoint.steps, "lines": LINES}
        Policy(checkpoint.network, {"kind": "gantry"}, how).write(unfinished)
        print(
            f"{checkpoint.steps:>12,} decisions, {checkpoint.seconds:5.0f} s. Over the best rule: "
            f"mean {leads.mean():+.2%}, median {np.median(leads):+.2%}, least {leads.min():+.2%}",
            flush=True,
        )
    if min(leads.mean(), np.median(leads)) <= 0:
        sys.exit(f"It does not beat the rules on held-out lines, and stays in {unfinished}")
    unfinished.replace(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=220_000_000)
    parser.add_argument("--out", type=Path, default=GANTRY.general)
    pretrain(**vars(parser.parse_args()))
