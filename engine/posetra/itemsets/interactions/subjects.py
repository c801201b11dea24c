"""What ``interactions`` looks at: the items of baskets, or the preferences of rankings."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.counting.families import Family, Parts, distinct_sets
from posetra.itemsets.counting.gaps import Gaps
from posetra.itemsets.counting.supports import SupportCounter
from posetra.numerics.arrays import Counts, Floats, Ids, blocks, offsets_of
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.rankings import Rankings, pairs
from posetra.tables.transactions import Transactions

_CELLS_AT_ONCE = 1 << 21


class Items:
    """Items that a basket holds or lacks. Two values of one column are never combined."""

    def __init__(self, data: Transactions) -> None:
        self.data = data.as_sets()
        source = pc.dictionary_encode(data.items["source"]).combine_chunks().indices
        own = np.arange(-1, -1 - len(source), -1, dtype=np.int32)
        self.tags: Ids = to_numpy(source.fill_null(pa.array(own, source.type)))[:, None]
        """A row for each item: its column, or else a negative number of its own."""
        self.eligible: Ids = data.by_name
        """The items to search, in an order that no input order affects."""
        self.gaps = Gaps.of(self.data)
        """In a table with gaps, an itemset is counted in the rows that have its columns."""
        self._marked: tuple[Transactions, Transactions] | None = None

    def find(self, name: str) -> int:
        """An item's id."""
        return self.data.find_item(name)

    def identity(self, members: Ids) -> Ids:
        """Numbers that two itemsets share exactly when they are the same test."""
        return members

    def mirror_keys(self) -> Ids | None:
        """For each item a number, which the two values of a two-valued column share, if any do.

        Such values are each other's absence, so swapping them only turns a table over.
        """
        values = np.flatnonzero(self.tags[:, 0] >= 0)
        column = self.tags[values, 0]
        is_mirrored = (np.bincount(column) == 2)[column]
        if not is_mirrored.any():
            return None
        keys = np.arange(len(self.tags))
        keys[values[is_mirrored]] = len(keys) + column[is_mirrored]
        return keys

    def parts_of(self, members: Ids) -> Parts:
        """The itemsets whose counts fill these itemsets' tables."""
        return Parts.among_known(members, self.gaps) if self.gaps else Parts.subsets_of(members)

    def tested(self, counter: SupportCounter, family: Family) -> Family:
        """A family of the search, with the cells that are to be tested."""
        return self.family_of(counter, family.members) if self.gaps else family

    def family_of(self, counter: SupportCounter, members: Ids) -> Family:
        """Any itemsets, whether or not they are candidates."""
        if self.gaps is None:
            return Family.counted(members, self.parts_of(members).cells(counter))
        if self._marked is None or self._marked[0] is not counter.data:
            self._marked = counter.data, self.gaps.marked_log(counter.data)
        counter = replace(counter, data=self._marked[1])
        parts = blocks(len(members), _CELLS_AT_ONCE >> members.shape[1])
        cells = [self.parts_of(members[part]).cells(counter) for part in parts]
        return Family.counted(members, np.hstack(cells))

    def worded(
        self, family: Family, rows: Ids, pinned: Sequence[int], theta: Callable[[], Floats]
    ) -> Family:
        """These rows of a family, as they are best reported. ``theta`` computes their θ."""
        return Family(family.members[rows], lambda part: family.tables(rows[part]))


class Preferences(Items):
    """Preferences a>b. Item 2p says that the first label of pair p wins, and 2p + 1 the second.

    A preference's opposite is the reverse preference, so a table counts only the rows that compare
    every pair involved. Preferences that share a label are never combined: they are associated
    even in uniformly random rankings.
    """

    def __init__(self, rankings: Rankings, attributes: Mapping[str, pa.Array]) -> None:
        """``attributes`` are text columns, with a value for each row."""
        rankings = rankings.with_sorted_labels()
        self.data, self.gaps = _as_transactions(rankings, attributes), None
        self.tags = np.repeat(np.column_stack(pairs(len(rankings.labels))), 2, axis=0)
        counts = self.data.item_counts.reshape(-1, 2)
        self.eligible = 2 * np.arange(len(counts)) + counts.argmax(1)

    def find(self, name: str) -> int:
        return super().find(re.sub(r"\s*>\s*", ">", name))

    def identity(self, members: Ids) -> Ids:
        return members >> 1

    def mirror_keys(self) -> None:
        return None

    def parts_of(self, members: Ids) -> Parts:
        rows, size = members.shape
        reversed_in = ~np.arange(1 << size)[:, None, None] >> np.arange(size) & 1
        variants, place = distinct_sets((members ^ reversed_in).reshape(-1, size))
        return Parts([variants], place.reshape(1 << size, rows), are_subsets=False)

    def tested(self, counter: SupportCounter, family: Family) -> Family:
        return self.family_of(counter, family.members)

    def worded(
        self, family: Family, rows: Ids, pinned: Sequence[int], theta: Callable[[], Floats]
    ) -> Family:
        """Reverse preferences so that the user's own appear as given, and θ is positive."""
        members = family.members[rows]
        size = members.shape[1]
        reverse = np.isin(members ^ 1, pinned)
        free = ~np.isin(members >> 1, np.array(pinned, dtype=np.int64) >> 1)
        negative = np.flatnonzero(((theta() < 0) ^ (reverse.sum(1) % 2 == 1)) & free.any(1))
        reverse[negative, size - 1 - free[negative, ::-1].argmax(1)] = True
        source: Ids = np.arange(1 << size)[:, None] ^ (reverse @ (1 << np.arange(size)))
        cells: Counts = np.take_along_axis(family.tables(rows), source, axis=0)
        return Family.counted(members ^ reverse, cells)


def _as_transactions(rankings: Rankings, attributes: Mapping[str, pa.Array]) -> Transactions:
    labels, outcomes, weights = rankings.labels, rankings.outcomes, rankings.weights
    batches, counts = [], np.zeros(2 * outcomes.shape[1])
    for rows in blocks(len(outcomes), (1 << 20) // outcomes.shape[1]):
        row, pair = np.nonzero(outcomes[rows])
        items = (2 * pair + (outcomes[rows][row, pair] < 0)).astype(np.int32)
        offsets = offsets_of(np.count_nonzero(outcomes[rows], axis=1))
        extra = tuple(column[rows] for column in attributes.values())
        batches.append(Baskets(offsets, items, weights[rows], extra).to_arrow())
        counts += np.bincount(items, weights[rows][row], len(counts))
    ends = zip(*pairs(len(labels)), strict=True)
    names = [f"{labels[x]}>{labels[y]}" for a, b in ends for x, y in ((a, b), (b, a))]
    vocabulary = {"id": np.arange(len(names)), "name": names, "count": counts.astype(np.int64)}
    return Transactions(
        pa.table(vocabulary),
        int(weights.sum()),
        lambda: batches,
        attributes=tuple(attributes),
        origin=rankings.origin,
    )
