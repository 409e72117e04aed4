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
