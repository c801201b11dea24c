"""Weighing a blend's parts by their held-out predictions."""

import numpy as np

from posetra.numerics.arrays import Floats
from posetra.numerics.intervals import logistic
from posetra.ranking.learners.base import log_loss, row_losses
from posetra.ranking.neighbourhoods import Rows

_FITTING_PAIRS = 200_000


def stack(logits: Floats, rows: Rows) -> Floats:
    """The non-negative weights of (parts, rows, pairs) logits with the least log loss.

    A unit ridge keeps them finite.
    """
    from scipy.optimize import minimize

    row, pair = (index[:: len(index) // _FITTING_PAIRS + 1] for index in np.nonzero(rows.outcomes))
    margins = (logits[:, row, pair] * rows.outcomes[row, pair]).T
    weights = _pair_weights(rows)[row]
    won = np.ones((len(row), 1))

    def objective(at: Floats) -> tuple[float, Floats]:
        blended = margins @ at
        slope = at - (weights * logistic(-blended)) @ margins
        return log_loss(blended[:, None], won, weights) + float(at @ at) / 2, slope

    start, bounds = np.full(len(logits), 1 / len(logits)), [(0, None)] * len(logits)
    best: Floats = minimize(objective, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    # A trace of every part keeps complete rankings better than alphabetical on hopeless data.
    return best + 1e-4


def clearly_better(new: Floats, old: Floats, rows: Rows) -> bool:
    """Whether the new (rows, pairs) logits lose less than the old, by two standard errors."""
    gains = (row_losses(old, rows.outcomes) - row_losses(new, rows.outcomes)) * _pair_weights(rows)
    return bool(gains.mean() > 2 * gains.std() / np.sqrt(len(gains)))


def sway(weights: Floats, logits: Floats) -> Floats:
    """Each part's share in the blended logits."""
    sizes = weights * np.abs(logits).mean((1, 2))
    shares: Floats = sizes / max(sizes.sum(), 1e-300)
    return shares


def _pair_weights(rows: Rows) -> Floats:
    # A row's pairs are far from independent, so it counts as the square root of their number.
    compared = np.maximum(np.count_nonzero(rows.outcomes, axis=1), 1)
    weights: Floats = rows.weights / rows.weights.mean() / np.sqrt(compared)
    return weights
