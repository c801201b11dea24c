"""How much better each order predicts baskets that it was not fitted to."""

from collections.abc import Iterable, Sequence

import numpy as np

from posetra.itemsets.information.models import PRIOR_PRECISION, Distribution, Model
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
        train, found, fit = table - test, [], None
        if not train.any():
            return np.full(len(models) + int(with_rest), np.nan)
        for model in models:
            start = fit.theta if fit else np.zeros(0)
            fit = model.fit(train, start, precision=PRIOR_PRECISION, tolerance=1e-3)
            found.append(fit.loss(test))
        if with_rest and fit:
            found.append(_smoothed_loss(models[-1], fit, train, test))
        return np.array(found)

    total = np.zeros(len(models) + int(with_rest))
    with progress("Holding out", FOLDS) as advance:
        for own in parallel(losses, folds):
            total += own
            advance(1)
    return total / float(table.sum())


def _smoothed_loss(model: Model, fit: Distribution, table: Floats, test: Floats) -> float:
    """The loss on ``test`` of a table's own frequencies, once they are drawn towards a fit.

    The fit counts as so many more rows as is best by leave-one-out.
    """

    def cells_of(counts: Floats) -> tuple[Floats, Floats, Floats]:
        """For each cell that is not empty in ``counts``: the table's count and total, and its p."""
        seen, totals = counts > 0, np.broadcast_to(model.totals(table), table.shape)
        return table[seen], totals[seen], np.maximum(np.exp(fit.log_p[seen]), 1e-300)

    counts, sharing, own = cells_of(table)
    weight = max(
        _PSEUDO_ROWS, key=lambda w: counts @ np.log((counts - 1 + w * own) / (sharing - 1 + w))
    )
    counts, sharing, own = cells_of(test)
    return -float(test[test > 0] @ np.log((counts + weight * own) / (sharing + weight)))
