"""Sets of small numbers for kernels, one bit each."""

from typing import Any

from numba.cpython.unsafe.numbers import trailing_zeros

from cellwright.core.jit import jit


@jit
def only(member: int) -> int:
    return 1 << member


@jit
def has(members: int, member: int) -> bool:
    return (members >> member) & 1 == 1


@jit
def first(members: int) -> Any:
    return trailing_zeros(members)


@jit
def rest(members: int) -> int:
    """Without the first."""
    return members & (members - 1)
