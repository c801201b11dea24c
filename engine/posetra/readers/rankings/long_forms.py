"""The long forms of rankings, which spread an instance over rows: measurements, and pairs."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt
from posetra.order.arrays import Array, blocks
from posetra.readers.rankings.text import has_cycle
from posetra.readers.scan import values
from posetra.tables.columns import to_numpy
from posetra.tables.rankings import check_size, natural_order, record_preferences, square


def read_labels(table: pa.Table, names: list[str], rows: int) -> tuple[list[str], list[Array]]:
    """The labels of some columns, and each cell's position among them."""
    columns = [values.texts(table[name]) for name in names]
    for name, column in zip(names, columns, strict=True):
        if column.null_count:
            raise InputError(
                f"Column {excerpt(name)} is empty in data row "
                f"{pc.index(column.is_null(), True).as_py() + 1}. Give each row its label."
            )
    found = pc.unique(pa.concat_arrays(columns))
    check_size(rows, len(found))
    ordered = found.take(natural_order(found.to_pylist()))
    return ordered.to_pylist(), [to_numpy(pc.index_in(column, ordered)) for column in columns]


def mean_scores(
    instance: Array, label: Array, scores: Array, shape: tuple[int, int]
) -> tuple[Array, list[str]]:
    """Each instance's score for each label, NaN if unmeasured. Repeats are averaged."""
    measured = np.flatnonzero(~np.isnan(scores))
    # Summing in the order of the values makes the mean independent of the rows' order.
    measured = measured[np.argsort(scores[measured], kind="stable")]
    cell = instance[measured].astype(np.int64) * shape[1] + label[measured]
    times = np.bincount(cell, minlength=shape[0] * shape[1])
    with np.errstate(invalid="ignore"):
        means = np.bincount(cell, scores[measured], len(times)) / times
    notices = []
    if repeated := int((times > 1).sum()):
        notices.append(
            f"Averaged the scores of {counted(repeated, 'label')} measured more than once for one "
            "id. If those are different instances, add columns to --id."
        )
    if empty := len(scores) - len(measured):
        notices.append(f"Left {counted(empty, 'measurement')} without a score unranked.")
    return means.reshape(shape), notices


def pair_outcomes(
    instance: Array, winner: Array, loser: Array, labels: int, ids: pa.Array
) -> tuple[Array, Array]:
    """The outcomes of (winner, loser) rows, and which labels each instance mentions."""
    outcomes = np.zeros((len(ids), labels * (labels - 1) // 2), dtype=np.int8)
    listed = np.zeros((len(ids), labels), dtype=bool)
    listed[instance, winner] = listed[instance, loser] = True
    cyclic = np.zeros(len(ids), dtype=bool)
    cyclic[instance[winner == loser]] = True
    if not cyclic.any():
        record_preferences(outcomes, instance, winner, loser, labels)
        keys = (instance.astype(np.int64) * labels + winner) * labels + loser
        mirrored = (instance.astype(np.int64) * labels + loser) * labels + winner
        cyclic[instance[np.isin(keys, mirrored)]] = True
        several = np.flatnonzero(listed.sum(1) > 2)
        for part in blocks(len(several), (1 << 22) // labels**2):
            some = outcomes[several[part]]
            cyclic[several[part]] |= has_cycle(square(some > 0, some < 0, labels))
    if cyclic.any():
        row = int(cyclic[instance].argmax())
        raise InputError(
            f"The pairs of the id {excerpt(ids[instance[row]])}, from data row {row + 1} on, "
            "form a cycle. Correct them, or leave out --id to count each pair on its own."
        )
    return outcomes, listed
