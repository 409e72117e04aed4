"""The 16 cases of Zisgen and Hinrichs: two models, each as it is and in seven variations.

Figures are parts an hour over 100 runs of 2 h from empty.
"""

from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import cellwright
from cellwright.core.cell import Cell

RUNS, DURATION_S = 100, 7200.0
EXAMPLES = {"I": "model-1", "II": "model-2"}
BASE = "Base"
GANTRY_VARIATIONS = ("75% speed", "50% speed", "Distances")
PROCESS_VARIATIONS = ("Double times", "Mixed", "Tri 15-20-25", "Tri 15-20-40")
VARIATIONS = (BASE, *GANTRY_VARIATIONS, *PROCESS_VARIATIONS)
EPISODES = {"I": (2500, 1800.0), "II": (4000, 3600.0)}  # of training: how many, and seconds each
LONGER = {("I", "50% speed"): 4000}  # episodes of the paper's extended training
HANDLING_S, HANDLING_TIMES = 4, (2, 3, 4, 5, 6)  # what the examples assume, and what else is tried

SPEEDS = {"75% speed": 1.5, "50% speed": 1.0}
POSITIONS = {  # the paper's Table 2, from the input to the output
    "I": (0, 5, 13, 17, 20, 22.5, 28, 31),
    "II": (0, 7.5, 15, 22, 25, 30.5, 34, 40.5, 43.5, 46.5, 49, 55),
}
TIMES = {  # of the first and the second machine of each pair
    "Double times": (40, 40),
    "Mixed": (10, 30),
    "Tri 15-20-25": ({"triangular": [15, 20, 25]},) * 2,
    "Tri 15-20-40": ({"triangular": [15, 20, 40]},) * 2,
}


class Published(NamedTuple):
    """From the paper's Tables 3 and 4."""

    base_agents: float
    trained_directly: float
    trained_longer: float | None = None


PAPER = {
    ("I", "75% speed"): Published(105.4, 110.4),
    ("I", "50% speed"): Published(85.1, 65.8, 96.1),
    ("I", "Distances"): Published(89.7, 103.7),
    ("II", "Mixed"): Published(58.9, 113.9),
    ("II", "Tri 15-20-25"): Published(96.4, 100.6),
    ("II", "Tri 15-20-40"): Published(72.9, 80.4),
}

# What a prototype of one network for all lines made, give or take 0.5: the built-in policy must match it.
ONE_NETWORK = {
    (model, variation): figure
    for model, figures in {
        "I": (128.1, 115.9, 96.8, 109.0, 104.2, 127.4, 127.9, 121.4),
        "II": (119.4, 108.6, 89.9, 94.7, 96.1, 119.9, 118.7, 111.3),
    }.items()
    for variation, figure in zip(VARIATIONS, figures, strict=True)
}


def case(model: str, variation: str = BASE, handling_s: float | None = None) -> Cell:
    """`handling_s` replaces the time of a pick and of a drop, which the paper does not state."""
    with TemporaryDirectory() as folder:
        data: dict[str, Any] = cellwright.load(cellwright.example(EXAMPLES[model], folder)).model_dump(
            mode="json"
        )
    data["name"] = f"Model {model}, {variation}"
    if variation in SPEEDS:
        for gantry in data["gantries"]:
            gantry["speed"] = SPEEDS[variation]
    elif variation == "Distances":
        for station, position in zip(data["stations"], POSITIONS[model], strict=True):
            station["position"] = position
    elif variation != BASE:
        for number, machine in enumerate(data["stations"][1:-1]):
            machine["time"] = TIMES[variation][number % 2]
    if handling_s is not None:
        data["handling"] = {"pick": handling_s, "drop": handling_s}
    return cellwright.load(data)


def cases() -> dict[tuple[str, str], Cell]:
    return {(model, variation): case(model, variation) for model in EXAMPLES for variation in VARIATIONS}
