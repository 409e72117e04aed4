"""Checks that the parts of a station fit together, and that its product can be made."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from graphlib import CycleError, TopologicalSorter

from cellwright.assembly import limits
from cellwright.assembly.model import NOBODY, AssemblyCell, Profile, Task, Worker
from cellwright.assembly.naming import Index, workers_in
from cellwright.assembly.work import Work
from cellwright.core.errors import MOST_PROBLEMS_SHOWN, InputError, KeyPath, Problem, fixed_word, refuse

HUMAN_KEYS = ("pace_spread", "task_spread", "skill_spread", "help_spread", "free", "habit", "strays")
ROBOT_KEYS = ("tool", "tool_change")


def check(cell: AssemblyCell) -> None:
    refuse(_size(cell))
    refuse([*_names("workers", cell.workers), *_names("tasks", cell.tasks)])
    checks = _Checks(cell)
    # Suggesting the nearest name is slow among a thousand tasks.
    refuse(problem for problem, _ in zip(checks.problems(), range(5 * MOST_PROBLEMS_SHOWN), strict=False))
    _refuse_cycle(cell, checks.tasks)
    Work(cell)


def _size(cell: AssemblyCell) -> Iterator[Problem]:
    for key in ("workers", "tasks"):
        if not getattr(cell, key):
            yield Problem(f"there are no {key}", "List at least one", (key,))
    zones = {fixed_word(zone) for task in cell.tasks for zone in task.zone or ()}
    counts = {
        "workers and zones": (len(cell.workers) + len(zones), limits.MAX_WORKERS),
        "skills": (len({fixed_word(task.skill) for task in cell.tasks if task.skill}), limits.MAX_SKILLS),
        "ways": (sum(len(task.time) * len(task.speeds or [0]) for task in cell.tasks), limits.MAX_WAYS),
    }
    for things, (count, limit) in counts.items():
        if count > limit:
            yield Problem(
                f"there are {count:,} {things}, and the limit is {limit:,}", "Merge some", ("tasks",)
            )
    if cell.takt == 0:
        yield Problem("the takt time is zero", "Give a time, or leave the key out", ("takt",))


def _names(key: str, entries: Sequence[Worker | Task | Profile]) -> Iterator[Problem]:
    seen = set()
    for number, entry in enumerate(entries):
        at = (key, number, "name")
        if entry.name in seen:
            yield Problem("this name is used twice", "Give each its own", at, entry.name)
        elif key == "workers" and ("+" in entry.name or fixed_word(entry.name) == NOBODY):
            yield Problem(f"a worker's name cannot be {NOBODY} or have a +", "Rename it", at, entry.name)
        seen.add(entry.name)


def _tried(at: KeyPath, look_up: Callable[[], object]) -> Iterator[Problem]:
    try:
        look_up()
    except InputError as error:
        yield from (problem.under(at) for problem in error.problems)


class _Checks:
    def __init__(self, cell: AssemblyCell) -> None:
        self.cell = cell
        self.workers = Index((worker.name for worker in cell.workers), "worker")
        self.tasks = Index((task.name for task in cell.tasks), "task")
        skills = (task.skill for task in cell.tasks if task.skill)
        self._skills_and_tasks = Index(
            [*dict.fromkeys(map(fixed_word, skills)), *self.tasks.names], "skill or task"
        )

    def problems(self) -> Iterator[Problem]:
        cell = self.cell
        for number, worker in enumerate(cell.workers):
            yield from (problem.under(("workers", number)) for problem in self._worker(worker))
        for number, task in enumerate(cell.tasks):
            yield from (problem.under(("tasks", number)) for problem in self._task(task))
        yield from _names("profiles", cell.profiles or ())
        for number, profile in enumerate(cell.profiles or ()):
            yield from (problem.under(("profiles", number)) for problem in self._profile(profile))
        if cell.profiles and not any(worker.is_human for worker in cell.workers):
            yield Problem("there is no human to have a profile", "Remove them", ("profiles",))
        if cell.between_profiles and len(cell.profiles or ()) < 2:
            yield Problem("this needs two profiles or more", "Add some, or remove it", ("between_profiles",))
        if all(task.time for task in cell.tasks) and not any(
            time.mean for task in cell.tasks for time in task.time.values()
        ):
            yield Problem("every task takes no time", "Give the tasks their times", ("tasks",))

    def _listed(self, key: str, names: Sequence[str] | None) -> Iterator[Problem]:
        for name in names or ():
            yield from _tried((key,), partial(self.tasks.__getitem__, name))

    def _worker(self, worker: Worker) -> Iterator[Problem]:
        for key in ROBOT_KEYS if worker.is_human else HUMAN_KEYS:
            if getattr(worker, key):
                yield Problem(f"a {worker.type} has no {key}", "Remove it, or change the type", (key,))
        for key in ("habit", "strays"):
            if getattr(worker, key) and worker.is_human and not worker.free:
                yield Problem("only a person who chooses freely has this", "Add free: true", (key,))
        yield from self._listed("habit", worker.habit)
        if worker.skill_spread and not any(task.skill for task in self.cell.tasks):
            yield Problem("no task has a skill", "Give tasks the key skill", ("skill_spread",))
        if worker.tool_change and not any(task.tool for task in self.cell.tasks):
            yield Problem("no task needs a tool", "Give tasks the key tool", ("tool_change",))

    def _task(self, task: Task) -> Iterator[Problem]:
        yield from self._listed("after", task.after)
        yield from self._listed("same_worker", task.same_worker)
        if not task.time:
            fix = f"Give a time for someone, as in time: {{{self.workers.names[0]}: 20 s}}"
            yield Problem("nobody can do this task", fix, value=task.name)
        unknown = [p for by in task.time for p in _tried(("time", by), partial(workers_in, by, self.workers))]
        yield from unknown
        if not unknown:
            yield from self._ways(task)
        if (task.rework or 0) > limits.MAX_REWORK:
            yield Problem(
                f"the limit is {limits.MAX_REWORK:.0%}", "Write it like 5%", ("rework",), task.rework
            )
        if task.rework_time is not None and task.rework is None:
            yield Problem("this needs a chance of rework", "Add one, as in rework: 5%", ("rework_time",))
        if bool(task.speeds) != (task.early is not None):
            fix = "Write both, as in speeds: {slow: 6 s, fast: 2 s}, early: 150 s"
            yield Problem("speeds and early go together", fix, ("speeds" if task.speeds else "early",))

    def _ways(self, task: Task) -> Iterator[Problem]:
        crews: list[tuple[int, ...]] = []
        for by, time in task.time.items():
            if (crew := workers_in(by, self.workers)) in crews:
                yield Problem("this way is given twice", "Remove one", ("time", by))
            elif time.mean == 0 and any(other.mean for other in task.time.values()):
                fix = "If it is not possible, leave it out; for a table, add missing: 0 beside file"
                yield Problem("this way takes no time, while another does", fix, ("time", by))
            crews.append(crew)
        teams = [[self.cell.workers[number] for number in crew] for crew in crews]
        if task.speeds and not any(sum(w.is_human for w in team) == 1 < len(team) for team in teams):
            fix = "Give the person's own time under a way such as operator+robot"
            yield Problem("no way of this task has one person and a robot", fix, ("speeds",))
        robots = [worker for team in teams for worker in team if not worker.is_human]
        for robot in dict.fromkeys(r.name for r in robots if task.tool and r.tool_change is None):
            fix = f"Give {robot} the key tool_change, which may be 0"
            yield Problem(f"it is not known how long {robot} takes to change tools", fix, ("tool",))

    def _profile(self, profile: Profile) -> Iterator[Problem]:
        yield from self._listed("habit", profile.habit)
        if profile.share is None and any(other.share for other in self.cell.profiles or ()):
            fix = "Give every profile a share, or none for equal shares"
            yield Problem("this profile has no share, while another has", fix, value=profile.name)
        if profile.habit and not any(worker.free for worker in self.cell.workers):
            yield Problem("nobody chooses freely", "Give a person the key free: true", ("habit",))
        for name in profile.factors or {}:
            if self.tasks.get(name) is None:
                yield from _tried(
                    ("factors", name), partial(self._skills_and_tasks.__getitem__, fixed_word(name))
                )
        for name, times in (profile.times or {}).items():
            for by, seconds in times.items():
                yield from _tried(("times", name, by), partial(self._own_time, name, by, seconds))

    def _own_time(self, name: str, by: str, seconds: float) -> None:
        crew, task = workers_in(by, self.workers), self.cell.tasks[self.tasks[name]]
        if not any(self.cell.workers[number].is_human for number in crew):
            raise InputError("this way has no person", "A profile changes only people's times")
        usual = [time.mean for other, time in task.time.items() if workers_in(other, self.workers) == crew]
        if not usual:
            raise InputError("the task has no such way", "Add it to the task's own time first")
        if not (seconds and usual[0]):
            raise InputError("this time, or the task's own, is zero", "Give both a time")


def _refuse_cycle(cell: AssemblyCell, tasks: Index) -> None:
    try:
        TopologicalSorter({n: [tasks[name] for name in t.after] for n, t in enumerate(cell.tasks)}).prepare()
    except CycleError as error:
        loop = error.args[1][:0:-1]  # each waits for the next
        # A list mostly runs in order of work, so the slip is likeliest where it first looks ahead.
        first = loop.index(min(loop))
        names = [tasks.names[number] for number in (*loop[first:], *loop[: first + 1])]
        chain = ", which is after ".join(names[1:] if len(names) < 12 else [*names[1:6], "...", names[-1]])
        raise InputError(
            f"these tasks wait for each other in a cycle: {names[0]} is after {chain}",
            "Remove one of these links",
            ("tasks", loop[first], "after"),
        ) from None
