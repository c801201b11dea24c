"""The terms of a log-linear model on n items, and the two sums between terms and states.

A *state* says which of the items a basket holds, and a *term* is an itemset. Both are bit masks.
Each sum is a zeta transform on all 2^n states. It is done on a few bits at a time, as matrix
products that skip the itemsets which are too large to be wanted.
"""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from posetra.numerics.arrays import Floats, Ids

_BITS_AT_ONCE = 5


class Terms:
    """The itemsets of up to ``max_size`` of ``items`` items: the empty one, then by size."""

    def __init__(self, items: int, max_size: int) -> None:
        self.items, self.max_size = items, max_size
        self.masks = _small_sets(items, max_size)
        self.sizes = np.bitwise_count(self.masks).astype(np.int64)
        self._holds: list[Floats] = []
        """For each group of bits, from the highest: 1 where its state holds one of its sets."""
        self._places = np.zeros(len(self.masks), dtype=np.int64)
        """Each term's place among all combinations of the groups' sets."""
        for bits in np.array_split(np.arange(items)[::-1], math.ceil(items / _BITS_AT_ONCE)):
            sets = np.sort(_small_sets(len(bits), max_size))
            states = np.arange(1 << len(bits))[:, None]
            self._holds.append((states & sets == sets).astype(np.float64))
            own = sets.searchsorted((self.masks >> bits[-1]) % len(states))
            self._places = self._places * len(sets) + own

    def __len__(self) -> int:
        return len(self.masks)

    def state_sums(self, theta: Floats) -> Floats:
        """For each state, the sum of ``theta`` over the terms that it holds."""
        grid = np.zeros(math.prod(holds.shape[1] for holds in self._holds))
        grid[self._places] = theta
        return _along_each_axis(grid, (holds.T for holds in self._holds))

    def margins(self, weights: Floats) -> Floats:
        """For each term, the sum of ``weights`` over the states that hold it."""
        return _along_each_axis(weights, self._holds)[self._places]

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
    masks = np.flatnonzero(np.bitwise_count(np.arange(1 << items, dtype=np.int32)) <= max_size)
    return masks[np.argsort(np.bitwise_count(masks), kind="stable")]


def _along_each_axis(tensor: Floats, matrices: Iterable[Floats]) -> Floats:
    """A flattened tensor with each of its axes multiplied by its own matrix.

    Each product takes the first axis and leaves it last, so in the end they are in order again.
    """
    for matrix in matrices:
        tensor = tensor.reshape(len(matrix), -1).T @ matrix
    return tensor.ravel()
