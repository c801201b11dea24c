"""The sign-flip test of differences between means.

A difference is a sum over independent units. If the two labels are equal, each unit's term is as
likely to be negative as positive, so flipping the terms' signs shows what chance can do. The terms
are not centred: flipping centred ones is far too bold where a few units are large.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from posetra.numerics.arrays import Counts, Floats, Ids, Mask
from posetra.ranking.leaderboard.statements import Chance, normal_draws
from posetra.ranking.leaderboard.uncertainty import difference_variances, root

_MOST_FLIPPED = 500
"""The sums of more units than this are drawn as normal, which is faster and no bolder."""
_UNSEEN_SKEW = 2.5
"""The samples that mislead are those that miss the long tail, and so understate its skew."""
_PRECISION = 1e-14
_ROUNDING = 1e-12
"""Scores are near 1 here, so a smaller standard error is only the arithmetic's own."""


@dataclass(frozen=True)
class Shares:
    """Each unit's term of each difference. The matrices are (units, labels).

    The term for a - b is error[a] - error[b], plus the unit's share of lead[a] - lead[b]. That
    share is a mean of weight[a] and weight[b], in which the less certain label counts for more.
    With no missing scores, the term is simply the unit's summed differences over the items' number.
    """

    lead: Floats
    error: Floats
    """What the unit's residuals add to each label's lead."""
    weight: Floats
    """The unit's share of each label's information."""
    copies: Counts
    doubt: Floats
    """Each lead's variance, up to a factor."""

    @property
    def variances(self) -> Floats:
        """[a, b]: the variance of each difference, from the centred terms."""
        size = len(self.lead)
        return difference_variances(self._products[:size, :size])

    def standardised(self, added: Floats | float = 0.0) -> Floats:
        """[a, b]: the sum of the terms over the root of their squares and an ``added`` variance.

        A label that is often a little ahead and seldom far behind looks too good in a sample that
        has few of its failures. Hall's (1992) transformation takes that skew off its lead.
        """
        z = (self.lead[:, None] - self.lead) / (root(self._squares + added) + _ROUNDING)
        skew = np.minimum(self._skew, 0) * _UNSEEN_SKEW
        lead = np.where(
            z > 0, np.maximum(z + skew * (z**2 / 3 + 1 / 6) + skew**2 * z**3 / 27, 0), 0
        )
        ahead: Floats = np.minimum(lead, np.abs(z))
        return ahead - ahead.T

    def flipped(self, seed: int, draws: int) -> Chance:
        """The standardised differences when the units' signs are drawn at random."""
        size = len(self.lead)
        if self.copies.sum() <= _MOST_FLIPPED:
            terms = np.repeat(np.hstack([self.error, self.weight]), self.copies, axis=0)
            # The signs are dealt in an order that depends on neither names nor the rows' order.
            by_lead = np.argsort(self.lead.round(12), kind="stable")
            terms = terms[np.lexsort(terms[:, by_lead].round(12).T)]
            signs = np.random.default_rng(seed).integers(2, size=(len(terms), draws), dtype=np.int8)
            sums = terms.T @ (2.0 * signs - 1)
        else:
            order = np.argsort(np.tile(self.lead.round(12), 2), kind="stable")
            scale = np.maximum(root(np.diag(self._products)), 1e-150)
            correlation = self._products / np.outer(scale, scale)
            sums = normal_draws(correlation, order, draws, seed) * scale[:, None]
        spread = root(self._squares) + _ROUNDING

        def chance(a: int, others: Mask, chosen: Ids) -> Floats:
            drawn = sums if len(chosen) == draws else sums[:, chosen]
            error, weight = drawn[:size], drawn[size:]
            total = error[a] - error[others] + self._parts[a, others, None] * weight[a]
            total -= self._parts[others, a, None] * weight[others]
            z: Floats = total / spread[a, others, None]
            return z

        return chance

    @property
    def _skew(self) -> Floats:
        """[a, b]: the centred terms' summed cubes, on the scale of z, so small beside a lead."""
        mixed = (self.error**2).T * self.copies @ self.error
        cubes = np.diag(mixed)[:, None] - 3 * mixed
        skew: Floats = (cubes - cubes.T) / (root(self._squares) + _ROUNDING) ** 3
        return skew

    @cached_property
    def _parts(self) -> Floats:
        """[a, b]: the part of lead[a] - lead[b] that is shared out by a's weights."""
        parts: Floats = (self.lead[:, None] - self.lead) * self.doubt[:, None]
        parts /= self.doubt[:, None] + self.doubt
        return parts

    @cached_property
    def _products(self) -> Floats:
        """The summed outer products of the units' errors and weights, side by side."""
        terms = np.hstack([self.error, self.weight])
        products: Floats = terms.T * self.copies @ terms
        return products

    @cached_property
    def _squares(self) -> Floats:
        """[a, b]: the sum of the squared terms."""
        size, parts = len(self.lead), self._parts
        mixed, weights = self._products[size:, :size], self._products[size:, size:]
        # The terms of a's own part: with the errors, with itself, and with b's part.
        own = parts * (2 * (np.diag(mixed)[:, None] - mixed) + parts * np.diag(weights)[:, None])
        squares: Floats = self.variances + own + own.T - 2 * parts * parts.T * weights
        # A third label's huge score is in both errors, and what cancels leaves its rounding behind.
        large = np.diag(self._products)[:size]
        squares += _PRECISION * (large[:, None] + large)
        return squares
