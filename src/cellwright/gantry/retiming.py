"""Changes the time of work, which a file may state in four places: see `Part.time_at`."""

from collections.abc import Collection
from typing import Any

from cellwright.core.changes import Edit, Entry, listed, put
from cellwright.core.errors import InputError
from cellwright.gantry.draft import Chosen, Draft


def retime(draft: Draft, chosen: Collection[Chosen], edit: Edit, parts: Collection[str] = ()) -> bool:
    """For the named part types, or for all. Returns whether any of the chosen has a time."""
    stations = [each for each in chosen if each.block == "stations"]
    jobs = {(s["name"], step) for _, s, only in stations for step in ([only] if only else _steps(s))}
    found = False
    wanted: list[dict[tuple[str, str], Any]] = []
    for part in draft.parts:
        route = part["route"] if "route" in part else draft.data.get("route", ())
        times = {
            (s["name"], step): _time(part, s, step)
            for s in draft.stations
            for step in listed(s.get("step"))
            if step in route
        }
        if not parts or part["name"] in parts:
            edited = {job: edit(time) for job, time in times.items() if job in jobs}
            found |= any(time is not None for time in edited.values())
            times |= edited
        wanted.append(times)
    if not parts:
        for station in draft.stations:
            found |= _edit_station(
                station, [s for s in _steps(station) if (station["name"], s) in jobs], edit
            )
    for part, times in zip(draft.parts, wanted, strict=True):
        _write_for_part(part, {station["name"]: station for station in draft.stations}, times)
    return found


def _steps(station: Entry) -> list[str]:
    return listed(station.get("step")) or [""]


def _time(part: Entry, station: Entry, step: str) -> Any:
    own = part.get("times", {})
    return own.get(station["name"], own.get(step, station.get("times", {}).get(step, station.get("time"))))


def _edit_station(station: Entry, steps: list[str], edit: Edit) -> bool:
    before = {step: _time({}, station, step) for step in steps}
    after = {step: edit(time) for step, time in before.items()}
    if steps == _steps(station):
        put(station, "time", edit(station.get("time")))
    for step, time in after.items():
        if time != _time({}, station, step):
            put(station.setdefault("times", {}), step, time)
    return any(time is not None for time in (*before.values(), *after.values()))


def _write_for_part(part: Entry, stations: dict[str, Entry], wanted: dict[tuple[str, str], Any]) -> None:
    """By step where its stations agree, and by station otherwise."""

    def wrong() -> list[tuple[str, str]]:
        return [job for job, time in wanted.items() if _time(part, stations[job[0]], job[1]) != time]

    for _, step in wrong():
        own = part.setdefault("times", {})
        times = [time for (name, other), time in wanted.items() if other == step and name not in own]
        if times and all(time == times[0] for time in times):
            put(own, step, times[0])
    for name, step in wrong():
        put(part["times"], name, wanted[name, step])
    for name, _ in wrong():
        raise InputError(
            f"{part['name']} would need its own time for each step of {name}, which a cell cannot state",
            "Change all the stations of a step together, and give the part type its times by step",
        )
