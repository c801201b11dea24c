"""The baskets of returning customers, in the form that the regressions within customers take."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.counting.customers import customer_numbers
from posetra.itemsets.counting.kernels import holders_of
from posetra.itemsets.regression.trips import Trips
from posetra.numerics.arrays import Array, Counts, Floats, Ids, Offsets, offsets_of, run_starts
from posetra.runtime import parallel, progress, resources
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.spark import SparkTransactions
from posetra.tables.transactions import Transactions

_BYTES_PER_LINE, _BYTES_PER_BASKET = 4, 50
"""What a ``CustomerBatch`` takes beside its baskets."""


class CustomerBatch(NamedTuple):
    """A batch of whole customers."""

    baskets: Baskets
    trips: Trips
    holders: tuple[Offsets, Ids]
    """For each item the baskets that hold it, ascending, as a ragged array."""


@dataclass(frozen=True)
class Background:
    """What every regression allows for: the number of other items, and some attributes."""

    size_edges: Counts
    levels: tuple[pa.Array, ...]
    """The values of each attribute after the first, which is the customer."""

    @property
    def classes(self) -> int:
        """The number of classes of size."""
        return len(self.size_edges)

    @property
    def start(self) -> Floats:
        """The coefficients to start from: an item's odds grow in step with the basket."""
        levels = np.zeros(sum(map(len, self.levels)))
        return np.concatenate([np.log(self.size_edges + 0.5), levels])

    def batch(self, baskets: Baskets, vocabulary: int) -> CustomerBatch:
        """Prepare a batch in which each customer's baskets lie side by side."""
        customer, sizes = customer_numbers(baskets), baskets.sizes
        class_of = self.size_edges.searchsorted(np.arange(-1, sizes.max() + 1), "right") - 1
        levels = np.zeros((len(baskets), len(self.levels)), dtype=np.uint32)
        for column, known in enumerate(self.levels):
            found = pc.index_in(baskets.attributes[column + 1].fill_null(""), known)
            levels[:, column] = to_numpy(found) + sum(map(len, self.levels[:column]))
        is_first = np.any([*map(run_starts, (customer, class_of[sizes + 1], *levels.T))], axis=0)
        firsts, counts = np.flatnonzero(is_first), baskets.counts.astype(np.float64)
        trips = Trips(
            starts=offsets_of(np.bincount(customer)),
            customer=customer,
            counts=counts,
            class_if_held=class_of[sizes].astype(np.int32),
            run=np.cumsum(is_first, dtype=np.int32) - 1,
            run_starts=offsets_of(np.bincount(customer[firsts])),
            run_trips=np.add.reduceat(counts, firsts),
            run_class=class_of[sizes[firsts] + 1].astype(np.uint32),
            run_levels=levels[firsts],
        )
        return CustomerBatch(baskets, trips, holders_of(baskets.offsets, baskets.items, vocabulary))


class CustomerLog:
    """A log from ``returning_customers``. Its batches are prepared once if they fit in memory."""

    def __init__(self, log: Transactions, background: Background) -> None:
        self.log, self.background = log, background
        self._prepare = partial(background.batch, vocabulary=log.items.num_rows)
        needed = int(log.item_counts.sum()) * _BYTES_PER_LINE + log.total * _BYTES_PER_BASKET
        self.in_memory = not isinstance(log, SparkTransactions) and (
            needed < resources().working_bytes // 16
        )
        self._batches = list(parallel(self._prepare, log.batches())) if self.in_memory else []

    def tally(self, kernel: Callable[[CustomerBatch], Array], description: str) -> Array:
        """The sum of a kernel's results over all batches."""
        if not self.in_memory:
            return self.log.tally(partial(_prepared, kernel, self._prepare), description)
        with progress(description, len(self._batches)) as advance:
            parts = parallel(kernel, self._batches)
            total = next(parts)
            for part in parts:
                total += part
                advance(1)
        return total


def _prepared(
    kernel: Callable[[CustomerBatch], Array],
    prepare: Callable[[Baskets], CustomerBatch],
    baskets: Baskets,
) -> Array:
    return kernel(prepare(baskets))
