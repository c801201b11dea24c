"""The estimator with customers as the units, from the regressions within customers."""

import math
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from posetra.errors import LimitError
from posetra.itemsets.counting.families import Family
from posetra.itemsets.counting.supports import SupportCounter
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.customer_fits import CustomerFits
from posetra.itemsets.interactions.customer_scores import CustomerScores
from posetra.itemsets.interactions.estimator import Estimator, Scores
from posetra.itemsets.interactions.item_offsets import ItemOffsets, informative_rows
from posetra.itemsets.interactions.one_offs import OneOffs
from posetra.itemsets.regression.model import Effects
from posetra.numerics import exact
from posetra.numerics.arrays import Counts, Floats, Ids, LogP, blocks
from posetra.numerics.pvalues import normal_log_bound, normal_log_two_sided
from posetra.remedies import Remedy, flag
from posetra.runtime import parallel
from posetra.tables.origin import Notice

_PAIRS_AT_ONCE = 1 << 16
_AFFORDABLE = 2_000
"""Itemsets that get regressions of their own although they are not near to significant."""
_NEAR_Z = 4.0


class WithinCustomers(Estimator):
    """Each customer's baskets are compared with that customer's others.

    An itemset of three or more must pass the test ``by_size`` too. That test is cheap, and spares
    most such itemsets their regressions. ``one_offs`` add their evidence to the customers'.
    """

    def __init__(
        self,
        design: Design,
        fits: CustomerFits,
        by_size: Estimator,
        one_offs: OneOffs | None,
        candidates: Sequence[Family],
    ) -> None:
        self._design, self._fits, self._by_size, self._one_offs = design, fits, by_size, one_offs
        self._pairs = next((family for family in candidates if family.size == 2), None)

    @property
    def notices(self) -> list[Notice]:
        single, fits = self._fits.single_baskets, self._fits
        if self._one_offs and self._one_offs.confirming_z:
            text = (
                "Many pairs among the anonymous and one-time baskets are only tastes that people "
                "share. So those baskets count only for what the returning customers confirm."
            )
            return [Notice("shared_tastes", text)]
        if not single or self._one_offs:
            return []
        share = single / (single + fits.log.total)
        if share < 0.01 and self._design.adjust == "auto" and not fits.anonymous.total:
            return []
        text = (
            f"Left out of the tests: {fits.whole.origin.baskets(single)} "
            f"({f'{share:.0%}' if share >= 0.01 else 'under 1%'}) that are anonymous or someone's "
            "only one, and so say nothing about an effect within customers."
        )
        if share <= 0.5:
            return [Notice("single_baskets", text)]
        return [Notice("mostly_single_baskets", f"{text} {flag('adjust', 'auto')} counts them.")]

    def facts(self) -> dict[str, object]:
        fits = self._fits
        facts: dict[str, object] = {"strata": fits.returning}
        facts["customers"] = fits.returning + fits.single_baskets
        facts["returning_customers"] = fits.returning
        if self._design.adjust == "auto":
            facts["customers"] = fits.returning + fits.single_baskets - fits.anonymous.total
            facts["anonymous_baskets"] = fits.anonymous.total
        return facts

    def is_affordable(self, family: Family) -> bool:
        return family.size == 2 or len(family.members) <= _AFFORDABLE

    def log_p_bounds(self, family: Family) -> LogP:
        if family.size > 2:
            bounds = self._by_size.log_p_bounds(family)
            near = np.flatnonzero(bounds < normal_log_bound(np.array(_NEAR_Z)))
            bounds[near] = self._by_size.log_p(family, near)
            return bounds
        parts = (family.members[part] for part in blocks(len(family.members), _PAIRS_AT_ONCE))
        offsets = self._offsets
        self._fits.compare_pairs(family.items)  # After that, the threads only read.
        z = np.concatenate([*parallel(partial(self._pair_z, offsets), parts)])
        if self._one_offs:
            # A weighted sum of two z is at most their hypotenuse, and z² is at most -2 ln p.
            others = -2 * np.minimum(self._one_offs.log_p_bounds(family), 0)
            squares = np.nan_to_num(z**2) + np.nan_to_num(others)
            z = np.where(np.isnan(z) & np.isnan(others), np.nan, np.sqrt(squares))
        return normal_log_bound(z)

    def log_p(self, family: Family, rows: Ids) -> LogP:
        members = family.members[rows]
        scores = self._fits.scores(members)
        z = self._pair_z(self._offsets, members) if family.size == 2 else scores.z
        if self._one_offs and len(rows):
            z = self._one_offs.with_customers(family, rows, z * np.sign(scores.excess))
        if family.size == 2:
            return normal_log_two_sided(z)
        # The family is that of the cheap test. Where customers say nothing, p is 1.
        log_p = normal_log_two_sided(np.nan_to_num(z))
        larger: LogP = np.maximum(log_p, self._by_size.log_p(family, rows))
        return larger

    def estimates(self, family: Family, rows: Ids, level: float) -> exact.Estimate:
        is_scored = self._fits.is_scored(family.members[rows]) if family.size > 2 else rows >= 0
        if (unscored := int((~is_scored).sum())) <= _AFFORDABLE:
            return self._estimates(family, rows, level)
        if self._design.adjust != "auto":
            raise _too_many_regressions(unscored, family.size)
        # The cheap test dismissed these, so they keep its estimates.
        found = np.stack(self._by_size.estimates(family, rows, level))
        found[:, is_scored] = self._estimates(family, rows[is_scored], level)
        return exact.Estimate(*found)

    def _estimates(self, family: Family, rows: Ids, level: float) -> exact.Estimate:
        members = family.members[rows]
        scores = self._fits.scores(members)
        theta, variance = scores.rough_effects
        refitted = _worth_refitting(scores)
        theta[refitted], variance[refitted] = self._fits.effects(members[refitted])
        if self._one_offs and len(rows):
            other, precision = self._one_offs.effects(family, rows)
            theta, variance = _pooled(theta, scores.testable / variance, other, precision)
            count, expected, spread, _ = self._one_offs.scores(family, rows)
            excess = scores.excess + count - expected
            scores = scores._replace(excess=excess, variance=scores.variance + spread)
        width = np.sqrt(2 * level * variance) if math.isfinite(level) else np.inf
        columns = -scores.excess, scores.deviance / 2, theta, theta - width, theta + width
        return exact.Estimate(*np.where(scores.testable, columns, np.nan))

    def scores(self, family: Family, rows: Ids) -> Scores:
        own, count = self._fits.scores(family.members[rows]), family.counts(rows)
        excess, variance, clustered = own.excess, own.variance, own.clustered
        if self._one_offs and len(rows):
            other = self._one_offs.scores(family, rows)
            excess = excess + other.count - other.expected
            variance, clustered = variance + other.variance, clustered + other.variance
        return Scores(count, np.maximum(count - excess, 0), variance, clustered)

    def expected(self, family: Family, rows: Ids) -> Floats:
        """An itemset that the cheap test dismissed gets the count that this test expects."""
        if family.size == 2:
            return super().expected(family, rows)
        fitted = self._fits.is_scored(family.members[rows])
        expected = self._by_size.expected(family, rows)
        expected[fitted] = super().expected(family, rows[fitted])
        return expected

    def columns(self, family: Family, rows: Ids) -> dict[str, Counts]:
        if not len(rows):
            return {"customers": np.zeros(0, dtype=np.int64)}
        members = family.members[rows]
        customers = family.counts(rows) - self._fits.repeats(members)
        if self._design.adjust == "auto" and self._fits.anonymous.total:
            customers -= SupportCounter(self._fits.anonymous, tuned=True).count(members)
        return {"customers": customers}

    def _pair_z(self, offsets: ItemOffsets, pairs: Ids) -> Floats:
        """A pair must differ both from 0 and from what its items show with nearly all others."""
        scores = self._fits.scores(pairs)
        beyond = scores.beyond(offsets.of(pairs), offsets.variance_of(pairs))
        smaller: Floats = np.minimum(scores.z, beyond.z) * (scores.excess * beyond.excess > 0)
        return smaller

    @cached_property
    def _offsets(self) -> ItemOffsets:
        counts = self._fits.log.item_counts
        if self._pairs is None or not len(self._pairs.members):
            return ItemOffsets.none(len(counts))
        self._fits.compare_pairs(self._pairs.items)
        sample = self._pairs.members[informative_rows(self._pairs, counts)]
        scores = self._fits.scores(sample)
        variance = np.where(scores.testable, scores.variance, 0.0)
        offsets = ItemOffsets.none(len(counts)).refitted(sample, scores.excess, variance)
        if self._design.adjust != "auto" or not self._design.size:
            return offsets
        return offsets.with_trace(sample, scores.excess - variance * offsets.of(sample), variance)


