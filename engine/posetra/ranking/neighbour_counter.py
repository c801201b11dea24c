"""Counting the votes of each query's neighbours without SQL: the path that ``tiles`` names.

The rows are cut into compact tiles, and a query skips each tile that is beyond its reach. In a
tile, one float32 product gives reach² - distance², whose sign says which rows are neighbours. The
few entries within rounding of the boundary are redone in float64. Neighbours and votes are both
kept as bits, so a sum is a count of the bits that they share.
"""

from typing import TypeAlias

import numpy as np

from posetra.numerics.arrays import Array, Counts, Floats, Ids, Mask, blocks
from posetra.ranking.metrics import NORMS, Metric, distances, lengths
from posetra.runtime import parallel, resources

Bits: TypeAlias = Array
"""(words, columns) of 64 bits, with a bit for each row of a tile."""

_ROWS = 512
"""The rows of a tile. Large data get tiles of up to eight times this, as each costs some Python."""
_QUERIES = 2048
_PAIRS_AT_ONCE = 1 << 19
_WORDS_AT_ONCE = 1 << 17
_TWO = np.float32(2).view(np.uint32)


def boxes(points: Floats, most: int) -> list[Ids]:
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


def _bits(flags: Mask) -> Bits:
    """(columns, rows) flags, packed into 64-bit words."""
    packed = np.packbits(flags, axis=1)
    if packed.shape[1] % 8:
        packed = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))
    return np.ascontiguousarray(np.ascontiguousarray(packed).view(np.uint64).T)


