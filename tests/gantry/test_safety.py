import numpy as np
import pytest
from gantry.cells import one_machine
from gantry.safety_trials import GENERATORS, AlwaysWait, violations
from twins.features import features
from twins.flow import flows
from twins.layouts import generate_real

import cellwright
from cellwright.core.outcome import Horizon
from cellwright.gantry.kernel.records import DROP, GO_TO
from cellwright.gantry.layout import Layout
from cellwright.gantry.model import GantryCell

SEEDS = range(40)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("family", GENERATORS)
def test_generated_layout_has_no_violation_and_no_stall(family, seed):
    assert violations(family, seed) == []


def test_those_layouts_use_every_feature_of_real_lines_more_than_once():
    found = [features(generate_real(seed)) for seed in SEEDS]
    assert [name for name in found[0] if sum(cell[name] for cell in found) < 2] == []


def test_the_product_and_the_checker_find_the_same_ways():
    for seed in range(200):
        cell = generate_real(seed)
        assert cell == generate_real(seed)
        layout = Layout(GantryCell(**cell))
        visits = {
            (layout.parts[v.part].name, v.stage, layout.stations[v.station].name) for v in layout.visits
        }
        assert visits == {(name, *stop) for name, flow in flows(cell).items() for stop in flow.usable}, seed


class Pacing:
    def choose(self, decisions, features):
        return GO_TO + decisions.mask[:, GO_TO:].argmax(axis=1)


class Dropping:
    def choose(self, decisions, features):
        return np.full(len(decisions.instance), DROP)


def simulate(cell, controller):
    return cellwright.check(cell).bench.simulator.simulate(controller, range(2), 0, Horizon(0, 7200))


@pytest.mark.parametrize("controller", [AlwaysWait(), Pacing()])
def test_guard_keeps_parts_flowing_and_says_so(model_1, controller):
    outcome = simulate(model_1, controller)
    assert outcome.values.min() > 0
    assert outcome.tallies["fallbacks"].min() > 0
    assert not outcome.tallies["stalled"].any()


def test_guard_leaves_a_rule_alone(model_1):
    assert cellwright.evaluate(model_1, "swap").fallback_share == 0


def test_a_masked_choice_never_reaches_the_kernel():
    with pytest.raises(ValueError, match="mask"):
        simulate(one_machine(), Dropping())


def test_pacing_stops_while_the_line_waits_for_supply():
    outcome = simulate(one_machine(source={"arrivals": {"exponential": "800 h"}}), Pacing())
    assert outcome.tallies["decisions"].max() < 30
