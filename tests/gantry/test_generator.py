from collections import Counter

import pytest

import cellwright
from cellwright.gantry import generator
from cellwright.gantry.generator import generate
from cellwright.gantry.kind import GANTRY
from cellwright.gantry.layout import Layout


@pytest.fixture(scope="module")
def lines():
    return [generate(seed) for seed in range(300)]


def structure(cell):
    """Grippers and reaches by place on the route, whatever the names, distances and direction."""
    places = {"input": 0, "output": len(cell.route) + 1}
    places |= {step: number for number, step in enumerate(cell.route, 1)}
    found = []
    for gantry in cell.gantries:
        low, high = cell.reach_of(gantry)
        jobs = [s.role or s.step[0] for s in cell.stations if low <= s.position <= high]
        found.append((sorted(places.get(job, -1) for job in jobs), gantry.grippers))
    return sorted(found)


def test_a_seed_gives_one_line(lines):
    assert [generate(seed) for seed in range(10)] == lines[:10]
    assert len({cell.model_dump_json(exclude={"name"}) for cell in lines}) == len(lines)


def test_lines_are_valid_and_use_everything(lines):
    for cell in [*lines[:80], *(generate(seed, 12) for seed in range(20))]:
        layout = Layout(cellwright.load(cell.model_dump(mode="json")))
        assert not layout.unused_stations()
        assert all(2 <= len(layout.served_by(gantry)) <= 13 for gantry in range(len(cell.gantries)))


def test_gantry_counts_are_even(lines):
    counts = Counter(len(cell.gantries) for cell in lines)
    assert sorted(counts) == [1, 2, 3, 4]
    assert min(counts.values()) > 50


@pytest.mark.parametrize("most", [0, 33])
def test_an_impossible_gantry_count_is_refused(most):
    with pytest.raises(cellwright.InputError, match="1 to 32"):
        generate(0, most)


def test_every_feature_appears(lines):
    def keys(things):
        return {key for thing in things for key, value in thing if value is not None}

    stations = [station for cell in lines for station in cell.stations]
    gantries = [gantry for cell in lines for gantry in cell.gantries]
    parts = [part for cell in lines for part in cell.parts or ()]
    assert set(type(stations[0]).model_fields) - keys(stations) == {"enabled", "availability"}
    assert set(type(gantries[0]).model_fields) - keys(gantries) == {"availability"}
    assert set(type(parts[0]).model_fields) == keys(parts)
    assert {"decision_delay", "clearance"} <= keys(lines)
    assert "swap" in keys(cell.handling for cell in lines)
    roles = {None, "input", "output", "scrap", "buffer", "conveyor", "turnover", "inspection"}
    assert {station.role for station in stations} == roles
    shapes = {"constant", "uniform", "triangular", "exponential", "erlang", "lognormal", "samples"}
    assert {station.time.shape for station in stations if station.time} == shapes
    assert {bool(s.step) for s in stations if s.role == "buffer"} == {True, False}
    assert {bool(s.batch_wait) for s in stations if s.batch} == {True, False}
    assert any(len(set(cell.route)) < len(cell.route) for cell in lines)
    assert any(cell.stations[0].position > cell.stations[-1].position for cell in lines)
    assert any(cell.gantries[1:] and not cell.gantries[0].reach for cell in lines)
    assert {frozenset(g.grippers for g in cell.gantries) for cell in lines} == {
        frozenset(counts) for counts in ([1], [2], [1, 2])
    }


def test_time_scales_run_from_seconds_to_many_minutes(lines):
    def slowest_step(cell):
        rates = Counter()
        for station in cell.stations:
            if station.role is None:
                rates[station.step] += station.slots / station.time.mean
        return 1 / min(rates.values())

    cycles = sorted(map(slowest_step, lines))
    assert cycles[5] < 6
    assert 20 < cycles[len(cycles) // 2] < 180
    assert cycles[-5] > 600


def test_the_papers_layouts_never_appear(monkeypatch):
    papers = [structure(cellwright.load(GANTRY.examples / f"model-{n}.yaml")) for n in (1, 2)]
    near_misses = ((136, 871, 1764), (2499, 3161, 5457))  # search again if the generator's draws change
    for paper, seeds in zip(papers, near_misses, strict=True):
        for seed in seeds:
            assert structure(generate(seed)) not in papers
            with monkeypatch.context() as patch:
                patch.setattr(generator, "_HELD_OUT", ())
                assert structure(generate(seed)) == paper  # so these seeds do put the filter to the test
