"""The SimPy twin's controller: the `pull` and `swap` rules, and who may move when."""

import math
from itertools import pairwise

from twins import layouts

RULES = ("pull", "swap")
ROUNDING = 1e-9  # metres or seconds


def same_place(one, other):
    return abs(one - other) <= ROUNDING


def decide(gantry):
    """The next action, and its station."""
    here, arrived = gantry.station, gantry.last_action == "move"
    if here and gantry.last_action in ("move", "pick") and may_drop(gantry, here):
        return "drop", here
    if here and arrived and may_pick(gantry, here):
        return "pick", here
    station = next_swap(gantry) or best_job(gantry) or place_to_wait(gantry)
    if station and station is not here:
        return "move", station
    if station and may_drop(gantry, here):
        return "drop", here
    if station and may_pick(gantry, here):
        return "pick", here
    return "wait", None


def has_part_for(gantry, station):
    return any(stage == station.stage for _, stage in gantry.parts)


def has_room(station):
    return not station.part and not station.down


def may_drop(gantry, station):
    return has_room(station) and has_part_for(gantry, station)


def may_pick(gantry, station):
    return station.ready and not station.down and could_pick(gantry, station)


def could_pick(gantry, station):
    """A gantry fills its last gripper only if it can then put a part down without picking another."""
    if station.unloader is not gantry or len(gantry.parts) == gantry.grippers:
        return False
    if len(gantry.parts) + 1 < gantry.grippers:
        return True
    stages = [station.stage + 1, *(stage for _, stage in gantry.parts)]
    return any(
        place is station or not place.part or place.unloader is not gantry
        for stage in stages
        for place in gantry.line.stages[stage]
    )


def next_swap(gantry):
    """With one part in hand, the station that can take it soonest."""
    if not gantry.swaps or len(gantry.parts) != 1:
        return None

    def soonest(station):
        travel = gantry.travel_time(station.position)
        return max(travel, station.time_left()), travel

    stations = gantry.line.stages[gantry.parts[0][1]]
    takers = (s for s in stations if not s.down and (not s.part or could_pick(gantry, s)))
    best = min(takers, key=soonest, default=None)
    if best and best.is_machine and best.job and not is_clear(gantry, best):
        return None
    return best


def best_job(gantry):
    """Drops, then picks that lead to a drop, then fetching ahead. Downstream first, but for a new sweep."""
    best, best_rank = None, (math.inf,)
    for station in gantry.served:
        if may_drop(gantry, station):
            kind = 0
        elif may_pick(gantry, station):
            onward = gantry.line.stages[station.stage + 1]
            kind = 1 if gantry.swaps or has_part_for(gantry, station) or any(map(has_room, onward)) else 2
        else:
            continue
        order = station.stage if gantry.swaps and not gantry.parts else -station.stage
        rank = (kind, order, gantry.travel_time(station.position))
        if rank < best_rank:
            best, best_rank = station, rank
    return best


def place_to_wait(gantry):
    """Where the next part is due, among the places that are in no neighbour's way."""

    def expects_part(station):
        if station.ready or station.unloader is not gantry:
            return False
        if station.is_machine:
            return station.part and could_pick(gantry, station)
        return len(gantry.parts) < gantry.grippers

    places = (station for station in gantry.served if expects_part(station) and is_clear(gantry, station))
    return min(places, key=lambda s: s.time_left() + 1e-6 * gantry.travel_time(s.position), default=None)


def is_clear(gantry, station):
    """Whether standing there leaves both neighbours room, where they are and where they want to be."""
    return station is gantry.station or all(
        (other.index - gantry.index) * (place.position - station.position) >= gantry.line.clearance - ROUNDING
        for other in gantry.neighbours
        for place in (other, other.target or other)
    )


def next_move(line):
    """The move that can start first, as (delay, gantry, destination), or None."""
    first = None
    for requester in line.gantries:
        if requester.is_held_up():
            for move in moves_for(requester):
                if move[0] <= ROUNDING:
                    return 0.0, *move[1:]
                if first is None or move[0] < first[0]:
                    first = move
    return first


