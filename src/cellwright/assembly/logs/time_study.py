"""A classic time study, with a row for each task and a column for each cycle, as times at normal pace."""

import re
from collections.abc import Iterator, Mapping

from cellwright.assembly.logs.products import Run, Setting, joined
from cellwright.assembly.logs.study_header import StudyHeader, label_of, roles
from cellwright.assembly.logs.study_sheet import Row, StudySheet
from cellwright.assembly.logs.timing_units import seconds_in, spelt_out
from cellwright.assembly.logs.timings import Timing, TimingLog, skipped_columns
from cellwright.assembly.logs.watch import Readings, Watch, durations, watch_of
from cellwright.core.cell import plain_name
from cellwright.core.errors import InputError, Problem, refuse, shown
from cellwright.core.fields import read_number_or_percentage
from cellwright.core.table_grid import Grid

LOWEST_RATING, HIGHEST_RATING = 0.3, 2.5

_STATED_RATING = re.compile(r"\b(?:rating(?: factor)?|leistungsgrad)[ :=(%)]*(\d+(?:[.,]\d+)? ?%?)")
_ALLOWANCE = re.compile(r"allowance|\bpf&?d\b|verteilzeit", re.IGNORECASE)


def read_study(
    file: str, grid: Grid, header: StudyHeader, unit: str, own_headers: Mapping[str, str], setting: Setting
) -> TimingLog:
    sheet = StudySheet(grid, header, roles(grid, header, own_headers), unit)
    study = _Study(sheet)
    runs = (
        run
        for person, (name, rows) in enumerate(study.people().items())
        for run in study.runs(person, setting.worker(name), rows)
    )
    timings = [timing for run in joined(runs, setting, grid) for timing in run]
    if not timings:
        refuse([grid.locate(Problem("the study has no readings", "Fill in the cycles"), header.row)])
    return TimingLog(
        file, tuple(timings), True, False, tuple(study.notes(timings)), grid.sheet, sheet.states_unit
    )


