"""The compiled inner loops of ``contrast``: the closed-itemset search, and permuted counts.

The search is LCM's (Uno, Kiyomi and Arimura 2004): a closed itemset is reached once, from the
parent whose closure it extends without adding an earlier item. Its cost is in many tiny steps,
which NumPy cannot batch well; ``benchmarks/contrast.py`` measures that.
"""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba
import numpy as np

from posetra.order.arrays import Array

P = ParamSpec("P")
R = TypeVar("R")

TASKS, PATH, FOUND, OUT_ITEMS, OUT_ROWS = range(5)
"""The slots of the search's state: how much of each buffer is in use."""

ITEM, START, LENGTH, COUNT, DEPTH = range(5)
"""A task: the item to add, where its rows are, their count, and the length of its parent."""

_WORK_PER_CALL = 30_000_000


def _compiled(function: Callable[P, R]) -> Callable[P, R]:
    try:
        return cast(Callable[P, R], numba.njit(nogil=True, cache=True)(function))
    except RuntimeError:  # There is no writable folder for the cache.
        return cast(Callable[P, R], numba.njit(nogil=True)(function))


@_compiled
def _all_hold(offsets: Array, items: Array, rows: Array, item: int) -> bool:
    for index in range(len(rows) - 1, 0, -1):
        at = offsets[rows[index]]
        while items[at] < item:  # Every row has a later item: the one that is being added.
            at += 1
        if items[at] != item:
            return False
    return True


@_compiled
def search(
    offsets: Array,
    items: Array,
    counts: Array,
    positives: Array,
    min_count: int,
    max_size: int,
    state: Array,
    tasks: Array,
    rows: Array,
    path: Array,
    in_path: Array,
    found: Array,
    out_items: Array,
    out_rows: Array,
) -> None:
    """Work off the stack of tasks until a buffer is full or a while has passed.

    With ``max_size`` 0 it finds closed itemsets, and otherwise all itemsets up to that size. Each
    fills a row of ``found``: its size, its number of distinct baskets, its count and its positives.
    """
    holders, weight = np.zeros(len(path), np.int64), np.zeros(len(path), np.int64)
    cursor, touched = np.zeros(len(path), np.int64), np.zeros(len(path), np.int64)
    work = 0
    while state[TASKS] and state[FOUND] < len(found) and work < _WORK_PER_CALL:
        task = tasks[state[TASKS] - 1]
        added, top = task[ITEM], task[START] + task[LENGTH]
        own, count, depth = rows[task[START] : top], task[COUNT], task[DEPTH]
        if (
            top + len(items) > len(rows)
            or state[TASKS] + len(path) > len(tasks)
            or state[OUT_ITEMS] + len(path) > len(out_items)
            or (len(out_rows) and state[OUT_ROWS] + len(own) > len(out_rows))
        ):
            return
        state[TASKS] -= 1
        work += len(own) + 10
        if count < min_count:
            continue
        while state[PATH] > depth:
            state[PATH] -= 1
            in_path[path[state[PATH]]] = False

        seen_before = False
        if not max_size:
            for item in items[offsets[own[0]] : offsets[own[0] + 1]]:
                if item >= added or seen_before:
                    break
                seen_before = not in_path[item] and _all_hold(offsets, items, own, item)
        if seen_before:
            continue
        if added >= 0:
            path[depth], in_path[added] = added, True
            depth += 1

        later = hits = 0
        for row in own:
            hits += positives[row]
            if max_size and depth == max_size:
                continue
            for at in range(offsets[row + 1] - 1, offsets[row] - 1, -1):
                item = items[at]
                if item <= added:
                    break
                if not holders[item]:
                    touched[later] = item
                    later += 1
                holders[item] += 1
                weight[item] += counts[row]
        first_task = state[TASKS]
        for item in np.sort(touched[:later]):
            cursor[item] = -1
            work += holders[item]
            if not max_size and holders[item] == len(own):
                if not in_path[item]:
                    path[depth], in_path[item] = item, True
                    depth += 1
            elif weight[item] >= min_count:
                child = tasks[state[TASKS]]
                child[ITEM], child[START] = item, top
                child[LENGTH], child[COUNT] = holders[item], weight[item]
                state[TASKS] += 1
                cursor[item], top = top, top + holders[item]
            holders[item] = weight[item] = 0
        tasks[first_task : state[TASKS], DEPTH] = depth
        state[PATH] = depth
        if state[TASKS] > first_task:
            lowest = tasks[first_task, ITEM]
            for row in own:
                for at in range(offsets[row + 1] - 1, offsets[row] - 1, -1):
                    item = items[at]
                    if item < lowest:
                        break
                    if cursor[item] >= 0:
                        rows[cursor[item]] = row
                        cursor[item] += 1
        if depth:
            record = found[state[FOUND]]
            record[0], record[1], record[2], record[3] = depth, len(own), count, hits
            state[FOUND] += 1
            for at in range(depth):
                out_items[state[OUT_ITEMS] + at] = path[at]
            state[OUT_ITEMS] += depth
            if len(out_rows):
                for at in range(len(own)):
                    out_rows[state[OUT_ROWS] + at] = own[at]
                state[OUT_ROWS] += len(own)


@_compiled
def sum_rows(matrix: Array, offsets: Array, rows: Array, sums: Array) -> None:
    """Add the rows ``rows[offsets[i]:offsets[i + 1]]`` of a matrix to ``sums[i]``."""
    for index in range(len(sums)):
        total, at, end = sums[index], offsets[index], offsets[index + 1]
        while at + 4 <= end:
            a, b = matrix[rows[at]], matrix[rows[at + 1]]
            c, d = matrix[rows[at + 2]], matrix[rows[at + 3]]
            for column in range(len(total)):
                total[column] += a[column] + b[column] + c[column] + d[column]
            at += 4
        for row in rows[at:end]:
            for column in range(len(total)):
                total[column] += matrix[row, column]
