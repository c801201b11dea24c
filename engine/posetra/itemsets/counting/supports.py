"""Counting the baskets that hold each candidate: in SQL, and by two tuned kernels.

Each takes a batch whose items are numbered as in ``members`` (candidates × size, each row
ascending), and the class of each basket. It returns counts of shape (candidates, classes).
"""

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.order.arrays import Array, blocks, count_by, offsets_of, owners, run_starts
from posetra.tables.baskets import Baskets
from posetra.tables.columns import lists, to_numpy

_WORDS_AT_ONCE = 1 << 16


def by_sql(baskets: Baskets, classes: Array, width: int, members: Array) -> Array:
    """The definition."""
    offsets = np.arange(len(members) + 1) * members.shape[1]
    candidates = {"candidate": np.arange(len(members)), "items": lists(offsets, members.ravel())}
    rows = {"basket": np.arange(len(baskets)), "class": classes, "count": baskets.counts}
    rows["items"] = lists(baskets.offsets, baskets.items)
    found = database.run(
        "counting/supports", {"candidates": pa.table(candidates), "baskets": pa.table(rows)}
    )
    counts = np.zeros((len(members), width), dtype=np.int64)
    counts[to_numpy(found["candidate"]), to_numpy(found["class"])] = to_numpy(found["count"])
    return counts


def by_tiles(baskets: Baskets, classes: Array, width: int, members: Array) -> Array:
    """The same integers, from the kernel that suits the size."""
    size = members.shape[1]
    if size == 1:
        items = int(max(members.max(), baskets.items.max(initial=0))) + 1
        keys = baskets.items.astype(np.int64) * width + np.repeat(classes, baskets.sizes)
        counts = count_by(keys, np.repeat(baskets.counts, baskets.sizes), items * width)
        singles: Array = counts.reshape(items, width)[members[:, 0]]
        return singles
    rows = np.flatnonzero(baskets.sizes >= size)
    if not len(rows):
        return np.zeros((len(members), width), dtype=np.int64)
    if size == 2:
        return _by_product(baskets.take(rows), classes[rows], width, members)
    return _by_bitsets(baskets, rows, classes, width, members)


def _by_product(baskets: Baskets, classes: Array, width: int, members: Array) -> Array:
    """XᵀX as one sparse product, whose left factor has a block of items for each class."""
    from scipy.sparse import csr_array

    items = int(max(members.max(), baskets.items.max())) + 1
    sizes, offsets = baskets.sizes, baskets.offsets.astype(np.int32)
    right = csr_array(
        (np.repeat(baskets.counts, sizes), baskets.items, offsets), (len(sizes), items)
    )
    blocked = baskets.items + np.repeat(classes * items, sizes).astype(np.int32)
    left = csr_array((np.ones_like(right.data), blocked, offsets), (len(sizes), width * items))
    product = (left.T.tocsr() @ right).tocoo()
    kind, first = np.divmod(product.row.astype(np.int64), items)
    upper = first < product.col
    keys, wanted = (
        (first * items + product.col)[upper],
        members[:, 0] * np.int64(items) + members[:, 1],
    )
    order = np.argsort(wanted, kind="stable")
    slot = order[np.minimum(np.searchsorted(wanted[order], keys), len(order) - 1)]
    hit = wanted[slot] == keys
    counts = np.zeros((len(members), width), dtype=np.int64)
    counts[slot[hit], kind[upper][hit]] = product.data[upper][hit]
    return counts


def _by_bitsets(baskets: Baskets, rows: Array, classes: Array, width: int, members: Array) -> Array:
    """A bit for each item and basket. Baskets of one class and count fill whole words together."""
    rows = rows[np.lexsort((baskets.counts[rows], classes[rows]))]
    baskets, classes = baskets.take(rows), classes[rows]
    first = np.flatnonzero(run_starts(classes) | run_starts(baskets.counts))
    lengths = np.diff(first, append=len(rows))
    first_word = offsets_of(-(-lengths // 64))
    words = int(first_word[-1])
    bit = np.arange(len(rows)) + np.repeat(first_word[:-1] * 64 - first, lengths)

    bits = np.zeros((int(max(members.max(), baskets.items.max())) + 1, words), dtype=np.uint64)
    basket = owners(baskets.sizes)
    place = baskets.items * np.int64(words) + (bit >> 6)[basket]
    np.add.at(bits.ravel(), place, (np.uint64(1) << (bit & 63).astype(np.uint64))[basket])

    first_run = np.flatnonzero(run_starts(classes[first]))
    counts = np.zeros((len(members), width), dtype=np.int64)
    for part in blocks(len(members), _WORDS_AT_ONCE // words):
        common = bits[members[part, 0]]
        for column in members[part, 1:].T:
            common &= bits[column]
        runs = np.add.reduceat(np.bitwise_count(common), first_word[:-1], axis=1, dtype=np.uint32)
        weighted = runs * baskets.counts[first]
        counts[part, classes[first][first_run]] = np.add.reduceat(weighted, first_run, axis=1)
    return counts


def cells_by_sql(supports: Array) -> Array:
    """Möbius inversion of supports of shape (2^k, classes, candidates): the definition."""
    subset, kind, candidate = np.indices(supports.shape).reshape(3, -1)
    table = {"subset": subset, "class": kind, "candidate": candidate, "count": supports.ravel()}
    found = database.run("counting/cells", {"supports": pa.table(table)})
    cells = np.zeros_like(supports)
    place = tuple(to_numpy(found[name]) for name in ("cell", "class", "candidate"))
    cells[place] = to_numpy(found["count"])
    return cells


def cells_by_tiles(supports: Array) -> Array:
    """The same integers, by one subtraction for each item."""
    cells = supports.copy()
    for item in range(len(cells).bit_length() - 1):
        halves = cells.reshape(len(cells) >> (item + 1), 2, 1 << item, *cells.shape[1:])
        halves[:, 0] -= halves[:, 1]
    return cells
