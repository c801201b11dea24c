"""Rankings as labels in order, best first: a column of lists, or a column for each choice."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, listing
from posetra.order.arrays import Array, owners
from posetra.readers.rankings.long_forms import read_labels
from posetra.readers.scan import values
from posetra.readers.scan.delimited import rows_of
from posetra.tables.columns import ragged, to_numpy, whole
from posetra.tables.rankings import outcomes_of


def as_lists(table: pa.Table, names: list[str]) -> pa.ListArray | None:
    """Each row's choices, or None for a single column of anything but lists."""
    if len(names) == 1:
        return whole(table[names[0]]) if values.is_list(table[names[0]].type) else None
    columns = [values.texts(table[name]) for name in names]
    # R pads short lists with NA. It is a label only if it is some row's first choice.
    if not pc.any(pc.equal(columns[0], "NA")).as_py():
        columns = [pc.if_else(pc.equal(cells, "NA"), None, cells) for cells in columns]
    return rows_of(columns)


def read_choices(choices: pa.ListArray) -> tuple[list[str], Array, Array]:
    """The labels, the outcomes, and which labels each row mentions. Empty cells are skipped."""
    offsets, cells = ragged(choices)
    cells = values.texts(cells)
    filled = np.flatnonzero(to_numpy(pc.is_valid(cells)))
    row = owners(np.diff(offsets))[filled]
    labels, (label,) = read_labels(pa.table({"label": cells.take(filled)}), ["label"], len(choices))
    ranks = np.full((len(choices), len(labels)), np.nan)
    ranks[row, label] = filled
    if len(twice := row[ranks[row, label] != filled]):
        shown = listing(filter(None, choices[int(twice[0])].as_py()))
        raise InputError(
            f"Data row {twice[0] + 1} has the choices {shown}, which place a label twice. "
            "Give each label one place."
        )
    return labels, outcomes_of(ranks), ~np.isnan(ranks)
