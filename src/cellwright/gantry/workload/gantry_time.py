"""The least time that a gantry needs: for travel, handling, stops, decisions and repairs."""

import math
from collections import defaultdict
from itertools import pairwise

from cellwright.core.distributions import Distribution
from cellwright.core.linear import Terms, total
from cellwright.gantry.workload.crews import Crew
from cellwright.gantry.workload.flows import Load, Workload


def add_crew(workload: Workload, crew: Crew) -> None:
    available, stretch = _failures(crew)
    operating, busy = _travel(workload, crew), []
    for place, stop in enumerate(crew.served):
        operating += _handling(workload, crew, stop)
        busy += workload.time(crew.picks[stop] + crew.drops[stop], workload.layout.delay)
        if neighbours := [other for other in crew.served[max(place - 1, 0) : place + 2] if other != stop]:
            nearest = min(neighbours, key=lambda other: crew.distance(stop, other))
            braking = crew.travel(nearest, stop) - crew.distance(nearest, stop) / crew.gantry.speed
            busy += _stops(workload, crew, stop, braking * stretch + crew.move_delay(nearest, stop))
    busy += [(variable, share * stretch) for variable, share in operating]
    workload.needs(Load("gantry", crew.number), busy, available * crew.size)


def _failures(crew: Crew) -> tuple[float, float]:
    """The most of the clock that it can use, and the least clock time for a second of operating."""
    up, repair = crew.gantry.up_time, crew.gantry.repair_time
    if not (up and repair and crew.served):
        return 1.0, 1.0
    # It finishes what it has begun, and a repair may hide the delay that follows.
    times = (time for handling in crew.handling.values() for _, time in handling if time)
    overrun = max(crew.travel(crew.served[0], crew.served[-1]), *(_longest_rest(time, up) for time in times))
    lost = max(0.0, repair.mean - crew.layout.delay)
    if crew.gantry.failures_on == "operating":
        return 1.0, 1 + lost / (up.mean + overrun)
    return 1 - lost / (up.mean + overrun + repair.mean), 1.0


def _longest_rest(action: Distribution, up: Distribution) -> float:
    """The most of an action that is left, on average, when a failure comes during it."""
    if action.shape in ("exponential", "erlang") or not action.is_random:
        return action.mean
    if action.shape != "lognormal":
        return max(action.parameters)
    return action.mean + action.variance / action.mean if up.shape == "exponential" else math.inf


def _travel(workload: Workload, crew: Crew) -> Terms:
    """Parts ride from picks to drops. Each gap that they cross takes trips out and back."""
    programme = workload.programme
    change: dict[tuple[str, int, int], Terms] = defaultdict(
        list
    )  # in the parts riding, by way, hand and stop
    for leg, actions in crew.legs.items():
        hand = crew.hand(actions[0])
        taken_on: dict[int, Terms] = defaultdict(list)
        for action in actions:
            taken_on[action.stop].append((action, 1.0 if action.sort == "pick" else -1.0))
        for low, high in pairwise(sorted(taken_on)):
            for way, sign in (("up", 1.0), ("down", -1.0)):
                ride = (way, crew.number, leg, low)
                taken_on[low].append((ride, -sign))
                taken_on[high].append((ride, sign))
                change[way, hand, low].append((ride, 1.0))
                change[way, hand, high].append((ride, -1.0))
        for balance in taken_on.values():
            programme.equal(balance, [])

    busy: Terms = []
    before: dict[tuple[str, int], Terms] = {(way, hand): [] for way, hand, _ in change}
    for low, high in pairwise(crew.served):
        trips = [("trips", crew.number, low)]
        for way, hand in before:
            crossing = total([("crossing", way, hand, crew.number, low)])
            programme.equal(crossing, before[way, hand] + change[way, hand, low])
            programme.at_most(crossing, total(trips, crew.parts_a_hand))
            before[way, hand] = crossing
        busy += workload.time(trips, 2 * crew.distance(low, high) / crew.gantry.speed)
    return busy


def _handling(workload: Workload, crew: Crew, stop: int) -> Terms:
    handling, picks, drops = crew.handling[stop], crew.picks[stop], crew.drops[stop]
    saved: Terms = []
    if saving := crew.saving(stop):
        saved = total([("saved", crew.number, stop)])
        workload.programme.at_most(saved, workload.time(picks, saving))
        workload.programme.at_most(saved, workload.time(drops, crew.saving_a_drop(stop)))
    spent = total([("handling", crew.number, stop)])
    workload.programme.equal(
        spent + saved, workload.time(picks, handling.pick.mean) + workload.time(drops, handling.drop.mean)
    )
    return spent


def _stops(workload: Workload, crew: Crew, stop: int, loss: float) -> Terms:
    """Each call at a stop adds `loss` seconds to the cruise. Saving one means waiting out the work."""
    if loss <= 0 or crew.puts_back(stop):
        return []
    loss_or_wait = min(loss, _least_wait(workload, crew, stop))
    picks, drops = crew.picks[stop], crew.drops[stop]
    lost = total([("stops", crew.number, stop)])
    for actions in filter(None, (picks, drops)):
        workload.programme.at_most(workload.time(actions, loss_or_wait), lost)
        for hand in crew.hands(actions):
            in_hand = [action for action in actions if crew.hand(action) == hand]
            workload.programme.at_most(workload.time(in_hand, loss / crew.parts_a_hand), lost)
    if not crew.can_swap(stop):
        workload.programme.at_most(workload.time(picks + drops, loss_or_wait), lost)
    return lost


def _least_wait(workload: Workload, crew: Crew, stop: int) -> float:
    """What a gantry loses between its drop and its next pick, if it stays at the stop."""
    layout = workload.layout
    station = layout.stations[stop]
    # Another part may be ready at once; or the gantry may be under repair meanwhile.
    if station.slots != 1 or station.role == "conveyor" or crew.gantry.up_time:
        return 0.0
    times = (layout.visits[visit].time for visit in workload.visits_at[stop])
    return max(0.0, min(time.shortest if time else 0.0 for time in times) - layout.delay)
