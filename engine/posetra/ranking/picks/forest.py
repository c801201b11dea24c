"""Randomised trees grown on the scores. The rows in a query's leaves are its neighbours."""

import itertools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from posetra.order.arrays import Counts, Floats, Ids, offsets_of
from posetra.runtime import parallel

_TREES_PER_FOLD = 12
_LEAF_SIZES = (1, 4, 16, 64)
_CLEAR_GAIN = 0.98
"""A held-out row meets few of the trees, whose noise flatters large leaves."""
_KNOTS = 256


@dataclass(frozen=True)
class Grove:
    """The trees of one fold, as flat arrays of nodes. A leaf is both of its own children."""

    roots: Ids
    feature: Ids
    threshold: Floats
    children: Ids
    """(nodes, 2): at or below the threshold, and above it."""
    leaves_of_rows: Ids
    """(rows, trees), also for the rows that the trees did not grow on."""

    @classmethod
    def grow(
        cls, points: Floats, targets: Floats, weights: Counts, rows: Ids, **options: int
    ) -> Self:
        """Extremely randomised trees on these rows. ``options`` are scikit-learn's."""
        from sklearn.ensemble import ExtraTreesRegressor

        tried = max(points.shape[1] * 3 // 10, min(points.shape[1], 5))
        grown = ExtraTreesRegressor(_TREES_PER_FOLD, max_features=tried, **options)
        grown.fit(points[rows], targets[rows], sample_weight=weights[rows])
        trees = [estimator.tree_ for estimator in grown.estimators_]
        roots = offsets_of(np.array([tree.node_count for tree in trees]))[:-1]
        children = []
        for tree, root in zip(trees, roots, strict=True):
            own = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(own < 0, np.arange(len(own))[:, None], own))
        return cls(
            roots=roots,
            feature=np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int32),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            children=np.vstack(children).astype(np.int32),
            leaves_of_rows=(roots + grown.apply(points)).astype(np.int32),
        )

    def closeness(self, points: Floats, weights: Counts) -> Any:
        """Sparse (queries, rows) weights: each tree shares one vote within the query's leaf."""
        from scipy.sparse import csr_array

        trees, nodes = len(self.roots), len(self.feature)
        query, node = np.arange(len(points))[:, None], np.tile(self.roots, (len(points), 1))
        while (self.children[node, 0] != node).any():
            above = points[query, self.feature[node]] > self.threshold[node]
            node = self.children[node, above.view(np.int8)]
        leaf, row = self.leaves_of_rows.ravel(), np.repeat(np.arange(len(weights)), trees)
        share = weights[row] / np.bincount(leaf, weights[row])[leaf]
        members = csr_array((share, (leaf, row)), (nodes, len(weights)))
        visit = np.repeat(query, trees), node.ravel()
        return csr_array((np.full(node.size, 1 / trees), visit), (len(points), nodes)) @ members


@dataclass(frozen=True)
class ScoreForest:
    """Groves that were each grown without one fold. So it also judges its own rows fairly."""

    knots: Floats
    """(knots, coordinates) quantiles. Trees cut among ranks, which a long tail cannot dominate."""
    groves: tuple[Grove, ...]
    weights: Counts

    @classmethod
    def grow(
        cls, points: Floats, costs: Floats, weights: Counts, folds: Ids, seed: int
    ) -> tuple[Self, Any]:
        """The forest, and the sparse closeness of each row to the rows of the other folds.

        It has trees of two leaf sizes, which grow larger while held-out rows are predicted better.
        """
        from scipy.sparse import vstack

        knots = np.quantile(points, np.linspace(0, 1, _KNOTS), axis=0, method="nearest")
        ranked, (leads, levels) = _ranked(points, knots), _targets(costs)
        targets = np.hstack([leads, levels])

        def grown(leaf: int) -> tuple[tuple[Grove, ...], Any]:
            def without(fold: int) -> tuple[Grove, Any]:
                rest, state = np.flatnonzero(folds != fold), (seed + 100 * leaf + int(fold)) % 2**32
                grove = Grove.grow(
                    ranked, targets, weights, rest, min_samples_leaf=leaf, random_state=state
                )
                return grove, grove.closeness(ranked[folds == fold], weights * (folds != fold))

            groves, parts = zip(*parallel(without, np.unique(folds)), strict=True)
            return groves, vstack(parts, "csr")[np.argsort(np.argsort(folds, kind="stable"))]

        least = np.inf
        for (fine, near), (coarse, wide) in itertools.pairwise(map(grown, _LEAF_SIZES)):
            closeness = (near + wide) / 2
            error = weights @ ((closeness @ leads - leads) ** 2).sum(1)
            if error >= _CLEAR_GAIN * least:
                break
            least, groves, held_out = error, fine + coarse, closeness
        return cls(knots, groves, weights), held_out

    def closeness(self, points: Floats) -> Any:
        """Sparse (queries, rows) weights, which sum to 1 for each query."""
        ranked = _ranked(points, self.knots)
        parts = [grove.closeness(ranked, self.weights) for grove in self.groves]
        return sum(parts) / len(parts)


def _ranked(points: Floats, knots: Floats) -> Floats:
    ranks = [
        np.searchsorted(own, column, "left") + np.searchsorted(own, column, "right")
        for own, column in zip(knots.T, points.T, strict=True)
    ]
    return np.column_stack(ranks).astype(np.float32)


def _targets(costs: Floats) -> tuple[Floats, Floats]:
    """Who leads within a row, by the costs' ranks over all cells; and the costs themselves.

    The first sees small leads among good scores, and the second the failures that cost most. The
    widest gap between costs is narrowed to the next widest. Otherwise a penalty for failing would
    hide that a slow run is a near failure.
    """
    values, place, counts = np.unique(costs, return_inverse=True, return_counts=True)
    place, gaps = place.reshape(costs.shape), np.diff(values, prepend=values[0])
    if len(values) > 2:
        gaps = np.minimum(gaps, np.sort(gaps)[-2])
    ranks, levels = (np.cumsum(counts) - counts / 2)[place], np.cumsum(gaps)[place]
    leads = ranks - ranks.mean(1, keepdims=True)
    return leads / (leads.std() or 1.0), (levels - levels.mean()) / (levels.std() or 1.0)
