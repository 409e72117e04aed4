"""Proves that the line can still be emptied after a pick or a drop.

A zone is a set of hands and stations that can wait for each other in a circle. Between zones waiting goes
one way, so a zone may count on the others to take its parts, and only the zones that an action touches need
a proof.

A zone is calm when each of its hands has a free gripper. That suffices where parts never return to a
station: nothing is ahead of the most advanced part. It also suffices for one double gripper, which can swap
its way out.

The proof plays a fixed procedure on a sketch. It flushes every part that could leave the zone through empty
stations, whatever its fate. If parts remain, a full hand drops one, and it flushes again. What can be flushed
does not depend on the order, and the procedure has no memory. So its first step leads to a state that passes
the same proof, and some action always stays allowed.
"""

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit, jit_apart
from cellwright.gantry.kernel import sketch
from cellwright.gantry.kernel.parts import has_part_for
from cellwright.gantry.kernel.records import NONE, Known, Line, Record


@jit
def can_still_drain(line: Line, known: Known, hand: int, station: int, leg: int, picks: bool) -> bool:
    """After the hand picks a part for this leg at the station, or drops one that is on it."""
    picks = bool(picks)  # Numba would compile the proof once for each constant
    grippers, gantry = line.hands[hand].grippers, line.hands[hand].gantry
    own, other = line.hands[hand].zone, line.stops[station].zone
    full = known.full & ~sets.only(hand)
    if picks and known.gantries[gantry].held + 1 >= grippers:
        is_swap = own == other and grippers == 2 and line.stops[station].slots == 1
        if is_swap and _is_safe(line.zones[own], full) and has_part_for(line, known, gantry, station):
            return True  # the commonest case: finishing the swap calms the zone
        full |= sets.only(hand)
    if not (_is_safe(line.zones[own], full) or _is_proved(line, known, own, hand, station, leg, picks)):
        return False
    if other == own or _is_safe(line.zones[other], full):
        return True
    return _is_proved(line, known, other, hand, station, leg, picks)


@jit
def _is_safe(zone: Record, full: int) -> bool:
    return bool(zone.calm_suffices and not full & zone.hands)


@jit_apart
def _is_proved(line: Line, known: Known, number: int, hand: int, station: int, leg: int, picks: bool) -> bool:
    zone = line.zones[number]
    # Drops alone often do, and are quicker to find. If a lone full hand has none, nothing can be flushed.
    for flushes in range(1 - zone.calm_suffices, 2 if zone.has_helpers or not zone.calm_suffices else 1):
        sketch.begin(line, known, zone.hands | sets.only(hand))
        if picks:
            sketch.changes_at(known, station).taken += 1
            sketch.grasp(line, known.sketch, hand, leg)
        else:
            sketch.release(known.sketch, hand, leg)
            sketch.add(line, known, line.visit_at[leg, station] + 0)
        while True:
            if (flushes and _flush(line, known, number)) or _is_safe(zone, known.sketch.full):
                return True
            if not _relieve_a_hand(line, known, number):
                break
    return False


@jit
def _place_for(line: Line, known: Known, zone: int, hand: int, leg: int) -> int:
    """Where a hand can put a part down: a visit outside the zone for choice, or else the most advanced."""
    place = NONE
    for index in range(line.legs[leg].first_target, line.legs[leg].end_target):
        visit = line.targets[index]
        nominal = line.stops[line.visits[visit].station]
        if sets.has(nominal.hands, hand):
            if nominal.zone != zone:
                return int(visit)
            if sketch.has_room_for(line, known, visit):
                place = visit
    return place


@jit
def _relieve_a_hand(line: Line, known: Known, zone: int) -> bool:
    """Sketches the most downstream drop that a full hand can make."""
    best_hand, best_leg, best_visit = NONE, NONE, NONE
    hands = known.sketch.full & line.zones[zone].hands
    while hands:
        hand = sets.first(hands)
        hands = sets.rest(hands)
        copy = known.sketch.hands[hand]
        for gripper in range(copy.held):
            if copy.legs[gripper] > best_leg:
                visit = _place_for(line, known, zone, hand, copy.legs[gripper])
                if visit != NONE:
                    best_hand, best_leg, best_visit = hand, copy.legs[gripper], visit
    if best_hand != NONE:
        sketch.release(known.sketch, best_hand, best_leg)
        sketch.add(line, known, best_visit)
    return best_hand != NONE


@jit
def _flush(line: Line, known: Known, number: int) -> bool:
    """Whether that empties the zone."""
    zone = line.zones[number]
    stuck_before = NONE
    while True:
        stuck = 0
        for index in range(zone.first_station, zone.end_station):
            stuck += _flush_station(line, known, number, line.zone_stations[index])
        hands = zone.hands
        while hands:
            stuck += _flush_hand(line, known, number, sets.first(hands))
            hands = sets.rest(hands)
        if stuck in (0, stuck_before):
            return stuck == 0
        stuck_before = stuck


@jit
def _flush_station(line: Line, known: Known, zone: int, station: int) -> int:
    """Returns how many parts stay."""
    free, flushed = line.zones[zone].hands & ~known.sketch.full, NONE
    while sketch.load_of(known, station) > 0:
        visit = sketch.first_visit(line, known, station)
        sketch.changes_at(known, station).taken += 1
        if visit != flushed:
            if free & line.stops[station].exit_hands:
                _find_finishers(line, known, zone, free)
            if not _can_leave(line, known, zone, visit, free):
                sketch.changes_at(known, station).taken -= 1
                break
        flushed = visit
    return sketch.load_of(known, station)


@jit
def _flush_hand(line: Line, known: Known, zone: int, hand: int) -> int:
    copy = known.sketch.hands[hand]
    for gripper in range(copy.held - 1, -1, -1):
        leg = copy.legs[gripper]
        if _place_for(line, known, zone, hand, leg) != NONE:
            _find_finishers(line, known, zone, line.zones[zone].hands & ~known.sketch.full | sets.only(hand))
            if sets.has(known.sketch.finishers[leg], hand):
                sketch.release(known.sketch, hand, leg)
    return int(copy.held)


@jit_apart
def _find_finishers(line: Line, known: Known, zone: int, free: int) -> None:
    for place in range(line.zones[zone].first_leg, line.zones[zone].end_leg):
        leg, finishers = line.zone_legs[place], 0
        for index in range(line.legs[leg].first_target, line.legs[leg].end_target):
            visit = line.targets[index]
            station = line.visits[visit].station
            if line.stops[station].zone != zone or (
                sketch.load_of(known, station) == 0 and _can_leave(line, known, zone, visit, free)
            ):
                finishers |= line.stops[station].hands
        known.sketch.finishers[leg] = finishers


@jit
def _can_leave(line: Line, known: Known, zone: int, visit: int, free: int) -> bool:
    at_hand = line.stops[line.visits[visit].station].exit_hands
    for fate in range(3):
        leg = line.visits[visit].legs[fate]
        if leg != NONE:
            helpers = ~line.zones[zone].hands | (free & known.sketch.finishers[leg])
            if not line.legs[leg].carriers & at_hand & helpers:
                return False
    return True
