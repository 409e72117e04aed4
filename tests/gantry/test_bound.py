import json
from importlib.resources import files
from pathlib import Path

import pytest
from twins.layouts import generate, generate_real

import cellwright
from cellwright.core.documents import read_cell
from cellwright.core.outcome import Horizon
from cellwright.core.process import BuiltIn
from cellwright.gantry import bound as bound_module
from cellwright.gantry.bound import upper_bound
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell

EXAMPLES = files("cellwright.gantry") / "examples"
KNOWN = json.loads((Path(__file__).parents[1] / "data" / "one-robot.json").read_text(encoding="utf-8"))


def bound_of(data):
    return upper_bound(Layout(GantryCell(**data)))


def line(machine=(), gantry=(), source=(), more=(), **keys):
    """In, M and Out, 2 m apart; 1 m/s; 1 s to pick and 1 s to drop."""
    return {
        "handling": {"pick": 1, "drop": 1},
        "stations": [
            {"name": "In", "role": "input", "position": 0, **dict(source)},
            {"name": "M", "step": "mill", "position": 2, "time": 1, **dict(machine)},
            {"name": "Out", "role": "output", "position": 4},
            *more,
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
    data = read_cell(EXAMPLES / "model-1.yaml", {"gantry": GantryCell}).model_dump(mode="json")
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

SLOW = {"time": 50}  # 52 s a part, with its drop and its pick
MILL = "step mill (M)"
BIN = {"name": "Bin", "role": "scrap", "position": 3}
DRAWER = {"name": "Drawer", "role": "inspection", "position": 1, "time": 398}
TWIN = {"name": "N", "step": "mill", "position": 3, "time": 50}
COOLING = {"name": "C", "step": "cool", "position": 3, "capacity": 10}
SHELF = {"name": "Shelf", "role": "buffer", "position": 3, "after": "mill", "time": 100}
LOTS = [{"name": "A", "batch": 20}, {"name": "B", "batch": 20}]
FIXED = {"finished_after": "mill"}
RARELY = {"mtbf": 896, "mttr": 100}  # and a failure may let a move of 4 s finish
BY_HAND |= {
    "the mix is enforced": (
        line(SLOW, parts=[{"name": "A", "share": 3}, {"name": "B", "share": 1, "times": {"mill": 90}}]),
        0.75 * 52 + 0.25 * 92,
        MILL,
    ),
    "a rare type's own machine holds up all": (
        line(
            more=[TWIN | {"step": "drill", "time": 398}],
            parts=[{"name": "A", "share": 3}, {"name": "B", "share": 1, "route": ["drill"]}],
        ),
        400 / 4,
        "step drill (N)",
    ),
    "a type's own input": (
        line(
            more=[{"name": "In2", "role": "input", "position": 1, "arrivals": 100}],
            parts=[{"name": "A", "input": "In"}, {"name": "B", "input": "In2"}],
        ),
        50,
        "the supply at In2",
    ),
    "one machine for two steps": (
        line(SLOW | {"step": ["mill", "bore"], "times": {"bore": 20}}, route=["mill", "bore"]),
        52 + 22,
        "steps mill and bore (M)",
    ),
    "a single gripper may put a part back": (
        line(SLOW, {"grippers": 1}, route=["mill", "mill"]),
        2 * 52 + 10,
        MILL,
    ),
    "scrap is not throughput": (line(SLOW | {"scrap": 0.2}, more=[BIN]), 52 / 0.8, MILL),
    "only good parts are inspected": (
        line({"inspect": {"every": 4}, "scrap": 0.2}, more=[DRAWER, BIN]),
        400 / 4,
        "inspection (Drawer)",
    ),
    "inspection finds scrap": (
        line({"inspect": {"every": 4}}, more=[DRAWER | {"scrap": 0.4, "capacity": 2}, BIN]),
        400 / 2 / 4 / 0.9,
        "inspection (Drawer)",
    ),
    "a buffer can be skipped": (line(SLOW, more=[SHELF]), 52, MILL),
    "a shelf between two gantries cannot": (
        line(
            more=[SHELF],
            clearance=0.5,
            gantries=[
                {"name": "a", "grippers": 1, "speed": 1, "reach": ["In", "Shelf"]},
                {"name": "b", "grippers": 1, "speed": 1, "reach": ["Shelf", "Out"]},
            ],
        ),
        1 + 100 + 1 + 0.5,
        "the buffer (Shelf)",
    ),
    "a buffer's places": (
        line(more=[COOLING | {"role": "buffer", "time": 598}], route=["mill", "cool"]),
        600 / 10,
        "step cool (C)",
    ),
    "a conveyor is loaded during a pick": (
        line(more=[COOLING | {"role": "conveyor", "time": 599, "exit": 3.5}], route=["mill", "cool"]),
        600 / 10,
        "step cool (C)",
    ),
    # An errand from M to Out, to In and back takes 10 s.
    "a batch of 3, double gripper": (line({"time": 100, "batch": 3}), (106 + 10) / 3, MILL),
    "a batch of 3, fixed roles": (line({"time": 100, "batch": 3}, FIXED), (106 + 20) / 3, MILL),
    "a batch of 3, single gripper": (line({"time": 100, "batch": 3}, {"grippers": 1}), (106 + 30) / 3, MILL),
    "tool changes": (line(SLOW | {"tool_change": {"every": 10, "time": 80}}), 52 + 8, MILL),
    "a batch outlasts the tool's count": (
        line({"time": 100, "batch": 2, "tool_change": {"every": 5, "time": 60}}),
        114 / 2 + 60 / 6,
        MILL,
    ),
    "a changeover for each lot": (line(SLOW | {"changeover": 100}, parts=LOTS), 52 + 100 / 20, MILL),
    # With two parts of one type held back in the grippers, five of the other pass in a row.
    "grippers can sort a few parts": (
        line(SLOW | {"changeover": 100}, parts=[{"name": "A"}, {"name": "B"}]),
        52 + 100 / 5,
        MILL,
    ),
    "twins can keep to one type each": (
        line(SLOW | {"changeover": 100}, more=[TWIN | {"changeover": 100}], parts=LOTS),
        52 / 2,
        "step mill (M and N)",
    ),
    "a twin that is switched off": (line(SLOW, more=[TWIN | {"enabled": False}]), 52, MILL),
    "fixed roles carry one part a trip": (line(gantry=FIXED), 4 + 8, "gantry g"),
    "no swap within one role": (
        line(gantry=FIXED, more=[TWIN | {"step": "wash"}], route=["mill", "wash"]),
        52 + 6,
        "step wash (N)",
    ),
    "clock failures strike set-ups": (
        line(
            {"time": 90, "availability": 0.9, "mttr": 10, "tool_change": {"every": 1, "time": 18}},
            handling={"pick": 0, "drop": 0},
        ),
        108 / 0.9,
        MILL,
    ),
    "operating failures spare them": (
        line(
            {"time": 90, "tool_change": {"every": 1, "time": 18}, "failures_on": "operating"}
            | {"mtbf": {"uniform": [800, 1000]}, "mttr": 100}
        ),
        2 + 18 + 90 / 0.9,
        MILL,
    ),
    "a gantry fails": (line(gantry=RARELY), 8 / 0.9, "gantry g"),
    "a gantry fails in operation": (line(gantry=RARELY | {"failures_on": "operating"}), 8 / 0.9, "gantry g"),
    "a delay inside a swap": (line(SLOW, decision_delay=0.5), 52.5, MILL),
    # Four handlings and four moves, each with a decision after it.
    "a delay after every action": (
        line({"time": 5}, {"grippers": 1}, more=[TWIN | {"time": 5}], decision_delay=0.5),
        12 + 8 * 0.5,
        "gantry g",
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


def two_rails():
    """Gantry b has 20 m from the conveyor's exit to the output. The clearance would cover both rails."""
    gantries = [{"name": name, "rail": name, "grippers": 1, "speed": 1} for name in "ab"]
    belt = {"role": "conveyor", "exit": -16, "exit_rail": "b", "time": 5, "capacity": 3}
    data = line(more=[SHELF | belt], gantries=gantries, clearance=50)
    for station in data["stations"]:
        station["rail"] = "b" if station["name"] == "Out" else "a"
    return data


def test_each_rail_has_its_own_positions():
    bound = bound_of(two_rails())
    assert (bound.per_hour, bound.bottleneck) == (pytest.approx(3600 / 42), "gantry b")
    assert dict(bound.loads)["a"] == pytest.approx((4 + 6) / 42, rel=1e-4)


def test_gantries_are_pooled_rail_by_rail(monkeypatch):
    monkeypatch.setattr(bound_module, "MOST_PAIRS", 0)
    bound = bound_of(two_rails())
    assert (bound.per_hour, bound.bottleneck) == (pytest.approx(3600 / 42), "all gantries on rail b")


def test_stored_policies_keep_their_unit_of_time():
    bounds = [
        upper_bound(Layout(read_cell(EXAMPLES / f"{name}.yaml", {"gantry": GantryCell}))).per_hour
        for name in ("model-1", "model-2", "one-gantry")
    ]
    assert bounds == pytest.approx([168.312343038, 166.930673550, 65.937984590], rel=1e-9)


def test_the_unit_of_time_does_not_matter():
    slow = line({"time": 1e6}, {"speed": 1e-6}, handling={"pick": 1e6, "drop": 1e6})
    assert seconds_per_part(slow) == pytest.approx(1e6 * seconds_per_part(line()))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("generator", [generate, generate_real])
def test_pooling_the_gantries_only_loosens_the_bound(generator, seed, monkeypatch):
    exact = bound_of(generator(seed))
    assert exact.bottleneck
    assert max(share for _, share in exact.loads) == 1
    monkeypatch.setattr(bound_module, "MOST_PAIRS", 0)
    assert bound_of(generator(seed)).per_hour >= exact.per_hour * (1 - 1e-7)


def assert_no_rule_beats_the_bound(data):
    bench = cellwright.check({"kind": "gantry"} | data).bench
    cycle = 3600 / bench.bound
    for rule in ("swap", "pull", "nearest", "fifo"):
        outcome = bench.simulator.simulate(BuiltIn(rule), range(8), 0, Horizon(100 * cycle, 500 * cycle))
        shares = outcome.values / bench.bound
        # Besides chance, a run may gain a batch at its ends.
        assert shares.mean() <= 1 + 4 * shares.std(ddof=1) / 8**0.5 + 3 / 500, rule


@pytest.mark.parametrize("case", BY_HAND)
def test_no_rule_beats_a_bound_worked_by_hand(case):
    assert_no_rule_beats_the_bound(BY_HAND[case][0])


@pytest.mark.parametrize("seed", range(12))
def test_no_rule_beats_the_bound_of_a_generated_line(seed):
    assert_no_rule_beats_the_bound(generate_real(seed))
