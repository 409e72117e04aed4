"""Small cells whose throughput can be worked out by hand."""

import cellwright
from cellwright.core.outcome import Horizon
from cellwright.core.process import BuiltIn


def one_machine(machine=(), gantry=(), source=(), **keys):
    """A single gripper needs 2 + 2 + 3 + 18 + 2 + 2 + 3 + 4 = 36 s a part."""
    return {
        "kind": "gantry",
        "handling": {"pick": 2, "drop": 3},
        "stations": [
            {"name": "In", "role": "input", "position": 0, **dict(source)},
            {"name": "M", "step": "turn", "position": 4, "time": 18, **dict(machine)},
            {"name": "Out", "role": "output", "position": 8},
        ],
        "route": ["turn"],
        "gantries": [{"name": "g", "grippers": 1, "speed": 2, **dict(gantry)}],
    } | keys


def seconds_a_part(cell, policy=None, hours=200):
    return 3600 / cellwright.evaluate(cell, policy, duration=f"{hours} h", runs=8).estimate.mean


def trace(cell, policy="pull", seconds=3600, run=0):
    return cellwright.check(cell).bench.simulator.trace(BuiltIn(policy), run, 0, Horizon(0, seconds))
