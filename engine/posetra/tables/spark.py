"""A log whose baskets stay on Spark's executors. The batch kernels run there unchanged."""

import io
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, Self

import numpy as np
import pyarrow as pa

from posetra.numerics.arrays import Array
from posetra.runtime import using
from posetra.tables.baskets import Baskets, itemset_schema, regrouped
from posetra.tables.transactions import Kernel, Transactions, attribute_key


def map_partitions(
    frame: Any,
    function: Callable[[Iterator[pa.RecordBatch]], Iterable[pa.RecordBatch]],
    schema: pa.Schema,
) -> Any:
    """Spark's ``mapInArrow``, with one thread for each task."""
    from pyspark.sql.pandas.types import from_arrow_schema

    def task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        with using(threads=1):
            yield from function(batches)

    return frame.mapInArrow(task, from_arrow_schema(schema))


def parallelism(session: Any) -> int:
    """How many tasks can run at once. Spark Connect does not say, so there it is a setting."""
    if type(session).__module__.startswith("pyspark.sql.connect"):
        return max(int(session.conf.get("spark.sql.shuffle.partitions")) // 8, 1)
    return int(session.sparkContext.defaultParallelism)


def gather(frame: Any, function: Callable[[Iterator[pa.RecordBatch]], bytes]) -> list[bytes]:
    """One message from each partition."""
    return [bytes(row[0]) for row in messages(frame, lambda b: [function(b)]).collect()]


class Kept:
    """A DataFrame that Spark computes once, and forgets when this object is gone."""

    def __init__(self, frame: Any) -> None:
        from pyspark.sql.functions import lit

        # Spark would serve any equal plan from its cache, even after the files have changed.
        token = lit(uuid.uuid4().hex)
        self.frame = frame.where(token == token).persist()
        weakref.finalize(self, _unpersist, self.frame).atexit = False


def _unpersist(frame: Any) -> None:
    with suppress(Exception):  # The session may have stopped, and Py4J's errors share no base.
        frame.unpersist()


def packed(table: pa.Table | pa.RecordBatch) -> bytes:
    """Rows as one value, which Spark moves far faster than it does the rows."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    return bytes(sink.getvalue())


def unpacked(message: bytes) -> pa.Table:
    """The inverse of ``packed``."""
    return pa.ipc.open_stream(message).read_all()


def messages(frame: Any, function: Callable[[Iterator[pa.RecordBatch]], Iterable[bytes]]) -> Any:
    """A DataFrame of the messages that a function makes of each partition."""
    schema = pa.schema([("message", pa.binary())])

    def task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (pa.record_batch([[message]], schema) for message in function(batches))

    return map_partitions(frame, task, schema)


@dataclass(frozen=True, eq=False, repr=False)
class SparkTransactions(Transactions):
    """``frame`` is a cached DataFrame in the form of ``itemset_schema``."""

    frame: Any = None
    kept: Kept | None = None

    @classmethod
    def of(cls, data: Transactions, frame: Any, **changes: Any) -> Self:
        """The vocabulary and origin of ``data``, with the baskets of ``frame``."""
        schema, kept = itemset_schema(len(data.attributes)), Kept(frame)

        def stream() -> Iterator[pa.RecordBatch]:
            """For ``contrast`` and the store, which need the baskets themselves."""
            for (message,) in messages(kept.frame, partial(map, packed)).toLocalIterator():
                yield from unpacked(message).cast(schema).to_batches()

        own = {field.name: getattr(data, field.name) for field in fields(Transactions)}
        own.update(changes, stream=stream, in_row_order=False, frame=kept.frame, kept=kept)
        return cls(**own)

    def _changed(self, change: Callable[[Baskets], Baskets], attributes: int) -> Any:
        return map_partitions(
            self.frame,
            lambda batches: (change(baskets).to_arrow() for baskets in regrouped(batches)),
            itemset_schema(attributes),
        )

    def as_sets(self) -> Self:
        if not self.sequences:
            return self
        return self.of(self, self._changed(Baskets.as_sets, len(self.attributes)), sequences=False)

    def tally(self, kernel: Kernel, description: str = "Counting") -> Array:
        def partial_sum(batches: Iterator[pa.RecordBatch]) -> bytes:
            message = io.BytesIO()
            # One batch's counts may have 32 bits, which their sum can outgrow.
            np.save(message, sum(map(kernel, regrouped(batches)), np.zeros((), np.int64)))
            return message.getvalue()

        return np.asarray(
            sum(np.load(io.BytesIO(part)) for part in gather(self.frame, partial_sum))
        )

    def levels(self, attributes: Sequence[int]) -> pa.Array:
        found = self.frame.select(*(f"attribute_{at}" for at in attributes)).distinct().collect()
        return attribute_key([pa.array(c, pa.string()) for c in zip(*found, strict=True)]).sort()

    def _some_values(self, attribute: int) -> pa.Array:
        from pyspark.sql import functions as sql

        name = f"attribute_{attribute}"
        found = self.frame.select(name).dropna().distinct().orderBy(sql.xxhash64(name)).limit(2000)
        return pa.array([row[0] for row in found.collect()], pa.string())

    def distinct(self, change: Callable[[Baskets], Baskets], min_count: int, most: int) -> Baskets:
        from pyspark.sql import functions as sql

        counted = self._changed(change, 0).groupBy("items").agg(sql.sum("count").alias("count"))
        common = counted.where(sql.col("count") >= min_count).orderBy(sql.desc("count"))
        return Baskets.from_arrow(common.limit(most).toArrow().cast(itemset_schema(0)))
