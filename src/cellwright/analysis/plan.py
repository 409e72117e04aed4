"""What a study compares: the named variations and the grid of a `--vary` file, as cells."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

from cellwright.core.cell import Cell, FileModel, read_name
from cellwright.core.errors import InputError, KeyPath, Problem, fixed_word, refuse, shown, suggest
from cellwright.core.kind import Bench, Metric
from cellwright.core.locating import located
from cellwright.core.quantities import DURATION, Measure

BASE = "Base"
MOST_VARIATIONS = MOST_GRID_POINTS = 200
_SWEPT_KEYS = ("to", "by")  # in a grid, this key of a change holds a list


@dataclass(frozen=True)
class Case:
    name: str
    cell: Cell | None  # none at a point of the grid that cannot run
    point: Mapping[str, str] = field(default_factory=dict)  # its value on each axis, as written
    fault: str = ""


@dataclass(frozen=True)
class Plan:
    cases: tuple[Case, ...] = ()
    axes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    target: float | None = None
    shift: float | None = None


class _Written(NamedTuple):
    at: KeyPath
    change: object


class _File(FileModel):
    variations: Any = None
    grid: Any = None
    target: Any = None
    shift: Any = None


def read_target(value: object, metric: Metric) -> float:
    _, slash, per = metric.unit.partition("/")
    if (
        isinstance(value, str)
        and slash
        and (bare := value.strip().removesuffix(slash + per).strip())[-1:].isdigit()
    ):
        value = bare  # 40/h
    with located("target"):
        return Measure("a target", metric.unit, f"40 {metric.unit}", 1e-6, 1e9).read(value)


def read_shift(value: object) -> float:
    with located("shift"):
        # A bare 8 would be seconds, which nobody means.
        if (seconds := DURATION.read(value)) < 60:
            raise InputError("a shift lasts at least a minute", "Give its unit, as in 8h", value=value)
    return seconds


def read_plan(data: object, bench: Bench, metric: Metric) -> Plan:
    file = _File(**{str(key): value for key, value in data.items()}) if isinstance(data, Mapping) else _File()
    if not (file.variations or file.grid or file.target is not None):
        raise InputError("there is nothing to study in it", "Give variations, a grid or a target")
    variations = {name: _changes(at, written) for name, at, written in _named(file.variations, "variations")}
    if len(variations) > MOST_VARIATIONS:
        message = f"there are {len(variations)} variations, and the limit is {MOST_VARIATIONS}"
        raise InputError(message, "Split the study", ("variations",))
    axes = {name: _axis(at, written, variations) for name, at, written in _named(file.grid, "grid")}
    target = None if file.target is None else read_target(file.target, metric)
    shift = None if file.shift is None else read_shift(file.shift)
    cases = (*_variations(bench, variations), *_grid(bench, axes))
    return Plan(cases, {name: tuple(axis) for name, axis in axes.items()}, target, shift)


def _named(block: object, key: str) -> Iterator[tuple[str, KeyPath, object]]:
    if not isinstance(block, Mapping | None):
        raise InputError("each entry needs a name", "Write NAME: {...} on each line, with no dash", (key,))
    taken = {fixed_word(BASE)}
    for written, value in (block or {}).items():
        with located(key, str(written)):
            if fixed_word(name := read_name(written)) in taken:
                raise InputError("this name is taken", "Choose another")
        taken.add(fixed_word(name))
        yield name, (key, name), value


def _changes(at: KeyPath, written: object) -> list[_Written]:
    if not written:
        raise InputError("it changes nothing", "Give one change, or a list of changes", at)
    if isinstance(written, list | tuple):
        return [_Written((*at, index), change) for index, change in enumerate(written)]
    return [_Written(at, written)]


def _axis(
    at: KeyPath, written: object, variations: Mapping[str, list[_Written]]
) -> dict[str, list[_Written]]:
    """The changes at each of its values."""
    steps: list[tuple[str, list[_Written]]] = []
    if isinstance(written, Mapping):
        key = next((key for key in written if fixed_word(key) in _SWEPT_KEYS), None)
        if isinstance(values := written.get(key), list | tuple):
            steps = [(_label(value), [_Written(at, {**written, key: value})]) for value in values]
    elif isinstance(written, list | tuple) and not any(isinstance(each, Mapping) for each in written):
        known = {BASE: [], **variations}
        for index, word in enumerate(written):
            if (name := BASE if fixed_word(word) == fixed_word(BASE) else str(word).strip()) not in known:
                raise InputError("there is no such variation", suggest(name, known), (*at, index), name)
            steps.append((name, known[name]))
    if not steps:
        fix = f"Give a change with a list after to or by, or a list of variations such as [{BASE}, NAME]"
        raise InputError("an axis needs a list of values", fix, at)
    if len(axis := dict(steps)) < len(steps):
        raise InputError("a value is given twice", "Remove one", at)
    return axis


def _label(value: object) -> str:
    return "none" if value is None else shown(value)


def _changed(bench: Bench, changes: list[_Written]) -> Cell | tuple[Problem, ...]:
    """The cell, or why it cannot run. A fault in a change itself is raised."""
    try:
        return bench.changed([each.change for each in changes])
    except InputError as error:
        refuse(replace(p, at=p.at[1:]).under(changes[int(p.at[0])].at) for p in error.problems if p.at)
        return error.problems


def _variations(bench: Bench, variations: Mapping[str, list[_Written]]) -> list[Case]:
    cases: list[Case] = []
    problems: list[Problem] = []
    for name, changes in variations.items():
        try:
            found = _changed(bench, changes)
        except InputError as error:
            problems += error.problems
            continue
        if isinstance(found, Cell):
            cases.append(Case(name, found))
        else:
            problems += [_cannot_run(problem, "this cell", ("variations", name)) for problem in found]
    refuse(problems)
    return cases


def _grid(bench: Bench, axes: Mapping[str, Mapping[str, list[_Written]]]) -> list[Case]:
    if (size := math.prod(map(len, axes.values()))) > MOST_GRID_POINTS:
        message = f"the grid has {size:,} points, and the limit is {MOST_GRID_POINTS}"
        raise InputError(message, "Give fewer values, or fewer axes", ("grid",))
    cases, problems = [], []
    for values in product(*axes.values()) if axes else ():
        point = dict(zip(axes, values, strict=True))
        name = ", ".join(f"{axis} {value}" for axis, value in point.items())
        found = _changed(bench, [change for axis, value in point.items() for change in axes[axis][value]])
        if isinstance(found, Cell):
            cases.append(Case(name, found, point))
        else:
            cases.append(Case(name, None, point, str(replace(found[0], fix=""))))
            problems.append(found[0])
    if len(problems) == size:
        refuse([_cannot_run(problems[0], "every point", ("grid",))])
    return cases


def _cannot_run(problem: Problem, what: str, at: KeyPath) -> Problem:
    return replace(problem, message=f"{what} is impossible: {problem.message}", at=at)
