"""Studies of cells whose answers are known."""

import json
import re
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from gantry.cells import one_machine
from scipy.stats import poisson

import cellwright

FASTER = {"scale": "speed", "by": 2}
SHORT = {"runs": 8, "duration": "2 h", "warmup": "10 min"}


def test_gains_bounds_and_ranking_match_the_hand_computed_cycles(rules_only):
    result = cellwright.study(one_machine())
    seconds = {"Gantry g 20% faster": 36 - 8 / 6, "Step turn 10% shorter": 34.2, "Handling 20% shorter": 34}
    found = {finding.name: finding for finding in result.variations}
    for name, cycle in seconds.items():
        assert found[name].difference.mean == pytest.approx(3600 / cycle - 100, abs=0.1)
        assert found[name].to_dict()["upper_bound_per_hour"] >= 3600 / cycle
        assert (found[name].verdict, found[name].difference.margin) == ("better", 0)
    # With two grippers the machine waits only for a pick and a drop.
    assert found["H grippers on g"].estimate.mean == pytest.approx(3600 / 23, abs=0.1)
    # With two machines the gantry never waits: 2 picks, 2 drops and 16 m.
    assert result.variations[0].estimate.mean == pytest.approx(3600 / 18, abs=0.1)
    assert "buys most is “One more machine for turn, opposite M”" in result["answer"]
    assert [name for name in found if name in seconds] == sorted(seconds, key=seconds.get)


def test_runs_are_paired_and_are_those_of_evaluate(model_1):
    vary = {"variations": {"Same": {"scale": "speed", "by": 1}, "Slow": {"scale": "time", "by": 3}}}
    result = cellwright.study(model_1, "pull", vary=vary, seed=5, **SHORT)
    same, slow = result.variations
    assert (same.difference.ci95, same.verdict, slow.verdict) == ((0, 0), "same", "worse")
    base, other = (cellwright.evaluate(cell, "pull", seed=5, **SHORT) for cell in (model_1, slow.case.cell))
    assert slow.difference == other.less(base)
    assert {finding.evaluation.policy for finding in result.findings} == {"pull"}
    assert "buys most" not in result["answer"]


def test_the_slowest_and_most_random_cell_sets_the_runs():
    slow = {"set": "time", "to": {"exponential": "10 min"}}
    result = cellwright.study(one_machine(), "pull", vary={"variations": {"Slow": slow}})
    needed = cellwright.check(result.variations[0].case.cell).horizon(None, None)
    assert (result["runs"], result["warmup_s"]) == (32, needed.warmup)
    assert result["duration_s"] >= needed.duration
    found = result.variations[0].difference
    assert found.mean == pytest.approx(3600 / 618 - 100, abs=2 * found.margin)


def test_a_gain_that_supply_forbids_is_not_claimed(rules_only):
    cell = one_machine(source={"arrivals": {"exponential": 100}})
    result = cellwright.study(cell, vary={"variations": {"Faster": FASTER}})
    assert result.variations[0].verdict == "unclear"
    assert "supply" in result["answer"]
    assert "No change shows a gain" in result["answer"]
    assert cellwright.study(cell, "pull", **SHORT).variations[0].name == "Unlimited supply"


def test_acceptance_matches_poisson_counts():
    """A queue with Poisson arrivals and exponential service has Poisson departures (Burke)."""
    cell = one_machine(
        {"time": {"exponential": 18}, "position": 0},
        source={"arrivals": {"exponential": 360}},
        handling={"pick": 0, "drop": 0},
        gantries=[{"name": "g", "grippers": 1, "speed": 1000}],
    )
    vary = {"target": "9.5/h", "variations": {"More": {"set": "arrivals", "to": {"exponential": 300}}}}
    result = cellwright.study(cell, "pull", vary=vary, **SHORT)
    for finding, mean in zip(result.findings, (80, 96), strict=True):
        chance = finding.acceptance.chance
        assert chance.mean == pytest.approx(poisson.sf(75, mean), abs=1.5 * chance.margin)  # three sigma
        assert finding.acceptance.assured == pytest.approx(poisson.ppf(0.05, mean) / 8, abs=0.4)


@pytest.mark.parametrize(("target", "chance"), [(100, 1), (100.5, 0)])
def test_without_chance_a_shift_is_certain(target, chance):
    vary = {"variations": {"Faster": FASTER}, "target": 1}
    found = cellwright.study(one_machine(), "pull", vary=vary, target=target, shift="2 h").base.acceptance
    assert (found.chance.ci95, found.assured) == ((chance, chance), 100)


