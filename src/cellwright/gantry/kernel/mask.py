"""Which picks and drops are physically possible and leave the line able to drain."""

from cellwright.gantry.kernel import sets
from cellwright.gantry.kernel.drain import can_still_drain
from cellwright.gantry.kernel.jit import jit
from cellwright.gantry.kernel.known import has_part_for
from cellwright.gantry.kernel.records import DROP, GO_TO, NONE, PICK, WAIT, Known, Line


@jit
def could_pick(line: Line, known: Known, gantry: int, station: int) -> bool:
    """Whether the gantry may pick here once the station is ready."""
    return bool(
        known.stations[station].load > 0
        and sets.has(line.stations[station].pickers & ~known.full, gantry)
        and can_still_drain(line, known, gantry, station, True)
    )


@jit
def may_pick(line: Line, known: Known, gantry: int, station: int) -> bool:
    state = known.stations[station]
    return bool(state.ready > 0 and not state.down and could_pick(line, known, gantry, station))


@jit
def has_room(line: Line, known: Known, station: int) -> bool:
    return bool(
        known.stations[station].load < line.stations[station].slots and not known.stations[station].down
    )


@jit
def may_drop(line: Line, known: Known, gantry: int, station: int) -> bool:
    return (
        has_room(line, known, station)
        and has_part_for(line, known, gantry, station)
        and can_still_drain(line, known, gantry, station, False)
    )


@jit
def has_way_on(line: Line, known: Known, gantry: int, station: int) -> bool:
    """Whether a part picked here would find a free station."""
    stage = line.stations[station].stage + 1
    for index in range(line.stage_start[stage], line.stage_start[stage + 1]):
        onward = int(line.by_stage[index])
        if sets.has(line.stations[onward].droppers, gantry) and has_room(line, known, onward):
            return True
    return False


@jit
def is_allowed(line: Line, known: Known, gantry: int, action: int) -> bool:
    here = known.gantries[gantry].station
    if action == PICK:
        return bool(here != NONE and may_pick(line, known, gantry, here))
    if action == DROP:
        return bool(here != NONE and may_drop(line, known, gantry, here))
    return bool(action == WAIT or action != GO_TO + here)
