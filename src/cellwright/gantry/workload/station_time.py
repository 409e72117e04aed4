"""The least time that a station needs: for work, set-ups, handling, standing empty and repairs."""

import math
from collections.abc import Hashable

from cellwright.core.distributions import Distribution
from cellwright.core.linear import Terms, total
from cellwright.gantry.rails import SAME_PLACE_M
from cellwright.gantry.workload.changeovers import least_changeovers
from cellwright.gantry.workload.crews import Action, Crew
from cellwright.gantry.workload.flows import ENTERED, Load, Workload


def add_station(workload: Workload, index: int) -> None:
    layout, load = workload.layout, Load("station", index)
    station, exit_stop = layout.stations[index], layout.exits[index]
    if station.arrivals:
        workload.needs(Load("supply", index), workload.time(workload.flows(index), station.arrivals.mean))

    places = 1 if station.is_machine else max(station.slots, 1)  # that each go their own way
    if station.is_machine and station.slots > 1:
        starts, work, unready = _batches(workload, index)
        empty = _between_batches(workload, index)
    else:
        starts, unready = workload.flows(index), []
        work = [term for visit in workload.visits_at[index] for term in _work(workload, visit, "flow")]
        empty = _between_parts(workload, index)
    unready += _set_ups(workload, index, starts)

    up, share_up = station.up_time, station.share_up
    on_clock = station.failures_on != "operating"
    wearing, sheltered = (work + unready, []) if on_clock else (work, unready)
    # Unless failures come without warning or only during the work, a policy might fit them between parts.
    sudden = up is not None and up.shape == "exponential"
    stretch = 1 / share_up if sudden or (places == 1 and not on_clock) else 1.0
    stretched = [(variable, share * stretch) for variable, share in wearing]
    workload.needs(load, workload.handled(index) + stretched + sheltered + empty, places)
    if up:
        workload.needs(load, wearing, places * share_up)
    if sudden and on_clock:
        workload.needs(load, _handled_while_up(workload, index, index) + wearing, places * share_up)
    if places > 1 or exit_stop != index:  # however many places it has, a stop serves one gantry at a time
        for stop in {index, exit_stop}:
            workload.needs(load, workload.handled(stop))
            if sudden and on_clock:
                workload.needs(load, _handled_while_up(workload, index, stop), share_up)


def add_shared_rail(workload: Workload) -> None:
    """Stops less than a clearance apart are served one at a time."""
    stops, used = workload.layout.stops, sorted(workload.crews_at)
    span, covered = workload.layout.clearance - 1000 * SAME_PLACE_M, -1
    for place, first in enumerate(used):
        close = [
            stop
            for stop in used[place:]
            if stops[stop].rail == stops[first].rail and stops[stop].position - stops[first].position < span
        ]
        crews = {crew for stop in close for crew in workload.crews_at[stop]}
        if len(close) > 1 and len(crews) > 1 and close[-1] > covered:
            covered = close[-1]
            handled = [term for stop in close for term in workload.handled(stop)]
            workload.needs(Load("rail", first, covered), handled)


def _work(workload: Workload, visit: int, counted_by: str) -> Terms:
    time = workload.layout.visits[visit].time
    return workload.time([(counted_by, visit)], time.mean if time else 0.0)


def _batches(workload: Workload, index: int) -> tuple[list[Hashable], Terms, Terms]:
    """The variables for a machine's starts, its work, and its waits before it starts partly loaded."""
    layout, size = workload.layout, workload.layout.stations[index].slots
    starts: list[Hashable] = []
    work, waits = [], []
    for visit in workload.visits_at[index]:
        flow, full, partial = total([("flow", visit)]), ("full", visit), ("partial", visit)
        workload.programme.at_most(flow, [(full, size), (partial, size - 1)])
        workload.programme.at_most([(full, size), (partial, 1)], flow)
        starts += [full, partial]
        work += _work(workload, visit, "full") + _work(workload, visit, "partial")
        waits += workload.time([partial], layout.batch_wait(layout.visits[visit]))
    return starts, work, waits


def _set_ups(workload: Workload, index: int, starts: list[Hashable]) -> Terms:
    station, parts = workload.layout.stations[index], total(workload.flows(index))
    set_ups: Terms = []
    if station.changeover:
        set_ups += workload.time(
            [ENTERED], station.changeover.mean * least_changeovers(workload.layout, index)
        )
    if tool := station.tool_change:
        # A tool's last batch may take it past its count: furthest after a start that was not full.
        changes, fewest_starts = ("tool changes", index), math.ceil(tool.every / station.slots)
        when_full, at_most = fewest_starts * station.slots, tool.every - 1 + station.slots
        gain = at_most - when_full
        workload.programme.at_most(parts, [(changes, at_most)])
        workload.programme.at_most(parts, [(changes, when_full - gain * fewest_starts), *total(starts, gain)])
        set_ups += workload.time([changes], tool.time.mean)
    return set_ups


def _between_parts(workload: Workload, stop: int) -> Terms:
    """After a pick, the place stays empty until the start of anyone's drop."""
    droppers = [crew for crew in workload.crews_at[stop] if crew.drops[stop]]

    def until_drop(picker: Crew, pick: Action, dropper: Crew) -> float:
        if dropper is not picker:
            return workload.layout.clearance / picker.gantry.speed
        if picker.size > 1:
            return 0.0
        return workload.layout.delay if picker.can_swap(stop, [pick]) else picker.turn_round(stop, [pick])

    empty: Terms = []
    for crew in workload.crews_at[stop]:
        for pick in crew.picks[stop]:
            empty += workload.time([pick], min((until_drop(crew, pick, d) for d in droppers), default=0.0))
    return empty


def _between_batches(workload: Workload, stop: int) -> Terms:
    """A machine with one gantry stands while that decides, and while it takes parts away and fetches more."""
    crew, *others = workload.crews_at[stop]
    if others or crew.size > 1:
        return []
    delay, size = workload.layout.delay, workload.layout.stations[stop].slots
    full, partial = ([(sort, visit) for visit in workload.visits_at[stop]] for sort in ("full", "partial"))
    deciding = workload.time(workload.flows(stop), 2 * delay) + workload.time(full + partial, -delay)
    if crew.puts_back(stop):
        return deciding
    if not crew.can_swap(stop):
        errands = size
    elif crew.hands(crew.picks[stop]).isdisjoint(crew.hands(crew.drops[stop])):
        errands = size - 1
    else:
        errands = size // 2
    # That many lie between two full batches. Each partial batch takes the place of one such pair.
    seconds, away = errands * (crew.turn_round(stop, crew.picks[stop]) - delay), total([("away", stop)])
    workload.programme.at_most(workload.time(full, seconds), away + workload.time(partial, seconds))
    return deciding + away


def _handled_while_up(workload: Workload, index: int, stop: int) -> Terms:
    """Handling starts only at a station that is up, so a repair overlaps little of it."""
    station, crews = workload.layout.stations[index], workload.crews_at[stop]
    handling = crews[0].handling[stop]
    squares = _mean_square(handling.pick) * any(crew.picks[stop] for crew in crews)
    squares += max(map(_mean_square, (handling.drop, handling.swap))) * any(c.drops[stop] for c in crews)
    while_down = squares / (2 * station.failure_interval * station.share_up)  # the most for each part
    if while_down >= handling.pick.mean + handling.drop.mean:
        return []
    return workload.handled(stop) + workload.time(workload.flows(index), -while_down)


def _mean_square(time: Distribution | None) -> float:
    return time.variance + time.mean**2 if time else 0.0
