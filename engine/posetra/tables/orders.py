"""One batch of orders: baskets that still have their ids, and what their lines are worth."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa

from posetra.numerics.arrays import Floats, Ids, count_by, owners, run_starts, spans
from posetra.runtime import resources
from posetra.tables.baskets import Baskets, itemset_schema
from posetra.tables.columns import floats

LINE_SCHEMA = pa.schema([("order_id", pa.string()), ("item", pa.int32()), ("value", pa.float64())])


def order_schema(attributes: int) -> pa.Schema:
    """The Arrow form of orders: that of baskets, between the id and the total value."""
    return pa.schema(
        [("order_id", pa.string()), *itemset_schema(attributes), ("value", pa.float64())]
    )


@dataclass(frozen=True)
class Orders:
    """Order ``ids[i]`` is basket i. Its lines are its items: repeated lines are merged."""

    ids: pa.Array
    """Integers or text."""
    baskets: Baskets
    values: Floats | None = None
    """What each entry of ``baskets.items`` is worth. NaN where the source does not say."""

    def __len__(self) -> int:
        return len(self.baskets)

    def take(self, rows: Ids) -> Self:
        """These orders, in this order."""
        taken = type(self)(self.ids.take(rows), self.baskets.take(rows))
        if self.values is None:
            return taken
        lines = spans(self.baskets.offsets[rows], taken.baskets.sizes)
        return replace(taken, values=self.values[lines])

    def in_batches(self) -> Iterator[Self]:
        """The same orders, in batches of the size that the job's memory allows."""
        offsets, size = self.baskets.offsets, resources().batch_values
        if offsets[-1] <= size:
            yield self
            return
        starts = np.flatnonzero(run_starts(offsets[:-1] // size)).tolist()
        baskets = self.baskets.to_arrow()
        for start, stop in itertools.pairwise([*starts, len(self)]):
            values = None if self.values is None else self.values[offsets[start] : offsets[stop]]
            yield type(self)(self.ids[start:stop], Baskets.from_arrow(baskets[start:stop]), values)

    def with_id_attribute(self) -> Self:
        """The same orders, whose baskets have the id as a last attribute."""
        attributes = (*self.baskets.attributes, self.ids.cast(pa.string()))
        return replace(self, baskets=replace(self.baskets, attributes=attributes))

    def totals(self) -> pa.Array:
        """What each order is worth. Null if none of its lines has a value."""
        if self.values is None:
            return pa.nulls(len(self), pa.float64())
        return floats(known_sums(owners(self.baskets.sizes), self.values, len(self)))

    def to_arrow(self) -> pa.RecordBatch:
        """The form of ``order_schema``."""
        columns = [self.ids.cast(pa.string()), *self.baskets.to_arrow().columns, self.totals()]
        return pa.record_batch(columns, schema=order_schema(len(self.baskets.attributes)))

    def lines(self) -> pa.RecordBatch:
        """The form of ``LINE_SCHEMA``."""
        items = self.baskets.items
        ids = self.ids.cast(pa.string()).take(owners(self.baskets.sizes))
        values = pa.nulls(len(items), pa.float64()) if self.values is None else floats(self.values)
        return pa.record_batch([ids, pa.array(items), values], schema=LINE_SCHEMA)


def known_sums(groups: Ids, values: Floats, length: int) -> Floats:
    """The sum of each group's known values, and NaN for a group that has none.

    A sum of several terms is rounded to 12 digits, so that their order does not show in it, and
    0.1 + 0.2 is 0.3.
    """
    known = ~np.isnan(values)
    values = np.where(known, values, 0.0)
    terms, sums = count_by(groups, known, length), np.bincount(groups, values, length)
    magnitude = np.bincount(groups, np.abs(values), length).clip(1e-9, 1e12)
    scale = 10.0 ** (12 - np.ceil(np.log10(magnitude)))
    rounded = np.round(sums * scale) / scale
    result: Floats = np.select([terms > 1, terms == 1], [rounded, sums], np.nan)
    return result
