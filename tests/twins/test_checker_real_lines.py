"""For each rule of real lines, a short valid trace, and faults planted in it or in its cell."""

from itertools import islice

import pytest

from twins import facts, layouts
from twins.checker import check

END = 40


def line(*stations, gantry=(), **keys):
    """Everything stands in one place unless it says otherwise, so that traces need no moves."""
    ends = {"name": "In", "role": "input"}, {"name": "Out", "role": "output"}
    return {
        "handling": {"pick": 1, "drop": 1},
        "stations": [{"position": 0} | station for station in (*ends, *stations)],
        "route": ["turn"],
        "gantries": [{"name": "g", "grippers": 2, "speed": 1, **dict(gantry)}],
    } | keys


def machine(**keys):
    return {"name": "M", "step": "turn", "time": 5} | keys


def violations(cell, script, end=END):
    """A script's rows read `start end resource event station part type`, with `-` for none."""
    stations = {station["name"]: station for station in cell["stations"]}
    placed = zip(cell["gantries"], layouts.start_places(cell), strict=True)
    rows = []
    for text in [f"0 0 {gantry['name']} place {place}" for gantry, place in placed] + script.split(","):
        words = [word.strip("-") for word in text.split()]
        row = dict.fromkeys(("start", "end", "resource", "event", "station", "part", "type"), "")
        row.update(zip(row, words, strict=False))
        if station := stations.get(row["station"]):
            row["position"] = facts.place_of(station, row["event"])[1]
        else:
            row["position"], row["station"] = row["station"], ""
        rows.append(row)
    return check(cell, rows, end)


def changed(cell, name, **keys):
    """With other values at one station, gantry or type. None removes a key."""

    def change(entry):
        return {k: v for k, v in (entry | keys).items() if v is not None} if entry["name"] == name else entry

    return cell | {
        key: list(map(change, cell[key])) for key in ("stations", "gantries", "parts") if key in cell
    }


SHELF = {"name": "S", "role": "buffer", "after": "input", "capacity": 2, "time": 3}
BELT = {
    "name": "C",
    "role": "conveyor",
    "step": "cool",
    "exit": 0.5,
    "exit_rail": "B",
    "capacity": 1,
    "time": 4,
}
RAILS = [
    {"name": "g", "grippers": 1, "speed": 1},
    {"name": "h", "grippers": 1, "speed": 1, "rail": "B"},
    {"name": "i", "grippers": 1, "speed": 1, "rail": "B"},
]
ASIDE = {"name": "D", "role": "inspection", "time": 0}, {"name": "Bin", "role": "scrap"}
FAILING = {"mtbf": 90, "mttr": {"samples": [10]}, "failures_on": "operating"}

