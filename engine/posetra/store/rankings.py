"""Rankings as stored tables, and back."""

import os
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from posetra.order.arrays import blocks
from posetra.store.shelf import Entry, Packed
from posetra.tables.columns import free_names, to_numpy, whole
from posetra.tables.origin import Origin
from posetra.tables.rankings import Rankings, preferences_of, record_preferences

_INSTANCE_COLUMNS = ("id", "name", "weight", "group")


def pack_rankings(data: Rankings) -> Packed:
    """A row for each instance, and one for each of its preferences."""
    labels, nothing = pa.array(data.labels, pa.string()), pa.nulls(len(data), pa.string())
    ids, groups = (nothing if column is None else column for column in (data.ids, data.groups))
    names = [*_INSTANCE_COLUMNS, *free_names(data.features.column_names, _INSTANCE_COLUMNS)]
    columns = [np.arange(len(data)), ids, data.weights, groups, *data.features.columns]

    def preferences() -> Iterator[pa.Table]:
        for rows in blocks(len(data), (1 << 20) // data.outcomes.shape[1]):
            found = preferences_of(data.outcomes[rows], len(labels), rows.start)
            ends = {end: labels.take(whole(found[end])) for end in ("winner", "loser")}
            yield pa.table({"instance": found["instance"], **ends})

    details = {"features": data.features.column_names, "id_columns": data.id_columns}
    return details, {
        "instances": [pa.table(columns, names)],
        "labels": [pa.table({"id": np.arange(len(labels)), "name": labels})],
        "preferences": preferences(),
    }


def unpack_rankings(entry: Entry, origin: Origin) -> Rankings:
    """The inverse of ``pack_rankings``."""
    details, instances = entry.record["details"], entry.read("instances")
    labels = whole(entry.read("labels")["name"])
    outcomes = np.zeros((instances.num_rows, len(labels) * (len(labels) - 1) // 2), dtype=np.int8)
    with pa.OSFile(os.fsencode(entry.path("preferences"))) as file:
        for batch in pq.ParquetFile(file).iter_batches(1 << 20):
            winner, loser = (to_numpy(pc.index_in(batch[e], labels)) for e in ("winner", "loser"))
            record_preferences(outcomes, to_numpy(batch["instance"]), winner, loser, len(labels))
    ids, groups = (
        whole(instances[name]) if instances[name].null_count < len(outcomes) else None
        for name in ("name", "group")
    )
    features = pa.table(instances.columns[len(_INSTANCE_COLUMNS) :], details["features"])
    known = to_numpy(instances["weight"]), ids, tuple(details["id_columns"]), groups
    return Rankings(tuple(labels.to_pylist()), outcomes, features, *known, origin)
