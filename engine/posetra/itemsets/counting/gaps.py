"""The gaps of a table. A row with a gap neither holds nor lacks the items of that column."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.itemsets.counting.passes import recounted, rewritten
from posetra.numerics.arrays import Counts, Ids, Mask, count_by, owners
from posetra.tables.baskets import Baskets
from posetra.tables.columns import ragged, to_numpy, whole
from posetra.tables.transactions import GAP_SEPARATOR, GAPS, Transactions


@dataclass(frozen=True)
class Gaps:
    """Which rows have which columns.

    A row has a column of categories if it holds one of its values. A one-hot table lists each row's
    gaps in the attribute ``GAPS``.

    To count a table over the rows that have its columns, ``marked`` adds a *marker* to each row for
    each column that it has. A marker is an item whose id follows those of the log.
    """

    column: Ids
    """For each item, its number among the columns that have gaps, or -1."""
    attribute: int | None = None
    """The position of ``GAPS``, in a one-hot table."""
    names: pa.Array | None = None
    """The items' names, by which that attribute lists them."""

    @classmethod
    def of(cls, data: Transactions) -> Self | None:
        """None for a log without gaps. In a column with one value, an empty cell is its absence."""
        if GAPS in data.attributes:
            attribute, names = data.attributes.index(GAPS), whole(data.items["name"])
            has_gaps = data.tally(partial(_gap_counts, attribute, names)) > 0
            gaps = cls(np.where(has_gaps, has_gaps.cumsum() - 1, -1), attribute, names)
        elif data.items["source"].null_count == data.items.num_rows:
            return None
        else:
            source = whole(data.items["source"]).dictionary_encode(null_encoding="encode").indices
            source = to_numpy(source)
            has_gaps = count_by(source, data.item_counts, 0) < data.total
            has_gaps &= np.bincount(source) > 1
            gaps = cls(np.where(has_gaps, has_gaps.cumsum() - 1, -1)[source])
        return gaps if gaps.columns else None

    @property
    def columns(self) -> int:
        """The number of columns that have gaps."""
        return int(self.column.max()) + 1

    @property
    def marked_items(self) -> int:
        """The number of items and markers."""
        return len(self.column) + self.columns + limits.ITEMSET_SIZE

    def known(self, baskets: Baskets) -> Mask:
        """(baskets, columns + 1): which columns each row has. The last is true, for column -1."""
        if not self.columns:
            return np.ones((len(baskets), 1), dtype=bool)
        is_listed = self.attribute is not None
        known = np.full((len(baskets), self.columns + 1), is_listed)
        if self.attribute is None:
            rows, items = owners(baskets.sizes), baskets.items
        else:
            rows, items = _listed(self.attribute, self.names, baskets)
        known[rows, self.column[items]] = not is_listed
        known[:, -1] = True
        return known

    def markers(self, members: Ids) -> Ids:
        """For each member of each itemset, the marker of its column.

        A column without gaps gets a marker that every row has: another one for each position, as
        the items of an itemset must differ.
        """
        always = self.columns + np.arange(members.shape[1])
        return len(self.column) + np.where(self.column[members] < 0, always, self.column[members])

    def marked(self, baskets: Baskets) -> Baskets:
        """The baskets with their markers."""
        held = np.pad(self.known(baskets), ((0, 0), (0, limits.ITEMSET_SIZE - 1)), "edge")
        rows, markers = np.nonzero(held)
        rows = np.concatenate([owners(baskets.sizes), rows])
        items = np.concatenate([baskets.items, len(self.column) + markers])
        return Baskets.from_lines(rows, items, baskets.counts)

    def marked_log(self, data: Transactions) -> Transactions:
        """A copy of the log with its markers, for counting."""
        log = rewritten(data, self.marked, attributes=())
        items = pa.table({"count": np.zeros(self.marked_items, dtype=np.int64)})
        return recounted(replace(log, items=items))

    def rows_with(self, data: Transactions, items: Ids) -> Transactions:
        """The log of the rows that have the columns of all these items."""
        change = partial(_rows_with, self, self.column[items])
        return recounted(rewritten(data, change, data.attributes))


def _rows_with(gaps: Gaps, columns: Ids, baskets: Baskets) -> Baskets:
    return baskets.take(np.flatnonzero(gaps.known(baskets)[:, columns].all(1)))


def _listed(attribute: int, names: pa.Array, baskets: Baskets) -> tuple[Ids, Ids]:
    """Each gap's row and item."""
    offsets, listed = ragged(pc.split_pattern(baskets.attributes[attribute], GAP_SEPARATOR))
    items = to_numpy(pc.index_in(listed, names).fill_null(-1))
    return owners(np.diff(offsets))[items >= 0], items[items >= 0]


def _gap_counts(attribute: int, names: pa.Array, baskets: Baskets) -> Counts:
    return np.bincount(_listed(attribute, names, baskets)[1], minlength=len(names))
