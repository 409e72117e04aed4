"""The paper's state, actions and rewards, from what a controller knows.

A gantry's area is the stations where it picks or drops, in rail order. Its actions are PICK, DROP, WAIT and
GO_TO plus a place in that area.
"""

import numpy as np

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit, jit_apart
from cellwright.gantry.kernel.mask import has_room, is_allowed
from cellwright.gantry.kernel.parts import has_free_hand, has_part_for
from cellwright.gantry.kernel.records import (
    DROP,
    GO_TO,
    NEVER,
    NONE,
    PICK,
    WAIT,
    Activity,
    Known,
    Line,
    Record,
    Records,
    Sort,
)
from cellwright.gantry.kernel.traffic import intrusion
from cellwright.gantry.rails import SAME_PLACE_M

REWARDS = ("delivery", "drop", "pick", "stopover", "blocking", "collision", "impossible")
# `places` and `steps` are the most that any gantry has, so that all states have one size.
TERMS = np.dtype(
    (
        np.record,
        [(name, int) for name in ("places", "steps", "stopover_by_job", "blocking_by_job")]
        + [(name, float) for name in REWARDS],
    )
)
# `wish` is the stop of its latest move, even a refused one, until it does something else.
AGENT = np.dtype((np.record, [("reward", float), ("wish", int), ("has_moved", int)]))


def state_names(places: int, steps: int) -> tuple[str, ...]:
    area = [f"place_{place}" for place in range(places)]
    actions = ["picks", "drops", "waits", *(f"goes_to_{place}" for place in area)]
    at = [f"at_{place}" for place in area]
    return (
        *(f"{place}_{status}" for place in area for status in ("occupied", "finished", "failed")),
        *at,
        *(f"gripper_{gripper}_for_step_{step}" for gripper in range(2) for step in range(steps)),
        *(f"{side}_{name}" for side in ("lower", "upper") for name in (*at, *actions)),
    )


@jit
def describe_state(line: Line, known: Known, terms: Record, gantry: int, state: Records) -> None:
    """In the order of `state_names`."""
    drive, me, places = line.gantries[gantry], known.gantries[gantry], terms.places
    state[:] = 0.0
    for place in range(drive.served_count):
        station = known.stations[drive.served[place]]
        state[3 * place] = station.load > 0
        state[3 * place + 1] = station.ready > 0
        state[3 * place + 2] = station.down
        state[3 * places + place] = drive.served[place] == me.stop
    is_reversed = me.held == 2 and me.parts[0].leg > me.parts[1].leg  # the grippers are alike
    for gripper in range(me.held):
        step = line.legs[me.parts[gripper ^ is_reversed].leg].stage - drive.first_stage
        state[4 * places + gripper * terms.steps + step] = 1.0
    for side in range(2):
        other = gantry - 1 + 2 * side
        if 0 <= other < line.gantry_count:
            it, first = known.gantries[other], 4 * places + 2 * terms.steps + side * (2 * places + GO_TO)
            position = it.origin if it.activity == Activity.MOVING else it.position
            state[first + _nearest_place(line, other, position)] = 1.0
            state[first + places + _action_of(line, known, other)] = 1.0


@jit
def _nearest_place(line: Line, gantry: int, position: float) -> int:
    drive, nearest, least = line.gantries[gantry], 0, NEVER
    for place in range(drive.served_count):
        distance = abs(line.stops[drive.served[place]].position - position)
        if distance < least:
            nearest, least = place, distance
    return nearest


@jit
def _action_of(line: Line, known: Known, gantry: int) -> int:
    it = known.gantries[gantry]
    if it.request != NONE:
        return GO_TO + _nearest_place(line, gantry, line.stops[it.request].position)
    if it.activity == Activity.PICKING:
        return PICK
    return DROP if it.activity == Activity.DROPPING else WAIT


@jit
def describe_actions(line: Line, known: Known, gantry: int, keys: Records, mask: Records) -> None:
    """Without the safety layer, every action that exists is offered."""
    drive = line.gantries[gantry]
    keys[:], mask[:] = NONE, False
    for row in range(GO_TO + drive.served_count):
        keys[row] = row if row < GO_TO else GO_TO + drive.served[row - GO_TO]
        mask[row] = line.is_unguarded or is_allowed(line, known, gantry, keys[row])


@jit
def take(line: Line, known: Known, terms: Record, agents: Records, gantry: int, action: int) -> int:
    """Rewards an action, and gives the one that happens: a gantry waits instead of doing the impossible."""
    me, here = agents[gantry], known.gantries[gantry].stop
    stop = action - GO_TO if action >= GO_TO else NONE
    if action == WAIT:
        me.reward += terms.blocking * _is_blocking(line, known, terms, agents, gantry)
    elif action == PICK and here != NONE and _can_pick(line, known, gantry, here):
        me.reward += terms.pick
    elif action == DROP and here != NONE and _can_drop(line, known, gantry, here):
        me.reward += terms.delivery if line.stops[here].kind == Sort.EXIT else terms.drop
    elif stop in (NONE, here):
        me.reward += terms.impossible
        action, stop = WAIT, NONE
    elif line.is_unguarded and intrusion(line, known, gantry, line.stops[stop].position) > SAME_PLACE_M:
        me.reward += terms.collision
        action = WAIT
    elif not _has_prospect(line, known, gantry, stop) if terms.stopover_by_job else me.has_moved:
        me.reward += terms.stopover
    me.wish, me.has_moved = stop, action >= GO_TO
    return action


@jit_apart
def _can_pick(line: Line, known: Known, gantry: int, stop: int) -> bool:
    station = known.stations[stop]
    return bool(station.ready > 0 and not station.down and has_free_hand(line, known, gantry, stop))


@jit_apart
def _can_drop(line: Line, known: Known, gantry: int, stop: int) -> bool:
    return bool(has_room(line, known, stop) and has_part_for(line, known, gantry, stop))


@jit
def _has_prospect(line: Line, known: Known, gantry: int, stop: int) -> bool:
    """Whether it holds a part for the station, or could carry on what the station holds or supplies."""
    offers = known.stations[stop].load > 0 or line.stops[stop].kind == Sort.INPUT
    return bool(
        has_part_for(line, known, gantry, stop) or (offers and has_free_hand(line, known, gantry, stop))
    )


@jit
def _is_blocking(line: Line, known: Known, terms: Record, agents: Records, gantry: int) -> bool:
    """Whether it stands in the way of a stop that a neighbour has asked for or, if so set, has a job at."""
    neighbours = line.gantries[gantry].neighbours
    while neighbours:
        other, neighbours = sets.first(neighbours), sets.rest(neighbours)
        drive, way = line.gantries[other], 1 if other > gantry else -1
        for place in range(drive.served_count):
            stop = drive.served[place]
            room = way * (line.stops[stop].position - known.gantries[gantry].position)
            if room < line.clearance - SAME_PLACE_M and (
                stop == agents[other].wish
                or (
                    terms.blocking_by_job
                    and (_can_pick(line, known, other, stop) or _can_drop(line, known, other, stop))
                )
            ):
                return True
    return False
