"""The language of changes to a line, such as `{scale: speed, of: g1, by: +20%}`. See docs/study.md."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

from cellwright.core.cell import read_name
from cellwright.core.changes import (
    Change,
    Edit,
    Entry,
    Language,
    has_no,
    listed,
    nothing_has,
    put,
    read_factor,
    read_names,
    scaled,
)
from cellwright.core.errors import InputError
from cellwright.core.locating import located
from cellwright.core.quantities import LENGTH
from cellwright.gantry import settings
from cellwright.gantry.draft import Chosen, Draft
from cellwright.gantry.equipment import Gantry, Station


def _set(draft: Draft, change: Change) -> None:
    with located("set"):
        key = settings.read_key(change["set"], "set")
    with located("to"):
        value = settings.read_value(key, change["to"])
    _edit(draft, change, key, [key], lambda _: deepcopy(value))


def _scale(draft: Draft, change: Change) -> None:
    with located("scale"):
        key = settings.read_key(change["scale"], "scale")
    with located("by"):
        factor = read_factor(change["by"]) ** (-1 if key == "failure_rate" else 1)
    if key == "position" and not change.keys() & {"of", "part"}:
        settings.stretch(draft, factor)
        return
    keys = {"handling": settings.HANDLING_KEYS, "failure_rate": ["mtbf"]}.get(key, [key])
    _edit(draft, change, key, keys, lambda value: None if value is None else scaled(value, factor))


def _edit(draft: Draft, change: Change, word: str, keys: Sequence[str], edit: Edit) -> None:
    parts = []
    if "part" in change:
        with located("part"):
            if word != "time":
                raise InputError("only a time can be changed for one part type", "Remove the key part")
            parts = [each.entry["name"] for each in _only(draft, change["part"], "a part type", "parts")]
    if "of" not in change:
        if not sum(settings.edit_all(draft, key, edit, parts) for key in keys):
            raise nothing_has(word, change)
        return
    with located("of"):
        if word in settings.LINE_KEYS:
            raise InputError(f"{word} belongs to the whole line", "Remove the key of")
        groups = {name: draft.choose(name) for name in read_names(change["of"])}
        for name, group in groups.items():
            # On a copy, since names may overlap and nothing is to be scaled twice.
            rehearsal, members = deepcopy((draft, group))
            if not sum(settings.edit_chosen(rehearsal, members, key, edit, parts) for key in keys):
                raise has_no(word, name)
        for key in keys:
            settings.edit_chosen(
                draft, [each for group in groups.values() for each in group], key, edit, parts
            )


def _move(draft: Draft, change: Change) -> None:
    with located("by"):
        distance = LENGTH.read(change["by"])
    with located("move"):
        for _, station, _ in _only(draft, change["move"], "a station", "stations"):
            station["position"] += distance
            if "exit" in station and station.get("exit_rail") in (None, station.get("rail")):
                station["exit"] += distance
            draft.placed.add(station["name"])


def _switch_off(draft: Draft, change: Change) -> None:
    with located("switch_off"):
        for _, station, _ in _only(draft, change["switch_off"], "a station", "stations"):
            station["enabled"] = False


def _remove(draft: Draft, change: Change) -> None:
    with located("remove"):
        for block, entry, _ in _only(draft, change["remove"], "", "stations", "gantries", "parts"):
            if block != "parts":
                _forget(draft, entry["name"])
            draft.data[block].remove(entry)


def _add(draft: Draft, change: Change) -> None:
    with located("add"):
        if (name := read_name(change["add"])) in (each.entry["name"] for each in draft.everything()):
            raise InputError("this name is taken", "Give the new one its own name", value=name)
    with located("like"):
        found = _only(draft, read_name(change["like"]), "a station or gantry", "stations", "gantries")
        if found[1:]:
            raise InputError(
                "this names several", f"Name one, such as {found[0].entry['name']}", value=change["like"]
            )
    block, original, _ = found[0]
    if block == "stations" and "position" not in change:
        raise InputError("position is missing", "Say where it stands, such as position: 12 m")
    twin = deepcopy(original) | {"name": name}
    twin.pop("enabled", None)
    entries = draft.data[block]
    place = entries.index(original) + 1
    if "before" in change:
        with located("before"):
            place = entries.index(
                _only(draft, read_name(change["before"]), f"among the {block}", block)[0].entry
            )
    elif block == "gantries":
        draft.unordered.append(twin)
    entries.insert(place, twin)
    draft.placed.add(name)
    for holder, key in _mentions(draft, original["name"]):
        holder[key] = [*listed(holder[key]), name]
    for times in (part.get("times", {}) for part in draft.parts):
        if original["name"] in times and original["name"] not in listed(original.get("step")):
            times[name] = times[original["name"]]
    for key in (key for key in change if key not in ("add", "like", "before")):
        with located(key):
            value = settings.read_value(key, change[key])
            if not settings.edit_chosen(draft, [Chosen(block, twin)], key, _always(value)) and value:
                raise InputError(f"{block} have no such key", "Remove it")


def _always(value: object) -> Edit:
    return lambda _: value


def _only(draft: Draft, names: object, sort: str, *blocks: str) -> list[Chosen]:
    """Each once, however many of the names stand for it."""
    found = {}
    for name in read_names(names):
        for each in draft.choose(name):
            if each.block not in blocks:
                raise InputError(f"this is not {sort}", "Name another, or use remove or set", value=name)
            found[id(each.entry)] = each
    return list(found.values())


def _mentions(draft: Draft, name: str) -> Iterator[tuple[Entry, str]]:
    """The lists of names in which a station or gantry stands."""
    places = [(station["inspect"], "at") for station in draft.stations if "inspect" in station]
    places += [(part, key) for part in draft.parts for key in ("input", "output")]
    places += [(row, key) for row in draft.data.get("priorities", ()) for key in ("at", "gantry")]
    return ((holder, key) for holder, key in places if name in listed(holder.get(key)))


def _forget(draft: Draft, name: str) -> None:
    """Reaches keep their length. A part type or a machine with no other place to go is left to be refused."""
    for gantry in draft.gantries:
        if name in gantry.get("reach", ()):
            ends = zip(gantry["reach"], draft.reach_ends(gantry), strict=True)
            gantry["reach"] = [f"{place} m" if end == name else end for end, place in ends]
    if any(name in listed(s.get("step")) for s in draft.stations if s["name"] != name):
        return  # it goes on as the name of a step
    for part in draft.parts:
        part.get("times", {}).pop(name, None)
    rows = draft.data.get("priorities", [])
    for holder, key in _mentions(draft, name):
        if rest := [other for other in listed(holder[key]) if other != name]:
            holder[key] = rest
        elif holder in rows:
            rows.remove(holder)
    put(draft.data, "priorities", rows or None)


_ADDED_KEYS = [k for k in settings.SETTABLE if k in Station.model_fields | Gantry.model_fields]
LANGUAGE = Language(
    Draft,
    Draft.finish,
    {
        "set": (_set, ["to"], ["of", "part"]),
        "scale": (_scale, ["by"], ["of", "part"]),
        "move": (_move, ["by"], []),
        "add": (_add, ["like"], ["before", *_ADDED_KEYS, *settings.HANDLING_KEYS]),
        "remove": (_remove, [], []),
        "switch_off": (_switch_off, [], []),
    },
    "{scale: speed, of: g1, by: +20%}",
)
changed = LANGUAGE.changed