class _Tile:
    """Some training rows that lie close together."""

    def __init__(
        self, rows: Ids, points: Floats, votes: Mask, weights: Counts, centre: Floats
    ) -> None:
        self.rows = rows
        own = np.ascontiguousarray(points.take(rows, 0).T)
        self.low, self.high = own.min(1), own.max(1)
        own -= centre[:, None]
        squares = np.einsum("ij,ij->j", own, own)
        self.extent = float(np.sqrt(squares.max()))
        # The padding to whole words has no votes, and is out of every query's reach.
        self.lifted = np.zeros((len(own) + 3, -(-len(rows) // 64) * 64), dtype=np.float32)
        self.lifted[:-3, : len(rows)] = 2 * own
        self.lifted[-3, : len(rows)] = -squares
        self.lifted[-2, : len(rows)] = 1
        self.lifted[-1, len(rows) :] = -2

        self.votes = _bits(np.ascontiguousarray(votes.take(rows, 0).T))
        # A weight is a sum of powers of two, and the rows that have each power are counted apart.
        weights = weights[rows]
        powers = (1 << power for power in range(int(weights.max()).bit_length()))
        self.weights = [(power, _bits(weights[None] & power > 0)) for power in powers]

    def add_votes(self, inside: Bits, asked: Ids, sums: Counts) -> None:
        """Add the weighted votes of the asked queries' neighbours to (queries, columns) sums."""
        for power, has_power in self.weights:
            voters = inside & has_power
            reached = np.flatnonzero(voters.any(0))
            voters = voters.take(reached, 1)[:, None]
            found = np.empty((sums.shape[1], len(reached)), dtype=np.uint16)
            for part in blocks(len(found), _WORDS_AT_ONCE // max(voters.size, 1)):
                shared = np.bitwise_count(voters & self.votes[:, part, None])
                shared.sum(0, dtype=np.uint16, out=found[part])
            sums[asked[reached]] += found.T * np.int64(power)


class NeighbourCounter:
    """Training rows, cut into tiles. ``votes`` holds (rows, columns) flags for ``sums`` to add."""

    def __init__(self, points: Floats, votes: Mask, weights: Counts, metric: Metric) -> None:
        self.points, self.metric, self.columns = points, metric, votes.shape[1]
        self.centre = points[:: len(points) // 1000 + 1].mean(0)
        groups = boxes(points, _ROWS * min(1 + len(points) // (32 * _ROWS), 8))
        with np.errstate(over="ignore"):
            self.tiles = [_Tile(rows, points, votes, weights, self.centre) for rows in groups]
        self.low = np.array([tile.low for tile in self.tiles])
        self.high = np.array([tile.high for tile in self.tiles])
        self.extent = max(tile.extent for tile in self.tiles)

    def sums(self, queries: Floats, reach: Floats) -> Counts:
        """(queries, columns) weighted votes of the rows within each query's reach."""
        sums = np.zeros((len(queries), self.columns), dtype=np.int64)
        outside = np.maximum(self.low.min(0) - queries, queries - self.high.max(0))
        near = np.flatnonzero(self._at_least(outside) <= reach)
        most = min(-(-len(near) // resources().threads), _QUERIES)
        parts = [near[rows] for rows in boxes(queries[near], max(most, 1)) if len(rows)]
        found = parallel(lambda rows: self._box_sums(queries[rows], reach[rows]), parts)
        for rows, counts in zip(parts, found, strict=True):
            sums[rows] = counts
        return sums

    def _at_least(self, gaps: Floats) -> Floats:
        """The least distance across these gaps between boxes. Only a norm gives such a bound."""
        if self.metric not in NORMS:
            return np.zeros(len(gaps))
        return lengths(np.maximum(gaps, 0), self.metric)

    def _box_sums(self, queries: Floats, reach: Floats) -> Counts:
        gaps = np.maximum(self.low - queries.max(0), queries.min(0) - self.high)
        close = [self.tiles[i] for i in np.flatnonzero(self._at_least(gaps) <= reach.max())]
        sums = np.zeros((len(queries), self.columns), dtype=np.int64)
        by_column = np.asfortranarray(queries)
        lifted = self._lifted(queries, reach) if self.metric == "euclidean" else None
        # One buffer for all the products: fresh memory would cost more than they do.
        buffer = np.empty(_PAIRS_AT_ONCE, dtype=np.float32)
        for tile in close:
            gaps = np.maximum(tile.low - by_column, by_column - tile.high)
            asked = np.flatnonzero(self._at_least(gaps) <= reach)
            inside = np.empty((len(tile.votes), len(asked)), dtype=np.uint64)
            width = tile.lifted.shape[1]
            for part in blocks(len(asked), _PAIRS_AT_ONCE // width):
                own = asked[part]
                if lifted is None:
                    away = distances(queries[own], self.points[tile.rows], self.metric)
                    inside[:, part] = _bits(away <= reach[own, None])
                else:
                    margin = buffer[: len(own) * width].reshape(-1, width)
                    np.matmul(lifted.take(own, 0), tile.lifted, out=margin)
                    inside[:, part] = _bits(self._inside(margin, queries, reach, own, tile.rows))
            tile.add_votes(inside, asked, sums)
        return sums

    def _lifted(self, queries: Floats, reach: Floats) -> Floats:
        """The queries with three more coordinates, to be multiplied with a tile's ``lifted``.

        Each product is 1 + (reach² - distance²) / e, where e bounds its rounding error. So a row is
        surely outside below 0, surely inside above 2, and in doubt between.
        """
        centred = queries - self.centre
        squares = np.einsum("ij,ij->i", centred, centred)
        farthest = np.sqrt(squares) + self.extent
        clipped = np.minimum(reach, 2 * farthest + 1)
        rounding = (queries.shape[1] + 7) * 2.0**-24 * (farthest**2 + clipped**2 + 1e-30)
        rest = clipped**2 - squares + rounding
        lifted = np.column_stack([centred, np.ones(len(queries)), rest, rounding])
        return np.asarray(lifted / rounding[:, None], dtype=np.float32)

    def _inside(self, margin: Floats, queries: Floats, reach: Floats, own: Ids, rows: Ids) -> Mask:
        inside: Mask = margin > 0
        # Read as unsigned integers, the doubtful margins from 0 to 2 are the smallest of all.
        words = margin.view(np.uint32)
        if len(unsure := np.flatnonzero(words.min(1) < _TWO)):
            which, row = np.divmod(np.flatnonzero(words[unsure] < _TWO), words.shape[1])
            query = own[unsure[which]]
            exact = lengths(queries[query] - self.points[rows[row]], "euclidean")
            inside[unsure[which], row] = exact <= reach[query]
        return inside
