"""Counts and lists as they stand in a sentence."""

from collections.abc import Iterable

MOST_NAMES = 6


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Iterable[str]) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    parts = list(names)
    if len(parts) > MOST_NAMES:
        parts[MOST_NAMES - 1 :] = [f"{len(parts) - MOST_NAMES + 1:,} more"]
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
