"""The improvements that an integrator would think of first, to find out which of them pays."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from cellwright.assembly.model import AssemblyCell, Worker
from cellwright.assembly.people import People
from cellwright.assembly.varying import roster
from cellwright.assembly.varying.changes import LANGUAGE
from cellwright.assembly.varying.draft import Draft
from cellwright.assembly.varying.retiming import scale_robots, scale_times, set_time
from cellwright.assembly.varying.variations import Recipe
from cellwright.assembly.work import NONE, Work
from cellwright.core.errors import fixed_word
from cellwright.core.quantities import format_duration

if TYPE_CHECKING:
    from cellwright.assembly.bound import LowerBound

MOST_SHORTENED, MOST_HANDED_OVER, MOST_ZONES = 3, 2, 2  # each costs a plan and its runs
ROBOT_SLOWNESS = 1.5  # a robot's time for a task that is new to it, over the person's


def what_ifs(people: People, bound: "LowerBound") -> dict[str, AssemblyCell]:
    work, loads = people.work, dict(bound.loads)
    shortest = [float(people.mean_times[ways].min()) for ways in work.ways_of]
    critical = set(bound.critical_path)
    # A second saved on the longest chain is saved in full. Elsewhere the workers share it, if any do it.
    sharing = [any(work.ways[way].workers for way in ways) / len(work.workers) for ways in work.ways_of]
    tasks = sorted(range(len(shortest)), key=lambda t: -shortest[t] * (1 if t in critical else sharing[t]))
    workers = sorted(work.workers, key=lambda worker: -loads.get(worker.name, 0.0))
    recipes = (*_workers(workers), *_tasks(work, tasks, workers), *_zones(work, shortest), *_whole(people))
    return LANGUAGE.those_that_apply(work.cell, dict(recipes))


def _workers(busiest: Sequence[Worker]) -> Iterator[tuple[str, Recipe]]:
    taken = {fixed_word(worker.name) for worker in busiest}
    yield "Robots take 20% less time", [partial(scale_robots, factor=0.8)]
    for noun, is_human in (("robot", False), ("person", True)):
        name = next(name for extra in count(1) if (name := "extra " * extra + noun) not in taken)
        for worker in [worker for worker in busiest if worker.is_human == is_human][:1]:
            yield f"One more {noun}, like {worker.name}", [{"add": name, "like": worker.name}]


def _tasks(work: Work, tasks: Sequence[int], busiest: Sequence[Worker]) -> Iterator[tuple[str, Recipe]]:
    for task in tasks[:MOST_SHORTENED]:
        yield f"Task {work.tasks[task].name} 10% shorter", [partial(_shorten, task)]
    robots = [worker for worker in reversed(busiest) if not worker.is_human]
    ways = [[work.ways[number] for number in numbers] for numbers in work.ways_of]
    manual = [t for t in tasks if work.group[t] == NONE and all(w.workers == w.humans != () for w in ways[t])]
    for task in manual[:MOST_HANDED_OVER]:
        seconds = float(f"{ROBOT_SLOWNESS * min(way.time.mean for way in ways[task]):.2g}")
        able = [robot for robot in robots if robot.tool_change is not None or not work.tasks[task].tool]
        for robot in able[: bool(seconds)]:
            title = f"Let {robot.name} do {work.tasks[task].name} in {format_duration(seconds)}"
            yield title, [partial(_hand_over, task, robot.name, seconds)]


# These go by number, since a task or a zone may share its name with a worker.
def _shorten(task: int, draft: Draft) -> None:
    scale_times(draft, draft.tasks[task], list(draft.tasks[task]["time"]), 0.9)


def _hand_over(task: int, robot: str, seconds: float, draft: Draft) -> None:
    set_time(draft, draft.tasks[task], robot, seconds)


def _zones(work: Work, shortest: Sequence[float]) -> Iterator[tuple[str, Recipe]]:
    users = Counter(zone for zones in work.zones for zone in zones)
    held = {
        zone: sum(t for t, zones in zip(shortest, work.zones, strict=True) if zone in zones) for zone in users
    }
    shared = sorted((zone for zone in users if users[zone] > 1), key=lambda zone: -held[zone])
    for name in (work.zone_names[zone] for zone in shared[:MOST_ZONES]):
        free = partial(roster.remove, block="zones", entry={"name": fixed_word(name)})
        yield f"Zone {name} holds any number of tasks", [free]


def _whole(people: People) -> Iterator[tuple[str, Recipe]]:
    work = people.work
    yield "Tool changes half as long", [{"scale": "tool_change", "by": 0.5}]
    yield "Half the rework", [{"scale": "rework", "by": 0.5}]
    if any(worker.free for worker in work.workers):
        yield "People follow instructions", [{"set": "free", "to": "none"}]
    at_once = work.products_at_once + 1
    yield f"{at_once} products at once", [{"set": "products_at_once", "to": at_once}]
    people_differ = people.pace_spread.any() or people.skill_spread.any() or len(people.shares) > 1
    if people_differ and work.products_at_once == 1:
        yield "Remember the person between products", [{"set": "remember", "to": True}]
