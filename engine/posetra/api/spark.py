"""Predictions over a Spark DataFrame, each computed once on the executors."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt
from posetra.numerics.arrays import blocks
from posetra.ranking import prediction
from posetra.ranking.model import Model
from posetra.readers.rankings.features import read_queries
from posetra.readers.scan import values
from posetra.remedies import flag
from posetra.tables.columns import free_names, whole
from posetra.tables.names import Columns, match_columns, same_name
from posetra.tables.queries import Queries
from posetra.tables.spark import Kept, map_partitions, packed, unpacked

Predict: TypeAlias = Callable[[Queries], Mapping[str, pa.Table]]

_LABEL_PAIRS_AT_ONCE = 2_000_000


def on_spark(model: Model, frame: Any, id: Columns, predict: Predict) -> dict[str, Any]:
    """The tables that ``predict`` makes, but its summary, as lazy DataFrames."""
    frame, queries_of = _by_query(model, frame, id)
    # One row, tried here, gives each schema, and any error about the columns before Spark starts.
    trial = predict(queries_of(frame.limit(1).toArrow()))
    schemas = {name: table.schema for name, table in trial.items() if name != "summary"}
    together = pa.schema([(name, pa.binary()) for name in schemas])
    at_once = _LABEL_PAIRS_AT_ONCE // len(model.labels) ** 2

    def task(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        if not (filled := list(filter(len, batches))):
            return
        queries = queries_of(pa.Table.from_batches(filled))
        for rows in blocks(queries.rows, at_once):
            size = rows.stop - rows.start
            part = Queries(queries.features.slice(rows.start, size), size, queries.names[rows])
            tables = predict(part)
            yield pa.record_batch([[packed(tables[name])] for name in schemas], together)

    predicted = map_partitions(frame, task, together)
    if len(schemas) == 1:
        return {name: map_partitions(predicted, _rows, schema) for name, schema in schemas.items()}
    kept = Kept(predicted)
    frames = {
        name: map_partitions(kept.frame.select(name), _rows, schema)
        for name, schema in schemas.items()
    }
    for table in frames.values():
        table._posetra_kept = kept  # The prediction stays cached while any of its tables is in use.
    return frames


def spark_ranks(model: Model, frame: Any, id: Columns) -> Any:
    """Complete rankings: ``query``, and a column of positions for each label."""

    def predict(queries: Queries) -> dict[str, pa.Table]:
        columns = [queries.names, *prediction.complete_ranks(model, queries).T]
        return {"ranks": pa.table(columns, free_names(["query", *model.labels]))}

    return on_spark(model, frame, id, predict)["ranks"]


def _rows(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for message in batch[0].to_pylist():
            yield from unpacked(message).to_batches()


def _by_query(model: Model, frame: Any, id: Columns) -> tuple[Any, Callable[[pa.Table], Queries]]:
    """The needed columns, with all the rows of an id in one partition; and how to read them."""
    from pyspark.sql import functions as sql

    names, numeric = frame.columns, model.space.numeric
    if id is None and all(same_name(name, names) for name in model.id_columns):
        id = model.id_columns
    key = match_columns(
        id,
        names,
        lambda name: InputError(
            f"The DataFrame has no column {excerpt(name)} for {flag('id')}. Give one that it has."
        ),
    )
    features = [same_name(name, names) for name in numeric]
    # Features that are not all there by name go by position, or get the reader's error.
    by_name = features and None not in features
    used = [name for name in names if name in [*features, *key]] if by_name else names
    # Columns go by position, as Spark reads dots and backticks in a name.
    spark_name = {name: f"c{position}" for position, name in enumerate(names)}
    frame = frame.toDF(*spark_name.values())
    frame = frame.select(*map(spark_name.get, used), sql.monotonically_increasing_id().alias("row"))
    if key:
        frame = frame.repartition(*(sql.trim(sql.col(spark_name[n]).cast("string")) for n in key))
    return frame, partial(_queries, numeric, used, key)


def _queries(
    numeric: Mapping[str, bool], names: list[str], key: list[str], table: pa.Table
) -> Queries:
    """A row without an id is a query of its own, called by Spark's row id."""
    row, table = whole(table["row"]), table.drop_columns("row").rename_columns(names)
    if not key:
        return replace(read_queries(table, numeric, None, ()), ids=row)
    ids = values.joined([table[name] for name in key])
    ids = pc.coalesce(ids, pc.binary_join_element_wise("row", row.cast(pa.string()), " "))
    return replace(read_queries(table, numeric, None, ()), ids=ids).one_for_each_id()
