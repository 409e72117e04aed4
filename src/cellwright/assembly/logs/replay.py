"""A timing log as the script of its runs: the logged people, met by any controller."""

from collections.abc import Iterator
from functools import cache
from os import PathLike

import numpy as np

from cellwright.assembly.logs.inference import Crew, choices, usual_crew
from cellwright.assembly.logs.timing_log import Timing, read_log
from cellwright.assembly.logs.unstated_unit import refuse_unlikely_seconds
from cellwright.assembly.people import People
from cellwright.assembly.script import Script, drawn, first_attempts
from cellwright.core.errors import MOST_PROBLEMS_SHOWN, InputError, Problem, refuse, shown, suggest
from cellwright.core.kind import Fact

LEAST_STRAYS = 0.05  # so that one odd choice in a log does not rule a habit out

Run = dict[int, dict[Crew, float]]  # seconds by task and way, with the tasks in the logged order


class Logged:
    def __init__(self, people: People, path: str | PathLike[str]) -> None:
        self._people, self._work, self._log = people, people.work, read_log(path, people.work.cell)
        self._humans = set(self._work.humans)
        # With the ways that a same-worker group rules out: people may have used them all the same.
        self._nominal = [
            {self._work.crew(by): time.mean for by, time in task.time.items()} for task in self._work.tasks
        ]
        self._way_of = cache(self._look_up)
        refuse(self._problems())
        refuse_unlikely_seconds(self._log, self._planned)
        self._recurring: set[int] = set()
        self._runs = [self._added_up(timings) for timings in self._log.runs()]
        self.count = len(self._runs)

    def script(self, runs: range, seed: int, products: int = 1) -> Script:
        """Runs are numbered in order of appearance, and each is one product."""
        if products != 1:
            raise ValueError("a logged run is one product")
        people, chance = self._people, drawn(self._people, runs, seed, 1)
        own = np.where(people.is_manual, people.nominal, chance.first[:, 0])
        repeats = chance.repeats.copy()
        for row, number in enumerate(runs):
            for task, logged in self._runs[number].items():
                repeats[row, 0, task] = 0
                for way, seconds in self._own_times(task, logged):
                    own[row, way] = seconds
        sort = np.array([self._sorts(self._runs[number]) for number in runs])
        usual = np.tile(people.mean_times, (len(runs), 1))
        return Script(first_attempts(people, own)[:, None], repeats, chance.whims, sort, usual)

    def facts(self) -> list[Fact]:
        people = len({timing.person for timing in self._log.timings})
        text = (
            f"{self.count:,} run{'s' * (self.count > 1)} by {people:,} {'people' if people > 1 else 'person'}"
        )
        facts = [Fact("logged_runs", self.count, "Replayed log", text)]
        manual = [task for task, ways in enumerate(self._nominal) if self._manual(ways)]
        lacking = [task for task in manual if not all(self._manual(run.get(task, {})) for run in self._runs)]
        text = "none"
        if lacking:
            text = (
                f"{len(lacking)} of {len(manual)} take their mean in runs where no person did them: "
                f"{self._names(lacking)}"
            )
        facts.append(Fact("unlogged_tasks", len(lacking), "Tasks with no person's time", text))
        notes = list(self._log.notes)
        if self._recurring:
            notes.append(f"Rows of one task in one run are added up: {self._names(sorted(self._recurring))}.")
        if notes:
            facts.append(Fact("log_notes", notes, "Reading the log", " ".join(notes)))
        return facts

    def _names(self, tasks: list[int]) -> str:
        return shown(", ".join(self._work.tasks[task].name for task in tasks))

    def _planned(self, timing: Timing) -> float:
        task, crew = self._way_of(timing.task, timing.by, timing.worker)
        return 0.0 if timing.speed else self._nominal[task][crew]

    def _manual(self, ways: dict[Crew, float]) -> list[Crew]:
        return [crew for crew in ways if not self._humans.isdisjoint(crew)]

    def _problems(self) -> Iterator[Problem]:
        """Each mistake once, at its first line."""
        first: dict[tuple[str, str, str], Timing] = {}
        for timing in sorted(self._log.timings, key=lambda timing: timing.line):
            first.setdefault((timing.task, timing.by, timing.worker), timing)
        reported: set[tuple[str, str]] = set()
        for timing in first.values():
            try:
                self._way_of(timing.task, timing.by, timing.worker)
            except InputError as error:
                if (mistake := (error.problems[0].message, shown(error.problems[0].value))) not in reported:
                    reported.add(mistake)
                    yield self._log.locate(error.problems[0], timing)
            if len(reported) == MOST_PROBLEMS_SHOWN:  # suggesting names is slow
                return

    def _look_up(self, name: str, by: str, worker: str) -> tuple[int, Crew]:
        task = self._work.task_index[name]
        ways, written = self._nominal[task], self._work.tasks[task].time
        if by:
            if (crew := self._work.crew(by)) not in ways:
                raise InputError(f"the task {shown(name)} has no such way", suggest("", written), value=by)
            return task, crew
        doer = self._work.crew(worker)[0] if worker else None
        return task, usual_crew(name, ways, self._humans, written, doer)

    def _added_up(self, timings: list[Timing]) -> Run:
        run: Run = {}
        for timing in timings:
            task, crew = self._way_of(timing.task, timing.by, timing.worker)
            ways = run.setdefault(task, {})
            if crew in ways:
                self._recurring.add(task)
            ways[crew] = ways.get(crew, 0.0) + self._without_penalty(task, timing)
        return run

    def _without_penalty(self, task: int, timing: Timing) -> float:
        """A trace has the whole of a synchronised step. A person who was first counts as just in time."""
        step = self._work.tasks[task]
        arrival = (step.speeds or {}).get(timing.speed)
        if arrival is None:
            return timing.seconds
        own = timing.seconds - (step.early or 0.0)
        return own if own > arrival + 1e-3 else min(timing.seconds, arrival)

    def _own_times(self, task: int, logged: dict[Crew, float]) -> Iterator[tuple[int, float]]:
        """Seconds for each way of the task that the log bears on."""
        manual = self._manual(logged)
        basis = [crew for crew in manual if len(crew) == 1] or manual
        nominal = sum(self._nominal[task][crew] for crew in basis)
        for number in self._work.ways_of[task]:
            way = self._work.ways[number]
            if way.workers in logged:
                yield number, logged[way.workers]
            elif way.humans and nominal:
                yield number, way.time.mean * sum(logged[crew] for crew in basis) / nominal

    def _sorts(self, run: Run) -> list[int]:
        shares = self._people.shares
        return [
            self._likeliest_sort(run, number)
            if worker.free and self._log.is_ordered
            else int(shares.argmax())
            for number, worker in enumerate(self._work.workers)
        ]

    def _likeliest_sort(self, run: Run, person: int) -> int:
        """The commonest of the sorts that have the likeliest habit."""
        shares = self._people.shares
        habits, habit_of = np.unique(self._people.habits[:, person], axis=0, return_inverse=True)
        belief = np.log(np.bincount(habit_of, shares))
        strays = max(self._work.workers[person].strays or 0.0, LEAST_STRAYS)
        # Only the order counts, so that how long a task took tells a controller nothing beforehand.
        crews = [sum(ways, ()) for ways in run.values()]
        for chosen, offered in choices(self._work, person, list(run), crews) if len(habits) > 1 else ():
            follows = habits[:, chosen] == habits[:, offered].min(axis=1)
            belief += np.log((1 - strays) * follows + strays / offered.sum())
        return int((shares * (habit_of == belief.argmax())).argmax())
