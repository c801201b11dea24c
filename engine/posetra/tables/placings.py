"""What each row says about its labels, in a form that costs only what it holds.

A row is one or more chains. A chain lists some labels, each with a place, and compares every two
of them. So a ranking of 300 labels takes 300 entries, and a game takes two.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from posetra.numerics.arrays import (
    Array,
    Counts,
    Floats,
    Ids,
    Mask,
    Offsets,
    Outcomes,
    blocks,
    offsets_of,
    owners,
    run_starts,
    spans,
)

_PAIRS_AT_ONCE = 1 << 17


def pairs(labels: int) -> tuple[Ids, Ids]:
    """The pairs a < b in the order that every ``outcomes`` matrix uses: (0, 1), (0, 2), …"""
    first, second = np.triu_indices(labels, 1)
    return first, second


def pair_index(a: Ids, b: Ids, labels: int) -> Ids:
    """The column of the pair of two different labels, given in either order."""
    low, high = np.minimum(a, b).astype(np.int64), np.maximum(a, b)
    index: Ids = low * (2 * labels - low - 1) // 2 + high - low - 1
    return index


def outcomes_of(ranks: Floats, tolerance: float = 0.0) -> Outcomes:
    """Positions by label (lower is better, NaN is unranked) as outcomes by pair."""
    first, second = pairs(ranks.shape[1])
    outcomes = np.empty((len(ranks), len(first)), dtype=np.int8)
    for rows in blocks(len(ranks), _PAIRS_AT_ONCE // len(first)):
        outcomes[rows] = _compare(ranks[rows][:, first], ranks[rows][:, second], tolerance)[0]
    return outcomes


def _compare(first: Floats, second: Floats, tolerance: float) -> tuple[Outcomes, Floats]:
    """1 where the first place is better and -1 where the second is, and the first one's lead."""
    with np.errstate(invalid="ignore"):
        lead = second - first
    margin = tolerance * (1 + 1e-9)
    return (lead > margin).view(np.int8) - (lead < -margin).view(np.int8), lead


class Games(NamedTuple):
    """Comparisons of two labels, in the order of their rows."""

    row: Ids
    first: Ids
    second: Ids
    outcome: Array
    """1 where the first label wins, -1 where the second does, and 0 for a tie."""
    first_side: Ids
    """Where the row lists the first label, from 0."""
    second_side: Ids

    def take(self, chosen: Ids | Mask) -> "Games":
        """Some of the games."""
        return Games(*(column[chosen] for column in self))


