"""How long work tells of its progress, without knowing who listens."""

from collections.abc import Callable
from typing import TypeAlias

# Takes what is being done, and the share that is done, or None where that cannot be known.
Progress: TypeAlias = Callable[[str, float | None], None]


def silent(task: str, share: float | None) -> None:
    """Progress that nobody watches."""
