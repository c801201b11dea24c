"""Array aliases, and helpers for ragged arrays: row i is ``values[offsets[i]:offsets[i + 1]]``."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""Any array. Where one of the names below fits, it says more."""

Counts: TypeAlias = NDArray[Any]
"""Whole numbers of rows or baskets."""
Ids: TypeAlias = NDArray[Any]
"""Positions from 0: of items, labels, rows or groups."""
Offsets: TypeAlias = NDArray[Any]
"""The boundaries of a ragged array's rows."""
Mask: TypeAlias = NDArray[Any]
"""True or false for each entry."""
Floats: TypeAlias = NDArray[Any]
"""Real numbers, with NaN for one that is unknown."""
LogP: TypeAlias = NDArray[Any]
"""Natural logarithms of p-values."""
Outcomes: TypeAlias = NDArray[Any]
"""(rows, pairs a < b): 1 where a ≻ b, -1 where b ≻ a, and otherwise 0."""


def offsets_of(lengths: Counts) -> Offsets:
    """The boundaries of consecutive rows of these lengths."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(lengths: Counts) -> Ids:
    """For each value of a ragged array, its row."""
    return np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)


def spans(starts: Ids, lengths: Counts) -> Ids:
    """The ranges ``start .. start + length``, one after another."""
    offsets = offsets_of(lengths)
    positions = np.repeat(starts - offsets[:-1], lengths)
    positions += np.arange(offsets[-1])
    return positions


def row_sums(values: Array, offsets: Offsets) -> Array:
    """The sum of each row of flags, or of words modulo their range. An empty row sums to 0."""
    running = np.zeros(len(values) + 1, dtype=np.int32 if values.dtype == bool else values.dtype)
    np.cumsum(values, dtype=running.dtype, out=running[1:])
    return np.diff(running.take(offsets))


def kept_offsets(kept: Mask, offsets: Offsets) -> Offsets:
    """The rows' boundaries once only the kept values remain. It counts 64 flags at a time."""
    words = np.zeros(len(kept) // 64 + 1, dtype="<u8")
    words.view(np.uint8)[: (len(kept) + 7) // 8] = np.packbits(kept, bitorder="little")
    word, earlier = offsets >> 6, (np.uint64(1) << (offsets & 63).astype(np.uint64)) - np.uint64(1)
    in_whole_words = offsets_of(np.bitwise_count(words)).take(word)
    boundaries: Offsets = in_whole_words + np.bitwise_count(words.take(word) & earlier)
    return boundaries


def count_by(groups: Ids, counts: Counts, length: int) -> Counts:
    """The sum of ``counts`` in each group, exact below 2^53."""
    return np.bincount(groups, counts, length).astype(np.int64)


def run_starts(values: Array) -> Mask:
    """True where a value differs from the one before it."""
    starts = np.ones(len(values), dtype=bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def renumbered(labels: Array) -> Ids:
    """The same groups, numbered from 0 without gaps, in the order of their labels."""
    return np.unique(labels, return_inverse=True)[1]


def crossed(*labels: Array) -> Ids:
    """A number from 0 for each combination of labels that occurs, in lexicographic order."""
    combined, *others = map(_as_small_numbers, labels)
    for own in others:
        combined = renumbered(combined * (own.max(initial=0) + 1) + own)
    return combined if others else renumbered(combined)


def _as_small_numbers(labels: Array) -> Ids:
    """Labels as integers from 0 whose products cannot overflow. Most need no sort for that."""
    if labels.dtype.kind in "iu" and labels.min(initial=0) >= 0 and labels.max(initial=0) < 2**31:
        return labels.astype(np.int64, copy=False)
    return renumbered(labels)


def blocks(length: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most ``size`` that cover ``range(length)``; one if it is empty."""
    size = max(size, 1)
    return (slice(start, min(start + size, length)) for start in range(0, max(length, 1), size))


def scramble(values: Array) -> Array:
    """A well-mixed 64-bit word for each integer, zero included."""
    words = (values.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    words ^= words >> np.uint64(32)
    words *= np.uint64(0xD6E8FEB86659FD93)
    words ^= words >> np.uint64(29)
    return words
