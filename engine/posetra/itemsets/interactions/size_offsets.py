"""The θ that basket size leaves behind, since it is only a noisy sign of how much a trip buys.

All itemsets of one size share a part of it, and each item adds a part of its own. Both are fitted
to the candidates by their standard scores, and those beyond ``_TYPICAL_Z`` count ever less, so that
real interactions do not move the fit.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from posetra.itemsets.counting.by_stratum import Block, StratumCounter
from posetra.itemsets.counting.families import Family
from posetra.order.arrays import Floats, Ids, owners
from posetra.order.strata import Strata, rough_theta
from posetra.runtime import parallel

_TYPICAL_Z = 2.0
_SHARED_CELLS = 12_000
_ITEM_SAMPLE = 40_000
_LEAST_CANDIDATES = 8
"""An item in fewer candidates has no offset of its own, which would swallow a real effect."""
_ITEM_PRIOR = 4.0


@dataclass(frozen=True, kw_only=True)
class SizeOffsets:
    """The offsets of the itemsets of one size."""

    shared: Floats
    """For each stratum of size."""
    mean: float
    """That of ``shared``, weighted by information."""
    of_item: Floats
    variance_of_item: Floats

    @classmethod
    def none(cls, tables: StratumCounter) -> Self:
        """No offset at all."""
        zeros = np.zeros(tables.counter.data.items.num_rows)
        shared = np.zeros(len(tables.stratification.other_items))
        return cls(shared=shared, mean=0.0, of_item=zeros, variance_of_item=zeros)

    @classmethod
    def fitted(cls, tables: StratumCounter, family: Family) -> Self:
        """The offsets that suit most of a family."""
        rng = np.random.RandomState(0)
        sample = max(_SHARED_CELLS // 2**family.size // tables.stratification.groups, 30)
        rows = np.sort(rng.permutation(len(family.members))[:sample])
        offsets = cls.none(tables)._with_shared(tables, family, rows)
        # Common itemsets say the most, so they are the likelier to be drawn.
        log_counts = np.log(np.maximum(tables.counter.data.item_counts, 1))
        priority = log_counts[family.members].sum(1) / 2 + rng.gumbel(size=len(family.members))
        sample = max(_ITEM_SAMPLE, 12 * np.count_nonzero(np.bincount(family.members.ravel())))
        rows = np.flatnonzero(priority >= np.sort(priority)[-sample:][0])
        # The second round mends the first's straight-line view of the counts.
        builds = list(tables.blocks(family, rows))
        for _ in range(2):
            offsets = offsets._with_items(builds, family, rows)
        return offsets

    def strata(self, family: Family, block: Block) -> Strata:
        """A block's tables, with these offsets as their null hypothesis."""
        own = np.exp(self.of_item[family.members[block.rows]].sum(1))
        odds = np.exp(self.shared)[block.size_strata] * np.repeat(own, np.diff(block.starts))
        return Strata(block.cells, block.starts, odds)

    def variance(self, members: Ids) -> Floats:
        """That of each itemset's offset."""
        variance: Floats = self.variance_of_item[members].sum(1)
        return variance

    def _with_shared(self, tables: StratumCounter, family: Family, rows: Ids) -> Self:
        blocks = [build() for build in tables.blocks(family, rows)]
        cells = np.concatenate([block.cells for block in blocks])
        stratum = np.concatenate([block.size_strata for block in blocks])
        table = owners(np.concatenate([np.diff(block.starts) for block in blocks]))
        if not len(cells):
            return self
        shared, one_each = self.shared.copy(), np.arange(len(cells) + 1)
        for _ in range(30):
            mean, variance = Strata(cells, one_each, np.exp(shared)[stratum]).rough_moments()
            spread = np.sqrt(np.bincount(table, variance) + 1)
            weight = _trust(np.bincount(table, mean) / spread) ** 2 / spread
            weight = (weight / weight[table].max())[table]
            information = np.bincount(stratum, weight * variance, len(shared))
            # A unit prior holds a stratum without information at 0.
            excess = -np.bincount(stratum, weight * mean, len(shared)) - shared
            step = rough_theta(excess, information + 1)
            shared += step
            if np.abs(step).max() < 2e-3:
                break
        return replace(self, shared=shared, mean=float(shared @ information / information.sum()))

    def _with_items(self, builds: list[Callable[[], Block]], family: Family, rows: Ids) -> Self:
        moments = parallel(lambda build: self.strata(family, build()).rough_moments(), builds)
        mean, variance = np.concatenate(list(moments), axis=1)
        items, columns = np.unique(family.members[rows].T, return_inverse=True)

        def by_item(values: Floats) -> Floats:
            return np.sum([np.bincount(column, values, len(items)) for column in columns], axis=0)

        is_fitted = by_item(1.0 * (variance > 0)) >= _LEAST_CANDIDATES
        start, spread = self.of_item[items], np.sqrt(variance + 1)
        offsets = start.copy()
        for attempt in range(12 * family.size):
            excess = -mean - variance * (offsets - start)[columns].sum(0)
            # Huber's weights find the bulk from afar. Their squares then let go of the rest.
            trust = _trust(excess / spread)
            weight = (trust if attempt < 6 * family.size else trust * trust) / spread
            information = by_item(weight * variance) + _ITEM_PRIOR
            step = (by_item(weight * excess) - _ITEM_PRIOR * offsets) / information
            offsets += is_fitted * step / family.size
        noise = np.maximum(by_item(weight**2 * variance), by_item((weight * excess) ** 2))
        of_item, variance_of_item = np.zeros((2, len(self.of_item)))
        of_item[items], variance_of_item[items] = offsets, is_fitted * noise / information**2
        return replace(self, of_item=of_item, variance_of_item=variance_of_item)


def _trust(z: Floats) -> Floats:
    trust: Floats = _TYPICAL_Z / np.maximum(np.abs(z), _TYPICAL_Z)
    return trust
