"""Win and total counts among each query's neighbours: in SQL, or by tiles."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.order.arrays import Array
from posetra.ranking.evidence import Evidence
from posetra.ranking.space import METRICS
from posetra.ranking.tiles import Tiles
from posetra.runtime import resources
from posetra.tables.columns import lists, to_numpy
from posetra.tables.rankings import pair_index, preferences_of

BOUNDARY = 1 + 1e-12
"""A reach is widened by this, so that a row on the boundary is inside."""

SQL_UP_TO = 5_000_000
"""Pairs of a query and a row."""


@dataclass(frozen=True)
class Rows:
    """Training rows as points."""

    labels: int
    points: Array
    outcomes: Array
    weights: Array
    metric: str = "euclidean"

    def __len__(self) -> int:
        return len(self.points)

    def take(self, rows: Array) -> "Rows":
        """These rows."""
        parts = {name: getattr(self, name)[rows] for name in ("points", "outcomes", "weights")}
        return replace(self, **parts)

    @cached_property
    def totals(self) -> Array:
        """How many rows compare each pair."""
        return self._weighted(self.outcomes != 0)

    @cached_property
    def prior(self) -> Array:
        """Each pair's share of wins among all rows, and ½ if none compares it."""
        wins = self._weighted(self.outcomes > 0)
        return np.where(self.totals > 0, wins / np.maximum(self.totals, 1), 0.5)

    def _weighted(self, flags: Array) -> Array:
        sums: Array = np.einsum("i,ij->j", self.weights, flags)
        return sums

    def path(self, queries: int, counts: str) -> str:
        """The way of counting that ``--counts`` means for this many queries."""
        if counts != "auto":
            return counts
        return "sql" if queries * len(self) <= SQL_UP_TO else "tiles"

    def count(self, queries: Array, reach: Array, path: str = "tiles") -> Evidence:
        """The votes of the rows within each query's reach."""
        if not self.points.shape[1]:
            everyone = np.ones((len(queries), 1), dtype=np.int64)
            wins, total = everyone * self._weighted(self.outcomes > 0), everyone * self.totals
            found = wins, total, everyone[:, 0] * self.weights.sum()
        else:
            found = (self._by_sql if path == "sql" else self._by_tiles)(queries, reach * BOUNDARY)
        return Evidence.of_counts(self.labels, *found, self.prior)

    def count_others(self, rows: Array, reach: Array) -> Evidence:
        """``count`` for training rows, each left out of its own neighbourhood."""
        found, own = self.count(self.points[rows], reach), self.weights[rows]
        wins = found.wins - (self.outcomes[rows] > 0) * own[:, None]
        total = found.total - (self.outcomes[rows] != 0) * own[:, None]
        return Evidence.of_counts(self.labels, wins, total, found.neighbours - own, self.prior)

    def kth_distance(self, queries: Array, k: int) -> Array:
        """The reach that takes in the k nearest rows, and any that tie with the last."""
        if not self.points.shape[1] or not len(queries):
            return np.zeros(len(queries))
        options = {"p": METRICS[self.metric], "workers": resources().threads}
        reach: Array = self._tree.query(queries, [min(k, len(self))], **options)[0][:, 0]
        return reach

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.points, leafsize=32, balanced_tree=False)

    @cached_property
    def _tiles(self) -> Tiles:
        # Where every row compares a pair, its total is the number of neighbours.
        partial = self.outcomes[:, self.totals < self.weights.sum()] != 0
        votes = np.hstack([np.ones((len(self), 1), dtype=bool), self.outcomes > 0, partial])
        return Tiles(self.points, votes, self.weights, self.metric)

    def _by_tiles(self, queries: Array, reach: Array) -> tuple[Array, Array, Array]:
        width = self.outcomes.shape[1]
        rows, wins, partial = np.split(self._tiles.sums(queries, reach), [1, 1 + width], axis=1)
        total = np.repeat(rows, width, axis=1)
        total[:, self.totals < self.weights.sum()] = partial
        return wins, total, rows[:, 0]

    def _by_sql(self, queries: Array, reach: Array) -> tuple[Array, Array, Array]:
        def points(matrix: Array) -> pa.ListArray:
            return lists(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())

        asked = {"query": np.arange(len(queries)), "point": points(queries), "reach": reach}
        known = {"instance": np.arange(len(self)), "point": points(self.points)}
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
