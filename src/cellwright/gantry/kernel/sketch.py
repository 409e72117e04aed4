"""A zone as it would be after some picks and drops, without regard to time."""

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.gantry.kernel.parts import hand_for, slot_of
from cellwright.gantry.kernel.records import Known, Line, Record, Sort


@jit
def begin(line: Line, known: Known, hands: int) -> None:
    sketch = known.sketch
    sketch.edition += 1
    sketch.full, sketch.drop_count = known.full, 0
    while hands:
        hand = sets.first(hands)
        hands = sets.rest(hands)
        gantry, copy = line.hands[hand].gantry, sketch.hands[hand]
        me, copy.held = known.gantries[gantry], 0
        for gripper in range(me.held):
            if hand_for(line, gantry, me.parts[gripper].leg) == sets.only(hand):
                copy.legs[copy.held] = me.parts[gripper].leg
                copy.held += 1


@jit
def changes_at(known: Known, station: int) -> Record:
    """How many parts have been `taken` from the front of its queue, and `added` at the back."""
    entry = known.sketch.stations[station]
    if entry.edition != known.sketch.edition:
        entry.edition, entry.taken, entry.added = known.sketch.edition, 0, 0
    return entry


@jit
def load_of(known: Known, station: int) -> int:
    changes = changes_at(known, station)
    return int(known.stations[station].load + changes.added - changes.taken)


@jit
def first_visit(line: Line, known: Known, station: int) -> int:
    """Of the part at the front of a station that has one."""
    state, place = known.stations[station], changes_at(known, station).taken
    if place < state.load:
        return int(known.slots[slot_of(line.stops[station], state, place)].visit)
    index = -1
    while place >= state.load:
        index += 1
        place -= line.visits[known.sketch.drops[index]].station == station
    return int(known.sketch.drops[index])


@jit
def has_room_for(line: Line, known: Known, visit: int) -> bool:
    station = line.visits[visit].station
    nominal, load = line.stops[station], load_of(known, station)
    if load == 0:
        return True
    return bool(
        load < nominal.slots and (nominal.kind != Sort.MACHINE or first_visit(line, known, station) == visit)
    )


@jit
def add(line: Line, known: Known, visit: int) -> None:
    changes_at(known, line.visits[visit].station).added += 1
    known.sketch.drops[known.sketch.drop_count] = visit
    known.sketch.drop_count += 1


@jit
def grasp(line: Line, sketch: Record, hand: int, leg: int) -> None:
    copy = sketch.hands[hand]
    copy.legs[copy.held] = leg
    copy.held += 1
    if copy.held == line.hands[hand].grippers:
        sketch.full |= sets.only(hand)


@jit
def release(sketch: Record, hand: int, leg: int) -> None:
    copy = sketch.hands[hand]
    copy.held -= 1
    if copy.legs[0] == leg:
        copy.legs[0] = copy.legs[copy.held]
    sketch.full &= ~sets.only(hand)
