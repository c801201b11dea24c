"""The column ``relation``: what each finding means, in one word."""

import itertools

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.table import is_significant
from posetra.numerics.arrays import Ids, Mask
from posetra.tables.columns import ragged, to_numpy

SECTIONS = {"complements": "complement", "substitutes": "substitute", "variety": "variety"}
"""The tables that a run with groups also has, and the relation of each one's rows."""


def relations(table: pa.Table, screening: Screening) -> pa.Array:
    """Null where a row is not significant.

    Fewer shared baskets mean substitutes only within a group. Across groups they more often mean
    different errands, such as fuel and food.
    """
    significant, pair = to_numpy(table["significant"]), to_numpy(table["size"]) == 2
    more = to_numpy(table["theta"]) > 0
    same = across = np.zeros(table.num_rows, dtype=bool)
    if "same_group" in table.column_names:
        same = to_numpy(table["same_group"].fill_null(False))
        across = to_numpy(pc.invert(table["same_group"]).fill_null(False))
    overlap = significant & ~pair & ~more
    if overlap.any():
        overlap[overlap] = _made_of(table["ids"].filter(overlap), _positive_pairs(screening))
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


def _positive_pairs(screening: Screening) -> Ids:
    pairs = screening.families[0]
    rows = np.flatnonzero(is_significant(screening.tested.log_adjusted[0], screening.options.alpha))
    scores = screening.estimator.scores(pairs, rows)
    return pairs.members[rows[scores.count > scores.expected]]


def _made_of(itemsets: pa.ChunkedArray, pairs: Ids) -> Mask:
    """Which lists of ids have all their pairs among these."""
    offsets, values = ragged(itemsets)
    ids, sizes = to_numpy(values), np.diff(offsets)
    known, found = _keys(pairs), np.zeros(len(sizes), dtype=bool)
    for size in np.unique(sizes):
        members = ids[offsets[:-1][sizes == size, None] + np.arange(size)]
        own = [_keys(members[:, pair]) for pair in itertools.combinations(range(size), 2)]
        found[sizes == size] = np.isin(own, known).all(0)
    return found


def _keys(pairs: Ids) -> Ids:
    keys: Ids = pairs.min(1).astype(np.int64) << 32 | pairs.max(1)
    return keys
