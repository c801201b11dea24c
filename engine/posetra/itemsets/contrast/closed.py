"""A search for closed itemsets whose threshold may rise while it runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from posetra.itemsets.contrast import closed_kernels as kernels
from posetra.itemsets.contrast.classes import Classes
from posetra.itemsets.contrast.closed_kernels import FOUND, OUT_ITEMS, OUT_ROWS, TASKS, Bounds
from posetra.numerics.arrays import Counts, Ids, offsets_of, row_sums
from posetra.tables.baskets import Baskets

_FIRST_BATCH = 16
_HOLDERS_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Patterns:
    """A batch of itemsets, with their counts."""

    itemsets: Baskets
    positives: Counts
    holders: Baskets
    """For each itemset, in the place of items, the ascending rows of the baskets that hold it.
    They are left out unless the search is asked for them."""

    def take(self, rows: Ids) -> "Patterns":
        """These patterns."""
        return Patterns(self.itemsets.take(rows), self.positives[rows], self.holders.take(rows))

    def without_holders(self) -> "Patterns":
        """The same patterns, lighter."""
        none = Baskets(
            np.zeros_like(self.holders.offsets), self.holders.items[:0], self.holders.counts
        )
        return replace(self, holders=none)


def find_patterns(
    classes: Classes, bounds: Callable[[], Bounds], *, most: int, with_holders: bool
) -> Iterator[Patterns]:
    """The non-empty closed itemsets, or all itemsets up to a size, in batches of at most ``most``.

    ``bounds`` is asked before each batch, and may only tighten. Batches start small, so that the
    threshold moves early, and each takes a fraction of a second, so that the caller can show
    progress and be stopped.
    """
    baskets, items = classes.baskets, max(len(classes.item_ids), 1)
    data = _rows(classes, items)
    stack = _first_stack(data, items, closed=bounds().max_size == 0)
    room = len(baskets) + _HOLDERS_AT_ONCE if with_holders else 0
    batch = _FIRST_BATCH
    while stack.used[TASKS]:
        stack = _with_room(stack, data)
        found = kernels.Found(
            records=np.empty((batch, 4), dtype=np.int64),
            items=np.empty(items + 32 * batch, dtype=np.int32),
            rows=np.empty(room, dtype=np.uint32),
        )
        stack.used[FOUND:] = 0
        kernels.search(data, bounds(), stack, found)
        sizes, lengths, counts, hits = found.records[: stack.used[FOUND]].T.copy()
        if not with_holders:
            lengths[:] = 0
        yield Patterns(
            itemsets=Baskets(offsets_of(sizes), found.items[: stack.used[OUT_ITEMS]], counts),
            positives=hits,
            holders=Baskets(offsets_of(lengths), found.rows[: stack.used[OUT_ROWS]], counts),
        )
        batch = min(2 * batch, most)


def _rows(classes: Classes, items: int) -> kernels.Rows:
    """Fresh arrays of fixed types, so that one compiled version serves every caller."""
    baskets, first_common = classes.baskets, max(items - kernels.COMMON_ITEMS, 0)
    ids = np.arange(items)
    bit = np.where(ids < first_common, 0, 1 << np.maximum(ids - first_common, 0))
    rare = baskets.renamed(np.where(ids < first_common, ids, -1))
    return kernels.Rows(
        offsets=rare.offsets.astype(np.int64),
        rare=rare.items.astype(np.uint32),
        words=row_sums(bit[baskets.items], baskets.offsets),
        first_common=first_common,
        filled=len(baskets.items),
        counts=baskets.counts.astype(np.int64),
        positives=classes.positives.astype(np.int64),
        strata=classes.strata.astype(np.int64),
    )


def _first_stack(data: kernels.Rows, items: int, *, closed: bool) -> kernels.Stack:
    """A stack with one task: the empty pattern, which all rows hold."""
    tasks = np.zeros((1, kernels.TASK_FIELDS), dtype=np.int64)
    tasks[0, kernels.ITEM] = -1
    tasks[0, kernels.LENGTH], tasks[0, kernels.COUNT] = len(data.counts), data.counts.sum()
    if closed:
        tasks[0, kernels.WORD] = np.bitwise_and.reduce(data.words)
    return kernels.Stack(
        used=np.array([1, 0, 0, 0, 0], dtype=np.int64),
        tasks=tasks,
        rows=np.arange(len(data.counts), dtype=np.uint32),
        path=np.zeros(items, dtype=np.int64),
        in_path=np.zeros(items, dtype=bool),
    )


def _with_room(stack: kernels.Stack, data: kernels.Rows) -> kernels.Stack:
    """The stack, grown so that at least its next task fits."""
    tasks, rows = stack.tasks, stack.rows
    if (needed := stack.used[TASKS] + len(stack.path)) > len(tasks):
        tasks = np.resize(tasks, (2 * needed, kernels.TASK_FIELDS))
    start, length = tasks[stack.used[TASKS] - 1, [kernels.START, kernels.LENGTH]]
    if (needed := start + length + data.filled) > len(rows):
        rows = np.resize(rows, needed + data.filled)
    return stack._replace(tasks=tasks, rows=rows)
