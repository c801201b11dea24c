"""Compiling an inner loop. Numba takes half a second to load, so import such modules late."""

import pickle
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba

P = ParamSpec("P")
R = TypeVar("R")


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """The function as machine code, which is cached on disk and lets other threads run."""
    try:
        kernel: Any = numba.njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:  # There is no writable folder for the cache.
        return cast(Callable[P, R], numba.njit(nogil=True, error_model="numpy")(function))
    load_or_compile = kernel.compile

    def despite_a_damaged_cache(signature: object) -> object:
        try:
            return load_or_compile(signature)
        except (EOFError, pickle.UnpicklingError):
            # A crash or a full disk cut a cache file short. This starts the cache afresh.
            kernel.recompile()
            return load_or_compile(signature)

    kernel.compile = despite_a_damaged_cache
    return cast(Callable[P, R], kernel)
