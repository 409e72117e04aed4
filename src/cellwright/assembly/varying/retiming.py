"""Changes the times of a task's ways, and what has to follow them: profiles, speeds and rework."""

from collections.abc import Collection
from typing import Any

from cellwright.assembly.varying.draft import Draft
from cellwright.core.changes import Entry, put, scaled
from cellwright.core.distributions import read_time


def ways_with(draft: Draft, task: Entry, workers: Collection[Entry]) -> list[str]:
    return [by for by in task["time"] if any(worker in workers for worker in draft.crew(by))]


def set_time(draft: Draft, task: Entry, by: str, time: Any) -> None:
    """Adds the way if it is new, and removes it if `time` is None. A profile keeps its ratio to the time."""
    by = draft.spelling(task["time"], by) or by
    before, after = (read_time(each or 0).mean for each in (task["time"].get(by), time))
    put(task["time"], by, time)
    for own in draft.own_times(task):
        if key := draft.spelling(own, by):
            put(own, key, own[key] * (after / before) if before and after else None)


def scale_times(
    draft: Draft,
    task: Entry,
    ways: Collection[str],
    factor: float,
    sides: Collection[str] = ("human", "robot"),
) -> bool:
    """Of a synchronised step, only the `sides` named. Returns whether any time was there to change."""
    synchronised = {by for by in task["time"] if draft.is_synchronised(task, by)}
    own = [by for by in ways if by not in synchronised or "human" in sides]
    for by in own:
        set_time(draft, task, by, scaled(task["time"][by], factor))
    # These two belong to the task, so they follow only if all the ways that they serve do.
    if is_robot_faster := bool(synchronised) and "robot" in sides and synchronised <= set(ways):
        task["speeds"] = {name: seconds * factor for name, seconds in task["speeds"].items()}
    if "rework_time" in task and own and len(own) == len(task["time"]):
        task["rework_time"] *= factor
    return bool(own) or is_robot_faster


def scale_robots(draft: Draft, factor: float, name: str | None = None) -> None:
    """One robot, or all, wherever no person sets the pace."""
    robots = [w for w in draft.workers if w["type"] == "robot" and name in (None, w["name"])]
    for task in draft.tasks:
        ways = [
            by
            for by in ways_with(draft, task, robots)
            if draft.is_synchronised(task, by) or all(w["type"] == "robot" for w in draft.crew(by))
        ]
        scale_times(draft, task, ways, factor, ["robot"])
