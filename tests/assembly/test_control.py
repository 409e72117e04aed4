"""Controllers know only what is observed, are rewarded for the cycle time, and meet the same runs."""

import numba
import numpy as np
import pytest
from scipy import stats
from twins import assembly_checker as checker
from twins.assembly_cells import ROBOT, cell, fussy, person, pump, random_cell, shift_of, task, untrained

import cellwright
from cellwright.assembly import simulator
from cellwright.assembly.kernel import entry
from cellwright.assembly.kernel.rules import Rule
from cellwright.assembly.runs import UNLIMITED, Runs
from cellwright.assembly.script import drawn

PUMP = pump()
NOMINAL = {each["name"]: each["time"]["ann"] for each in PUMP["tasks"]}


def policy(data, name):
    if name == "network":
        subject = cellwright.check(data)
        return cellwright.Policy(untrained(subject.bench), subject.cell.model_dump(mode="json"))
    return fussy if name == "own" else name


@pytest.mark.parametrize(
    "name", ["fixed", "balance", "greedy", "alone", "replan", "random", "own", "network"]
)
def test_a_logged_time_changes_no_decision_before_its_task_ends(name, tmp_path):
    log, trace, chosen = tmp_path / "log.csv", tmp_path / "trace.csv", policy(PUMP, name)

    def replayed(slow):
        rows = (f"p,1,{each},{time * (2.5 if each == slow else 0.93)}" for each, time in NOMINAL.items())
        log.write_text("\n".join(["operator,run,task,duration", *rows]), encoding="utf-8")
        cellwright.evaluate(PUMP, chosen, replay=log, trace=trace, overwrite=True)
        return checker.read(trace.read_text(encoding="utf-8").splitlines())[0]

    def decided(rows, until):
        return [(row.start, row.task, row.by) for row in rows if row.start < until]

    usual = replayed(None)
    for row in usual:
        changed = replayed(row.task)
        if "ann" in row.by:
            assert decided(changed, row.end) == decided(usual, row.end)
            assert changed != usual
        else:
            assert changed == usual


@pytest.mark.parametrize("seed", range(40))
def test_the_events_alone_give_all_that_a_network_is_shown(seed):
    data = random_cell(seed)
    bench, counted = cellwright.check(data).bench, range(int(shift_of(data).end))
    station, features, network = bench.simulator.station, bench.simulator.features, untrained(bench, seed)
    products = len(counted) + bench.work.products_at_once - 1
    played = Runs(station, drawn(bench.people, range(1), 1, products), counted, logged=True)
    watcher, told = Runs(station, drawn(bench.people, range(1), 2, products), counted), 0  # of other people
    played.advance(played.everyone)
    while True:
        entry.apply(station, watcher.known, 0, played.log(0)[told:])
        told = len(played.log(0))
        if not len(played.asking):
            break
        shown, rebuilt = (runs.decisions(runs.everyone, features) for runs in (played, watcher))
        assert np.isfinite(shown.context).all()
        assert np.isfinite(shown.rows).all()
        for name in ("clock", "context", "rows", "keys", "mask"):
            assert np.array_equal(getattr(shown, name), getattr(rebuilt, name)), name
        played.answer(played.everyone, network.choose(shown, features))
    assert watcher.clocks["now"][0] == played.hidden.finished[0, counted[-1]]


def cycle_and_loss(data, rule, count):
    """In seconds, of each run. The loss is minus the reward."""
    bench = cellwright.check(data).bench
    runs = Runs(bench.simulator.station, drawn(bench.people, range(count), 0, 1), range(1))
    runs.records["state"] = runs.everyone
    runs.advance(runs.everyone, rule, UNLIMITED)
    reward = runs.decisions(runs.everyone, bench.simulator.features).reward
    return runs.hidden.finished[:, 0], -reward * bench.typical_cycle / len(data["tasks"])


def workshop(task_spread, rework):
    tasks = [
        task("base", {"ann": 20, "arm": 30}, zone=["jig"], tool="grip", rework=rework),
        task("weld", {"ann": 25, "arm": 12}, zone=["jig"], tool="torch", rework=rework, rework_time=5),
        task("wire", {"ann": 15, "ann+arm": 9}),
        task("cure", {"nobody": 10}, "base"),
        task("screw", {"ann+arm": 4}, "cure", "weld", speeds={"slow": 7, "fast": 4}, early=12),
    ]
    return cell(tasks, person(0.3, task_spread), ROBOT | {"tool_change": 6})


def test_without_luck_the_reward_is_minus_the_cycle_time_plus_a_constant():
    (good, little), (bad, much) = (
        cycle_and_loss(workshop(0, 0), rule, 50) for rule in (Rule.BALANCE, Rule.RANDOM)
    )
    assert bad.mean() > good.mean() + 5
    assert much - little == pytest.approx(bad - good)


def test_with_luck_it_is_so_on_average():
    data = workshop(0.25, 0.2)
    (good, little), (bad, much) = (cycle_and_loss(data, rule, 10_000) for rule in (Rule.BALANCE, Rule.RANDOM))
    errors = (much - little) - (bad - good)
    assert abs(errors.mean()) < 4 * stats.sem(errors) < 0.05 * (bad - good).mean()


@pytest.mark.parametrize("name", ["fixed", "balance", "random", "own", "network"])
def test_a_run_follows_from_the_seed_and_its_number_alone(name, monkeypatch):
    data = workshop(0.2, 0.2) | {"remember": True}
    data["workers"][0] |= {"free": True, "strays": 0.3}
    chosen = policy(data, name)

    def values(runs, seed=3):
        return cellwright.evaluate(data, chosen, runs=runs, duration=120, seed=seed).values.tolist()

    whole = values(70)
    assert len(set(whole)) > 60
    assert values(1) == whole[:1] != values(1, seed=4)
    assert values(37) == whole[:37]
    monkeypatch.setattr(simulator, "BATCH_RUNS", 9)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    assert values(70) == whole


@pytest.mark.parametrize("answer", [None, 0, "housing", []])
def test_a_function_cannot_break_the_rules(answer):
    with pytest.raises(cellwright.InputError, match="not allowed"):
        cellwright.evaluate(PUMP, lambda situation: answer, runs=1)
