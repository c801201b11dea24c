"""Sums over each query's neighbours, as blocked matrix products on all threads.

Rows and queries are each cut into compact boxes, and boxes that are too far apart are skipped. In a
tile, one float32 product gives reach² - distance², and its sign is the mask that a second product
multiplies into the votes. The few entries within rounding of the boundary are redone in float64.
"""

from typing import Any

import numpy as np

from posetra.order.arrays import Array
from posetra.ranking.metrics import NORMS, Metric, distances, lengths
from posetra.runtime import parallel

_ROWS = 1024
_QUERIES = 192


def boxes(points: Array, most: int) -> list[Array]:
    """The rows in groups of at most ``most``, by splitting along the widest coordinate."""
    groups, waiting = [], [np.arange(len(points))]
    while waiting:
        rows = waiting.pop()
        parts = -(-len(rows) // most)
        if parts <= 1:
            groups.append(rows)
            continue
        widest = points[rows[:: len(rows) // 64 + 1]].var(0).argmax()
        middle = len(rows) * (parts // 2) // parts
        rows = rows[np.argpartition(points[rows, widest], middle)]
        waiting += [rows[middle:], rows[:middle]]
    return groups


class Tiles:
    """Training rows, arranged for ``sums``. ``votes`` holds 0 or 1 in each column."""

    def __init__(self, points: Array, votes: Array, weights: Array, metric: Metric) -> None:
        self.points, self.metric, self.columns = points, metric, votes.shape[1]
        self.groups = boxes(points, _ROWS)
        self.centre = points[:: len(points) // 1000 + 1].mean(0)
        # float32 holds a tile's sums exactly unless the weights are huge.
        self.exact: Any = np.float32 if int(weights.max()) * _ROWS < 2**24 else np.float64
        self.weights = None if (weights == 1).all() else weights.astype(self.exact)
        self.votes = [votes.take(rows, 0) for rows in self.groups]
        self.low, self.high = np.empty((2, len(self.groups), points.shape[1]))
        self.lifted, self.extent = [], 0.0
        for index, rows in enumerate(self.groups):
            own = np.ascontiguousarray(points.take(rows, 0).T)
            self.low[index], self.high[index] = own.min(1), own.max(1)
            own -= self.centre[:, None]
            squares = np.einsum("ij,ij->j", own, own)
            self.lifted.append(np.vstack([2 * own, -squares, np.ones(len(rows))], dtype=np.float32))
            self.extent = max(self.extent, float(np.sqrt(squares.max())))

    def sums(self, queries: Array, reach: Array) -> Array:
        """(queries, columns) weighted votes of the rows within each query's reach."""
        sums = np.zeros((len(queries), self.columns), dtype=np.int64)
        outside = np.maximum(self.low.min(0) - queries, queries - self.high.max(0))
        near = np.flatnonzero(self._at_least(outside) <= reach)
        parts = [near[rows] for rows in boxes(queries[near], _QUERIES) if len(rows)]
        found = parallel(lambda rows: self._box_sums(queries[rows], reach[rows]), parts)
        for rows, counts in zip(parts, found, strict=True):
            sums[rows] = counts
        return sums

    def _at_least(self, gaps: Array) -> Array:
        """The least distance across these gaps between boxes. Only a norm gives such a bound."""
        if self.metric not in NORMS:
            return np.zeros(len(gaps))
        return lengths(np.maximum(gaps, 0), self.metric)

    def _box_sums(self, queries: Array, reach: Array) -> Array:
        gaps = np.maximum(self.low - queries.max(0), queries.min(0) - self.high)
        close = np.flatnonzero(self._at_least(gaps) <= reach.max())
        centred = queries - self.centre
        squares = np.einsum("ij,ij->i", centred, centred)
        # Each query's row is scaled so that rounding moves its products by less than 1.
        clipped = np.minimum(reach, 2 * (np.sqrt(squares) + self.extent) + 1)
        size = (np.sqrt(squares) + self.extent) ** 2 + clipped**2 + 1e-30
        rounding = (queries.shape[1] + 6) * 2.0**-24 * size
        lifted = np.column_stack([centred, np.ones(len(queries)), clipped**2 - squares])
        lifted = (lifted / rounding[:, None]).astype(np.float32)

        sums = np.zeros((len(queries), self.columns))
        for index in close:
            rows = self.groups[index]
            if self.metric == "euclidean":
                margin = lifted @ self.lifted[index]
                inside = self._inside(margin, queries, reach, rows)
            else:
                inside = distances(queries, self.points[rows], self.metric) <= reach[:, None]
            active = np.flatnonzero(inside.any(1))
            if not len(active):
                continue
            votes = self.votes[index].astype(self.exact)
            if self.weights is not None:
                votes *= self.weights[rows, None]
            if 4 * len(active) < 3 * len(queries):
                sums[active] += inside[active].astype(self.exact) @ votes
            else:
                sums += inside.astype(self.exact) @ votes
        return sums

    def _inside(self, margin: Array, queries: Array, reach: Array, rows: Array) -> Array:
        inside: Array = margin > 1
        unsure = margin >= -1
        unsure ^= inside
        if unsure.any():
            query, row = np.divmod(np.flatnonzero(unsure), len(rows))
            exact = lengths(queries[query] - self.points[rows[row]], "euclidean")
            inside[query, row] = exact <= reach[query]
        return inside
