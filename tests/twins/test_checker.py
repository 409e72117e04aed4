import copy
import csv
import random
from itertools import pairwise

import pytest

from twins import facts, layouts
from twins.checker import check, check_file

COLUMNS = ("start", "end", "resource", "event", "station", "position", "part")
END = 60
CELL = {
    "handling": {"pick": 1, "drop": 2, "swap": 2.5},
    "clearance": 1,
    "stations": [
        {"name": "In", "role": "input", "position": 0, "arrivals": 3},
        {"name": "A", "step": "turn", "position": 4, "time": 10, "mtbf": 100, "mttr": 5},
        {"name": "B", "step": "mill", "position": 8, "time": {"uniform": [2, 4]}},
        {
            "name": "Out",
            "role": "output",
            "position": 9,
            "handling": {"pick": 1, "drop": {"samples": [1, 3]}},
        },
    ],
    "route": ["turn", "mill"],
    "gantries": [
        {"name": "g1", "grippers": 2, "speed": 2, "reach": ["In", "B"]},
        {"name": "g2", "grippers": 1, "speed": 2, "acceleration": 1, "reach": [2, "Out"]},
    ],
}
TRACE = {
    "place g1": (0, 0, "g1", "place", "In", 0, ""),
    "place g2": (0, 0, "g2", "place", "", 2, ""),
    "make room": (0, 5.5, "g2", "move", "Out", 9, ""),
    "take 1": (3, 4, "g1", "pick", "In", 0, 1),
    "take 2": (6, 7, "g1", "pick", "In", 0, 2),
    "to A": (7, 9, "g1", "move", "A", 4, ""),
    "load A": (9, 11, "g1", "drop", "A", 4, 1),
    "failure": (15, 20, "A", "down", "A", "", ""),
    "unload A": (26, 27, "g1", "pick", "A", 4, 1),
    "swap": (27, 28.5, "g1", "drop", "A", 4, 2),
    "to B": (28.5, 30.5, "g1", "move", "B", 8, ""),
    "load B": (30.5, 32.5, "g1", "drop", "B", 8, 1),
    "leave B": (32.5, 33, "g1", "move", "", 7, ""),
    "follow": (32.5, 34.5, "g2", "move", "B", 8, ""),
    "unload B": (35, 36, "g2", "pick", "B", 8, 1),
    "to Out": (36, 38, "g2", "move", "Out", 9, ""),
    "deliver": (38, 39, "g2", "drop", "Out", 9, 1),
    "ignored": (3, 3, "In", "arrive", "In", "", ""),
}
PLACES = [TRACE["place g1"], TRACE["place g2"]]


def as_rows(tuples):
    return [dict(zip(COLUMNS, values, strict=True)) for values in tuples]


def edited(label, **changes):
    rows = dict(zip(TRACE, as_rows(TRACE.values()), strict=True))
    rows[label].update(changes)
    return list(rows.values())


def extended(*tuples):
    return as_rows([*TRACE.values(), *tuples])


def cell_with(table, index, **changes):
    cell = copy.deepcopy(CELL)
    cell[table][index].update(changes)
    return cell


