"""The tables of itemsets within strata. Only the strata that can say something are kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from posetra.itemsets.counting import kernels
from posetra.itemsets.counting.by_class import class_supports
from posetra.itemsets.counting.classes import Stratification
from posetra.itemsets.counting.families import Family, Parts
from posetra.itemsets.counting.supports import SupportCounter
from posetra.numerics.arrays import (
    Counts,
    Floats,
    Ids,
    Offsets,
    count_by,
    offsets_of,
    run_starts,
)
from posetra.numerics.strata import column_order
from posetra.runtime import resources

_CELLS_AT_ONCE = 1 << 19
_LEAST_ROOM = 2_000_000
"""Counts of one pass. With fewer, the commonest items alone would fill every pass."""
_BYTES_PER_COUNT = 30
"""Of an itemset in a class, with the copies that adding up the batches takes."""


class Block(NamedTuple):
    """The strata of some tables, in the form of ``numerics.strata.Strata``."""

    rows: Ids
    """The tables' rows in their family."""
    cells: Floats
    size_strata: Ids
    """Each stratum's place among those of its group."""
    starts: Offsets


class _Counted(NamedTuple):
    """The counts by class that fill the tables of some rows of a family."""

    family: Family
    rows: Ids
    parts: Parts
    supports: Any
    """A sparse (itemsets of ``parts``, classes) array, below a first row for all the baskets."""


