"""A random forest for each pair of labels. A part of ``auto``.

One forest for all pairs must split where the rankings change most. These split where their own
pair changes, which pays where rows are plentiful and each pair has its own boundaries.
"""

from dataclasses import dataclass

import numpy as np

from posetra.numerics.arrays import Floats, Ids
from posetra.ranking.folds import Folds
from posetra.ranking.learners import trees
from posetra.ranking.learners.base import logits_of
from posetra.ranking.learners.forest import Forest
from posetra.ranking.neighbourhoods import Rows

_MOST_LABELS = 6
_FEWEST_ROWS = 1_000
"""Every pair must be compared in at least this many rows."""
_GROWTH = trees.Growth(trees=24, leaf=3, features=0.5, best_splits=True)


@dataclass(frozen=True)
class PairForests:
    """``forests`` are in the order of the pairs."""

    forests: tuple[Forest, ...]

    def logits(self, points: Floats) -> Floats:
        """(queries, pairs) log odds of a ≻ b."""
        return np.hstack([logits_of(forest.evidence(points)) for forest in self.forests])


def fit(rows: Rows, folds: Folds, chosen: Ids, seed: int) -> tuple[PairForests, Floats] | None:
    """The forests, and the chosen rows' held-out logits. None for many labels or few rows."""
    if rows.labels > _MOST_LABELS or np.count_nonzero(rows.outcomes, axis=0).min() < _FEWEST_ROWS:
        return None
    forests, held_out = [], np.zeros((len(chosen), rows.outcomes.shape[1]))
    for pair, outcomes in enumerate(rows.outcomes.T):
        seen, checked = np.flatnonzero(outcomes), outcomes[chosen] != 0
        own = Rows(2, rows.points[seen], outcomes[seen, None], rows.weights[seen])
        grown = trees.grow(own, _GROWTH, seed)
        votes = grown.held_out(
            np.searchsorted(seen, chosen[checked]), None if folds is None else folds[seen]
        )
        forests.append(grown.forest)
        held_out[checked, pair] = logits_of(votes)[:, 0]
    return PairForests(tuple(forests)), held_out
