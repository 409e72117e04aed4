"""What was done in a run, when and by whom."""

from typing import NamedTuple


class Step(NamedTuple):
    """One attempt at a task."""

    start: float
    end: float
    way: int
    product: int
    attempt: int  # from 0
    tool_change: float  # seconds at its start
