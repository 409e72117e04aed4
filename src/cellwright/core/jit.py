"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# A kernel allocates nothing, so Numba's reference counting is pure cost.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def jit(function: Function) -> Function:
    """Compile a function that the kernel calls."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def jit_apart(function: Function) -> Function:
    """The same for a long function with many callers: copying it into each would only slow the compile."""
    # A function that does not say inherits forceinline from its caller.
    return cast(Function, numba.njit(forceinline=False, no_cpython_wrapper=True, **_OPTIONS)(function))


def jit_pasted(function: Function) -> Function:
    """The same for a function that returns a view, which only works as part of its caller."""
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def cached(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk where a folder allows it."""
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:  # neither the install folder nor the user's cache folder can be written
        return cast(Function, numba.njit(**_OPTIONS)(function))


def source_digest(sources: Iterable[Path]) -> int:
    """Numba notices a change only in an entry point's own file, unless the entry point closes over this."""
    content = b"".join(
        source.read_bytes() for source in sorted([*Path(__file__).parent.glob("jit*.py"), *sources])
    )
    return int(hashlib.sha256(content).hexdigest()[:15], 16)