@dataclass(frozen=True)
class StratumCounter:
    """Counts tables within strata. ``parts_of`` says which itemsets fill an itemset's table."""

    counter: SupportCounter
    stratification: Stratification
    parts_of: Callable[[Ids], Parts]
    _kept: list[_Counted] = field(default_factory=list, init=False)

    def count_ahead(self, family: Family, rows: Ids) -> None:
        """Count these ascending rows and keep the counts for later calls, if memory allows."""
        rows, earlier = rows[self.sources(family, rows) < 0], self._kept
        share = 8 << sum(kept.family.size == family.size for kept in earlier)
        if len(rows) and (counted := self._counted(family, rows, share)):
            earlier.append(counted)

    def sources(self, family: Family, rows: Ids) -> Ids:
        """For each row, a number for the kept pass that counted it, or -1."""
        source = np.full(len(family.members), -1, dtype=np.int16)
        for number, kept in enumerate(self._kept):
            if kept.family is family:
                source[kept.rows] = number
        return source[rows]

    def blocks(self, family: Family, rows: Ids) -> Iterator[Callable[[], Block]]:
        """These rows in order, as blocks that any thread can build.

        One pass over the log counts as many rows as memory allows.
        """
        if not len(rows):
            return
        sources = self.sources(family, rows)
        if 0 <= sources.min() == sources.max():
            kept = self._kept[sources[0]]
            yield from self._blocks(kept, kept.rows.searchsorted(rows))
        elif counted := self._counted(family, rows, share=4):
            yield from self._blocks(counted, np.arange(len(rows)))
        else:
            for half in np.array_split(rows, 2):
                yield from self.blocks(family, half)

    def _counted(self, family: Family, rows: Ids, share: int) -> _Counted | None:
        """One pass, or None if its counts could take more than one in ``share`` of the memory."""
        parts, classes = self.parts_of(family.members[rows]), self._classes(family.size)
        most = _most_counts(parts, family.tables(rows), classes)
        room = max(resources().working_bytes // share // _BYTES_PER_COUNT, _LEAST_ROOM)
        # However few the rows, each of their subsets may occur in every class.
        unavoidable = 2 * len(parts.place) * classes
        if len(rows) > 1 and most.sum() + 2 * parts.place.size > room + unavoidable:
            return None
        return _Counted(family, rows, parts, self._class_supports(parts, family.size, most))

    def _blocks(self, counted: _Counted, chosen: Ids) -> Iterator[Callable[[], Block]]:
        family, rows, parts, supports = counted
        rows, places = rows[chosen], np.ascontiguousarray(parts.place[:, chosen].T + 1)
        guides = _guides(places, np.diff(supports.indptr), parts.are_subsets)
        groups = np.minimum(np.diff(supports.indptr)[guides], self.stratification.groups)
        ends = offsets_of(groups * len(self.stratification.other_items))
        at_once = min(_CELLS_AT_ONCE >> family.size, ends[-1] // resources().threads + 1)
        firsts = np.flatnonzero(run_starts(ends[:-1] // at_once))
        arrays = (
            supports.indptr.astype(np.int64),
            np.asarray(supports.indices, np.int32),
            supports.data,
        )
        layout = self.stratification.stratum_of(family.size), column_order(family.size)

        def build(part: slice) -> Block:
            strata = int(ends[part.stop] - ends[part.start]) + 1
            tables = arrays, places[part], guides[part], parts.are_subsets
            return Block(rows[part], *kernels.stratum_tables(*tables, *layout, strata))

        for start, stop in zip(firsts, [*firsts[1:], len(rows)], strict=True):
            yield partial(build, slice(start, stop))

    def item_supports(self, items: Ids) -> tuple[Any, Counts]:
        """The sparse (items, strata) counts of some ascending items, and each stratum's baskets."""
        from scipy import sparse

        kept = next((own for own in self._kept if own.family.size == 2), None)
        nothing = np.zeros(0, dtype=np.int64)
        if kept and kept.parts.are_subsets and np.array_equal(kept.parts.itemsets[1][:, 0], items):
            # Rows 0 and 1 both have all the baskets, and the single items follow.
            size, supports = 2, kept.supports[1 : len(items) + 2].tocoo()
        else:
            singles = Parts([items[:, None]], nothing, True)
            size, supports = 1, self._class_supports(singles, 1, nothing).tocoo()
        stratum_of = self.stratification.stratum_of(size)
        group, kind = np.divmod(supports.col, len(stratum_of))
        is_item = supports.row > 0
        of_size = stratum_of[kind, is_item.astype(np.int64)]
        stratum = group * len(self.stratification.other_items) + of_size
        counts_here, strata = is_item & (of_size >= 0), self.stratification.strata
        places = supports.row[counts_here] - 1, stratum[counts_here]
        counts = sparse.csr_array((supports.data[counts_here], places), (len(items), strata))
        return counts, count_by(stratum[~is_item], supports.data[~is_item], strata)

    def _classes(self, size: int) -> int:
        return self.stratification.groups * len(self.stratification.class_sizes(size))

    def _class_supports(self, parts: Parts, size: int, most: Counts) -> Any:
        classify = partial(self.stratification.classify, size=size)
        doing = f"Counting itemsets of {size} by stratum"
        return class_supports(self.counter, parts, classify, self._classes(size), most, doing)


def _most_counts(parts: Parts, cells: Counts, classes: int) -> Counts:
    """For each itemset of ``parts``, a bound on the classes in which it occurs."""
    supports = cells.copy()
    if parts.are_subsets:
        for item in range(len(cells).bit_length() - 1):
            halves = supports.reshape(len(cells) >> (item + 1), 2, 1 << item, cells.shape[1])
            halves[:, 0] += halves[:, 1]
    most = np.zeros(sum(map(len, parts.itemsets)), dtype=np.int64)
    most[parts.place] = np.minimum(supports, classes)
    return most


def _guides(places: Ids, lengths: Counts, are_subsets: bool) -> Ids:
    """A table has freedom only where all its subsets of one item less occur: take the rarest."""
    if not are_subsets:
        return np.zeros(len(places), dtype=np.int64)
    full = places.shape[1] - 1
    guides = places[:, full - 1]
    for item in range(1, full.bit_length()):
        other = places[:, full - (1 << item)]
        guides = np.where(lengths[other] < lengths[guides], other, guides)
    return guides
