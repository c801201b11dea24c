"""A log at a wider level: the same baskets, with nodes in place of items."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.itemsets.counting.passes import recounted, rewritten
from posetra.itemsets.counting.size_classes import size_counts, size_edges
from posetra.itemsets.interactions.subjects import Items
from posetra.numerics.arrays import Floats, Ids, offsets_of, owners
from posetra.tables.baskets import Baskets
from posetra.tables.columns import floats, to_numpy, whole
from posetra.tables.levels import Level
from posetra.tables.orders import Orders
from posetra.tables.spark import SparkTransactions
from posetra.tables.transactions import Transactions

ITEMS_IN_ALL = "(items in all)"
"""The last attribute of a rolled-up log: the class of the number of items that a basket had."""


class Nodes(Items):
    """The nodes of one level, as the items of a search.

    The items without a node share a last one, which is never searched. Without it their baskets
    would be empty, and the tests at like size would take that for visits without a purchase.
    """

    def __init__(self, data: Transactions, level: Level) -> None:
        super().__init__(_rolled_up(data, level))
        self.eligible = self.eligible[self.eligible < len(level)]


def _rolled_up(data: Transactions, level: Level) -> Transactions:
    node_of = np.where(level.node_of < 0, len(level), level.node_of).astype(np.int32)

    edges = size_edges(0, len(size_counts(data)) - 1)
    roll = by_kernel if isinstance(data, SparkTransactions) else _baskets_by_query

    def with_total(rolled: Baskets, baskets: Baskets) -> Baskets:
        total = pa.array(edges.searchsorted(baskets.sizes, side="right")).cast(pa.string())
        return replace(rolled, attributes=(*baskets.attributes, total))

    def orders() -> Iterator[Orders]:
        for batch in data.order_batches():
            baskets, values = by_query(node_of, batch.baskets, batch.values)
            baskets = with_total(baskets, batch.baskets)
            yield Orders(batch.ids, baskets, None if batch.values is None else values)

    log = rewritten(
        data, lambda b: with_total(roll(node_of, b), b), (*data.attributes, ITEMS_IN_ALL)
    )
    log = recounted(replace(log, items=_nodes(data, level)))
    return replace(log, order_stream=orders if data.has_orders else None, read_again=None)


def by_query(
    node_of: Ids, baskets: Baskets, values: Floats | None = None
) -> tuple[Baskets, Floats]:
    """A batch's baskets of nodes, and the sum of the ``values`` beneath each of their nodes."""
    worth = pa.nulls(len(baskets.items), pa.float64()) if values is None else floats(values)
    tables = {
        "lines": pa.table({"basket": owners(baskets.sizes), "item": baskets.items, "value": worth}),
        "nodes": pa.table({"item": np.arange(len(node_of), dtype=np.int32), "node": node_of}),
    }
    basket, node, sums = map(to_numpy, database.run("levels/roll_up", tables).columns)
    offsets = offsets_of(np.bincount(basket, minlength=len(baskets)))
    return replace(baskets, offsets=offsets, items=node), sums


def _baskets_by_query(node_of: Ids, baskets: Baskets) -> Baskets:
    return by_query(node_of, baskets)[0]


def by_kernel(node_of: Ids, baskets: Baskets) -> Baskets:
    """The baskets of ``by_query``, for Spark's executors, which run no DuckDB."""
    return baskets.renamed(node_of).as_sets()


def _nodes(data: Transactions, level: Level) -> pa.Table:
    """The nodes with the columns of ``Transactions.items``. Their counts are still to be made."""
    rest = [""] if (level.node_of < 0).any() else []
    names = pa.concat_arrays([level.nodes, pa.array(rest, pa.string())])
    columns = {
        "id": np.arange(len(names), dtype=np.int32),
        "name": names,
        "source": pa.nulls(len(names), pa.string()),
        "count": np.zeros(len(names), dtype=np.int64),
    }
    if "label" in data.items.column_names:
        columns["label"] = names
    if "group" in data.items.column_names:
        columns["group"] = _groups(whole(data.items["group"]), level, len(names))
    return pa.table(columns)


def _groups(of_items: pa.Array, level: Level, nodes: int) -> pa.Array:
    """A node is in a group if all of its items that have one are in that group."""
    coded = of_items.dictionary_encode()
    codes = to_numpy(coded.indices.fill_null(-1))
    known = (codes >= 0) & (level.node_of >= 0)
    least, most = np.full(nodes, len(coded.dictionary)), np.full(nodes, -1)
    np.minimum.at(least, level.node_of[known], codes[known])
    np.maximum.at(most, level.node_of[known], codes[known])
    return coded.dictionary.take(pa.array(most, mask=least != most))
