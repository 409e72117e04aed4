"""What the kernel's structure promises."""

import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from twins import layouts

import cellwright
from cellwright.gantry.kernel import known
from cellwright.gantry.kernel.records import Event, Guard, Progress
from cellwright.gantry.runs import Runs

# The kernel's own functions cannot be called from Python.
begin = numba.njit(lambda line, state: known.begin(line, state))
apply = numba.njit(lambda line, state, *event: known.apply(line, state, *event))


def shown(runs):
    decisions = runs.decisions(runs.everyone)
    return [part.copy() for part in (decisions.context, decisions.rows, decisions.keys, decisions.mask)]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("generate", [layouts.generate, layouts.generate_real])
def test_replayed_events_reproduce_every_decision(generate, seed):
    """The replay has no plant, so a feature that read a drawn time would differ."""
    lines = cellwright.check(generate(seed)).bench.simulator.lines
    live, rng, seen = Runs(lines, 1, seed, logged=True), np.random.default_rng(seed), []
    live.begin(live.everyone, live.everyone, 0.0, np.inf)
    live.advance(live.everyone)
    for _ in range(400):
        seen.append(shown(live))
        live.answer(live.everyone, rng.choice(np.flatnonzero(seen[-1][3][0]), 1))

    replay, again = Runs(lines, 1, 0), []
    run = replay.records[0]
    begin(lines[0], run["known"])
    for time, event, who, value, *_ in live.log(0).tolist():
        if event == Event.CHOSE and run["known"]["guard"] == Guard.OFF:
            run["progress"], run["asking"] = Progress.ASKING, who
            again.append(shown(replay))
        apply(lines[0], run["known"], time, event, who, value)
    np.testing.assert_equal(again, seen)


def test_a_change_in_a_callee_is_not_hidden_by_the_cache(tmp_path):
    shutil.copytree(Path(cellwright.__file__).parent, tmp_path / "cellwright")
    program = (
        "import cellwright; from cellwright.gantry.runs import Runs;"
        "lines = cellwright.check(cellwright.example('model-1')).bench.simulator.lines;"
        "runs = Runs(lines, 1, 0); runs.begin(runs.everyone, runs.everyone, 5.0, 9.0);"
        "print(runs.records['warmup'][0])"
    )

    def warmup():
        return float(subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path))

    assert warmup() == 5
    callee = tmp_path / "cellwright" / "gantry" / "kernel" / "loop.py"
    callee.write_bytes(callee.read_bytes().replace(b"PAUSED, warmup, end", b"PAUSED, warmup + 1, end"))
    assert warmup() == 6
