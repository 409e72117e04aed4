"""The coming events: a winner tree with a slot for each thing that can happen. The lower slot wins ties."""

from numpy import uint64 as unsigned

from cellwright.gantry.kernel.jit import jit
from cellwright.gantry.kernel.records import NEVER, Record


@jit
def clear(calendar: Record, leaves: int) -> None:
    for node in range(2 * leaves - 1, 0, -1):
        calendar.times[node] = NEVER
        calendar.winners[node] = node - leaves if node >= leaves else calendar.winners[2 * node]


@jit
def schedule(calendar: Record, leaves: int, slot: int, time: float) -> None:
    node = unsigned(leaves + slot)
    while node > unsigned(1):
        calendar.times[node], calendar.winners[node] = time, slot
        rival_time, rival = calendar.times[node ^ unsigned(1)], calendar.winners[node ^ unsigned(1)]
        slot += (rival - slot) * ((rival_time < time) | ((rival_time == time) & (rival < slot)))  # no branch
        time = min(time, rival_time)
        node >>= unsigned(1)
    calendar.times[1], calendar.winners[1] = time, slot


@jit
def time_in(calendar: Record, leaves: int, slot: int) -> float:
    return float(calendar.times[leaves + slot])


@jit
def earliest(calendar: Record) -> tuple[int, float]:
    return calendar.winners[1], calendar.times[1]
