"""A first look at all pairs within strata, from the counts of single items alone.

A stratum's mean and variance are products of one number for each item, so their sums over strata
are matrix products. That dismisses most pairs before any is counted by stratum.
"""

import math
from functools import partial
from typing import Any

import numpy as np

from posetra.itemsets.counting.by_stratum import StratumCounter
from posetra.itemsets.counting.families import Family
from posetra.itemsets.interactions.size_offsets import SizeOffsets
from posetra.numerics.arrays import Floats, blocks
from posetra.runtime import parallel

_PAIRS_AT_ONCE = 1 << 16
_SIZE_SLACK = 0.3
"""A pair's own baskets have one other item fewer, which single items' counts cannot show."""
_FULL_SLACK_FROM = 0.25
"""That matters less where a pair has under this share of the rarer item's baskets."""


def largest_z(tables: StratumCounter, family: Family, offsets: SizeOffsets) -> Floats:
    """A generous bound on each pair's |z|. NaN is untestable, or in strata of size, unknown."""
    items = family.items
    counts, baskets = tables.item_supports(items)
    stratum, held = counts.indices, counts.data.astype(np.float64)
    total = np.maximum(baskets[stratum], held)
    scale = np.sqrt(np.exp(offsets.shared)[stratum % len(offsets.shared)])
    scale *= np.repeat(np.exp(offsets.items.offsets[items]), np.diff(counts.indptr))
    spread = held * (total - held) / total / np.sqrt(np.maximum(total - 1, 1))
    factors = [scale * held / np.sqrt(total), scale * spread]
    if tables.stratification.sizes is not None:
        # Two counts that are cut off at c have a product of at most c times the smaller. So these
        # give lower bounds on the items' overlap: the sum over the strata of the smaller count.
        factors += [np.minimum(held, c) / math.sqrt(c) for c in (1, 16)]
    means, variances, *overlaps = parallel(partial(_products, counts), factors)
    data = tables.counter.data
    new_ids, own_counts = data.renumbering(items), data.item_counts[items]

    def z_of(part: slice) -> Floats:
        a, b = new_ids.take(family.members[part].T)
        cell = a * np.int64(len(items)) + b
        count = family.counts(np.arange(part.start, part.stop))
        mean, variance = (own.take(cell).astype(np.float64) for own in (means, variances))
        testable, are_rare = variance > 0, 2 * variance > mean
        slack = 1e-4 * mean  # The products have single precision.
        if overlaps:
            # Each basket with both items can take one from their overlap.
            overlap = np.maximum(*(own.take(cell) for own in overlaps))
            testable &= (overlap > count) & are_rare
            share = (count + mean) / np.minimum(own_counts[a], own_counts[b])
            slack += _SIZE_SLACK * np.minimum(share / _FULL_SLACK_FROM, 1) * mean
        variance[~testable] = np.nan
        # A pair with a very common item has little room above, so neither tail is Poisson's.
        excess = count - mean
        distance = np.where(are_rare, -excess, np.abs(excess))
        return _generous_z(excess + slack, distance + slack, variance)

    return np.concatenate(list(parallel(z_of, blocks(len(family.members), _PAIRS_AT_ONCE))))


def _generous_z(excess: Floats, distance: Floats, variance: Floats) -> Floats:
    """√2 times the larger z: a Poisson tail's at ``excess``, or a normal one's at ``distance``."""
    ratio = 1 + np.maximum(excess, 0) / variance
    poisson = np.maximum(2 * variance * (ratio * np.log(ratio) - ratio + 1), 0)
    normal = np.maximum(distance, 0) ** 2 / variance
    z: Floats = math.sqrt(2) * np.sqrt(np.maximum(poisson, normal))
    return z


def _products(pattern: Any, values: Floats) -> Floats:
    """A·Aᵀ, where the sparse matrix A has these values in the places of ``pattern``."""
    places = pattern.indices, pattern.indptr
    matrix = type(pattern)((values.astype(np.float32), *places), pattern.shape)
    if 20 * matrix.nnz < math.prod(matrix.shape):
        return np.asarray((matrix @ matrix.T).toarray())
    columns, products = matrix.tocsc(), np.zeros((matrix.shape[0],) * 2, dtype=np.float32)
    for part in blocks(matrix.shape[1], 1024):
        dense = columns[:, part].toarray()
        products += dense @ dense.T
    return products
