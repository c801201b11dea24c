"""``auto`` where the labels are many: every part predicts a score for each label.

The pairs grow as the square of the labels, so here they enter only in the last step. The score is
a label's wins less its losses in a row, as a share of its games there.
"""

from dataclasses import dataclass, replace

import numpy as np

from posetra.numerics.arrays import Floats, Ids
from posetra.numerics.intervals import WINS_STEP, logistic
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.folds import Folds
from posetra.ranking.learners import kernel, trees
from posetra.ranking.learners.base import Learner, leads
from posetra.ranking.learners.forest import Forest, Votes
from posetra.ranking.learners.stacking import stack, sway
from posetra.ranking.neighbourhoods import Rows

ABOVE = 64
"""Labels."""

_PRIOR_TREES = 1.0
"""A score of 0 has the vote of this many trees."""


@dataclass(frozen=True)
class ScoreBlend(Learner):
    """P(a ≻ b) is the logistic of the difference in a weighted sum of the parts' scores."""

    smooth: kernel.Kernel
    forest: Forest
    scores: Floats
    """(training rows, labels), with NaN where a row does not compare the label."""
    weights: Floats
    total: Floats

    def evidence(self, points: Floats) -> PairEvidence:
        """The blend's probabilities, with the same weight for every query."""
        votes = self.forest.votes(self.forest.leaves(points))
        local = _mean_scores(votes, self.scores, self.forest.weights)
        return self.combine(np.array([self.smooth.scores(points), local]))

    def combine(self, scores: Floats) -> PairEvidence:
        """The evidence from (parts, queries, labels) scores."""
        share = logistic(leads(np.tensordot(self.weights, scores, 1)))
        rows = int(self.forest.weights.sum())
        evidence = PairEvidence.of_shares(scores.shape[2], share, self.total, rows)
        # On a grid, millions of pairs share a few thousand intervals.
        return replace(evidence, wins=np.round(evidence.wins / WINS_STEP) * WINS_STEP)

    def closeness(self, points: Floats) -> Floats:
        """The votes in the forest."""
        return self.forest.closeness(points)


def fit(
    rows: Rows, folds: Folds, chosen: Ids, *, total: Floats, seed: int
) -> tuple[Learner, PairEvidence, dict[str, float]]:
    """The blend, its held-out evidence for the chosen rows, and its parts' shares."""
    net_wins, games = rows.by_label
    scores = np.where(games > 0, net_wins / np.maximum(games, 1), np.nan)
    # Each label that has its own gaps needs its own decomposition, so those must be small.
    landmarks = kernel.LANDMARKS if games.all() else kernel.LANDMARKS // 3
    smooth, smooth_held_out = kernel.fit(rows, folds, seed, landmarks)

    grown = trees.grow(rows, trees.Growth.usual(rows), seed)
    votes = grown.held_out_votes(chosen, folds)
    local = _mean_scores(votes, scores, rows.weights)
    held_out = np.array([smooth_held_out[chosen], local])

    logits = leads(held_out)
    weights = stack(logits, rows.take(chosen))
    blend = ScoreBlend(smooth, grown.forest, scores, weights, total)
    shares = sway(weights, logits).tolist()
    facts = dict(zip(("weight_kernel", "weight_forest"), shares, strict=True))
    return blend, blend.combine(held_out), facts


def _mean_scores(votes: Votes, scores: Floats, weights: Floats) -> Floats:
    """(queries, labels) means of the voting rows' scores, shrunk a little towards 0."""
    seen = ~np.isnan(scores) * weights[:, None]
    means: Floats = (votes @ (np.nan_to_num(scores) * seen)) / (votes @ seen + _PRIOR_TREES)
    return means
