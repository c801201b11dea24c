"""What each itemset's lines are worth, in the orders that hold all of it."""

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.numerics.arrays import Floats, owners
from posetra.runtime import progress
from posetra.tables.columns import ragged, to_numpy
from posetra.tables.transactions import Transactions


def values_of(data: Transactions, itemsets: pa.ChunkedArray) -> Floats:
    """The worth of each list of item ids. The sums of the batches of orders add up."""
    steps, last_step = _steps(data, itemsets)
    used = np.zeros(data.items.num_rows, dtype=bool)
    used[to_numpy(steps["item"])] = True
    totals = np.zeros(steps.num_rows)
    with progress("Adding up the values", data.total) as advance:
        for orders in data.order_batches() if steps.num_rows else ():
            assert orders.values is not None
            baskets = orders.baskets
            basket = owners(baskets.sizes)
            worth = np.nan_to_num(orders.values) * baskets.counts[basket]
            lines = pa.table({"basket": basket, "item": baskets.items, "value": worth})
            tables = {"steps": steps, "lines": lines.filter(used[baskets.items])}
            found = database.run("findings/values", tables)
            totals[to_numpy(found["step"])] += to_numpy(found["value"])
            advance(int(baskets.counts.sum()))
    # The order of the additions depends on the threads, and must not show.
    worth_of_each: Floats = totals[last_step].round(6)
    return worth_of_each


def _steps(data: Transactions, itemsets: pa.ChunkedArray) -> tuple[pa.Table, Floats]:
    """The itemsets as a tree of their beginnings, rarest item first, and where each one ends."""
    offsets, values = ragged(itemsets)
    sizes, ids = np.diff(offsets), to_numpy(values).astype(np.int64)
    ids = ids[np.lexsort((ids, data.item_counts[ids], owners(sizes)))]
    reached = np.full(len(sizes), -1, dtype=np.int64)
    keys = np.zeros(0, dtype=np.int64)
    for depth in range(sizes.max(initial=0)):
        rows = np.flatnonzero(sizes > depth)
        added = reached[rows] << 32 | ids[offsets[rows] + depth]
        distinct, step = np.unique(added, return_inverse=True)
        reached[rows] = len(keys) + step
        keys = np.concatenate([keys, distinct])
    step, parent = np.arange(len(keys)), keys >> 32
    item = (keys & 0xFFFFFFFF).astype(np.int32)
    steps = {"step": step, "parent": parent, "item": item, "continues": np.isin(step, parent)}
    return pa.table(steps), reached
