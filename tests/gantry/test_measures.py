"""Work in progress, lead time, and the default run length on the bundled real lines."""

import pytest
from gantry.cells import one_machine

import cellwright


def test_work_in_progress_and_lead_time_meet_a_cycle_worked_out_by_hand():
    found = cellwright.evaluate(one_machine(), "pull", warmup=100, duration="1 h")
    # A part is in the line for all of the 36 s but the 4 s in which the gantry returns.
    assert found.lead_time_s["mean"] == pytest.approx(32)
    assert found.work_in_progress["mean"] == pytest.approx(32 / 36)
    assert found.scrap_share == 0


def test_there_is_no_lead_time_before_a_part_is_delivered():
    found = cellwright.evaluate(one_machine(), "pull", warmup=0, duration=20)
    assert found.lead_time_s is None
    assert found.work_in_progress["mean"] == pytest.approx(1)


def test_littles_law_holds_on_a_line_with_failures(model_1):
    found = cellwright.evaluate(model_1, "swap", runs=4, duration="50 h")
    parts = found.estimate.mean / 3600 * found.lead_time_s["mean"]
    assert found.work_in_progress["mean"] == pytest.approx(parts, rel=2e-3)


@pytest.mark.parametrize("name", ["crankshaft", "gear-housings"])
def test_the_real_examples_load_and_run(name, tmp_path):
    cell = cellwright.example(name, tmp_path)
    checked, found = cellwright.check(cell), cellwright.evaluate(cell, "swap", runs=4)
    assert checked.unused_stations == checked.unused_gantries == []
    assert 0 < found.estimate.mean < checked.upper_bound_per_hour
    assert found.stalled_runs == 0


def test_the_default_horizon_gives_the_long_run_throughput(tmp_path):
    cell = cellwright.example("crankshaft", tmp_path)
    usual = cellwright.evaluate(cell, "swap")
    long = cellwright.evaluate(cell, "swap", runs=4, duration=100 * usual.duration_s, seed=1)
    assert usual.estimate.mean == pytest.approx(long.estimate.mean, rel=0.01)


def test_parts_that_lie_in_a_buffer_count_in_the_lead_time():
    cell = one_machine(gantry={"grippers": 2}, route=["turn", "mill"])
    cell["stations"] += [
        {"name": "Shelf", "role": "buffer", "after": "turn", "capacity": 10, "position": 5},
        {"name": "Mill", "step": "mill", "time": 70, "position": 6},
    ]
    found = cellwright.evaluate(cell, "swap")
    assert found.work_in_progress["mean"] > 10
    assert found.lead_time_s["mean"] == pytest.approx(
        3600 * found.work_in_progress["mean"] / found.estimate.mean
    )


@pytest.mark.parametrize("duration", [None, "8 h"])
def test_lots_that_outlast_a_run_are_met_at_any_phase(duration):
    # Half of the time goes to 1,000 parts of 36 s, and half to 500 of 72 s.
    parts = [{"name": "A", "batch": 1000}, {"name": "B", "batch": 500, "times": {"turn": 54}}]
    found = cellwright.evaluate(one_machine(parts=parts), "pull", duration=duration).estimate
    assert found.mean == pytest.approx(75, rel=0.01)
