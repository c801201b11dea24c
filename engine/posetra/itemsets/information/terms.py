"""The terms of a log-linear model on n items, and the two sums between terms and states.

A *state* says which of the items a basket holds, and a *term* is an itemset. Both are bit masks.
Each sum is a zeta transform on all 2^n states. It is done on the low and the high half of the bits
in turn, as two matrix products that skip the itemsets which are too large to be wanted.
"""

from functools import cached_property

import numpy as np

from posetra.numerics.arrays import Floats, Ids


class Terms:
    """The itemsets of up to ``max_size`` of ``items`` items: the empty one, then by size."""

    def __init__(self, items: int, max_size: int) -> None:
        self.items, self.max_size = items, max_size
        self.masks = _small_sets(items, max_size)
        self.sizes = np.bitwise_count(self.masks).astype(np.int64)
        low_bits = items // 2
        self._high, self._rows = _half(items - low_bits, max_size, self.masks >> low_bits)
        self._low, self._columns = _half(low_bits, max_size, self.masks % (1 << low_bits))

    def __len__(self) -> int:
        return len(self.masks)

    def state_sums(self, theta: Floats) -> Floats:
        """For each state, the sum of ``theta`` over the terms that it holds."""
        grid = np.zeros((self._high.shape[1], self._low.shape[1]))
        grid[self._rows, self._columns] = theta
        sums: Floats = (self._high @ grid @ self._low.T).ravel()
        return sums

    def margins(self, weights: Floats) -> Floats:
        """For each term, the sum of ``weights`` over the states that hold it."""
        grid = self._high.T @ weights.reshape(len(self._high), len(self._low)) @ self._low
        margins: Floats = grid[self._rows, self._columns]
        return margins

    def joint_margins(self, weights: Floats) -> Floats:
        """For each two terms, the sum of ``weights`` over the states that hold both."""
        unions, position = self._unions
        joint: Floats = unions.margins(weights)[position]
        return joint

    @cached_property
    def _unions(self) -> tuple["Terms", Ids]:
        unions = Terms(self.items, 2 * self.max_size)
        position = np.zeros(1 << self.items, dtype=np.int32)
        position[unions.masks] = np.arange(len(unions))
        masks = self.masks.astype(np.int32)
        return unions, position[masks[:, None] | masks]


def _small_sets(items: int, max_size: int) -> Ids:
    masks = np.flatnonzero(np.bitwise_count(np.arange(1 << items)) <= max_size)
    return masks[np.argsort(np.bitwise_count(masks), kind="stable")]


def _half(bits: int, max_size: int, parts: Ids) -> tuple[Floats, Ids]:
    """The 0/1 matrix of states × the small sets that they hold, and the column of each part."""
    sets = np.sort(_small_sets(bits, max_size))
    holds = np.arange(1 << bits)[:, None] & sets == sets
    return holds.astype(np.float64), sets.searchsorted(parts)
