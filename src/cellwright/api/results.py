"""What every command's result can do: print itself, and become JSON."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from cellwright.core.kind import Fact
from cellwright.core.sections import Figure, Section

RESULTS_VERSION = 1


class Result(ABC):
    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""

    @abstractmethod
    def summary(self) -> list[Section]:
        """What the command prints for people."""

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def _attributes(self) -> dict[str, Any]:
        return self.to_dict()

    def __getattr__(self, key: str) -> Any:
        """The JSON's keys are attributes too."""
        if key.startswith("_") or not vars(self) or key not in (found := self._attributes()):
            raise AttributeError(f"{type(self).__name__} has no attribute {key}")
        return found[key]

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    def __repr__(self) -> str:
        from cellwright.report.text import render

        return render(self.summary())


def figures(facts: Iterable[Fact]) -> list[Figure]:
    return [Figure(fact.label, fact.text, fact.note) for fact in facts if fact.text]


def values(facts: Iterable[Fact]) -> dict[str, Any]:
    return {fact.key: fact.value for fact in facts}
