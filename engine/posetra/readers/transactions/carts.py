"""Reading carts as the log was read that a model has learned from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt, listing
from posetra.readers.scan import values
from posetra.readers.source import Source, open_source
from posetra.readers.transactions.read import read_transactions
from posetra.tables.baskets import Baskets, join
from posetra.tables.carts import NamedCarts
from posetra.tables.columns import to_numpy, whole
from posetra.tables.names import same_name
from posetra.tables.transactions import Transactions

Columns = Mapping[str, Sequence[str]]
"""The log's columns of ``id``, ``item``, ``customer`` and ``quantity``."""


def read_carts(source: Any, columns: Columns, from_lines: bool) -> NamedCarts:
    """Carts from lists of items, a log that is already read, or a source like the model's log."""
    if isinstance(source, list | tuple) and all(isinstance(c, list | tuple | set) for c in source):
        return NamedCarts.of_lists([item_texts(cart) for cart in source])
    if isinstance(source, Transactions):
        return _of_log(source)
    if from_lines:
        return _of_lines(open_source(source), columns)
    given: dict[str, Any] = {option: names for option, names in columns.items() if names}
    # Where the items fill several columns, the carts may need fewer.
    if len(given.get("item", ())) != 1:
        given.pop("item", None)
    return _of_log(
        read_transactions(source, layout=None if any(columns.values()) else "baskets", **given)
    )


def item_texts(items: Any) -> list[str]:
    """One item or several, spelled as the readers spell a cell."""
    given = [items] if isinstance(items, str | int) else () if items is None else items
    return [text for item in given if (text := values.text_of(item))]


def _of_log(log: Transactions) -> NamedCarts:
    orders = list(log.order_batches()) if log.has_orders else []
    baskets = join([batch.baskets for batch in orders] or list(log.batches()))
    carts = NamedCarts.numbered(baskets, whole(log.items["name"]), log.origin.inputs)
    if orders:
        carts = replace(carts, ids=pa.concat_arrays([o.ids.cast(pa.string()) for o in orders]))
    if log.customer is not None:
        carts = replace(carts, customers=baskets.attributes[log.find_attribute(log.customer)])
    return carts


def _of_lines(source: Source, columns: Columns) -> NamedCarts:
    """A line without an item adds nothing to its cart, so that a cart can be empty."""
    table = source.table([list(names) or None for names in columns.values()], expect_header=True)
    found = {
        option: [known for name in names if (known := same_name(name, table.columns))]
        for option, names in columns.items()
    }
    if lacking := [
        c for c in (*columns["id"], *columns["item"]) if not same_name(c, table.columns)
    ]:
        raise InputError(
            f"A file of carts has the log's columns, and {table.name} lacks {listing(lacking)}. "
            f"It has {listing(table.columns)}."
        )
    rows = table.collect(list(dict.fromkeys(name for names in found.values() for name in names)))
    keys = values.joined(rows.select(found["id"]).columns).dictionary_encode()
    if keys.null_count:
        raise InputError(
            f"{table.name} has lines with an empty {listing(found['id'])}. Give each cart an id."
        )
    cart, count = to_numpy(keys.indices), len(keys.dictionary)
    texts = values.texts(rows[found["item"][0]])
    for name in found["quantity"]:
        quantities = values.numbers(rows[name], name, delimiter=table.delimiter)
        texts = pc.if_else(quantities <= 0, None, texts)
    items, filled = texts.drop_null().dictionary_encode(), to_numpy(texts.is_valid())
    baskets = Baskets.from_lines(cart[filled], to_numpy(items.indices), np.ones(count, np.int64))
    customers = pa.nulls(count, pa.string())
    for name in found["customer"]:
        owners = pa.table({"cart": cart, "customer": values.texts(rows[name])})
        both = owners.group_by("cart").aggregate([("customer", "min"), ("customer", "max")])
        both = both.sort_by("cart")
        customers = whole(both["customer_min"])
        if (mixed := pc.index(pc.equal(customers, both["customer_max"]), False).as_py()) >= 0:
            raise InputError(
                f"The cart {excerpt(keys.dictionary[mixed].as_py())} of {table.name} has more than "
                f"one {excerpt(name)}. Give each cart an id of its own."
            )
    return NamedCarts(keys.dictionary, customers, baskets, items.dictionary, source.inputs)
