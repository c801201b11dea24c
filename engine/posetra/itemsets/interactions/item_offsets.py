"""The θ that an item has with nearly every other, which is no interaction.

Size is only a noisy sign of how much a trip buys, and items follow it unequally. What remains adds
up over an itemset's items, so each item gets an offset, fitted to its candidates. They count by
their standard scores, and ever less beyond ``_TYPICAL_Z``, so real interactions do not move it.
"""

from typing import NamedTuple, Self

import numpy as np

from posetra.itemsets.counting.families import Family
from posetra.numerics.arrays import Counts, Floats, Ids

_TYPICAL_Z = 2.0
_SAMPLE = 40_000
_LEAST_CANDIDATES = 8
"""An item in fewer candidates has no offset, which would swallow a real effect."""
_PRIOR_PRECISION = 4.0
_SHARP = 1_000
"""The variance of a count from which its θ is known well enough to show a trace of size."""
_LARGEST_TRACE = 0.1
"""A θ beyond this is taken to be a real link."""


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
        return np.asarray(self.offsets.take(members.T).sum(0))

    def variance_of(self, members: Ids) -> Floats:
        """The variance of each itemset's offset."""
        return np.asarray(self.variances.take(members.T).sum(0))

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
        but a very large log can see it. It is largest among the commonest itemsets, so it is the
        greatest spread that any number of the best-measured ones clearly show.
        """
        order = np.argsort(-variance)[: np.count_nonzero(variance >= _SHARP)]
        theta, noise = excess[order] / variance[order], 1 / variance[order]
        theta, noise = (own[np.abs(theta) < _LARGEST_TRACE] for own in (theta, noise))
        beyond_chance = np.cumsum(theta**2 - noise) - _TYPICAL_Z * np.sqrt(2 * np.cumsum(noise**2))
        spreads = beyond_chance / np.maximum(np.arange(1, len(theta) + 1), _LEAST_CANDIDATES)
        return self._replace(variances=self.variances + spreads.max(initial=0) / members.shape[1])


def informative_rows(family: Family, item_counts: Counts) -> Ids:
    """A seeded sample to fit the offsets on. Common itemsets say the most, so they are likelier."""
    members, sample = family.members, max(_SAMPLE, 12 * len(family.items))
    if len(members) <= sample:
        return np.arange(len(members))
    priority = np.random.RandomState(0).gumbel(size=len(members))
    for column in members.T:
        priority += (np.log(np.maximum(item_counts, 1)) / 2).take(column)
    return np.flatnonzero(priority >= np.partition(priority, -sample)[-sample])


def trust(z: Floats) -> Floats:
    """Huber's weight of a standard score."""
    weight: Floats = _TYPICAL_Z / np.maximum(np.abs(z), _TYPICAL_Z)
    return weight
