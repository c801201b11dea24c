"""Training rows as cases of what may happen to a query, with every label's loss in each."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from posetra.numerics.arrays import Floats, Mask
from posetra.ranking.picks.closeness import Closeness
from posetra.ranking.picks.truth import Truth

_FITTING_ROUNDS = 20


@dataclass(frozen=True)
class Cases:
    """The training rows, then one made-up case for each label, in which it alone is best."""

    best: Mask
    """(cases, labels)."""
    losses: Floats
    """The gap to the case's best score. Without scores, 0 for a best label and 1 for the others."""
    weights: Floats

    @classmethod
    def of(cls, truth: Truth, costs: Floats | None) -> Self:
        """``costs`` are the truth's, with the gaps filled, or None where there are no scores.

        In a made-up case, each other label loses what it usually does when it is not the best.
        """
        labels = truth.best.shape[1]
        if costs is None:
            best, kind = np.unique(truth.best, axis=0, return_inverse=True)
            weights = np.bincount(kind.ravel(), truth.weights)
            losses, usual = 1.0 - best, np.ones(labels)
        else:
            best, weights = truth.best, truth.weights.astype(np.float64)
            losses = costs - costs.min(1, keepdims=True)
            overall = weights @ losses.mean(1) / weights.sum()
            usual = (weights @ losses + overall) / (weights @ ~best + 1)
        alone = np.eye(labels, dtype=bool)
        return cls(
            best=np.vstack([best, alone]),
            losses=np.vstack([losses, usual * ~alone]),
            weights=np.concatenate([weights, np.full(labels, 0.5)]),
        )

    def given_best(self, without: Mask | None = None) -> Floats:
        """(labels, cases): the chance of each case, given which label is best.

        ``without`` leaves some training rows out.
        """
        weights = self.weights.copy()
        if without is not None:
            weights[np.flatnonzero(without)] = 0
        # A case in which all labels tie is equally likely whichever label is said to be best.
        all_tie = self.best.all(1)
        tied = weights * all_tie / weights.sum()
        shares: Floats = self.best.T * (weights * ~all_tie / self.best.sum(1).clip(1))
        shares *= (1 - tied.sum()) / shares.sum(1, keepdims=True)
        shares += tied
        return shares


def additive_costs(costs: Floats, weights: Floats) -> Floats:
    """The least-squares fit of a row's level plus a label's, to the costs that were measured."""
    measured, values = ~np.isnan(costs), np.nan_to_num(costs)
    label = np.zeros(costs.shape[1])
    for _ in range(_FITTING_ROUNDS):
        row = ((values - label) * measured).sum(1) / measured.sum(1)
        label = weights @ ((values - row[:, None]) * measured) / (weights @ measured + 1)
    # Nothing speaks for a label that was never measured.
    label[~measured.any(0)] = label.max() + np.ptp(costs[measured])
    fitted: Floats = row[:, None] + label
    return fitted


def filled_costs(costs: Floats, additive: Floats, closeness: Closeness | None = None) -> Floats:
    """The costs, with each gap filled by the additive fit plus the neighbours' residual."""
    measured = ~np.isnan(costs)
    if closeness is not None and not measured.all():
        departures = closeness @ np.nan_to_num(costs - additive)
        additive = additive + departures / (closeness @ measured.astype(np.float64) + 0.05)
    return np.where(measured, costs, additive)


def narrowed(costs: Floats, most: float = np.inf) -> Floats:
    """The costs above the least, with the widest gap between two of their values narrowed.

    It becomes as wide as the next widest, but shrinks by no more than the factor ``most``. Where
    a failure has a penalty, such as ten times the time limit, the widest gap is that penalty.
    """
    values, place = np.unique(costs, return_inverse=True)
    gaps = np.diff(values, prepend=values[0])
    if len(values) > 2:
        gaps[gaps.argmax()] = max(np.sort(gaps)[-2], gaps.max() / most)
    levels: Floats = np.cumsum(gaps)[place.reshape(costs.shape)]
    return levels
