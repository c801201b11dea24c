"""A pass over a log whose results are not plain arrays, here or on Spark's executors."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa

from posetra.runtime import parallel, progress
from posetra.tables.baskets import Baskets, regrouped
from posetra.tables.spark import SparkTransactions, gather
from posetra.tables.transactions import Transactions


def sparse_tally(data: Transactions, kernel: Callable[[Baskets], Any], description: str) -> Any:
    """``Transactions.tally`` for a kernel that returns SciPy's sparse arrays."""
    if isinstance(data, SparkTransactions):

        def partial_sum(batches: Iterator[pa.RecordBatch]) -> bytes:
            return pickle.dumps(_sum(map(kernel, regrouped(batches))))

        return _sum(map(pickle.loads, gather(data.frame, partial_sum)))

    def counted() -> Iterator[Any]:
        with progress(description, data.total) as advance:
            for counts, done in parallel(lambda b: (kernel(b), b.counts.sum()), data.batches()):
                advance(int(done))
                yield counts

    return _sum(counted())


def _sum(parts: Iterable[Any]) -> Any:
    """Add parts of like size first, so that a large sum is not copied for each small part."""
    waiting: list[Any] = []
    for part in parts:
        if part is None:
            continue
        while waiting and waiting[-1].nnz <= 2 * part.nnz:
            part = part + waiting.pop()
        waiting.append(part)
    return sum(reversed(waiting[:-1]), waiting[-1]) if waiting else None
