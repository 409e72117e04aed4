import math
import subprocess
import sys
from importlib.resources import files

import pytest
from twins.layouts import generate, generate_real

from cellwright.core.distributions import Distribution
from cellwright.core.documents import parse_cell, read_cell
from cellwright.core.errors import InputError
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import Gantry, GantryCell, Handling, Station

SCHEMAS = {"gantry": GantryCell}
EXAMPLES = files("cellwright.gantry") / "examples"


def example(name):
    return read_cell(EXAMPLES / f"{name}.yaml", SCHEMAS)


def small_cell(machine=(), gantry=(), more=(), **keys):
    stations = [
        Station(name="In", role="Input", position=0),
        Station(**{"name": "M", "step": "mill", "position": 3, "time": 20} | dict(machine)),
        Station(name="Out", role="output", position=6),
        *more,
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
    assert machine.share_up == 0.9


def test_examples_and_generated_cells_survive_a_dump():
    cells = [read_cell(path, SCHEMAS) for path in EXAMPLES.iterdir() if path.name.endswith(".yaml")]
    cells += [parse_cell(make(seed), SCHEMAS) for make in (generate, generate_real) for seed in range(50)]
    for cell in [*cells, small_cell(priorities=[{"at": ["mill", "In"], "action": "Pick", "gantry": "g"}])]:
        assert parse_cell(cell.model_dump(mode="json"), SCHEMAS) == cell


def test_explicit_failure_distributions_are_kept():
    machine = small_cell({"mtbf": {"uniform": [50, 70]}, "mttr": {"samples": [20]}}).stations[1]
    assert (machine.up_time.shape, machine.repair_time.is_random) == ("uniform", False)
    assert machine.share_up == 0.75


@pytest.mark.parametrize("absent", ["mtbf", "mttr", "availability"])
def test_any_two_keys_describe_failures(absent):
    keys = {"mtbf": "19 min", "mttr": "1 min", "availability": "95%"} | {absent: None}
    cell = small_cell(keys, keys)
    for equipment in (cell.stations[1], cell.gantries[0]):
        found = equipment.up_time.mean, equipment.repair_time.mean, equipment.share_up
        assert found == pytest.approx((1140, 60, 0.95))


def test_full_availability_means_no_failures():
    assert small_cell({"availability": "100%", "mttr": 60}).stations[1].up_time is None


def test_the_most_particular_time_counts():
    parts = [
        {"name": "plain"},
        {"name": "by step", "times": {"mill": 40}},
        {"name": "by station", "times": {"mill": 40, "M": 50}},
    ]
    cell = small_cell({"step": ["mill", "bore"], "times": {"mill": 30}}, route=["mill", "bore"], parts=parts)
    assert [visit.time.mean for visit in Layout(cell).visits if visit.time] == [30, 20, 40, 20, 50, 50]


@pytest.mark.parametrize(
    ("first", "second", "shares"),
    [
        ({}, {}, [0.5, 0.5]),
        ({"batch": 30}, {"batch": 10}, [0.75, 0.25]),
        ({"share": "20%", "batch": 30}, {"share": "80%"}, [0.2, 0.8]),
    ],
)
def test_the_mix(first, second, shares):
    cell = small_cell(parts=[{"name": "A"} | first, {"name": "B"} | second])
    assert Layout(cell).shares == pytest.approx(shares)


BELT = {"name": "B", "role": "conveyor", "position": 4, "exit": 5, "after": "mill", "capacity": 3, "time": 9}
SHELF = {"name": "S", "role": "buffer", "position": 4, "after": "mill"}
DRAWER = {"name": "D", "role": "inspection", "position": 9, "time": 60}
BIN = {"name": "Bin", "role": "scrap", "position": 9}


def carries(cell):
    layout = Layout(cell)
    ends = (layout.stops_of(carry) for carry in layout.carries)
    return {" ".join(layout.stations[stop].name for stop in stops) for stops in ends}


def test_a_buffer_may_be_skipped_unless_it_is_a_step():
    assert carries(small_cell(more=[SHELF])) == {"In M", "M S", "S Out", "M Out"}
    cell = small_cell(more=[SHELF | {"after": None, "step": "rest"}], route=["mill", "rest"])
    assert carries(cell) == {"In M", "M S", "S Out"}


def test_parts_go_between_buffers_only_forwards():
    shelves = [SHELF, SHELF | {"name": "T", "position": 5}]
    assert carries(small_cell(more=shelves)) == {"In M", "M S", "M T", "M Out", "S Out", "T Out"}
    gantries = [
        {"name": name, "grippers": 1, "speed": 1, "reach": reach}
        for name, reach in zip("abc", (["In", "S"], ["S", "T"], ["T", "Out"]), strict=True)
    ]
    cell = small_cell(more=shelves, gantries=gantries, clearance=0.5)
    assert carries(cell) == {"In M", "M S", "S T", "T Out"}


def test_a_reach_ends_at_the_nearer_end_of_a_conveyor():
    gantries = [
        {"name": "a", "grippers": 1, "speed": 1, "reach": ["In", "B"]},
        {"name": "b", "grippers": 1, "speed": 1, "reach": ["B", "Out"]},
    ]
    cell = small_cell(more=[BELT], gantries=gantries, clearance=0.5)
    assert [cell.reach_of(gantry) for gantry in cell.gantries] == [(0, 4), (5, 6)]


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
    "role input has no step": {"machine": {"role": "input"}},
    "no role and no step": {"machine": {"step": None}},
    "time is missing": {"machine": {"time": None}},
    "role.*Write input": {"machine": {"role": "source"}},
    "role output has no time": {"machine": {"step": None, "role": "output"}},
    "only an input has arrivals": {"machine": {"arrivals": 5}},
    "mttr is missing": {"machine": {"mtbf": 100}},
    "mtbf: the mean must be at least": {"machine": {"mtbf": 0, "mttr": 1}},
    "used twice": {"machine": {"name": "In"}},
    "one line of visible text": {"machine": {"name": "a\nb"}},
    "route lacks this step.*Did you mean mill": {"machine": {"step": "Mill"}},
    r"stations\[M\].handling: a swap of 4 s is shorter": {"machine": {"handling": {"pick": 5}}},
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

SHORT = {"reach": ["In", "Out"]}
TWO_RAILS = [TWO_GANTRIES[0], TWO_GANTRIES[1] | {"rail": "far"}]
MISTAKES |= {
    "a machine has no capacity.*Write batch": {"machine": {"capacity": 2}},
    "role buffer has no batch.*machine": {"more": [SHELF | {"batch": 2}]},
    "role input has no time.*arrivals": {"machine": {"step": None, "role": "input"}},
    "step is missing": {"machine": {"step": None, "role": "turnover"}},
    "exit is missing": {"more": [BELT | {"exit": None}]},
    "capacity is missing": {"more": [BELT | {"capacity": None}]},
    r"stations\[D\]: time is missing": {"more": [DRAWER | {"time": None}]},
    "a buffer needs either after or step": {"more": [SHELF | {"after": None}]},
    "a conveyor needs either after or step": {"more": [BELT | {"step": "mill"}]},
    "after: there is no such step.*Did you mean mill": {"more": [SHELF | {"after": "mil"}]},
    "capacity: this is not a count": {"more": [SHELF | {"capacity": 0}]},
    "batch: this is not a count": {"machine": {"batch": 1.5}},
    "every: this is not a count": {"machine": {"tool_change": {"every": "often", "time": 5}}},
    "batch_wait: .*negative": {"machine": {"batch": 2, "batch_wait": -1}},
    "decision_delay: .*negative": {"decision_delay": -1},
    "step: the list is empty": {"machine": {"step": []}},
    "does not do this step": {"machine": {"times": {"bore": 5}}},
    r"stations\[M\]: time is missing": {
        "machine": {"step": ["mill", "bore"], "time": None, "times": {"mill": 5}},
        "route": ["mill", "bore"],
    },
    "neither yes nor no": {"machine": {"enabled": "maybe"}},
    "every station of this step is switched off": {"machine": {"enabled": False}},
    "at most 50% may be scrap": {"machine": {"scrap": 1}},
    "scrap: its parts have nowhere to go": {"machine": {"scrap": "1%"}, "more": [BIN | {"enabled": False}]},
    "inspect: its parts have nowhere to go": {"machine": {"inspect": {"every": 5}}},
    "no such inspection station": {"machine": {"inspect": {"every": 5, "at": "Out"}}, "more": [DRAWER]},
    "from M to a scrap exit": {"machine": {"scrap": "1%"}, "more": [BIN], "gantry": SHORT},
    "from M to an inspection station": {
        "machine": {"inspect": {"every": 5}},
        "more": [DRAWER],
        "gantry": SHORT,
    },
    "a share is at most 1": {"machine": {"availability": 95, "mttr": 5}},
    "mtbf and mttr already set it": {"machine": {"availability": 0.9, "mttr": 5, "mtbf": 45}},
    "availability: mttr is missing": {"gantry": {"availability": 0.9}},
    "no time between failures": {"machine": {"availability": 0, "mttr": 5}},
    "failures_on.*clock or operating": {"machine": {"failures_on": "busy"}},
    "fixed roles need two grippers": {"gantry": {"grippers": 1, "finished_after": "mill"}},
    "finished_after: there is no such step": {"gantry": {"finished_after": "M"}},
    "route is missing": {"route": None, "parts": [{"name": "A", "route": ["mill"]}, {"name": "B"}]},
    "Give every part type its own name": {"parts": [{"name": "A"}, {"name": "A"}]},
    r"parts\[A\].route.*no station does this step": {"parts": [{"name": "A", "route": ["mill", "bore"]}]},
    "no such step or station on its route": {"parts": [{"name": "A", "times": {"Out": 5}}]},
    "there is no such input": {"parts": [{"name": "A", "input": "Out"}]},
    "there is no such output": {"parts": [{"name": "A", "output": "In"}]},
    "share is missing": {"parts": [{"name": "A", "share": 2}, {"name": "B"}]},
    "a share must be from": {"parts": [{"name": "A", "share": 0}]},
    "carry a part A from step mill .* to the output .Far at 9 m": {
        "parts": [{"name": "A", "output": "Far"}],
        "more": [{"name": "Far", "role": "output", "position": 9}],
        "gantry": SHORT,
    },
    "33 part types": {"parts": [{}] * 33},
    "rail is missing": {"gantry": {"rail": "main"}},
    r"\.rail: there is no such rail with a gantry": {"machine": {"rail": "far"}},
    "exit_rail: there is no such rail.*Did you mean far": {
        "more": [BELT | {"exit_rail": "fra"}],
        "gantries": TWO_RAILS,
    },
    "this station is on another rail": {"gantries": [TWO_RAILS[0], TWO_RAILS[1] | SHORT]},
    "no gantry can carry a part from the input.* on rail far": {
        "machine": {"rail": "far"},
        "gantries": TWO_RAILS,
    },
    "at: there is no such station or step": {"priorities": [{"at": "g"}]},
    "gantry: there is no such gantry": {"priorities": [{"at": "M", "gantry": "M"}]},
    "3,001 places for parts": {"more": [SHELF | {"capacity": 3000}]},
    "261 stations, with conveyors counted twice": {"more": [BELT | {"name": f"B{n}"} for n in range(129)]},
    "64 gantries, with those of fixed roles counted twice": {
        "gantries": [
            {"name": f"g{n}", "grippers": 2, "speed": 1, "finished_after": "mill"} for n in range(32)
        ],
        "clearance": 1,
    },
    "the routes have over": {"route": ["mill"] * 128, "parts": [{"name": f"P{n}"} for n in range(32)]},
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
