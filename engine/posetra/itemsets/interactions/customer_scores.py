"""The test of ``--customer``, from sums over the customers."""

from typing import NamedTuple, Self

import numpy as np

from posetra.itemsets.regression.model import PRIOR_PRECISION, Effects
from posetra.numerics.arrays import Floats, Mask

_NO_VARIANCE = 1e-9


class CustomerScores(NamedTuple):
    """The evidence against θ = 0. Each customer has an excess u, of variance v under the model.

    The *evened* sums give a customer the weight w = 1 / √(1 + 4v) in a pair's test, so that a few
    who buy both items very often do not drown out the rest. For larger itemsets w is 1.
    """

    excess: Floats
    """Σ u: the count, less what the customers' habits and basket sizes predict."""
    variance: Floats
    """Σ v."""
    clustered: Floats
    """Σ u²."""
    evened_excess: Floats
    """Σ wu."""
    evened_slope: Floats
    """Σ wv, by which ``evened_excess`` grows with θ."""
    evened_clustered: Floats
    """Σ (wu)²."""

    @property
    def testable(self) -> Mask:
        """Whether any customer's baskets could have shown an effect."""
        return self.variance > _NO_VARIANCE

    @property
    def deviance(self) -> Floats:
        """The squared z of the counts, in the Poisson form that is safe for rare itemsets."""
        variance = np.maximum(self.variance, _NO_VARIANCE)
        ratio = np.maximum(1 + self.excess / variance, 1e-300)
        deviance: Floats = np.maximum(2 * variance * (ratio * np.log(ratio) - ratio + 1), 0)
        return deviance

    @property
    def z(self) -> Floats:
        """The smaller of the counts' |z| and the customers', which is at most 1 for one customer.

        It is 0 where the two differ in sign, and NaN where nothing can be tested.
        """
        customers = self.evened_excess**2 / np.maximum(self.evened_clustered, _NO_VARIANCE)
        customers[self.excess * self.evened_excess <= 0] = 0.0
        return np.where(self.testable, np.sqrt(np.minimum(self.deviance, customers)), np.nan)

    @property
    def rough_effects(self) -> Effects:
        """θ from one step of Newton's method, which is good where it is near 0."""
        information = self.variance + PRIOR_PRECISION
        theta = np.arcsinh(self.excess / information)
        return Effects.of(theta, 1 / information, self.clustered / information**2)

    def beyond(self, theta: Floats, theta_variance: Floats) -> Self:
        """The evidence against a small θ other than 0, which is itself an estimate."""
        return self._replace(
            excess=self.excess - self.variance * theta,
            variance=self.variance + self.variance**2 * theta_variance,
            evened_excess=self.evened_excess - self.evened_slope * theta,
            evened_clustered=self.evened_clustered + self.evened_slope**2 * theta_variance,
        )
