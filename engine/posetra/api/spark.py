"""Predictions over a Spark DataFrame. The model is sent to the executors once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from posetra.ranking import prediction
from posetra.ranking.model import Model
from posetra.readers.rankings.features import read_queries
from posetra.readers.scan.sheet import Columns
from posetra.tables.columns import free_names, whole
from posetra.tables.queries import Queries
from posetra.tables.spark import map_partitions


def spark_tables(
    model: Model, frame: Any, id: Columns, beta: float | None, complete: bool
) -> dict[str, Any]:
    """The four tables of a prediction, as lazy DataFrames."""

    def table(name: str, model: Model, queries: Queries) -> pa.Table:
        return prediction.predict(model, queries, beta, complete)[name]

    steps = [partial(table, name) for name in prediction.TABLES]
    return dict(zip(prediction.TABLES, _apply(model, frame, id, steps), strict=True))


def spark_ranks(model: Model, frame: Any, id: Columns) -> Any:
    """Complete rankings: ``query``, and a column of positions for each label."""

    def table(model: Model, queries: Queries) -> pa.Table:
        columns = [queries.names, *prediction.complete_ranks(model, queries).T]
        return pa.table(columns, free_names(["query", *model.labels]))

    return _apply(model, frame, id, [table])[0]


def _apply(
    model: Model, frame: Any, id: Columns, steps: Sequence[Callable[[Model, Queries], pa.Table]]
) -> list[Any]:
    from pyspark.sql.functions import monotonically_increasing_id

    (row,) = free_names(["row"], frame.columns)
    frame = frame.withColumn(row, monotonically_increasing_id())
    numeric, trained_id = model.space.numeric, model.id_columns

    def queries_of(table: pa.Table) -> Queries:
        queries = read_queries(table.drop_columns(row), numeric, id, trained_id)
        return replace(queries, ids=whole(table[row])) if queries.ids is None else queries

    # One row, tried here, gives each schema, and any error about the columns before Spark starts.
    trial, shared = (
        queries_of(frame.limit(1).toArrow()),
        frame.sparkSession.sparkContext.broadcast(model),
    )

    def task(step: Any, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in filter(len, batches):
            yield from step(shared.value, queries_of(pa.table(batch))).to_batches()

    return [map_partitions(frame, partial(task, step), step(model, trial).schema) for step in steps]
