"""The baskets that are anonymous or someone's only one, beside those of returning customers."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.counting.families import Family
from posetra.itemsets.counting.passes import recounted, rewritten
from posetra.itemsets.design.arrangement import Arranged
from posetra.itemsets.design.profile import LogProfile
from posetra.itemsets.interactions.estimator import Estimator, Scores, signed_z
from posetra.numerics.arrays import Floats, Ids, LogP
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.transactions import Transactions


class OneOffs:
    """Tests the whole log's itemsets on the one-off baskets alone."""

    def __init__(
        self,
        estimator_for: Callable[[Sequence[Family]], Estimator],
        family_of: Callable[[Ids], Family],
        candidates: Sequence[Family],
    ) -> None:
        """``family_of`` counts a matrix of itemsets in the one-off baskets."""
        self._estimator_for, self._family_of = estimator_for, family_of
        self._candidates = [(family, family_of(family.members)) for family in candidates]

    def log_p_bounds(self, family: Family) -> LogP:
        """``Estimator.log_p_bounds``."""
        return self._estimator.log_p_bounds(self._own(family, np.arange(len(family.members)))[0])

    def signed_z(self, family: Family, rows: Ids) -> tuple[Floats, Scores]:
        """Each itemset's z, and its scores."""
        return signed_z(self._estimator, *self._own(family, rows))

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


def one_off_baskets(arrangement: Arranged) -> Transactions:
    """The log of just those baskets."""
    log, customer = arrangement.log, arrangement.customer
    assert customer is not None
    regulars = LogProfile(log).regulars(log.attributes[customer])
    return recounted(rewritten(log, partial(_not_of, customer, regulars), log.attributes))


def _not_of(customer: int, regulars: pa.Array, baskets: Baskets) -> Baskets:
    return baskets.take(np.flatnonzero(~to_numpy(pc.is_in(baskets.attributes[customer], regulars))))
