"""Proves that the line can still be emptied after a pick or a drop.

A zone is a set of gantries and stations that can wait for each other in a circle. Between zones waiting goes
one way, so a zone may count on the others to take its parts, and only the zones that an action touches need
a proof. A zone is calm when each of its gantries has a free gripper. A calm zone can be emptied: nothing is
ahead of its most advanced part, and carrying that part on leaves it calm.

The proof plays a fixed procedure on a sketch until the zone is calm. The procedure has no memory, so its
first step leads to a state that passes the same proof: some action always stays allowed.
"""

from cellwright.gantry.kernel import sets
from cellwright.gantry.kernel.jit import jit, jit_apart
from cellwright.gantry.kernel.known import has_part_for
from cellwright.gantry.kernel.records import NONE, Known, Line, Record


@jit
def can_still_drain(line: Line, known: Known, gantry: int, station: int, picks: bool) -> bool:
    picks = bool(picks)  # Numba would compile the proof once for each constant
    own, other = line.gantries[gantry].zone, line.stations[station].zone
    full = known.full & ~sets.only(gantry)
    if picks and known.gantries[gantry].held + 1 == line.gantries[gantry].grippers:
        others_calm = own == other and not full & line.zone_gantries[own]
        if others_calm and has_part_for(line, known, gantry, station):
            return True  # the commonest case: finishing the swap calms the zone
        full |= sets.only(gantry)
    if full & line.zone_gantries[own] and not _calms_down(line, known, own, gantry, station, picks):
        return False
    if other == own or not full & line.zone_gantries[other]:
        return True
    return _calms_down(line, known, other, gantry, station, picks)


@jit_apart
def _calms_down(line: Line, known: Known, zone: int, gantry: int, station: int, picks: bool) -> bool:
    sketch = known.sketch
    sketch.edition += 1
    members = line.zone_gantries[zone]
    pending = members | sets.only(gantry)
    while pending:
        member = sets.first(pending)
        pending = sets.rest(pending)
        hands, me = sketch.gantries[member], known.gantries[member]
        hands.held, hands.stages[0], hands.stages[1] = me.held, me.parts[0].next_stage, me.parts[1].next_stage
    while gantry != NONE:
        _sketch_action(line, known, zone, gantry, station, picks)
        full = _full(line, sketch, members)
        if not full:
            return True
        gantry, station = _possible_drop(line, known, zone, full)
        if gantry == NONE:
            gantry, station = _possible_drop(line, known, zone, members & ~full)
        picks = gantry == NONE
        if picks:
            gantry, station = _useful_pick(line, known, zone, members & ~full, members)
    return False


@jit
def _full(line: Line, sketch: Record, gantries: int) -> int:
    full = 0
    while gantries:
        gantry = sets.first(gantries)
        gantries = sets.rest(gantries)
        if sketch.gantries[gantry].held == line.gantries[gantry].grippers:
            full |= sets.only(gantry)
    return full


@jit
def _load(known: Known, station: int) -> int:
    entry = known.sketch.stations[station]
    return int(entry.load if entry.edition == known.sketch.edition else known.stations[station].load)


@jit
def _sketch_action(line: Line, known: Known, zone: int, gantry: int, station: int, picks: bool) -> None:
    stage, entry = line.stations[station].stage, known.sketch.stations[station]
    entry.load = _load(known, station) + (-1 if picks else 1)
    entry.edition = known.sketch.edition
    if line.gantries[gantry].zone != zone:
        return
    hands = known.sketch.gantries[gantry]
    if picks:
        hands.stages[hands.held] = stage + 1
        hands.held += 1
    else:
        hands.held -= 1
        if hands.stages[0] == stage:
            hands.stages[0] = hands.stages[hands.held]


@jit
def _place_for(line: Line, known: Known, zone: int, gantry: int, stage: int) -> int:
    """Where a gantry can put a part: outside the zone for choice, or else a free station."""
    place = NONE
    for index in range(line.stage_start[stage], line.stage_start[stage + 1]):
        station = int(line.by_stage[index])
        nominal = line.stations[station]
        if sets.has(nominal.droppers, gantry):
            if nominal.zone != zone:
                return station
            if place == NONE and _load(known, station) < nominal.slots:
                place = station
    return place


@jit
def _possible_drop(line: Line, known: Known, zone: int, gantries: int) -> tuple[int, int]:
    """The most downstream drop that one of these gantries can make."""
    best, best_stage = (NONE, NONE), 0
    while gantries:
        gantry = sets.first(gantries)
        gantries = sets.rest(gantries)
        hands = known.sketch.gantries[gantry]
        for gripper in range(hands.held):
            if hands.stages[gripper] > best_stage:
                station = _place_for(line, known, zone, gantry, hands.stages[gripper])
                if station != NONE:
                    best, best_stage = (gantry, station), hands.stages[gripper]
    return best


@jit
def _useful_pick(line: Line, known: Known, zone: int, free: int, members: int) -> tuple[int, int]:
    """The most downstream pick that a drop can follow: of the part picked, or of one that needs its place."""
    first_stage, last_stage = line.last_stage, 0
    pending = members
    while pending:
        drive = line.gantries[sets.first(pending)]
        pending = sets.rest(pending)
        first_stage, last_stage = min(first_stage, drive.first_stage), max(last_stage, drive.last_stage)
    for index in range(line.stage_start[last_stage + 1] - 1, line.stage_start[first_stage] - 1, -1):
        station = int(line.by_stage[index])
        nominal = line.stations[station]
        if nominal.zone != zone or _load(known, station) == 0:
            continue
        if nominal.pickers & ~members:
            return sets.first(nominal.pickers & ~members), station
        pickers = nominal.pickers & free
        while pickers:
            gantry = sets.first(pickers)
            pickers = sets.rest(pickers)
            if _place_for(line, known, zone, gantry, nominal.stage + 1) != NONE:
                return gantry, station
            if _is_awaited(known, nominal.droppers & members, nominal.stage):
                return gantry, station
    return NONE, NONE


@jit
def _is_awaited(known: Known, gantries: int, stage: int) -> bool:
    while gantries:
        hands = known.sketch.gantries[sets.first(gantries)]
        gantries = sets.rest(gantries)
        for gripper in range(hands.held):
            if hands.stages[gripper] == stage:
                return True
    return False
