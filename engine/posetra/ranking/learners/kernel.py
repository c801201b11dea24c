"""Kernel ridge regression on each label's share of wins. A part of ``auto``.

The Gaussian kernel is taken at a sample of landmarks (Nyström's method), and its width and the
penalty are those with the least leave-one-out error, which ridge regression has in closed form.
"""

from dataclasses import dataclass

import numpy as np

from posetra.numerics.arrays import Floats
from posetra.ranking.folds import Folds
from posetra.ranking.learners.base import Standardiser
from posetra.ranking.neighbourhoods import Rows

LANDMARKS = 300
SHARPNESS = (0.5, 2.0, 8.0)
"""The values of s to try in exp(-s × distance²), in units of 1 / the mean squared distance."""
PENALTIES = np.array([0.01, 0.1, 1.0, 10.0])


@dataclass(frozen=True)
class Kernel:
    """A label's score is its mean plus a weighted sum of similarities to the landmarks."""

    scale: Standardiser
    landmarks: Floats
    sharpness: float
    coefficients: Floats
    mean: Floats

    def scores(self, points: Floats) -> Floats:
        """(queries, labels) expected wins less losses, as shares."""
        similar = np.exp(-self.sharpness * _squares(self.scale(points), self.landmarks))
        scores: Floats = similar @ self.coefficients + self.mean
        return scores


def fit(rows: Rows, folds: Folds, seed: int, most: int = LANDMARKS) -> tuple[Kernel, Floats]:
    """The model on at ``most`` so many landmarks, and each row's held-out scores."""
    scale, (net_wins, games) = Standardiser.of(rows.points), rows.by_label
    points = scale(rows.points)
    targets, weights = net_wins / np.maximum(games, 1), (games > 0) * rows.weights[:, None]
    mean = (targets * weights).sum(0) / np.maximum(weights.sum(0), 1)
    targets = targets - mean
    landmarks = points[np.random.RandomState(seed).permutation(len(rows))[:most]]
    between, to_rows = _squares(landmarks, landmarks), _squares(points, landmarks)
    # Labels that are ranked in the same rows share one decomposition.
    alike = np.unique(np.packbits(games > 0, axis=0), axis=1, return_inverse=True)[1].ravel()

    tried = []
    for sharpness in np.array(SHARPNESS) / max(between.mean(), 1e-12):
        values, vectors = np.linalg.eigh(np.exp(-sharpness * between))
        kept = values > 1e-7 * values[-1]
        whitening = vectors[:, kept] / np.sqrt(values[kept])
        basis = np.exp(-sharpness * to_rows) @ whitening
        coefficients = np.zeros((len(PENALTIES), basis.shape[1], rows.labels))
        held_out = np.zeros((len(PENALTIES), *targets.shape))
        for kind in range(alike.max() + 1):
            labels = np.flatnonzero(alike == kind)
            fitted = _cross_fit(basis, targets[:, labels], weights[:, labels[0]], folds)
            coefficients[..., labels], held_out[..., labels] = fitted
        errors = ((held_out - targets) ** 2 * weights).sum((1, 2))
        best = int(errors.argmin())
        model = Kernel(scale, landmarks, float(sharpness), whitening @ coefficients[best], mean)
        tried.append((errors[best], model, held_out[best] + mean))
    return min(tried, key=lambda attempt: attempt[0])[1:]


def _cross_fit(
    basis: Floats, targets: Floats, weights: Floats, folds: Folds
) -> tuple[Floats, Floats]:
    """``_ridge``, with whole folds left out if there are any."""
    coefficients, held_out = _ridge(basis, targets, weights)
    if folds is not None:
        for fold in np.unique(folds):
            own = folds == fold
            held_out[:, own] = _ridge(basis, targets, np.where(own, 0, weights))[1][:, own]
    return coefficients, held_out


def _ridge(basis: Floats, targets: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For each penalty, the coefficients and every row's leave-one-out prediction."""
    seen = np.flatnonzero(weights)
    root = np.sqrt(weights[seen])[:, None]
    design = basis[seen] * root
    if len(design) < design.shape[1]:
        _, singular, transposed = np.linalg.svd(design, full_matrices=False)
        values, vectors = singular**2, transposed.T
    else:
        values, vectors = np.linalg.eigh(design.T @ design)
    rotated, shrink = design @ vectors, 1 / (values + PENALTIES[:, None])
    coefficients = vectors @ (shrink[:, :, None] * (rotated.T @ (targets[seen] * root)))
    leverage = np.zeros((len(PENALTIES), len(basis), 1))
    leverage[:, seen, 0] = shrink @ (rotated**2).T
    without_own = basis @ coefficients - leverage * targets
    return coefficients, without_own / np.maximum(1 - leverage, 1e-12)


def _squares(a: Floats, b: Floats) -> Floats:
    squares: Floats = np.maximum((a**2).sum(1)[:, None] + (b**2).sum(1) - 2 * a @ b.T, 0)
    return squares
