"""Compiling an inner loop. Numba takes half a second to load, so import such modules late."""

import functools
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

INTERPRETED = bool(numba.config.DISABLE_JIT)
"""Whether NUMBA_DISABLE_JIT asks for plain Python, as debuggers and coverage tools do."""


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """The function as machine code, which is cached on disk and lets other threads run."""
    if INTERPRETED:
        return _interpreted(function)
    jit = functools.partial(numba.njit, nogil=True, error_model="numpy")
    try:
        kernel: Any = jit(cache=True)(function)
    except RuntimeError:  # There is no writable folder for the cache.
        return cast(Callable[P, R], jit()(function))
    load_or_compile = kernel.compile

    def despite_the_cache(signature: object) -> object:
        try:
            return load_or_compile(signature)
        except (EOFError, pickle.UnpicklingError):
            # A crash or a full disk cut a cache file short. This starts the cache afresh.
            with suppress(OSError):
                kernel.recompile()
                return load_or_compile(signature)
        except OSError:
            pass
        kernel._cache.disable()  # It cannot be read or written, and only saves time.
        return load_or_compile(signature)

    kernel.compile = despite_the_cache
    return cast(Callable[P, R], kernel)


def _interpreted(function: Callable[P, R]) -> Callable[P, R]:
    """The function for a debugger. Like machine code, it overflows without a warning."""
    return np.errstate(all="ignore")(function)
