"""The context of a decision: the gantry, its neighbours, and the stages around its own."""

from cellwright.core import jit_sets as sets
from cellwright.core.jit import jit
from cellwright.gantry.kernel.feature_names import STAGES_BEFORE, STAGES_SEEN, Neighbour, Own, Partner, Stage
from cellwright.gantry.kernel.measures import busy_for, cycles, has_space, place_in_reach
from cellwright.gantry.kernel.motion import travel_time
from cellwright.gantry.kernel.parts import time_left
from cellwright.gantry.kernel.records import MAX_STAGES, Activity, Known, Line, Records
from cellwright.gantry.kernel.traffic import claim

_NEIGHBOUR_SIZE, _PARTNER_SIZE, _STAGE_SIZE = len(Neighbour), len(Neighbour) + len(Partner), len(Stage)
_NEIGHBOURS_AT = len(Own)
_PARTNERS_AT = _NEIGHBOURS_AT + 2 * _NEIGHBOUR_SIZE
_STAGES_AT = _PARTNERS_AT + 2 * _PARTNER_SIZE
STAGES_SHAPE = MAX_STAGES + STAGES_SEEN, _STAGE_SIZE


@jit
def describe_context(line: Line, known: Known, gantry: int, stages: Records, context: Records) -> None:
    """Leaves in `stages` a summary of those that the gantry serves, and of STAGES_BEFORE on either side."""
    drive = line.gantries[gantry]
    for feature in range(_STAGES_AT):
        context[feature] = 0.0
    _describe_own(line, known, gantry, context)
    lowest = drive.first_stage - STAGES_BEFORE
    for seen in range(max(STAGES_SEEN, drive.last_stage + STAGES_BEFORE + 1 - lowest)):
        for feature in range(_STAGE_SIZE):
            stages[seen, feature] = 0.0
        if 0 <= lowest + seen <= line.last_stage:
            _describe_stage(line, known, lowest + seen, stages[seen])
    for other in range(max(gantry - 1, drive.first_mate), min(gantry + 1, drive.last_mate) + 1):
        if other != gantry:
            summary = context[_NEIGHBOURS_AT + (other > gantry) * _NEIGHBOUR_SIZE :]
            _describe_neighbour(line, known, gantry, other, summary)
            partner = context[_PARTNERS_AT + (other - gantry == drive.heading) * _PARTNER_SIZE :]
            _describe_partner(line, known, gantry, other, summary, partner)
        bringer = Stage.PARTS_I_BRING.value if other == gantry else Stage.PARTS_NEIGHBOURS_BRING.value
        for gripper in range(known.gantries[other].held):
            seen = line.legs[known.gantries[other].parts[gripper].leg].stage + 1 - lowest
            if 0 <= seen < STAGES_SEEN:
                stages[seen, bringer] += 1.0
    for seen in range(STAGES_SEEN):
        for feature in range(_STAGE_SIZE):
            context[_STAGES_AT + seen * _STAGE_SIZE + feature] = stages[seen, feature]


@jit
def _describe_own(line: Line, known: Known, gantry: int, context: Records) -> None:
    drive, me = line.gantries[gantry], known.gantries[gantry]
    context[Own.DOUBLE_GRIPPER] = drive.grippers == 2
    context[Own.HOLDS_ONE] = me.held == 1
    context[Own.FULL] = me.held == drive.grippers
    context[Own.PLACE_IN_REACH] = place_in_reach(line, gantry, me.position)
    context[Own.JUST_PICKED] = me.previous == Activity.PICKING
    context[Own.JUST_DROPPED] = me.previous == Activity.DROPPING
    context[Own.JUST_MOVED] = me.previous == Activity.MOVING
    context[Own.FIXED_ROLES] = drive.hands != sets.only(gantry)
    context[Own.HOLDS_FINISHED] = known.full & drive.hands & ~sets.only(gantry) != 0
    context[Own.HOLDS_TWO_ALIKE] = me.held == 2 and me.parts[0].leg == me.parts[1].leg
    context[Own.DOWNSTREAM_PLACE] = drive.heading * context[Own.PLACE_IN_REACH]
    context[Own.HANDLING], context[Own.SPAN] = cycles(line, drive.handling), cycles(line, drive.span / 2.0)
    if drive.neighbours:
        context[Own.CLEARANCE] = cycles(line, travel_time(drive, line.clearance))
    context[Own.WORKLOAD] = drive.workload
    context[Own.STAGES_SERVED] = min(drive.last_stage - drive.first_stage, STAGES_SEEN) / 4.0


