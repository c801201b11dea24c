"""Ranking by pairwise comparison (Hüllermeier et al. 2008): a logistic regression for each pair."""

from dataclasses import dataclass

import numpy as np

from posetra.numerics.arrays import Floats
from posetra.numerics.intervals import logistic
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.folds import Folds
from posetra.ranking.learners.base import MOST_EVIDENCE, Learner, LearnerFit, Options, Standardiser
from posetra.ranking.neighbourhoods import Rows

C = 100.0


@dataclass(frozen=True)
class Rpc(Learner):
    """``coefficients`` has a column for each pair, with the intercept last."""

    labels: int
    scale: Standardiser
    coefficients: Floats
    total: Floats
    rows: int

    def evidence(self, points: Floats) -> PairEvidence:
        """A pair weighs as much as its rows for each coefficient."""
        logits = self.scale(points) @ self.coefficients[:-1] + self.coefficients[-1]
        return PairEvidence.of_shares(self.labels, logistic(logits), self.total, self.rows)


def fit(rows: Rows, options: Options, folds: Folds) -> LearnerFit:
    """A pair that one label always wins gets a constant, and one that is never compared gets ½."""
    from sklearn.linear_model import LogisticRegression

    scale = Standardiser.of(rows.points)
    points = scale(rows.points)
    coefficients = np.zeros((points.shape[1] + 1, rows.outcomes.shape[1]))
    parameters = np.ones(len(rows.totals))
    for pair, outcomes in enumerate(rows.outcomes.T):
        seen = outcomes != 0
        if 0 < rows.prior[pair] < 1 and seen.any():
            model = LogisticRegression(C=C, max_iter=5000)
            model.fit(points[seen], outcomes[seen], sample_weight=rows.weights[seen])
            coefficients[:, pair] = np.append(model.coef_, model.intercept_)
            parameters[pair] = len(coefficients)
        else:
            side = np.sign(rows.prior[pair] - 0.5)
            coefficients[-1, pair] = side * np.log1p(2 * rows.totals[pair])
    total = np.minimum(rows.totals / parameters, MOST_EVIDENCE)
    return LearnerFit(Rpc(rows.labels, scale, coefficients, total, int(rows.weights.sum())))
