"""A comparison's cases as distinct baskets with a count for each class, which the search takes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from posetra.itemsets.contrast import counting_kernels
from posetra.itemsets.contrast.design import Comparison
from posetra.numerics.arrays import Counts, Ids, Offsets, count_by
from posetra.tables.baskets import Baskets


@dataclass(frozen=True)
class Classes:
    """The distinct baskets of each stratum, one stratum after another.

    ``baskets`` number their items by rising count, and ``item_ids`` leads back to the log's ids.
    """

    comparison: Comparison
    baskets: Baskets
    positives: Counts
    strata: Ids
    item_ids: Ids
    basket_of_row: Ids
    """Each case's place in ``baskets``."""

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        """Merge the cases that have the same items and stratum."""
        cases = comparison.cases
        log, rows = cases.log, cases.rows
        item_ids = log.by_name[np.argsort(log.item_counts[log.by_name], kind="stable")]
        distinct, basket = rows.renamed(log.renumbering(item_ids)).as_sets().grouped()
        pairs, basket = np.unique(comparison.strata * len(distinct) + basket, return_inverse=True)
        counts = count_by(basket, rows.counts, len(pairs))
        return cls(
            comparison=comparison,
            baskets=replace(distinct.take(pairs % len(distinct)), counts=counts),
            positives=count_by(basket, rows.counts * cases.is_positive, len(pairs)),
            strata=pairs // len(distinct),
            item_ids=item_ids,
            basket_of_row=basket,
        )

    @property
    def counts(self) -> Counts:
        """How often each distinct basket occurs."""
        return self.baskets.counts

    @property
    def stratified(self) -> bool:
        """Whether strata were asked for, or the design made several."""
        return bool(self.comparison.design.by or self.strata[-1])

    def stratum_totals(self) -> tuple[Counts, Counts]:
        """The baskets of each stratum, and the positive ones."""
        return count_by(self.strata, self.counts, 1), count_by(self.strata, self.positives, 1)

    def by_stratum(self, holders: Baskets) -> tuple[Offsets, Ids, Counts, Counts]:
        """A ragged row for each pattern: the strata it occurs in, and its count and positives."""
        offsets, tables = counting_kernels.by_stratum(
            holders.offsets, holders.items, self.strata, self.counts, self.positives
        )
        return offsets, tables[:, 0], tables[:, 1], tables[:, 2]
