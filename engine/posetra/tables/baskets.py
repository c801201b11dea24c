"""One batch of baskets: the unit that every counting kernel takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from posetra.numerics.arrays import (
    Array,
    Counts,
    Ids,
    Offsets,
    count_by,
    kept_offsets,
    offsets_of,
    owners,
    row_sums,
    run_starts,
    spans,
)
from posetra.runtime import resources
from posetra.tables.columns import lists, ragged, to_numpy, whole

_BLOCK = 256


def itemset_schema(attributes: int) -> pa.Schema:
    """The Arrow form of baskets. Attributes go by position, so that no user's name enters SQL."""
    extra = [(f"attribute_{i}", pa.string()) for i in range(attributes)]
    return pa.schema([("items", pa.list_(pa.int32())), *extra, ("count", pa.int64())])


@dataclass(frozen=True)
class Baskets:
    """Basket i holds ``items[offsets[i]:offsets[i + 1]]`` and occurs ``counts[i]`` times.

    Item ids ascend without repeats, except in sequences. The same basket may appear again, here or
    in another batch: counts add up.
    """

    offsets: Offsets
    items: Ids
    counts: Counts
    attributes: tuple[pa.Array, ...] = ()
    """Text columns, a value a basket."""

    @classmethod
    def from_arrow(cls, batch: pa.RecordBatch | pa.Table) -> Self:
        """Read the form of ``itemset_schema``."""
        items, *attributes, counts = batch.columns
        offsets, values = ragged(items)
        return cls(offsets, to_numpy(values), to_numpy(counts), tuple(map(whole, attributes)))

    @classmethod
    def from_lines(cls, rows: Ids, items: Ids, counts: Counts) -> Self:
        """Gather (row, item) pairs, in any order and with repeats, into ``len(counts)`` sets."""
        shift = int(items.max(initial=0)).bit_length()
        keys: Array = rows.astype(np.uint32 if (len(counts) + 1) << shift < 2**32 else np.int64)
        keys <<= shift
        keys |= items.astype(keys.dtype)
        if (rows[1:] >= rows[:-1]).all():
            # Only neighbours are out of order. Short blocks sort fast, and leave little to merge.
            keys[: len(keys) // _BLOCK * _BLOCK].reshape(-1, _BLOCK).sort()
            keys.sort(kind="stable")
        else:
            keys.sort()
        if not (first := run_starts(keys)).all():
            keys = keys[first]
        offsets = offsets_of(np.bincount(keys >> shift, minlength=len(counts)))
        return cls(offsets, (keys & ((1 << shift) - 1)).astype(np.int32), counts)

    def to_arrow(self) -> pa.RecordBatch:
        """The form of ``itemset_schema``."""
        columns = [lists(self.offsets, self.items), *self.attributes, pa.array(self.counts)]
        return pa.record_batch(columns, schema=itemset_schema(len(self.attributes)))

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def sizes(self) -> Counts:
        """The number of items in each basket."""
        return np.diff(self.offsets)

    def take(self, rows: Ids) -> Self:
        """These baskets, in this order."""
        sizes = self.sizes[rows]
        items = self.items.take(spans(self.offsets[rows], sizes))
        attributes = tuple(column.take(rows) for column in self.attributes)
        return type(self)(offsets_of(sizes), items, self.counts[rows], attributes)

    def renamed(self, new_ids: Ids) -> Self:
        """The same baskets with item i called ``new_ids[i]``, or dropped where that is negative.

        The items keep their order: see ``as_sets``.
        """
        items = new_ids.astype(np.int32).take(self.items)
        kept = items >= 0
        if kept.all():
            return replace(self, items=items)
        return replace(self, offsets=kept_offsets(kept, self.offsets), items=items.compress(kept))

    def as_sets(self) -> Self:
        """The same baskets, each sorted and without repeats."""
        sets = self.from_lines(owners(self.sizes), self.items, self.counts)
        return replace(sets, attributes=self.attributes)

    def grouped(self) -> tuple[Self, Ids]:
        """The distinct baskets, without attributes, and each basket's row among them."""
        buffers = [None, pa.py_buffer(self.offsets * 4), pa.py_buffer(self.items.astype(np.int32))]
        as_bytes = pa.Array.from_buffers(pa.large_binary(), len(self), buffers)
        group = to_numpy(as_bytes.dictionary_encode().indices)
        first = np.flatnonzero(run_starts(np.maximum.accumulate(group)))
        counts = count_by(group, self.counts, len(first))
        return replace(self.take(first), counts=counts, attributes=()), group

    def fingerprints(self) -> Array:
        """A 32-bit hash of each basket. Equal hashes prove nothing."""
        words = self.items.astype(np.uint32) + np.uint32(1)
        words *= np.uint32(0x9E3779B1)
        words ^= words >> np.uint32(15)
        words *= words | np.uint32(1)
        return row_sums(words, self.offsets)


def join(batches: Sequence[Baskets]) -> Baskets:
    """Several batches as one."""
    if len(batches) == 1:
        return batches[0]
    return Baskets.from_arrow(pa.Table.from_batches([batch.to_arrow() for batch in batches]))


def regrouped(stream: Iterable[pa.RecordBatch], values: int = 0) -> Iterator[Baskets]:
    """A stream's baskets, with small batches joined to about the size that memory allows.

    Large batches count faster, so a stream that is known to hold many ``values`` gets those.
    """
    now = resources()
    wanted = min(max(values // (4 * now.threads), now.batch_values // 4), now.batch_values * 3 // 4)
    held = 0
    waiting: list[Baskets] = []
    for batch in map(Baskets.from_arrow, stream):
        waiting.append(batch)
        if (held := held + len(batch.items) + len(batch)) >= wanted:
            yield join(waiting)
            waiting, held = [], 0
    if waiting:
        yield join(waiting)
