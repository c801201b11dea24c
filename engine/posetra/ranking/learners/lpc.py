"""Likelihood pairwise comparison (Destercke 2013): the votes of a query's neighbours."""

from dataclasses import dataclass, replace

import numpy as np

from posetra.numerics.arrays import Floats, Ids
from posetra.ranking.evidence import PairEvidence, stated_outcomes
from posetra.ranking.folds import Folds, across_folds
from posetra.ranking.learners.base import TUNING_ROWS, Learner, LearnerFit, checking_sample
from posetra.ranking.metrics import mean_distance
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings

RADII = (1.5, 1.0, 0.8, 0.65, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03)
_TUNING_PAIRS = 200_000_000


@dataclass(frozen=True)
class Lpc(Learner):
    """The neighbours are the rows within ``reach``, or if ``k`` is set the k nearest."""

    rows: Rows
    reach: float
    k: int | None

    def evidence(self, points: Floats, path: str = "tiles") -> PairEvidence:
        """The neighbours' counts."""
        return self.rows.count(points, self._reach(points), path)

    def path(self, queries: int, counts: str) -> str | None:
        """What ``--counts`` means here. Without features there are no neighbours to count."""
        return self.rows.path(queries, counts) if self.rows.points.shape[1] else None

    def answer(self, points: Floats, *, path: str | None, complete: bool) -> PairEvidence:
        """For a complete ranking, a query without neighbours borrows the nearest row's shares."""
        path = path or "tiles"
        evidence = self.evidence(points, path)
        alone = evidence.neighbours == 0
        if not (complete and alone.any()):
            return evidence
        share = evidence.share.copy()
        share[alone] = replace(self, k=1).evidence(points[alone], path).share
        return replace(evidence, share=share)

    def closeness(self, points: Floats) -> Floats:
        """The neighbours, each with its weight."""
        return self.rows.within(points, self._reach(points)) * self.rows.weights.astype(np.float64)

    @property
    def abstains_far_away(self) -> bool:
        """A radius leaves a far query without neighbours, but there are always k nearest."""
        return self.k is None

    def _reach(self, points: Floats) -> Floats:
        if self.k is None:
            return np.full(len(points), self.reach)
        return self.rows.kth_distance(points, self.k)

    def left_out(self, chosen: Ids, folds: Folds) -> PairEvidence:
        """The evidence for training rows from all the others, or from the other folds."""

        def judge(rest: Ids, own: Ids) -> PairEvidence:
            return replace(self, rows=self.rows.take(rest)).evidence(self.rows.points[own])

        if folds is not None:
            return across_folds(self.rows, folds, chosen, judge)
        reach = np.full(len(chosen), self.reach)
        if self.k is not None:
            reach = self.rows.kth_distance(self.rows.points[chosen], self.k + 1)
        return self.rows.count_others(chosen, reach)


def fit(rows: Rows, settings: Settings, folds: Folds) -> LearnerFit:
    """Without a radius or a k, the widest radius within a standard error of the best left-out τ.

    More neighbours give narrower intervals, so of equally accurate radii the widest says most.
    """
    facts: dict[str, float] = {}
    learner = Lpc(rows, 0.0, settings.k)
    if settings.k is not None:
        facts["k"] = settings.k
    elif rows.points.shape[1]:
        unit = mean_distance(rows.points, rows.weights, rows.metric, settings.seed)
        radius = settings.radius
        radius = _best_radius(rows, unit, settings.seed, folds) if radius is None else radius
        learner, facts = Lpc(rows, radius * unit, None), {"radius": float(radius)}

    def held_out() -> tuple[Ids, PairEvidence]:
        chosen = checking_sample(rows, settings.seed)
        return chosen, learner.left_out(chosen, folds)

    return LearnerFit(learner, held_out, facts)


def _best_radius(rows: Rows, unit: float, seed: int, folds: Folds) -> float:
    chosen = checking_sample(rows, seed, max(min(TUNING_ROWS, _TUNING_PAIRS // len(rows)), 200))
    everyone = np.ones(rows.labels, dtype=bool)

    truth, weights = rows.outcomes[chosen], rows.weights[chosen] / rows.weights[chosen].sum()

    def taus(radius: float) -> Floats:
        # A row without neighbours scores 0, or the best radius would be one that abstains.
        found = Lpc(rows, radius * unit, None).left_out(chosen, folds)
        guesses = PairEvidence.of_shares(rows.labels, found.share, np.ones(1), 1)
        stated = stated_outcomes(guesses.order(1.0, "dominance", everyone))
        stated *= found.total.any(1, keepdims=True)
        by_row: Floats = (stated * truth).sum(1) / np.count_nonzero(truth, axis=1)
        return by_row

    scores = np.array([taus(radius) for radius in RADII])
    losses = scores[(scores @ weights).argmax()] - scores
    loss = losses @ weights
    error = np.sqrt((losses - loss[:, None]) ** 2 @ weights**2)
    return RADII[int((loss <= error + 1e-12).argmax())]
