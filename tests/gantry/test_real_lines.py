"""Each feature of real lines against a throughput worked out by hand."""

import pytest
from gantry.cells import one_machine, seconds_a_part

pytestmark = pytest.mark.usefixtures("rules_only")

INSTANT = 1e6  # m/s
HANDLED = {"handling": {"pick": 2, "drop": 3}}


def instant_line(*stations, route=("turn",), gantry=(), **keys):
    """Moves and handling take no time unless a station says so, which leaves the stations to set the pace."""
    every = [{"name": "In", "role": "input"}, *stations, {"name": "Out", "role": "output"}]
    return {
        "kind": "gantry",
        "handling": {"pick": 0, "drop": 0},
        "stations": [{"position": place} | station for place, station in enumerate(every)],
        "route": list(route),
        "gantries": [{"name": "g", "grippers": 1, "speed": INSTANT, **dict(gantry)}],
    } | keys


def machine(step="turn", time=18, **keys):
    return {"name": f"{step} machine", "step": step, "time": time} | keys


def with_stations(cell, *stations):
    return cell | {"stations": [*cell["stations"], *stations]}


def assert_pace(cell, seconds, rel=1e-3):
    assert seconds_a_part(cell, hours=50) == pytest.approx(seconds, rel=rel)


@pytest.mark.parametrize("capacity", [1, 4])
def test_optional_buffer_decouples_two_machines(capacity):
    # Between equal exponential machines the count of parts is uniform on capacity + 3 states; one starves.
    time = {"exponential": 100}
    buffer = {"name": "B", "role": "buffer", "after": "turn", "capacity": capacity}
    cell = instant_line(machine("turn", time), buffer, machine("mill", time), route=["turn", "mill"])
    assert_pace(cell, 100 * (capacity + 3) / (capacity + 2), rel=0.02)


def test_buffer_on_the_route_holds_each_part_for_its_time():
    # Little's law: four places, 100 s each.
    rack = {"name": "B", "role": "buffer", "step": "cool", "capacity": 4, "time": 100}
    assert_pace(instant_line(rack, route=["cool"]), 25)


def test_buffer_without_a_time_holds_nothing_up():
    # Only the gantry's 18 s remain, also beside a time that is given as samples.
    handling = {"pick": {"samples": [1, 3]}, "drop": 3}
    assert_pace(one_machine({"role": "buffer", "time": None}, handling=handling), 18, rel=0.005)


def test_hand_over_shelf_lets_two_gantries_work_at_once():
    # The second is the slower: pick 2, 8 m out in 4, drop 3, and 4 back. The first refills meanwhile, in 9 s.
    shelf = {"name": "Shelf", "role": "buffer", "after": "input", "position": -8}
    gantries = [
        {"name": "first", "grippers": 1, "speed": 2, "reach": ["In", "Shelf"]},
        {"name": "second", "grippers": 1, "speed": 2, "reach": ["Shelf", "Out"]},
    ]
    ends = {"name": "In", "role": "input", "position": -12}, {"name": "Out", "role": "output", "position": 0}
    assert_pace(one_machine(stations=[*ends, shelf], route=[], gantries=gantries, clearance=1), 13)


def test_conveyor_is_loaded_at_one_end_and_unloaded_at_the_other():
    # The ride is over before the gantry gets to the exit: two picks, two drops and 16 m make 4 + 6 + 8 s.
    assert_pace(one_machine({"role": "conveyor", "position": 2, "exit": 6, "capacity": 1, "time": 1}), 18)


def test_conveyor_between_rails_is_limited_by_its_places():
    # Each of five places is taken from the start of the drop to the start of the pick: 3 + 100 s.
    belt = machine("cool", 100, role="conveyor", capacity=5, exit=0, exit_rail="far", **HANDLED)
    cell = instant_line(belt, route=["cool"])
    cell["stations"][-1]["rail"] = "far"
    cell["gantries"].append({"name": "h", "rail": "far", "grippers": 1, "speed": INSTANT})
    assert_pace(cell, 103 / 5)


