"""Stations as plain data, by hand and at random, and controllers to run them with."""

import io
import random

import numpy as np

import cellwright
from cellwright.core.outcome import Horizon
from cellwright.core.process import OwnFunction
from cellwright.policy.network import Network, initial_weights
from twins import assembly_checker

ROBOT = {"name": "arm", "type": "robot"}


def person(pace=0, task=0, **keys):
    return {"name": "ann", "type": "human", "pace_spread": pace, "task_spread": task, **keys}


def task(name, time, *after, **keys):
    return {"name": name, "time": time, "after": list(after), **keys}


def cell(tasks, *workers, **keys):
    return {"kind": "assembly", "workers": list(workers or (person(), ROBOT)), "tasks": tasks, **keys}


def pump(operator=None, **keys):
    """Small, with choices that depend on the person."""
    tasks = [
        task("housing", {"ann": 31, "arm": 45, "ann+arm": 22}),
        task("seal", {"ann": 18}),
        task("shaft", {"ann": 12, "arm": 21}),
        task("rotor", {"ann": 25, "arm": 37}, "housing"),
        task("label", {"ann": 9, "arm": 14}, "shaft"),
        task("cover", {"ann": 20, "arm": 28}, "rotor", "seal"),
    ]
    return cell(tasks, operator or person(0.3, 0.15), ROBOT, **keys)


def random_cell(seed):
    """A valid station that may have any feature. Times are few, so that ends often coincide."""
    rng = random.Random(seed)
    while True:
        drawn = _attempt(rng)
        try:
            cellwright.load(drawn)
        except cellwright.InputError:
            continue
        return drawn


def _attempt(rng):
    def maybe(chance, **keys):
        return keys if rng.random() < chance else {}

    def some(things, most):
        return rng.sample(things, rng.randint(1, min(most, len(things))))

    def time():
        mean = rng.choice((1, 2, 3, 5, 8))
        varied = [{"uniform": [mean / 2, mean * 1.5]}, {"exponential": mean}, {"lognormal": [mean, 1]}]
        return rng.choice(varied) if not is_steady and rng.random() < 0.15 else mean

    is_steady, names = rng.random() < 0.35, [f"t{number}" for number in range(rng.choice((1, 2, 4, 5, 6, 7)))]
    humans = ["ann", "ben", "cy"][: rng.choice((0, 1, 1, 1, 2, 2, 3))]
    robots = ["arm", "bot"][: rng.choice((0, 1, 1, 2)) or not humans]
    is_unmanned, tasks = rng.random() < 0.06, []
    for number, name in enumerate(names):
        crews = [sorted(some(humans + robots, rng.choice((1, 1, 3)))) for _ in range(rng.randint(1, 3))]
        crews = [[]] if is_unmanned or rng.random() < 0.12 else crews + [[]] * (rng.random() < 0.08)
        is_instant = rng.random() < 0.15
        times = {"+".join(crew) or "nobody": 0 if is_instant else time() for crew in crews}
        made = task(name, times, *(other for other in names[:number] if rng.random() < 0.25))
        made |= maybe(0.3, zone=some(["x", "y"], 2)) | maybe(0.5, tool=rng.choice("abc"))
        made |= maybe(0.4, skill=rng.choice(("wiring", "lifting")))
        made |= maybe(0.2 * all(crews), same_worker=some(names, 2))
        if not is_steady:
            made |= maybe(0.25, rework=rng.choice((0.2, 0.6)), **maybe(0.5, rework_time=rng.choice((0, 2))))
            made |= maybe(0.1, spread=rng.choice((0, 0.5)))
        if any(len(set(crew) & set(humans)) == 1 < len(crew) for crew in crews):
            made |= maybe(0.5, speeds={"slow": 6, "fast": 2}, early=rng.choice((0, 7)))
        tasks.append(made)
    rng.shuffle(tasks)

    workers = [{"name": name, "type": "robot"} for name in robots]
    for robot in workers if any("tool" in each for each in tasks) else ():
        robot |= {"tool_change": rng.choice((0, 1, 4))} | maybe(0.5, tool=rng.choice("ab"))
    for name in humans:
        human, free = person(name=name), maybe(0.7, habit=some(names, 7))
        if not is_steady:
            human |= maybe(0.7, pace_spread=0.3, task_spread=0.2) | maybe(0.3, help_spread=0.3)
            human |= maybe(0.3 * any("skill" in each for each in tasks), skill_spread=0.2)
            free |= maybe(0.4, strays=rng.choice((0.3, 1)))
        workers.append(human | maybe(0.4, free=True, **free))
    rng.shuffle(workers)

    keys = maybe(0.3, products_at_once=rng.choice((2, 2, 3, 8))) | maybe(0.2, remember=True)
    if humans and not is_steady and rng.random() < 0.4:
        is_free = any(worker.get("free") for worker in workers)
        keys["profiles"] = [
            {"name": name, "pace": pace, "factors": {rng.choice(names): 2}}
            | maybe(0.7 * is_free, habit=some(names, 7))
            for name, pace in (("quick", 0.7), ("new", 1.5))
        ]
        keys |= maybe(0.5, between_profiles=0.3)
    return cell(tasks, *workers, **keys)


def untrained(bench, seed=0):
    features = bench.simulator.features
    weights = initial_weights(features, np.random.default_rng(seed))
    return Network(weights | {"query": 30 * weights["query"]}, features)  # so that it has opinions


def fussy(situation):
    """A user's function that reads all that it is shown, and sometimes waits."""
    job = min(situation.jobs, key=lambda job: job.expected_s * max(situation.pace.values(), default=1) % 3)
    return None if situation.may_wait and 4 * situation.running[0].expected_s < job.expected_s else job


def controller(bench, name):
    if name == "network":
        return untrained(bench)
    return OwnFunction(name, fussy) if name == "own" else bench.built_in(name)


def shift_of(data):
    """Just long enough for the places of products to be used again."""
    at_once = data.get("products_at_once", 1)
    return Horizon(1, at_once + 1, True) if at_once > 1 or data.get("remember") else Horizon(0, 1, True)


def traced(bench, chosen, runs, horizon, seed=0):
    file = io.StringIO()
    bench.simulator.write_trace(chosen, range(runs), seed, horizon, file)
    return assembly_checker.read(file.getvalue().splitlines())
