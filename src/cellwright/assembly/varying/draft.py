"""A station's plain data while it is being changed. Only the finished draft has to be able to run."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from cellwright.assembly.model import ASSUMED_PACE_SPREAD, ASSUMED_TASK_SPREAD, AssemblyCell
from cellwright.assembly.naming import Index, workers_in
from cellwright.core.changes import Entry, as_a_whole, listed
from cellwright.core.errors import InputError, fixed_word, suggest

BLOCKS = ("workers", "tasks", "profiles")
_TYPES = {"humans": "human", "people": "human", "robots": "robot"}
_DEFAULTS = {  # by block, or by type of worker
    "human": {"pace_spread": ASSUMED_PACE_SPREAD, "task_spread": ASSUMED_TASK_SPREAD},
    "profiles": {"share": 1.0, "pace": 1.0},
}


def in_effect(block: str, entry: Entry, key: str) -> Any:
    """The value of a key, or what holds where the file is silent."""
    return entry.get(key, _DEFAULTS.get(entry.get("type", block), {}).get(key))


class Chosen(NamedTuple):
    block: str  # one of BLOCKS, or zones
    entries: list[Entry]


class Draft:
    """References stay as the cell spells them, so they are looked up and never compared."""

    def __init__(self, cell: AssemblyCell) -> None:
        self.data: Entry = cell.model_dump(mode="json")
        self.workers: list[Entry] = self.data["workers"]
        self.tasks: list[Entry] = self.data["tasks"]
        self.profiles: list[Entry] = self.data.get("profiles", [])
        self.given: set[str] = set()  # keys that a change has set, and that so must not vanish unnoticed
        self.reindex()

    def reindex(self) -> None:
        """After an entry has come or gone."""
        self._indexes = {
            block: Index((entry["name"] for entry in self.data.get(block, ())), block.removesuffix("s"))
            for block in BLOCKS
        }

    def named(self, block: str, name: str) -> Entry | None:
        number = self._indexes[block].get(name)
        return None if number is None else self.data[block][number]

    def choose(self, name: str, preferred: Collection[str] = ()) -> Chosen:
        """What a name stands for. Where that is in doubt, something in a `preferred` block goes first."""
        meanings = sorted(self._meanings(name), key=lambda each: each.block not in preferred)
        if not meanings:
            own = (entry["name"] for block in BLOCKS for entry in self.data.get(block, ()))
            shared = (
                word for task in self.tasks for key in ("skill", "zone") for word in listed(task.get(key))
            )
            fix = suggest(name, [*own, *shared, *_TYPES, "tasks"])
            raise InputError("nothing in the cell has this name", fix, value=name)
        if not meanings[0].entries:
            raise InputError("the station has none of these", "Leave this change out", value=name)
        return meanings[0]

    def _meanings(self, name: str) -> Iterator[Chosen]:
        word = fixed_word(name)
        yield from (Chosen(block, [entry]) for block in BLOCKS if (entry := self.named(block, name)))
        if tasks := self._tasks_with("skill", word):
            yield Chosen("tasks", tasks)
        if self._tasks_with("zone", word):
            yield Chosen("zones", [{"name": word}])
        if word in _TYPES:
            yield Chosen("workers", [worker for worker in self.workers if worker["type"] == _TYPES[word]])
        if word in BLOCKS:
            yield Chosen(word, list(self.data.get(word, ())))

    def _tasks_with(self, key: str, word: str) -> list[Entry]:
        return [task for task in self.tasks if word in map(fixed_word, listed(task.get(key)))]

    def crew(self, by: str) -> list[Entry]:
        return [self.workers[number] for number in workers_in(by, self._indexes["workers"])]

    def spelling(self, times: Entry, by: str) -> str | None:
        """The key under which `times` has this way."""
        crew = self.crew(by)
        return next((other for other in times if self.crew(other) == crew), None)

    def is_synchronised(self, task: Entry, by: str) -> bool:
        types = [worker["type"] for worker in self.crew(by)]
        return bool(task.get("speeds")) and types.count("human") == 1 < len(types)

    def mentions(self, names: Collection[str], task: Entry) -> list[str]:
        return [name for name in names if self.named("tasks", name) is task]

    def own_times(self, task: Entry) -> list[Entry]:
        """Each profile's times for this task, by way."""
        tables = (profile.get("times", {}) for profile in self.profiles)
        return [table[name] for table in tables for name in self.mentions(table, task)]

    def finish(self) -> AssemblyCell:
        for entry, key in list(self._orphans()):
            if key not in self.given:
                entry.pop(key, None)
        if "share" not in self.given and any("share" in profile for profile in self.profiles):
            for profile in self.profiles:  # one of several equal shares was scaled
                profile["share"] = in_effect("profiles", profile, "share")
        with as_a_whole():
            return AssemblyCell(**self.data)

    def _orphans(self) -> Iterator[tuple[Entry, str]]:
        """Keys that have lost what they were about."""
        skills = {fixed_word(task["skill"]) for task in self.tasks if "skill" in task}
        needs_tools = any("tool" in task for task in self.tasks)
        for task in self.tasks:
            if "rework" not in task:
                yield task, "rework_time"
            if task.get("speeds") != {} and not any(self.is_synchronised(task, by) for by in task["time"]):
                yield from ((task, "speeds"), (task, "early"))
        for worker in self.workers:
            if not worker.get("free") and (worker.get("habit") or worker.get("strays")):
                yield from ((worker, "habit"), (worker, "strays"))
            if worker.get("skill_spread") and not skills:
                yield worker, "skill_spread"
            if worker.get("tool_change") and not needs_tools:
                yield worker, "tool_change"
        for profile in self.profiles:
            if profile.get("habit") and not any(worker.get("free") for worker in self.workers):
                yield profile, "habit"
            for name in () if "factors" in self.given else profile.get("factors", ()):
                if fixed_word(name) not in skills and not self.named("tasks", name):
                    yield profile["factors"], name
        has_people = any(worker["type"] == "human" for worker in self.workers)
        if self.profiles and not has_people:
            yield self.data, "profiles"
        if self.data.get("between_profiles") and not (has_people and self.profiles[1:]):
            yield self.data, "between_profiles"
