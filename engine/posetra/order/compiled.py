"""Compiling an inner loop. Numba takes half a second to load, so import such modules late."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """The function as machine code, which is cached on disk and lets other threads run."""
    try:
        kernel = numba.njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:  # There is no writable folder for the cache.
        kernel = numba.njit(nogil=True, error_model="numpy")(function)
    return cast(Callable[P, R], kernel)
