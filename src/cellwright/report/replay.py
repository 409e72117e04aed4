"""A scene in the compact form that assets/replay.js plays. Lists of spans start with [start, end]."""

import math

from cellwright.core.sections import Mover, Replay, Scene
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
        "speed": SPEEDS[usual],
        "speeds": sorted({1, *SPEEDS[max(0, usual - 2) : usual + 4]}),
        "states": [{"label": state.label, "tone": state.tone} for state in block.legend],
        "places": [
            {
                "name": place.name,
                "position": place.position,
                "spells": [_rounded(s.start, s.end, block.legend.index(s.state)) for s in place.spells],
                "occupied": [_rounded(*span) for span in place.occupied],
            }
            for place in scene.places
        ],
        "movers": [_mover(mover) for mover in scene.movers],
    }


def _usual_speed(scene: Scene) -> int:
    transfers = max(1, *(len(mover.transfers) for mover in scene.movers))
    ideal = (scene.end - scene.start) / transfers / WATCHED_S_PER_TRANSFER
    return min(range(len(SPEEDS)), key=lambda index: abs(math.log(SPEEDS[index] / ideal)))


def _mover(mover: Mover) -> Json:
    grippers: list[int | None] = [*mover.parts, *[None] * (mover.grippers - len(mover.parts))]
    holding = [part is not None for part in grippers]
    transfers: list[list[list[float]]] = [[] for _ in grippers]
    for transfer in mover.transfers:
        gripper = grippers.index(None if transfer.is_pick else transfer.part)
        grippers[gripper] = transfer.part if transfer.is_pick else None
        transfers[gripper].append(_rounded(transfer.start, transfer.end, transfer.place, transfer.is_pick))
    return {
        "name": mover.name,
        "position": mover.position,
        "moves": [_rounded(m.start, m.end, m.origin, m.target, m.ramp) for m in mover.moves],
        "grippers": [
            {"holding": held, "transfers": own} for held, own in zip(holding, transfers, strict=True)
        ],
    }


def _rounded(*values: float) -> list[float]:
    return [round(value, 4) for value in values]
