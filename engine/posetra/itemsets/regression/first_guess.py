"""Where the regressions of single items start: their odds among all customers' baskets together.

Newton's method needs many steps to reach a week in which an item sold nothing, or a size at which
every basket holds it. A ratio of counts gets there at once, for a small part of one step's cost.
"""

from functools import partial

import numpy as np

from posetra.itemsets.regression.customer_log import Background, CustomerBatch, CustomerLog
from posetra.numerics.arrays import Floats, Ids, owners

_NONE = 0.12
"""What to count where there are no baskets. The prior then holds an effect about there."""


def first_guess(log: CustomerLog, items: Ids, attributes: int) -> Floats:
    """(items, coefficients): ``Background.start``, plus the log of sales over expected sales.

    Only the classes of size and the levels of the first ``attributes`` are changed.
    """
    start, classes = log.background.start, log.background.classes
    kernel = partial(_sums, log.background, attributes, log.log.renumbering(items))
    sums = log.tally(kernel, "Counting sales").reshape(len(items) + 1, -1)
    sales, holders, exposure = sums[:-1, : len(start)], sums[:-1, len(start) :], sums[-1]
    total, odds = sales[:, :classes].sum(1, keepdims=True), np.exp(start[:classes])

    # By size, compare the baskets that hold an item with those that lack it.
    lacking = exposure[len(start) :] - holders
    odds = odds * (total + _NONE) / (lacking @ odds + _NONE)[:, None]
    hedge = _NONE * (1 + odds)
    by_size = np.log((sales[:, :classes] + hedge) / (lacking * odds + hedge))
    # The customers' own rates take up what all classes share, so the prior puts that at 0.
    occurs = sales[:, :classes] + lacking > 0
    by_size -= occurs * by_size.sum(1, keepdims=True) / np.maximum(occurs.sum(1, keepdims=True), 1)

    expected = total * exposure[classes : len(start)] / exposure[:classes].sum()
    by_level = np.log((sales[:, classes:] + _NONE) / (expected + _NONE))
    guess: Floats = start + np.hstack([by_size, by_level])
    return guess


def _sums(background: Background, attributes: int, new_ids: Ids, batch: CustomerBatch) -> Floats:
    """A row for each item, and a last one for all baskets.

    An item's row counts its baskets by each coefficient, and then by the class of their whole size.
    The last row has the starting odds by each coefficient, and then the baskets by that class.
    """
    trips, kept, start = batch.trips, batch.baskets.renamed(new_ids), background.start
    width, whole = len(start) + background.classes, len(start) + trips.run_class
    levels = background.classes + trips.run_levels[:, :attributes].T
    basket, cells = owners(kept.sizes), (int(new_ids.max()) + 1) * width
    rows, counts = kept.items * np.int64(width), trips.counts[basket]
    held = trips.class_if_held[basket]
    by_item = np.bincount(rows + whole[trips.run][basket], counts, cells)
    for column in (np.maximum(held, 0), *(own[trips.run][basket] for own in levels)):
        by_item += np.bincount(rows + column, counts * (held >= 0), cells)
    odds = trips.run_trips * np.exp(start)[trips.run_class]
    exposure = sum(np.bincount(column, odds, width) for column in (trips.run_class, *levels))
    return np.append(by_item, exposure + np.bincount(whole, trips.run_trips, width))
