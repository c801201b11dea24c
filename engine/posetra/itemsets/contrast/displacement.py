"""A second test for patterns that are compared at equal size.

At equal size, one item takes another's place. So if one item raises the outcome, all the others
seem to lower it. Among baskets with as many *other* items that does not happen, but there a
pattern's own items add to the size, and so to an outcome that follows it. A real pattern passes
both tests, in the same direction.
"""

import math

import numpy as np

from posetra.itemsets.contrast.classes import Classes
from posetra.itemsets.contrast.closed import Patterns
from posetra.itemsets.contrast.statistics import stratified_log_p
from posetra.numerics.arrays import Ids, LogP, Mask, offsets_of, owners


class AmongOthers:
    """Compares the holders of a pattern of k items with the other baskets of k items fewer."""

    def __init__(self, classes: Classes, two_sided: bool) -> None:
        self._classes, self._two_sided = classes, two_sided
        self._rows, self._positives = classes.stratum_totals()
        sizes = classes.comparison.cases.rows.sizes
        # With this much room between groups, taking k off a key never leads into another group.
        self._keys = np.zeros(len(self._rows), dtype=np.int64)
        keys = classes.comparison.groups * 2 * (sizes.max() + 1) + sizes
        self._keys[classes.strata[classes.basket_of_row]] = keys

    def log_p(self, patterns: Patterns, upward: Mask) -> LogP:
        """The exact test of each pattern, in the direction that the test at equal size found."""
        offsets, strata, counts, hits = self._classes.by_stratum(patterns.holders)
        pattern = owners(np.diff(offsets)).astype(np.int64)
        smaller = _find(self._keys, self._keys[strata] - patterns.itemsets.sizes[pattern])
        own = _find(pattern * len(self._keys) + strata, pattern * len(self._keys) + smaller)
        rows = counts + self._rows[smaller] - np.where(own < 0, 0, counts[own])
        positives = hits + self._positives[smaller] - np.where(own < 0, 0, hits[own])

        # A downward pattern is an upward one of the other class.
        hits = np.where(upward[pattern], hits, counts - hits)
        positives = np.where(upward[pattern], positives, rows - positives)
        kept = smaller >= 0
        margins = np.column_stack([rows, positives, counts])[kept]
        offsets = offsets_of(np.bincount(pattern[kept], minlength=len(upward)))
        totals = np.bincount(pattern[kept], hits[kept], len(upward))[:, None]
        tails = stratified_log_p(offsets, margins, totals, "greater")[:, 0]
        log_p: LogP = np.minimum(tails + math.log(2) * self._two_sided, 0.0)
        return log_p


def _find(ascending: Ids, wanted: Ids) -> Ids:
    """The position of each wanted value, or -1."""
    if not len(ascending):
        return np.full(len(wanted), -1)
    positions = ascending.searchsorted(wanted).clip(max=len(ascending) - 1)
    return np.where(ascending[positions] == wanted, positions, -1)
