"""Checks a station's trace against the rules in docs/assembly.md. It shares no code with the simulator.

A cell is plain data with times in seconds and names spelt one way. A fault begins with its rule.
"""

import csv
import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

INSTANT = 1e-7


@dataclass(frozen=True)
class Row:
    start: float
    end: float
    task: str
    by: str
    product: int = 0
    speed: str = ""
    attempt: int = 0
    tool_change: float = 0.0


def read(lines):
    """The rows of each run, in the file's order."""
    runs, kinds = defaultdict(list), Row.__annotations__
    for line in csv.DictReader(lines):
        run = int(line.pop("run"))
        runs[run].append(Row(**{key: kinds[key](text) for key, text in line.items()}))
    return dict(runs)


def crew(by):
    return set(by.split("+")) - {"nobody"}


def finishes(rows, products):
    return [max(row.end for row in rows if row.product == product) for product in range(products)]


def check(cell, rows, products=1):
    """The faults of one run, which lasted until so many products were finished."""
    return list(_Run(cell, rows, products).faults())


def _differ(one, other):
    return not math.isclose(one, other, abs_tol=INSTANT)


class _Run:
    def __init__(self, cell, rows, products):
        self.rows, self.products, self.at_once = rows, products, cell.get("products_at_once", 1)
        self.tasks = {task["name"]: task for task in cell["tasks"]}
        self.workers = {worker["name"]: worker for worker in cell["workers"]}
        self.humans = {name for name, worker in self.workers.items() if worker["type"] == "human"}
        self.profiles = cell.get("profiles", [])
        self.habits = {  # by free person: those that fit their choices so far
            name: [profile.get("habit", worker.get("habit", [])) for profile in self.profiles or [{}]]
            for name, worker in self.workers.items()
            if worker.get("free")
        }
        self.attempts = defaultdict(list)
        for row in rows:
            self.attempts[row.task, row.product].append(row)
        self.groups = {name: {name} for name in self.tasks}
        for name, task in self.tasks.items():
            for other in task.get("same_worker", []):
                joined = self.groups[name] | self.groups[other]
                self.groups |= dict.fromkeys(joined, joined)
        self.now, self.tools = 0.0, {}
        self.started = {}  # by task and product: its last attempt

    def faults(self):
        rows = self.rows
        if unknown := [row for row in rows if row.by not in self.tasks.get(row.task, {}).get("time", {})]:
            yield f"way: {unknown}"
            return
        for product in range(self.products):
            yield from (f"missing: {t} of {product}" for t in self.tasks if (t, product) not in self.attempts)
        for attempts in self.attempts.values():
            yield from self._rework(attempts)
        moments = sorted({0.0, *(row.end for row in rows)})
        for row in (row for row in rows if row.attempt == 0):
            if row.start < self.now - INSTANT or all(_differ(row.start, moment) for moment in moments):
                yield f"moment: {row}"
            yield from self._pass_time(moments, row.start)
            yield from (f"{rule}: {row}" for rule in self._obstacles(row.task, row.product, row.by))
            yield from self._choice(row)
            yield from self._tool(row)
            yield from self._length(row)
            self.started[row.task, row.product] = self.attempts[row.task, row.product][-1]

    def _pass_time(self, moments, until):
        if until > self.now + INSTANT:
            for moment in [moment for moment in moments if self.now - INSTANT <= moment < until - INSTANT]:
                self.now = moment
                if self._is_whole() and (due := self._automatic() or self._chooser()):
                    yield f"idle: {due} at {moment}"
                if self._is_whole() and all(self._has_ended(*key) for key in self.started):
                    yield f"standstill: at {moment}"
        self.now = until

    def _has_ended(self, task, product):
        return (task, product) in self.started and self.started[task, product].end <= self.now + INSTANT

    def _oldest(self):
        product = 0
        while all(self._has_ended(task, product) for task in self.tasks):
            product += 1
        return product

    def _is_whole(self):
        """A trace lacks what was still running at its end, which can only be of a product beyond the last."""
        return self._oldest() + self.at_once <= self.products

    def _obstacles(self, name, product, by):
        task = self.tasks[name]
        if not all(self._has_ended(other, product) for other in task.get("after", [])):
            yield "precedence"
        if product >= self._oldest() + self.at_once:
            yield "overlap"
        if (name, product - 1) in self.attempts and (name, product - 1) not in self.started:
            yield "order"
        for row in (row for key, row in self.started.items() if not self._has_ended(*key)):
            if crew(row.by) & crew(by):
                yield "worker"
            if set(self.tasks[row.task].get("zone", [])) & set(task.get("zone", [])):
                yield "zone"
        able = crew(by)
        for other in self.groups[name] - {name}:
            done = self.started.get((other, product))
            able &= crew(done.by if done else "+".join(self.tasks[other]["time"]))
        if len(self.groups[name]) > 1 and not able:
            yield "group"

    def _open(self):
        """Each task and way that could start now."""
        for name, task in self.tasks.items():
            product = sum(other == name for other, _ in self.started)
            yield from ((name, by) for by in task["time"] if not any(self._obstacles(name, product, by)))

    def _is_automatic(self, name):
        return list(self.tasks[name]["time"]) == ["nobody"] and not self.tasks[name].get("zone")

    def _automatic(self):
        return [name for name, _ in self._open() if self._is_automatic(name)]

    def _chooser(self):
        """The first free person who could start something, and what."""
        for person in self.habits:
            if tasks := {name for name, by in self._open() if person in crew(by)}:
                return person, tasks
        return None

    def _choice(self, row):
        if not self._is_whole() or self._is_automatic(row.task) or not (chooser := self._chooser()):
            return
        person, tasks = chooser
        if person not in crew(row.by):
            yield f"free: {person} chooses before {row}"
        elif not self.workers[person].get("strays"):
            self.habits[person] = [
                habit
                for habit in self.habits[person]
                if min(tasks, key=[*habit, *self.tasks].index) == row.task
            ]
            if not self.habits[person]:
                yield f"habit: {row} of {tasks}"

    def _tool(self, row):
        tool, seconds = self.tasks[row.task].get("tool"), 0.0
        for robot in crew(row.by) - self.humans if tool else ():
            key = robot, row.product if self.at_once == 1 else 0
            if self.tools.get(key, self.workers[robot].get("tool")) not in (None, tool):
                seconds = max(seconds, self.workers[robot]["tool_change"])
            self.tools[key] = tool
        if _differ(row.tool_change, seconds):
            yield f"tool: {row} needs {seconds}"

    def _length(self, row):
        task, people = self.tasks[row.task], crew(row.by) & self.humans
        took, own = row.end - row.start - row.tool_change, task["time"][row.by]
        is_known = not isinstance(own, dict) and (own == 0 or all(self._is_steady(p, task) for p in people))
        speeds = task.get("speeds") if len(people) == 1 < len(crew(row.by)) else None
        if row.speed not in (speeds or [""]):
            yield f"speed: {row}"
        elif speeds:
            robot = speeds[row.speed]
            if is_known:
                if _differ(took, own + task["early"] if own > robot else robot):
                    yield f"synchronised: {row}"
            elif _differ(took, robot) and took < robot + task["early"]:
                yield f"synchronised: {row}"
        elif took < -INSTANT or (is_known and _differ(took, own)):
            yield f"time: {row}"

    def _is_steady(self, person, task):
        worker = self.workers[person]
        spreads = (
            worker.get("pace_spread", 0.15),
            task.get("spread", worker.get("task_spread", 0.2)),
            worker.get("skill_spread"),
            worker.get("help_spread"),
        )
        return not self.profiles and not any(spreads)

    def _rework(self, attempts):
        first, task = attempts[0], self.tasks[attempts[0].task]
        again = task.get("rework_time", first.end - first.start - first.tool_change)
        if [row.attempt for row in attempts] != list(range(len(attempts) if task.get("rework") else 1)):
            yield f"attempts: {attempts}"
        for before, row in pairwise(attempts):
            is_same = (row.by, row.speed, row.tool_change) == (first.by, first.speed, 0)
            if not is_same or _differ(row.start, before.end) or _differ(row.end - row.start, again):
                yield f"rework: {row}"
