"""One pass that counts some itemsets in each class of basket."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from posetra.itemsets.counting import kernels
from posetra.itemsets.counting.families import Parts
from posetra.itemsets.counting.gaps import Gaps
from posetra.itemsets.counting.pairs import count_type
from posetra.itemsets.counting.passes import sparse_tally
from posetra.itemsets.counting.supports import SupportCounter, class_supports_by_sql
from posetra.numerics.arrays import Counts, Ids, count_by, run_starts
from posetra.runtime import resources
from posetra.tables.baskets import Baskets


def class_supports(
    counter: SupportCounter,
    parts: Parts,
    classify: Callable[[Baskets], Ids],
    classes: int,
    most: Counts,
    doing: str,
) -> Any:
    """A sparse (itemsets of ``parts``, classes) array, below a first row for all the baskets.

    Args:
        most: For each itemset, a bound on the number of classes in which it occurs.
    """
    from scipy import sparse

    data = counter.data
    used = np.concatenate([matrix.ravel() for matrix in parts.itemsets])
    length = parts.gaps.marked_items if parts.gaps else data.items.num_rows
    is_used = np.bincount(used, minlength=length) > 0
    new_ids = np.where(is_used, is_used.cumsum() - 1, -1).astype(np.int32)
    kernel = _ClassCounts(
        new_ids=new_ids,
        gaps=parts.gaps,
        itemsets=[np.zeros((1, 0), np.int32), *(new_ids[matrix] for matrix in parts.itemsets)],
        classify=classify,
        classes=classes,
        room=int(most.sum()),
        tuned=counter.tuned,
    )
    if kernel.fits_densely:
        dense = data.tally(kernel.densely, doing).reshape(classes, -1)
        return sparse.csr_array(dense[:, :-1].T)
    supports = sparse_tally(data, kernel, doing)
    supports.sort_indices()
    return supports


@dataclass(frozen=True, kw_only=True)
class _ClassCounts:
    """Counts some matrices of itemsets by class, in one batch."""

    new_ids: Ids
    gaps: Gaps | None
    itemsets: list[Ids]
    classify: Callable[[Baskets], Ids]
    classes: int
    room: int
    tuned: bool

    @property
    def fits_densely(self) -> bool:
        """Whether ``densely`` can serve. It takes half the time."""
        if not self.tuned or self.gaps or [own.shape[1] for own in self.itemsets] != [0, 0, 1, 2]:
            return False
        cells = len(self.itemsets[2]) ** 2, self.classes * sum(map(len, self.itemsets))
        return max(cells) <= 8 * resources().batch_values

    def densely(self, baskets: Baskets) -> Counts:
        """Each class's count of every itemset up to pairs, with a last place for unwanted pairs."""
        classes, places = self.classify(baskets), sum(map(len, self.itemsets)) + 1
        found = np.zeros((self.classes, places), dtype=count_type(baskets))
        found[:, :2] = count_by(classes, baskets.counts, self.classes)[:, None]
        kernels.add_wanted_pairs(baskets.renamed(self.new_ids), classes, self._place_of, found)
        return found.ravel()

    @cached_property
    def _place_of(self) -> Ids:
        """(items, items): each pair's place among the itemsets. The diagonal has the items'."""
        items, (a, b) = len(self.itemsets[2]), self.itemsets[3].T
        place = np.full((items, items), 2 + items + len(a), dtype=np.uint32)
        place[a, b] = place[b, a] = 2 + items + np.arange(len(a))
        np.fill_diagonal(place, 2 + np.arange(items))
        return place

    def __call__(self, baskets: Baskets) -> Any:
        from scipy import sparse

        if not baskets.counts.all():
            baskets = baskets.take(np.flatnonzero(baskets.counts))
        classes = self.classify(baskets)
        # Narrow integers sort by radix.
        order = np.argsort(classes.astype(np.min_scalar_type(self.classes)), kind="stable")
        place = np.empty(len(order), dtype=np.int32)
        place[order] = np.arange(len(order))
        kept = (self.gaps.marked(baskets) if self.gaps else baskets).renamed(self.new_ids)
        baskets = Baskets.from_lines(np.repeat(place, kept.sizes), kept.items, kept.counts[order])
        classes = classes[order]
        blocks = []
        for members in self.itemsets:
            rows, kinds, counts = self._count(baskets, classes, members)
            places = rows.astype(np.int32), kinds.astype(np.int32)
            blocks.append(sparse.csr_array((counts, places), (len(members), self.classes)))
        return sparse.vstack(blocks, "csr")

    def _count(self, baskets: Baskets, classes: Ids, members: Ids) -> tuple[Ids, Ids, Counts]:
        if members.shape[1] == 0:
            firsts = np.flatnonzero(run_starts(classes))
            return np.zeros_like(firsts), classes[firsts], np.add.reduceat(baskets.counts, firsts)
        if not self.tuned:
            return class_supports_by_sql(baskets, classes, members)
        if members.shape[1] == 1:
            # The single items are all of the items, in order.
            sizes, cells = baskets.sizes, len(members) * self.classes
            lines = baskets.items, np.repeat(classes, sizes), np.repeat(baskets.counts, sizes)
            if cells > len(baskets.items):
                return lines
            counts = count_by(lines[0] * np.int64(self.classes) + lines[1], lines[2], cells)
            filled = np.flatnonzero(counts)
            return *np.divmod(filled, self.classes), counts[filled]
        kernel = kernels.pairs_by_class
        if members.shape[1] > 2:
            rows = np.flatnonzero(baskets.sizes >= members.shape[1])
            kernel, baskets, classes = kernels.itemsets_by_class, baskets.take(rows), classes[rows]
        found = np.empty((3, self.room + 1), dtype=np.int64)
        entries = kernel(
            baskets, classes.astype(np.int64), int(self.new_ids.max()) + 1, members, found
        )
        return found[0, :entries], found[1, :entries], found[2, :entries]
