"""The compiled loops over the baskets that hold each pattern."""

import numpy as np

from posetra.numerics.arrays import Array, Counts, Ids, Offsets
from posetra.numerics.compiled import compiled


@compiled
def sum_rows(matrix: Array, offsets: Offsets, rows: Ids, sums: Array) -> None:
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


@compiled
def by_stratum(
    offsets: Offsets, rows: Ids, strata: Ids, counts: Counts, positives: Counts
) -> tuple[Offsets, Array]:
    """For each pattern, a row (stratum, count, positives) for each stratum that it occurs in."""
    starts = np.zeros(len(offsets), np.int64)
    tables = np.empty((len(rows), 3), np.int64)
    used = 0
    for pattern in range(len(offsets) - 1):
        stratum = -1
        for row in rows[offsets[pattern] : offsets[pattern + 1]]:
            if strata[row] != stratum:
                stratum = strata[row]
                tables[used, 0], tables[used, 1], tables[used, 2] = stratum, 0, 0
                used += 1
            tables[used - 1, 1] += counts[row]
            tables[used - 1, 2] += positives[row]
        starts[pattern + 1] = used
    return starts, tables[:used]
