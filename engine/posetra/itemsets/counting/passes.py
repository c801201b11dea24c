"""Passes over a log that do more than add up arrays, here or on Spark's executors."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.numerics.arrays import Counts, count_by
from posetra.runtime import parallel, progress
from posetra.tables.baskets import Baskets, itemset_schema, regrouped
from posetra.tables.spark import (
    SparkTransactions,
    gather,
    map_partitions,
    messages,
    packed,
    unpacked,
)
from posetra.tables.spool import Spool
from posetra.tables.transactions import Transactions


def rewritten(
    data: Transactions, change: Callable[[Baskets], Baskets], attributes: tuple[str, ...]
) -> Transactions:
    """A copy of a log with each batch changed, after which it has these attributes."""
    log = replace(data, attributes=attributes, order_stream=None)
    if isinstance(data, SparkTransactions):
        frame = map_partitions(
            data.frame,
            lambda batches: (change(baskets).to_arrow() for baskets in regrouped(batches)),
            itemset_schema(len(attributes)),
        )
        return SparkTransactions.of(log, frame)
    spool = Spool()
    with progress("Arranging the baskets", data.total) as advance:
        for baskets, done in parallel(lambda b: (change(b), b.counts.sum()), data.batches()):
            if len(baskets):
                spool.append(baskets.to_arrow())
            advance(int(done))
    return replace(log, stream=spool.__iter__)


def recounted(data: Transactions) -> Transactions:
    """A log that has lost some baskets, with the total and the items' counts of those it has."""
    length = data.items.num_rows
    counts = np.zeros(length + 1, dtype=np.int64) + data.tally(partial(_item_counts, length))
    items = data.items.set_column(data.items.column_names.index("count"), "count", [counts[:-1]])
    return replace(data, items=items, total=int(counts[-1]))


def _item_counts(items: int, baskets: Baskets) -> Counts:
    """Each item's count, and last the number of baskets."""
    by_item = count_by(baskets.items, np.repeat(baskets.counts, baskets.sizes), items)
    return np.append(by_item, baskets.counts.sum())


def totals_by(
    data: Transactions,
    columns: Callable[[Baskets], Sequence[pa.Array]],
    types: Mapping[str, pa.DataType],
) -> pa.RecordBatchReader:
    """A stream of some columns that describe baskets, and ``count``, for DuckDB to add up.

    Spark adds them up first, so that only the totals reach the driver.
    """
    schema = pa.schema([*types.items(), ("count", pa.int64())])

    def described(baskets: Baskets) -> pa.RecordBatch:
        return pa.record_batch([*columns(baskets), pa.array(baskets.counts)], schema=schema)

    if not isinstance(data, SparkTransactions):
        return pa.RecordBatchReader.from_batches(schema, parallel(described, data.batches()))
    frame = map_partitions(data.frame, lambda batches: map(described, regrouped(batches)), schema)
    totals = frame.groupBy(*types).sum("count").toDF(*schema.names)
    parts = messages(totals, partial(map, packed)).toLocalIterator()
    batches = (batch for (part,) in parts for batch in unpacked(part).cast(schema).to_batches())
    return pa.RecordBatchReader.from_batches(schema, batches)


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
