"""What else may lie behind a contrast: basket size, and customers who come again."""

import numpy as np
import pyarrow.compute as pc

from posetra.errors import counted, excerpt
from posetra.itemsets.contrast.classes import Classes
from posetra.itemsets.contrast.search import Tested
from posetra.itemsets.contrast.statistics import common_odds_ratio
from posetra.numerics.arrays import Floats, count_by, row_sums
from posetra.remedies import flag
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice

LEADERS = 10
"""How many of the best informative patterns are checked against basket size."""


def size_notices(classes: Classes, leaders: Tested, names: list[list[str]]) -> list[Notice]:
    """A notice if a third of the leading patterns lose half their log odds ratio at equal size."""
    sizes = classes.baskets.sizes
    if classes.adjust is not None or not names or sizes.min() == sizes.max():
        return []
    before, after = leaders.odds_ratio, _at_equal_size(classes, leaders)
    with np.errstate(divide="ignore", invalid="ignore"):
        driven = np.flatnonzero(np.log(after) / np.log(before) < 0.5)
    # An infinite odds ratio cannot be halved, so it counts only where little of it is left.
    unbounded = np.isinf(before) | (before == 0)
    driven = driven[~unbounded[driven] | ((after[driven] > 0.5) & (after[driven] < 2))]
    if 3 * len(driven) < len(names):
        return []
    first = driven[0]
    text = (
        f"Basket size drives {len(driven)} of the {counted(len(names), 'leading pattern')}: "
        f"the odds ratio of {excerpt(' + '.join(names[first]))} goes from {before[first]:.3g} "
        f"to {after[first]:.3g} among baskets of equal size. Add {flag('adjust', 'size')} to "
        "compare only those."
    )
    return [Notice("size_drives", text)]


def _at_equal_size(classes: Classes, leaders: Tested) -> Floats:
    baskets, itemsets = classes.baskets, leaders.itemsets
    keys = classes.strata * (baskets.sizes.max() + 1) + baskets.sizes
    stratum = np.unique(keys, return_inverse=True)[1]
    rows, positives = (count_by(stratum, n, 1) for n in (classes.counts, classes.positives))
    ratios = []
    for items in np.split(itemsets.items, itemsets.offsets[1:-1]):
        holds = row_sums(np.isin(baskets.items, items), baskets.offsets) == len(items)
        counts, hits = (
            count_by(stratum, n * holds, 1) for n in (classes.counts, classes.positives)
        )
        margins = np.column_stack([rows, positives, counts])
        ratios.append(common_odds_ratio(np.zeros_like(rows), margins, hits)[0])
    return np.array(ratios)


def customer_notices(classes: Classes) -> list[Notice]:
    """A notice if baskets share customers, or may, and are not compared within them."""
    log, customers = classes.log, classes.rows.customers
    column = log.customer
    if column is None or column in (classes.by or "").split(","):
        return []
    opening = f"The column {excerpt(column)} looks like a customer's id. If customers come again,"
    if customers is not None:
        known = to_numpy(customers.is_valid())
        baskets, people = (
            int(classes.rows.counts[known].sum()),
            pc.count_distinct(customers).as_py(),
        )
        if baskets == people:
            return []
        opening = f"{counted(baskets, 'basket')} come from {counted(people, 'customer')}, so"
    text = (
        f"{opening} a few customers' habits can make a pattern significant: the test takes "
        "baskets as independent. To compare each customer with themselves, add "
        f"{flag('by', column)}. If the outcome never changes for a customer, give one basket "
        "for each."
    )
    return [Notice("customers_repeat", text)]


def strata_notices(classes: Classes) -> list[Notice]:
    """A notice if most of the rarer class lies in strata that hold no other."""
    rows, positives = classes.stratum_totals()
    rarer = positives if 2 * positives.sum() <= rows.sum() else rows - positives
    share = rarer[rarer == rows].sum() / rarer.sum()
    if share <= 0.5:
        return []
    text = (
        f"{share:.0%} of the smaller class lie in strata without the other class, and say "
        f"nothing. Fewer or coarser columns in {flag('by')} would use more of them."
    )
    return [Notice("thin_strata", text)]
