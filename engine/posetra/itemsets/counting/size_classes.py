"""The classes of basket size within which baskets count as alike."""

from weakref import WeakKeyDictionary

import numpy as np

from posetra import limits
from posetra.numerics.arrays import Counts, count_by
from posetra.tables.transactions import Transactions

_EXACT_CLASSES = 12
_GROWTH = 1.25
_SIZE_COUNTS: WeakKeyDictionary[Transactions, Counts] = WeakKeyDictionary()
"""The design and each estimator ask for these, and one pass over a log serves them all."""


def size_counts(data: Transactions) -> Counts:
    """The number of baskets of each size, from 0 to the largest."""
    if data not in _SIZE_COUNTS:
        length = limits.BASKET_ITEMS + 1
        counts = data.tally(lambda b: count_by(b.sizes, b.counts, length), "Measuring the baskets")
        _SIZE_COUNTS[data] = np.trim_zeros(counts, "b")
    return _SIZE_COUNTS[data]


def basket_sizes(data: Transactions) -> Counts:
    """The sizes that occur in a log, ascending."""
    return np.flatnonzero(size_counts(data))


def size_edges(smallest: int, largest: int) -> Counts:
    """The least number of *other* items in each class: a dozen single values, then wider ranges.

    A basket with fewer other items than the smallest basket has is in no class. It must hold the
    item in question, since a log has no row for a visit without a purchase.
    """
    edges, step = [], 0
    while smallest + step <= largest:
        edges.append(smallest + step)
        step = step + 1 if step < _EXACT_CLASSES else int(step * _GROWTH)
    return np.array(edges)
