"""The θ that strata of size leave behind: a part that all itemsets share, and their items'."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from posetra.itemsets.counting.by_stratum import Block, StratumCounter
from posetra.itemsets.counting.families import Family
from posetra.itemsets.interactions.item_offsets import ItemOffsets, informative_rows, trust
from posetra.numerics.arrays import Floats, Ids, owners
from posetra.numerics.strata import Strata, rough_theta
from posetra.runtime import parallel

_SHARED_CELLS = 12_000


@dataclass(frozen=True, kw_only=True)
class SizeOffsets:
    """The offsets of the itemsets of one size."""

    shared: Floats
    """For each stratum of size."""
    mean: float
    """That of ``shared``, weighted by information."""
    items: ItemOffsets

    @classmethod
    def none(cls, tables: StratumCounter) -> Self:
        """No offset at all."""
        shared = np.zeros(len(tables.stratification.other_items))
        return cls(
            shared=shared, mean=0.0, items=ItemOffsets.none(tables.counter.data.items.num_rows)
        )

    @classmethod
    def fitted(cls, tables: StratumCounter, family: Family, allow_for_trace: bool) -> Self:
        """The offsets that suit most of a family."""
        rows = informative_rows(family, tables.counter.data.item_counts)
        sample = _any_rows(family, tables.stratification.groups)
        tables.count_ahead(family, np.union1d(rows, sample))
        offsets = cls.none(tables)._with_shared(tables, family, sample)
        builds = list(tables.blocks(family, rows))
        # The second round mends the first's straight-line view of the counts.
        for _ in range(2):
            moments = parallel(partial(offsets._moments, family), builds)
            mean, variance = np.concatenate(list(moments), axis=1)
            items = offsets.items.refitted(family.members[rows], -mean, variance)
            members = family.members[rows]
            rest = -mean - variance * (items.of(members) - offsets.items.of(members))
            offsets = replace(offsets, items=items)
        if allow_for_trace:
            offsets = replace(offsets, items=items.with_trace(members, rest, variance))
        return offsets

    def strata(self, family: Family, block: Block) -> Strata:
        """A block's tables, with these offsets as their null hypothesis."""
        own = np.exp(self.items.of(family.members[block.rows]))
        odds = np.exp(self.shared)[block.size_strata] * np.repeat(own, np.diff(block.starts))
        return Strata(block.cells, block.starts, odds)

    def _moments(self, family: Family, build: Callable[[], Block]) -> tuple[Floats, Floats]:
        return self.strata(family, build()).rough_moments()

    def _with_shared(self, tables: StratumCounter, family: Family, rows: Ids) -> Self:
        """Fit the shared part to these rows, whose outliers are weighted down."""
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
            weight = (trust(np.bincount(table, mean) / spread) ** 2 / spread)[table]
            weight /= weight.max()
            information = np.bincount(stratum, weight * variance, len(shared))
            # A unit prior holds a stratum without information at 0.
            excess = -np.bincount(stratum, weight * mean, len(shared)) - shared
            step = rough_theta(excess, information + 1)
            shared += step
            if np.abs(step).max() < 2e-3:
                break
        return replace(self, shared=shared, mean=float(shared @ information / information.sum()))


def _any_rows(family: Family, groups: int) -> Ids:
    """A seeded sample in which every itemset is as likely as any other."""
    sample = max(_SHARED_CELLS // 2**family.size // groups, 30)
    if sample >= len(family.members):
        return np.arange(len(family.members))
    return np.unique(np.random.RandomState(0).randint(len(family.members), size=sample))
