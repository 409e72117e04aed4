"""Runs generated layouts past the independent trace checker. The tests take a slice, the benchmark all."""

import numpy as np
from twins import checker, layouts

from cellwright.core.outcome import Horizon
from cellwright.core.process import BuiltIn
from cellwright.gantry.kernel.records import WAIT
from cellwright.gantry.kind import RULES, GantryBench
from cellwright.gantry.model import GantryCell

PASSAGES = 60  # a stall takes 20
GENERATORS = {"plain": layouts.generate, "real": layouts.generate_real}


class AlwaysWait:
    def choose(self, decisions, features):
        return np.full(len(decisions.instance), WAIT)


CONTROLLERS = {"always wait": AlwaysWait()} | {name: BuiltIn(name) for name in ("random", *RULES)}


def violations(family, seed, controllers=CONTROLLERS):
    cell = GENERATORS[family](seed)
    simulator = GantryBench(GantryCell(**cell)).simulator
    horizon = Horizon(0.0, PASSAGES * layouts.lone_passage(cell))
    found = []
    for name, controller in controllers.items():
        rows = [row._asdict() for row in simulator.trace(controller, 0, seed, horizon)]
        texts = checker.check(cell, rows, horizon.end)
        if simulator.simulate(controller, range(1), seed, horizon).tallies["stalled"].any():
            texts.append("the kernel counts a stall")
        found += [f"{family} layout {seed}, {name}: {text}" for text in texts]
    return found
