"""A search for closed itemsets whose threshold may rise while it runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from posetra.itemsets.contrast import closed_kernels as kernels
from posetra.itemsets.contrast.closed_kernels import FOUND, OUT_ITEMS, OUT_ROWS, TASKS
from posetra.order.arrays import Array, offsets_of
from posetra.tables.baskets import Baskets


@dataclass(frozen=True)
class Patterns:
    """A batch of itemsets, with their counts."""

    itemsets: Baskets
    positives: Array
    holders: Baskets | None
    """For each itemset, the rows of the baskets that hold it, in the place of items."""


def find_patterns(
    baskets: Baskets,
    positives: Array,
    min_count: Callable[[], int],
    max_size: int | None,
    *,
    most: int = 1 << 14,
    with_holders: bool = False,
) -> Iterator[Patterns]:
    """The non-empty closed itemsets, or with ``max_size`` all itemsets up to it, in batches.

    ``min_count`` is asked before each batch, and may only rise. The search is fastest where item
    ids rise with their counts. Batches start small, so that the threshold moves early, and each
    takes a fraction of a second, so that the caller can show progress and be stopped.
    """
    items, filled = int(baskets.items.max(initial=0)) + 1, len(baskets.items)
    state = np.array([1, 0, 0, 0, 0])
    tasks = np.zeros((2 * items + 2, 5), dtype=np.int64)
    tasks[0] = -1, 0, len(baskets), baskets.counts.sum(), 0
    rows = np.resize(np.arange(len(baskets), dtype=np.int32), len(baskets) + 2 * filled)
    path, in_path = np.zeros(items, dtype=np.int64), np.zeros(items, dtype=bool)
    # Fresh arrays of fixed types, so that one compiled version serves every caller.
    offsets, weights = baskets.offsets.astype(np.int64), baskets.counts.astype(np.int64)
    members, positives = baskets.items.astype(np.int32), positives.astype(np.int64)
    batch = 16
    while state[TASKS]:
        found = np.empty((batch, 4), dtype=np.int64)
        out_items = np.empty(items + 32 * batch, dtype=np.int32)
        out_rows = np.empty((len(baskets) + (1 << 21)) * with_holders, dtype=np.int32)
        state[FOUND:] = 0
        buffers = state, tasks, rows, path, in_path, found, out_items, out_rows
        kernels.search(offsets, members, weights, positives, min_count(), max_size or 0, *buffers)
        sizes, lengths, counts, hits = found[: state[FOUND]].T
        holders = Baskets(offsets_of(lengths), out_rows[: state[OUT_ROWS]], counts)
        itemsets = Baskets(offsets_of(sizes), out_items[: state[OUT_ITEMS]], counts)
        yield Patterns(itemsets, hits, holders if with_holders else None)

        batch = min(2 * batch, most)
        if state[TASKS] + items > len(tasks):
            tasks = np.resize(tasks, (2 * len(tasks), 5))
        if tasks[state[TASKS] - 1, kernels.START : kernels.COUNT].sum() + filled > len(rows):
            rows = np.resize(rows, len(rows) + 2 * filled)
