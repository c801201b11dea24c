"""The column ``relation``: what each finding means, in one word."""

import itertools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.order.arrays import Ids, Mask
from posetra.tables.columns import ragged, to_numpy

SECTIONS = {"complements": "complement", "substitutes": "substitute", "variety": "variety"}
"""The tables that a run with groups also has, and the relation of each one's rows."""


def relations(table: pa.Table) -> pa.Array:
    """Null where a row is not significant. The table must have all the significant pairs.

    Fewer shared baskets mean substitutes only within a group. Across groups they more often mean
    different errands, such as fuel and food.
    """
    significant, pair = to_numpy(table["significant"]), to_numpy(table["size"]) == 2
    more = to_numpy(table["theta"]) > 0
    same = across = np.zeros(table.num_rows, dtype=bool)
    if "same_group" in table.column_names:
        same = to_numpy(table["same_group"].fill_null(False))
        across = to_numpy(pc.invert(table["same_group"]).fill_null(False))
    overlap = _made_of(table, significant & ~pair & ~more, pairs=significant & pair & more)
    cases = {
        "complement": pair & more & across,
        "variety": pair & more & same,
        "together": pair & more,
        "substitute": pair & same,
        "apart": pair,
        "stronger": more,
        "overlap": overlap,
        "weaker": ~more,
    }
    first = np.select(list(cases.values()), list(range(len(cases))))
    return pa.array(list(cases)).take(pa.array(first, mask=~significant))


def _made_of(table: pa.Table, asked: Mask, pairs: Mask) -> Mask:
    """Which of the asked rows have all their pairs among the rows ``pairs``."""
    found = np.zeros(table.num_rows, dtype=bool)
    if not asked.any():
        return found
    offsets, values = ragged(table["ids"])
    ids, starts, sizes = to_numpy(values).astype(np.int64), offsets[:-1], np.diff(offsets)

    def keys(rows: Ids, first: int, second: int) -> Ids:
        return ids[starts[rows] + first] << 32 | ids[starts[rows] + second]

    known = keys(np.flatnonzero(pairs), 0, 1)
    for size in np.unique(sizes[asked]):
        rows = np.flatnonzero(asked & (sizes == size))
        own = [keys(rows, *pair) for pair in itertools.combinations(range(size), 2)]
        found[rows] = np.isin(own, known).all(0)
    return found
