import numpy as np
import pytest
from gantry.cells import one_machine
from gantry.safety_trials import AlwaysWait, violations

import cellwright
from cellwright.core.outcome import Horizon
from cellwright.gantry.kernel.records import DROP, GO_TO


@pytest.mark.parametrize("seed", range(40))
def test_generated_layout_has_no_violation_and_no_stall(seed):
    assert violations(seed) == []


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
