"""Plans as a policy file holds them, by name, and as the kernel follows them."""

import numpy as np

from cellwright.assembly.plans import Entry, Plan
from cellwright.assembly.work import Work
from cellwright.core.errors import InputError
from cellwright.core.process import BuiltIn, Ints

FIXED = "fixed"


def by_name(work: Work, plan: Plan) -> BuiltIn:
    """Each step is a task, who does it, the speed, and how many products it lags behind."""
    ways = ((work.ways[way], lag) for way, lag in plan.entries)
    return BuiltIn(FIXED, tuple((work.tasks[way.task].name, way.by, way.speed, lag) for way, lag in ways))


def by_number(work: Work, controller: BuiltIn) -> list[Entry]:
    """Raises `InputError` if the plan does not suit this station."""
    entries = [_entry(work, *step) for step in controller.plan if len(step) == 4]
    place = {work.ways[way].task: (lag, index) for index, (way, lag) in enumerate(entries)}
    if len(place) < len(controller.plan):
        raise InputError("its plan is damaged")
    if unplanned := [task.name for number, task in enumerate(work.tasks) if number not in place]:
        raise InputError("its plan lacks tasks of this cell", value=unplanned)
    for number, task in enumerate(work.tasks):
        if later := [work.tasks[other].name for other in work.before[number] if place[other] > place[number]]:
            raise InputError(f"its plan has {task.name} before tasks that it must follow", value=later)
    for group in work.group_workers:
        ways = [work.ways[way] for way, _ in entries if work.group[work.ways[way].task] == group]
        if not set.intersection(*(set(way.workers) for way in ways)):
            names = sorted(work.tasks[way.task].name for way in ways)
            raise InputError("its plan splits tasks that need the same worker", value=names)
    return entries


def _entry(work: Work, name: str | int, by: str | int, speed: str | int, lag: str | int) -> Entry:
    task, crew = (
        work.task_index.get(str(name)),
        {work.worker_index.get(n.strip()) for n in str(by).split("+")},
    )
    if task is None:
        raise InputError("its plan has a task that this cell lacks", value=name)
    if lag not in range(work.products_at_once):
        raise InputError("its plan needs more products at once than this cell has")
    for number in work.ways_of[task]:
        way = work.ways[number]
        if way.speed == speed and (way.by == by or set(way.workers) == crew):
            return Entry(number, int(lag))
    raise InputError(f"its plan has a way of doing {name} that this cell lacks", value=f"{by} {speed}")


def unrolled(entries: list[Entry], products: int) -> Ints:
    """[entries, 2] the way and the product of each step of a repeating plan."""
    ways, lags = np.array(entries).T
    made = (np.arange(products)[:, None] - lags).ravel()
    steps: Ints = np.column_stack([np.tile(ways, products), made])[made >= 0].astype(np.int32)
    return steps
