"""The regression for an outcome with several levels, whose few predictors are dense."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from posetra.itemsets.regression.model import PRIOR_PRECISION, Derivatives
from posetra.numerics.arrays import Floats, Ids


@dataclass(frozen=True)
class MultinomialRegression:
    """Coefficient j adds ``features[j, row] * contrasts[level, acts_on[j]]`` to the log odds."""

    features: Floats
    """(coefficients, rows)."""
    acts_on: Ids
    """Each coefficient's contrast, ascending."""
    contrasts: Floats
    """(levels, contrasts)."""
    counts: Floats
    """(levels, rows): how often each row had each outcome."""

    def objective(self, coefficients: Floats) -> tuple[float, partial[Derivatives]]:
        """The argument of ``maximum_of``."""
        logits = (self.contrasts[:, self.acts_on] * coefficients) @ self.features
        logits -= logits.max(0)
        odds = np.exp(logits)
        sums, trials = odds.sum(0), self.counts.sum(0)
        likelihood = np.vdot(self.counts, logits) - trials @ np.log(sums)
        height = float(likelihood - PRIOR_PRECISION * coefficients @ coefficients / 2)
        return height, partial(self._derivatives, coefficients, odds / sums, trials)

    def _derivatives(self, coefficients: Floats, chances: Floats, trials: Floats) -> Derivatives:
        contrasts, features, width = self.contrasts, self.features, len(coefficients)
        means = contrasts.T @ chances
        residuals = contrasts.T @ self.counts - trials * means
        gradient, information = np.empty(width), np.empty((width, width))
        starts = self.acts_on.searchsorted(np.arange(contrasts.shape[1] + 1))
        parts = [slice(*ends) for ends in pairwise(starts)]
        for contrast, own in enumerate(parts):
            # The covariance, in each row, of this contrast with itself and with the later ones.
            weights = (contrasts.T * contrasts[:, contrast])[contrast:] @ chances
            weights = (weights - means[contrast:] * means[contrast]) * trials
            for weight, other in zip(weights, parts[contrast:], strict=True):
                information[own, other] = features[own] @ (features[other] * weight).T
                information[other, own] = information[own, other].T
            gradient[own] = features[own] @ residuals[contrast]
        information.flat[:: width + 1] += PRIOR_PRECISION
        return Derivatives(gradient - PRIOR_PRECISION * coefficients, information)
