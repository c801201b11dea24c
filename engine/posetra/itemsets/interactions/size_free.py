"""A test that a finding holds both at like size and with size left free.

Among few items, or a few unrelated groups of items, size is mostly their own presence. Holding it
fixed then makes two unrelated items seem to avoid each other if each goes with some of the others.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from posetra.itemsets.counting.families import Family
from posetra.itemsets.interactions.estimator import Amended, Estimator, signed_z
from posetra.numerics.arrays import Floats, Ids, LogP
from posetra.numerics.pvalues import normal_log_two_sided

_NEARLY_ALL = 0.85
_LEAST_PARTNERS = 6


class SizeFreeToo(Amended):
    """The larger of two p-values: that of ``inner``, and that of ``free`` in the same direction.

    With size free, big baskets give every pair a positive θ, which would hide true substitutes.
    So there a pair is measured from the θ that both its items have with nearly all others.
    """

    def __init__(self, inner: Estimator, free: Estimator, candidates: Sequence[Family]) -> None:
        super().__init__(inner)
        self.free = free
        self._pairs = [family for family in candidates if family.size == 2]

    def log_p(self, family: Family, rows: Ids) -> LogP:
        log_p = self.inner.log_p(family, rows)
        if not len(rows):
            return log_p
        held = self.inner.scores(family, rows)
        sign = np.sign(held.count - held.expected)
        z, free = signed_z(self.free, family, rows)
        if family.size == 2:
            precision = free.variance / np.sqrt(np.maximum(free.variance, 1e-300))
            z -= self._baseline(family.members[rows], sign) * precision
        larger: LogP = np.maximum(log_p, normal_log_two_sided(np.maximum(sign * z, 0)))
        return larger

    def _baseline(self, pairs: Ids, sign: Floats) -> Floats:
        """The θ that each pair must fall below, if its sign is negative, or else rise above."""
        ranges = np.array([self._usual.get(item, (0.0, 0.0)) for item in pairs.ravel().tolist()])
        low, high = ranges.T.reshape(2, -1, 2)
        baseline: Floats = np.where(sign < 0, low.min(1), np.minimum(high.max(1), 0))
        return baseline

    @cached_property
    def _usual(self) -> dict[int, tuple[float, float]]:
        """For each item, a θ that nearly all of its pairs are above, and one that they are below.

        Each θ is moved inward by its standard error, so that noise alone gives 0 for both.
        """
        usual = {}
        for family in self._pairs:
            count, expected, variance, _ = self.free.scores(family, np.arange(len(family.members)))
            known = variance >= 1
            theta = np.log(np.maximum(1 + (count - expected)[known] / variance[known], 0.05))
            error, members = 1 / np.sqrt(variance[known]), family.members[known]
            for item in np.flatnonzero(np.bincount(members.ravel()) >= _LEAST_PARTNERS).tolist():
                own = (members == item).any(1)
                low = np.quantile((theta + error)[own], 1 - _NEARLY_ALL)
                usual[item] = float(low), float(np.quantile((theta - error)[own], _NEARLY_ALL))
        return usual
