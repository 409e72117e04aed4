import math
import subprocess
import sys
from importlib.resources import files

import pytest
from twins.layouts import generate

from cellwright.core.distributions import Distribution
from cellwright.core.documents import parse_cell, read_cell
from cellwright.core.errors import InputError
from cellwright.gantry.model import Gantry, GantryCell, Handling, Station

SCHEMAS = {"gantry": GantryCell}
EXAMPLES = files("cellwright.gantry") / "examples"


def example(name):
    return read_cell(EXAMPLES / f"{name}.yaml", SCHEMAS)


def small_cell(machine=(), gantry=(), **keys):
    stations = [
        Station(name="In", role="Input", position=0),
        Station(**{"name": "M", "step": "mill", "position": 3, "time": 20} | dict(machine)),
        Station(name="Out", role="output", position=6),
    ]
    gantries = [Gantry(**{"name": "g", "grippers": 2, "speed": 1} | dict(gantry))]
    usual = {"handling": Handling(pick=2, drop=3, swap=4), "route": ["mill"]}
    return GantryCell(**usual | {"stations": stations, "gantries": gantries} | keys)


def test_model_one_is_the_published_line():
    cell = example("model-1")
    assert [station.position for station in cell.stations] == [0, 3, 5.5, 9, 11.5, 15, 17.5, 21.5]
    assert [cell.reach_of(gantry) for gantry in cell.gantries] == [(0, 11.5), (9, 21.5)]
    machine = cell.stations[1]
    assert machine.up_time == Distribution("exponential", (270,))
    assert machine.repair_time == Distribution("erlang", (30, 2))
    assert machine.availability == 0.9


def test_examples_and_generated_cells_survive_a_dump():
    cells = [example(name) for name in ("model-1", "model-2", "one-gantry")]
    for cell in cells + [parse_cell(generate(seed), SCHEMAS) for seed in range(50)]:
        assert parse_cell(cell.model_dump(mode="json"), SCHEMAS) == cell


def test_explicit_failure_distributions_are_kept():
    machine = small_cell({"mtbf": {"uniform": [50, 70]}, "mttr": {"samples": [20]}}).stations[1]
    assert (machine.up_time.shape, machine.repair_time.is_random) == ("uniform", False)
    assert machine.availability == 0.75


def test_a_station_falls_back_on_the_cells_handling():
    cell = small_cell({"handling": {"drop": 0}})
    assert cell.handling_at(cell.stations[1]) == Handling(pick=2, drop=0, swap=4)
    cell = small_cell({"handling": Handling(pick=1, drop=1)})
    assert cell.handling_at(cell.stations[1]) == Handling(pick=1, drop=1, swap=4)


@pytest.mark.parametrize(
    ("reach", "metres"),
    [(None, (-math.inf, math.inf)), (["Out", "-500 mm"], (-0.5, 6)), ([0, 7.5], (0, 7.5))],
)
def test_reach(reach, metres):
    cell = small_cell(gantry={"reach": reach})
    assert cell.reach_of(cell.gantries[0]) == metres


TWO_GANTRIES = [{"name": name, "grippers": 1, "speed": 1} for name in "ab"]
MISTAKES = {
    "role or a step, not both": {"machine": {"role": "input"}},
    "no role and no step": {"machine": {"step": None}},
    "time is missing": {"machine": {"time": None}},
    "Write input or output": {"machine": {"role": "source"}},
    "an output has no process time": {"machine": {"step": None, "role": "output"}},
    "only an input has arrivals": {"machine": {"arrivals": 5}},
    "mttr is missing": {"machine": {"mtbf": 100}},
    "mtbf: the mean must be at least": {"machine": {"mtbf": 0, "mttr": 1}},
    "used twice": {"machine": {"name": "In"}},
    "one line of visible text": {"machine": {"name": "a\nb"}},
    "route lacks this step.*Did you mean mill": {"machine": {"step": "Mill"}},
    r"stations\[M\].handling: a swap of 4 s is shorter": {"machine": {"handling": {"pick": 5}}},
    "in the route twice": {"route": ["mill", "mill"]},
    "no station does this step": {"route": ["mill", "wash"]},
    "there is no input": {"stations": []},
    "there is no gantry": {"gantries": []},
    "need a clearance": {"gantries": TWO_GANTRIES},
    "clearance: it must be more than zero": {"gantries": TWO_GANTRIES, "clearance": 0},
    "1 or 2 grippers": {"gantry": {"grippers": True}},
    "a reach has two ends": {"gantry": {"reach": ["In"]}},
    "neither a station nor a position.*Did you mean Out": {"gantry": {"reach": ["In", "out"]}},
    "could be a station or a position": {"machine": {"name": 10}, "gantry": {"reach": [0, 10]}},
    "no gantry can carry a part from step mill": {"gantry": {"reach": ["In", "M"]}},
    "257 stations": {"stations": [{}] * 257},
    "33 gantries": {"gantries": [{}] * 33},
    "129 steps": {"route": ["a"] * 129},
    "20,002 samples in all": {
        "machine": {"time": {"samples": [1] * 10_001}, "handling": {"drop": {"samples": [2] * 10_001}}}
    },
}


@pytest.mark.parametrize("says", MISTAKES)
def test_mistakes_are_named(says):
    with pytest.raises(InputError, match=says):
        small_cell(**MISTAKES[says])


def test_a_fault_of_the_whole_cell_points_at_its_line(tmp_path):
    text = (EXAMPLES / "model-1.yaml").read_text(encoding="utf-8").replace("[C, Out]", "[C, Exit]")
    (tmp_path / "line.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=rf"line.yaml:{len(text.splitlines())}: gantries\[g2\].reach"):
        read_cell(tmp_path / "line.yaml", SCHEMAS)


def test_reading_a_cell_loads_no_heavy_library():
    script = (
        "import sys; from cellwright.core.documents import read_cell;"
        "from cellwright.gantry import bound, model;"
        "read_cell(sys.argv[1], {'gantry': model.GantryCell});"
        "print(*{'jax', 'numba', 'pint', 'scipy'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, str(EXAMPLES / "model-1.yaml")]
    assert subprocess.run(command, capture_output=True, check=True).stdout.split() == []
