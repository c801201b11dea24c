"""Readable names for the items, from a column of the order lines themselves."""

import threading
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.numerics.arrays import Ids
from posetra.readers.scan import values
from posetra.tables.columns import whole
from posetra.tables.transactions import Transactions

_MOST_WAITING = 16


def phrases(columns: pa.Table) -> pa.Array:
    """Each row's filled cells, joined by spaces. Null where there are none."""
    joined, *more = map(values.texts, columns.columns)
    for words in more:
        joined = pc.coalesce(pc.binary_join_element_wise(joined, words, " "), joined, words)
    return joined


class NameTally:
    """Counts how often each item has each name. Any thread may add to it."""

    def __init__(self) -> None:
        self.counts: list[pa.Table] = []
        self._lock = threading.Lock()

    def add(self, items: Ids, columns: pa.Table) -> None:
        """Count some lines. An item's name is the ``phrases`` of these columns."""
        codes, names = values.encode(phrases(columns) if columns.num_columns > 1 else columns[0])
        pairs, times = np.unique(items.astype(np.int64) << 32 | codes, return_counts=True)
        found = pa.table(
            {"id": pairs >> 32, "label": names.take(pairs & 0xFFFFFFFF), "times": times}
        )
        with self._lock:
            self.counts.append(found)
            if len(self.counts) > _MOST_WAITING:
                summed = pa.concat_tables(self.counts).group_by(["id", "label"])
                summed = summed.aggregate([("times", "sum")]).select(["id", "label", "times_sum"])
                self.counts = [summed.rename_columns(found.column_names)]

    def labelled(self, data: Transactions) -> Transactions:
        """The log with ``label`` among the columns of its items: each one's commonest name."""
        tables = {
            "items": data.items.select(["id", "name"]),
            "names": pa.concat_tables(self.counts),
        }
        labels = whole(database.run("orders/item_names", tables)["label"])
        return replace(data, items=data.items.append_column("label", labels))
