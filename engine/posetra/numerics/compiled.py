"""Compiling an inner loop. Numba takes a while to load, so import such modules late."""

import functools
import logging
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np

from posetra.numerics.arrays import Array

P = ParamSpec("P")
R = TypeVar("R")

INTERPRETED = bool(numba.config.DISABLE_JIT)
"""Whether NUMBA_DISABLE_JIT asks for plain Python, as debuggers and coverage tools do."""


def compiled(function: Callable[P, R]) -> Callable[P, R]:
    """The function as machine code, which is cached on disk and lets other threads run."""
    return cast(Callable[P, R], _kernel(function, allocates=True))


def lean(function: Callable[P, R]) -> Callable[P, R]:
    """``compiled`` for a loop that allocates no array.

    Such a loop compiles several times faster, and loads from the cache without Numba's compiler.
    """
    return cast(Callable[P, R], _kernel(function, allocates=False))


def inner(function: Callable[P, R]) -> Callable[P, R]:
    """``lean`` for a step of other loops in the same file. Python must not call it."""
    if INTERPRETED:
        return function
    kernel = numba.njit(no_cpython_wrapper=True, **_options(allocates=False))(function)
    return cast(Callable[P, R], kernel)


def read_only(*arrays: Array) -> tuple[Array, ...]:
    """Views of one kind. A loop would be compiled twice for Arrow's arrays and for NumPy's."""
    views = tuple(array.view() if array.flags.c_contiguous else array.copy() for array in arrays)
    for view in views:
        view.flags.writeable = False
    return views


def _options(*, allocates: bool) -> dict[str, object]:
    """Only a loop that allocates has the array expressions that Numba rewrites."""
    always = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return {**always, "_nrt": allocates, "no_rewrites": not allocates}


def _kernel(function: Callable[..., Any], *, allocates: bool) -> Any:
    options = _options(allocates=allocates)
    if INTERPRETED:
        return np.errstate(all="ignore")(function)  # Machine code overflows silently too.
    try:
        kernel = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # There is no writable folder for the cache.
        kernel = numba.njit(**options)(function)
    cache, load_or_compile = kernel._cache, kernel.compile
    # ``load_overload`` first sets up the whole compiler, which only a loop that allocates needs.
    load = cache.load_overload
    if not allocates:
        load = getattr(cache, "_load_overload", load)

    def load_or_tell(*arguments: object) -> object:
        if (found := load(*arguments)) is None:
            _tell_of_compiling()
        return found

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
        cache.disable()  # It cannot be read or written, and only saves time.
        return load_or_compile(signature)

    cache.load_overload, kernel.compile = load_or_tell, despite_the_cache
    return kernel


@functools.cache
def _tell_of_compiling() -> None:
    """As ``runtime.advise`` does, which lies in a higher layer."""
    logging.getLogger("posetra.advice").info(
        "Compiling the inner loops for this machine. That takes a few seconds, once."
    )