def test_turn_over_station_is_a_machine():
    # The gantry's 18 s, and 8 s of waiting.
    assert_pace(one_machine({"role": "turnover", "time": 8}), 26)


@pytest.mark.parametrize("batch", [2, 3])
def test_batch_shares_one_process_time(batch):
    # Every part is dropped and picked, and they share the 18 s.
    assert_pace(instant_line(machine(batch=batch, **HANDLED)), 5 + 18 / batch)


@pytest.mark.parametrize(("keys", "wait"), [({"batch_wait": 7}, 7), ({"batch_wait": 0}, 0), ({}, 18)])
def test_batch_that_cannot_fill_starts_after_its_wait(keys, wait):
    # The types alternate and may not share a batch, so every part waits and then runs alone.
    assert_pace(instant_line(machine(batch=2, **keys), parts=[{"name": "A"}, {"name": "B"}]), wait + 18)


def test_station_with_several_steps_takes_each_ones_time():
    centre = {"name": "Centre", "step": ["turn", "mill"], "time": 10, "times": {"mill": 4}}
    assert_pace(instant_line(centre, route=["turn", "mill", "turn"]), 10 + 4 + 10)


@pytest.mark.parametrize(("grippers", "seconds"), [(1, 25), (2, 20)])
def test_washer_visited_twice(grippers, seconds):
    # Two grippers keep the washer busy. With one, a second part would lock the two stations, so it idles.
    stations = machine("wash", 10), machine("turn", 5)
    assert_pace(
        instant_line(*stations, route=["wash", "turn", "wash"], gantry={"grippers": grippers}), seconds
    )


@pytest.mark.parametrize(("finished_after", "seconds"), [("turn", 23), ("mark", 28)])
def test_fixed_gripper_roles_allow_a_swap_only_where_parts_become_finished(finished_after, seconds):
    # Without the swap the lathe also stands during the drop at the marker and the pick at the input.
    gantry = {"grippers": 2, "finished_after": finished_after}
    cell = instant_line(machine(), machine("mark", 0), route=["turn", "mark"], gantry=gantry, **HANDLED)
    assert_pace(cell, seconds)


def test_shares_weight_the_types_times():
    parts = [{"name": "A", "share": "75%", "times": {"turn": 10}}, {"name": "B", "share": "25%"}]
    assert_pace(one_machine(parts=parts), 18 + 0.75 * 10 + 0.25 * 18)


def test_types_follow_their_own_routes():
    # Only every second part needs the lathe, and the mill is done in the meantime.
    parts = [{"name": "A"}, {"name": "B", "route": ["mill"]}]
    assert_pace(instant_line(machine(), machine("mill", 5), parts=parts), 18 / 2)


def test_changeover_comes_once_a_lot():
    parts = [{"name": "A", "batch": 5}, {"name": "B", "batch": 3}]
    assert_pace(one_machine({"changeover": 12}, parts=parts), 36 + 2 * 12 / 8)


def test_supplies_of_two_inputs_add_up():
    second = {"name": "In2", "role": "input", "position": 1, "arrivals": 300}
    assert_pace(with_stations(one_machine(source={"arrivals": 100}), second), 1 / (1 / 100 + 1 / 300))


def test_a_scarce_type_holds_up_the_planned_sequence():
    # Every third part is a B, and one comes every 300 s.
    parts = [{"name": "A", "share": 2, "input": "In"}, {"name": "B", "share": 1, "input": "In2"}]
    second = {"name": "In2", "role": "input", "position": 1, "arrivals": 300}
    assert_pace(with_stations(one_machine(parts=parts), second), 100, rel=2e-3)


