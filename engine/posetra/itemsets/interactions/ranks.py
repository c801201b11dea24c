"""Which rows only restate another, and how the others rank by the size of θ."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.numerics.arrays import Floats, Ids, run_starts
from posetra.numerics.intervals import rank_ranges
from posetra.tables.columns import ragged, to_numpy, whole

_A_NO = "(?i)=(0|no?|f(alse)?)$"


def ranked(table: pa.Table, same_table: Ids | None) -> pa.Table:
    """Set ``mirror``, ``best_rank`` and ``worst_rank``. Ranks are within one size and level.

    Rows that share a number in ``same_table`` say the same of two-valued columns. If there can be
    such rows, ``mirror_of`` has the ``finding`` that words each best.
    """
    wording = rows = np.arange(table.num_rows)
    if same_table is not None:
        ratio = to_numpy(table["count"]) / np.maximum(to_numpy(table["expected"]), 1e-300)
        wording = best_wording(table["items"], ratio, same_table)
    lower, upper, sizes = (to_numpy(table[c]) for c in ("theta_lower", "theta_upper", "size"))
    least, most = np.maximum(np.maximum(lower, -upper), 0), np.maximum(-lower, upper)
    best, worst = np.zeros((2, table.num_rows), dtype=np.int64)
    kinds = sizes
    if "level" in table.column_names:
        levels = whole(table["level"]).dictionary_encode().indices
        kinds = sizes + (sizes.max(initial=0) + 1) * to_numpy(levels)
    for kind in np.flatnonzero(np.bincount(kinds)):
        own = (kinds == kind) & (wording == rows)
        best[own], worst[own] = rank_ranges(least[own], most[own])
    columns = {"mirror": wording != rows, "best_rank": best[wording], "worst_rank": worst[wording]}
    table = table.drop_columns([c for c in (*columns, "mirror_of") if c in table.column_names])
    # The released columns keep their places, before the newer ones.
    for place, name in enumerate(columns, table.column_names.index("significant") + 1):
        table = table.add_column(place, name, pa.array(columns[name]))
    if same_table is None:
        return table
    mirror_of = table["finding"].take(pa.array(wording, mask=wording == rows))
    return table.append_column("mirror_of", mirror_of)


def best_wording(items: pa.ChunkedArray, ratio: Floats, same_table: Ids) -> Ids:
    """For each row, the one that best words its table: in excess, and then with the fewest noes.

    ``ratio`` is each row's count over its expected count.
    """
    offsets, names = ragged(items)
    so_far = np.append(0, np.cumsum(to_numpy(pc.match_substring_regex(names, _A_NO))))
    order = np.lexsort((-ratio.round(9), np.diff(so_far[offsets]), ratio <= 1, same_table))
    first = run_starts(same_table[order])
    wording = np.empty(len(items), dtype=np.int64)
    wording[order] = order[first][np.cumsum(first) - 1]
    return wording
