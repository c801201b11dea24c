"""Randomised trees grown on the scores. The rows in a query's leaves are its neighbours."""

import itertools
from dataclasses import dataclass
from typing import Self

import numpy as np

from posetra.numerics.arrays import Counts, Floats, Ids, offsets_of
from posetra.ranking.picks.cases import narrowed
from posetra.ranking.picks.closeness import Closeness
from posetra.runtime import parallel

_TREES_PER_FOLD = 12
_LEAF_SIZES = (1, 4, 16, 64)
_SINGLE_ROW_LEAVES_UP_TO = 5_000
_CLEAR_GAIN = 0.98
"""A held-out row meets few of the trees, whose noise flatters large leaves."""
_KNOTS = 256


@dataclass(frozen=True)
class Grove:
    """The trees of one fold, as flat arrays of nodes. A leaf is both of its own children."""

    roots: Ids
    feature: Ids
    threshold: Counts
    """Rounded down, as the points are whole ranks."""
    children: Ids
    """(nodes, 2): at or below the threshold, and above it."""
    leaves_of_rows: Ids
    """(rows, trees), also for the rows that the trees did not grow on."""

    @classmethod
    def grow(
        cls, points: Floats, targets: Floats, weights: Counts, rows: Ids, *, leaf: int, seed: int
    ) -> Self:
        """Extremely randomised trees on these rows, with at least ``leaf`` of them in a leaf."""
        # scikit-learn's own forest swaps the warning filters, which is not safe across threads.
        from sklearn.tree import ExtraTreeRegressor

        points = np.ascontiguousarray(points, np.float32)
        tried = max(points.shape[1] * 3 // 10, min(points.shape[1], 5))
        own_points, own_targets, own_weights = points[rows], targets[rows], weights[rows]
        trees = []
        for state in np.random.RandomState(seed).randint(2**31 - 1, size=_TREES_PER_FOLD):
            one = ExtraTreeRegressor(min_samples_leaf=leaf, max_features=tried, random_state=state)
            trees.append(one.fit(own_points, own_targets, own_weights, check_input=False).tree_)
        roots = offsets_of(np.array([tree.node_count for tree in trees]))[:-1]
        children = []
        for tree, root in zip(trees, roots, strict=True):
            own = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(own < 0, np.arange(len(own))[:, None], own))
        leaves = np.column_stack([tree.apply(points) for tree in trees])
        return cls(
            roots=roots,
            feature=np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32),
            threshold=np.concatenate([tree.threshold for tree in trees]).astype(np.int16),
            children=np.vstack(children).astype(np.int32),
            leaves_of_rows=(roots + leaves).astype(np.int32),
        )

    def closeness(self, points: Floats, queries: Ids, weights: Counts) -> Closeness:
        """Each tree shares one vote within a query's leaf. Points that are no query get none."""
        from scipy.sparse import csr_array

        trees = len(self.roots)
        node = np.tile(self.roots, (len(queries), 1))
        while (self.children[node, 0] != node).any():
            above = points[queries[:, None], self.feature[node]] > self.threshold[node]
            node = self.children[node, above.view(np.int8)]
        visited, visit = np.unique(node.ravel(), return_inverse=True)
        visits = csr_array(
            (np.full(node.size, 1 / trees), (np.repeat(queries, trees), visit)),
            shape=(len(points), len(visited)),
        )
        leaf, row = self.leaves_of_rows.ravel(), np.repeat(np.arange(len(weights)), trees)
        share = weights[row] / np.bincount(leaf, weights[row])[leaf]
        shares = csr_array((share, (leaf, row)), shape=(len(self.feature), len(weights)))
        return Closeness([(visits, shares[visited])])


@dataclass(frozen=True)
class ScoreForest:
    """Groves that were each grown without one fold, so that every row can also be held out."""

    knots: Floats
    """(knots, coordinates) quantiles. Trees cut among ranks, which a long tail cannot dominate."""
    groves: tuple[Grove, ...]
    weights: Counts

    @classmethod
    def grow(
        cls, points: Floats, costs: Floats, weights: Counts, folds: Ids, seed: int
    ) -> tuple[Self, Closeness]:
        """The forest, and the closeness of each row to the rows of the other folds.

        It has trees of two leaf sizes, which grow larger while held-out rows are predicted better.
        """
        knots = np.quantile(points, np.linspace(0, 1, _KNOTS), axis=0, method="nearest")
        ranked, (leads, levels) = _ranked(points, knots), _targets(costs)
        targets = np.hstack([leads, levels])

        def grown(leaf: int) -> tuple[tuple[Grove, ...], Closeness]:
            def without(fold: int) -> tuple[Grove, Closeness]:
                rest, state = folds != fold, (seed + 100 * leaf + int(fold)) % 2**32
                grove = Grove.grow(
                    ranked, targets, weights, np.flatnonzero(rest), leaf=leaf, seed=state
                )
                return grove, grove.closeness(ranked, np.flatnonzero(~rest), weights * rest)

            groves, parts = zip(*parallel(without, np.unique(folds)), strict=True)
            return groves, Closeness([term for part in parts for term in part.terms])

        sizes = _LEAF_SIZES if len(points) <= _SINGLE_ROW_LEAVES_UP_TO else _LEAF_SIZES[1:]
        least = np.inf
        for (fine, near), (coarse, wide) in itertools.pairwise(map(grown, sizes)):
            closeness = Closeness.mean([near, wide])
            error = weights @ ((closeness @ leads - leads) ** 2).sum(1)
            if error >= _CLEAR_GAIN * least:
                break
            least, groves, held_out = error, fine + coarse, closeness
        return cls(knots, groves, weights), held_out

    def closeness(self, points: Floats) -> Closeness:
        """The training rows' weights, which sum to 1 for each query."""
        ranked, queries = _ranked(points, self.knots), np.arange(len(points))
        return Closeness.mean([one.closeness(ranked, queries, self.weights) for one in self.groves])


def _ranked(points: Floats, knots: Floats) -> Floats:
    ranks = [
        np.searchsorted(own, column, "left") + np.searchsorted(own, column, "right")
        for own, column in zip(knots.T, points.T, strict=True)
    ]
    return np.column_stack(ranks).astype(np.float32)


def _targets(costs: Floats) -> tuple[Floats, Floats]:
    """What the trees split on, as two (rows, labels) arrays with a standard deviation of 1.

    The *leads* are the costs' ranks among all cells, less their row's mean. They show small
    differences among good scores. The *levels* are the costs themselves, which show the failures.
    Their widest gap is narrowed, or a penalty would hide that a slow run is a near failure.
    """
    _, place, counts = np.unique(costs, return_inverse=True, return_counts=True)
    ranks, levels = (np.cumsum(counts) - counts / 2)[place.reshape(costs.shape)], narrowed(costs)
    levels /= levels.max() or 1.0
    leads = ranks - ranks.mean(1, keepdims=True)
    return leads / (leads.std() or 1.0), (levels - levels.mean()) / (levels.std() or 1.0)
