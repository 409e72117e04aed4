"""The sections for the two rails in conftest.py, against sums made by hand."""

import pytest

from cellwright.report.time_distance import time_distance


def seconds(shares, name):
    labels = (state.label for state in shares.states)
    return {label: 100 * share for label, share in zip(labels, dict(shares.rows)[name], strict=True)}


def test_set_ups_and_gantry_failures_have_their_share(real_line):
    text, gantries, machines, _ = real_line[0].blocks
    assert seconds(gantries, "a") == pytest.approx(
        {"Moving loaded": 4, "Picking and dropping": 6, "Moving empty": 2, "Standing": 68, "Down": 20}
    )
    assert [name for name, _ in machines.rows] == ["Twin"]
    assert seconds(machines, "Twin") == pytest.approx(
        {"Working": 5, "Being loaded or unloaded": 4, "Setting up": 4, "Finished and waiting": 0, "Empty": 87}
    )
    assert "is being set up for 4%" in text.text
    assert text.text.endswith("Switched off: Spare.")


def test_mean_fill(real_line):
    assert real_line[0].blocks[-1].rows == (
        ("Belt", "Conveyor", "4", "1.6 (40%)", "0%", "4%"),  # 36 + 36 + 89 s
        ("Drawer", "Inspection", "1", "0.1 (10%)", "10%", "90%"),
    )


def test_a_conveyor_is_loaded_on_one_rail_and_unloaded_on_the_other(real_line):
    first, second = (block.scene for block in real_line[1].blocks[1:])
    assert (first.title, second.title) == ("Rail: A", "Rail: B")
    assert first.places[first.movers[0].transfers[-1].place].name == "Belt"
    assert second.places[second.movers[0].transfers[0].place].name == "Belt exit"


def test_scrap_is_not_a_delivery(real_line):
    scene = real_line[1].blocks[-1].scene
    assert (scene.deliveries, scene.scrapped) == ((73,), (62,))


def test_the_charts_show_failures_and_set_ups(real_line):
    first, second = (
        {t["name"]: t for t in time_distance(block)["data"]} for block in real_line[2].blocks[1:]
    )
    assert (first["a down"]["x"], first["a down"]["y"]) == ([12, 32, None], [2, 2, None])
    assert (second["Setting up"]["base"], second["Setting up"]["x"]) == ([46], [4])
