"""How much better each order predicts baskets that it was not fitted to."""

from collections.abc import Iterable, Sequence

import numpy as np

from posetra.itemsets.information.models import PRIOR_PRECISION, Fit, Model
from posetra.itemsets.information.states import FOLDS, States
from posetra.numerics.arrays import Counts, Floats
from posetra.runtime import parallel, progress

_PSEUDO_ROWS = 2.0 ** np.arange(-4, 50)
"""The weights to try for the largest model, against a table's own frequencies."""


def deal(states: States, rng: np.random.Generator) -> Counts:
    """(folds, cells) counts. A customer's baskets stay together, and the rest go at random."""
    dealt = np.zeros((len(states.counts), FOLDS), dtype=np.int64)
    free = states.fold == FOLDS
    dealt[free] = rng.multinomial(states.counts[free], np.full(FOLDS, 1 / FOLDS))
    dealt[~free, states.fold[~free]] = states.counts[~free]
    return dealt.T


def held_out_losses(
    models: Sequence[Model], table: Floats, folds: Iterable[Floats], *, with_rest: bool
) -> Floats:
    """The cross-validated loss of each model, and then of the smoothed frequencies, for each row.

    They are NaN if one fold holds every row.
    """

    def losses(test: Floats) -> Floats:
        train, fits = table - test, list[Fit]()
        if not train.any():
            return np.full(len(models) + int(with_rest), np.nan)
        for model in models:
            start = fits[-1].theta if fits else np.zeros(0)
            fits.append(model.fit(train, start, precision=PRIOR_PRECISION, tolerance=1e-3))
        if with_rest:
            fits.append(_smoothed(models[-1], fits[-1], train))
        return np.array([fit.loss(test) for fit in fits])

    total = np.zeros(len(models) + int(with_rest))
    with progress("Holding out", FOLDS) as advance:
        for own in parallel(losses, folds):
            total += own
            advance(1)
    return total / float(table.sum())


def _smoothed(model: Model, fit: Fit, table: Floats) -> Fit:
    """A table's frequencies, drawn towards a fit by the weight that is best by leave-one-out."""
    seen, totals = table > 0, model.totals(table)
    counts, sharing = table[seen], np.broadcast_to(totals, table.shape)[seen]
    p = np.maximum(np.exp(fit.log_p), 1e-300)
    own = p[seen]
    weight = max(
        _PSEUDO_ROWS, key=lambda w: counts @ np.log((counts - 1 + w * own) / (sharing - 1 + w))
    )
    return Fit(fit.theta, np.log((table + weight * p) / (totals + weight)))