def test_a_valid_trace_passes():
    assert check(CELL, extended(), END) == []


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (edited("place g2", position=3), "wrong start place"),
        (edited("place g2", event="ignored"), "not placed"),
        (edited("to A", start=6.5, end=8.5), "two actions at once"),
        (edited("to A", end=8.9), "the move takes"),
        (edited("to A", start=7.1), "the move takes"),
        (edited("make room", end=3.5), "the move takes"),
        (edited("follow", start=32, end=34), "clearance"),
        (edited("to A", station="B"), "not the station's position"),
        (edited("to Out", event="ignored"), "not at the station"),
        (edited("take 1", end=3.9), "pick time"),
        (edited("swap", end=28), "swap time"),
        (edited("swap", start=27.25, end=28.75), "drop time"),
        (edited("deliver", end=40), "drop time"),
        (edited("failure", end=20.01), "picked early"),
        (edited("load B", start=31.5, end=33.5), "picked early"),
        (edited("take 2", part=1), "used twice"),
        (edited("take 2", start=5, end=6), "faster than the supply"),
        (edited("take 1", start=0, end=1), "faster than the supply"),
        (edited("unload B", part=2), "is not there"),
        (edited("deliver", part=2), "does not hold"),
        (edited("unload A", event="ignored"), "is full"),
        (edited("load A", event="ignored"), "is not there"),
        (edited("deliver", station="Exit"), "unknown station"),
        (edited("deliver", resource="g3"), "unknown gantry"),
        (edited("deliver", part=""), "no part number"),
        (edited("deliver", end=37), "impossible times"),
        (edited("to Out", position=float("nan")), "no position"),
        (extended((8, 10, "A", "down", "A", "", "")), "is down"),
        (extended((25.5, 26.5, "A", "down", "A", "", "")), "is down"),
        (extended((16, 17, "A", "down", "A", "", "")), "fails while down"),
        (extended((50, 51, "B", "down", "B", "", "")), "never fails"),
        (extended((50, 54, "g1", "move", "", -1, "")), "out of reach"),
        (extended((50, 50, "g1", "move", "", 7, "")), "no length"),
        (extended((50, 50, "g1", "place", "", 7, "")), "second time"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_planted_fault_is_caught(rows, words):
    assert any(words in violation for violation in check(CELL, rows, END))


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        (cell_with("gantries", 0, grippers=1), "no free gripper"),
        (cell_with("gantries", 0, reach=["In", 7.5]) | {"route": ["turn"]}, "out of reach"),
        (cell_with("stations", 1, mttr={"uniform": [1, 2]}), "repair time"),
        (CELL | {"route": ["turn", "mill", "turn"]}, "not the next stop"),
        (CELL | {"route": ["mill", "turn"]}, "not the next stop"),
        (CELL | {"clearance": 1.00001}, "clearance"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_trace_does_not_fit_a_stricter_cell(cell, words):
    assert any(words in violation for violation in check(cell, extended(), END))


def test_a_failure_may_begin_during_a_pick():
    assert check(CELL, extended((26.5, 26.9, "A", "down", "A", "", "")), END) == []


@pytest.mark.parametrize(("delay", "violations"), [(0.5, 0), (0.4999, 1)])
def test_clearance_is_checked_between_the_ends_of_moves(delay, violations):
    # The gap is 2 + t²/2 - 2 (t - delay): least at t = 2, where it is 2 * delay. No piece ends there.
    cell = cell_with("gantries", 1, speed=3, reach=[2, 20])
    moves = [(0, 9, "g2", "move", "", 20, ""), (delay, delay + 4, "g1", "move", "B", 8, "")]
    found = check(cell, as_rows(PLACES + moves), END)
    assert len(found) == violations
    assert all(violation.startswith("at 2 s, g1 and g2 are 0.9998 m apart") for violation in found)


def test_random_arrivals_still_limit_the_supply():
    cell = cell_with("stations", 0, arrivals={"exponential": 100})
    picks = [(part, part + 1, "g1", "pick", "In", 0, part) for part in range(2000)]
    assert any("faster than the supply" in found for found in check(cell, as_rows(PLACES + picks), 2000))


def test_lone_passage_by_hand():
    # Empty travel, pick, carry, drop and work on each leg. From A to B, g2 is the slower carrier.
    legs = [4 + 1 + 2 + 2 + 10, 4.5 + 1 + 4 + 2 + 3, 4 + 1 + 2 + 2]
    assert layouts.lone_passage(CELL) == pytest.approx(sum(legs))


STALL_S = 20 * 42.5


@pytest.mark.parametrize(
    ("cell", "rows", "last_good_end"),
    [
        (CELL, extended(), 39 + STALL_S),
        (CELL, extended((100, 200, "A", "down", "A", "", "")), 139 + STALL_S),
        (CELL, as_rows(PLACES), 3 + STALL_S),
        (cell_with("stations", 0, arrivals={"uniform": [1, 5000]}), as_rows(PLACES), 5000 + STALL_S),
    ],
    ids=["after the last delivery", "repair is excused", "from the start", "supply is excused"],
)
def test_a_stall_is_caught_just_past_its_limit(cell, rows, last_good_end):
    assert check(cell, rows, last_good_end - 1) == []
    (violation,) = check(cell, rows, last_good_end + 1)
    assert violation.startswith("stalled")


def test_a_file_is_checked_run_by_run(tmp_path):
    path = tmp_path / "trace.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["run", *COLUMNS])
        writer.writeheader()
        for run, rows in enumerate([extended(), edited("to A", end=8.9)]):
            writer.writerows(row | {"run": run} for row in rows)
    (violation,) = check_file(CELL, path, END)
    assert violation.startswith("run 1: at 7 s, g1 (move, A): the move takes 1.9 s")


def carry_parts_singly(cell, parts, rng):
    """A trace in which only one thing happens at a time, and its end."""
    gantries, places, clock = cell["gantries"], layouts.start_places(cell), 0.0
    rows = [(0, 0, g["name"], "place", "", place, "") for g, place in zip(gantries, places, strict=True)]

    def typical(time):
        return time["samples"][1] if isinstance(time, dict) and "samples" in time else layouts.mean(time)

    def act(index, seconds, *what):
        nonlocal clock
        rows.append((clock, clock + seconds, gantries[index]["name"], *what))
        clock += seconds

    def move(index, goal):
        if abs(goal - places[index]) < facts.ROUNDING_M:
            return
        side = 1 if goal > places[index] else -1
        if 0 <= index + side < len(places) and side * (places[index + side] - goal) < cell["clearance"]:
            move(index + side, goal + side * cell["clearance"])
        act(index, layouts.move_time(gantries[index], abs(goal - places[index])), "move", "", goal, "")
        places[index] = goal

    stages = layouts.usable_legs(cell)
    for part in range(parts):
        target = rng.choice(stages[0])[0]
        clock += typical(target.get("arrivals", 0))
        for legs in stages:
            source, index, target = rng.choice([leg for leg in legs if leg[0] is target])
            for event, station in (("pick", source), ("drop", target)):
                move(index, station["position"])
                seconds = typical(layouts.handling(cell, station)[event])
                act(index, seconds, event, station["name"], station["position"], part)
            clock += typical(target.get("time", 0))
    return as_rows(rows), clock


def test_every_generated_layout_can_be_run():
    for seed in range(200):
        cell = layouts.generate(seed)
        assert cell == layouts.generate(seed)
        assert check(cell, *carry_parts_singly(cell, 3, random.Random(seed))) == [], f"seed {seed}"


def test_generated_layouts_are_awkward():
    cells = [layouts.generate(seed) for seed in range(200)]
    assert {len(cell["gantries"]) for cell in cells} == {1, 2, 3, 4, 5, 6}
    dead_ends = crowded = backward_handovers = 0
    for cell in cells:
        stages = layouts.usable_legs(cell)
        used = {
            station["name"] for legs in stages for source, _, target in legs for station in (source, target)
        }
        dead_ends += len(used) < len(cell["stations"])
        positions = sorted(station["position"] for station in cell["stations"])
        crowded += any(b - a < cell.get("clearance", 0) for a, b in pairwise(positions))
        carriers = [[index for _, index, _ in legs] for legs in stages]
        backward_handovers += any(max(later) < min(earlier) for earlier, later in pairwise(carriers))
    assert min(dead_ends, crowded, backward_handovers) >= 20
