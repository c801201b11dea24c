"""Which items a customer buys more in one place than in another.

Only those need a term for each place in their regressions. In a chain with one range they are few,
and hundreds of needless terms would cost most of the time and some of the evidence.
"""

from functools import partial

import numpy as np
from scipy import sparse

from posetra.itemsets.regression.customer_log import CustomerBatch, CustomerLog
from posetra.numerics.arrays import Floats, Ids, Mask

_CLEAR_Z = 3.0
_HARMLESS_SHIFT = 0.25
"""Two items that exceed chance by X each move their pair's z by at most X / √baskets."""


def follow_the_place(log: CustomerLog, items: Ids) -> Mask:
    """The items whose χ² between places, within customers, exceeds chance by enough to matter.

    The place is the log's last attribute.
    """
    *others, places = map(len, log.background.levels)
    kernel = partial(_sums, log.log.renumbering(items), sum(others), places)
    excess, variance = log.tally(kernel, "Comparing places").reshape(2, len(items), places)
    # Where hardly any purchase is expected, a single one says little.
    tempered = variance + 0.5
    share = variance / tempered
    statistic = ((excess**2 - variance) / tempered).sum(1)
    by_chance = _CLEAR_Z * np.sqrt((2 * share**2 + share / tempered).sum(1))
    follow: Mask = statistic > np.maximum(by_chance, _HARMLESS_SHIFT * np.sqrt(log.log.total))
    return follow


def _sums(new_ids: Ids, first_level: int, places: int, batch: CustomerBatch) -> Floats:
    """Each item's excess at each place and its variance, if customers spread it like the rest."""
    trips, kept, items = batch.trips, batch.baskets.renamed(new_ids), int(new_ids.max()) + 1
    place = trips.run_levels[trips.run, -1].astype(np.int64) - first_level
    customers, sizes = len(trips.starts) - 1, kept.sizes
    lines = trips.counts * batch.baskets.sizes
    shares = lines / np.maximum(np.bincount(trips.customer, lines), 1)[trips.customer]
    spread = sparse.csr_array((shares, (trips.customer, place)), (customers, places))
    counts = np.repeat(trips.counts, sizes)
    where = kept.items, np.repeat(trips.customer, sizes)
    bought = sparse.csr_array((counts, where), (items, customers))
    cells = kept.items * np.int64(places) + np.repeat(place, sizes)
    excess = np.bincount(cells, counts, items * places) - (bought @ spread).toarray().ravel()
    return np.append(excess, np.maximum((bought @ (spread - spread * spread)).toarray(), 0))
