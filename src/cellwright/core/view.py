"""A published formulation of a kind of cell: its own state, actions and rewards on the same physics."""

from collections.abc import Mapping
from typing import Any, Protocol

from cellwright.core.cell import FileModel
from cellwright.core.process import Process


class View(Protocol):
    """Of one cell. Each agent sees a state in the context, and its rows are actions in a fixed order."""

    @property
    def settings(self) -> type[FileModel]:
        """What the publication leaves open. `penalties`, if true, takes the safety layer away."""

    @property
    def layout(self) -> Mapping[str, str]:
        """All that gives the state and the actions their meaning, in words. Agents suit no other."""

    @property
    def agents(self) -> int: ...

    def check(self, settings: Any) -> None:
        """Refuses settings that do not suit this cell."""

    def process(self, settings: Any, instances: int, seed: int) -> Process: ...
