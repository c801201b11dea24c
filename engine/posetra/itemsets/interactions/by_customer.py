"""``--customer``: the tests and estimates of a search, from the fits within customers."""

import math
from functools import cached_property

import numpy as np

from posetra.errors import LimitError, counted
from posetra.itemsets.counting.families import Family
from posetra.itemsets.interactions.customer_scores import CustomerScores
from posetra.itemsets.interactions.evidence import Evidence, Scores
from posetra.itemsets.interactions.item_offsets import ItemOffsets, informative_rows
from posetra.itemsets.interactions.within_customers import WithinCustomers
from posetra.numerics import exact
from posetra.numerics.arrays import Floats, Ids, LogP, blocks
from posetra.numerics.pvalues import normal_log_bound, normal_log_two_sided
from posetra.remedies import flag
from posetra.tables.origin import Notice

_PAIRS_AT_ONCE = 1 << 16
_AFFORDABLE = 2_000
"""Itemsets that get regressions of their own although they are not near to significant."""
_NEAR_Z = 4.0


class ByCustomer(Evidence):
    """Customers are the units. An itemset of three or more must pass the test ``by_size`` too.

    That test is cheap, and spares most such itemsets their regressions.
    """

    def __init__(self, customers: WithinCustomers, by_size: Evidence, pairs: Ids) -> None:
        """``pairs`` are the candidates, to which the items' offsets are fitted."""
        self.customers, self._by_size, self._pairs = customers, by_size, pairs

    @property
    def notices(self) -> list[Notice]:
        single, returning = self.customers.single_baskets, self.customers.returning
        if not single:
            return []
        baskets = single + self.customers.log.total
        text = (
            f"{counted(single, 'customer')} of {single + returning:,} had one basket, which says "
            f"nothing about an effect within customers: {_percent(single / baskets)} of the "
            "baskets are left out of the tests."
        )
        if 2 * single <= baskets:
            return [Notice("single_baskets", text)]
        advice = (
            f"As that is most of the log, {flag('adjust', 'size')} without {flag('customer')} "
            "suits it better."
        )
        return [Notice("mostly_single_baskets", f"{text} {advice}")]

    def is_affordable(self, family: Family) -> bool:
        return family.size == 2 or len(family.members) <= _AFFORDABLE

    def log_p_bounds(self, family: Family) -> LogP:
        if family.size > 2:
            bounds = self._by_size.log_p_bounds(family)
            near = np.flatnonzero(bounds < normal_log_bound(np.array(_NEAR_Z)))
            bounds[near] = self._by_size.log_p(family, near)
            return bounds
        parts = (family.members[part] for part in blocks(len(family.members), _PAIRS_AT_ONCE))
        return np.concatenate([normal_log_bound(self._pair_z(pairs)) for pairs in parts])

    def log_p(self, family: Family, rows: Ids) -> LogP:
        if family.size == 2:
            return normal_log_two_sided(self._pair_z(family.members[rows]))
        # The family is that of the cheap test. Where customers say nothing, p is 1.
        z = np.nan_to_num(self.customers.scores(family.members[rows]).z)
        larger: LogP = np.maximum(normal_log_two_sided(z), self._by_size.log_p(family, rows))
        return larger

    def estimates(self, family: Family, rows: Ids, level: float) -> exact.Estimate:
        members = family.members[rows]
        unfitted = self.customers.unscored(members) if family.size > 2 else []
        if len(unfitted) > _AFFORDABLE:
            raise LimitError(
                f"{flag('customer')} would fit {len(unfitted):,} itemsets of {family.size} items "
                f"that are not significant, and the limit is {_AFFORDABLE:,}. Leave out "
                f"{flag('all', True)}, lower {flag('max_size')}, or raise {flag('min_count')}."
            )
        scores = self.customers.scores(members)
        theta, variance = scores.rough_effects
        refitted = _worth_refitting(scores)
        theta[refitted], variance[refitted] = self.customers.effects(members[refitted])
        width = np.sqrt(2 * level * variance) if math.isfinite(level) else np.inf
        columns = -scores.excess, scores.deviance / 2, theta, theta - width, theta + width
        return exact.Estimate(*np.where(scores.testable, columns, np.nan))

    def scores(self, family: Family, rows: Ids) -> Scores:
        found, count = self.customers.scores(family.members[rows]), family.tables(rows)[-1]
        return Scores(count, np.maximum(count - found.excess, 0), found.variance, found.clustered)

    def _pair_z(self, pairs: Ids) -> Floats:
        """A pair must differ both from 0 and from what its items show with nearly all others."""
        offsets = self._offsets
        scores = self.customers.scores(pairs)
        beyond = scores.beyond(offsets.of(pairs), offsets.variance_of(pairs))
        smaller: Floats = np.minimum(scores.z, beyond.z) * (scores.excess * beyond.excess > 0)
        return smaller

    @cached_property
    def _offsets(self) -> ItemOffsets:
        counts = self.customers.log.item_counts
        if not len(self._pairs):
            return ItemOffsets.none(len(counts))
        self.customers.compare_pairs(np.flatnonzero(np.bincount(self._pairs.ravel())))
        sample = self._pairs[informative_rows(self._pairs, counts)]
        scores = self.customers.scores(sample)
        variance = np.where(scores.testable, scores.variance, 0.0)
        return ItemOffsets.none(len(counts)).refitted(sample, scores.excess, variance)


def _worth_refitting(scores: CustomerScores) -> Ids:
    """The rows with the most evidence. For the many others of ``--all``, one step will do."""
    z: Floats = np.nan_to_num(scores.z)
    least = min(np.sort(z)[-_AFFORDABLE:].min(initial=np.inf), _NEAR_Z)
    return np.flatnonzero(scores.testable & (z >= least))


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else "under 1%"
