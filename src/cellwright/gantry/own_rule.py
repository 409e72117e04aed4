"""Lets a user's Python function dispatch the gantries. It sees what a controller knows, by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from cellwright.core.errors import InputError
from cellwright.core.process import Decisions, Ints, OwnFunction
from cellwright.gantry.kernel.feature_names import Row
from cellwright.gantry.kernel.records import DROP, GO_TO, NONE, PICK, WAIT, Record, Records, Sort
from cellwright.gantry.layout import Layout


@dataclass(frozen=True)
class Job:
    """A pick or a drop that is possible and safe now."""

    action: Literal["pick", "drop"]
    station: str
    step: str  # empty at a station that does none
    part_type: str
    stage: int  # steps that the part has done
    travel_s: float
    waiting_s: float  # since the station last became empty, loaded or ready
    has_way_on: bool  # for a pick: a next station is free


@dataclass(frozen=True)
class StationView:
    parts: int
    ready: int
    down: bool


class Situation:
    """One gantry's decision. It is valid only during the call."""

    def __init__(self, layout: Layout, known: Record, gantry: int, jobs: tuple[Job, ...]) -> None:
        self._layout, self._known = layout, known
        me = known["gantries"][gantry]
        self.jobs = jobs
        self.time_s = float(known["now"])
        self.gantry = layout.gantries[gantry].name
        self.position_m = float(me["position"])
        self.at = None if me["stop"] == NONE else layout.stations[me["stop"]].name
        self.holding = tuple(
            layout.parts[layout.legs[leg].part].name for leg in me["parts"]["leg"][: me["held"]]
        )

    @cached_property
    def stations(self) -> Mapping[str, StationView]:
        states = {name: self._known["stations"][number] for name, number in self._layout.numbers.items()}
        return {
            name: StationView(int(s["load"]), int(s["ready"]), bool(s["down"])) for name, s in states.items()
        }


def choose(own: OwnFunction, layout: Layout, line: Record, runs: Records, decisions: Decisions) -> Ints:
    """The row that the function chooses in each decision."""
    choices = np.empty(len(decisions.instance), int)
    for index, (run, gantry) in enumerate(zip(decisions.instance, decisions.agent, strict=True)):
        known, keys, mask = runs[run]["known"], decisions.keys[index].tolist(), decisions.mask[index]
        jobs = _jobs(layout, line, known, gantry, decisions.rows[index], keys, mask)
        answer = own.ask(Situation(layout, known, gantry, tuple(jobs)))
        if answer is None:
            choices[index] = WAIT
        elif isinstance(answer, Job) and answer in jobs:
            choices[index] = jobs[answer]
        elif isinstance(answer, str) and answer in layout.numbers:
            rows = (
                row
                for row in _station_rows(keys)
                if mask[row] and layout.stations[keys[row] - GO_TO].name == answer
            )
            choices[index] = next(rows, WAIT)
        else:
            fix = "Return one of situation.jobs, a station's name to wait at, or None"
            raise InputError(
                f"the function {own.name} gave an answer that means nothing", fix, value=repr(answer)
            )
    return choices


def _station_rows(keys: list[int]) -> list[int]:
    return [row for row, key in enumerate(keys) if key >= GO_TO]


def _leg_to_drop(line: Record, known: Record, me: Record, stop: int) -> int:
    """Of two parts for a machine that holds some of a batch, the one that belongs to it."""
    nominal, state = line["stops"][stop], known["stations"][stop]
    legs = [int(leg) for leg in me["parts"]["leg"][: me["held"]] if line["visit_at"][leg, stop] != NONE]
    if nominal["kind"] == Sort.MACHINE and state["load"]:
        batch = known["slots"][nominal["first_slot"] + state["head"]]["visit"]
        return next(leg for leg in legs if line["visit_at"][leg, stop] == batch)
    return legs[0]


def _jobs(
    layout: Layout, line: Record, known: Record, gantry: int, rows: Records, keys: list[int], mask: Records
) -> dict[Job, int]:
    """Each with the row that does it, or that goes there."""
    me, jobs = known["gantries"][gantry], {}
    may_pick = rows[:, Row.COULD_PICK] * rows[:, Row.READY] * (1 - rows[:, Row.DOWN])
    for action, possible in ((DROP, rows[:, Row.MAY_DROP]), (PICK, may_pick)):
        for row in np.flatnonzero(possible).tolist():
            stop = keys[row] - GO_TO
            if row < GO_TO or not (mask[row] or stop == me["stop"]):
                continue
            nominal = line["stops"][stop]
            state = known["stations"][nominal["station"]]
            if action == DROP:
                leg = _leg_to_drop(line, known, me, stop)
                visit, stage = layout.visits[line["visit_at"][leg, stop]], layout.legs[leg].stage
            else:
                first = known["slots"][nominal["first_slot"] + state["head"]]["visit"]
                visit = layout.visits[
                    first if layout.stations[stop].slots else line["first_visit"][known["next_type"], stop]
                ]
                stage = visit.stage
            job = Job(
                "pick" if action == PICK else "drop",
                layout.stations[stop].name,
                visit.step,
                layout.parts[visit.part].name,
                stage,
                layout.travel_time(gantry, float(nominal["position"] - me["position"])),
                float(known["now"] - state["since"]),
                action == DROP or bool(rows[row, Row.HAS_WAY_ON]),
            )
            jobs[job] = action if stop == me["stop"] else row
    return jobs
