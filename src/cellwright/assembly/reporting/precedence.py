"""A station's precedence graph, coloured by who does each task."""

from collections import Counter
from collections.abc import Sequence

from cellwright.assembly.work import Way, Work
from cellwright.core.quantities import format_duration
from cellwright.core.sections import Graph, Node

TOGETHER, UNATTENDED, CHOICE = "Together", "Unattended", "A choice of workers"


def _doer(work: Work, way: Way) -> str:
    if len(way.workers) == 1:
        return work.workers[way.workers[0]].name
    return TOGETHER if way.workers else UNATTENDED


def times(work: Work, task: int) -> str:
    means = {work.ways[way].by: work.ways[way].time.mean for way in work.ways_of[task]}
    return ", ".join(f"{by}: {format_duration(mean)}" for by, mean in means.items())


def _graph(
    work: Work, title: str, doers: Sequence[str], notes: Sequence[str], critical_path: Sequence[int]
) -> Graph:
    nodes = tuple(
        Node(task.name, tuple(before), who, note)
        for task, before, who, note in zip(work.tasks, work.before, doers, notes, strict=True)
    )
    groups = dict.fromkeys([UNATTENDED, TOGETHER, CHOICE, *(worker.name for worker in work.workers)])
    path = tuple(critical_path)
    return Graph(title, nodes, tuple(groups), path, "Critical path: the longest chain of tasks")


def possible(work: Work, critical_path: Sequence[int]) -> Graph:
    able = [{_doer(work, work.ways[way]) for way in ways} for ways in work.ways_of]
    doers = [CHOICE if len(names) > 1 else min(names) for names in able]
    notes = [times(work, task) for task in range(len(work.tasks))]
    return _graph(work, "Tasks in order from left to right, by who can do each", doers, notes, critical_path)


def observed(work: Work, uses: Sequence[int], critical_path: Sequence[int]) -> Graph:
    """From how often each way was taken."""
    doers, notes = [], []
    for task, ways in enumerate(work.ways_of):
        counts: Counter[str] = Counter()
        for way in ways:
            counts[_doer(work, work.ways[way])] += uses[way]
        ranked = (+counts).most_common()
        shares = ", ".join(f"{who} {count / counts.total():.0%}" for who, count in ranked)
        doers.append(ranked[0][0])
        notes.append(f"Done by: {shares}\nMean times for {times(work, task)}")
    return _graph(
        work, "Tasks in order from left to right, by who mostly does each", doers, notes, critical_path
    )
