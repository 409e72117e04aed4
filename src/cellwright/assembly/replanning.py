"""The baseline that asks CP-SAT for a new plan whenever a task has ended and there is a choice."""

from collections.abc import Callable

import numpy as np

from cellwright.assembly import planning
from cellwright.assembly.kernel.rules import Rule
from cellwright.assembly.plans import Entry, Running, Snapshot
from cellwright.assembly.runs import UNLIMITED, Runs
from cellwright.assembly.work import Work


def play(work: Work, runs: Runs, first_plan: list[Entry], pause: Callable[[], None]) -> None:
    """Nothing is known about the people at the start, so the first plan is the fixed one."""
    plans = np.zeros((len(runs.everyone), work.products_at_once * len(work.tasks), 2), np.int32)
    runs.follow(plans)
    latest = [first_plan] * len(plans)
    runs.advance(runs.everyone, Rule.REPLAN, UNLIMITED)
    while len(asking := runs.asking):
        for run in asking:
            if runs.clocks["now"][run] or not latest[run]:
                latest[run] = list(planning.replan(work, snapshot(work, runs, run), latest[run]).entries)
            plans[run, : len(latest[run])] = latest[run]
            runs.records["planned"][run], runs.records["followed"][run] = len(latest[run]), 0
            runs.records["is_plan_stale"][run] = False
            pause()
        runs.advance(asking, Rule.REPLAN, UNLIMITED)


def snapshot(work: Work, runs: Runs, run: int) -> Snapshot:
    floor, clock = runs.known.floor, runs.clocks[run]
    products = range(clock["oldest"], clock["released"])
    started, running = floor.queue["product"][run], floor.running[run, : clock["running"]]
    able = floor.items["able"][run].reshape(work.products_at_once, -1)
    return Snapshot(
        runs.known.outlook.ways["time"][run].copy(),
        tuple(
            (task, product) for product in products for task in np.flatnonzero(started <= product).tolist()
        ),
        tuple(
            Running(int(each["way"]), int(each["product"]), each["due"] - clock["now"]) for each in running
        ),
        tuple(floor.tools[run].tolist()),
        {
            (group, product): {worker for worker in workers if able[product % len(able), group] >> worker & 1}
            for group, workers in work.group_workers.items()
            for product in products
        },
    )
