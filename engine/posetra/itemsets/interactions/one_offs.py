"""The baskets that are anonymous or someone's only one, beside those of returning customers."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from statistics import NormalDist

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.counting.families import Family
from posetra.itemsets.counting.passes import recounted, rewritten
from posetra.itemsets.design.arrangement import Arranged
from posetra.itemsets.design.profile import LogProfile
from posetra.itemsets.interactions.customer_scores import CustomerScores
from posetra.itemsets.interactions.estimator import Estimator, Scores, signed_z
from posetra.numerics.arrays import Counts, Floats, Ids, LogP, Mask
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.transactions import Transactions

_CLEAR_Z = 2.0
_GOOD_PART = 0.25
_PROPOSING_Z = 3.5
_SEVERAL = 3


class OneOffs:
    """Tests the whole log's itemsets on the one-off baskets alone."""

    def __init__(
        self,
        estimator_for: Callable[[Sequence[Family]], Estimator],
        family_of: Callable[[Ids], Family],
        customer_scores: Callable[[Ids], CustomerScores],
        candidates: Sequence[Family],
    ) -> None:
        """The last two functions take a matrix of itemsets.

        ``family_of`` counts them in the one-off baskets, and ``customer_scores`` in the others.
        """
        self._customer_scores = customer_scores
        self._bounds: dict[int, LogP] = {}
        self._estimator_for, self._family_of = estimator_for, family_of
        self._candidates = [(family, family_of(family.members)) for family in candidates]

    def log_p_bounds(self, family: Family) -> LogP:
        """``Estimator.log_p_bounds``, for a family of the candidates."""
        if family.size not in self._bounds:
            own = self._own(family, np.arange(len(family.members)))[0]
            self._bounds[family.size] = self._estimator.log_p_bounds(own)
        return self._bounds[family.size]

    def with_customers(self, family: Family, rows: Ids, z: Floats) -> Floats:
        """The |z| of the one-offs together with the returning customers' signed ``z``.

        Each is weighted by the root of its information. But one-offs cannot tell a link from a
        taste that the same people have for both items. They are left out where the returning
        customers show that this is what it is, or fail to reach ``confirming_z``.
        """
        own_z, own = signed_z(self._estimator, *self._own(family, rows))
        theirs, z = self._customer_scores(family.members[rows]), np.nan_to_num(z)
        counts = ~self._is_taste(family, rows, own)
        if self.confirming_z:
            counts &= np.sign(own_z) * z >= self.confirming_z
        weights = np.where(theirs.testable, theirs.variance, 0.0), own.variance * counts
        total = np.sqrt(weights[0]) * z + np.sqrt(weights[1]) * own_z
        testable = theirs.testable | (own.variance > 0)
        information = np.where(testable, np.maximum(weights[0] + weights[1], 1e-300), np.nan)
        combined: Floats = np.abs(total) / np.sqrt(information)
        return combined

    @cached_property
    def confirming_z(self) -> float:
        """The z that returning customers must reach before the one-offs count. Usually it is 0.

        Where many of the one-offs' pairs are plainly tastes, others will be that less plainly. The
        one-offs then only propose pairs, and the customers confirm them, corrected for so many.
        """
        for family, own in self._candidates:
            if family.size == 2:
                rows = np.flatnonzero(self.log_p_bounds(family) < -(_PROPOSING_Z**2) / 2)
                z, scores = signed_z(self._estimator, own, rows)
                proposed = np.abs(z) > _PROPOSING_Z
                tastes = (self._is_taste(family, rows, scores) & proposed).sum()
                if tastes >= max(_SEVERAL, proposed.sum() / 10):
                    return -NormalDist().inv_cdf(0.025 / proposed.sum())
        return 0.0

    def _is_taste(self, family: Family, rows: Ids, own: Scores) -> Mask:
        theirs = self._customer_scores(family.members[rows])
        if family.size > 2 or not len(rows):
            return _falls_short(theirs, own)
        own_family, own_rows = self._own(family, rows)
        cells = own_family.tables(own_rows)
        explain = _habits_explain(family.tables(rows) - cells, theirs, cells, own)
        return _falls_short(theirs, own) & explain

    def scores(self, family: Family, rows: Ids) -> Scores:
        """``Estimator.scores``."""
        return self._estimator.scores(*self._own(family, rows))

    def effects(self, family: Family, rows: Ids) -> tuple[Floats, Floats]:
        """A finite θ for each itemset, and its precision, which is 0 if it is untestable."""
        fit = self._estimator.estimates(*self._own(family, rows), 0.5)
        # With an empty cell, the finite end of the interval stands for half a basket there.
        theta = np.select([fit.theta == np.inf, fit.theta == -np.inf], [fit.lower, fit.upper])
        is_finite = np.isfinite(fit.theta)
        with np.errstate(invalid="ignore"):
            precision = np.where(is_finite, 4 / (fit.upper - fit.lower) ** 2, 0.5)
        return np.where(is_finite, fit.theta, theta), precision * ~np.isnan(fit.theta)

    @cached_property
    def _estimator(self) -> Estimator:
        return self._estimator_for([own for _, own in self._candidates])

    def _own(self, family: Family, rows: Ids) -> tuple[Family, Ids]:
        for whole, own in self._candidates:
            if whole is family:
                return own, rows
        return self._family_of(family.members[rows]), np.arange(len(rows))


def _rough_theta(scores: Scores) -> Floats:
    ratio = 1 + (scores.count - scores.expected) / np.maximum(scores.variance, 1e-9)
    theta: Floats = np.log(np.maximum(ratio, 0.01))
    return theta


def _falls_short(theirs: CustomerScores, own: Scores) -> Mask:
    """Where the returning customers have clearly less of an effect than the one-offs' θ implies."""
    theta, variance = _rough_theta(own), np.maximum(theirs.variance, 1e-9)
    # The least excess for each unit of variance: that of two baskets each, or of very many.
    implied = np.where(theta > 0, 2 * np.tanh(theta / 2), np.expm1(np.minimum(theta, 0)))
    error = np.sqrt(1 / variance + 1 / np.maximum(own.variance, 1e-9))
    short: Mask = np.sign(theta) * (implied - theirs.excess / variance) > _CLEAR_Z * error
    return short


def _habits_explain(
    their_cells: Counts, theirs: CustomerScores, own_cells: Counts, own: Scores
) -> Mask:
    """Where habits alone give the returning customers a good part of the one-offs' θ for a pair."""

    def log_lift(expected: Floats, cells: Counts) -> Floats:
        apart = (cells[1] + cells[3]) * (cells[2] + cells[3].astype(np.float64)) / cells.sum(0)
        lift: Floats = np.log((np.maximum(expected, 0) + 0.5) / (apart + 0.5))
        return lift

    habits = log_lift(their_cells[-1] - theirs.excess, their_cells)
    habits -= log_lift(own.expected, own_cells)
    theta = _rough_theta(own)
    explain: Mask = np.sign(theta) * habits > _GOOD_PART * np.abs(theta)
    return explain


def one_off_baskets(arrangement: Arranged) -> Transactions:
    """The log of just those baskets."""
    log, customer = arrangement.log, arrangement.customer
    assert customer is not None
    regulars = LogProfile(log).regulars(log.attributes[customer])
    return recounted(rewritten(log, partial(_not_of, customer, regulars), log.attributes))


def _not_of(customer: int, regulars: pa.Array, baskets: Baskets) -> Baskets:
    return baskets.take(np.flatnonzero(~to_numpy(pc.is_in(baskets.attributes[customer], regulars))))
