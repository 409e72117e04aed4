"""The coming events: a winner tree with a slot for each thing that can happen. The lower slot wins ties.

The gantries' actions change most often, so they have the root's left branch to themselves, which keeps it
short.
"""

from numpy import uint64 as unsigned

from cellwright.core.jit import jit
from cellwright.gantry.kernel.records import NEVER, Line, Record


@jit
def clear(line: Line, calendar: Record) -> None:
    calendar.times[: 2 * line.first_other_leaf] = NEVER


@jit
def _leaf(line: Line, slot: int) -> int:
    return int(
        slot
        + (line.first_action_leaf if slot < line.gantry_count else line.first_other_leaf - line.gantry_count)
    )


@jit
def schedule(line: Line, calendar: Record, slot: int, time: float) -> None:
    node = unsigned(_leaf(line, slot))
    while node > unsigned(1):
        calendar.times[node], calendar.winners[node] = time, slot
        rival_time, rival = calendar.times[node ^ unsigned(1)], calendar.winners[node ^ unsigned(1)]
        slot += (rival - slot) * ((rival_time < time) | ((rival_time == time) & (rival < slot)))  # no branch
        time = min(time, rival_time)
        node >>= unsigned(1)
    calendar.times[1], calendar.winners[1] = time, slot


@jit
def time_in(line: Line, calendar: Record, slot: int) -> float:
    return float(calendar.times[_leaf(line, slot)])


@jit
def earliest(calendar: Record) -> tuple[int, float]:
    return calendar.winners[1] + 0, calendar.times[1]
