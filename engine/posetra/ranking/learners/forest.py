"""Grown trees in flat arrays, and the votes of the rows that share a query's leaves."""

from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from posetra.numerics.arrays import (
    Counts,
    Floats,
    Ids,
    Offsets,
    Outcomes,
    blocks,
    offsets_of,
    spans,
)
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.learners.base import Learner
from posetra.ranking.neighbourhoods import Rows

Votes: TypeAlias = Any
"""A sparse (queries, training rows) matrix: the vote of each unit of a row's weight."""

_KEPT_PER_QUERY = 5_000
"""Leaves keep a sample of their rows, so that a query meets at most this many over all trees."""

_OUTCOMES_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Forest(Learner):
    """All trees' nodes in flat arrays. A leaf has ``left`` -1, and its rows in ``members``."""

    labels: int
    roots: Ids
    feature: Ids
    threshold: Floats
    left: Ids
    right: Ids
    offsets: Offsets
    members: Ids
    outcomes: Outcomes
    weights: Counts
    prior: Floats

    @classmethod
    def of(cls, estimators: list[Any], rows: Rows, seed: int) -> Self:
        """From scikit-learn's trees. Every row goes to its leaf, drawn by the tree or not."""
        trees = [estimator.tree_ for estimator in estimators]
        roots = offsets_of(np.array([tree.node_count for tree in trees]))[:-1]
        points, rng = np.ascontiguousarray(rows.points, np.float32), np.random.RandomState(seed)
        sizes, members = [], []
        for tree in trees:
            leaf, shuffled = tree.apply(points), rng.permutation(len(rows)).astype(np.int32)
            full = np.bincount(leaf, minlength=tree.node_count)
            sizes.append(np.minimum(full, _KEPT_PER_QUERY // len(trees)))
            # NumPy sorts 16-bit keys by radix, which is several times faster.
            keys = leaf[shuffled].astype(np.min_scalar_type(tree.node_count))
            by_leaf = shuffled[np.argsort(keys, kind="stable")]
            members.append(by_leaf[spans(offsets_of(full)[:-1], sizes[-1])])

        def children(side: str) -> Ids:
            own = [getattr(tree, side) for tree in trees]
            shifted = [np.where(c < 0, -1, c + root) for c, root in zip(own, roots, strict=True)]
            return np.concatenate(shifted).astype(np.int32)

        return cls(
            labels=rows.labels,
            roots=roots,
            feature=np.concatenate([tree.feature for tree in trees]).astype(np.int32),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            left=children("children_left"),
            right=children("children_right"),
            offsets=offsets_of(np.concatenate(sizes)),
            members=np.concatenate(members),
            outcomes=rows.outcomes,
            weights=rows.weights,
            prior=rows.prior,
        )

    def evidence(self, points: Floats) -> PairEvidence:
        """Each tree shares one vote among the rows of the query's leaf."""
        return self.tally(self.votes(self.leaves(points)))

    def closeness(self, points: Floats) -> Floats:
        """Each row's share of the trees' votes."""
        shares: Floats = self.votes(self.leaves(points)).toarray() * self.weights / len(self.roots)
        return shares

    def leaves(self, points: Floats) -> Ids:
        """(queries, trees) leaves."""
        flat, width = points.astype(np.float32).ravel(), points.shape[1]
        node = np.tile(self.roots, len(points))
        moving = np.flatnonzero(self.left[node] >= 0)
        while len(moving):
            at = node[moving]
            below = flat[moving // len(self.roots) * width + self.feature[at]] <= self.threshold[at]
            node[moving] = at = np.where(below, self.left[at], self.right[at])
            moving = moving[self.left[at] >= 0]
        return node.reshape(len(points), len(self.roots))

    def votes(self, leaves: Ids, own: Ids | None = None) -> Votes:
        """The training rows' votes for queries that end in these (queries, trees) leaves.

        A leaf of -1 leaves that tree out. Query i gets no vote from the row ``own[i]``.
        """
        from scipy.sparse import csr_array

        query, tree = np.nonzero(leaves >= 0)
        leaf = leaves[query, tree]
        sizes = self.offsets[leaf + 1] - self.offsets[leaf]
        row = self.members[spans(self.offsets[leaf], sizes)]
        visit = np.repeat(np.arange(len(leaf)), sizes)
        counts = self.weights[row]
        if own is not None:
            counts = np.where(row == own[query[visit]], 0, counts)
        vote = (counts > 0) / np.maximum(np.bincount(visit, counts, len(leaf)), 1)[visit]
        return csr_array((vote, (query[visit], row)), (len(leaves), len(self.weights)))

    def tally(self, votes: Votes) -> PairEvidence:
        """The voters' shares, weighed by their effective number (Σw)² / Σw²."""
        voters = np.flatnonzero(np.bincount(votes.indices, minlength=len(self.weights)))
        votes, weights = votes[:, voters], self.weights[voters].astype(np.float64)
        plain, squared = (votes * weights).tocsr(), (votes.power(2) * weights).tocsr()
        wins, mass, squares = np.zeros((3, votes.shape[0], self.outcomes.shape[1]))
        for part in blocks(self.outcomes.shape[1], _OUTCOMES_AT_ONCE // max(len(voters), 1)):
            outcomes = self.outcomes[voters, part]
            seen = np.abs(outcomes, dtype=np.float64)
            wins[:, part], mass[:, part] = plain @ (outcomes > 0), plain @ seen
            squares[:, part] = squared @ seen
        share = PairEvidence.of_counts(self.labels, wins, mass, mass, self.prior).share
        total = mass**2 / np.maximum(squares, 1e-300)
        neighbours = ((votes > 0) @ weights).astype(np.int64)
        return PairEvidence.of_shares(self.labels, np.clip(share, 0, 1), total, neighbours)