@dataclass(frozen=True, eq=False)
class Placings:
    """Row i has the entries ``offsets[i]:offsets[i + 1]`` of ``label``, ``place`` and ``chain``."""

    labels: int
    offsets: Offsets
    label: Ids
    place: Floats
    """Lower is better. NaN compares with nothing, and two infinite places not with each other."""
    chain: Ids | None = None
    """Consecutive entries of a row with one number are a chain. None: each row is one chain."""
    tolerance: float = 0.0
    """Places that differ by no more than this are equal."""
    equal_is_tie: bool = True
    """False where equal places only mean that the two labels were not compared."""

    @classmethod
    def of_ranks(cls, ranks: Floats) -> Self:
        """From (rows, labels) places, with NaN for unranked."""
        ranked = ~np.isnan(ranks)
        label = np.nonzero(ranked)[1].astype(np.int32)
        return cls(ranks.shape[1], offsets_of(ranked.sum(1)), label, ranks[ranked])

    @classmethod
    def of_sides(cls, labels: int, label: Ids, place: Floats) -> Self:
        """From (rows, sides) labels and their places."""
        offsets = np.arange(len(label) + 1) * label.shape[1]
        return cls(labels, offsets, label.astype(np.int32, copy=False).ravel(), place.ravel())

    @classmethod
    def of_pairs(cls, labels: int, rows: int, row: Ids, winner: Ids, loser: Ids) -> Self:
        """From preferences in any order, each of which becomes a chain of its row."""
        order = np.argsort(row, kind="stable")
        return cls(
            labels,
            offsets=offsets_of(2 * np.bincount(row, minlength=rows)),
            label=np.column_stack([winner[order], loser[order]]).astype(np.int32).ravel(),
            place=np.tile(np.array([1, 2], dtype=np.float32), len(row)),
            chain=np.repeat(np.arange(len(row), dtype=np.int32), 2),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def row(self) -> Ids:
        """Each entry's row."""
        return owners(np.diff(self.offsets))

    def take(self, rows: Ids) -> Self:
        """These rows, in this order."""
        starts = self.offsets[:-1][rows]
        lengths = self.offsets[1:][rows] - starts
        return self._with_entries(spans(starts, lengths), lengths)

    def keeping(self, kept: Mask) -> Self:
        """Only the entries of this mask."""
        return self._with_entries(kept, np.bincount(self.row[kept], minlength=len(self)))

    def _with_entries(self, entries: Ids | Mask, lengths: Counts) -> Self:
        return replace(
            self,
            offsets=offsets_of(lengths),
            label=self.label[entries],
            place=self.place[entries],
            chain=None if self.chain is None else self.chain[entries],
        )

    def by_label(self) -> Floats:
        """(rows, labels) places, with NaN for unranked. Each row must be one chain."""
        ranks = np.full((len(self), self.labels), np.nan)
        ranks[self.row, self.label] = self.place
        return ranks

    def chain_offsets(self) -> Offsets:
        """The boundaries of the chains among the entries."""
        if self.chain is None:
            return self.offsets
        starts = np.flatnonzero(run_starts(self.row) | run_starts(self.chain))
        return np.append(starts, len(self.label))

    def games(self) -> Iterator[Games]:
        """Every comparison and tie, in blocks of whole rows. A row has each pair at most once."""
        bounds = self.chain_offsets()
        lengths = np.diff(bounds)
        pairs_before = offsets_of(lengths * (lengths - 1) // 2)
        block = pairs_before[np.searchsorted(bounds, self.offsets[:-1])] // _PAIRS_AT_ONCE
        for start, stop in pairwise([*np.flatnonzero(run_starts(block)), len(self)]):
            games = self.take(np.arange(start, stop))._all_games()
            yield games._replace(row=games.row + np.int32(start))

    def _all_games(self) -> Games:
        bounds, entry = self.chain_offsets(), np.arange(len(self.label))
        later = np.repeat(bounds[1:], np.diff(bounds)) - entry - 1
        a, b = np.repeat(entry, later), spans(entry + 1, later)
        outcome, lead = _compare(self.place[a], self.place[b], self.tolerance)
        compared = ~np.isnan(lead) if self.equal_is_tie else outcome != 0
        a, b, outcome = a[compared], b[compared], outcome[compared]
        row = self.row[a]
        games = Games(
            row,
            first=self.label[a],
            second=self.label[b],
            outcome=outcome,
            first_side=a - self.offsets[row],
            second_side=b - self.offsets[row],
        )
        if self.chain is None:
            return games
        # Two chains may hold one pair. A win then counts once, and comes before a tie.
        key = pair_index(games.first, games.second, self.labels)
        key += row.astype(np.int64) * self.labels**2
        order = np.lexsort((outcome == 0, key))
        return games.take(order[run_starts(key[order])])

    @cached_property
    def outcomes(self) -> Outcomes:
        """(rows, pairs) of int8: 1 where a ≻ b, -1 where b ≻ a, and otherwise 0."""
        if self.chain is None:
            return outcomes_of(self.by_label(), self.tolerance)
        outcomes = np.zeros((len(self), self.labels * (self.labels - 1) // 2), dtype=np.int8)
        for games in self.games():
            pair = pair_index(games.first, games.second, self.labels)
            outcomes[games.row, pair] = games.outcome * np.sign(games.second - games.first)
        return outcomes

    def decided(self) -> Mask:
        """Whether each row prefers some label to another."""
        bounds = self.chain_offsets()
        starts = bounds[:-1][np.diff(bounds) > 0]
        best, worst = np.fmin.reduceat(self.place, starts), np.fmax.reduceat(self.place, starts)
        decided = np.zeros(len(self), dtype=bool)
        decided[self.row[starts[_compare(best, worst, self.tolerance)[0] != 0]]] = True
        return decided

    def with_unranked_last(self) -> Self:
        """Top-t lists: each chain ends with the labels that its row does not place."""
        placed = self.keeping(~np.isnan(self.place))
        row, bounds = placed.row, placed.chain_offsets()
        unranked = np.ones((len(self), self.labels), dtype=bool)
        unranked[row, placed.label] = False
        ends = bounds[1:][np.diff(bounds) > 0]
        which, label = np.nonzero(unranked[row[ends - 1]])
        at, chain = ends[which], placed.chain
        return replace(
            placed,
            offsets=placed.offsets + offsets_of(np.bincount(row[at - 1], minlength=len(self))),
            label=np.insert(placed.label, at, label),
            place=np.insert(placed.place, at, np.inf),
            chain=None if chain is None else np.insert(chain, at, chain[at - 1]),
        )