def test_a_type_goes_to_its_own_output():
    # Every second part goes 8 m further, which is 8 s there and back.
    parts = [{"name": "A", "output": "Out"}, {"name": "B", "output": "Far"}]
    assert_pace(
        with_stations(one_machine(parts=parts), {"name": "Far", "role": "output", "position": 16}), 40
    )


def test_tool_change_comes_every_nth_part():
    assert_pace(one_machine({"tool_change": {"every": 5, "time": 20}}), 36 + 20 / 5)


def test_set_ups_add_up():
    set_ups = {"changeover": 6, "tool_change": {"every": 2, "time": 20}}
    assert_pace(one_machine(set_ups, parts=[{"name": "A"}, {"name": "B"}]), 36 + 6 + 20 / 2)


def test_slow_inspection_sets_the_pace():
    # The drawer passes one part in 100 s, and three others go by with it.
    drawer = {"name": "Drawer", "role": "inspection", "time": 100}
    assert_pace(instant_line(machine(inspect={"every": 4}), drawer), 25)


def test_scrap_takes_time_and_does_not_count():
    # The bin is 2 m nearer than the output, which saves 2 s.
    cell = with_stations(one_machine({"scrap": "20%"}), {"name": "Bin", "role": "scrap", "position": 6})
    assert_pace(cell, (0.8 * 36 + 0.2 * 34) / 0.8, rel=0.01)


def test_inspection_scraps_its_share_of_the_samples():
    # Half of every second part is lost.
    drawer = {"name": "Drawer", "role": "inspection", "time": 1, "scrap": "50%"}
    cell = instant_line(machine(inspect={"every": 2}), drawer, {"name": "Bin", "role": "scrap"})
    assert_pace(cell, 18 / 0.75, rel=0.01)


@pytest.mark.parametrize(("enabled", "seconds"), [(True, 9), (False, 18)])
def test_a_machine_that_is_switched_off_takes_no_part(enabled, seconds):
    assert_pace(instant_line(machine(), machine(name="Spare", enabled=enabled)), seconds)


@pytest.mark.parametrize("keys", [{"mttr": 30}, {"mtbf": 120}])
def test_availability_is_the_share_of_time_up(keys):
    assert_pace(instant_line(machine(availability="80%", **keys)), 18 / 0.8, rel=0.01)


def test_failure_stops_a_conveyor():
    belt = machine("cool", 100, role="conveyor", capacity=4, exit=1.5, mtbf=120, mttr=30)
    assert_pace(instant_line(belt, route=["cool"]), 25 / 0.8, rel=0.01)


def test_failures_on_operating_time_count_only_the_work():
    # 18 s of work meet 18 / 90 failures, however long the set-up and the handling take.
    keys = {"mtbf": 90, "mttr": 30, "failures_on": "operating", "tool_change": {"every": 1, "time": 10}}
    assert_pace(one_machine(keys), 46 + 30 * 18 / 90, rel=0.005)


def test_gantry_failures_stop_the_line():
    # The gantry is never idle, and is up for three quarters of the time.
    assert_pace(one_machine({"time": 0}, {"mtbf": 270, "mttr": 90}), 18 / 0.75, rel=0.02)


def test_gantry_failures_on_operating_time_spare_its_waits():
    # It operates for 18 s a part. After the 3 s of loading, the work hides 18 s of a repair.
    gantry = {"mtbf": 270, "mttr": {"samples": [30]}, "failures_on": "operating"}
    assert_pace(one_machine(gantry=gantry), 36 + (15 * 30 + 3 * 12) / 270, rel=0.005)


def test_decision_delay_comes_before_every_action():
    # Three moves, two picks and two drops.
    assert_pace(one_machine(decision_delay=0.5), 36 + 7 * 0.5)


def test_a_drop_after_the_delay_is_still_a_swap():
    # The machine stands for the swap, and for a delay before each half of it.
    cell = one_machine({"handling": {"swap": 3.5}}, {"grippers": 2}, decision_delay=0.25)
    assert_pace(cell, 18 + 3.5 + 2 * 0.25)
