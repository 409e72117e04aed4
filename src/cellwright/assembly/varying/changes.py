"""The language of changes to a station, such as `{scale: time, of: robot, by: -20%}`. See docs/study.md."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from typing import Any

from cellwright.assembly.model import (
    NOBODY,
    AssemblyCell,
    Profile,
    Task,
    Worker,
)
from cellwright.assembly.references import HUMAN_KEYS, ROBOT_KEYS
from cellwright.assembly.varying import roster
from cellwright.assembly.varying.draft import BLOCKS, Chosen, Draft, in_effect
from cellwright.assembly.varying.retiming import scale_times, set_time, ways_with
from cellwright.core.cell import FileModel, read_name
from cellwright.core.changes import (
    Change,
    Edit,
    Entry,
    Language,
    edit_key,
    has_no,
    is_none,
    nothing_has,
    put,
    read_factor,
    read_key,
    read_names,
    read_value,
    scaled,
)
from cellwright.core.distributions import is_distribution, read_time
from cellwright.core.errors import InputError, fixed_word
from cellwright.core.locating import located

STATION_KEYS = ("takt", "products_at_once", "remember", "between_profiles")
_MODELS: dict[str, type[FileModel]] = {"workers": Worker, "tasks": Task, "profiles": Profile}
# A worker's type and a profile's times are left out: the ways would no longer mean the same.
_OWN_FIELDS = {
    key: field
    for model in _MODELS.values()
    for key, field in model.model_fields.items()
    if key not in ("name", "type", "times")
}
_FIELDS = _OWN_FIELDS | {key: AssemblyCell.model_fields[key] for key in STATION_KEYS}
_KEYS = {
    "set": list(_FIELDS),
    "scale": [
        *("time", "speeds", "early", "rework", "rework_time", "tool_change", "strays", "share", "pace"),
        *("pace_spread", "task_spread", "skill_spread", "help_spread", "spread"),
        *("takt", "products_at_once", "between_profiles"),
    ],
}
_FOREIGN = {"human": ROBOT_KEYS, "robot": HUMAN_KEYS}
_SAMPLE = "{scale: time, of: robots, by: -20%}"
_WAY_KEYS = ("way", "with")

Retime = Callable[
    [Entry, list[str], set[str]], bool
]  # takes a task, its chosen ways, and whose time is meant


def _set(draft: Draft, change: Change) -> None:
    with located("set"):
        key = read_key(change["set"], "set", _KEYS)
    if key == "time":
        _set_times(draft, change)
        return
    with located("to"):
        value = _read(draft, key, change["to"])
    _edit(draft, change, key, lambda _: deepcopy(value))


def _scale(draft: Draft, change: Change) -> None:
    with located("scale"):
        if fixed_word(change["scale"]) == "speed":  # the nearest key, speeds, is rarely what is meant
            raise InputError("a worker has times, not a speed", f"Write it like {_SAMPLE}", value="speed")
        key = read_key(change["scale"], "scale", _KEYS)
    with located("by"):
        factor = read_factor(change["by"])

    def edit(value: Any) -> Any:
        if key == "speeds" and value:
            return {name: seconds * factor for name, seconds in value.items()}
        return value and scaled(value, factor)

    if key == "time":
        _edit_times(draft, change, lambda task, ways, sides: scale_times(draft, task, ways, factor, sides))
    else:
        _edit(draft, change, key, edit)


def _read(draft: Draft, key: str, written: object) -> Any:
    if (value := read_value(key, _FIELDS[key], written)) is not None:
        draft.given.add(key)
    return value


def _edit(draft: Draft, change: Change, key: str, edit: Edit) -> None:
    for other in change.keys() & _WAY_KEYS:
        raise InputError(
            "only a time can be changed for some of the ways", f"Remove the key {other}", (other,)
        )
    if key in STATION_KEYS:
        if "of" in change:
            raise InputError(f"{key} belongs to the whole station", "Remove the key of", ("of",))
        if not edit_key(draft.data, key, edit, 1 if key == "products_at_once" else None):
            raise nothing_has(key, {})
        return
    blocks = [block for block, model in _MODELS.items() if key in model.model_fields]

    value = partial(in_effect, key=key)
    if "of" in change:
        chosen = []
        with located("of"):
            for name in read_names(change["of"]):
                block, entries = draft.choose(name, blocks)
                entries = [entry for entry in entries if key not in _FOREIGN.get(entry.get("type", ""), ())]
                values = [each for e in entries for each in (value(block, e), edit(value(block, e)))]
                if block not in blocks or all(each is None for each in values):
                    raise has_no(key, name)
                chosen += [(block, entry) for entry in entries]
    else:
        chosen = [(b, e) for b in blocks for e in draft.data.get(b, ()) if value(b, e) is not None]
        if not chosen:
            raise nothing_has(key, change)
    for block, entry in {id(entry): (block, entry) for block, entry in chosen}.values():
        edit_key(entry, key, edit, value(block, entry))


def _set_times(draft: Draft, change: Change) -> None:
    written = change["to"]
    if isinstance(written, Mapping) and not is_distribution(written):
        with located("to"):
            times = _read_ways(draft, written)
        if "of" not in change or change.keys() & _WAY_KEYS:
            fix = "Name the tasks with of, and leave out way and with; or give a single time"
            raise InputError("these times replace all the ways of a task", fix, ("to",))
        with located("of"):
            for task in _only(draft, change["of"], "tasks"):
                _replace_ways(draft, task, times)
        return
    with located("to"):
        time = None if is_none(written) else read_time(written).as_written()

    def retime(task: Entry, ways: list[str], _: set[str]) -> bool:
        for by in ways:
            set_time(draft, task, by, time)
        return bool(ways)

    _edit_times(draft, change, retime, may_add=time is not None)


def _read_ways(draft: Draft, written: object) -> Entry:
    times: Entry = read_value("time", _FIELDS["time"], written) or {}
    for by in times:
        if draft.spelling(times, by) != by:
            raise InputError("this way is given twice", "Remove one", value=by)
    return times


def _replace_ways(draft: Draft, task: Entry, times: Entry) -> None:
    for by, time in [*times.items(), *((by, None) for by in task["time"] if not draft.spelling(times, by))]:
        set_time(draft, task, by, time)


def _edit_times(draft: Draft, change: Change, retime: Retime, may_add: bool = False) -> None:
    """Each way once, however many of the names stand for it."""
    way, partners = None, None
    if "way" in change:
        with located("way"):
            draft.crew(way := read_name(change["way"]))
    if "with" in change:
        with located("with"):
            partners = _only(draft, change["with"], "workers")

    def ways_of(task: Entry, chosen: Chosen) -> list[str]:
        ways = ways_with(draft, task, chosen.entries) if chosen.block == "workers" else list(task["time"])
        if way:
            if (own := draft.spelling(task["time"], way)) is None:
                return [way] * (may_add and "of" in change and chosen.block == "tasks" and not partners)
            ways = [by for by in ways if by == own]
        return [by for by in ways if partners is None or by in ways_with(draft, task, partners)]

    found: dict[int, tuple[Entry, dict[str, None], set[str]]] = {}
    with located(*["of"] * ("of" in change)):
        for name in read_names(change["of"]) if "of" in change else [""]:
            chosen = draft.choose(name, ("workers", "tasks")) if name else Chosen("tasks", draft.tasks)
            tasks = {"workers": draft.tasks, "tasks": chosen.entries}.get(chosen.block, [])
            if not (matches := [(task, ways) for task in tasks if (ways := ways_of(task, chosen))]):
                what = "such way" if way or partners else "time"
                raise has_no(what, name) if name else nothing_has("such a way", change)
            workers = partners or (chosen.entries if chosen.block == "workers" else draft.workers)
            for task, ways in matches:
                _, all_ways, sides = found.setdefault(id(task), (task, {}, set()))
                all_ways |= dict.fromkeys(ways)
                sides |= {worker["type"] for worker in workers}
    if not sum(retime(task, list(ways), sides) for task, ways, sides in found.values()):
        raise InputError("robots share the speeds of a synchronised step", "Scale the time of all robots")


def _add(draft: Draft, change: Change) -> None:
    with located("like"):
        block, found = draft.choose(read_name(change["like"]), BLOCKS)
        if block not in BLOCKS:
            raise InputError("this is not a worker, task or profile", "Name one", value=change["like"])
        if found[1:]:
            raise InputError(
                "this names several", f"Name one, such as {found[0]['name']}", value=change["like"]
            )
    with located("add"):
        name = read_name(change["add"])
        if fixed_word(name) in (fixed_word(entry["name"]) for entry in draft.data[block]):
            raise InputError("this name is taken", "Give the new one its own name", value=name)
        if block == "workers" and ("+" in name or fixed_word(name) == NOBODY):
            raise InputError(f"a worker's name cannot be {NOBODY} or have a +", "Choose another", value=name)
    twin = roster.add(draft, block, found[0], name)
    for key in (key for key in change if key not in ("add", "like")):
        with located(key):
            if key not in _MODELS[block].model_fields:
                fix = f"Follow it with {{scale: time, of: {name}, by: ...}}" if key == "time" else "Remove it"
                raise InputError(f"{block} have no such key", fix)
            if key == "time":
                _replace_ways(draft, twin, _read_ways(draft, change[key]))
            else:
                put(twin, key, _read(draft, key, change[key]))


def _remove(draft: Draft, change: Change) -> None:
    with located("remove"):
        chosen = [draft.choose(name) for name in read_names(change["remove"])]
    for (block, _), entry in {(b, e["name"]): e for b, entries in chosen for e in entries}.items():
        roster.remove(draft, block, entry)


def _only(draft: Draft, names: object, block: str) -> list[Entry]:
    found = []
    for name in read_names(names):
        if (chosen := draft.choose(name, [block])).block != block:
            raise InputError(f"this is not among the {block}", f"Name one or more {block}", value=name)
        found += chosen.entries
    return found


LANGUAGE = Language(
    Draft,
    Draft.finish,
    {
        "set": (_set, ["to"], ["of", *_WAY_KEYS]),
        "scale": (_scale, ["by"], ["of", *_WAY_KEYS]),
        "add": (_add, ["like"], list(_OWN_FIELDS)),
        "remove": (_remove, [], []),
    },
    _SAMPLE,
)
changed = LANGUAGE.changed
