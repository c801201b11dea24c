"""Among very few nodes, a finding must also hold between baskets with as many items in all.

The number of other nodes is then a poor sign of how much a trip buys, and there are too few pairs
to learn what remains from. So all nodes seem to go together. The number of all items errs the other
way, since an item in one node leaves less room for another. A link that passes both is real.
"""

from dataclasses import replace

import numpy as np

from posetra.itemsets.counting.families import Family
from posetra.itemsets.design.choice import TOO_FEW_ITEMS
from posetra.itemsets.interactions.estimator import Amended, Estimator, signed_z
from posetra.itemsets.interactions.estimators import estimator_for
from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.levels.rolling import ITEMS_IN_ALL
from posetra.numerics.arrays import Ids, LogP
from posetra.numerics.pvalues import normal_log_two_sided


def guard(screening: Screening) -> None:
    """Add that test to the screening of a wider level, if it needs it.

    Within customers it is needless: there each node's regression on size takes in what all share.
    """
    design, subject = screening.design, screening.subject
    tested = np.count_nonzero(subject.data.item_counts[subject.eligible] >= screening.min_count)
    in_strata = not design.customers_are_units or design.one_offs
    if design.size and design.adjust != "none" and in_strata and tested < TOO_FEW_ITEMS:
        by_total = replace(design, size=False, size_free_too=False, by=(*design.by, ITEMS_IN_ALL))
        other = estimator_for(by_total, subject, screening.counter, ())
        screening.estimator = _AtLikeTotalToo(screening.estimator, other)


class _AtLikeTotalToo(Amended):
    """The larger of two p-values: that of ``inner``, and the other's in the same direction."""

    def __init__(self, inner: Estimator, by_total: Estimator) -> None:
        super().__init__(inner)
        self._by_total = by_total

    def log_p(self, family: Family, rows: Ids) -> LogP:
        log_p = self.inner.log_p(family, rows)
        if not len(rows):
            return log_p
        own = self.inner.scores(family, rows)
        z = np.sign(own.count - own.expected) * signed_z(self._by_total, family, rows)[0]
        larger: LogP = np.maximum(log_p, normal_log_two_sided(np.maximum(z, 0)))
        return larger
