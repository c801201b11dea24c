"""Ranking by pairwise comparison (Hüllermeier et al. 2008): a logistic regression for each pair."""

from dataclasses import dataclass

import numpy as np

from posetra.numerics.arrays import Counts, Floats, Outcomes
from posetra.numerics.intervals import logistic
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.folds import Folds
from posetra.ranking.learners.base import MOST_EVIDENCE, Learner, LearnerFit, Standardiser
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings

C = 100.0
"""The weight of the log loss against half the sum of the squared slopes."""


@dataclass(frozen=True)
class Rpc(Learner):
    """``coefficients`` has a column for each pair, with the intercept last."""

    labels: int
    scale: Standardiser
    coefficients: Floats
    total: Floats
    rows: int

    def evidence(self, points: Floats) -> PairEvidence:
        """Each pair's probability. Its weight is its number of rows for each coefficient."""
        logits = self.scale(points) @ self.coefficients[:-1] + self.coefficients[-1]
        return PairEvidence.of_shares(self.labels, logistic(logits), self.total, self.rows)


def fit(rows: Rows, settings: Settings, folds: Folds) -> LearnerFit:
    """A pair that one label always wins gets a constant, and one that is never compared gets ½."""
    scale = Standardiser.of(rows.points)
    points = scale(rows.points)
    coefficients = np.zeros((points.shape[1] + 1, rows.outcomes.shape[1]))
    parameters = np.ones(len(rows.totals))
    for pair, outcomes in enumerate(rows.outcomes.T):
        seen = outcomes != 0
        if 0 < rows.prior[pair] < 1 and seen.any():
            coefficients[:, pair] = _regress(points[seen], outcomes[seen], rows.weights[seen])
            parameters[pair] = len(coefficients)
        else:
            side = np.sign(rows.prior[pair] - 0.5)
            coefficients[-1, pair] = side * np.log1p(2 * rows.totals[pair])
    total = np.minimum(rows.totals / parameters, MOST_EVIDENCE)
    return LearnerFit(Rpc(rows.labels, scale, coefficients, total, int(rows.weights.sum())))


def _regress(points: Floats, outcomes: Outcomes, weights: Counts) -> Floats:
    """The slopes and then the intercept of a logistic regression on outcomes of 1 and -1.

    scikit-learn's is not used, since its versions name and scale the penalty differently.
    """
    from scipy.optimize import minimize

    signed = np.column_stack([points, np.ones(len(points))]) * outcomes[:, None]
    shares = weights / weights.sum()
    ridge = np.append(np.full(points.shape[1], 1 / (C * weights.sum())), 0)

    def objective(at: Floats) -> tuple[float, Floats]:
        margins = signed @ at
        loss = shares @ np.logaddexp(0, -margins) + ridge @ at**2 / 2
        return float(loss), ridge * at - (shares * logistic(-margins)) @ signed

    stop = {"gtol": 1e-4, "ftol": 64 * np.finfo(float).eps, "maxiter": 5000, "maxls": 50}
    best: Floats = minimize(objective, 0 * ridge, jac=True, method="L-BFGS-B", options=stop).x
    return best
