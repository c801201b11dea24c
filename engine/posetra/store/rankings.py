"""Rankings as stored tables, and back."""

import os
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from posetra.numerics.arrays import offsets_of
from posetra.store.entry import Entry, Packed
from posetra.tables.columns import floats, free_names, to_numpy, whole
from posetra.tables.context import Context
from posetra.tables.origin import Origin
from posetra.tables.placings import Placings
from posetra.tables.rankings import Rankings

_INSTANCE_COLUMNS = ("id", "name", "weight", "group")


def pack_rankings(data: Rankings) -> Packed:
    """``places`` holds the rankings whole. ``preferences`` and ``ties`` spell them out for SQL."""
    labels, nothing = pa.array(data.labels, pa.string()), pa.nulls(len(data), pa.string())
    ids, groups = (nothing if column is None else column for column in (data.ids, data.groups))
    columns = [np.arange(len(data)), ids, data.weights, groups, *data.features.columns]
    names = [*_INSTANCE_COLUMNS, *data.features.column_names]
    if data.by is not None:
        columns.append(data.by)
        names.append("by")

    def preferences() -> Iterator[pa.Table]:
        for games in data.games():
            won = games.take(games.outcome != 0)
            winner = labels.take(np.where(won.outcome > 0, won.first, won.second))
            loser = labels.take(np.where(won.outcome > 0, won.second, won.first))
            yield pa.table({"instance": won.row.astype(np.int64), "winner": winner, "loser": loser})

    def ties() -> Iterator[pa.Table]:
        for games in data.games():
            tied = games.take(games.outcome == 0)
            a, b = labels.take(tied.first), labels.take(tied.second)
            yield pa.table({"instance": tied.row.astype(np.int64), "a": a, "b": b})

    context = data.context
    details = {
        "features": data.features.column_names,
        "id_columns": data.id_columns,
        "by": data.by is not None,
        "lower_is_better": data.lower_is_better,
        "score_name": data.score_name,
        "sides": data.sides,
        "tie_tolerance": float(data.placings.tolerance),
        "equal_is_tie": data.placings.equal_is_tie,
        "context": list(context.codes),
        "group_columns": context.groups,
        "time": context.time,
    }
    tables: dict[str, Iterable[pa.Table]] = {
        "instances": [pa.table(columns, free_names(names))],
        "labels": [pa.table({"id": np.arange(len(labels)), "name": labels})],
        "preferences": preferences(),
        "ties": ties(),
        "places": [_places(data, labels)],
    }
    circumstances = [*context.codes.values(), *([] if context.days is None else [context.days])]
    if circumstances:
        headers = free_names([*context.codes, "days"])[: len(circumstances)]
        tables["context"] = [pa.table(circumstances, headers)]
    return details, tables


def _places(data: Rankings, labels: pa.Array) -> pa.Table:
    placings = data.placings
    place = placings.place.astype(np.float64)
    score = np.full(len(place), np.nan)
    if data.lower_is_better is not None:
        score = np.where(np.isinf(place), np.nan, place if data.lower_is_better else -place)
    return pa.table(
        {
            "instance": placings.row.astype(np.int64),
            "chain": pa.nulls(len(place), pa.int32()) if placings.chain is None else placings.chain,
            "label": labels.take(placings.label),
            "place": floats(place),
            "score": floats(score),
        }
    )


def unpack_rankings(entry: Entry, origin: Origin) -> Rankings:
    """The inverse of ``pack_rankings``. Format 1 has only the preferences."""
    details, instances = entry.record["details"], entry.read("instances")
    labels, rows = whole(entry.read("labels")["name"]), instances.num_rows
    read = _from_places if "sides" in details else _from_preferences
    ids, groups = (
        whole(instances[name]) if instances[name].null_count < rows else None
        for name in ("name", "group")
    )
    features = instances.columns[len(_INSTANCE_COLUMNS) :][: len(details["features"])]
    return Rankings(
        tuple(labels.to_pylist()),
        placings=read(entry, labels, rows),
        features=pa.table(features, details["features"]),
        weights=to_numpy(instances["weight"]),
        ids=ids,
        id_columns=tuple(details["id_columns"]),
        groups=groups,
        origin=origin,
        lower_is_better=details.get("lower_is_better"),
        score_name=details.get("score_name", ""),
        by=whole(instances.columns[-1]) if details.get("by") else None,
        sides=tuple(details.get("sides", ())),
        context=_context(entry) if "context" in entry.record["tables"] else Context(),
    )


def _context(entry: Entry) -> Context:
    details = entry.record["details"]
    columns = [to_numpy(column) for column in entry.read("context").columns]
    return Context(
        codes=dict(zip(details["context"], columns, strict=False)),
        groups=tuple(details["group_columns"]),
        time=details["time"],
        days=None if details["time"] is None else columns[-1],
    )


def _from_places(entry: Entry, labels: pa.Array, rows: int) -> Placings:
    details, places = entry.record["details"], entry.read("places")
    return Placings(
        len(labels),
        offsets=offsets_of(np.bincount(to_numpy(places["instance"]), minlength=rows)),
        label=to_numpy(pc.index_in(places["label"], labels)),
        place=to_numpy(places["place"]),
        chain=None if places["chain"].null_count else to_numpy(places["chain"]),
        tolerance=details["tie_tolerance"],
        equal_is_tie=details["equal_is_tie"],
    )


def _from_preferences(entry: Entry, labels: pa.Array, rows: int) -> Placings:
    parts = []
    with pa.OSFile(os.fsencode(entry.path("preferences"))) as file:
        for batch in pq.ParquetFile(file).iter_batches(1 << 20):
            ends = [pc.index_in(batch[end], labels) for end in ("winner", "loser")]
            parts.append([to_numpy(c) for c in (batch["instance"].cast(pa.int32()), *ends)])
    row, winner, loser = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Placings.of_pairs(len(labels), rows, row, winner, loser)
