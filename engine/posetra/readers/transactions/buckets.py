"""Cutting a stream of order lines into tables that each hold whole orders and fit in memory.

Lines are dealt into buckets by a hash of their order's id, and a bucket that is still too large is
dealt again. The time is linear in the lines. DuckDB's partitioned COPY does the same job in four
times the time, and leaves files behind when it is killed.
"""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.numerics.arrays import Offsets, offsets_of
from posetra.runtime import parallel, progress, resources
from posetra.tables.columns import to_numpy
from posetra.tables.spool import Spool

_MOST_BUCKETS = 256
_MOST_DEALS = 3
"""A bucket that is too large after this many deals is one huge order, which no deal can split."""


def memory_to_group(lines: pa.RecordBatch) -> int:
    """A generous estimate of the bytes that grouping these lines takes."""
    size: int = 8 * lines.nbytes + 150 * len(lines)
    return size


def take_while_fitting(batches: Iterator[pa.RecordBatch]) -> tuple[list[pa.RecordBatch], bool]:
    """The first batches, and whether they are all there is and can be grouped at once."""
    head, room = [], resources().working_bytes
    for batch in batches:
        head.append(batch)
        room -= memory_to_group(batch)
        if room < 0:
            return head, False
    return head, True


def whole_orders(head: list[pa.RecordBatch], rest: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    """The lines again, with each order in one table. ``head`` is emptied, to free its memory."""
    drained = (head.pop(0) for _ in range(len(head)))
    dealt = _Buckets(itertools.chain(drained, rest), _MOST_BUCKETS, deals=1)
    with progress("Grouping the orders", dealt.lines) as advance:
        for table in dealt.tables():
            yield table
            advance(table.num_rows)


class _Buckets:
    """Dealt lines. ``count`` is a power of two. An order's lines keep their order."""

    def __init__(self, batches: Iterable[pa.RecordBatch], count: int, deals: int) -> None:
        self._count, self._deals = count, deals
        # The first deal takes a log that does not fit in memory, so none of it is kept there.
        self._spool = Spool(room=0 if deals == 1 else None)
        self._needs = np.zeros(count)
        self.lines = 0
        for batch, starts in parallel(self._sorted, filter(len, batches)):
            for start, stop in itertools.pairwise(starts.tolist()):
                self._spool.append(batch.slice(start, stop - start))
            self._needs += np.diff(starts) * (memory_to_group(batch) / len(batch))
            self.lines += len(batch)

    def _sorted(self, batch: pa.RecordBatch) -> tuple[pa.RecordBatch, Offsets]:
        keys = {"lines": pa.table({"key": batch["key"]})}
        found = database.run("orders/buckets", keys, mask=self._count - 1, shift=8 * self._deals)
        bucket = to_numpy(found["bucket"])
        starts = offsets_of(np.bincount(bucket, minlength=self._count))
        return batch.take(np.argsort(bucket, kind="stable")), starts

    def _pieces(self, bucket: int) -> Iterator[pa.RecordBatch]:
        return (self._spool[at] for at in range(bucket, len(self._spool), self._count))

    def tables(self) -> Iterator[pa.Table]:
        """Small buckets are joined, and large ones are dealt again."""
        now = resources()
        room = min(now.working_bytes // now.threads // 2, 256 * 10**6)
        waiting: list[pa.RecordBatch] = []
        held = 0.0
        for bucket in np.flatnonzero(self._needs).tolist():
            need = self._needs[bucket]
            if need > room and self._deals < _MOST_DEALS:
                count = min(1 << int(1.5 * need / room).bit_length(), _MOST_BUCKETS)
                batches = _joined(self._pieces(bucket), now.batch_values // 2)
                yield from _Buckets(batches, count, self._deals + 1).tables()
                continue
            waiting.append(pa.concat_batches(list(self._pieces(bucket))))
            held += need
            if held >= room / 4:
                yield pa.Table.from_batches(waiting)
                waiting, held = [], 0.0
        if waiting:
            yield pa.Table.from_batches(waiting)


def _joined(pieces: Iterable[pa.RecordBatch], rows: int) -> Iterator[pa.RecordBatch]:
    waiting, held = [], 0
    for piece in pieces:
        waiting.append(piece)
        held += len(piece)
        if held >= rows:
            yield pa.concat_batches(waiting)
            waiting, held = [], 0
    if waiting:
        yield pa.concat_batches(waiting)
