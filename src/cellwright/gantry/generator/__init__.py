"""Seeded, plausible gantry lines, on which one policy can learn to run any line."""

from cellwright.core.errors import InputError
from cellwright.gantry.generator.dice import Dice
from cellwright.gantry.generator.floor import lay_out
from cellwright.gantry.generator.flow import plan_flow
from cellwright.gantry.generator.plan import MOST_STOPS, Plan, draw_style
from cellwright.gantry.generator.timing import add_times
from cellwright.gantry.layout import Layout
from cellwright.gantry.limits import MAX_GANTRIES
from cellwright.gantry.model import GantryCell

_TRIES = 1000
# Zisgen and Hinrichs's two lines: for each gantry, the place on the route of every station in its reach.
_HELD_OUT = (
    [[0, 1, 1, 2, 2], [2, 2, 3, 3, 4]],
    [[0, 1, 1, 2, 2], [2, 2, 3, 3, 4, 4], [4, 4, 5, 5, 6]],
)


def generate(seed: int, most_gantries: int = 4) -> GantryCell:
    """A valid line that uses all its stations. It never has the layout of example model-1 or model-2."""
    if not 1 <= most_gantries <= MAX_GANTRIES:
        raise InputError("most_gantries is out of range", f"Give 1 to {MAX_GANTRIES}", value=most_gantries)
    dice = Dice(f"{seed} {most_gantries}")
    # Drawn once, so that retries do not favour small and plain lines.
    gantries, is_plain = dice.randint(1, most_gantries), dice.chance(0.55)
    for _ in range(_TRIES):
        plan = plan_flow(dice, draw_style(dice, gantries, is_plain))
        lay_out(dice, plan)
        add_times(dice, plan)
        try:
            cell = GantryCell.model_validate({"name": f"Generated line {seed}"} | plan.as_written())
        except InputError:
            continue
        layout = Layout(cell)
        if _works_as_planned(layout, plan) and not _is_held_out(layout):
            return cell
    raise InputError(f"seed {seed} gave no line with {gantries} gantries", "Lower most_gantries")


def _works_as_planned(layout: Layout, plan: Plan) -> bool:
    """The clearance may keep a gantry from its own stations, and a wide reach may give it too many."""
    needed = {zone.gantry["name"]: {stop.station["name"] for stop in zone.stops} for zone in plan.zones}
    for number, gantry in enumerate(layout.gantries):
        served = layout.served_by(number)
        if len(served) > MOST_STOPS or needed[gantry.name] - {layout.stations[stop].name for stop in served}:
            return False
    return not layout.unused_stations()


def _is_held_out(layout: Layout) -> bool:
    """In any direction, and in any order along the rail."""
    stages = {visit.station: visit.stage for visit in layout.visits}
    reaches = sorted(sorted(stages.get(stop, -1) for stop in reached) for reached in layout.in_reach)
    return reaches in _HELD_OUT and all(gantry.grippers == 2 for gantry in layout.gantries)
