"""A Bradley-Terry model whose utilities add up a free curve for each feature. A part of ``auto``.

A curve is a parabola with bends at the feature's quantiles. That makes too many coefficients for
the Newton steps of ``utility``, so L-BFGS fits them, once without each fold of the rows.
"""

from dataclasses import dataclass, replace

import numpy as np

from posetra.numerics.arrays import Floats, Ids, owners
from posetra.ranking.folds import Folds
from posetra.ranking.learners.base import Standardiser, incidence, leads, log_loss
from posetra.ranking.neighbourhoods import Rows

PENALTIES = (1.0, 0.1, 0.01, 0.001)
_BENDS = np.arange(1, 9) / 9
_STEPS = 60
_MOST_FEATURES = 50
_MOST_PAIRS = 2_000_000
"""With more rows × pairs of labels than this, the part is not tried."""


@dataclass(frozen=True)
class Additive:
    """The curve of the feature ``bent[i]`` bends at ``knots[i]``, in standardised units."""

    scale: Standardiser
    squares: Standardiser
    bent: Ids
    knots: Floats
    coefficients: Floats

    def design(self, points: Floats) -> Floats:
        """The columns in which the utilities are linear. A bend rises away from the mean."""
        linear = self.scale(points)
        beyond = (linear[:, self.bent] - self.knots) * np.where(self.knots > 0, 0.5, -0.5)
        constant = np.full((len(points), 1), 3.0)
        return np.hstack([constant, linear, self.squares(linear**2), np.maximum(beyond, 0)])

    def logits(self, points: Floats) -> Floats:
        """(queries, pairs) log odds of a ≻ b."""
        return leads(self.design(points) @ self.coefficients)


def fit(rows: Rows, folds: Folds, chosen: Ids) -> tuple[Additive, Floats] | None:
    """The mean of the folds' models, and the chosen rows' held-out logits. None if too large."""
    if rows.points.shape[1] > _MOST_FEATURES or rows.outcomes.size > _MOST_PAIRS:
        return None
    if folds is None:
        folds = np.arange(len(rows)) % (5 if len(rows) < 3_000 else 3)
    model = _unfitted(rows.points)
    design = model.design(rows.points)
    # Along the design's principal axes the curvature is nearly diagonal, so few steps are needed.
    variances, axes = np.linalg.eigh(design.T @ (design * rows.weights[:, None]))
    design = (design @ axes).astype(np.float32)
    held = [folds == fold for fold in np.unique(folds)]

    fits = np.zeros((len(held), design.shape[1], rows.labels))
    tried: list[tuple[float, Floats, Floats]] = []
    for penalty in PENALTIES:
        scores = np.zeros((len(rows), rows.labels))
        for fold, own in enumerate(held):
            rest = replace(rows.take(~own), points=design[~own])
            fits[fold] = _minimise(rest, fits[fold], penalty, variances)
            scores[own] = design[own] @ fits[fold]
        logits = leads(scores)
        # The blend will shrink logits that are too sure, so they are judged at their best scale.
        loss = min(log_loss(logits * s, rows.outcomes, rows.weights) for s in (1, 0.7, 0.5, 0.3))
        if tried and loss > tried[-1][0]:
            break
        tried.append((loss, axes @ fits.mean(0), logits[chosen]))
    return replace(model, coefficients=tried[-1][1]), tried[-1][2]


def _unfitted(points: Floats) -> Additive:
    scale = Standardiser.of(points)
    linear = scale(points)
    knots = [
        np.setdiff1d(np.quantile(column, _BENDS), [column.min(), column.max()])
        for column in linear.T
    ]
    return Additive(
        scale=scale,
        squares=Standardiser.of(linear**2),
        bent=owners(np.array([len(own) for own in knots])),
        knots=np.concatenate(knots),
        coefficients=np.zeros(0),
    )


def _minimise(rows: Rows, start: Floats, penalty: float, variances: Floats) -> Floats:
    """Coefficients of ``rows.points`` with nearly the least ridge-penalised log loss."""
    from scipy.optimize import minimize

    pairs, outcomes = incidence(rows.labels).astype(np.float32), rows.outcomes.astype(np.float32)
    weights = np.abs(outcomes) * rows.weights[:, None].astype(np.float32)
    signed = weights * outcomes
    # A lighter penalty gives surer predictions, at which the loss curves less.
    unit = 1 / np.sqrt(0.03 * penalty**0.3 * np.maximum(variances, 0) + penalty)[:, None]

    def objective(flat: Floats) -> tuple[float, Floats]:
        at = flat.reshape(start.shape) * unit
        margin = np.minimum(rows.points @ at.astype(np.float32) @ pairs.T * outcomes, 20)
        bounded = np.maximum(margin, -30)
        odds = np.exp(-bounded)
        loss = ((np.log(1 + odds) + (bounded - margin)) * weights).sum(dtype=np.float64)
        slope = penalty * at - rows.points.T @ (signed * odds / (1 + odds) @ pairs)
        return loss + penalty / 2 * (at**2).sum(), (slope * unit).ravel()

    limits = {"maxiter": _STEPS, "ftol": 1e-5}
    found = minimize(objective, (start / unit).ravel(), jac=True, method="L-BFGS-B", options=limits)
    coefficients: Floats = found.x.reshape(start.shape) * unit
    return coefficients