def _pooled(a: Floats, precision_a: Floats, b: Floats, precision_b: Floats) -> Effects:
    """The weighted mean of two estimates, less certain by as much as they differ beyond chance.

    The one-offs' θ is across people, and the customers' within each, so the two need not agree.
    """
    variance = 1 / np.maximum(precision_a + precision_b, 1e-300)
    share_a, share_b = precision_a * variance, precision_b * variance
    # The variance of a - b by chance is 1 / precision_a + 1 / precision_b.
    chance = 1 / np.maximum(share_a * precision_b, 1e-300)
    between = np.maximum((a - b) ** 2 - chance, 0) / 2
    return Effects(share_a * a + share_b * b, variance + (share_a**2 + share_b**2) * between)


def _too_many_regressions(itemsets: int, size: int) -> LimitError:
    return LimitError(
        f"Within customers, {flag('all')} would fit {itemsets:,} itemsets of {size} items that are "
        f"not significant, and the limit is {_AFFORDABLE:,}. Leave it out, lower "
        f"{flag('max_size')}, or raise {flag('min_count')}.",
        Remedy(max_size=size - 1),
        Remedy(all=None),
    )


def _worth_refitting(scores: CustomerScores) -> Ids:
    """The rows with the most evidence. For the many others of ``--all``, one step will do."""
    z: Floats = np.nan_to_num(scores.z)
    least = min(np.sort(z)[-_AFFORDABLE:].min(initial=np.inf), _NEAR_Z)
    return np.flatnonzero(scores.testable & (z >= least))
