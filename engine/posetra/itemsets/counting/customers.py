"""The baskets of returning customers, in batches that never split a customer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.numerics.arrays import Array, Ids, count_by
from posetra.runtime import progress, release_memory, resources
from posetra.tables.baskets import Baskets, itemset_schema, join
from posetra.tables.columns import to_numpy
from posetra.tables.spark import SparkTransactions, gather, map_partitions, parallelism
from posetra.tables.spool import Spool
from posetra.tables.transactions import Kernel, Transactions

_ROWS_AT_ONCE = 1 << 14


def returning_customers(data: Transactions, attributes: Sequence[int]) -> Transactions:
    """The baskets of the customers who have two or more, with only these attributes.

    The first attribute is the customer. Each batch that ``tally`` gives its kernel holds whole
    customers, one after another. The vocabulary and its counts stay those of the whole log.
    """
    names = tuple(data.attributes[at] for at in attributes)
    if isinstance(data, SparkTransactions):
        return _on_spark(data, attributes, names)

    def narrowed(baskets: Baskets) -> Baskets:
        return replace(baskets, attributes=tuple(baskets.attributes[at] for at in attributes))

    spool, total, values = Spool(), 0, int(data.item_counts.sum()) + data.total
    with (
        progress("Sorting the baskets by customer", data.total) as advance,
        database.connect({"itemsets": data.reader(narrowed, len(names))}) as connection,
    ):
        ordered = database.named(connection, "counting/by_customer").to_arrow_reader(_ROWS_AT_ONCE)
        for baskets in _whole_customers(ordered, values // resources().threads):
            spool.append(baskets.to_arrow())
            total += (done := int(baskets.counts.sum()))
            advance(done)
    release_memory()
    return Transactions(items=data.items, total=total, stream=spool.__iter__, attributes=names)


def customer_numbers(baskets: Baskets) -> Ids:
    """0, 1, … for the customers of a batch in which each one's baskets lie side by side."""
    customer = baskets.attributes[0]
    numbers = np.zeros(len(baskets), dtype=np.int32)
    numbers[1:] = np.cumsum(to_numpy(pc.not_equal(customer[1:], customer[:-1])))
    return numbers


def _whole_customers(ordered: Iterable[pa.RecordBatch], enough: int = 2**62) -> Iterator[Baskets]:
    """Cut a sorted stream between customers, and drop those with one basket.

    A batch has about ``enough`` values, or as many as memory allows if that is fewer.
    """
    wanted = min(resources().batch_values, enough)
    waiting: list[Baskets] = []
    held = 0
    for batch in (Baskets.from_arrow(part) for part in ordered if part.num_rows):
        held += len(batch.items) + len(batch)
        numbers = customer_numbers(batch)
        if held >= wanted and numbers[-1] > 0:
            is_last = numbers == numbers[-1]
            yield from _returning(join([*waiting, batch.take(np.flatnonzero(~is_last))]))
            waiting, held = [batch.take(np.flatnonzero(is_last))], 0
        else:
            waiting.append(batch)
    if waiting:
        yield from _returning(join(waiting))


def _returning(baskets: Baskets) -> Iterator[Baskets]:
    numbers = customer_numbers(baskets)
    rows = np.flatnonzero(count_by(numbers, baskets.counts, 0)[numbers] > 1)
    if len(rows):
        yield baskets.take(rows)


@dataclass(frozen=True, eq=False, repr=False)
class _SparkCustomers(SparkTransactions):
    """Spark cuts its batches anywhere, so each pass cuts them again between customers."""

    def tally(self, kernel: Kernel, description: str = "Counting") -> Array:
        def partial_sum(batches: Iterator[pa.RecordBatch]) -> bytes:
            return np.asarray(sum(map(kernel, _whole_customers(batches))), np.float64).tobytes()

        return np.asarray(sum(np.frombuffer(part) for part in gather(self.frame, partial_sum)))


def _on_spark(
    data: SparkTransactions, attributes: Sequence[int], names: tuple[str, ...]
) -> Transactions:
    from pyspark.sql import functions as sql

    keys = [f"attribute_{place}" for place in range(len(attributes))]
    kept = (sql.col(f"attribute_{at}").alias(key) for at, key in zip(attributes, keys, strict=True))
    frame = data.frame.select("items", *kept, "count").where("attribute_0 <> '' AND count > 0")
    partitions = 2 * parallelism(data.frame.sparkSession)
    frame = frame.repartition(partitions, keys[0]).sortWithinPartitions(*keys, sql.size("items"))
    frame = map_partitions(
        frame,
        lambda batches: (baskets.to_arrow() for baskets in _whole_customers(batches)),
        itemset_schema(len(names)),
    )
    log = _SparkCustomers.of(replace(data, attributes=names), frame)
    return replace(log, total=log.frame.agg(sql.sum("count")).first()[0] or 0)
