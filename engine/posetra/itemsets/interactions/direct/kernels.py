"""The compiled inner loops of the regressions. ``benchmarks/direct.py`` times them against SciPy.

A matrix of zeros and ones is given by its rows: row i has its ones in the columns
``columns[offsets[i]:offsets[i + 1]]``. Unsigned indices spare Numba its test for negative ones.
"""

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Offsets
from posetra.numerics.compiled import compiled


@compiled
def terms_held(
    offsets: Offsets, items: Ids, rows: Ids, neighbour: Ids, child: Ids, effects: Ids
) -> tuple[Offsets, Ids]:
    """The matrix of the terms that these baskets hold, followed by each one's ``effects``.

    ``neighbour`` numbers the items that are in a term, and is negative for the rest. ``child[t,
    n]`` is the term that is term t with neighbour n, or negative; its last row is the empty term's.
    """
    starts = np.zeros(len(rows) + 1, np.int64)
    columns = np.empty(4 * len(rows), np.int32)
    longest, end = len(child) + effects.shape[1], 0
    deep = len(child) - 1 > child.shape[1]
    for position, row in enumerate(rows):
        if end + longest > len(columns):
            columns = np.concatenate((columns, np.empty(len(columns) + longest, np.int32)))
        for item in items[offsets[row] : offsets[row + 1]]:
            added = neighbour[item]
            if added < 0:
                continue
            for held in range(starts[position], end if deep else 0):
                if child[columns[held], added] >= 0:
                    columns[end] = child[columns[held], added]
                    end += 1
            columns[end] = child[-1, added]
            end += 1
        for effect in range(effects.shape[1]):
            columns[end] = effects[position, effect]
            end += 1
        starts[position + 1] = end
    return starts, columns[:end]


@compiled
def gram(offsets: Offsets, columns: Ids, weights: Floats, width: int) -> Floats:
    """XᵀWX."""
    half = np.zeros((width, width))
    for row, weight in enumerate(weights):
        for later in range(offsets[row], offsets[row + 1]):
            column = columns[later]
            half[column, column] += weight / 2
            for earlier in range(offsets[row], later):
                half[column, columns[earlier]] += weight
    return half + half.T


@compiled
def squares_by_unit(
    offsets: Offsets, columns: Ids, values: Floats, units: Offsets, scales: Floats, width: int
) -> Floats:
    """Σ scale · ssᵀ over the units, where s = Xᵀ values over the rows ``units[u]:units[u + 1]``."""
    half = np.zeros((width, width))
    sums, touched = np.zeros(width), np.empty(width, np.int32)
    last_unit = np.full(width, -1)
    for unit, scale in enumerate(scales):
        found = 0
        for row in range(units[unit], units[unit + 1]):
            for at in range(offsets[row], offsets[row + 1]):
                column = columns[at]
                if last_unit[column] != unit:
                    last_unit[column], sums[column], touched[found] = unit, 0.0, column
                    found += 1
                sums[column] += values[row]
        for later in range(found):
            line, factor = half[touched[later]], scale * sums[touched[later]]
            line[touched[later]] += factor * sums[touched[later]] / 2
            for earlier in range(later):
                line[touched[earlier]] += factor * sums[touched[earlier]]
    return half + half.T
