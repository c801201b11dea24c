"""Keeping BLAS to one thread while Posetra's own threads share the work."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from posetra.process_wide import ProcessWide


@functools.cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@ProcessWide
@contextmanager
def single_blas() -> Iterator[None]:
    """Run a block with BLAS at one thread. Blocks may overlap in threads."""
    with _controller().limit(limits=1, user_api="blas"):
        yield