def moves_for(requester):
    """The moves that bring a gantry nearer to its target: pushes, the farthest first, and then its own."""
    line, target = requester.line, requester.target.position
    way = 1 if target > requester.position else -1
    if allowed_by_elders(requester, -way) != target:
        return
    aim = allowed_by_elders(requester, way)
    chain = [(requester, aim)]
    if aim == target:
        for steps, other in enumerate(beyond(requester, way), start=1):
            aside = target + way * steps * line.clearance
            if way * (aside - other.position) <= ROUNDING:
                break
            chain.append((other, aside))
    for gantry, place in reversed(chain):
        idle = gantry.order and (gantry is requester or not has_right_of_way(gantry))
        if idle and (move := move_towards(gantry, place, way)):
            yield move


def beyond(gantry, way):
    """The gantries on one side, the nearest first."""
    gantries = gantry.line.gantries
    return gantries[gantry.index + 1 :] if way > 0 else gantries[: gantry.index][::-1]


def allowed_by_elders(gantry, way):
    """The place nearest to its target that leaves room for the older requests on one side."""
    aim = gantry.target.position
    for steps, other in enumerate(beyond(gantry, way), start=1):
        if other.target and other.ticket < gantry.ticket:
            limit = other.target.position - way * steps * gantry.line.clearance
            if way * (aim - limit) > ROUNDING:
                aim = limit
    return aim


def has_right_of_way(gantry):
    return gantry.target and all(allowed_by_elders(gantry, way) == gantry.target.position for way in (1, -1))


def move_towards(gantry, aim, way):
    """As far as the gantry ahead allows, and as soon as there is no catching up with it."""
    here, clearance = gantry.position, gantry.line.clearance
    leader = next(iter(beyond(gantry, way)), None)
    if leader and way * (aim - leader.position) + clearance > ROUNDING:
        aim = leader.position - way * clearance
    length, delay = way * (aim - here), 0.0
    if length <= ROUNDING:
        return None
    if leader:
        begin, end = (way * (place - here) - clearance for place in (leader.origin, leader.position))
        if begin + ROUNDING < min(end, length):
            lead = head_start(Sweep(leader.spec, begin, end), Sweep(gantry.spec, 0.0, length))
            delay = leader.departed + lead - gantry.env.now
    return delay, gantry, aim


class Sweep:
    """A move from rest to rest, as a function of the place."""

    def __init__(self, drive, begin, end):
        self.begin, self.end, self.acceleration = begin, end, drive.get("acceleration")
        ramp_s, cruise_s = layouts.ramp_and_cruise(drive, end - begin)
        self.seconds, self.top = 2 * ramp_s + cruise_s, (end - begin) / (ramp_s + cruise_s)
        self.ramp = self.top * ramp_s / 2  # metres

    def squared_speed(self, place):
        from_rest = max(min(place - self.begin, self.end - place), 0.0)
        return 2 * self.acceleration * from_rest if from_rest < self.ramp else self.top**2

    def time_at(self, place):
        gone, to_go = max(place - self.begin, 0.0), max(self.end - place, 0.0)
        if gone < self.ramp:
            return math.sqrt(2 * gone / self.acceleration)
        if to_go < self.ramp:
            return self.seconds - math.sqrt(2 * to_go / self.acceleration)
        return (gone + self.ramp) / self.top


def head_start(tail, follower):
    """Seconds after the leader's start from which the follower passes every place later than its tail."""
    low, high = max(tail.begin, follower.begin), follower.end
    bends = [place for s in (tail, follower) for place in (s.begin + s.ramp, s.end - s.ramp)]
    places = sorted({low, high, *(place for place in bends if low < place < high)})
    # The follower gains until both are equally fast, and squared speeds are straight between the bends.
    excess = [(place, follower.squared_speed(place) - tail.squared_speed(place)) for place in places]
    places += [a + (b - a) * u / (u - v) for (a, u), (b, v) in pairwise(excess) if u > 0 > v]
    return max(tail.time_at(place) - follower.time_at(place) for place in places)
