"""Keeping BLAS to one thread while Posetra's own threads share the work."""

import functools
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


class _SharedLimit:
    """The limit belongs to the whole process, so the first job sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock, self._jobs, self._undo = threading.Lock(), 0, ExitStack()

    @functools.cached_property
    def _controller(self) -> Any:
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._jobs:
                self._undo.enter_context(self._controller.limit(limits=1, user_api="blas"))
            self._jobs += 1
        try:
            yield
        finally:
            with self._lock:
                self._jobs -= 1
                if not self._jobs:
                    self._undo.close()


single_blas = _SharedLimit()
"""``with single_blas():`` runs a block with BLAS at one thread. Blocks may overlap in threads."""
