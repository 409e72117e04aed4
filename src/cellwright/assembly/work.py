"""A station's tasks and workers by number: what the kernel, the planners and the bounds all start from."""

from dataclasses import dataclass
from graphlib import TopologicalSorter

from cellwright.assembly.model import AssemblyCell
from cellwright.assembly.naming import Index, workers_in
from cellwright.core.distributions import Distribution
from cellwright.core.errors import InputError, fixed_word

NONE = -1


@dataclass(frozen=True)
class Way:
    """One way of doing a task. A synchronised step has one for each speed."""

    task: int
    by: str  # as the cell writes it
    workers: tuple[int, ...]
    humans: tuple[int, ...]  # among them
    time: Distribution  # in a synchronised step, the person's own part
    speed: str = ""
    arrival: float = 0.0  # seconds that the robot takes at that speed


class Work:
    """Lists go by task, unless their name or comment says otherwise."""

    def __init__(self, cell: AssemblyCell) -> None:
        self.cell, self.tasks, self.workers = cell, cell.tasks, cell.workers
        self.task_index = Index((task.name for task in cell.tasks), "task")
        self.worker_index = Index((worker.name for worker in cell.workers), "worker")
        self.humans = [number for number, worker in enumerate(cell.workers) if worker.is_human]
        self.products_at_once = cell.products_at_once or 1

        self.before = [sorted({self.task_index[name] for name in task.after}) for task in cell.tasks]
        self.order = list(TopologicalSorter(dict(enumerate(self.before))).static_order())
        self.following: list[list[int]] = [[] for _ in cell.tasks]
        for task, earlier in enumerate(self.before):
            for other in earlier:
                self.following[other].append(task)

        self.zone_names, zone = _numbered([name for task in cell.tasks for name in task.zone or ()])
        self.zones = [sorted({zone[name] for name in task.zone or ()}) for task in cell.tasks]
        tools = [task.tool for task in cell.tasks] + [worker.tool for worker in cell.workers]
        self.tool_names, tool = _numbered([name for name in tools if name])
        self.tool = [tool[task.tool] if task.tool else NONE for task in cell.tasks]
        self.first_tool = [tool[worker.tool] if worker.tool else NONE for worker in cell.workers]  # by worker

        offered = [self._ways(task) for task in range(len(cell.tasks))]
        self.group = self._groups()  # the first of the tasks that one worker must take part in, or NONE
        self.group_workers = self._group_workers(offered)  # by group: who could be that worker
        self.ways: list[Way] = []  # without those that a group rules out
        self.ways_of: list[range] = []
        for ways, group in zip(offered, self.group, strict=True):
            usable = [way for way in ways if group == NONE or self.group_workers[group] & set(way.workers)]
            self.ways_of.append(range(len(self.ways), len(self.ways) + len(usable)))
            self.ways += usable

    def crew(self, by: str) -> tuple[int, ...]:
        return workers_in(by, self.worker_index)

    def _ways(self, number: int) -> list[Way]:
        task, ways = self.tasks[number], []
        for by, time in task.time.items():
            crew = self.crew(by)
            humans = tuple(worker for worker in crew if self.workers[worker].is_human)
            speeds = task.speeds if task.speeds and len(humans) == 1 < len(crew) else {"": 0.0}
            ways += [Way(number, by, crew, humans, time, *speed) for speed in speeds.items()]
        return ways

    def _groups(self) -> list[int]:
        group = [NONE] * len(self.tasks)
        for number, task in enumerate(self.tasks):
            if linked := {self.task_index[name] for name in task.same_worker or ()} - {number}:
                linked.add(number)
                merged = {group[other] for other in linked} - {NONE}
                first = min(linked | merged)
                group = [first if n in linked or old in merged else old for n, old in enumerate(group)]
        return group

    def _group_workers(self, offered: list[list[Way]]) -> dict[int, set[int]]:
        able: dict[int, set[int]] = {}
        for number, group in enumerate(self.group):
            if group != NONE:
                own = {worker for way in offered[number] for worker in way.workers}
                able[group] = able.get(group, own) & own
                if not able[group]:
                    others = [
                        t.name for n, t in enumerate(self.tasks) if self.group[n] == group and n != number
                    ]
                    raise InputError(
                        "nobody can do both this task and those that need the same worker",
                        "Give one worker a time for all of them, or remove a same_worker link",
                        ("tasks", number),
                        others,
                    )
        return able


def _numbered(names: list[str]) -> tuple[list[str], dict[str, int]]:
    """The distinct names, whatever their letter case, and the number of each spelling."""
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(fixed_word(name), name)
    number = {folded: index for index, folded in enumerate(first)}
    return list(first.values()), {name: number[fixed_word(name)] for name in names}
