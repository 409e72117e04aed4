"""The kernel against a SimPy model that shares no code with it."""

from collections import defaultdict
from importlib.resources import files
from statistics import fmean

import pytest
from twins import checker, layouts, simpy_line
from twins.simpy_control import RULES

from cellwright.core.documents import read_cell
from cellwright.core.outcome import Horizon
from cellwright.core.process import BuiltIn
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell
from cellwright.gantry.simulator import GantrySimulator

HOUR = 3600.0
MODELS = ["model-1", "model-2"]


def example(name):
    path = files("cellwright.gantry") / "examples" / f"{name}.yaml"
    return read_cell(path, {"gantry": GantryCell}).model_dump(mode="json")


def with_constant_times(cell):
    """Every time at its mean. Failures stay."""
    for block in [cell["handling"], *cell["stations"], *(s.get("handling", {}) for s in cell["stations"])]:
        for key in block.keys() & {"pick", "drop", "swap", "time", "arrivals"}:
            block[key] = layouts.mean(block[key])
    return cell


def deterministic(cell):
    for station in cell["stations"]:
        station.pop("mtbf", None)
        station.pop("mttr", None)
    return with_constant_times(cell)


def kernel(cell):
    layout = Layout(GantryCell.model_validate(cell))
    return GantrySimulator(layout, layout.lone_passage())


def awkward_cells(count):
    """The first generated cells with several gantries that the twin can run."""
    cells = (layouts.generate(seed) for seed in range(10_000))
    supported = (cell for cell in cells if len(cell["gantries"]) > 1 and simpy_line.supports(cell))
    return [next(supported) for _ in range(count)]


def assert_same_actions(cell, rule, duration):
    """The twin meets the kernel's failures, and must then make each move, pick and drop as it does."""
    rows = [row._asdict() for row in kernel(cell).trace(BuiltIn(rule), 0, 0, Horizon(0, duration))]
    outages = defaultdict(list)
    for row in rows:
        if row["event"] == "down":
            outages[row["station"]].append((row["start"], row["end"]))
    expected, found = (
        [row for row in trace if row["event"] in ("move", "pick", "drop") and row["start"] < duration - 1e-3]
        for trace in (rows, simpy_line.trace(cell, rule, duration, outages=outages))
    )
    outputs = {station["name"] for station in layouts.stages(cell)[-1]}
    assert any(row["event"] == "drop" and row["station"] in outputs for row in expected)
    for kernel_row, twin_row in zip(expected, found, strict=True):
        assert twin_row | {"type": ""} == pytest.approx(kernel_row, abs=1e-6)  # the twin has no part types


def test_twin_meets_a_cycle_worked_out_by_hand():
    cell = {
        "handling": {"pick": 2, "drop": 3},
        "stations": [
            {"name": "In", "role": "input", "position": 0},
            {"name": "M", "step": "turn", "position": 4, "time": 18},
            {"name": "Out", "role": "output", "position": 8},
        ],
        "route": ["turn"],
        "gantries": [{"name": "g", "grippers": 1, "speed": 2}],
    }
    # Two picks, two drops, 18 s of work and 16 m of travel make 36 s a part.
    assert simpy_line.simulate(cell, "pull", HOUR) == 100


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("grippers", [1, 2])
def test_one_gantry_with_acceleration_and_swap_times_acts_alike(grippers, rule):
    cell = deterministic(example("one-gantry"))
    cell["gantries"][0]["grippers"] = grippers
    assert_same_actions(cell, rule, HOUR)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", MODELS)
def test_reference_lines_act_alike_without_failures(name, rule):
    assert_same_actions(deterministic(example(name)), rule, HOUR / 2)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", MODELS)
def test_reference_lines_act_alike_under_the_same_failures(name, rule):
    assert_same_actions(with_constant_times(example(name)), rule, HOUR)


@pytest.mark.parametrize("rule", RULES)
def test_gantries_push_and_follow_alike_on_awkward_layouts(rule):
    for cell in map(deterministic, awkward_cells(12)):
        assert_same_actions(cell, rule, 10 * layouts.lone_passage(cell))


@pytest.mark.parametrize("name", MODELS)
def test_mean_throughputs_agree(name):
    cell = example(name)
    twin = fmean(simpy_line.simulate(cell, "swap", 2 * HOUR, seed) for seed in range(40))
    outcome = kernel(cell).simulate(BuiltIn("swap"), range(400), 0, Horizon(0, 2 * HOUR))
    assert twin == pytest.approx(outcome.values.mean(), rel=0.01)


@pytest.mark.parametrize("rule", RULES)
def test_twin_obeys_the_physics(rule):
    for cell in [*map(example, [*MODELS, "one-gantry"]), *awkward_cells(12)]:
        duration = 25 * layouts.lone_passage(cell)  # long enough for the checker to notice a stall
        assert checker.check(cell, simpy_line.trace(cell, rule, duration), duration) == []


def test_twin_refuses_a_step_that_two_gantries_unload():
    cell = example("model-1")
    for gantry in cell["gantries"]:
        del gantry["reach"]
    with pytest.raises(ValueError, match="one gantry to unload each step"):
        simpy_line.simulate(cell, "pull", HOUR)
