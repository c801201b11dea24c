"""The baskets as the regressions take them: in memory, with their background, sorted by unit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from posetra import limits
from posetra.errors import LimitError
from posetra.itemsets.counting.gaps import Gaps
from posetra.itemsets.counting.size_classes import size_edges
from posetra.itemsets.interactions.direct import kernels
from posetra.itemsets.regression.in_memory import InMemoryRegression
from posetra.numerics.arrays import Counts, Floats, Ids, Mask, owners, run_starts
from posetra.remedies import flag
from posetra.runtime import resources
from posetra.tables.baskets import Baskets, join
from posetra.tables.columns import to_numpy
from posetra.tables.transactions import Transactions, attribute_key

_BYTES_PER_ITEM = 40
_BYTES_PER_BASKET = 150
"""What one regression takes at its peak. The sample itself takes less than one more."""


@dataclass(frozen=True)
class HeldFixed:
    """What the run holds fixed. Attributes go by their positions."""

    by: tuple[int, ...] = ()
    customer: int | None = None
    size: bool = False
    one_offs: bool = False
    """Whether the anonymous and one-time baskets count, as one more unit."""


@dataclass(frozen=True)
class Sample:
    """Only the items of the findings are kept. Equal baskets with equal backgrounds are one row."""

    baskets: Baskets
    sizes: Counts
    """Each basket's size, with all its items."""
    units: Ids
    """Each basket's customer, or else its stratum. Ascending."""
    groups: Ids
    """(baskets, columns): with a customer, its period, its place and the columns of ``--by``."""
    size_edges: Counts | None
    """The least number of other items in each class of size, if size is held fixed."""
    known: Mask
    """``Gaps.known`` for these baskets."""
    column: Ids
    """Each item's column there."""

    @classmethod
    def of(cls, data: Transactions, items: Ids, background: HeldFixed, gaps: Gaps | None) -> Self:
        """Read the log once."""
        _check_room(data, items)
        new_ids = np.full(data.items.num_rows, -1)
        new_ids[items] = items
        gaps = gaps or Gaps(np.full(len(new_ids), -1))
        batches = [(own.renamed(new_ids), own.sizes, gaps.known(own)) for own in data.batches()]
        baskets = join([batch for batch, _, _ in batches])
        sizes = np.concatenate([sizes for _, sizes, _ in batches])
        known = np.concatenate([known for _, _, known in batches])
        columns = [baskets.attributes[at] for at in background.by]
        kept = baskets.counts > 0
        groups = np.zeros((len(baskets), 0), dtype=np.int32)
        if background.customer is not None:
            customers = baskets.attributes[background.customer]
            units = _codes(customers) + 1
            is_one_off = (
                to_numpy(customers.is_null()) | (np.bincount(units, baskets.counts) < 2)[units]
            )
            units[is_one_off] = 0
            kept &= ~is_one_off | background.one_offs
            groups = np.column_stack([groups, *map(_codes, columns)])
        elif columns:
            units = _codes(attribute_key(columns))
        else:
            units = np.zeros(len(baskets), dtype=np.int32)

        keys = [
            *np.packbits(known[:, :-1], axis=1).T,
            *groups.T,
            sizes,
            baskets.grouped()[1],
            units,
        ]
        order = np.flatnonzero(kept)[np.lexsort([key[kept] for key in keys])]
        first = np.flatnonzero(np.any([run_starts(key[order]) for key in keys], axis=0))
        rows, counts = order[first], np.add.reduceat(baskets.counts[order], first)
        distinct = baskets.take(rows)
        return cls(
            Baskets(distinct.offsets, distinct.items, counts),
            sizes=sizes[rows],
            units=units[rows],
            groups=groups[rows],
            size_edges=size_edges(0, int(sizes.max())) if background.size else None,
            known=known[rows],
            column=gaps.column,
        )

    @cached_property
    def shares(self) -> Floats:
        """Each kept item's share of the baskets that have its column."""
        held = np.bincount(self.baskets.items, self.baskets.counts[self._owners], len(self.column))
        shares: Floats = held / np.maximum(self.baskets.counts @ self.known, 1)[self.column]
        return shares

    @cached_property
    def _owners(self) -> Ids:
        return owners(self.baskets.sizes)

    def regression(self, item: int, neighbour: Ids, child: Ids) -> InMemoryRegression | None:
        """An item's presence on its terms and then its background, if any basket tells of it.

        ``kernels.terms_held`` describes the arguments.
        """
        present = np.zeros(len(self.baskets), dtype=bool)
        present[self._owners[self.baskets.items == item]] = True
        others = self.sizes - present
        # A log without empty baskets has no row for a visit without a purchase, so there a basket
        # with no other item always holds this one.
        usable = others >= self.sizes.min(initial=1)
        for column in np.unique(self.column[np.append(np.flatnonzero(neighbour >= 0), item)]):
            usable &= self.known[:, column]
        rows = np.flatnonzero(usable)
        factors = [*self.groups.T]
        if self.size_edges is not None:
            factors.append(self.size_edges.searchsorted(others, "right"))
        for factor in (*factors, self.units):
            rows = rows[_varies(factor[rows], present[rows])]
        if not len(rows):
            return None

        width = len(child) - 1
        effects = np.empty((len(rows), len(factors)), dtype=np.int32)
        for position, factor in enumerate(factors):
            seen = np.bincount(factor[rows]) > 0
            effects[:, position] = width + (np.cumsum(seen) - 1)[factor[rows]]
            width += int(seen.sum())
        if width > limits.DIRECT_TERMS:
            raise LimitError(
                f"Within customers, {flag('direct', True)} fits an effect for each period, place "
                f"and value of {flag('by')}, and takes at most {limits.DIRECT_TERMS:,} terms for "
                f"an item. Give {flag('by')} fewer values, or give {flag('adjust', 'none')}."
            )
        offsets, columns = kernels.terms_held(
            self.baskets.offsets, self.baskets.items, rows, neighbour, child, effects
        )
        return InMemoryRegression(
            matrix=csr_array((np.ones(len(columns)), columns, offsets), (len(rows), width)),
            present=present[rows],
            counts=self.baskets.counts[rows].astype(np.float64),
            units=np.append(np.flatnonzero(run_starts(self.units[rows])), len(rows)),
        )


def _codes(column: pa.Array) -> Ids:
    """A number for each distinct text. An empty value is a value of its own."""
    return to_numpy(column.fill_null("").dictionary_encode().indices)


def _varies(factor: Ids, present: Mask) -> Mask:
    """The rows whose value of the factor occurs both with the item and without it."""
    rows = np.bincount(factor)
    hits = np.bincount(factor[present], minlength=len(rows))
    varies: Mask = ((hits > 0) & (hits < rows))[factor]
    return varies


def _check_room(data: Transactions, items: Ids) -> None:
    now = resources()
    if now.memory_limit is None:
        return
    kept = data.renumbering(items) >= 0
    rows, values = data.tally(lambda batch: np.array([len(batch), kept[batch.items].sum()]))
    needed = int(rows * _BYTES_PER_BASKET + values * _BYTES_PER_ITEM) * (now.threads + 1)
    if needed > now.working_bytes:
        enough = (now.memory_limit - now.working_bytes + needed) // 10**8 + 1
        raise LimitError(
            f"{flag('direct', True)} holds the baskets in memory, and these do not fit. Give "
            f"{flag('memory_limit')} {enough * 100}MB or more, or leave out {flag('direct', True)}."
        )