def test_a_grid_is_a_product_and_lists_what_is_impossible(tmp_path):
    vary = {
        "variations": {"=1+1": {"set": "time", "to": 30}, "https://example.com/<b>": FASTER},
        "grid": {
            "Out": {"set": "position", "of": "Out", "to": ["8 m", "12000 mm", "30 m"]},
            "M": ["base", "=1+1"],
        },
    }
    result = cellwright.study(one_machine(gantry={"reach": [0, 20]}), "pull", vary=vary, out=tmp_path)
    cycles = [36, 48, 40, 52]
    assert [3600 / finding.estimate.mean for finding in result.grid] == pytest.approx(cycles, rel=1e-3)
    assert [case.point["Out"] for case in result.impossible] == ["30 m", "30 m"]
    assert json.loads((tmp_path / "study.json").read_text(encoding="utf-8")) == result.to_dict()

    book = openpyxl.load_workbook(tmp_path / "study.xlsx")
    fields = [field for sheet in book for row in sheet for field in row]
    assert not any(field.data_type == "f" or field.hyperlink for field in fields)
    assert [field.value for field in book["Variations"]["A"]] == ["Variation", "Base", *vary["variations"]]
    columns = {column[0]: column[1:] for column in zip(*book["Grid"].values, strict=True)}
    assert columns["Grid: Out in m"] == (8, 8, 12, 12, 30, 30)
    assert columns["Throughput (parts/h)"][:4] == pytest.approx([3600 / c for c in cycles], rel=1e-3)
    assert [bool(why) for why in columns["Impossible"]] == [False] * 4 + [True] * 2
    page = (tmp_path / "study.html").read_text(encoding="utf-8")
    assert "example.com/&lt;b&gt;" in page
    assert "example.com/<b>" not in page


def test_an_earlier_result_is_kept_unless_forced(tmp_path):
    (tmp_path / "study.xlsx").write_bytes(b"mine")
    with pytest.raises(cellwright.InputError, match="exists already"):
        cellwright.study(one_machine(), out=tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]
    cellwright.study(one_machine(), "pull", out=tmp_path, overwrite=True)
    assert (tmp_path / "study.xlsx").read_bytes().startswith(b"PK")


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("variations:\n  A:\n    - {remove: M}\n    - scale: speed\n      of: h\n      by: 2", 5, "(h)"),
        ("variations:\n  A: {scale: time, by: 2}\n  B: {remove: M}", 3, "impossible"),
        ("variations:\n  base: {remove: M}", 2, "taken"),
        ("variations:\n  - {remove: M}", 1, "needs a name"),
        ("target: 4\ngrid:\n  S: {set: speed, to: [1, fast]}", 3, "(fast)"),
        ("grid:\n  S: {set: speed, to: 1}", 2, "list of values"),
        ("grid:\n  S: {set: enabled, of: M, to: [false]}", 1, "every point is impossible"),
        ("grid:\n" + "".join(f"  {n}: {{scale: time, by: [1, 2, 3]}}\n" for n in range(5)), 1, "243 points"),
        ("target: 40\nshift: 8", 2, "8h"),
        ("target: many", 1, "40 parts/h"),
        ("target: 4\nvariation: {}", 2, "Did you mean variations?"),
        ("", 1, "nothing to study"),
    ],
)
def test_a_wrong_file_is_refused_at_its_line_before_any_work(tmp_path, text, line, words):
    (path := tmp_path / "vary.yaml").write_text(text, encoding="utf-8")
    tasks = []
    with pytest.raises(cellwright.InputError) as caught:
        cellwright.study(one_machine(), vary=path, progress=lambda task, _: tasks.append(task))
    assert str(caught.value).startswith(f"{path}:{line}:")
    assert words in str(caught.value)
    assert not tasks


def test_the_command_runs_the_manuals_file(model_1, tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "study.md").read_text(encoding="utf-8")
    (vary := tmp_path / "vary.yaml").write_text(
        re.search(r"(?s)```yaml\n(.*?)```", manual)[1], encoding="utf-8"
    )
    options = ["--vary", vary, "--shift", "20min", "--runs", "4", "--duration", "1h", "--json"]
    line = [sys.executable, "-m", "cellwright", "study", model_1, "--policy", "swap", *options]
    found = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
    assert (len(found["variations"]), len(found["grid"]), found["shift_s"]) == (7, 8, 1200)
    for entry in (found["base"], *found["variations"], *found["grid"]):
        assert entry["acceptance"]["shifts"] == 300
        # Little's law
        parts = entry["throughput_per_hour"]["mean"] * entry["lead_time_s"]["mean"] / 3600
        assert entry["work_in_progress"]["mean"] == pytest.approx(parts, rel=0.1)
