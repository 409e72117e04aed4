import json
from importlib.resources import files
from pathlib import Path

import pytest
from twins.layouts import generate

from cellwright.core.documents import read_cell
from cellwright.gantry import bound as bound_module
from cellwright.gantry.bound import upper_bound
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell

KNOWN = json.loads((Path(__file__).parents[1] / "data" / "one-robot.json").read_text(encoding="utf-8"))


def bound_of(data):
    return upper_bound(Layout(GantryCell(**data)))


def line(machine=(), gantry=(), source=(), **keys):
    """In, M and Out, 2 m apart; 1 m/s; 1 s to pick and 1 s to drop."""
    return {
        "handling": {"pick": 1, "drop": 1},
        "stations": [
            {"name": "In", "role": "input", "position": 0, **dict(source)},
            {"name": "M", "step": "mill", "position": 2, "time": 1, **dict(machine)},
            {"name": "Out", "role": "output", "position": 4},
        ],
        "route": ["mill"],
        "gantries": [{"name": "g", "grippers": 2, "speed": 1, **dict(gantry)}],
    } | keys


def seconds_per_part(data):
    return 3600 / bound_of(data).per_hour


@pytest.mark.parametrize("known", KNOWN, ids=lambda known: known["name"])
def test_never_below_a_known_optimum(known):
    least, optimum = seconds_per_part(known["cell"]), known["optimal_seconds_per_part"]
    assert optimum / 2 < least <= optimum
    if "machine-bound" in known["name"]:
        assert least == pytest.approx(optimum)


def test_model_one_without_failures():
    path = files("cellwright.gantry") / "examples" / "model-1.yaml"
    data = read_cell(path, {"gantry": GantryCell}).model_dump(mode="json")
    data["stations"] = [station | {"mtbf": None, "mttr": None} for station in data["stations"]]
    # A search found a schedule of 141. Each part needs 32 s of handling and at least 10.75 s of travel,
    # shared by two gantries.
    assert 141 <= bound_of(data).per_hour <= 3600 / 21.375 + 1e-3


SWAP = {"pick": 4, "drop": 4, "swap": 5}
BY_HAND = {
    "supply": (line(source={"arrivals": {"uniform": [50, 70]}}), 60, "the supply at In"),
    "two parts a trip": (line(), 4 + 8 / 2, "gantry g"),
    "pick and drop stop the machine": (line({"time": 50}), 52, "step mill (M)"),
    "a swap stops it for less": (line({"time": 50}, handling=SWAP), 55, "step mill (M)"),
    "a slow swap is avoidable": (line({"time": 50}, handling=SWAP | {"swap": 20}), 58, "step mill (M)"),
    "one gripper cannot swap": (line({"time": 50}, {"grippers": 1}, handling=SWAP), 74, "step mill (M)"),
    # Moves of 2 m take 3 s and of 4 m take 5 s; the machine's stay is 1 s plus four handlings.
    "acceleration": (
        line(gantry={"grippers": 1, "acceleration": 1}),
        3 + 3 + 5 + 1 + 4,
        "gantry g and step mill (M)",
    ),
    "failures": (
        line({"time": 90, "mtbf": 900, "mttr": 100}, handling={"pick": 0, "drop": 0}),
        100,
        "step mill (M)",
    ),
}


@pytest.mark.parametrize("case", BY_HAND)
def test_cases_worked_by_hand(case):
    data, seconds, bottleneck = BY_HAND[case]
    assert seconds_per_part(data) == pytest.approx(seconds)
    assert bound_of(data).bottleneck == bottleneck


def test_loads_are_shares_of_time_at_the_bound():
    loads = dict(bound_of(line({"time": 48}, source={"arrivals": 10})).loads)
    assert loads == pytest.approx({"g": 8 / 50, "supply at In": 10 / 50, "M": 1}, rel=1e-4)


def test_repairs_may_overlap_handling():
    # The work takes 20 s of clock time. Halving the whole 30 s stay as well would claim 60 s a part.
    data = line({"time": 10, "mtbf": 1, "mttr": 1}, {"speed": 100}, handling={"pick": 10, "drop": 10})
    data["stations"][0]["handling"] = data["stations"][2]["handling"] = {"pick": 0, "drop": 0}
    assert seconds_per_part(data) == pytest.approx(40)


def test_a_policy_may_swap_only_after_long_picks():
    # After a pick of 10 s the swap's drop takes nothing; after one of 0 s a plain drop takes 2 s.
    handling = {"pick": {"samples": [0, 10]}, "drop": 2, "swap": 10}
    assert 105 <= seconds_per_part(line({"time": 100}, handling=handling)) <= 100 + 5 + 2 / 2


def test_a_wide_clearance_lets_one_gantry_work_at_a_time():
    gantries = [{"name": name, "grippers": 2, "speed": 100} for name in "abc"]
    bound = bound_of(line(gantries=gantries, clearance=5))
    assert (bound.per_hour, bound.bottleneck) == (pytest.approx(3600 / 4), "the rail from In to Out")


def test_the_unit_of_time_does_not_matter():
    slow = line({"time": 1e6}, {"speed": 1e-6}, handling={"pick": 1e6, "drop": 1e6})
    assert seconds_per_part(slow) == pytest.approx(1e6 * seconds_per_part(line()))


@pytest.mark.parametrize("seed", range(25))
def test_pooling_the_gantries_only_loosens_the_bound(seed, monkeypatch):
    exact = bound_of(generate(seed))
    assert exact.bottleneck
    assert max(share for _, share in exact.loads) == 1
    monkeypatch.setattr(bound_module, "MOST_PAIRS", 0)
    assert bound_of(generate(seed)).per_hour >= exact.per_hour * (1 - 1e-7)
