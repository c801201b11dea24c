"""The compiled loop that turns baskets into the rows of a regression."""

import numpy as np

from posetra.numerics.arrays import Ids, Offsets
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
