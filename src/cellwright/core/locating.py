"""Tells a problem where in a document it arose."""

from collections.abc import Iterator
from contextlib import contextmanager

from cellwright.core.errors import InputError


@contextmanager
def located(*path: str | int) -> Iterator[None]:
    """Problems raised in the block lie under these keys."""
    try:
        yield
    except InputError as error:
        raise InputError.of(problem.under(path) for problem in error.problems) from None
