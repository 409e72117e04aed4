"""Changed copies of a line, to see how a controller bears what the plant may do to it."""

from collections.abc import Callable
from typing import Any, TypeVar

from cellwright.core.cell import FileModel
from cellwright.core.distributions import Distribution
from cellwright.core.errors import InputError
from cellwright.gantry.model import GantryCell, Station

Block = TypeVar("Block", bound=FileModel)


def stress_cases(cell: GantryCell) -> dict[str, GantryCell]:
    """Only those that change this cell, and leave one that can run."""
    changes: dict[str, dict[str, Any]] = {
        "Gantries at 75% speed": _with_speed(cell, 0.75),
        "Gantries at 50% speed": _with_speed(cell, 0.5),
        "Handling 25% slower": {
            "handling": _scaled(cell.handling, 1.25, "pick", "drop", "swap"),
            **_with_stations(cell, _slower_handling),
        },
        "Process times 25% longer": _with_stations(cell, lambda station: _scaled(station, 1.25, "time")),
        "Process times vary by ±25%": _with_stations(cell, _varying),
        "Failures twice as often": _with_stations(cell, lambda station: _scaled(station, 0.5, "mtbf")),
        "Repairs twice as long": _with_stations(cell, lambda station: _scaled(station, 2.0, "mttr")),
    }
    cases = {}
    for name, change in changes.items():
        try:
            varied = GantryCell(**(cell.model_dump() | change))
        except InputError:  # the change took a value past a limit
            continue
        if varied != cell:
            cases[name] = varied
    return cases


def _scaled(block: Block, factor: float, *keys: str) -> Block:
    return block.model_copy(
        update={key: time.scaled(factor) for key in keys if (time := getattr(block, key))}
    )


def _with_speed(cell: GantryCell, factor: float) -> dict[str, Any]:
    return {
        "gantries": [gantry.model_copy(update={"speed": gantry.speed * factor}) for gantry in cell.gantries]
    }


def _with_stations(cell: GantryCell, change: Callable[[Station], Station]) -> dict[str, Any]:
    return {"stations": [change(station) for station in cell.stations]}


def _slower_handling(station: Station) -> Station:
    if station.handling is None:
        return station
    return station.model_copy(update={"handling": _scaled(station.handling, 1.25, "pick", "drop", "swap")})


def _varying(station: Station) -> Station:
    if station.time is None or station.time.is_random or station.time.mean == 0:
        return station
    spread = Distribution("triangular", (0.75, 1.0, 1.25)).scaled(station.time.mean)
    return station.model_copy(update={"time": spread})
