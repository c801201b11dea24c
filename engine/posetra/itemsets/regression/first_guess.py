"""Where the regressions of single items start: their rates among all customers' baskets together.

Newton's method needs many steps to reach a week in which an item sold nothing, or ten times as
much as usual. A ratio of counts gets there at once, for a small part of one step's cost.
"""

from functools import partial

import numpy as np

from posetra.itemsets.regression.customer_log import Background, CustomerBatch, CustomerLog
from posetra.numerics.arrays import Floats, Ids, owners

_NO_SALES = 0.12
"""What to count for a level without sales. The prior then holds its effect about there."""


def first_guess(log: CustomerLog, items: Ids, attributes: int) -> Floats:
    """(items, coefficients): ``Background.start``, plus the log of sales over expected sales.

    Only the classes of size and the levels of the first ``attributes`` are changed.
    """
    background = log.background
    kernel = partial(_sales, background, attributes, log.log.renumbering(items))
    sums = log.tally(kernel, "Counting sales").reshape(len(items) + 1, -1)
    sales, exposure = sums[:-1], sums[-1]
    sizes = slice(background.classes)
    expected = np.outer(sales[:, sizes].sum(1), exposure / exposure[sizes].sum())
    guess: Floats = background.start + np.log((sales + _NO_SALES) / (expected + _NO_SALES))
    return guess


def _sales(background: Background, attributes: int, new_ids: Ids, batch: CustomerBatch) -> Floats:
    """Each item's baskets by class and by level, and in a last row all baskets' starting odds."""
    trips, kept, start = batch.trips, batch.baskets.renamed(new_ids), background.start
    levels = background.classes + trips.run_levels[:, :attributes].T
    basket = owners(kept.sizes)
    counted = trips.class_if_held[basket] >= 0
    basket, rows = basket[counted], kept.items[counted] * np.int64(len(start))
    cells = (int(new_ids.max()) + 1) * len(start)
    sales = sum(
        np.bincount(rows + column[basket], trips.counts[basket], cells)
        for column in (trips.class_if_held, *levels[:, trips.run])
    )
    odds = trips.run_trips * np.exp(start)[trips.run_class]
    exposure = sum(np.bincount(column, odds, len(start)) for column in (trips.run_class, *levels))
    return np.append(sales, exposure)
