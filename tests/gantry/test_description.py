from cellwright.gantry import description
from cellwright.gantry.bound import upper_bound
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell

PLAIN = {
    "handling": {"pick": 1, "drop": 1},
    "stations": [
        {"name": "In", "role": "input", "position": 0},
        {"name": "M", "step": "mill", "position": 2, "time": 50},
        {"name": "Out", "role": "output", "position": 4},
    ],
    "route": ["mill"],
    "gantries": [{"name": "g", "grippers": 2, "speed": 1}],
}
REAL = PLAIN | {
    "decision_delay": 0.2,
    "stations": [
        {"name": "In", "role": "input", "position": 0},
        {"name": "M", "step": "mill", "position": 2, "time": 50, "batch": 2, "changeover": 30, "scrap": "1%"}
        | {"tool_change": {"every": 50, "time": 240}, "inspect": {"every": 20}}
        | {"availability": "95%", "mttr": 60, "failures_on": "operating"},
        {"name": "Spare", "step": "mill", "position": 3, "time": 50, "enabled": False},
        {"name": "Drawer", "role": "inspection", "position": 4, "time": 60},
        {"name": "Bin", "role": "scrap", "position": 5},
        {"name": "Belt", "role": "conveyor", "position": 6, "after": "mill", "capacity": 8, "time": 40}
        | {"exit": 1, "exit_rail": "far"},
        {"name": "Out", "role": "output", "position": 4, "rail": "far"},
    ],
    "parts": [
        {"name": "Short", "share": "70%"},
        {"name": "Long", "share": "30%", "batch": 20, "times": {"mill": 80}, "input": "In"},
    ],
    "gantries": [
        {"name": "a", "grippers": 2, "speed": 1, "finished_after": "mill"},
        {"name": "b", "grippers": 1, "speed": 1, "rail": "far", "mtbf": 990, "mttr": 10},
    ],
}


def told(tell, data):
    layout = Layout(GantryCell(**data))
    return tell(layout, upper_bound(layout))


def entries(table):
    return {row[0]: dict(zip(table.header, row, strict=True)) for row in table.rows}


def test_a_plain_line_has_no_empty_column():
    route, stations, gantries, _ = told(description.overview, PLAIN).blocks
    assert route.text == "Route: input > mill > output"
    assert stations.header == ("Station", "Position", "Does", "Mean time", "Served by", "Load at bound")
    assert gantries.rows == (("g", "2", "1 m/s", "In to Out", "15%"),)


def test_the_tables_tell_of_every_feature():
    parts, stations, extras, gantries, _ = told(description.overview, REAL).blocks
    assert parts.rows == (
        ("Short", "70%", "", "input > mill > output"),
        ("Long", "30%", "20", "In > mill > output"),
    )
    assert extras.rows == (("M", "30 s", "4 min every 50 parts", "1 in 20", "1%"),)
    stations, gantries = entries(stations), entries(gantries)
    assert stations["M"] == {
        "Station": "M",
        "Rail": "",
        "Position": "2 m",
        "Does": "mill",
        "Holds": "2",
        "Mean time": "50 s to 80 s",
        "Available": "95.0% in operation",
        "Served by": "a",
        "Load at bound": "100%",
    }
    assert (stations["Spare"]["Does"], stations["Belt"]["Does"]) == ("switched off", "conveyor after mill")
    assert [stations["Belt (exit)"][key] for key in ("Rail", "Position", "Served by")] == ["far", "1 m", "b"]
    assert gantries["a"]["Fixed roles"] == "finished after mill"
    assert (gantries["b"]["Available"], gantries["b"]["Serves"]) == ("99.0%", "Belt (exit) to Out")


def test_switched_off_is_not_the_same_as_unused():
    facts = {fact.key: fact.value for fact in told(description.facts, REAL)}
    assert (facts["switched_off"], facts["unused_stations"]) == (["Spare"], [])
    assert facts["mix"] == {"Short": 0.7, "Long": 0.3}


def test_assumptions_name_only_what_the_line_has():
    plain, real = (" ".join(description.assumptions(GantryCell(**data))) for data in (PLAIN, REAL))
    for words in (
        "0.2 s before each decision",
        "different rails",
        "only raw parts",
        "on operating time at M",
        "blocks the rail",
        "in the order that they came",
        "start together",
        "tool changes",
        "is inspected",
        "Scrap",
        "Part types",
        "taking no part: Spare",
    ):
        assert words in real
        assert words not in plain
    assert "Nothing ever fails" in plain
    assert "apart" not in real  # each rail has one gantry
