"""An assembly station as its file describes it, in seconds."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from cellwright.assembly import limits
from cellwright.core.cell import AnyCase, Cell, FileModel, Name, ShortHeaders, read_name
from cellwright.core.distributions import Time, is_distribution
from cellwright.core.errors import InputError
from cellwright.core.fields import (
    Names,
    Share,
    Switch,
    Weight,
    at_most,
    read_count,
    read_number_or_percentage,
)
from cellwright.core.quantities import Duration

NOBODY = "nobody"  # the way of a task that occupies no worker
ASSUMED_PACE_SPREAD, ASSUMED_TASK_SPREAD = 0.15, 0.2


def _read_spread(value: object) -> float:
    fix = f"Write a number from 0 to {limits.MAX_SPREAD}, such as 0.2 for times that vary by about 20%"
    try:
        spread = read_number_or_percentage(value)
    except InputError:
        raise InputError("this is not a spread", fix, value=value) from None
    if spread > limits.MAX_SPREAD:
        raise InputError("this spread is too large", fix, value=value)
    return spread


def _read_factor(value: object) -> float:
    fix = "Write it like 1.3 or 130%, from 0.01 to 20"
    try:
        factor = read_number_or_percentage(value)
    except InputError:
        raise InputError("this is not a factor", fix, value=value) from None
    if not 0.01 <= factor <= 20:
        raise InputError("this factor is out of range", fix, value=value)
    return factor


def _read_tasks(value: object) -> tuple[str, ...]:
    names = value if isinstance(value, list | tuple) else [value]
    return tuple(dict.fromkeys(map(read_name, names)))


def _split_zones(value: object) -> list[object]:
    zones: list[object] = []
    for entry in value if isinstance(value, list | tuple) else [value]:
        zones += (
            [part for part in re.split("[,;]", entry) if part.strip()] if isinstance(entry, str) else [entry]
        )
    return zones


def _read_products_at_once(value: object) -> int:
    with suppress(InputError):
        if (count := read_count(value)) <= limits.MAX_PRODUCTS_AT_ONCE:
            return count
    fix = f"Write a whole number from 1 to {limits.MAX_PRODUCTS_AT_ONCE}"
    raise InputError(f"the limit is {limits.MAX_PRODUCTS_AT_ONCE}, and the least is 1", fix, value=value)


def _read_ways(value: object) -> object:
    if not isinstance(value, Mapping) or is_distribution(value):
        fix = (
            "In a table, head the column with the worker's name in place of time. In the cell file, write it "
            f"as in {{operator: 20 s, robot: 35 s}} or {{{NOBODY}: 20 s}}"
        )
        raise InputError("this time names no worker", fix, value=value)
    return {by: time for by, time in value.items() if time is not None}


Spread = Annotated[float, BeforeValidator(_read_spread)]  # the standard deviation of a logarithm
Factor = Annotated[float, BeforeValidator(_read_factor)]
TaskNames = Annotated[tuple[str, ...], BeforeValidator(_read_tasks)]


class Worker(FileModel):
    links = ("habit",)

    name: Name
    type: Annotated[Literal["human", "robot"], AnyCase]
    pace_spread: Spread | None = None
    task_spread: Spread | None = None
    skill_spread: Spread | None = None
    help_spread: Spread | None = None
    free: Switch | None = None
    habit: TaskNames | None = None
    strays: Share | None = None
    tool: Name | None = None
    tool_change: Duration | None = None

    @property
    def is_human(self) -> bool:
        return self.type == "human"


class Task(FileModel):
    links = ("after", "same_worker")

    name: Name
    after: TaskNames = ()
    time: Annotated[dict[Name, Time], BeforeValidator(_read_ways)] = {}  # noqa: RUF012  pydantic copies it
    skill: Name | None = None
    spread: Spread | None = None
    zone: Annotated[Names, BeforeValidator(_split_zones)] | None = None
    tool: Name | None = None
    same_worker: TaskNames | None = None
    rework: Share | None = None
    rework_time: Duration | None = None
    speeds: Annotated[dict[Name, Duration], at_most(limits.MAX_SPEEDS, "speeds")] | None = None
    early: Duration | None = None


class Profile(FileModel):
    """One sort of person. `times` goes before `factors`, and a task's factor before its skill's."""

    links = ("habit",)

    name: Name
    share: Weight | None = None
    pace: Factor | None = None
    factors: dict[Name, Factor] | None = None  # by skill or by task
    times: dict[Name, Annotated[dict[Name, Duration], BeforeValidator(_read_ways)]] | None = None
    habit: TaskNames | None = None


class AssemblyCell(Cell):
    """People and robots, and the tasks that make one product."""

    kind: Annotated[Literal["assembly"], AnyCase] = "assembly"
    takt: Duration | None = None
    products_at_once: Annotated[int, BeforeValidator(_read_products_at_once)] | None = None
    remember: Switch | None = None
    workers: Annotated[tuple[Worker, ...], at_most(limits.MAX_WORKERS, "workers")]
    tasks: Annotated[tuple[Task, ...], at_most(limits.MAX_TASKS, "tasks")]
    profiles: Annotated[tuple[Profile, ...], at_most(limits.MAX_PROFILES, "profiles")] | None = None
    between_profiles: Share | None = None

    @classmethod
    def short_headers(cls, key: str, data: Mapping[str, Any]) -> ShortHeaders | None:
        from cellwright.assembly.way_headers import way_headers

        return way_headers(key, data)

    @model_validator(mode="before")
    @classmethod
    def _split_links(cls, data: object) -> object:
        from cellwright.assembly.task_lists import with_lists_split

        return with_lists_split(data)

    @model_validator(mode="after")
    def _check(self) -> Self:
        from cellwright.assembly.references import check

        check(self)
        return self