@jit
def _describe_stage(line: Line, known: Known, stage: int, summary: Records) -> None:
    begin, end, buffers_end = (
        line.stage_start[2 * stage],
        line.stage_start[2 * stage + 1],
        line.stage_start[2 * stage + 2],
    )
    share = 1.0 / (end - begin)
    summary[Stage.SHARE_OF_ONE] = share if end > begin else 0.0
    for index in range(begin, end):
        station = line.by_stage[index]
        state, left = known.stations[station], cycles(line, time_left(line, known, station))
        summary[Stage.SHARE_WITH_ROOM] += share * has_space(line, known, station)
        summary[Stage.SHARE_READY] += share * (state.ready > 0)
        summary[Stage.UTILISATION] += share * line.stops[station].utilisation
        summary[Stage.SHARE_DOWN] += share * state.down
        summary[Stage.LEAST_TIME_LEFT] = left if index == begin else min(left, summary[Stage.LEAST_TIME_LEFT])
        summary[Stage.MOST_TIME_LEFT] = max(left, summary[Stage.MOST_TIME_LEFT])
    for index in range(end, buffers_end):
        station = line.by_stage[index]
        summary[Stage.BUFFER_FILL] += (
            known.stations[station].load / line.stops[station].slots / (buffers_end - end)
        )


@jit
def _describe_neighbour(line: Line, known: Known, gantry: int, other: int, summary: Records) -> None:
    drive, me, it = line.gantries[gantry], known.gantries[gantry], known.gantries[other]
    wanted = claim(line, known, other)
    summary[Neighbour.EXISTS] = 1.0
    summary[Neighbour.GAP] = cycles(line, travel_time(drive, it.position - me.position))
    summary[Neighbour.CLAIM_GAP] = cycles(line, (wanted - me.position) * (other - gantry) / drive.speed)
    summary[Neighbour.CLAIM_IN_MY_REACH] = place_in_reach(line, gantry, wanted)
    summary[Neighbour.MOVING] = it.activity == Activity.MOVING
    summary[Neighbour.QUEUING] = it.activity == Activity.QUEUING
    summary[Neighbour.PICKING] = it.activity == Activity.PICKING
    summary[Neighbour.DROPPING] = it.activity == Activity.DROPPING
    summary[Neighbour.BUSY_FOR] = cycles(line, busy_for(line, known, other))
    summary[Neighbour.HOLDS_ONE] = it.held == 1
    summary[Neighbour.FULL] = it.held == line.gantries[other].grippers
    summary[Neighbour.BROKEN] = sets.has(known.broken, other)


@jit
def _describe_partner(
    line: Line, known: Known, gantry: int, other: int, as_neighbour: Records, summary: Records
) -> None:
    for feature in range(_NEIGHBOUR_SIZE):
        summary[feature] = as_neighbour[feature]
    summary[Neighbour.CLAIM_IN_MY_REACH] *= line.gantries[gantry].heading
    more, it = summary[_NEIGHBOUR_SIZE:], known.gantries[other]
    more[Partner.DOUBLE_GRIPPER] = line.gantries[other].grippers == 2
    more[Partner.WORKLOAD] = line.gantries[other].workload
    for gripper in range(it.held):
        leg = line.legs[it.parts[gripper].leg]
        for index in range(leg.first_target, leg.end_target):
            if line.stops[line.visits[line.targets[index]].station].hands & line.gantries[gantry].hands:
                more[Partner.NEEDS_TO_COME] = 1.0
