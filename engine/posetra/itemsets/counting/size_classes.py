"""The classes of basket size within which baskets count as alike."""

import numpy as np

from posetra import limits
from posetra.numerics.arrays import Counts
from posetra.tables.transactions import Transactions

_EXACT_CLASSES = 12
_GROWTH = 1.25


def basket_sizes(data: Transactions) -> Counts:
    """The sizes that occur in a log, ascending."""
    length = limits.BASKET_ITEMS + 1
    return np.flatnonzero(data.tally(lambda b: np.bincount(b.sizes, b.counts > 0, length)))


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
