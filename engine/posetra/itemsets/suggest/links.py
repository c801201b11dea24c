"""The weights between pairs of items, and between pairs of nodes of a level.

There are two estimates. A *regression* link is an item's coefficient in the ridge regression of
another item on all the others (EASE, Steck 2019), so it leaves out what third items explain. A
*θ* link is ln(observed / expected) of a pair, shrunk to 0, where the customers' habits and the
baskets' sizes give the expected count.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.itemsets.counting.pairs import pair_supports, pairs_of
from posetra.itemsets.suggest.history import History, Visits, incidence
from posetra.numerics.arrays import Array, Counts, Floats, blocks, count_by, owners
from posetra.runtime import resources
from posetra.tables.baskets import Baskets
from posetra.tables.levels import ITEM_LEVEL, Level
from posetra.tables.transactions import Transactions

MOST_LINKED = 5_000
"""The commonest items, or nodes of a level, that have links. The work grows with its cube."""

REGRESSIONS = ("all_baskets", "small_baskets")
"""The regression links: with baskets weighing alike, and with each weighing 1 / its size."""
BEYOND_HABIT = "beyond_habit"

KEPT = 200
"""The strongest links of each kind that an item keeps."""
_RIDGE = 100.0
"""In baskets of the usual weight. It stands for a prior, so it does not grow with the log."""
_PRIOR_COUNT = 10.0
"""Added to a pair's observed and expected counts, which shrinks θ."""
_WHOLE = 840
"""The kernel counts in whole numbers, so a basket's weight of 1 / size is counted in 840ths."""
_BYTES_PER_PAIR = 32
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class Links:
    """One kind of weight between the nodes of one level."""

    kind: str
    level: str
    weights: Any
    """Sparse (nodes, nodes): from a node in the cart to a node that may be missing."""


def most_linked() -> int:
    """How many items can have links within the job's memory."""
    fitting = int((resources().working_bytes / 3 / _BYTES_PER_PAIR) ** 0.5)
    return min(MOST_LINKED, max(fitting, 500))


