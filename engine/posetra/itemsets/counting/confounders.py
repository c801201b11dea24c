"""The strata of ``--by`` and ``--adjust size``.

A stratum of size is a range of the number of *other* items, so the stratum of a basket depends on
the cell it falls in. Counting therefore uses finer *classes* that depend on the basket alone, and
cells are summed from classes into strata afterwards.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError
from posetra.order.arrays import Array
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.transactions import Transactions, attribute_key

_EXACT_BELOW = 12
_GROWTH = 1.25


@dataclass(frozen=True)
class Confounders:
    """How baskets are classed. Without either option there is one class and one stratum."""

    attributes: tuple[int, ...] = ()
    levels: pa.Array | None = None
    others: Array | None = None
    """The least number of other items in each stratum of size."""
    sizes: Array | None = None
    """The least basket size in each class of size."""

    @classmethod
    def of(cls, data: Transactions, by: str | None, adjust: str | None, max_size: int) -> Self:
        """The classes for these options."""
        attributes = () if by is None else data.find_attributes(by)
        levels = data.levels(attributes) if attributes else None
        if adjust is None:
            return cls(attributes, levels)
        length = limits.BASKET_ITEMS + 1
        seen = np.flatnonzero(data.tally(lambda b: np.bincount(b.sizes, b.counts > 0, length)))
        if len(seen) == 1:
            raise InputError(
                f"Every basket has {seen[0]} items, so there is no size to adjust for. "
                "Leave out --adjust size."
            )
        # With fewer other items than the smallest basket has, the cell without the itemset is empty
        # by design: a log has no row for a visit without a purchase. Those strata are left out.
        edges = [int(seen[0])]
        while (edge := _next_edge(edges[-1], edges[0])) <= seen[-1]:
            edges.append(edge)
        others = np.array(edges)
        cuts = np.unique(others[:, None] + np.arange(min(max_size, limits.ITEMSET_SIZE) + 1))
        return cls(
            attributes, levels, others, cuts[np.unique(cuts.searchsorted(seen, "right") - 1)]
        )

    @property
    def groups(self) -> int:
        """The number of values of ``--by``."""
        return 1 if self.levels is None else len(self.levels)

    @property
    def classes(self) -> int:
        """The number of classes."""
        return self.groups * (1 if self.sizes is None else len(self.sizes))

    @property
    def strata(self) -> int:
        """The number of strata."""
        return self.groups * (1 if self.others is None else len(self.others))

    def classify(self, baskets: Baskets) -> Array:
        """Each basket's class."""
        classes = np.zeros(len(baskets), dtype=np.int64)
        if self.attributes:
            keys = attribute_key([baskets.attributes[at] for at in self.attributes])
            classes += to_numpy(pc.index_in(keys, self.levels))
        if self.sizes is not None:
            by_size = np.maximum(self.sizes.searchsorted(baskets.sizes, "right") - 1, 0)
            classes = classes * len(self.sizes) + by_size
        return classes

    def stratify(self, cells: Array) -> Array:
        """Cells of shape (2^k, classes, tables) as floats of shape (2^k, strata, tables)."""
        if self.others is None or self.sizes is None:
            return cells.astype(np.float64)
        held = np.bitwise_count(np.arange(len(cells))).astype(np.int64)
        stratum = self.others.searchsorted(self.sizes - held[:, None], "right") - 1
        belongs = stratum[:, None, None, :] == np.arange(len(self.others))[:, None]
        by_group = cells.reshape(len(cells), self.groups, len(self.sizes), cells.shape[2])
        summed: Array = belongs.astype(np.float64) @ by_group.astype(np.float64)
        return summed.reshape(len(cells), self.strata, cells.shape[2])


def _next_edge(edge: int, first: int) -> int:
    return edge + 1 if edge - first < _EXACT_BELOW else first + int((edge - first) * _GROWTH)
