"""Counting the baskets that hold each of some itemsets: in SQL, or by tuned kernels."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.itemsets.counting.pairs import key_bases, pair_supports
from posetra.numerics.arrays import Counts, Ids, blocks, count_by, offsets_of, owners, run_starts
from posetra.tables.baskets import Baskets
from posetra.tables.columns import lists, to_numpy
from posetra.tables.transactions import Transactions

_WORDS_AT_ONCE = 1 << 16
_FEW_PAIRS = 500
"""Up to this many pairs, bitsets are faster than counting all pairs of their items."""


@dataclass(frozen=True)
class SupportCounter:
    """Counts itemsets in one log. ``tuned`` chooses the kernels, which give SQL's integers."""

    data: Transactions
    tuned: bool

    def count(self, members: Ids) -> Counts:
        """The number of baskets that hold each row of ``members``."""
        data, (rows, size) = self.data, members.shape
        if size == 1:
            return data.item_counts[members[:, 0]]
        if not size or not rows:
            return np.full(rows, data.total)
        items = np.flatnonzero(np.bincount(members.ravel()))
        new_ids = data.renumbering(items)
        renamed = new_ids[members]
        if self.tuned and size == 2 and rows > _FEW_PAIRS:
            keys, counts = pair_supports(data, items)
            a, b = renamed.T
            wanted = key_bases(len(items))[np.minimum(a, b)] + np.maximum(a, b)
            place = keys.searchsorted(wanted)
            return np.where(np.append(keys, -1)[place] == wanted, np.append(counts, 0)[place], 0)
        kernel = partial(_by_bitsets if self.tuned else _by_sql, new_ids, renamed)
        return data.tally(kernel, f"Counting {rows:,} itemsets of {size}")

    def invert(self, supports: Counts) -> Counts:
        """The supports of itemsets' subsets, (2^size, itemsets), as their cells."""
        return cells_by_tiles(supports) if self.tuned else cells_by_sql(supports)


def class_supports_by_sql(baskets: Baskets, classes: Ids, members: Ids) -> tuple[Ids, Ids, Counts]:
    """The definition: a row of ``members``, a class of basket, and a count that is not 0."""
    offsets = np.arange(len(members) + 1) * members.shape[1]
    candidates = {"candidate": np.arange(len(members)), "items": lists(offsets, members.ravel())}
    rows = {"basket": np.arange(len(baskets)), "class": classes, "count": baskets.counts}
    rows["items"] = lists(baskets.offsets, baskets.items)
    tables = {"candidates": pa.table(candidates), "baskets": pa.table(rows)}
    found = database.run("counting/supports", tables)
    return to_numpy(found["candidate"]), to_numpy(found["class"]), to_numpy(found["count"])


def _by_sql(new_ids: Ids, members: Ids, baskets: Baskets) -> Counts:
    one_class = np.zeros(len(baskets), dtype=np.int64)
    rows, _, counts = class_supports_by_sql(baskets.renamed(new_ids), one_class, members)
    return count_by(rows, counts, len(members))


def _by_bitsets(new_ids: Ids, members: Ids, baskets: Baskets) -> Counts:
    """A bit for each item and basket. Baskets of one count fill whole words together."""
    baskets = baskets.renamed(new_ids)
    counts = np.zeros(len(members), dtype=np.int64)
    rows = np.flatnonzero(baskets.sizes >= members.shape[1])
    if not len(rows):
        return counts
    baskets = baskets.take(rows[np.argsort(baskets.counts[rows], kind="stable")])
    first = np.flatnonzero(run_starts(baskets.counts))
    lengths = np.diff(first, append=len(rows))
    first_word = offsets_of(-(-lengths // 64))
    words = int(first_word[-1])
    bit = np.arange(len(rows)) + np.repeat(first_word[:-1] * 64 - first, lengths)

    bits = np.zeros((int(members.max()) + 1, words), dtype=np.uint64)
    basket = owners(baskets.sizes)
    place = baskets.items * np.int64(words) + (bit >> 6)[basket]
    np.add.at(bits.ravel(), place, (np.uint64(1) << (bit & 63).astype(np.uint64))[basket])

    for part in blocks(len(members), _WORDS_AT_ONCE // words):
        common = bits[members[part, 0]]
        for column in members[part, 1:].T:
            common &= bits[column]
        runs = np.add.reduceat(np.bitwise_count(common), first_word[:-1], axis=1, dtype=np.uint32)
        counts[part] = runs @ baskets.counts[first]
    return counts


def cells_by_sql(supports: Counts) -> Counts:
    """Möbius inversion: the definition."""
    subset, candidate = np.indices(supports.shape).reshape(2, -1)
    table = pa.table({"subset": subset, "candidate": candidate, "count": supports.ravel()})
    found = database.run("counting/cells", {"supports": table})
    cells = np.zeros_like(supports)
    cells[to_numpy(found["cell"]), to_numpy(found["candidate"])] = to_numpy(found["count"])
    return cells


def cells_by_tiles(supports: Counts) -> Counts:
    """The same integers, by one subtraction for each item."""
    cells = supports.copy()
    for item in range(len(cells).bit_length() - 1):
        halves = cells.reshape(len(cells) >> (item + 1), 2, 1 << item, *cells.shape[1:])
        halves[:, 0] -= halves[:, 1]
    return cells
