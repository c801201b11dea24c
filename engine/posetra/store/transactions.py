"""Transactions as stored tables, and back."""

import os
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from posetra import database
from posetra.runtime import resources
from posetra.store.shelf import Entry, Packed
from posetra.tables.baskets import Baskets, itemset_schema
from posetra.tables.columns import free_names
from posetra.tables.origin import Origin
from posetra.tables.transactions import Transactions


def pack_transactions(data: Transactions) -> Packed:
    """Items are numbered by name, and each distinct basket is stored once with its count."""
    new_ids, extra = data.renumbering(data.by_name), len(data.attributes)
    names = ["items", *free_names(data.attributes, ("items", "count")), "count"]

    def renumbered(baskets: Baskets) -> Baskets:
        renamed = baskets.renamed(new_ids)
        return renamed if data.sequences else renamed.as_sets()

    def itemsets() -> Iterator[pa.Table]:
        with database.connect({"itemsets": data.reader(renumbered, extra)}) as connection:
            rows = database.named(connection, "distinct_itemsets")
            for batch in rows.to_arrow_reader(resources().batch_values // 10):
                yield pa.table(batch).cast(itemset_schema(extra)).rename_columns(names)

    items = data.items.take(data.by_name)
    items = items.set_column(0, "id", pa.array(np.arange(items.num_rows, dtype=np.int32)))
    details = {key: getattr(data, key) for key in ("total", "attributes", "target", "sequences")}
    return details, {"items": [items], "itemsets": itemsets()}


def unpack_transactions(entry: Entry, origin: Origin) -> Transactions:
    """The baskets stay on disk. Their file is kept open, so --replace cannot take it away."""
    details, file = entry.record["details"], pa.OSFile(os.fsencode(entry.path("itemsets")))

    def stream() -> Iterator[pa.RecordBatch]:
        parquet = pq.ParquetFile(file, pre_buffer=False)
        batches: Iterator[pa.RecordBatch] = parquet.iter_batches(resources().batch_values // 10)
        return batches

    data = Transactions(entry.read("items"), details["total"], stream, origin=origin)
    attributes = tuple(details["attributes"])
    return replace(
        data, attributes=attributes, target=details["target"], sequences=details["sequences"]
    )
