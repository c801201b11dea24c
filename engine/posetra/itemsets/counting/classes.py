"""The strata of a design: baskets of like size that agree in some attributes.

A stratum of size is a range of the number of *other* items, so the stratum of a basket depends on
the cell it falls in. Counting therefore uses finer *classes* that depend on the basket alone, and
cells are summed from classes into strata afterwards. A *group* is one combination of the
attributes' values.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.counting.size_classes import basket_sizes, size_edges
from posetra.numerics.arrays import Counts, Ids
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.transactions import Transactions, attribute_key


@dataclass(frozen=True, kw_only=True)
class Stratification:
    """What makes baskets alike. Classes and strata are numbered by group, then by size."""

    attributes: tuple[int, ...]
    levels: pa.Array | None
    """The groups' keys."""
    sizes: Counts | None
    """The basket sizes that occur, if size is adjusted for."""

    @classmethod
    def of(cls, data: Transactions, attributes: tuple[int, ...], by_size: bool) -> Self:
        """The strata of a log. Baskets that all have one size need no strata of size."""
        sizes = basket_sizes(data) if by_size else ()
        levels = data.levels(attributes) if attributes else None
        return cls(
            attributes=attributes,
            levels=levels,
            sizes=np.asarray(sizes) if len(sizes) > 1 else None,
        )

    @property
    def groups(self) -> int:
        """The number of groups."""
        return 1 if self.levels is None else len(self.levels)

    @property
    def other_items(self) -> Counts:
        """The least number of other items in each stratum of a group."""
        if self.sizes is None:
            return np.zeros(1, dtype=np.int64)
        return size_edges(int(self.sizes[0]), int(self.sizes[-1]))

    @property
    def strata(self) -> int:
        """The number of strata, empty ones included."""
        return self.groups * len(self.other_items)

    def class_sizes(self, size: int) -> Counts:
        """The least basket size in each class of a group, for itemsets of this size."""
        if self.sizes is None:
            return np.zeros(1, dtype=np.int64)
        cuts = np.unique(self.other_items[:, None] + np.arange(size + 1))
        return cuts[np.unique(cuts.searchsorted(self.sizes, "right") - 1)]

    def classify(self, baskets: Baskets, size: int) -> Ids:
        """Each basket's class, for itemsets of this size."""
        class_sizes = self.class_sizes(size)
        classes: Ids = np.maximum(class_sizes.searchsorted(baskets.sizes, "right") - 1, 0)
        if self.attributes:
            keys = attribute_key([baskets.attributes[at] for at in self.attributes])
            classes += to_numpy(pc.index_in(keys, self.levels)) * np.int64(len(class_sizes))
        return classes

    def stratum_of(self, size: int) -> Ids:
        """(classes of a group, 2^size): the stratum that each cell is in, or -1 for none."""
        if self.sizes is None:
            return np.zeros((1, 1 << size), dtype=np.int64)
        held = np.bitwise_count(np.arange(1 << size)).astype(np.int64)
        return self.other_items.searchsorted(self.class_sizes(size)[:, None] - held, "right") - 1
