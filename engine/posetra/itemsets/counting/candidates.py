"""The level-wise search for candidates: itemsets whose proper subsets are all frequent."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from posetra import limits
from posetra.errors import LimitError
from posetra.itemsets.counting import supports
from posetra.itemsets.counting.confounders import Confounders
from posetra.order.arrays import Array, count_by, offsets_of, run_starts, spans
from posetra.runtime import resources
from posetra.tables.baskets import Baskets
from posetra.tables.transactions import Transactions

_JOINS_AT_ONCE = 1 << 19


@dataclass(frozen=True)
class Family:
    """Itemsets of one size."""

    members: Array
    """(itemsets, size) item ids."""
    cells: Callable[[Array], Array]
    """The cells of some rows, (2^size, classes, rows). Bit j of a cell stands for member j."""


@dataclass(frozen=True)
class Counter:
    """Counts itemsets in one log, by class."""

    data: Transactions
    confounders: Confounders
    tuned: bool

    def supports(self, members: Array) -> Array:
        """(itemsets, classes) counts of the baskets that hold each row of ``members``."""
        classify, width, data = self.confounders.classify, self.confounders.classes, self.data
        size = members.shape[1]
        if width == 1 and size <= 1:
            return data.item_counts[members] if size else np.array([[data.total]])
        if not size:
            return data.tally(lambda b: count_by(classify(b), b.counts, width))[None]
        if not len(members):
            return np.zeros((0, width), dtype=np.int64)
        used = np.flatnonzero(np.bincount(members.ravel()))
        new_ids = data.renumbering(used)
        renamed = np.sort(new_ids[members], axis=1)
        count = supports.by_tiles if self.tuned else supports.by_sql

        def kernel(baskets: Baskets) -> Array:
            return count(baskets.renamed(new_ids), classify(baskets), width, renamed)

        return data.tally(kernel, f"Counting {len(members):,} itemsets of {size}")

    def invert(self, counts: Array) -> Array:
        """The supports of an itemset's subsets as its cells."""
        return (supports.cells_by_tiles if self.tuned else supports.cells_by_sql)(counts)


@dataclass(frozen=True)
class _Level:
    members: Array
    """Positions among the frequent items, ascending within a row and between rows."""
    parents: Array
    """``[i, j]`` is the row, one level down, of itemset i without its member j."""
    supports: Array


@dataclass
class Search:
    """One search. ``tags`` has a row for each item: items that share a tag are never combined."""

    counter: Counter
    items: Array
    tags: Array
    min_count: int
    budget: int = limits.CANDIDATE_CELLS
    _levels: list[_Level] = field(default_factory=list)

    def run(self, max_size: int) -> list[Family]:
        """The candidates of each size from 2 that has any. A refusal comes before its counting."""
        self.items = self.items[self.counter.data.item_counts[self.items] >= self.min_count]
        nothing = np.zeros((1, 0), dtype=np.int32)
        singles = np.arange(len(self.items), dtype=np.int32)[:, None]
        self._add(nothing, nothing)
        self._add(singles, np.zeros_like(singles))
        while len(self._levels) <= max_size:
            members, parents = self._extend(self._levels[-1])
            if not len(members):
                break
            self._add(members, parents)
        return [
            Family(self.items.astype(np.int32)[level.members], self._cells_of(size))
            for size, level in enumerate(self._levels[2:], 2)
        ]

    def _add(self, members: Array, parents: Array) -> None:
        self._levels.append(_Level(members, parents, self.counter.supports(self.items[members])))

    def _extend(self, level: _Level) -> tuple[Array, Array]:
        """Join frequent itemsets that differ in their last member, and check the other subsets."""
        size = level.members.shape[1] + 1
        frequent = np.flatnonzero(level.supports.sum(1) >= self.min_count)
        prefix, last = level.parents[frequent, -1], level.members[frequent, -1]
        keys = prefix * np.int64(len(self.items)) + last
        later = np.searchsorted(prefix, prefix, side="right") - np.arange(len(prefix)) - 1
        joins = offsets_of(later)
        edges = np.append(np.flatnonzero(run_starts(joins[:-1] // _JOINS_AT_ONCE)), len(later))
        found, total = [np.zeros((0, 2 * size), dtype=np.int32)], 0
        for start, stop in zip(edges[:-1], edges[1:], strict=True):  # noqa: RUF007
            left = np.repeat(frequent[start:stop], later[start:stop])
            right = spans(np.arange(start, stop) + 1, later[start:stop])
            added = last[right]
            kept = self._compatible(level.members[left, 0], added) if size == 2 else added >= 0
            parents = []
            for dropped in range(size - 2):
                wanted = level.parents[left, dropped] * np.int64(len(self.items)) + added
                slot = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
                kept &= keys[slot] == wanted
                parents.append(frequent[slot])
            columns = [*level.members[left].T, added, *parents, frequent[right], left]
            found.append(np.column_stack([column[kept] for column in columns]).astype(np.int32))
            total += len(found[-1])
            self._check(size, total, about=total * int(joins[-1]) // max(int(joins[stop]), 1))
        self.budget -= total * self._cost(size)
        both = np.concatenate(found)
        return both[:, :size], both[:, size:]

    def _compatible(self, first: Array, second: Array) -> Array:
        a, b = self.tags[self.items[first]], self.tags[self.items[second]]
        return np.asarray((a[:, :, None] != b[:, None, :]).all((1, 2)))

    def _cost(self, size: int) -> int:
        return (1 << size) * self.counter.confounders.strata

    def _check(self, size: int, found: int, about: int) -> None:
        if found and size > limits.ITEMSET_SIZE:
            raise LimitError(
                f"Itemsets of more than {limits.ITEMSET_SIZE} items are past the limit. "
                "Lower --max-size."
            )
        now, confounders = resources(), self.counter.confounders
        bytes_each = 8 * confounders.classes * (now.threads + 3) + 24 * size + 50
        room = now.working_bytes // 2 // bytes_each if now.memory_limit else self.budget + 1
        most = min(self.budget // self._cost(size), room)
        if found > most:
            strata = f" in {confounders.strata:,} strata" * (confounders.strata > 1)
            remedies = ["lower --max-size"] * (size > 2) + ["raise --memory-limit"] * (most == room)
            raise LimitError(
                f"At a count of {self.min_count:,} there are about {about:,} candidates of "
                f"{size} items{strata}, and the limit for those is {most:,}. "
                f"{', or '.join(['Raise --min-count or --min-support', *remedies])}."
            )

    def _cells_of(self, size: int) -> Callable[[Array], Array]:
        def cells(rows: Array) -> Array:
            full = (1 << size) - 1
            where = {full: rows}
            for subset in range(full - 1, -1, -1):
                # The lowest missing member has as many members below it as its number says.
                member = (~subset & (subset + 1)).bit_length() - 1
                wider = subset | 1 << member
                where[subset] = self._levels[wider.bit_count()].parents[where[wider], member]
            counts = [self._levels[s.bit_count()].supports[where[s]].T for s in range(full + 1)]
            return self.counter.invert(np.stack(counts))

        return cells
