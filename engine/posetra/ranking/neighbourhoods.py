"""Win and total counts among each query's neighbours: in SQL, or by the tuned counter."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.numerics.arrays import Counts, Floats, Ids, Mask, Outcomes, blocks
from posetra.ranking.evidence import PairEvidence, label_matrix
from posetra.ranking.metrics import NORMS, Metric, OwnMetric, distances
from posetra.ranking.neighbour_counter import NeighbourCounter
from posetra.runtime import resources
from posetra.tables.columns import lists, to_numpy
from posetra.tables.rankings import pair_index, pairs, preferences_of

BOUNDARY = 1 + 1e-12
"""A reach is widened by this, so that a row on the boundary is inside."""

SQL_UP_TO = 5_000_000
"""Neighbours are counted in SQL up to this many queries × training rows."""

_VALUES_AT_ONCE = 1 << 20


def sums_by_label(
    by_pair: Callable[[slice], Floats], rows: int, labels: int, *, second_sign: int
) -> Floats:
    """(rows, labels) sums over each label's pairs, with ``second_sign`` where it is the second.

    ``by_pair`` gives the values of a block of rows, so that they are never all held as floats.
    """
    first, second = pairs(labels)
    every = np.ones(len(first), dtype=bool)
    matrix = label_matrix(first, every, labels) + second_sign * label_matrix(second, every, labels)
    return np.vstack(
        [by_pair(part) @ matrix for part in blocks(rows, _VALUES_AT_ONCE // len(first))]
    )


@dataclass(frozen=True)
class Rows:
    """Training rows: (rows, coordinates) points, (rows, pairs) outcomes, and a weight for each."""

    labels: int
    points: Floats
    outcomes: Outcomes
    weights: Counts
    metric: Metric = "euclidean"

    def __len__(self) -> int:
        return len(self.points)

    def take(self, rows: Ids | Mask) -> "Rows":
        """These rows."""
        points, outcomes = self.points[rows], self.outcomes[rows]
        return replace(self, points=points, outcomes=outcomes, weights=self.weights[rows])

    @cached_property
    def by_label(self) -> tuple[Floats, Floats]:
        """(rows, labels) wins less losses, and the number of comparisons."""
        size = len(self), self.labels
        return (
            sums_by_label(lambda part: self.outcomes[part], *size, second_sign=-1),
            sums_by_label(lambda part: np.abs(self.outcomes[part]), *size, second_sign=1),
        )

    @cached_property
    def totals(self) -> Counts:
        """How many rows compare each pair."""
        return self._weighted(self.outcomes != 0)

    @cached_property
    def prior(self) -> Floats:
        """Each pair's share of wins among all rows, and ½ if none compares it."""
        wins = self._weighted(self.outcomes > 0)
        return np.where(self.totals > 0, wins / np.maximum(self.totals, 1), 0.5)

    def _weighted(self, flags: Mask) -> Counts:
        sums: Counts = np.einsum("i,ij->j", self.weights, flags)
        return sums

    def path(self, queries: int, counts: str) -> str:
        """The way of counting that ``--counts`` means for this many queries."""
        if counts != "auto":
            return counts
        if isinstance(self.metric, OwnMetric):
            return "tiles"
        # The join meets each neighbour's every preference, so many labels slow it down.
        work = queries * len(self) * max(self.outcomes.shape[1] // 120, 1)
        return "sql" if work <= SQL_UP_TO else "tiles"

    def count(self, queries: Floats, reach: Floats, path: str = "tiles") -> PairEvidence:
        """The votes of the rows within each query's reach."""
        if not self.points.shape[1]:
            everyone = np.ones((len(queries), 1), dtype=np.int64)
            wins, total = everyone * self._weighted(self.outcomes > 0), everyone * self.totals
            found = wins, total, everyone[:, 0] * self.weights.sum()
        else:
            found = (self._by_sql if path == "sql" else self._by_counter)(queries, reach * BOUNDARY)
        return PairEvidence.of_counts(self.labels, *found, self.prior)

    def count_others(self, rows: Ids, reach: Floats) -> PairEvidence:
        """``count`` for training rows, each left out of its own neighbourhood."""
        found, own = self.count(self.points[rows], reach), self.weights[rows]
        wins = found.wins - (self.outcomes[rows] > 0) * own[:, None]
        total = found.total - (self.outcomes[rows] != 0) * own[:, None]
        return PairEvidence.of_counts(self.labels, wins, total, found.neighbours - own, self.prior)

    def kth_distance(self, queries: Floats, k: int) -> Floats:
        """The reach that takes in the k nearest rows, and any that tie with the last."""
        if not self.points.shape[1] or not len(queries):
            return np.zeros(len(queries))
        k = min(k, len(self))
        if isinstance(self.metric, str) and self.metric in NORMS:
            options = {"p": NORMS[self.metric], "workers": resources().threads}
            reach: Floats = self._tree.query(queries, [k], **options)[0][:, 0]
            return reach
        parts = blocks(len(queries), _VALUES_AT_ONCE // len(self))
        found = (distances(queries[part], self.points, self.metric) for part in parts)
        # These distances are rounded to 12 places, and may round the other way when counted.
        rounded: Floats = np.concatenate([np.partition(away, k - 1)[:, k - 1] for away in found])
        return rounded + 2e-12

    def within(self, queries: Floats, reach: Floats) -> Mask:
        """(queries, rows): the neighbours that ``count`` sums."""
        if not self.points.shape[1]:
            return np.ones((len(queries), len(self)), dtype=bool)
        return distances(queries, self.points, self.metric) <= reach[:, None] * BOUNDARY

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.points, leafsize=32, balanced_tree=False)

    @cached_property
    def _counter(self) -> NeighbourCounter:
        # Where every row compares a pair, its total is the number of neighbours.
        partial = self.outcomes[:, self.totals < self.weights.sum()] != 0
        votes = np.hstack([np.ones((len(self), 1), dtype=bool), self.outcomes > 0, partial])
        return NeighbourCounter(self.points, votes, self.weights, self.metric)

    def _by_counter(self, queries: Floats, reach: Floats) -> tuple[Counts, Counts, Counts]:
        width = self.outcomes.shape[1]
        rows, wins, partial = np.split(self._counter.sums(queries, reach), [1, 1 + width], axis=1)
        total = np.repeat(rows, width, axis=1)
        total[:, self.totals < self.weights.sum()] = partial
        return wins, total, rows[:, 0]

    def _by_sql(self, queries: Floats, reach: Floats) -> tuple[Counts, Counts, Counts]:
        def points(matrix: Floats) -> dict[str, Any]:
            offsets = np.arange(len(matrix) + 1) * matrix.shape[1]
            return {"point": lists(offsets, matrix.ravel()), "square": (matrix**2).sum(1)}

        asked = {"query": np.arange(len(queries)), **points(queries), "reach": reach}
        known = {"instance": np.arange(len(self)), **points(self.points)}
        tables = {
            "queries": pa.table(asked),
            "instances": pa.table(known | {"weight": self.weights}),
            "preferences": preferences_of(self.outcomes, self.labels),
        }
        found = database.run("ranking/neighbourhood_counts", tables, metric=self.metric)
        query, a, b, won, compared = (to_numpy(column.fill_null(-1)) for column in found.columns)
        column = np.where(a < 0, -1, pair_index(a, b, self.labels))
        wins, total = np.zeros((2, len(queries), self.outcomes.shape[1] + 1), dtype=np.int64)
        wins[query, column], total[query, column] = won, compared
        return wins[:, :-1], total[:, :-1], total[:, -1]