class _Study:
    def __init__(self, sheet: StudySheet) -> None:
        self._sheet = sheet
        self._missed = 0
        self._is_rated = False
        self._watches: list[Watch] = []

    def people(self) -> dict[str, list[int]]:
        """The rows of each. A name holds until the next."""
        sheet, name = self._sheet, ""
        people: dict[str, list[int]] = {}
        for row in sheet.body:
            if sheet.kind(row) is Row.TASK:
                name = plain_name(sheet.label(row, "operator")) or name
            people.setdefault(name, []).append(row)
        return {name: rows for name, rows in people.items() if self._timed(rows, Row.TASK)}

    def runs(self, person: int, worker: str, rows: list[int]) -> Iterator[tuple[int, Run]]:
        """Each with its cycle."""
        sheet = self._sheet
        tasks, seconds = self._durations(rows)
        ratings = self._ratings(tasks, [row for row in rows if sheet.kind(row) is Row.RATING])
        names = [(sheet.label(row, "task"), sheet.label(row, "by")) for row in tasks]
        timed = [cycle for cycle in range(len(sheet.cycles)) if any(own[cycle] for own in seconds)]
        for run, cycle in enumerate(timed):
            timings = []
            for row, (task, by), own, rating in zip(tasks, names, seconds, ratings, strict=True):
                if value := own[cycle]:
                    normal = round(value * rating[cycle], 9)
                    timings.append(Timing(person, run, task, by, normal, None, row + 1, worker=worker))
                else:
                    self._missed += 1
            yield cycle, timings

    def notes(self, timings: list[Timing]) -> Iterator[str]:
        sheet = self._sheet
        yield from sheet.notes
        for watch in dict.fromkeys(self._watches):
            if watch is not Watch.SNAPBACK:
                yield f"The watch {watch.value}: each time is a reading less the one before."
        if self._is_rated:
            yield "Each reading is multiplied by its rating, if it has one, to give the time at normal pace."
        if any(_ALLOWANCE.search(text) for texts in sheet.grid.rows.values() for text in texts):
            yield "The allowance is not added: it is time between cycles, not within a task."
        if self._missed:
            yield f"Missed readings, which are left out: {self._missed}."
        if others := sorted({row + 1 for row in sheet.body} - {timing.line for timing in timings}):
            yield f"These rows are not taken for timed tasks: {shown(', '.join(map(str, others)))}."
        read = {*sheet.at.values(), *sheet.cycles}
        yield from skipped_columns(
            [n for n, text in enumerate(sheet.header.headers) if text and n not in read]
        )

    def _timed(self, rows: list[int], kind: Row) -> list[int]:
        return [row for row in rows if self._sheet.kind(row) is kind and self._sheet.has_readings(row)]

    def _durations(self, rows: list[int]) -> tuple[list[int], Readings]:
        """The rows of the tasks, and their seconds."""
        sheet, tasks, starts = self._sheet, self._timed(rows, Row.TASK), self._timed(rows, Row.START)
        self._check_names(tasks)
        readings = [[value or None for value in sheet.readings(row)] for row in tasks]
        totals = [value for row in self._timed(rows, Row.TOTAL)[-1:] for value in sheet.readings(row)]
        try:
            watch = watch_of(readings, sheet.titles, totals, seconds_in(sheet.units[sheet.cycles[0]]))
        except InputError as error:
            raise InputError.of([sheet.grid.locate(error.problems[0], tasks[0])]) from None
        self._watches.append(watch)
        if watch is Watch.SNAPBACK:  # a task may well be called Start
            tasks = sorted(tasks + [row for row in starts if label_of(sheet.label(row, "task")) == "start"])
            return tasks, [sheet.readings(row) for row in tasks]
        seconds = durations(readings, watch, sheet.readings(starts[0]) if starts else None)
        if any((value or 0) < 0 for value in seconds[0]):
            message = "a cycle starts after its first reading"
            raise sheet.rows.error(message, "Mend this row", starts[0], sheet.at["task"])
        return tasks, seconds

    def _check_names(self, tasks: list[int]) -> None:
        sheet, seen = self._sheet, set()
        fix = "Give each task one row, with its name. Keep either the watch's readings or the durations"
        for row in tasks:
            key = plain_name(sheet.label(row, "task")), plain_name(sheet.label(row, "by"))
            if not key[0] or key in seen:
                message = "this task has a row already" if key[0] else "this row has readings but no task"
                raise sheet.rows.error(message, fix, row, sheet.at["task"])
            seen.add(key)

    def _ratings(self, tasks: list[int], rating_rows: list[int]) -> list[list[float]]:
        """By task and cycle: the task's own rating, else that of the cycle, else that of the study."""
        sheet, read = self._sheet, self._sheet.rows.read
        by_task = [
            read(row, sheet.at["rating"], _read_rating) if "rating" in sheet.at else None for row in tasks
        ]
        by_cycle = [
            read(rating_rows[-1], cycle, _read_rating) if rating_rows else None for cycle in sheet.cycles
        ]
        given = list(filter(None, by_cycle))
        texts = [*sheet.titles, *(" ".join(sheet.grid.rows[row]) for row in rating_rows)]
        stated = _STATED_RATING.search(spelt_out(" | ".join(texts)))
        common = given[0] if len(given) == 1 else _read_rating(stated[1]) if stated and not given else None
        self._is_rated |= any([*by_task, *given, common])
        return [[own or of_cycle or common or 1.0 for of_cycle in by_cycle] for own in by_task]


def _read_rating(text: str) -> float:
    fix = "Write it like 110%, 110 or 1.1, where 100% is normal pace"
    try:
        rating = read_number_or_percentage(text)
    except InputError:
        rating = 0.0
    rating = rating / 100 if rating > 10 else rating
    if not LOWEST_RATING <= rating <= HIGHEST_RATING:
        raise InputError("this is not a rating", fix, value=text)
    return rating
