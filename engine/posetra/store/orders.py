"""A log of order lines as the tables ``orders`` and ``lines``, and back.

Lines name their items, so that an append changes no stored line. Row group i of ``lines`` holds the
lines of row group i of ``orders``, in the same order, so that reading them back needs no join.
"""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from posetra.numerics.arrays import Ids, offsets_of, owners
from posetra.store.entry import Entry
from posetra.tables.baskets import Baskets
from posetra.tables.columns import free_names, to_numpy, whole
from posetra.tables.orders import Orders
from posetra.tables.roles import Roles
from posetra.tables.transactions import Transactions
from posetra.tables.vocabulary import Vocabulary

TABLES = ("orders", "lines")

_OWN_COLUMNS = ("order_id", "size", "count", "value")


def customer_column(roles: Roles) -> str | None:
    """The attribute that ``orders`` calls ``customer``. One that was kept by name keeps that."""
    return None if roles.is_guessed("customer") and roles.customer in roles.keep else roles.customer


def _kept_names(attributes: Iterable[str], customer: str | None) -> list[str]:
    """The kept columns' names in ``orders``."""
    taken = (*_OWN_COLUMNS, "customer") if customer else _OWN_COLUMNS
    attributes = list(attributes)
    free = iter(free_names((name for name in attributes if name != customer), taken))
    return ["customer" if name == customer else next(free) for name in attributes]


def respelled(pieces: Iterable[pa.Table], entry: Entry) -> Iterator[pa.Table]:
    """Pieces of the table ``orders``, with the kept columns spelled as the stored log has them."""
    details = entry.record["details"]
    kept = _kept_names(details["attributes"], details["customer"])
    return (piece.rename_columns([_OWN_COLUMNS[0], *kept, *_OWN_COLUMNS[1:]]) for piece in pieces)


def order_rows(data: Transactions) -> Iterator[pa.Table]:
    """The table ``orders``."""
    kept = _kept_names(data.attributes, customer_column(data.roles))
    for orders in data.order_batches():
        baskets = orders.baskets
        yield pa.table(
            {
                "order_id": orders.ids.cast(pa.string()),
                **dict(zip(kept, baskets.attributes, strict=True)),
                "size": baskets.sizes.astype(np.int32),
                "count": baskets.counts,
                "value": orders.totals(),
            }
        )


def line_rows(data: Transactions) -> Iterator[pa.Table]:
    """The table ``lines``. An order's lines are in the order of their names, or else as read."""
    names, ranks = whole(data.items["name"]), data.renumbering(data.by_name)
    for orders in data.order_batches():
        baskets, lines = orders.baskets, orders.lines()
        rows = owners(baskets.sizes)
        if not data.sequences:
            by_name = np.argsort(rows.astype(np.int64) << 32 | ranks[baskets.items], kind="stable")
            lines = lines.take(by_name)
        yield pa.table(
            {
                "order_id": lines["order_id"],
                "line": (np.arange(1, len(rows) + 1) - baskets.offsets[rows]).astype(np.int32),
                "item": names.take(lines["item"]),
                "value": lines["value"],
            }
        )


def id_range(data: Transactions) -> list[list[Any]]:
    """The first and the last order id, as [length, text], in which order serial numbers ascend."""
    ends = []
    for orders in data.order_batches():
        ids = orders.ids.cast(pa.string())
        lengths = pc.binary_length(ids)
        for end in (pc.min, pc.max):
            length = end(lengths)
            ends.append([length.as_py(), end(ids.filter(pc.equal(lengths, length))).as_py()])
    return [min(ends), max(ends)]


class StoredOrders:
    """The orders stay on disk. A later append or removal leaves their files until this is gone."""

    def __init__(self, entry: Entry, names: pa.Array) -> None:
        details = entry.record["details"]
        self._vocabulary = Vocabulary(names)
        self._kept_columns = len(details["attributes"])
        self._has_values = details["value"] is not None
        self._parts = list(zip(*(map(Path.absolute, entry.paths(t)) for t in TABLES), strict=True))
        entry.keep_for(self)

    def orders(self) -> Iterator[Orders]:
        """The orders, with their ids and values."""
        return self._read(whole_orders=True)

    def baskets(self) -> Iterator[pa.RecordBatch]:
        """Their baskets alone, which is less to read."""
        return (orders.baskets.to_arrow() for orders in self._read(whole_orders=False))

    def _read(self, whole_orders: bool) -> Iterator[Orders]:
        for paths in self._parts:
            order_path, line_path = map(os.fsencode, paths)
            with pa.OSFile(order_path) as order_file, pa.OSFile(line_path) as line_file:
                yield from self._read_part(order_file, line_file, whole_orders)

    def _read_part(
        self, order_file: pa.OSFile, line_file: pa.OSFile, whole_orders: bool
    ) -> Iterator[Orders]:
        orders = pq.ParquetFile(order_file, pre_buffer=False)
        lines = pq.ParquetFile(line_file, pre_buffer=False, read_dictionary=["item"])
        # The kept columns go by position, as the parts of a log may spell them differently.
        kept = orders.schema_arrow.names[1 : 1 + self._kept_columns]
        order_columns, line_columns = [*kept, "size", "count"], ["item"]
        if whole_orders:
            order_columns.append("order_id")
            if self._has_values:
                line_columns.append("value")
        for group in range(orders.num_row_groups):
            batch = self._batch(
                orders.read_row_group(group, use_threads=False, columns=order_columns),
                lines.read_row_group(group, use_threads=False, columns=line_columns),
            )
            yield from batch.in_batches()

    def _batch(self, orders: pa.Table, lines: pa.Table) -> Orders:
        baskets = Baskets(
            offsets=offsets_of(to_numpy(orders["size"])),
            items=self._item_ids(whole(lines["item"])),
            counts=to_numpy(orders["count"]),
            attributes=tuple(map(whole, orders.columns[: self._kept_columns])),
        )
        has_ids, has_values = "order_id" in orders.column_names, "value" in lines.column_names
        ids = whole(orders["order_id"]) if has_ids else pa.nulls(len(baskets))
        return Orders(ids, baskets, to_numpy(lines["value"]) if has_values else None)

    def _item_ids(self, items: pa.DictionaryArray) -> Ids:
        return self._vocabulary.find(items.dictionary).take(to_numpy(items.indices))
