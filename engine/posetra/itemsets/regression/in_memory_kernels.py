"""The compiled inner loops of ``in_memory``. ``benchmarks/direct.py`` times them against SciPy.

A matrix of zeros and ones is given by its rows: row i has its ones in the columns
``columns[offsets[i]:offsets[i + 1]]``. Unsigned indices spare Numba its test for negative ones.
"""

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Offsets
from posetra.numerics.compiled import compiled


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
