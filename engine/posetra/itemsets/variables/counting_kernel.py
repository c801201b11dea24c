"""The compiled twin of ``sql/variables/cells.sql``."""

import numpy as np

from posetra.numerics.arrays import Counts, Ids
from posetra.numerics.compiled import compiled

_ROWS_AT_ONCE = 8192
"""So few that their codes stay in the processor's cache."""


@compiled
def count_cells(codes: Ids, strata: Ids, counts: Counts, sets: Ids, tables: Counts) -> None:
    """Add some rows to ``tables``, which is (sets, strata, levels + 1, levels + 1, levels + 1).

    The last level of each axis takes the gaps. A pair's third column is all zeros in ``codes``.
    """
    _, _, width_a, width_b, width_c = tables.shape
    flat = tables.reshape(len(sets), -1)
    cells = np.empty(_ROWS_AT_ONCE, np.uint32)
    for start in range(0, len(counts), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        stratum, count = strata[rows], counts[rows]
        for at in range(len(sets)):
            a, b, c = codes[sets[at, 0]][rows], codes[sets[at, 1]][rows], codes[sets[at, 2]][rows]
            for row in range(len(count)):
                cell = (stratum[row] * width_a + a[row]) * width_b + b[row]
                cells[row] = cell * width_c + c[row]
            table = flat[at]
            for row in range(len(count)):
                table[cells[row]] += count[row]
