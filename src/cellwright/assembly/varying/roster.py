"""Adds and removes workers, tasks and profiles, and mends whatever refers to them."""

from copy import deepcopy

from cellwright.assembly.varying.draft import Draft
from cellwright.assembly.varying.retiming import set_time, ways_with
from cellwright.core.changes import Entry, listed, put
from cellwright.core.errors import fixed_word


def add(draft: Draft, block: str, original: Entry, name: str) -> Entry:
    """It goes last, so that the others keep their random draws."""
    twin = deepcopy(original) | {"name": name}
    draft.data[block].append(twin)
    draft.reindex()
    if block == "workers":
        _share_ways(draft, original, name)
    elif block == "tasks":
        _share_mentions(draft, original, name)
    return twin


def remove(draft: Draft, block: str, entry: Entry) -> None:
    if block == "zones":
        for task in draft.tasks:
            put(task, "zone", [z for z in listed(task.get("zone")) if fixed_word(z) != entry["name"]] or None)
        return
    if block == "workers":
        for task in draft.tasks:
            for by in ways_with(draft, task, [entry]):
                set_time(draft, task, by, None)
    elif block == "tasks":
        _bridge(draft, entry)
    draft.data[block].remove(entry)
    draft.reindex()


def _share_ways(draft: Draft, original: Entry, name: str) -> None:
    for task in draft.tasks:
        for times in (task["time"], *draft.own_times(task)):
            for by in list(times):
                if original in (crew := draft.crew(by)):
                    times["+".join(name if w is original else w["name"] for w in crew)] = times[by]


def _share_mentions(draft: Draft, original: Entry, name: str) -> None:
    for holder, key in _lists(draft, "after"):
        if found := draft.mentions(holder[key], original):
            holder[key].insert(holder[key].index(found[0]) + 1, name)
    for table in _tables(draft):
        for mention in draft.mentions(table, original):
            table[name] = deepcopy(table[mention])


def _bridge(draft: Draft, task: Entry) -> None:
    """What was after it is now after what it waited for, and tasks that it linked stay linked."""

    def without(names: list[str]) -> list[str]:
        return [name for name in names if draft.named("tasks", name) is not task]

    linked = without(task.get("same_worker", []))
    linked += [t["name"] for t in draft.tasks if draft.mentions(t.get("same_worker", ()), task)]
    for holder, key in _lists(draft, "after", "same_worker"):
        if draft.mentions(holder[key], task):
            holder[key] = without([*holder[key], *(task.get("after", ()) if key == "after" else ())])
    if (linked := without(linked))[1:] and (first := draft.named("tasks", linked[0])):
        first["same_worker"] = [*first.get("same_worker", ()), *linked[1:]]
    skills = {fixed_word(other.get("skill", "")) for other in draft.tasks if other is not task}
    for profile in draft.profiles:
        for key in ("times", "factors"):
            for mention in draft.mentions(profile.get(key, ()), task):
                if key == "times" or fixed_word(mention) not in skills:  # else it goes on as a skill's
                    del profile[key][mention]


def _lists(draft: Draft, *task_keys: str) -> list[tuple[Entry, str]]:
    """Where tasks are listed by name."""
    places = [(task, key) for task in draft.tasks for key in task_keys]
    places += [(entry, "habit") for entry in (*draft.workers, *draft.profiles)]
    return [(holder, key) for holder, key in places if key in holder]


def _tables(draft: Draft) -> list[Entry]:
    return [profile[key] for profile in draft.profiles for key in ("times", "factors") if key in profile]
