"""Trying a picker on its own training rows, each as if it were a new query."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from posetra.numerics.arrays import Array, Floats, Ids
from posetra.ranking.picks.closeness import Closeness
from posetra.ranking.picks.picker import Outlook, Picker

LEAST_TRUST = 0.15
"""The least share that the ranker and the forest each keep. A forest's neighbours often tie."""


@dataclass(frozen=True)
class Rehearsal:
    """Some of a picker's cases as queries. Nothing of a row's own fold informs its outlook."""

    rows: Ids
    """The cases that serve as queries."""
    by_ranker: Floats
    """(rows, labels): the ranker's held-out chance that each label is best."""
    folds: Ids
    """The fold of each training row."""
    neighbours: Closeness | None
    """For each training row, the forest's weights for the rows of the other folds."""

    def each(self, picker: Picker, read: Callable[[Outlook], Array]) -> Array:
        """What ``read`` takes from the rows' outlooks, with one entry for each of ``rows``."""
        folds, places, parts = self.folds[self.rows], [], []
        for fold in np.unique(folds):
            own = np.flatnonzero(folds == fold)
            # Without scores a case is a pattern of ties and no row, so it gives no row away.
            hidden = None if picker.score_name is None else self.folds == fold
            near = None if self.neighbours is None else self.neighbours.take(self.rows[own])
            outlook = Outlook(picker, picker.cases.given_best(hidden), self.by_ranker[own], near)
            places.append(own)
            parts.append(read(outlook))
        found: Array = np.concatenate(parts)[np.argsort(np.concatenate(places))]
        return found

    def with_trusts(self, picker: Picker) -> Picker:
        """The picker with the mixtures of ranker and forest that best predict these rows."""
        losses = picker.cases.losses / (picker.cases.losses.max() or 1.0)
        return replace(
            picker,
            trust_for_chances=self._trust(picker, picker.cases.best.astype(np.float64)),
            trust_for_losses=self._trust(picker, losses - losses.mean(1, keepdims=True)),
        )

    def _trust(self, picker: Picker, values: Floats) -> float:
        """The ranker's share in the least-squares mixture for some (cases, labels) values."""
        both = self.each(picker, lambda outlook: np.stack(outlook.opinions(values), axis=1))
        step, residual = both[:, 0] - both[:, 1], values[self.rows] - both[:, 1]
        weights = picker.cases.weights[self.rows]
        share = weights @ (step * residual).sum(1) / (weights @ (step**2).sum(1) or 1.0)
        return float(np.clip(share, LEAST_TRUST, 1 - LEAST_TRUST))
