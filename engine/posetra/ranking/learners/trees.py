"""Trees grown on the pairwise outcomes: one for ``lrt``, and many randomised ones for ``forest``.

scikit-learn grows them. The variance of the outcomes in a node is the mean Kendall distance between
its rankings, so each split makes the two sides as concentrated as it can. The rows that share a
query's leaves are its neighbours.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.folds import Folds, across_folds
from posetra.ranking.learners.base import LearnerFit, checking_sample
from posetra.ranking.learners.forest import Forest, Votes
from posetra.ranking.neighbourhoods import Rows, sums_by_label
from posetra.ranking.settings import Settings
from posetra.runtime import parallel

_ROWS_PER_TREE = 20_000
_SPLIT_ON_PAIRS_UP_TO = 6
"""With more labels than this, trees split on each label's net wins, which is much faster."""
_MOST_TARGETS = 64
"""With more labels than this, trees split on the leading principal components of the net wins."""


@dataclass(frozen=True)
class Growth:
    """How a forest grows."""

    trees: int
    leaf: float
    """The least rows of a leaf, where the rankings are complete."""
    features: float = 1.0
    """The share of the features that each split tries."""
    best_splits: bool = False
    """Whether a split takes a feature's best threshold, as in a random forest, or a random one."""

    @classmethod
    def usual(cls, rows: Rows) -> Self:
        """The growth for these rows. Small data get more and deeper trees, as they cost little."""
        return cls(trees=120, leaf=1.4) if len(rows) < 3_000 else cls(trees=60, leaf=3)


@dataclass(frozen=True)
class Grown:
    """A forest, with what it takes to hold its rows out."""

    forest: Forest
    drawn: Mask
    """(rows, trees): whether the tree grew on the row."""
    rows: Rows
    growth: Growth
    seed: int
    guesses: Floats | None

    def held_out(self, chosen: Ids, folds: Folds, points: Floats | None = None) -> PairEvidence:
        """The evidence for training rows, from the trees or the folds that never saw them.

        ``points`` stand in for the training rows' own as the queries.
        """
        asked = self.rows.points if points is None else points
        if folds is None:
            return self.forest.tally(self._out_of_bag(chosen, asked))
        return across_folds(
            self.rows, folds, chosen, lambda rest, own: self._regrown(rest).evidence(asked[own])
        )

    def held_out_votes(self, chosen: Ids, folds: Folds) -> Floats:
        """The (chosen, rows) votes behind ``held_out``."""
        if folds is None:
            return np.asarray(self._out_of_bag(chosen, self.rows.points).toarray())
        votes = np.zeros((len(chosen), len(self.rows)))
        for fold in np.unique(folds[chosen]):
            rest, own = np.flatnonzero(folds != fold), folds[chosen] == fold
            if len(rest):
                forest = self._regrown(rest)
                leaves = forest.leaves(self.rows.points[chosen[own]])
                votes[np.ix_(own, rest)] = forest.votes(leaves).toarray()
        return votes

    def _out_of_bag(self, chosen: Ids, points: Floats) -> Votes:
        leaves = np.where(self.drawn[chosen], -1, self.forest.leaves(points[chosen]))
        return self.forest.votes(leaves, chosen)

    def _regrown(self, rest: Ids) -> Forest:
        guesses = None if self.guesses is None else self.guesses[rest]
        return grow(self.rows.take(rest), self.growth, self.seed, guesses).forest


def fit_tree(rows: Rows, settings: Settings, folds: Folds) -> LearnerFit:
    """The label ranking tree (Cheng, Hühn and Hüllermeier 2009)."""
    from sklearn.tree import DecisionTreeRegressor

    tree = DecisionTreeRegressor(min_samples_leaf=_leaf_size(rows, 3), random_state=settings.seed)
    targets = _targets(rows, None, on_pairs=rows.labels <= 30)
    tree.fit(rows.points, targets, sample_weight=rows.weights)
    return LearnerFit(Forest.of([tree], rows, settings.seed))


def fit_forest(rows: Rows, settings: Settings, folds: Folds) -> LearnerFit:
    """Extremely randomised trees on bootstrap samples, whose left-out rows give ``held_out``."""
    grown = grow(rows, Growth.usual(rows), settings.seed)
    chosen = checking_sample(rows, settings.seed)
    return LearnerFit(grown.forest, lambda: (chosen, grown.held_out(chosen, folds)))


def grow(rows: Rows, growth: Growth, seed: int, guesses: Floats | None = None) -> Grown:
    """A forest, each of whose trees grows on a bootstrap sample of the rows.

    ``guesses`` in [-1, 1] stand in for missing outcomes while splitting. Every row is as likely to
    be drawn, and its weight counts within the tree. scikit-learn's own forests draw by weight, so
    that light rows are never learned and heavy ones never held out.
    """
    from sklearn.tree import DecisionTreeRegressor

    points = np.ascontiguousarray(rows.points, np.float32)
    targets = _targets(rows, guesses, on_pairs=rows.labels <= _SPLIT_ON_PAIRS_UP_TO)
    targets = np.ascontiguousarray(targets, np.float64)
    leaf, weights = _leaf_size(rows, growth.leaf), rows.weights / rows.weights.min()

    def one_tree(state: int) -> tuple[Any, Mask]:
        drawn = np.random.RandomState(state).randint(0, len(rows), min(len(rows), _ROWS_PER_TREE))
        times = np.bincount(drawn, minlength=len(rows))
        tree = DecisionTreeRegressor(
            splitter="best" if growth.best_splits else "random",
            min_samples_leaf=leaf,
            max_features=growth.features,
            random_state=state,
        )
        return tree.fit(points, targets, times * weights, check_input=False), times > 0

    states = np.random.RandomState(seed).randint(2**31 - 1, size=growth.trees).tolist()
    grown, drawn_by_tree = zip(*parallel(one_tree, states), strict=True)
    forest, drawn = Forest.of(list(grown), rows, seed), np.column_stack(drawn_by_tree)
    return Grown(forest, drawn, rows=rows, growth=growth, seed=seed, guesses=guesses)


def _leaf_size(rows: Rows, complete: float) -> int:
    """Leaves grow as comparisons get scarce, to hold about as many rankings of each label."""
    observed = max(np.count_nonzero(rows.outcomes) / rows.outcomes.size, 0.01)
    return max(round(complete / observed**0.5), 1)


def _targets(rows: Rows, guesses: Floats | None, on_pairs: bool) -> Floats:
    """What the splits separate: outcomes by pair, or net wins by label."""
    missing = np.broadcast_to(
        2 * rows.prior - 1 if guesses is None else guesses, rows.outcomes.shape
    )

    def filled(part: slice) -> Floats:
        return np.where(rows.outcomes[part] != 0, rows.outcomes[part], missing[part])

    if on_pairs:
        targets = filled(slice(None))
        return targets[:, 0] if targets.shape[1] == 1 else targets
    net_wins = sums_by_label(filled, len(rows), rows.labels, second_sign=-1)
    if rows.labels <= _MOST_TARGETS:
        return net_wins
    centred = net_wins - net_wins.mean(0)
    leading: Floats = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -_MOST_TARGETS // 2 :]
    return leading
