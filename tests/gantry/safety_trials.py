"""Runs generated layouts past the independent trace checker. The tests take a slice, the benchmark all."""

import numpy as np
from twins import checker, layouts

from cellwright.core.outcome import Horizon
from cellwright.core.process import BuiltIn
from cellwright.gantry.kernel.records import WAIT
from cellwright.gantry.kind import GANTRY, GantryBench
from cellwright.gantry.model import GantryCell

PASSAGES = 60  # a stall takes 20


class AlwaysWait:
    def choose(self, decisions, features):
        return np.full(len(decisions.instance), WAIT)


CONTROLLERS = {"always wait": AlwaysWait()} | {name: BuiltIn(name) for name in ("random", *GANTRY.baselines)}


def violations(seed, controllers=CONTROLLERS):
    cell = layouts.generate(seed)
    simulator = GantryBench(GantryCell(**cell)).simulator
    horizon = Horizon(0.0, PASSAGES * layouts.lone_passage(cell))
    found = []
    for name, controller in controllers.items():
        rows = [row._asdict() for row in simulator.trace(controller, 0, seed, horizon)]
        found += [f"layout {seed}, {name}: {text}" for text in checker.check(cell, rows, horizon.end)]
        if simulator.simulate(controller, range(1), seed, horizon).tallies["stalled"].any():
            found.append(f"layout {seed}, {name}: the kernel counts a stall")
    return found
