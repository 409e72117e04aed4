"""Where the jobs of Gantt charts lie. The page draws them in HTML, so that names fit any width."""

from statistics import median
from typing import NamedTuple

from cellwright.core.sections import Gantt, Job, Schedule
from cellwright.report.plots import round_step

MOST_TICKS = 10
USUAL_PX, WIDEST_PX = 860, 12_000  # of the time axis
LETTER_PX, LINE_PX = 6, 14
MOST_TALL_LANES = 3
FARTHEST_LIMIT = 1.5  # times the longest schedule; any farther would squeeze the jobs


class Lane(NamedTuple):
    name: str
    rows: list[list[Job]]
    is_tall: bool  # so that names can stand upright in narrow jobs


class Chart:
    def __init__(self, block: Gantt) -> None:
        self._jobs = jobs = [job for schedule in block.schedules for job in schedule.jobs]
        longest = max((job.end for job in jobs), default=0.0) or 1.0
        self.limit = block.limit if block.limit and block.limit[1] <= FARTHEST_LIMIT * longest else None
        self.seconds = max(longest, self.limit[1] if self.limit else 0.0)
        self.states = list(dict.fromkeys(job.state for job in sorted(jobs, key=lambda job: job.state.tone)))
        self.states += [block.setup] * any(job.setup for job in jobs)
        self.has_marks = any(job.is_marked for job in jobs)

        usual = median([job.end - job.start for job in jobs if job.end > job.start] or [self.seconds])
        self.least_px = min(round(LINE_PX * self.seconds / usual), WIDEST_PX)
        self._px_per_second = max(self.least_px, USUAL_PX) / self.seconds
        step = round_step(self.seconds / MOST_TICKS)
        self.ticks = [step * number for number in range(int(self.seconds / step) + 1)]

    def at(self, seconds: float) -> str:
        return f"{100 * seconds / self.seconds:.3f}%"

    def lanes(self, schedule: Schedule) -> list[Lane]:
        may_be_tall = len(schedule.lanes) <= MOST_TALL_LANES
        return [
            Lane(name, _stacked(schedule, number), may_be_tall and self._is_crowded(number))
            for number, name in enumerate(schedule.lanes)
        ]

    def _is_crowded(self, lane: int) -> bool:
        """Whether many names are too long for two lines. It goes for that lane of every schedule."""
        too_long = [
            LETTER_PX * max(len(job.name) / 2, *map(len, job.name.split()), 0)
            > (job.end - job.start - job.setup) * self._px_per_second
            for job in self._jobs
            if lane in job.lanes
        ]
        return 4 * sum(too_long) > len(too_long)


def _stacked(schedule: Schedule, lane: int) -> list[list[Job]]:
    rows: list[list[Job]] = [[]]
    for job in sorted(
        (job for job in schedule.jobs if lane in job.lanes), key=lambda job: (job.start, job.end)
    ):
        free = next((row for row in rows if not row or row[-1].end <= job.start + 1e-6), None)
        if free is None:
            rows.append([job])
        else:
            free.append(job)
    return rows
