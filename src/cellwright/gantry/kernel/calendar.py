"""The coming events: a winner tree with a slot for each thing that can happen. The lower slot wins ties."""

from cellwright.gantry.kernel.jit import jit
from cellwright.gantry.kernel.records import NEVER, Record


@jit
def clear(calendar: Record, leaves: int) -> None:
    for slot in range(leaves):
        calendar.times[slot] = NEVER
        calendar.winners[leaves + slot] = slot
    for node in range(leaves - 1, 0, -1):
        calendar.winners[node] = calendar.winners[2 * node]


@jit
def schedule(calendar: Record, leaves: int, slot: int, time: float) -> None:
    calendar.times[slot] = time
    node = (leaves + slot) >> 1
    while node:
        left, right = calendar.winners[2 * node], calendar.winners[2 * node + 1]
        calendar.winners[node] = right if calendar.times[right] < calendar.times[left] else left
        node >>= 1


@jit
def earliest(calendar: Record) -> tuple[int, float]:
    slot = int(calendar.winners[1])
    return slot, calendar.times[slot]
