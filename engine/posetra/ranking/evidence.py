"""What a learner knows about each pair of labels, and the orders that follow from it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from posetra.numerics import intervals
from posetra.numerics.arrays import Counts, Floats, Mask, Outcomes, blocks
from posetra.tables.rankings import pairs, square

_VALUES_AT_ONCE = 1 << 18


@dataclass(frozen=True)
class PairEvidence:
    """Arrays of shape (queries, pairs), for the pairs a < b of ``labels`` labels."""

    labels: int
    wins: Floats
    """The part of ``total`` that prefers a."""
    total: Floats
    """The neighbours that compare the pair, or their effective number."""
    share: Floats
    """The best guess at P(a ≻ b), even where ``total`` is 0. Only complete rankings use it."""
    neighbours: Counts
    """One count for each query."""
    by_majority: bool = False
    """Whether ``ranks`` lets a pair's own share overrule the sums, as is safe for ``auto``'s."""
    local_cycles: bool = True
    """False for the rule of stored format 1, where a cycle silences every weaker pair."""

    @classmethod
    def of_shares(cls, labels: int, share: Floats, total: Floats, neighbours: Counts | int) -> Self:
        """A model's probabilities, with the weight that it claims for them."""
        total = np.broadcast_to(total, share.shape).astype(np.float64)
        return cls(labels, share * total, total, share, np.broadcast_to(neighbours, len(share)))

    @classmethod
    def of_counts(
        cls, labels: int, wins: Floats, total: Floats, rows: Counts, prior: Floats
    ) -> Self:
        """Counts, with the ``prior`` share for a pair that has none."""
        share = np.where(total > 0, wins / np.where(total > 0, total, 1), prior)
        return cls(labels, wins, total, share, rows)

    def only(self, queries: Mask) -> Self:
        """The same, with nothing known about the queries where ``queries`` is false."""
        wins, total = self.wins * queries[:, None], self.total * queries[:, None]
        return replace(self, wins=wins, total=total, neighbours=self.neighbours * queries)

    @cached_property
    def _strengths(self) -> Floats:
        close = intervals.acyclic_strengths
        if self.local_cycles:
            close = intervals.strengths_without_cycles
        strengths = np.empty((len(self.wins), self.labels, self.labels))
        for part in blocks(len(strengths), _VALUES_AT_ONCE // self.labels**2):
            lead = intervals.evidence_against_even(self.wins[part], self.total[part])
            strengths[part] = close(square(lead, -lead, self.labels))
        return strengths

    def ranks(self) -> Counts:
        """Complete rankings, by the sum of the shares. The earlier label wins a tie.

        ``by_majority`` then swaps neighbours until each is the likelier winner over the next.
        """
        shares = square(self.share, 1 - self.share, self.labels)
        order = np.argsort(-np.round(shares.sum(2), 9), axis=1, kind="stable")
        if self.by_majority:
            _swap_neighbours(order, shares)
        return np.argsort(order, axis=1) + 1

    def cuts(self, beta: float) -> tuple[Floats, Floats]:
        """Each pair's β-cut."""
        return intervals.beta_cut(self.wins, self.total, beta)

    def scores(self, cuts: tuple[Floats, Floats], compared: Mask) -> tuple[Floats, Floats]:
        """Each label's score interval. One never ``compared`` is left out, and gets NaN."""
        first, second = pairs(self.labels)
        counted = compared[first] & compared[second]
        lower, upper = cuts

        def summed(as_first: Floats, as_second: Floats) -> Floats:
            sums = as_first @ label_matrix(first, counted, self.labels)
            sums += as_second @ label_matrix(second, counted, self.labels)
            return np.where(compared, sums, np.nan)

        return summed(lower, 1 - upper), summed(upper, 1 - lower)

    def order(self, beta: float, rule: str, compared: Mask) -> Mask:
        """The strict partial orders ``[query, a, b]``: true where a ≻ b is stated."""
        if rule == "dominance":
            return intervals.dominance(*self.scores(self.cuts(beta), compared))
        return self._strengths > intervals.level_of(beta) + intervals.MARGIN


def _swap_neighbours(order: Counts, shares: Floats) -> None:
    """Improve orders in place. Each swap raises the expected Kendall τ, so the swaps end."""
    query, swapped = np.arange(len(order)), True
    while swapped:
        swapped = False
        for place in range(order.shape[1] - 1):
            wrong = shares[query, order[:, place], order[:, place + 1]] < 0.5 - intervals.MARGIN
            order[wrong, place : place + 2] = order[wrong, place : place + 2][:, ::-1]
            swapped |= bool(wrong.any())


def label_matrix(label: Counts, counted: Mask, labels: int) -> Any:
    """A (pairs, labels) matrix that adds each counted pair's value to its ``label``.

    It is sparse where the labels are many.
    """
    if labels <= 32:
        return np.eye(labels)[label] * counted[:, None]
    from scipy.sparse import csr_array

    return csr_array(
        (counted.astype(float), label, np.arange(len(label) + 1)), (len(label), labels)
    )


def order_of(ranks: Counts) -> Mask:
    """Complete rankings as order matrices."""
    better: Mask = ranks[:, :, None] < ranks[:, None, :]
    return better


def stated_outcomes(order: Mask) -> Outcomes:
    """Order matrices as outcomes by pair."""
    first, second = pairs(order.shape[1])
    stated: Outcomes = order[:, first, second].view(np.int8) - order[:, second, first].view(np.int8)
    return stated
