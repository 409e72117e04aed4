"""Changed copies of a line, to see how a controller bears what the plant may do to it."""

from typing import Any

from cellwright.core.changes import Steps
from cellwright.core.distributions import Distribution, read_time
from cellwright.gantry.changes import LANGUAGE
from cellwright.gantry.draft import Draft
from cellwright.gantry.model import GantryCell
from cellwright.gantry.retiming import retime

Recipe = Steps[Draft]


def stress_cases(cell: GantryCell) -> dict[str, GantryCell]:
    recipes: dict[str, Recipe] = {
        "Gantries at 75% speed": [{"scale": "speed", "by": 0.75}],
        "Gantries at 50% speed": [{"scale": "speed", "by": 0.5}],
        "Handling 25% slower": [{"scale": "handling", "by": 1.25}],
        "Process times 25% longer": [{"scale": "time", "of": "machines", "by": 1.25}],
        "Process times vary by ±25%": [lambda draft: retime(draft, draft.choose("machines"), _varying)],
        "Failures twice as often": [{"scale": "failure_rate", "by": 2}],
        "Repairs twice as long": [{"scale": "mttr", "by": 2}],
    }
    return LANGUAGE.those_that_apply(cell, recipes)


def _varying(written: Any) -> Any:
    if not written or (time := read_time(written)).is_random:
        return written
    return Distribution("triangular", (0.75, 1.0, 1.25)).scaled(time.mean).as_written()