def item_links(history: History, linked: int) -> tuple[Links, ...]:
    """The links among the first ``linked`` items."""

    def among_linked(baskets: Baskets) -> Baskets:
        ids = np.arange(baskets.items.max(initial=0) + 1)
        return baskets.renamed(np.where(ids < linked, ids, -1))

    def by_size(baskets: Baskets) -> Baskets:
        baskets = among_linked(baskets)
        weights = np.maximum(_WHOLE // np.maximum(baskets.sizes, 1), 1) * (baskets.sizes > 1)
        return replace(baskets, counts=baskets.counts * weights)

    together = _gram(history, among_linked, linked)
    expected = _expected_by_habit(history, among_linked, linked)
    np.fill_diagonal(expected, together.diagonal())
    beyond = _theta(together, expected)
    del expected
    lines = together.diagonal().sum(dtype=np.float64)
    plain = _regression(together, _RIDGE)
    del together
    weighed = _gram(history, by_size, linked)
    usual_weight = max(weighed.diagonal().sum(dtype=np.float64) / max(lines, 1), 1)
    small = _regression(weighed, _RIDGE * float(usual_weight))
    weights = zip((*REGRESSIONS, BEYOND_HABIT), (plain, small, beyond), strict=True)
    return tuple(Links(kind, ITEM_LEVEL, matrix) for kind, matrix in weights)


def level_links(history: History, level: Level) -> Links:
    """θ between a level's nodes. A node's link to itself is about two of its items in a basket."""

    def rolled_up(baskets: Baskets) -> Baskets:
        return baskets.renamed(level.node_of).as_sets()

    together = _gram(history, rolled_up, len(level))
    np.fill_diagonal(together, sum(_held_twice(visits.baskets, level) for visits in history()))
    expected = _expected_by_habit(history, rolled_up, len(level))
    expected[np.diag_indices(len(level))] /= 2
    return Links(BEYOND_HABIT, level.name, _theta(together, expected))


def _held_twice(baskets: Baskets, level: Level) -> Counts:
    """For each node, the baskets with two or more of its items."""
    held = incidence(baskets.renamed(level.node_of), len(level))
    held.sum_duplicates()
    twice = held.data > 1
    rows = owners(np.diff(held.indptr))[twice]
    return count_by(held.indices[twice], baskets.counts[rows], len(level))


def _gram(history: History, change: Callable[[Baskets], Baskets], width: int) -> Floats:
    """(width, width): the changed baskets that hold both items, and on the diagonal the one."""

    def stream() -> Iterator[pa.RecordBatch]:
        return (change(visits.baskets).to_arrow() for visits in history())

    counts, total = np.zeros(width, dtype=np.int64), 0
    for baskets in map(Baskets.from_arrow, stream()):
        counts += count_by(baskets.items, np.repeat(baskets.counts, baskets.sizes), width)
        total += int(baskets.counts.sum())
    keys, supports = pair_supports(
        Transactions(pa.table({"count": counts}), total, stream), np.arange(width)
    )
    first, second = pairs_of(keys, width).T
    gram: Floats = np.diag(counts.astype(np.float32))
    gram[first, second] = gram[second, first] = supports
    return gram


def _expected_by_habit(
    history: History, change: Callable[[Baskets], Baskets], width: int
) -> Floats:
    """(width, width): each pair's count if every customer filled baskets from their own shares.

    That is the sum over customers of q qᵀ Σ size (size - 1), where q holds the shares of the items
    among the customer's pairs. Strangers and customers with one basket are pooled as one.
    """
    from scipy import sparse

    expected, pooled = np.zeros((width, width), dtype=np.float32), np.zeros(width)
    for visits in history():
        own, others = _pairs_by_customer(replace(visits, baskets=change(visits.baskets)), width)
        pooled += others
        scaled = (sparse.diags_array(np.maximum(own.sum(1), 1) ** -0.5) @ own).astype(np.float32)
        if scaled.nnz > 0.02 * scaled.shape[0] * width:  # Dense products are then faster.
            for rows in blocks(scaled.shape[0], width):
                dense = scaled[rows].toarray()
                expected += dense.T @ dense
        else:
            across = scaled.T.tocsr()
            for rows in blocks(width, _ROWS_AT_ONCE):
                expected[rows] += (across[rows] @ scaled).toarray()
    scaled = (pooled / max(pooled.sum(), 1) ** 0.5).astype(np.float32)
    expected += np.outer(scaled, scaled)
    return expected


def _pairs_by_customer(visits: Visits, width: int) -> tuple[Any, Floats]:
    """The pairs that each item is in: sparse for each returning customer, and for all the rest."""
    from scipy import sparse

    baskets, numbers = visits.baskets, visits.customer_numbers() + 1
    returning = count_by(numbers, baskets.counts, 1) > 1
    returning[0] = False
    group = (returning.cumsum() * returning)[numbers]
    partners = (baskets.sizes - 1.0) * baskets.counts
    shape = int(returning.sum()) + 1, len(visits)
    pairs = sparse.csr_array((partners, (group, np.arange(len(visits)))), shape)
    pairs = pairs @ incidence(baskets, width)
    return pairs[1:], pairs[:1].toarray()[0]


def _theta(together: Floats, expected: Floats) -> Any:
    """The shrunk θ of the pairs that are furthest from their expected counts."""

    def rows_of(rows: slice) -> tuple[Floats, Floats]:
        seen, due = together[rows] + _PRIOR_COUNT, expected[rows] + _PRIOR_COUNT
        return np.log(seen / due), np.abs(seen - due)

    return _strongest(rows_of, len(together))


def _regression(gram: Floats, ridge: float) -> Any:
    """Column j holds the regression of item j on the others. It overwrites ``gram``."""
    from scipy.linalg import lapack

    # Scaled to a unit diagonal, the matrix is well enough conditioned for single precision. Very
    # common items that nearly always meet need a ridge that does not vanish in the rounding.
    scale = (gram.diagonal() * (1 + 1e-3) + ridge) ** -0.5
    gram *= scale[:, None]
    gram *= scale
    np.fill_diagonal(gram, 1)
    factor, _ = lapack.spotrf(gram.T, overwrite_a=True)
    upper, _ = lapack.spotri(factor, overwrite_c=True)
    divisor = upper.diagonal() * scale

    def rows_of(rows: slice) -> tuple[Floats, Floats]:
        weights = (upper[rows] + upper[:, rows].T) * scale[rows, None] / -divisor
        np.fill_diagonal(weights[:, rows], 0)
        return weights, np.abs(weights)

    return _strongest(rows_of, len(gram))


def _strongest(rows_of: Callable[[slice], tuple[Floats, Floats]], width: int) -> Any:
    """A sparse matrix of each row's strongest weights. ``rows_of`` gives weights and strengths."""
    from scipy import sparse

    parts: list[Array] = []
    for rows in blocks(width, _ROWS_AT_ONCE):
        weights, strengths = rows_of(rows)
        if width > KEPT:
            weights *= strengths > np.partition(strengths, -KEPT - 1)[:, [-KEPT - 1]]
        parts.append(sparse.csr_array(weights.astype(np.float32)))
    return sparse.vstack(parts, format="csr")
