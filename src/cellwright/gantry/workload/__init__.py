"""The least time that a flow of parts takes from each station and gantry, as a linear programme.

Every constraint holds in the long run under any policy; docs/bound.md gives the reasons.
"""

from cellwright.gantry.layout import Layout
from cellwright.gantry.workload.crews import Crew
from cellwright.gantry.workload.flows import Workload
from cellwright.gantry.workload.gantry_time import add_crew
from cellwright.gantry.workload.station_time import add_shared_rail, add_station


def workload_of(layout: Layout, crews: list[Crew]) -> Workload:
    workload = Workload(layout, crews)
    for crew in crews:
        add_crew(workload, crew)
    for station in workload.visits_at:
        add_station(workload, station)
    add_shared_rail(workload)
    return workload
