"""Sets of gantries or hands, one bit each."""

from typing import Any

from numba.cpython.unsafe.numbers import trailing_zeros

from cellwright.core.jit import jit


@jit
def only(gantry: int) -> int:
    return 1 << gantry


@jit
def has(gantries: int, gantry: int) -> bool:
    return (gantries >> gantry) & 1 == 1


@jit
def first(gantries: int) -> Any:
    return trailing_zeros(gantries)


@jit
def rest(gantries: int) -> int:
    """Without the first."""
    return gantries & (gantries - 1)