CASES = {
    "buffer": (
        line(SHELF, machine(time=0)),
        """0 1 g pick In 1, 1 2 g drop S 1, 2 3 g pick In 2, 3 4 g drop S 2, 2 5 S work S 1, 4 7 S work S 2,
        7 8 g pick S 1, 8 9 g pick S 2, 9 10 g drop M 1""",
    ),
    "chain": (
        line(
            SHELF | {"time": 0, "position": 1},
            SHELF | {"time": 0, "position": 3, "name": "T"},
            machine(position=4),
            clearance=0.5,
            gantries=[
                {"name": "g", "grippers": 1, "speed": 1, "reach": [0, 1]},
                {"name": "h", "grippers": 1, "speed": 1, "reach": [1, 3]},
                {"name": "i", "grippers": 1, "speed": 1, "reach": [3, 4]},
            ],
        ),
        """0 1 i move M, 0 1 h move 2, 0 1 g pick In 1, 1 2 g move S, 2 3 g drop S 1, 3 4 g move In,
        4 5 h move S, 5 6 h pick S 1, 6 8 h move T, 8 9 h drop T 1""",
    ),
    "rails": (
        changed(line(BELT, route=["cool"], gantries=RAILS, clearance=1), "Out", rail="B"),
        """0 1 i move 2, 0 1 g pick In 1, 1 2 g drop C 1, 2 2.5 h move 0.5, 2 6 C work C 1, 6 7 h pick C 1,
        7 7.5 h move Out, 8 9 h drop Out 1""",
    ),
    "batch": (
        line(machine(batch=2, batch_wait=3), parts=[{"name": "A", "batch": 3}, {"name": "B", "batch": 3}]),
        """0 1 g pick In 1 A, 1 2 g drop M 1 A, 2 3 g pick In 2 A, 3 4 g drop M 2 A, 4 5 g pick In 3 A,
        4 9 M work M 1, 4 9 M work M 2, 9 10 g pick M 1 A, 10 11 g drop M 3 A, 11 12 g drop Out 1 A,
        20 21 g pick M 2 A, 24 29 M work M 3""",
    ),
    "steps": (
        line(machine(step=["turn", "mill"], times={"mill": 2}), route=["turn", "mill"]),
        """0 1 g pick In 1, 1 2 g drop M 1, 2 7 M work M 1, 7 8 g pick M 1, 8 9 g drop M 1, 9 11 M work M 1,
        11 12 g pick M 1, 12 13 g drop Out 1""",
    ),
    "types": (
        line(
            machine(changeover=2, tool_change={"every": 1, "time": 1}),
            {"name": "In2", "role": "input"},
            {"name": "Out2", "role": "output"},
            gantry={"finished_after": "turn"},
            parts=[{"name": "A"}, {"name": "B", "times": {"turn": 4}, "input": "In2", "output": "Out2"}],
        ),
        """0 1 g pick In 1 A, 1 2 g drop M 1 A, 2 3 g pick In2 2 B, 2 7 M work M 1, 7 8 g pick M 1 A,
        8 9 g drop M 2 B, 9 10 g drop Out 1 A, 9 12 M setup M, 12 16 M work M 2, 16 17 g pick M 2 B,
        17 18 g drop Out2 2 B""",
    ),
    "aside": (
        line(machine(time=0, scrap=0.1, inspect={"every": 2, "at": "D"}), *ASIDE, ASIDE[0] | {"name": "E"}),
        """0 1 g pick In 1, 1 2 g drop M 1, 2 3 g pick M 1, 3 4 g drop Out 1,
        4 5 g pick In 2, 5 6 g drop M 2, 6 7 g pick M 2, 7 8 g drop Bin 2,
        8 9 g pick In 3, 9 10 g drop M 3, 10 11 g pick M 3, 11 12 g drop D 3,
        12 13 g pick D 3, 13 14 g drop Out 3""",
    ),
    "failures": (
        line(machine(**FAILING), gantry=FAILING),
        """0 1 g pick In 1, 1 11 g down, 11 12 g drop M 1, 14 24 M down M, 12 27 M work M 1,
        27 28 g pick M 1""",
    ),
    "delay": (
        line(machine(time=0), decision_delay=1, handling={"pick": 1, "drop": 1, "swap": 1.5}),
        "1 2 g pick In 1, 3 4 g drop M 1, 5 6 g pick In 2, 7 8 g pick M 1, 9 9.5 g drop M 2",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_valid_trace_passes(case):
    assert violations(*CASES[case]) == []


@pytest.mark.parametrize(
    ("case", "old", "new", "words"),
    [
        ("buffer", "pick S 1, 8 9 g pick S 2", "pick S 2, 8 9 g pick S 1", "out of order"),
        ("buffer", "7 8 g pick S 1", "4.5 5.5 g pick S 1", "picked early"),
        ("buffer", "2 5 S work", "1 4 S work", "from the end of the drop"),
        ("buffer", "2 5 S work", "2 6 S work", "does not fit the work time"),
        ("buffer", "drop M 1", "drop S 1", "not the next stop"),
        ("buffer", "drop M 1", "drop Out 1", "not the next stop"),
        ("buffer", "4 7 S work S 2", "4 7 S setup S", "only a machine"),
        ("buffer", "4 7 S work S 2", "4 7 S work S 1", "finished already"),
        (
            "chain",
            "drop T 1",
            "drop T 1, 9 10 h pick T 1, 10 12 h move S, 12 13 h drop S 1",
            "not the next stop",
        ),
        ("rails", "0 1 i move 2,", "", "h and i are 0.5 m apart"),
        ("rails", "6 7 h pick", "6 7 g pick", "not at the station"),
        ("rails", "2 2.5 h move 0.5,", "", "not at the station"),
        ("rails", "8 9 h drop Out 1", "8 9 h drop C 1", "not at the station"),
        ("rails", "6 7 h pick", "5 6 h pick", "picked early"),
        ("batch", "24 29 M work", "23 28 M work", "should start 3 s after 21 s"),
        ("batch", "24 29 M work", "25 30 M work", "should start 3 s after 21 s"),
        ("batch", "24 29 M work", "14 19 M work", "with a finished part inside"),
        ("batch", "4 9 M work M 1", "2 7 M work M 1", "not worked together"),
        ("batch", "2 A", "2 B", "mixed batch"),
        ("batch", "4 9 M work M 2,", "", "before its work is reported"),
        ("batch", "4 5 g pick In 3 A", "4 5 g pick In 3 A, 5 6 g drop M 3 A", "is full"),
        ("steps", "8 9 g drop M", "8 9 g drop Out", "not the next stop"),
        ("steps", "12 13 g drop Out", "12 13 g drop M", "not the next stop"),
        ("types", "drop Out2", "drop Out", "not the next stop"),
        ("types", "pick In2", "pick In", "does not supply"),
        ("types", "drop Out 1 A", "drop Out 1 B", "changes its type"),
        ("types", "drop Out 1 A", "drop Out 1 C", "unknown type"),
        ("types", "2 B", "2 A", "out of the planned sequence"),
        ("types", "9 12 M setup M, 12 16", "9 13", "set-up is missing"),
        ("types", "9 12 M setup M, 12 16", "9 11 M setup M, 11 15", "does not fit the setup time"),
        ("types", "12 16 M work", "11 15 M work", "when the set-up ends"),
        ("types", "2 7 M work", "0 0.5 M setup M, 2 7 M work", "no part waiting"),
        ("types", "1 2 g drop M 1 A,", "", "gripper for the role"),
        ("aside", "drop Out 1", "drop D 1", "1 of 1 good parts"),
        ("aside", "drop Bin 2", "drop Out 2", "0 of 2 good parts"),
        ("aside", "drop D 3", "drop E 3", "not the next stop"),
        ("aside", "drop Out 3", "drop Bin 3", "D makes no scrap"),
        ("failures", "11 12 g drop", "10 11 g drop", "the gantry is down"),
        ("failures", "1 11 g down", "0.5 10.5 g down", "the gantry is down"),
        ("failures", "1 11 g down", "29 39 g down", "not operating"),
        ("failures", "1 11 g down", "1 10 g down", "misfit repair time"),
        ("failures", "14 24 M down", "29 39 M down", "not operating"),
        ("failures", "12 27 M work", "12 25 M work", "does not fit the work time"),
        ("delay", "3 4 g drop", "2.9 3.9 g drop", "less than the delay"),
        ("delay", "9 9.5 g drop", "9 10 g drop", "swap time"),
        ("delay", "9 9.5 g drop", "9.5 10 g drop", "drop time"),
    ],
)
def test_a_planted_fault_is_caught(case, old, new, words):
    cell, script = CASES[case]
    assert any(words in violation for violation in violations(cell, script.replace(old, new)))


@pytest.mark.parametrize(
    ("case", "name", "keys", "words"),
    [
        ("buffer", "S", {"capacity": None}, "is full"),
        ("buffer", "S", {"after": "turn"}, "not the next stop"),
        ("buffer", "S", {"enabled": False}, "switched off"),
        ("batch", "M", {"batch_wait": 0.5}, "should be running"),
        ("batch", "M", {"batch_wait": None}, "should start 5 s after"),
        ("steps", "M", {"times": None}, "picked early"),
        ("types", "B", {"times": {"turn": 4, "M": 3}}, "does not fit the work time"),
        ("types", "B", {"route": []}, "not the next stop"),
        ("types", "A", {"share": 3}, "out of the planned sequence"),
        ("types", "M", {"changeover": None}, "does not fit the setup time"),
        ("types", "M", {"tool_change": {"every": 2, "time": 1}}, "does not fit the setup time"),
        ("types", "g", {"finished_after": "mill"}, "gripper for the role"),
        ("aside", "M", {"scrap": None}, "M makes no scrap"),
        ("aside", "M", {"inspect": None}, "not the next stop"),
        ("failures", "g", {"mtbf": None, "mttr": None}, "never fails"),
        ("failures", "M", {"mtbf": None, "availability": 1}, "never fails"),
        ("failures", "M", {"mttr": None, "availability": 0.999}, "misfit repair time"),
    ],
)
def test_the_trace_does_not_fit_another_cell(case, name, keys, words):
    cell, script = CASES[case]
    assert any(words in violation for violation in violations(changed(cell, name, **keys), script))


@pytest.mark.parametrize(
    ("first", "second", "sequence"),
    [
        ({"batch": 3}, {"batch": 2}, "AAABBAAABB"),
        ({"share": 0.75}, {"share": 0.25}, "AABAAABAAA"),
        ({"share": 1}, {"share": 1, "batch": 4}, "AABBBBAAAA"),
    ],
)
def test_planned_sequence_by_hand(first, second, sequence):
    cell = line(parts=[{"name": "A"} | first, {"name": "B"} | second])
    assert "".join(islice(facts.planned_types(cell), 10)) == sequence


def test_lone_passage_by_hand():
    busy = machine(batch=2, changeover=7, tool_change={"every": 9, "time": 11}, inspect={"every": 9})
    cell = line(SHELF, busy, ASIDE[0] | {"time": 13}, decision_delay=0.25)
    # Four carries of a pick, a drop and four delays; the shelf; set-ups, batch wait and work; the drawer.
    assert layouts.lone_passage(cell) == 4 * 3 + 3 + (7 + 11 + 5 + 5) + 13


TWO_SUPPLIES = line(
    {"name": "In2", "role": "input", "arrivals": 500},
    route=[],
    parts=[{"name": "A", "input": "In"}, {"name": "B", "input": "In2"}],
)


@pytest.mark.parametrize(
    ("cell", "script", "last_good_end"),
    [
        (CASES["aside"][0], "0 1 g pick In 1, 1 2 g drop M 1, 2 3 g pick M 1, 3 4 g drop Bin 1", 4 + 20 * 6),
        (CASES["failures"][0], "0 1 g pick In 1, 1 11 g down", 10 + 20 * 9),
        (TWO_SUPPLIES, "0 1 g pick In 1 A, 1 2 g drop Out 1 A", 500 + 20 * 2),
    ],
    ids=["scrap is a delivery", "a gantry's repair is excused", "the supply of the type due is excused"],
)
def test_a_stall_is_caught_just_past_its_limit(cell, script, last_good_end):
    assert violations(cell, script, last_good_end - 1) == []
    (violation,) = violations(cell, script, last_good_end + 1)
    assert violation.startswith("stalled")
