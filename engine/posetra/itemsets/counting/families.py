"""Itemsets of one size with their tables of 2^size cells. Bit j of a cell stands for member j."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from posetra.itemsets.counting.gaps import Gaps
from posetra.itemsets.counting.supports import SupportCounter
from posetra.numerics.arrays import Counts, Ids


@dataclass(frozen=True)
class Family:
    """Itemsets of one size."""

    members: Ids
    """(itemsets, size) item ids."""
    tables: Callable[[Ids], Counts]
    """The cells of some rows over the whole log: (2^size, rows)."""
    unlisted: int = 0
    """Further candidates: pairs that never meet, and are too rare for that to be significant."""
    supports: Counts | None = None
    """Each table's last cell, if it is at hand."""

    @classmethod
    def counted(cls, members: Ids, cells: Counts) -> Self:
        """The family of itemsets whose cells are known."""
        return cls(members, lambda rows: cells[:, rows])

    @property
    def size(self) -> int:
        """The number of items in each itemset."""
        return int(self.members.shape[1])

    @cached_property
    def items(self) -> Ids:
        """The items that are in any itemset, ascending."""
        return np.flatnonzero(np.bincount(self.members.ravel()))

    def counts(self, rows: Ids) -> Counts:
        """The number of baskets that hold each of some rows' itemsets."""
        if self.supports is not None:
            return self.supports[rows]
        return self.tables(rows)[-1] if len(rows) else np.zeros(0, dtype=np.int64)


class Parts(NamedTuple):
    """The itemsets that must be counted to fill some tables, each listed once."""

    itemsets: list[Ids]
    """A matrix of item ids for each size that is needed."""
    place: Ids
    """(2^size, tables): each cell's itemset, numbered on through the matrices."""
    are_subsets: bool
    """Whether the counts are supports of subsets, to be inverted, or else the cells themselves."""
    gaps: Gaps | None = None
    """The gaps whose markers are among the items, if each table counts only some of the rows."""

    @classmethod
    def subsets_of(cls, members: Ids) -> Self:
        """Every subset of each row, the empty one included."""
        rows, size = members.shape
        itemsets: list[Ids] = []
        place = np.empty((1 << size, rows), dtype=np.int64)
        for held in range(size + 1):
            choices = list(itertools.combinations(range(size), held))
            distinct, where = distinct_sets(np.concatenate([members[:, c] for c in choices]))
            cells = [sum(1 << j for j in choice) for choice in choices]
            place[cells] = where.reshape(len(choices), rows) + sum(map(len, itemsets))
            itemsets.append(distinct)
        return cls(itemsets, place, are_subsets=True)

    @classmethod
    def among_known(cls, members: Ids, gaps: Gaps) -> Self:
        """Every subset of each row, with a marker in the place of each member that it lacks."""
        rows, size = members.shape
        holds = np.arange(1 << size)[:, None, None] >> np.arange(size) & 1
        variants = np.where(holds, members, gaps.markers(members).astype(np.int32))
        distinct, place = distinct_sets(variants.reshape(-1, size))
        return cls([distinct], place.reshape(1 << size, rows), are_subsets=True, gaps=gaps)

    def cells(self, counter: SupportCounter) -> Counts:
        """(2^size, tables), over the whole log."""
        counts = np.concatenate([counter.count(matrix) for matrix in self.itemsets])[self.place]
        return counter.invert(counts) if self.are_subsets else counts


def distinct_sets(members: Ids) -> tuple[Ids, Ids]:
    """The distinct itemsets, ascending within and between rows, and each row's place among them."""
    members = np.sort(members)
    place, distinct = np.zeros(len(members), dtype=np.int64), min(len(members), 1)
    width = int(members.max(initial=0)) + 1
    for column in members.T:
        keys = place * width + column
        if distinct * width <= 4 * len(keys):
            ranks = np.cumsum(np.bincount(keys) > 0)
            place, distinct = ranks[keys] - 1, int(ranks[-1]) if len(keys) else 0
        else:
            found, place = np.unique(keys, return_inverse=True)
            distinct = len(found)
    example = np.empty(distinct, dtype=np.int64)
    example[place] = np.arange(len(members))
    return members[example], place
