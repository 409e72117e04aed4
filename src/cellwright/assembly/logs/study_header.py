"""Recognises a classic time study by its numbered cycles, and says what its other columns hold."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from cellwright.assembly.logs.timing_units import spelt_out
from cellwright.core.cell import plain_name
from cellwright.core.errors import Problem, refuse, suggest
from cellwright.core.table_grid import Grid
from cellwright.core.table_keys import is_unit, split_unit, tidy

# `3`, `3rd`, `Cycle 3`, `obs_3_min`
_NUMBERED = re.compile(r"([^\d]{0,30}?)[ ._#-]*(\d{1,3})(?:\.0*|st|nd|rd|th)?(?:[ _]+(\D{1,30}))?")
_CYCLE_WORD = re.compile(r"cycles?|runs?|trials?|obs\.?|observations?|readings?|zyklus")
_PERSON = "operator|person|worker"
_ROLES = {  # the first pattern that fits a column wins
    "task": (
        "task|task name",
        "name",
        r"(work |job )?elements?|activity|operation|step",
        ".*(description|name)",
    ),
    "operator": (_PERSON,),
    "by": ("by",),
    "rating": (r"(performance |pace )?rating( factor)?|performance|pr|leistungsgrad", r".*\brating\b.*"),
}


class StudyHeader(NamedTuple):
    row: int
    headers: list[str]  # by column
    cycles: list[int]  # their columns
    others_numbered: list[int]  # columns of a second series, such as T1, T2 beside R1, R2


def label_of(header: str) -> str:
    """In lower case, and without a unit."""
    return split_unit(spelt_out(header))[0].replace("_", " ").rstrip(" %")


def find_study(grid: Grid) -> StudyHeader | None:
    """The first row near the top that numbers cycles, with something to the left of them."""
    above: list[str] = []
    for row in grid.top_rows():
        texts = grid.rows[row]
        series = sorted(filter(None, (_cycles(*each) for each in _series(texts).items())), key=len)
        if series and series[-1][0] > 0:
            # In a header of two rows, the columns beside the cycles are headed in the upper one.
            upper = above if sum(map(bool, above)) > 1 and not any(texts[: series[-1][0]]) else []
            padding = [""] * max(len(texts), len(upper))
            headers = [
                own or high for own, high, _ in zip(texts + padding, upper + padding, padding, strict=False)
            ]
            return StudyHeader(
                row, headers, series[-1], [column for other in series[:-1] for column in other]
            )
        above = texts
    return None


def _series(texts: list[str]) -> dict[str, dict[int, int]]:
    """By the words around the numbers: each column's number."""
    series: dict[str, dict[int, int]] = {}
    for column, text in enumerate(texts):
        if match := _NUMBERED.fullmatch(label_of(text)):
            after = "" if not match[3] or is_unit(match[3]) else match[3]
            series.setdefault(match[1] or after, {})[column] = int(match[2])
    return series


def _cycles(word: str, numbers: dict[int, int]) -> list[int]:
    """Bare numbers must count 1, 2, 3, or a row of readings could pass for the header."""
    counted = list(numbers.values())
    if word:
        is_series = all(one < other for one, other in pairwise(counted))
    else:
        is_series = counted[0] < 2 and all(one + 1 == other for one, other in pairwise(counted))
    return list(numbers) if is_series and (len(counted) > 1 or _CYCLE_WORD.fullmatch(word)) else []


def roles(grid: Grid, header: StudyHeader, own_headers: Mapping[str, str]) -> dict[str, int]:
    """The columns of task, operator, by and rating, as far as there are any."""
    _refuse_other_shapes(grid, header)
    free = {number: text for number, text in enumerate(header.headers) if number not in header.cycles}
    found: dict[str, int] = {}
    for role, own in own_headers.items():
        named = [
            n for n, text in free.items() if plain_name(tidy(own)) in (plain_name(tidy(text)), label_of(text))
        ]
        if role not in _ROLES:
            refuse(
                [grid.locate(Problem("a time study has no such column", suggest(role, _ROLES), value=role))]
            )
        if not named:
            fix = suggest(own, filter(None, free.values()))
            refuse(
                [
                    grid.locate(
                        Problem(f"the column that is named for {role} is missing", fix, value=own), header.row
                    )
                ]
            )
        found[role] = named[0]
    for role in ("operator", "by", "rating", "task"):
        fitting = (
            n for pattern in _ROLES[role] for n, text in free.items() if re.fullmatch(pattern, label_of(text))
        )
        if (number := next((n for n in fitting if n not in found.values()), None)) is not None:
            found.setdefault(role, number)
    if "task" not in found:
        found["task"] = _only_column_of_names(grid, header, found)
    return found


def _only_column_of_names(grid: Grid, header: StudyHeader, taken: dict[str, int]) -> int:
    below = [row for row in grid.rows if row > header.row]
    texts = {
        column: [text for row in below if (text := plain_name(grid.text(row, column)))]
        for column in range(header.cycles[0])
        if column not in taken.values()
    }
    left = [column for column, own in texts.items() if own]
    worded = [column for column in left if 2 * sum(map(str.isdecimal, texts[column])) < len(texts[column])]
    if len(worded or left) != 1 or _CYCLE_WORD.fullmatch(label_of(header.headers[left[0]])):
        fix = "Give each task a row and each cycle a column, and head the column of names with task"
        refuse([grid.locate(Problem("it is not clear which column names the tasks", fix), header.row)])
    return (worded or left)[0]


def _refuse_other_shapes(grid: Grid, header: StudyHeader) -> None:
    first = header.cycles[0]
    if header.others_numbered:
        column = header.others_numbered[0]
        fix = "Keep one column for each cycle"
        problem = Problem("there are two series of numbered columns", fix, value=header.headers[column])
        refuse([grid.locate(problem, header.row, column)])
    if re.match(_PERSON, label_of(header.headers[first])):
        fix = "Give each cycle a column, and name the people in a column headed operator"
        refuse([grid.locate(Problem("these columns are people rather than cycles", fix), header.row, first)])
