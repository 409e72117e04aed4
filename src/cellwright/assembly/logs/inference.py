"""What a log leaves unsaid: who did a task, and what else a free person could have chosen."""

from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from cellwright.assembly.work import Work
from cellwright.core.errors import InputError, suggest
from cellwright.core.process import Bools, Floats

Crew = tuple[int, ...]  # a way, by who is occupied


def usual_crew(
    task: str, means: Mapping[Crew, float], humans: Collection[int], ways: Collection[str], doer: int | None
) -> Crew:
    """For a row without `by`: a person alone, else the only way with one. `doer` is who, if known."""
    manual = [crew for crew in means if any(worker in humans for worker in crew)]
    if manual and doer is not None and not (manual := [crew for crew in manual if doer in crew]):
        fix = f"Add one to the cell, or name the way in a column headed by. {suggest('', ways)}"
        raise InputError("the worker under operator has no way of doing this task", fix, value=task)
    alone = sorted(crew for crew in manual if len(crew) == 1)
    crews = alone or manual
    # It does not matter which of several people it was, if the cell gives them the same time.
    if len(crews) == 1 or len({means[crew] for crew in alone}) == 1:
        return crews[0]
    fix = f"Name the way in a column headed by. {suggest('', ways)}"
    raise InputError("the log does not say who did this task", fix, value=task)


def choices(
    work: Work,
    person: int,
    tasks: Sequence[int],
    crews: Sequence[Crew],
    clock: tuple[Floats, Floats] | None = None,
) -> Iterator[tuple[int, Bools]]:
    """Each task that the person took in a run while another was open too, and [tasks] which were open.

    `tasks` are in order of starting, and `clock` has their starts and ends. Without it, each ends before the
    next begins. A task that the run lacks is done as soon as it can be.
    """
    logged = set(tasks)
    awaited: list[set[int]] = [set() for _ in work.tasks]
    for task in work.order:
        for earlier in work.before[task]:
            awaited[task] |= {earlier} if earlier in logged else awaited[earlier]
    for now in (number for number, crew in enumerate(crews) if person in crew):
        running = np.flatnonzero(clock[1][:now] - 1e-6 > clock[0][now]).tolist() if clock else []
        busy = {other for number in running for other in crews[number]} - {person}
        zones = {zone for number in running for zone in work.zones[tasks[number]]}
        unfinished = {*tasks[now:], *(tasks[number] for number in running)}
        offered = np.zeros(len(work.tasks), bool)
        for task in tasks[now:]:
            if unfinished.isdisjoint(awaited[task]) and zones.isdisjoint(work.zones[task]):
                ways = (work.ways[way].workers for way in work.ways_of[task])
                offered[task] = any(person in crew and busy.isdisjoint(crew) for crew in ways)
        if offered[tasks[now]] and offered.sum() > 1:
            yield tasks[now], offered
