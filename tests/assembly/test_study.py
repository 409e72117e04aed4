"""Studies of stations whose answers are known."""

import math
import re
from pathlib import Path

import openpyxl
import pytest
from scipy.stats import lognorm

import cellwright
from cellwright.analysis.plan import read_plan
from cellwright.assembly import replanning
from cellwright.core.documents import read_document
from cellwright.policy.file import Policy

ROBOT = {"name": "bot", "type": "robot"}
SHORTER = {"variations": {"Shorter": {"scale": "time", "by": "-10%"}}}


def station(tasks, pace_spread=0, task_spread=0, **keys):
    person = {"name": "ann", "type": "human", "pace_spread": pace_spread, "task_spread": task_spread}
    return {"kind": "assembly", "workers": [person, ROBOT], "tasks": tasks, **keys}


def lone_task(**keys):
    return station([{"name": "a", "time": {"ann": 100}}], **keys)


def test_gains_and_ranking_match_the_hand_computed_cycles():
    tasks = [
        {"name": "a", "time": {"ann": 20}},
        {"name": "b", "time": {"ann": 30}},
        {"name": "c", "after": ["a", "b"], "time": {"bot": 10}},
    ]
    result = cellwright.study(station(tasks))
    found = {finding.name: finding for finding in result.variations}
    cycles = {
        "One more person, like ann": 40,
        "Let bot do a in 30 s": 40,
        "2 products at once": 50,
        "Let bot do b in 45 s": 55,
        "Task b 10% shorter": 57,
        "Robots take 20% less time": 58,
        "One more robot, like bot": 60,
    }
    for name, seconds in cycles.items():
        assert found[name].difference.mean == pytest.approx(seconds - 60)
        assert found[name].verdict == ("better" if seconds < 60 else "same")
    means = [finding.estimate.mean for finding in result.variations]
    assert means == pytest.approx(sorted(means))
    assert result["answer"].startswith("The cycle time is 60.00 s, 0% above its bound.")
    assert (result["runs"], result["products_per_run"]) == (1, 1)
    assert found["2 products at once"].to_dict()["products_per_run"] > 1


def test_runs_are_paired_and_rows_show_the_tail(tmp_path, monkeypatch):
    monkeypatch.delattr(replanning, "play")  # it is too slow to try unasked
    result = cellwright.study(lone_task(pace_spread=0.2, takt=120), vary=SHORTER, out=tmp_path)
    base, shorter = result.findings
    assert shorter.evaluation.values == pytest.approx(0.9 * base.evaluation.values)
    assert (shorter.verdict, shorter.share) == ("better", pytest.approx(-0.1))

    sheet = openpyxl.load_workbook(tmp_path / "study.xlsx")["Variations"]
    columns = {column[0]: column[1:] for column in zip(*sheet.values, strict=True)}
    laws = [lognorm(0.2, scale=mean * math.exp(-0.02)) for mean in (100, 90)]
    assert columns["Cycle time, 95th percentile (s)"] == pytest.approx([x.ppf(0.95) for x in laws], rel=0.03)
    assert columns["Chance of missing takt (%)"] == pytest.approx([x.sf(120) for x in laws], abs=0.025)
    assert columns["Idle: bot (s)"] == pytest.approx(columns["Cycle time (s)"])
    assert f"{shorter.estimate.p95:.1f}" in str(result)


def test_a_cell_with_longer_runs_meets_the_same_people():
    vary = {"variations": {"Memory": {"set": "remember", "to": True}}}
    base, memory = cellwright.study(lone_task(pace_spread=0.2), "greedy", vary=vary, runs=8).findings
    assert (base.evaluation.trial.horizon.end, memory.has_longer_runs) == (1, True)
    assert memory.evaluation.values == pytest.approx(base.evaluation.values)


def test_a_shift_keeps_its_people_and_averages_their_luck():
    """The mean of a shift's 36 products has a sixth of one product's spread, but all of the person's."""
    for spreads, law in (
        ({"pace_spread": 0.2}, lognorm(0.2, scale=100 * math.exp(-0.02))),
        ({"task_spread": 0.2}, lognorm(0.2 / 6, scale=100)),
    ):
        result = cellwright.study(
            lone_task(**spreads), "greedy", vary=SHORTER, target="1.75 min", shift="1 h"
        )
        found = result.base.acceptance
        assert found.chance.mean == pytest.approx(law.cdf(105), abs=1.5 * found.chance.margin)
        assert found.assured == pytest.approx(law.ppf(0.95), rel=0.06)
    assert "a mean cycle time of 105 s or less in a shift of 1 h" in result["answer"]


def test_a_rate_is_no_target_for_a_station():
    with pytest.raises(cellwright.InputError, match="such as 40 s"):
        cellwright.study(lone_task(), target="40 parts/h")


def test_a_kept_plan_names_the_change_that_it_cannot_run():
    subject = cellwright.check(lone_task())
    policy = Policy(subject.bench.built_in("fixed"), subject.cell.model_dump(mode="json"))
    with pytest.raises(cellwright.InputError, match="cannot run “More”: its plan lacks tasks"):
        cellwright.study(subject.cell, policy, vary={"variations": {"More": {"add": "b", "like": "a"}}})


def test_the_manuals_file_suits_its_example(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "study.md").read_text(encoding="utf-8")
    (vary := tmp_path / "vary.yaml").write_text(re.findall(r"(?s)```yaml\n(.*?)```", manual)[1], "utf-8")
    subject = cellwright.check(cellwright.example("gearbox", tmp_path))
    plan = read_document(vary, lambda data: read_plan(data, subject.bench, subject.kind.metric))
    assert (plan.target, len(plan.cases)) == (330, 9)
    assert [case.name for case in plan.cases if case.cell in (None, subject.cell)] == ["Tool change 6 s"]
