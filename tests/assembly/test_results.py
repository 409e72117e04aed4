"""Figures that are easily misread, and what users have stored."""

import json
from pathlib import Path

import pytest
from twins.assembly_cells import cell, task

import cellwright
from cellwright.api.optimization_runs import Variation
from cellwright.core.sections import Histogram

STORED = Path(__file__).parents[1] / "data" / "format-1"
ONE_PERSON = {
    "kind": "assembly",
    "workers": [{"name": "operator", "type": "human"}],
    "tasks": [{"name": "seal", "time": {"operator": 10}}],
}


def test_a_change_is_measured_on_the_same_runs():
    slower = ONE_PERSON | {"tasks": [{"name": "seal", "time": {"operator": 12}}]}
    base, varied = (
        cellwright.evaluate(ONE_PERSON, "greedy", runs=500),
        cellwright.evaluate(slower, "greedy", runs=9),
    )
    assert Variation("slower", varied, varied).change(base) == pytest.approx(0.2)


def test_no_miss_in_a_few_runs_is_no_proof():
    late = cellwright.evaluate(ONE_PERSON | {"takt": 100}, "greedy", runs=20).takt_miss_chance
    assert late == {"mean": 0, "ci95": [0, pytest.approx(0.161, abs=0.001)]}


def test_products_that_finish_in_pairs_keep_their_takt():
    curing = cell([task("cure", {"nobody": 40})]) | {"products_at_once": 2, "takt": 30}
    result = cellwright.evaluate(curing, "greedy")
    assert (result.estimate.mean, result.estimate.p95, result.takt_miss_chance["mean"]) == (20, 20, 0)


def test_a_replay_says_that_products_do_not_overlap(tmp_path):
    (tmp_path / "log.csv").write_text("operator,run,task,duration\na,1,seal,11\n", encoding="utf-8")
    overlapping = ONE_PERSON | {"products_at_once": 2, "takt": 8}
    result = cellwright.evaluate(overlapping, "greedy", replay=tmp_path / "log.csv")
    assert (result.not_replayed, result.takt_miss_chance) == (["products_at_once"], None)
    assert "one product at a time" in str(result)


@pytest.mark.parametrize("name", ["station-network", "station-plan"])
def test_a_stored_policy_still_controls_its_station(name):
    """Fails if a feature's meaning changes."""
    policy = cellwright.load_policy(STORED / f"{name}.safetensors")
    stored = json.loads((STORED / f"{name}.json").read_text(encoding="utf-8"))
    found = cellwright.evaluate(policy.cell, policy, runs=stored["runs"])
    assert found.estimate.mean == pytest.approx(stored["cycle_time_s"]["mean"], rel=0.001)


def test_a_network_takes_names_in_any_case():
    policy = cellwright.load_policy(STORED / "station-network.safetensors")
    shouted = dict(policy.cell) | {"tasks": [t | {"name": t["name"].upper()} for t in policy.cell["tasks"]]}
    own, other = (cellwright.evaluate(each, policy, runs=32).values for each in (policy.cell, shouted))
    assert own.tolist() == other.tolist()


def test_the_report_shows_no_spread_for_products_that_finish_in_pairs():
    bench = cellwright.check(cell([task("cure", {"nobody": 40})]) | {"products_at_once": 2}).bench
    sections = bench.simulator.sections(bench.built_in("greedy"), 0, bench.horizon())
    assert sections[0].title == "Where the time goes"
    assert not any(isinstance(block, Histogram) for block in sections[0].blocks)
