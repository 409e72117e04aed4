"""The programme's frame: parts are conserved, enter in the given mix, and meet their fates."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Literal, NamedTuple

from cellwright.core.linear import Programme, Terms, total
from cellwright.gantry.layout import SHORTEST_PASSAGE_S, Layout
from cellwright.gantry.ways import Fate, Purpose
from cellwright.gantry.workload.crews import Action, Crew

THROUGHPUT = "throughput"  # good parts
ENTERED = "entered"


class Load(NamedTuple):
    """The variable for the share of its time that a resource needs."""

    sort: Literal["supply", "station", "gantry", "rail"]
    first: int  # a crew's or a stop's number
    last: int = -1  # where a stretch of rail ends


class Workload:
    """Variables that count parts, such as ("flow", visit), count those in one `period`."""

    def __init__(self, layout: Layout, crews: list[Crew]) -> None:
        self.layout, self.crews = layout, crews
        self.programme = Programme()
        self.loads: dict[Load, None] = {}  # an ordered set
        self.visits_at: dict[int, list[int]] = {n: [] for n in sorted({v.station for v in layout.visits})}
        for number, visit in enumerate(layout.visits):
            self.visits_at[visit.station].append(number)
        self.crews_at: dict[int, list[Crew]] = defaultdict(list)  # by stop
        for crew in crews:
            for stop in crew.served:
                self.crews_at[stop].append(crew)
        self.period = self._rough_cycle()
        self._conserve_parts()
        self._keep_the_mix()

    def time(self, variables: Iterable[Hashable], seconds_each: float) -> Terms:
        """As a share of all time."""
        return total(variables, seconds_each / self.period)

    def needs(self, load: Load, share: Terms, available: float = 1.0) -> None:
        self.loads[load] = None
        self.programme.limits[load] = (0.0, 1.0)
        self.programme.at_most([(variable, part / available) for variable, part in share], total([load]))

    def flows(self, station: int) -> list[Hashable]:
        return [("flow", visit) for visit in self.visits_at[station]]

    def handled(self, stop: int) -> Terms:
        """The share of time in which some gantry picks or drops there."""
        return total(("handling", crew.number, stop) for crew in self.crews_at[stop])

    def _rough_cycle(self) -> float:
        """A unit of time that keeps the solver's numbers near 1, for fast and slow lines alike."""
        quickest: dict[tuple[int, int], float] = defaultdict(lambda: math.inf)
        for crew in self.crews:
            for actions in crew.legs.values():
                drops = [action.stop for action in actions if action.sort == "drop"]
                dropping = min(crew.handling[stop].drop.mean for stop in drops) + self.layout.delay
                for pick in (action for action in actions if action.sort == "pick"):
                    visit, station = self.layout.visits[pick.visit], self.layout.stations[pick.stop]
                    if visit.purpose == Purpose.STEP:
                        seconds = (
                            (station.arrivals.mean if station.arrivals else 0.0)
                            + (visit.time.mean / station.share_up / station.slots if visit.time else 0.0)
                            + crew.handling[pick.stop].pick.mean
                            + crew.travel(pick.stop, drops[0])
                            + dropping
                        )
                        quickest[visit.part, visit.stage] = min(quickest[visit.part, visit.stage], seconds)
        shares = self.layout.shares
        return max(SHORTEST_PASSAGE_S, *(seconds * shares[part] for (part, _), seconds in quickest.items()))

    def _conserve_parts(self) -> None:
        drops: dict[int, list[Action]] = defaultdict(list)
        picks: dict[tuple[int, int], list[Action]] = defaultdict(list)
        for action in (action for crew in self.crews for leg in crew.legs.values() for action in leg):
            (picks[action.visit, action.leg] if action.sort == "pick" else drops[action.visit]).append(action)
        for index, visits in self.visits_at.items():
            station, inspected = self.layout.stations[index], []
            scrap = station.scrap or 0.0
            for number in visits:
                flow = [("flow", number)]
                leaving = {fate: picks[number, leg] for fate, leg in self.layout.visits[number].legs.items()}
                for actions in (drops[number], [pick for sent in leaving.values() for pick in sent]):
                    if actions:
                        self.programme.equal(total(flow), total(actions))
                if scrap:
                    self.programme.equal(total(flow, scrap), total(leaving[Fate.SCRAP]))
                inspected += leaving.get(Fate.INSPECTION, [])
            # A machine has one counter for all its parts, so the turn may always fall on the same type.
            if station.inspect:
                due = total(self.flows(index), (1 - scrap) / station.inspect.every)
                self.programme.equal(total(inspected), due)

    def _keep_the_mix(self) -> None:
        entering: dict[int, list[Hashable]] = defaultdict(list)
        delivered = []
        for number, visit in enumerate(self.layout.visits):
            role = self.layout.stations[visit.station].role
            if role == "input":
                entering[visit.part].append(("flow", number))
            elif role == "output":
                delivered.append(("flow", number))
        for part, flows in entering.items():
            self.programme.equal(total(flows), total([ENTERED], self.layout.shares[part]))
        self.programme.equal(total([THROUGHPUT]), total(delivered))
