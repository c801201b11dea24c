"""Looking at a table's rows ahead of reading them.

A table is a chain of readers, such as files, their concatenation and ``--na-values``. While rows
are only peeked at, none of them counts cells, adds notices or uses up a stream.
"""

from collections.abc import Iterator
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_peeking = ContextVar("peeking", default=False)


def is_peeking() -> bool:
    """Whether the batch that is being made is for a peek."""
    return _peeking.get()


def peeked(batches: Iterator[T]) -> Iterator[T]:
    """The same batches, each made while ``is_peeking``."""
    while True:
        token = _peeking.set(True)
        try:
            batch = next(batches, None)
        finally:
            _peeking.reset(token)
        if batch is None:
            return
        yield batch
