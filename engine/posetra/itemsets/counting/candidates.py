"""The level-wise search for candidates: itemsets whose proper subsets are all frequent."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from posetra import limits
from posetra.errors import LimitError
from posetra.itemsets.counting import pairs
from posetra.itemsets.counting.families import Family
from posetra.itemsets.counting.supports import SupportCounter
from posetra.numerics.arrays import Counts, Ids, Mask, count_by, offsets_of, run_starts, spans
from posetra.remedies import Remedy, flag
from posetra.runtime import resources

_JOINS_AT_ONCE = 1 << 19
_DEFAULT_CELLS = 4_000_000
"""Candidates × 2^size, summed over the sizes, for a search that the user did not bound."""


@dataclass(frozen=True)
class _Level:
    members: Ids
    """Positions among the frequent items, ascending within a row and between rows."""
    parents: Ids
    """``[i, j]`` is the row, one level down, of itemset i without its member j."""
    supports: Counts
    unlisted: int = 0


class _TooMany(LimitError):
    for_memory = False


@dataclass(kw_only=True)
class Search:
    """One search. Its refusals come before the counting that they are about."""

    counter: SupportCounter
    items: Ids
    tags: Ids
    """A row for each item of the log. Items that share a tag are never combined."""
    min_count: int
    may_raise: bool
    """Whether a size with too many candidates gets a higher threshold, and not a refusal."""
    least_evidence: float = 0.0
    """A pair that never meets is only listed if -ln of the chance of that may be this or more."""
    bytes_each: int = 0
    """The memory that a candidate's test needs, beyond the usual."""
    may_compile: bool = False
    """Whether the tests will load Numba, so that the search may use it at no cost."""
    thresholds: dict[int, int] = field(default_factory=dict, init=False)
    """For each size, the count that the subsets of a candidate need."""
    raised_for_memory: list[int] = field(default_factory=list, init=False)
    """The sizes whose threshold would be lower without the memory limit."""
    _levels: list[_Level] = field(default_factory=list, init=False)

    def run(self, max_size: int) -> list[Family]:
        """The candidates of each size from 2 that has any."""
        data = self.counter.data
        self.items = self.items[data.item_counts[self.items] >= self.min_count].astype(np.int32)
        nothing = np.zeros((1, 0), dtype=np.int32)
        singles = np.arange(len(self.items), dtype=np.int32)[:, None]
        self._levels += [
            _Level(nothing, nothing, np.array([data.total])),
            _Level(singles, np.zeros_like(singles), data.item_counts[self.items]),
        ]
        for size in range(2, max_size + 1):
            level = self._next_level(size)
            if not len(level.members) and not level.unlisted:
                break
            self._levels.append(level)
        return [
            Family(self.items[level.members], self._tables_of(size), level.unlisted, level.supports)
            for size, level in enumerate(self._levels[2:], 2)
        ]

    def _next_level(self, size: int) -> _Level:
        supports = self._levels[-1].supports
        self.thresholds[size] = self.thresholds.get(size - 1, self.min_count)
        while True:
            frequent = np.flatnonzero(supports >= self.thresholds[size])
            try:
                return self._pairs(frequent) if size == 2 else self._joined(frequent)
            except _TooMany as error:
                if not self.may_raise:
                    raise LimitError(error.text, *error.remedies) from None
                if error.for_memory and size not in self.raised_for_memory:
                    self.raised_for_memory.append(size)
                # Drop the rarest fifth. Ties go together, as no order among them is fair.
                self.thresholds[size] = int(np.sort(supports[frequent])[len(frequent) // 5]) + 1

    def _pairs(self, frequent: Ids) -> _Level:
        data, items = self.counter.data, self.items[frequent]
        if not self.counter.tuned or len(items) < 2:
            return self._joined(frequent)
        shared = np.unique(self.tags[items], return_counts=True)[1]
        total = math.comb(len(items), 2) - int((shared * (shared - 1) // 2).sum())
        rising, first_partner = self._partners_worth_listing(data.item_counts[items])
        partners = len(items) - first_partner
        if total > self._most(2)[0]:
            # Too many if all are listed. But no more pairs can meet than the baskets hold.
            listed = min(total, pairs.meetings(data, items) + int(partners.sum()))
            self._check(2, listed, about=listed)
        keys, supports = pairs.pair_supports(data, items, compiled=self.may_compile)
        if self.least_evidence:
            a, b = np.repeat(rising, partners), rising[spans(first_partner, partners)]
            wanted = np.sort(pairs.key_bases(len(items))[np.minimum(a, b)] + np.maximum(a, b))
            place = keys.searchsorted(wanted)
            apart = np.append(keys, -1)[place] != wanted
            keys = np.insert(keys, place[apart], wanted[apart])
            supports = np.insert(supports, place[apart], 0)
        else:
            supports = count_by(keys, supports, math.comb(len(items), 2))
            keys = np.arange(len(supports))
        members = frequent.astype(np.int32)[pairs.pairs_of(keys, len(items))]
        if (shared > 1).any():
            kept = self._compatible(members[:, 0], members[:, 1])
            members, supports = members[kept], supports[kept]
        return _Level(members, members[:, ::-1], supports, unlisted=total - len(members))

    def _partners_worth_listing(self, counts: Counts) -> tuple[Ids, Ids]:
        """The items by rising count, and where in that order each one's partners start.

        For items in a and b of N baskets, -ln P(they never meet) is at most ab / (N - a - b + 1).
        """
        rising, evidence = np.argsort(counts), self.least_evidence
        counts = counts[rising]
        needed = evidence * (self.counter.data.total - counts + 1) / (counts + evidence)
        return rising, np.maximum(counts.searchsorted(needed), np.arange(len(counts)) + 1)

    def _joined(self, frequent: Ids) -> _Level:
        """Join frequent itemsets that differ in their last member, and check the other subsets."""
        level, size = self._levels[-1], len(self._levels)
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
            found.append(np.stack([column[kept] for column in columns], axis=1, dtype=np.int32))
            total += len(found[-1])
            self._check(size, total, about=total * int(joins[-1]) // max(int(joins[stop]), 1))
        members, parent_rows = np.hsplit(np.concatenate(found), 2)
        return _Level(members, parent_rows, self.counter.count(self.items[members]))

    def _compatible(self, first: Ids, second: Ids) -> Mask:
        a, b = self.tags[self.items[first]], self.tags[self.items[second]]
        return np.asarray((a[:, :, None] != b[:, None, :]).all((1, 2)))

    def _most(self, size: int) -> tuple[int, bool]:
        """The most candidates that this size may have, and whether memory sets that."""
        budget = _DEFAULT_CELLS if self.may_raise else limits.CANDIDATE_CELLS
        spent = sum(len(level.members) << k for k, level in enumerate(self._levels[2:], 2))
        most, now = (budget - spent) >> size, resources()
        bytes_each = 8 * (now.threads + 3) + 24 * size + 50 + self.bytes_each
        room = now.working_bytes // 2 // bytes_each
        return (room, True) if now.memory_limit and room < most else (most, False)

    def _check(self, size: int, found: int, about: int) -> None:
        most, for_memory = self._most(size)
        if found <= most:
            return
        remedies = [f"Raise {flag('min_count')} or {flag('min_support')}"]
        if size > 2:
            remedies.append(f"lower {flag('max_size')}")
        if for_memory:
            remedies.append(f"raise {flag('memory_limit')}")
        error = _TooMany(
            f"At a count of {self.min_count:,} there are about {about:,} candidates of {size} "
            f"items, and the limit for those is {most:,}. {', or '.join(remedies)}.",
            Remedy(min_count=None, min_support=None),
            *([Remedy(max_size=size - 1)] if size > 2 else []),
        )
        error.for_memory = for_memory
        raise error

    def _tables_of(self, size: int) -> Callable[[Ids], Counts]:
        def tables(rows: Ids) -> Counts:
            full = (1 << size) - 1
            where = {full: rows}
            for subset in range(full - 1, -1, -1):
                # The lowest missing member has as many members below it as its number says.
                member = (~subset & (subset + 1)).bit_length() - 1
                wider = subset | 1 << member
                where[subset] = self._levels[wider.bit_count()].parents[:, member][where[wider]]
            counts = [self._levels[s.bit_count()].supports[where[s]] for s in range(full + 1)]
            return self.counter.invert(np.stack(counts))

        return tables
