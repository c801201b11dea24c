"""A Mallows or Plackett-Luce model, fitted on each query's nearest rows (Cheng et al. 2012).

Both are fitted to the neighbours' pairwise counts, so incomplete rankings and ties need no special
treatment.
"""

from dataclasses import dataclass

import numpy as np

from posetra.numerics.arrays import Floats, Ids
from posetra.numerics.intervals import logistic
from posetra.ranking.evidence import PairEvidence, order_of, stated_outcomes
from posetra.ranking.folds import Folds
from posetra.ranking.learners.base import TUNING_ROWS, Learner, LearnerFit, checking_sample
from posetra.ranking.learners.lpc import Lpc
from posetra.ranking.measures import Agreement
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings
from posetra.tables.rankings import pairs, square

NEIGHBOURS = (160, 80, 40, 20, 10, 5)
PRIOR_WINS = 0.05
"""What each side of each pair is given before any data, so that unanimity has a finite fit."""


def mallows_win(gap: Floats, spread: Floats) -> Floats:
    """P(a ≻ b) if the centre has a ``gap`` places above b. P(order) ∝ e^(-spread × distance)."""
    probability: Floats = (gap + 1) / -np.expm1(-(gap + 1) * spread) - gap / -np.expm1(
        -gap * spread
    )
    return probability


def mallows_shares(counts: PairEvidence) -> Floats:
    """The centre is the Borda order, and the spread matches the observed agreement with it.

    On complete rankings that is the maximum likelihood spread for that centre.
    """
    ranks = counts.ranks()
    first, second = pairs(counts.labels)
    lead = ranks[:, second] - ranks[:, first]
    gap = np.abs(lead)
    agreeing = np.where(lead > 0, counts.wins, counts.total - counts.wins).sum(1)
    gaps = np.arange(1, counts.labels)
    by_gap = np.column_stack([(counts.total * (gap == g)).sum(1) for g in gaps])
    low, high = np.full(len(ranks), 1e-5), np.full(len(ranks), 20.0)
    for _ in range(45):
        spread = (low + high) / 2
        above = (by_gap * mallows_win(gaps, spread[:, None])).sum(1) >= agreeing - PRIOR_WINS
        low, high = np.where(above, low, spread), np.where(above, spread, high)
    win = np.where(high[:, None] > 1e-4, mallows_win(gap, high[:, None]), 0.5)
    return np.where(lead > 0, win, 1 - win)


def plackett_luce_shares(counts: PairEvidence) -> Floats:
    """Worths by maximum likelihood on all the pairs (full rank breaking), by Newton's method."""
    size = counts.labels
    first, second = pairs(size)
    wins = square(counts.wins + PRIOR_WINS, counts.total - counts.wins + PRIOR_WINS, size)
    games, worth = wins + wins.transpose(0, 2, 1), np.zeros((len(wins), size))
    for _ in range(60):
        win = logistic(worth[:, :, None] - worth[:, None, :])
        links = games * win * (1 - win)
        curvature = np.eye(size) * links.sum(2)[:, None] - links + 1
        step = np.linalg.solve(curvature, (wins - games * win).sum(2)[:, :, None])[:, :, 0]
        worth += step / np.maximum(np.abs(step).max(1, keepdims=True) / 2, 1)
        if np.abs(step).max(initial=0) < 1e-10:
            break
    return logistic(worth[:, first] - worth[:, second])


@dataclass(frozen=True)
class LocalModel(Learner):
    """``family`` is ``mallows`` or ``plackett-luce``."""

    nearest: Lpc
    family: str

    def evidence(self, points: Floats) -> PairEvidence:
        """The fitted model's probabilities."""
        return self.smooth(self.nearest.evidence(points))

    def path(self, queries: int, counts: str) -> str | None:
        """Tiles, unless SQL is asked for."""
        return self.nearest.path(queries, "sql" if counts == "sql" else "tiles")

    def answer(self, points: Floats, *, path: str | None, complete: bool) -> PairEvidence:
        """The fitted model's probabilities, from counts by ``path``."""
        return self.smooth(self.nearest.answer(points, path=path, complete=False))

    def closeness(self, points: Floats) -> Floats:
        """The nearest rows, each with its weight."""
        return self.nearest.closeness(points)

    def smooth(self, counts: PairEvidence) -> PairEvidence:
        """A pair weighs as much as the best-observed pair of its less observed label."""
        share = (mallows_shares if self.family == "mallows" else plackett_luce_shares)(counts)
        seen = square(counts.total, counts.total, counts.labels).max(2)
        first, second = pairs(counts.labels)
        total = np.minimum(seen[:, first], seen[:, second])
        return PairEvidence.of_shares(counts.labels, share, total, counts.neighbours)


def fit(rows: Rows, settings: Settings, folds: Folds) -> LearnerFit:
    """Without a k, the one with the best leave-one-out τ; the larger wins a tie."""
    tuning = checking_sample(rows, settings.seed, TUNING_ROWS)

    def model(k: int) -> LocalModel:
        return LocalModel(Lpc(rows, 0.0, k), settings.method)

    def left_out(k: int, chosen: Ids) -> PairEvidence:
        return model(k).smooth(model(k).nearest.left_out(chosen, folds))

    def tau(k: int) -> float:
        stated = stated_outcomes(order_of(left_out(k, tuning).ranks()))
        return round(Agreement.of(stated, rows.outcomes[tuning], rows.weights[tuning]).tau, 12)

    k = settings.k or min(max(NEIGHBOURS, key=tau), len(rows))
    checking = checking_sample(rows, settings.seed)
    return LearnerFit(model(k), lambda: (checking, left_out(k, checking)), {"k": k})
