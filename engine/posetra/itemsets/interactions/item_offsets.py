"""The θ that an item has with nearly every other, which is no interaction.

Size is only a noisy sign of how much a trip buys, and items follow it unequally. What remains adds
up over an itemset's items, so each item gets an offset, fitted to its candidates. They count by
their standard scores, and ever less beyond ``_TYPICAL_Z``, so real interactions do not move it.
"""

from typing import NamedTuple, Self

import numpy as np

from posetra.numerics.arrays import Counts, Floats, Ids

_TYPICAL_Z = 2.0
_SAMPLE = 40_000
_LEAST_CANDIDATES = 8
"""An item in fewer candidates has no offset, which would swallow a real effect."""
_PRIOR_PRECISION = 4.0
_LARGEST_TRACE = 0.03
"""The standard deviation of θ beyond which a spread is taken to be real links."""


class ItemOffsets(NamedTuple):
    """Each item's offset, and the variance of its estimate."""

    offsets: Floats
    variances: Floats

    @classmethod
    def none(cls, items: int) -> Self:
        """No offset for any item of a vocabulary."""
        return cls(np.zeros(items), np.zeros(items))

    def of(self, members: Ids) -> Floats:
        """Each itemset's offset."""
        return np.asarray(self.offsets[members].sum(1))

    def variance_of(self, members: Ids) -> Floats:
        """The variance of each itemset's offset."""
        return np.asarray(self.variances[members].sum(1))

    def refitted(self, members: Ids, excess: Floats, variance: Floats) -> Self:
        """The offsets that explain these itemsets' ``excess`` over the present ones."""
        (items, columns), size = np.unique(members.T, return_inverse=True), members.shape[1]

        def by_item(values: Floats) -> Floats:
            return np.asarray(sum(np.bincount(column, values, len(items)) for column in columns))

        is_fitted = by_item(1.0 * (variance > 0)) >= _LEAST_CANDIDATES
        start, spread = self.offsets[items], np.sqrt(variance + 1)
        fitted = start.copy()
        for attempt in range(12 * size):
            residual = excess - variance * (fitted - start)[columns].sum(0)
            # Huber's weights find the bulk from afar. Their squares then let go of the rest.
            weight = trust(residual / spread) ** (1 if attempt < 6 * size else 2) / spread
            information = by_item(weight * variance) + _PRIOR_PRECISION
            step = (by_item(weight * residual) - _PRIOR_PRECISION * fitted) / information
            fitted += is_fitted * step / size
        noise = np.maximum(by_item(weight**2 * variance), by_item((weight * residual) ** 2))
        found = self.none(len(self.offsets))
        found.offsets[items], found.variances[items] = fitted, is_fitted * noise / information**2
        return found

    def with_trace(self, members: Ids, excess: Floats, variance: Floats) -> Self:
        """The same offsets, less certain by the spread of the θ that remain beyond them.

        Offsets that add up over items do not catch all of size. The rest is too small to matter,
        but a very large log can see it. It is measured on the itemsets whose θ is known best.
        """
        sharp = variance >= 1 / _LARGEST_TRACE**2
        if not sharp.any():
            return self
        theta, noise = np.abs(excess[sharp]) / variance[sharp], 1 / variance[sharp]
        spread = np.quantile(theta**2 / _TYPICAL_Z**2 - noise, 0.95)
        return self._replace(
            variances=self.variances + np.clip(spread, 0, _LARGEST_TRACE**2) / members.shape[1]
        )


def informative_rows(members: Ids, item_counts: Counts) -> Ids:
    """A seeded sample to fit the offsets on. Common itemsets say the most, so they are likelier."""
    sample = max(_SAMPLE, 12 * int(np.count_nonzero(np.bincount(members.ravel()))))
    if len(members) <= sample:
        return np.arange(len(members))
    priority = np.random.RandomState(0).gumbel(size=len(members))
    for column in members.T:
        priority += (np.log(np.maximum(item_counts, 1)) / 2)[column]
    return np.flatnonzero(priority >= np.partition(priority, -sample)[-sample])


def trust(z: Floats) -> Floats:
    """Huber's weight of a standard score."""
    weight: Floats = _TYPICAL_Z / np.maximum(np.abs(z), _TYPICAL_Z)
    return weight
