"""Features about one task, worker, tool, skill or profile. With them a network learns its own product."""

from cellwright.assembly.kernel.features import soft
from cellwright.assembly.kernel.records import NONE, Known, Records, Station
from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit


@jit
def describe_context(station: Station, known: Known, shown: Records) -> None:
    """In the order of `assembly.feature_names`. Each is zero for what a cell lacks."""
    floor, clock, outline = known.floor, known.floor.clock[0], station.outline[0]
    for column in range(len(shown)):
        shown[column] = 0.0
    running, busy = outline.named, 2 * outline.named
    tools = busy + len(station.workers)
    skills = tools + outline.tools
    profiles = skills + known.belief.skills.shape[2] - 1
    for task in range(len(station.tasks)):
        if station.tasks[task].column != NONE:
            shown[station.tasks[task].column] = (clock.released - floor.queue[task].product) / outline.at_once
    for index in range(clock.running):
        way = station.ways[floor.running[index].way]
        left, crew = 0.5 + soft((floor.running[index].due - clock.now) / outline.unit), way.crew
        if station.tasks[way.task].column != NONE:
            shown[running + station.tasks[way.task].column] = left
        while crew:
            shown[busy + sets.first(crew)] = left
            crew = sets.rest(crew)
    for worker in range(len(station.workers)):
        person = station.workers[worker].person
        if floor.tools[worker] != NONE:
            shown[tools + floor.tools[worker]] = 1.0
        if person != NONE:
            sorts, share = known.belief.sorts[person], 1 / len(known.belief.sorts)
            for sort in range(len(sorts)):
                for skill in range(1, known.belief.skills.shape[2]):
                    edge = known.belief.skills[person, sort, skill].centre - sorts[sort].pace
                    shown[skills + skill - 1] += 4 * share * sorts[sort].weight * edge
                if profiles + sort < len(shown):
                    shown[profiles + sort] += share * sorts[sort].weight


@jit
def describe_row(station: Station, number: int, shown: Records) -> None:
    """Of a way. The row must hold zeros."""
    way, named = station.ways[number], station.outline[0].named
    if station.tasks[way.task].column != NONE:
        shown[station.tasks[way.task].column] = 1.0
    crew = way.crew
    while crew:
        shown[named + sets.first(crew)] = 1.0
        crew = sets.rest(crew)
