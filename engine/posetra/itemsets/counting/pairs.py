"""Counting all pairs of some items at once, at a cost that follows the pairs that meet.

Pair a < b of n items has the *key* of its place in the order (0, 1), (0, 2), … (n - 2, n - 1).
"""

from functools import partial
from typing import Any

import numpy as np

from posetra.itemsets.counting.passes import sparse_tally
from posetra.numerics.arrays import Counts, Ids, blocks, offsets_of
from posetra.runtime import resources
from posetra.tables.baskets import Baskets
from posetra.tables.transactions import Transactions

_KEYS_AT_ONCE = 1 << 18


def key_bases(items: int) -> Ids:
    """Pair a < b has the key ``bases[a] + b``."""
    first = np.arange(items)
    return offsets_of(items - 1 - first)[:-1] - first - 1


def pairs_of(keys: Ids, items: int) -> Ids:
    """(pairs, 2): the pairs of some ascending keys."""
    bases, first = key_bases(items), np.arange(items)
    lengths = np.diff(keys.searchsorted(bases + first + 1), append=len(keys))
    pairs = np.empty((len(keys), 2), dtype=np.int32)
    pairs[:, 0], pairs[:, 1] = np.repeat(first, lengths), keys - np.repeat(bases, lengths)
    return pairs


def meetings(data: Transactions, items: Ids) -> int:
    """The pairs of these items, counted once for each row of the log that holds them."""
    return int(data.tally(partial(_meetings, data.renumbering(items))))


def pair_supports(data: Transactions, items: Ids, *, compiled: bool = False) -> tuple[Ids, Counts]:
    """The ascending keys of the pairs that meet, by position in ``items``, and their counts.

    ``compiled`` is three times as fast, which is seldom enough to pay for loading Numba.
    """
    new_ids, doing = data.renumbering(items), f"Counting the pairs of {len(items):,} items"
    if len(items) * (len(items) - 1) // 2 <= 8 * resources().batch_values:
        counts = data.tally(partial(_dense, new_ids, len(items), compiled), doing)
        keys = np.flatnonzero(counts)
        return keys, counts[keys]
    product = sparse_tally(data, partial(_sparse, new_ids, len(items)), doing)
    product.eliminate_zeros()
    product.sort_indices()
    return np.repeat(key_bases(len(items)), np.diff(product.indptr)) + product.indices, product.data


def count_type(baskets: Baskets) -> type[np.int32] | type[np.int64]:
    """The narrower type that holds a batch's counts. It keeps twice as many in the cache."""
    return np.int32 if baskets.counts.sum() < 2**31 else np.int64


def _meetings(new_ids: Ids, baskets: Baskets) -> Counts:
    sizes = baskets.renamed(new_ids).sizes
    return np.asarray((sizes * (sizes - 1) // 2).sum())


def _dense(new_ids: Ids, items: int, compiled: bool, baskets: Baskets) -> Counts:
    """A count for every key. Baskets of like size form a matrix, whose rows are paired."""
    baskets = baskets.renamed(new_ids)
    kind = count_type(baskets)
    counts, bases = np.zeros(items * (items - 1) // 2, dtype=kind), np.append(key_bases(items), 0)
    if compiled:
        from posetra.itemsets.counting.kernels import add_pairs

        add_pairs(baskets, bases, counts)
        return counts
    sizes = baskets.sizes
    order = np.flatnonzero(sizes > 1)
    order = order[np.argsort(-sizes[order].astype(np.int32))]
    octaves = np.frexp(sizes[order] - 1)[1]
    for alike in np.split(order, np.flatnonzero(np.diff(octaves)) + 1) if len(order) else ():
        width = int(sizes[alike[0]])
        for part in blocks(len(alike), _KEYS_AT_ONCE // width):
            rows = alike[part]
            filled = np.arange(width) < sizes[rows, None]
            places = baskets.offsets[rows, None] + np.arange(width)
            padded = np.where(filled, baskets.items.take(places, mode="clip"), items)
            padded.sort()
            padded = np.ascontiguousarray(padded.T)
            starts, weights = bases[padded], baskets.counts[rows].astype(kind)
            unweighted = (weights == 1).all()
            for place, long_enough in enumerate(filled.sum(0).tolist()):
                keys = (starts[:place, :long_enough] + padded[place, :long_enough]).ravel()
                added = kind(1) if unweighted else np.tile(weights[:long_enough], place)
                np.add.at(counts, keys, added)
    return counts


def _sparse(new_ids: Ids, items: int, baskets: Baskets) -> Any:
    """The upper triangle of XᵀX."""
    from scipy import sparse

    baskets = baskets.renamed(new_ids)
    places, shape = (baskets.items, baskets.offsets.astype(np.int32)), (len(baskets), items)
    weighted = sparse.csr_array((np.repeat(baskets.counts, baskets.sizes), *places), shape)
    plain = sparse.csr_array((np.ones_like(weighted.data), *places), shape)
    return sparse.triu(plain.T.tocsr() @ weighted, 1, "csr")
