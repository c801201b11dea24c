"""A Bradley-Terry model with utilities that are linear in the features and maybe their squares.

All pairs share one utility for each label, so it needs far fewer rows than a model for each pair.
It is a part of ``auto``. scikit-learn has no such model, nor the leave-one-out step that tunes it.
"""

from dataclasses import dataclass, replace

import numpy as np

from posetra.numerics.arrays import Floats, Ids, blocks
from posetra.numerics.intervals import logistic
from posetra.ranking.folds import Folds
from posetra.ranking.learners.base import Standardiser, incidence, log_loss
from posetra.ranking.neighbourhoods import Rows
from posetra.tables.rankings import square

PENALTIES = (100.0, 30.0, 3.0, 0.3, 0.03, 0.003)
MOST_PARAMETERS = 700
_INTERCEPT = 3.0
"""The constant column. Being large, it is penalised little."""


@dataclass(frozen=True)
class Utility:
    """``rotation`` keeps the leading principal components where the features are too many."""

    scale: Standardiser
    rotation: Floats
    squares: Standardiser | None
    coefficients: Floats

    def design(self, points: Floats) -> Floats:
        """The columns in which the utilities are linear."""
        linear = self.scale(points) @ self.rotation
        curved = [] if self.squares is None else [self.squares(linear**2)]
        return np.hstack([linear, *curved, np.full((len(points), 1), _INTERCEPT)])

    def scores(self, points: Floats) -> Floats:
        """(queries, labels) utilities: P(a ≻ b) is the logistic of their difference."""
        scores: Floats = self.design(points) @ self.coefficients
        return scores


def fit(rows: Rows, folds: Folds, quadratic: bool) -> tuple[Utility, Floats] | None:
    """The model, and each row's held-out utilities. None where it would be too large."""
    scale, width = Standardiser.of(rows.points), rows.points.shape[1]
    room = (MOST_PARAMETERS // rows.labels - 1) // (2 if quadratic else 1)
    if room < (width if quadratic else min(width, 10)):
        return None
    points, rotation = scale(rows.points), np.eye(width)
    if room < width:
        rotation = np.linalg.svd(points[:5000], full_matrices=False)[2][:room].T
    squares = Standardiser.of(points**2) if quadratic else None
    design = Utility(scale, rotation, squares, np.zeros(0)).design(rows.points)
    problem = _Problem(design, rows)

    coefficients = np.zeros((design.shape[1], rows.labels))
    tried: list[tuple[float, Floats, Floats]] = []
    for penalty in PENALTIES:
        coefficients = problem.minimise(coefficients, penalty)
        if folds is None:
            held_out = problem.leave_one_out(coefficients, penalty)
        else:
            held_out = problem.leave_folds_out(coefficients, penalty, folds)
        loss = log_loss(held_out @ problem.pairs.T, rows.outcomes, rows.weights)
        if tried and loss > tried[-1][0]:
            break
        tried.append((loss, coefficients, held_out))
    return Utility(scale, rotation, squares, tried[-1][1]), tried[-1][2]


class _Problem:
    """The ridge-penalised log loss of all observed pairs."""

    def __init__(self, design: Floats, rows: Rows) -> None:
        self.design, self.rows, self.pairs = design, rows, incidence(rows.labels)
        self.seen = (rows.outcomes != 0) * rows.weights[:, None].astype(np.float64)
        self.upper = np.triu_indices(design.shape[1])
        self.parts = list(blocks(len(rows), (1 << 19) // max(design.shape[1], rows.labels) ** 2))

    def minimise(self, coefficients: Floats, penalty: float) -> Floats:
        def loss(at: Floats) -> float:
            logits = self.design @ at @ self.pairs.T
            ridge = penalty / 2 * float((at**2).sum())
            return log_loss(logits, self.rows.outcomes, self.rows.weights) + ridge

        current = loss(coefficients)
        for _ in range(40):
            slopes, _, hessian = self._derivatives(coefficients, penalty)
            gradient = self.design.T @ slopes + penalty * coefficients
            step = np.linalg.solve(hessian, gradient.ravel()).reshape(gradient.shape)
            decrease = float((step * gradient).sum())
            for _ in range(30):
                if (after := loss(coefficients - step)) <= current:
                    break
                step = step / 2
            coefficients, current = coefficients - step, after
            if decrease < 0.05:
                break
        return coefficients

    def leave_one_out(self, coefficients: Floats, penalty: float) -> Floats:
        """Each row's utilities after one Newton step from the fit towards the fit without it."""
        slopes, curvature, hessian = self._derivatives(coefficients, penalty)
        width, size = coefficients.shape
        inverse: Floats = (
            np.linalg.inv(hessian).reshape(width, size, width, size).transpose(0, 2, 1, 3)
        )
        off_diagonal = (self.upper[0] != self.upper[1])[:, None, None]
        inverse = inverse[self.upper] + np.where(off_diagonal, inverse[self.upper[::-1]], 0)
        inverse = inverse.reshape(-1, size**2)
        scores: Floats = self.design @ coefficients
        for part in self.parts:
            leverage = (self._products(part).T @ inverse).reshape(-1, size, size)
            damping = np.eye(size) - leverage @ self._laplacians(curvature[part])
            scores[part] += np.linalg.solve(damping, leverage @ slopes[part, :, None])[:, :, 0]
        return scores

    def leave_folds_out(self, coefficients: Floats, penalty: float, folds: Ids) -> Floats:
        """Each row's utilities from a fit without its fold."""
        scores = np.zeros((len(self.rows), self.rows.labels))
        for fold in np.unique(folds):
            own = folds == fold
            rest = _Problem(self.design, replace(self.rows, weights=self.rows.weights * ~own))
            scores[own] = self.design[own] @ rest.minimise(coefficients, penalty)
        return scores

    def _derivatives(self, coefficients: Floats, penalty: float) -> tuple[Floats, Floats, Floats]:
        """Each row's slopes by label and curvatures by pair, and the whole Hessian."""
        win = logistic(self.design @ coefficients @ self.pairs.T)
        slopes = ((win - (self.rows.outcomes > 0)) * self.seen) @ self.pairs
        curvature = win * (1 - win) * self.seen
        width, size = coefficients.shape
        hessian: Floats = np.empty((width, width, size, size))
        hessian[self.upper] = hessian[self.upper[::-1]] = self._laplacians(self._by_pair(curvature))
        hessian = hessian.transpose(0, 2, 1, 3).reshape(width * size, -1)
        return slopes, curvature, hessian + penalty * np.eye(width * size)

    def _by_pair(self, curvature: Floats) -> Floats:
        """(pairs of columns i ≤ j, pairs of labels) sums of the rows' products × curvatures."""
        if curvature.shape[1] >= self.design.shape[1] / 2:
            return np.asarray(sum(self._products(part) @ curvature[part] for part in self.parts))
        # With few labels and many columns, a matrix product for each pair is several times faster.
        scaled = (self.design * np.sqrt(own)[:, None] for own in curvature.T)
        return np.column_stack([(rows.T @ rows)[self.upper] for rows in scaled])

    def _products(self, part: slice) -> Floats:
        """(pairs of columns i ≤ j, rows) products of the design's columns."""
        columns = np.ascontiguousarray(self.design[part].T)
        return np.concatenate([columns[i] * columns[i:] for i in range(len(columns))])

    def _laplacians(self, by_pair: Floats) -> Floats:
        links = square(by_pair, by_pair, self.rows.labels)
        laplacians: Floats = np.eye(self.rows.labels) * links.sum(2)[:, None] - links
        return laplacians
