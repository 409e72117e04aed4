"""A scene in the compact form that assets/replay.js plays. Lists of spans start with [start, end]."""

import math
from itertools import zip_longest

from cellwright.core.sections import Mover, Place, Replay, Scene
from cellwright.report import palette
from cellwright.report.plots import Json

SPEEDS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
WATCHED_S_PER_TRANSFER = 1.0  # of the busiest mover: about what the eye can follow


def replay(block: Replay) -> Json:
    scene = block.scene
    usual = _usual_speed(scene)
    return {
        "start": scene.start,
        "end": scene.end,
        "extent": scene.extent,
        "deliveries": scene.deliveries,
        "scrapped": scene.scrapped or (),
        "types": [
            {"name": name, "colour": palette.part_type(i)} for i, name in enumerate(scene.types or ("",))
        ],
        "speed": SPEEDS[usual],
        "speeds": sorted({1, *SPEEDS[max(0, usual - 2) : usual + 4]}),
        "states": [{"label": state.label, "tone": state.tone} for state in block.legend],
        "places": [_place(place, block) for place in scene.places],
        "movers": [_mover(mover, scene) for mover in scene.movers],
    }


def _place(place: Place, block: Replay) -> Json:
    types = [block.scene.type_of.get(part, 0) for part in place.parts]
    return {
        "name": place.name,
        "position": place.position,
        "form": place.form,
        "capacity": place.capacity,
        "leadsTo": place.leads_to,
        "spells": [_rounded(s.start, s.end, block.legend.index(s.state)) for s in place.spells],
        "occupied": [_rounded(*span, kind or 0) for span, kind in zip_longest(place.occupied, types) if span],
    }


def _usual_speed(scene: Scene) -> int:
    transfers = max(1, *(len(mover.transfers) for mover in scene.movers))
    ideal = (scene.end - scene.start) / transfers / WATCHED_S_PER_TRANSFER
    return min(range(len(SPEEDS)), key=lambda index: abs(math.log(SPEEDS[index] / ideal)))


def _mover(mover: Mover, scene: Scene) -> Json:
    grippers: list[int | None] = [*mover.parts, *[None] * (mover.grippers - len(mover.parts))]
    holding = [None if part is None else scene.type_of.get(part, 0) for part in grippers]
    transfers: list[list[list[float]]] = [[] for _ in grippers]
    for transfer in mover.transfers:
        gripper = grippers.index(None if transfer.is_pick else transfer.part)
        grippers[gripper] = transfer.part if transfer.is_pick else None
        transfers[gripper].append(
            _rounded(
                transfer.start,
                transfer.end,
                transfer.place,
                transfer.is_pick,
                scene.type_of.get(transfer.part, 0),
            )
        )
    return {
        "name": mover.name,
        "position": mover.position,
        "moves": [_rounded(m.start, m.end, m.origin, m.target, m.ramp) for m in mover.moves],
        "failures": [_rounded(spell.start, spell.end) for spell in mover.failures],
        "grippers": [
            {"holding": held, "transfers": own} for held, own in zip(holding, transfers, strict=True)
        ],
    }


def _rounded(*values: float) -> list[float]:
    return [round(value, 4) for value in values]
