"""The compiled inner loop of the closed-itemset search.

The search is LCM's (Uno, Kiyomi and Arimura 2004): a closed itemset is reached once, from the
parent whose closure it extends without adding an earlier item. Its cost is in many tiny steps,
which NumPy cannot batch well; ``benchmarks/contrast.py`` measures that.

Items are numbered by rising count. The last ``COMMON_ITEMS`` of them are *common*: a basket holds
them as the bits of one word, so that a closure is an AND. It holds the *rare* ones as a list.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import boolean
from numba.extending import intrinsic

from posetra.numerics.arrays import Array, Counts, Floats, Ids, Mask, Offsets
from posetra.numerics.compiled import INTERPRETED, compiled

COMMON_ITEMS = 63

TASKS, PATH, FOUND, OUT_ITEMS, OUT_ROWS = range(5)
"""The slots of ``Stack.used``."""

TASK_FIELDS = 6
ITEM, START, LENGTH, COUNT, DEPTH, WORD = range(TASK_FIELDS)
"""A task: the item to add, where its rows are, their count, its parent's number of rare items, and
its own common items."""

_WORK_PER_CALL = 30_000_000


class Rows(NamedTuple):
    """The distinct baskets, stratum by stratum."""

    offsets: Offsets
    rare: Ids
    words: Array
    first_common: int
    filled: int
    """The sum of their sizes."""
    counts: Counts
    positives: Counts
    strata: Ids


class Bounds(NamedTuple):
    """Which patterns are still wanted."""

    min_count: int
    max_size: int
    """0 asks for the closed itemsets, and any other for all itemsets up to that size."""
    chance: float
    """A pattern is wanted if its rows can be filled from one class with at most this chance."""
    class_sizes: Floats
    """(classes to try, strata). Without a class, ``chance`` does not apply."""
    stratum_sizes: Floats


class Stack(NamedTuple):
    """The state of the search between calls."""

    used: Counts
    tasks: Array
    rows: Ids
    path: Ids
    """The rare items of the current pattern."""
    in_path: Mask


class Found(NamedTuple):
    """Where a call writes its patterns."""

    records: Array
    """For each pattern: its size, its number of distinct baskets, its count and its positives."""
    items: Ids
    rows: Ids
    """The baskets that hold each pattern. Empty if they are not wanted."""


def _trailing_zeros(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(boolean, True))

    return word(word), emit


def _trailing_zeros_in_python(word: int) -> int:
    return int(word & -word).bit_length() - 1


_lowest_bit: Any = _trailing_zeros_in_python if INTERPRETED else intrinsic(_trailing_zeros)
"""The position of the lowest set bit of a word that is not 0, as one machine instruction."""


@compiled
def search(data: Rows, bounds: Bounds, stack: Stack, found: Found) -> None:
    """Work off the stack of tasks until a buffer is full or a while has passed."""
    used, tasks, rows, path, in_path = stack
    items, closed = len(path), bounds.max_size == 0
    holders, weight = np.zeros(items, np.int64), np.zeros(items, np.int64)
    shared, later = np.full(items, -1, np.int64), np.zeros(items, np.int64)
    cursor = np.zeros(items, np.int64)
    work = 0
    while used[TASKS] and used[FOUND] < len(found.records) and work < _WORK_PER_CALL:
        task = used[TASKS] - 1
        added, count, depth = tasks[task, ITEM], tasks[task, COUNT], tasks[task, DEPTH]
        word, top = tasks[task, WORD], tasks[task, START] + tasks[task, LENGTH]
        own = rows[tasks[task, START] : top]
        if (
            top + data.filled > len(rows)
            or used[TASKS] + items > len(tasks)
            or used[OUT_ITEMS] + items > len(found.items)
            or (len(found.rows) and used[OUT_ROWS] + len(own) > len(found.rows))
        ):
            return
        used[TASKS] = task
        work += len(own) + 10
        if count < bounds.min_count or not _within_reach(data, bounds, own):
            continue
        while used[PATH] > depth:
            used[PATH] -= 1
            in_path[path[used[PATH]]] = False
        if closed and _gains_earlier_item(data, own, added, in_path):
            continue
        if 0 <= added < data.first_common:
            path[depth], in_path[added] = added, True
            depth += 1

        extensions = 0
        if closed or depth + _bit_count(word) < bounds.max_size:
            extensions = _count_later(data, own, added, word, holders, weight, shared, later)
        wanted_bits = 0
        for item in later[:extensions]:
            bit = 1 << (item - data.first_common) if item >= data.first_common else 0
            cursor[item] = -1
            work += holders[item]
            if closed and holders[item] == len(own):
                if not in_path[item]:
                    path[depth], in_path[item] = item, True
                    depth += 1
            elif weight[item] >= bounds.min_count and not (
                closed and bit and shared[item] & ~word & (bit - 1)
            ):
                child = used[TASKS]
                tasks[child, ITEM], tasks[child, COUNT] = item, weight[item]
                tasks[child, START], tasks[child, LENGTH] = top, holders[item]
                tasks[child, WORD] = shared[item] if closed else word | bit
                used[TASKS] += 1
                cursor[item], top = top, top + holders[item]
                wanted_bits |= bit
            holders[item], weight[item], shared[item] = 0, 0, -1
        for child in range(task, used[TASKS]):
            tasks[child, DEPTH] = depth
        used[PATH] = depth
        if used[TASKS] > task:
            _deliver(data, own, tasks[task, ITEM], wanted_bits, cursor, rows)
        if depth or word:
            _record(data, own, count, path[:depth], word, used, found)


@compiled
def _bit_count(word: int) -> int:
    bits = 0
    while word:
        word &= word - 1
        bits += 1
    return bits


@compiled
def _within_reach(data: Rows, bounds: Bounds, own: Ids) -> bool:
    """Whether a pattern in these rows, or in some of them, can have a small enough p."""
    for side in range(len(bounds.class_sizes)):
        chance, stratum, left, rest = 1.0, -1, 0.0, 0.0
        for row in own:
            if data.strata[row] != stratum:
                stratum = data.strata[row]
                left, rest = bounds.class_sizes[side, stratum], bounds.stratum_sizes[stratum]
            for _ in range(min(data.counts[row], int(left))):
                chance *= left / rest
                left, rest = left - 1, rest - 1
                if chance <= bounds.chance:
                    return True
        if chance <= bounds.chance:
            return True
    return len(bounds.class_sizes) == 0


@compiled
def _gains_earlier_item(data: Rows, own: Ids, added: int, in_path: Mask) -> bool:
    """Whether all these rows share a rare item before ``added`` that their parent lacks."""
    offsets, rare = data.offsets, data.rare
    for item in rare[offsets[own[0]] : offsets[own[0] + 1]]:
        if item >= added:
            break
        if in_path[item]:
            continue
        for index in range(len(own) - 1, 0, -1):
            at, end = offsets[own[index]], offsets[own[index] + 1]
            while at < end and rare[at] < item:
                at += 1
            if at == end or rare[at] != item:
                break
        else:
            return True
    return False


@compiled
def _count_later(
    data: Rows,
    own: Ids,
    added: int,
    word: int,
    holders: Counts,
    weight: Counts,
    shared: Array,
    later: Ids,
) -> int:
    """List the items after ``added`` that these rows hold, in order, and return their number.

    For each, tally its rows, their count, and the common items that they all share.
    """
    listed = 0
    if added < data.first_common - 1:
        for row in own:
            for at in range(data.offsets[row + 1] - 1, data.offsets[row] - 1, -1):
                item = data.rare[at]
                if item <= added:
                    break
                if not holders[item]:
                    later[listed] = item
                    listed += 1
                holders[item] += 1
                weight[item] += data.counts[row]
                shared[item] &= data.words[row]
        if listed > 1:
            later[:listed].sort()
    open_bits, seen = ~word & (-1 << max(added + 1 - data.first_common, 0)), 0
    for row in own:
        held, count = data.words[row], data.counts[row]
        bits = held & open_bits
        seen |= bits
        while bits:
            common = np.uint64(data.first_common + _lowest_bit(bits))
            holders[common] += 1
            weight[common] += count
            shared[common] &= held
            bits &= bits - 1
    while seen:
        later[listed] = data.first_common + _lowest_bit(seen)
        listed += 1
        seen &= seen - 1
    return listed


@compiled
def _deliver(data: Rows, own: Ids, lowest: int, wanted_bits: int, cursor: Ids, rows: Ids) -> None:
    """Copy each row to the tasks of the items that it holds, whose places ``cursor`` keeps."""
    if lowest < data.first_common:
        for row in own:
            for at in range(data.offsets[row + 1] - 1, data.offsets[row] - 1, -1):
                item = data.rare[at]
                if item < lowest:
                    break
                if cursor[item] >= 0:
                    rows[cursor[item]] = row
                    cursor[item] += 1
    for row in own:
        bits = data.words[row] & wanted_bits
        while bits:
            common = np.uint64(data.first_common + _lowest_bit(bits))
            rows[np.uint64(cursor[common])] = row
            cursor[common] += 1
            bits &= bits - 1


@compiled
def _record(
    data: Rows, own: Ids, count: int, rare: Ids, word: int, used: Counts, found: Found
) -> None:
    start = at = used[OUT_ITEMS]
    for item in rare:
        found.items[at] = item
        at += 1
    while word:
        found.items[at] = data.first_common + _lowest_bit(word)
        at += 1
        word &= word - 1
    hits = 0
    for row in own:
        hits += data.positives[row]
    records, index = found.records, used[FOUND]
    records[index, 0], records[index, 1] = at - start, len(own)
    records[index, 2], records[index, 3] = count, hits
    used[FOUND], used[OUT_ITEMS] = index + 1, at
    if len(found.rows):
        copy = found.rows[used[OUT_ROWS] :]
        for at in range(len(own)):
            copy[at] = own[at]
        used[OUT_ROWS] += len(own)
