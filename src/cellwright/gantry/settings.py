"""The keys that a change may set or scale, and what else has to follow each."""

from collections.abc import Collection
from typing import Any

from cellwright.core import changes
from cellwright.core.cell import FileModel
from cellwright.core.changes import Edit, Entry, edit_key, put
from cellwright.core.errors import InputError, fixed_word
from cellwright.core.quantities import LENGTH
from cellwright.gantry.draft import FAILURE_KEYS, Chosen, Draft
from cellwright.gantry.equipment import Gantry, Inspect, Station, StationHandling, ToolChange
from cellwright.gantry.model import GantryCell, Part
from cellwright.gantry.retiming import retime

HANDLING_KEYS = tuple(StationHandling.model_fields)
LINE_KEYS = ("clearance", "decision_delay", "route", "priorities")
_MODELS: dict[str, type[FileModel]] = {"stations": Station, "gantries": Gantry, "parts": Part}
_INNER: dict[str, type[FileModel]] = {"tool_change": ToolChange, "inspect": Inspect}
_FIELDS = (
    {key: field for model in (Part, Gantry, Station) for key, field in model.model_fields.items()}
    | {
        f"{outer}.{key}": field
        for outer, model in _INNER.items()
        for key, field in model.model_fields.items()
    }
    | StationHandling.model_fields
    | {key: GantryCell.model_fields[key] for key in LINE_KEYS}
)
SETTABLE = [key for key in _FIELDS if key not in ("name", "handling")]
SCALABLE = [
    *("speed", "acceleration", "position", "time", "handling", *HANDLING_KEYS, "arrivals"),
    *("failure_rate", "mtbf", "mttr", "capacity", "batch", "batch_wait", "changeover", "scrap", "share"),
    *("tool_change.every", "tool_change.time", "inspect.every", "clearance", "decision_delay"),
]
_GRIPPER_STYLES = {"i": 1, "h": 2}


def read_key(word: object, verb: str) -> str:
    if (key := fixed_word(word)) == "handling" and verb == "set":
        raise InputError("there is no such key to set", "Set pick, drop or swap", value=word)
    short = key.removeprefix("handling.")
    return changes.read_key(word if short == key else short, verb, {"set": SETTABLE, "scale": SCALABLE})


def read_value(key: str, value: object) -> Any:
    if key == "grippers":
        value = _GRIPPER_STYLES.get(fixed_word(value), value)
    return changes.read_value(key, _FIELDS[key], value)


def edit_all(draft: Draft, key: str, edit: Edit, parts: Collection[str] = ()) -> bool:
    """Wherever the cell has this key. Returns whether it has."""
    if key in LINE_KEYS:
        return edit_key(draft.data, key, edit)
    if key in HANDLING_KEYS:
        for station in draft.stations:
            if key in station.get("handling", ()):
                edit_key(station["handling"], key, edit)
        return edit_key(draft.data["handling"], key, edit)
    return edit_chosen(draft, [each for each in draft.everything() if _has(each, key)], key, edit, parts)


def edit_chosen(
    draft: Draft, chosen: list[Chosen], key: str, edit: Edit, parts: Collection[str] = ()
) -> bool:
    if key == "time":
        return retime(draft, chosen, edit, parts)
    outer = "handling" if key in HANDLING_KEYS else key.partition(".")[0]
    entries = {id(entry): entry for block, entry, _ in chosen if outer in _MODELS[block].model_fields}
    return sum(_edit_entry(draft, entry, key, edit) for entry in entries.values()) > 0


def stretch(draft: Draft, factor: float) -> None:
    """The whole line, with its conveyors' exits and the reaches that are given as positions."""
    names = {station["name"] for station in draft.stations}
    for gantry in draft.gantries:
        if "reach" in gantry:
            gantry["reach"] = [e if e in names else f"{LENGTH.read(e) * factor} m" for e in gantry["reach"]]
    for station in draft.stations:
        station.update({key: station[key] * factor for key in ("position", "exit") if key in station})


def _has(chosen: Chosen, key: str) -> bool:
    block, entry, _ = chosen
    if key in FAILURE_KEYS:
        return any(each in entry for each in FAILURE_KEYS)
    if key == "time":
        return bool(entry.keys() & {"time", "times"}) or ("step" in entry and "role" not in entry)
    if key == "acceleration":
        return block == "gantries"
    if key == "batch":  # a part type's lot has the same key, but is another matter
        return block == "stations" and key in entry
    return key.partition(".")[0] in entry or (key == "capacity" and entry.get("role") == "buffer")


def _edit_entry(draft: Draft, entry: Entry, key: str, edit: Edit) -> bool:
    if key in FAILURE_KEYS:
        return draft.edit_failures(entry, key, edit)
    if key in HANDLING_KEYS:
        return _edit_inner(entry, "handling", key, edit, draft.data["handling"].get(key))
    if "." in key:
        outer, inner = key.split(".")
        return _edit_inner(entry, outer, inner, edit)
    is_store = entry.get("role") in ("buffer", "inspection")
    found = edit_key(entry, key, edit, 1 if key == "capacity" and is_store else None)
    if key == "position":
        draft.placed.add(entry["name"])
    if key == "grippers" and entry.get(key) == 1:
        entry.pop("finished_after", None)
    return found


def _edit_inner(entry: Entry, outer: str, key: str, edit: Edit, default: object = None) -> bool:
    block = dict(entry.get(outer, {}))
    found = edit_key(block, key, edit, default)
    put(entry, outer, block or None)
    return found
