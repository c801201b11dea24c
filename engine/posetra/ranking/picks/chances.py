"""From any learner's evidence on pairs to each label's chance of being the best."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from posetra.numerics.arrays import Floats, blocks
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.picks.truth import Truth
from posetra.tables.rankings import square

_CELLS_AT_ONCE = 1 << 21


def couple(evidence: PairEvidence) -> Floats:
    """(queries, labels) log chances, up to a constant: -ln(1 + Σ odds against the label).

    That is exact if the pairs follow one Luce model (Price and others, 1994). Each share is first
    drawn towards ½, the more so the less evidence it has.
    """
    logs = np.empty((len(evidence.share), evidence.labels))
    for rows in blocks(len(logs), _CELLS_AT_ONCE // evidence.labels**2):
        weight = evidence.total[rows] + 1
        share = (evidence.share[rows] * weight + 0.25) / (weight + 0.5)
        odds = square((1 - share) / share, share / (1 - share), evidence.labels)
        logs[rows] = -np.log1p(odds.sum(2))
    return logs


@dataclass(frozen=True)
class Chances:
    """chance ∝ exp(sharpness × coupled + offset), for the ``coupled`` log chances of ``couple``."""

    sharpness: float
    offsets: Floats
    """A multiple of the log of how often each label is best."""

    @classmethod
    def fit(cls, coupled: Floats, truth: Truth, frequencies: Floats) -> Self:
        """The most likely on held-out rows, each among the labels that it knows.

        A unit ridge holds the two coefficients near the coupled chances as they are.
        """
        from scipy.optimize import minimize
        from scipy.special import log_softmax

        usable = truth.usable
        known, best, weights = truth.known[usable], truth.best[usable], truth.weights[usable]
        terms = np.stack(np.broadcast_arrays(coupled[usable], np.log(frequencies)), axis=2)
        target, start = best / np.maximum(best.sum(1, keepdims=True), 1), np.array([1.0, 0.0])

        def objective(at: Floats) -> tuple[float, Floats]:
            logs = log_softmax(np.where(known, terms @ at, -1e9), axis=1)
            slope = np.einsum("r,rl,rlt->t", weights, np.exp(logs) - target, terms)
            away = at - start
            return float(away @ away / 2 - weights @ (target * logs).sum(1)), slope + away

        bounds = [(0.01, 20), (-1, 1)]
        found = minimize(objective, start, jac=True, bounds=bounds, method="L-BFGS-B").x
        return cls(float(found[0]), found[1] * np.log(frequencies))

    def __call__(self, coupled: Floats) -> Floats:
        """(queries, labels) chances that sum to 1. Labels that tie for best share theirs."""
        logs = self.sharpness * coupled + self.offsets
        chances: Floats = np.exp(logs - logs.max(1, keepdims=True))
        chances /= chances.sum(1, keepdims=True)
        return chances
