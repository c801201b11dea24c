"""Transactions as stored tables, and back."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from posetra import database
from posetra.runtime import resources
from posetra.store import orders
from posetra.store.entry import Entry, Packed
from posetra.tables.baskets import Baskets, itemset_schema
from posetra.tables.columns import free_names, whole
from posetra.tables.origin import Origin
from posetra.tables.roles import Roles
from posetra.tables.transactions import Transactions


def itemset_columns(attributes: tuple[str, ...]) -> list[str]:
    """The columns of the table ``itemsets``."""
    return ["items", *free_names(attributes, ("items", "count")), "count"]


def pack_transactions(data: Transactions) -> Packed:
    """Items are numbered by name. Order lines keep their orders, and other logs their itemsets."""
    items = data.items.take(data.by_name)
    items = items.set_column(0, "id", pa.array(np.arange(items.num_rows, dtype=np.int32)))
    details = {field: getattr(data, field) for field in ("total", "attributes", "sequences")}
    details |= {"roles": asdict(data.roles), "customer": orders.customer_column(data.roles)}
    details |= {"target": data.target, "value": data.value}
    if not data.has_orders:
        return details, {"items": [items], "itemsets": _itemsets(data)}
    details["id_ranges"] = [orders.id_range(data)]
    return details, {
        "items": [items],
        "orders": orders.order_rows(data),
        "lines": orders.line_rows(data),
    }


def _itemsets(data: Transactions) -> Iterator[pa.Table]:
    """Each distinct basket once, with its count."""
    new_ids, extra = data.renumbering(data.by_name), len(data.attributes)

    def renumbered(baskets: Baskets) -> Baskets:
        renamed = baskets.renamed(new_ids)
        return renamed if data.sequences else renamed.as_sets()

    with database.connect({"itemsets": data.reader(renumbered, extra)}) as connection:
        rows = database.named(connection, "orders/distinct_itemsets")
        for batch in rows.to_arrow_reader(resources().batch_values // 10):
            table = pa.table(batch).cast(itemset_schema(extra))
            yield table.rename_columns(itemset_columns(data.attributes))


def unpack_transactions(entry: Entry, origin: Origin) -> Transactions:
    """The baskets stay on disk. They can still be read after their name is replaced."""
    details, items = entry.record["details"], entry.read("items")
    stored = None
    if "orders" in entry.record["tables"]:
        stored = orders.StoredOrders(entry, whole(items["name"]))
    return Transactions(
        items,
        details["total"],
        stream=stored.baskets if stored else _itemset_stream(entry),
        order_stream=stored.orders if stored else None,
        from_lines=stored is not None,
        attributes=tuple(details["attributes"]),
        roles=stored_roles(details),
        sequences=details["sequences"],
        origin=origin,
    )


def stored_roles(details: Mapping[str, Any]) -> Roles:
    """A stored log's roles. Logs from before roles were stored name only some of their columns."""
    if "roles" in details:
        return Roles.from_record(details["roles"])
    customer, target, item = map(details.get, ("customer", "target", "item_column"))
    keep = tuple(name for name in details["attributes"] if name not in (customer, target))
    roles = Roles(
        items=(item,) if item else (),
        customer=customer,
        target=target,
        value=details.get("value"),
        keep=keep,
    )
    likely = details.get("likely_customer") or ""
    return roles.guessing("customer", likely, "named as a customer") if likely in keep else roles


class BasketStream:
    """A stored log's baskets as an Arrow stream that starts afresh for each query that scans it."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._schema = itemset_schema(len(entry.record["details"]["attributes"]))

    def __arrow_c_schema__(self) -> object:
        return self._schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        reader = pa.RecordBatchReader.from_batches(self._schema, self._batches())
        return reader.__arrow_c_stream__(requested_schema)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        yield from orders.StoredOrders(
            self._entry, whole(self._entry.read("items")["name"])
        ).baskets()


def _itemset_stream(entry: Entry) -> Callable[[], Iterator[pa.RecordBatch]]:
    file = pa.OSFile(os.fsencode(entry.path("itemsets")))
    return lambda: pq.ParquetFile(file, pre_buffer=False).iter_batches(
        resources().batch_values // 10
    )
