"""Transactions from a Spark DataFrame, and the session behind ``--spark``.

Spark groups order lines by their id. After that every layout has a basket in each row, and the
usual readers run on the executors: once to count the vocabulary, and once to number the items.
"""

import atexit
import functools
import json
import os
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from posetra.errors import InputError, PosetraError, excerpt, missing_extra
from posetra.readers.scan.sheet import SAMPLE_ROWS, Columns, Sheet, table_sheet
from posetra.readers.scan.sources import paths_of
from posetra.readers.transactions.basket_tables import Batch, Roles
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.grouping import varies_within_order
from posetra.readers.transactions.roles import assign_roles, layout_words
from posetra.tables.baskets import Baskets, itemset_schema
from posetra.tables.origin import Origin
from posetra.tables.spark import SparkTransactions, gather, map_partitions
from posetra.tables.transactions import Transactions

_NAME = "the Spark DataFrame"


def read_spark(
    frame: Any,
    layout: str | None,
    columns: dict[str, Columns],
    separator: str | None,
    sequences: bool,
) -> SparkTransactions:
    """Only a sample, the vocabulary and its counts reach the driver."""
    sheet = table_sheet(_NAME, frame.limit(SAMPLE_ROWS).toArrow())
    layout, roles = assign_roles(sheet, layout, columns, separator)
    words, collector = layout_words(layout, roles), Collector(sequences)
    # Columns go by position, as Spark reads dots and backticks in a name.
    frame = frame.toDF(*(f"c{position}" for position in range(len(sheet.columns))))
    names = roles.columns(with_id=False)
    if layout == "lines":
        if sequences:
            raise InputError("Spark keeps no row order. Give sequences as a list column.")
        frame, layout = _orders(frame, sheet, roles, collector), "baskets"
    else:
        frame = frame.select(*(f"c{sheet.columns.index(name)}" for name in names))
    sample = sheet.sample

    def read(batches: Iterator[pa.RecordBatch], local: Collector) -> Iterator[Baskets]:
        view = table_sheet(_NAME, sample)
        for batch in batches:
            yield Batch(pa.table(batch).rename_columns(names), 0, view, roles, local).baskets(
                layout
            )

    def census(batches: Iterator[pa.RecordBatch]) -> bytes:
        local = Collector(sequences)
        try:
            for baskets in read(batches, local):
                local.count(baskets)
        except PosetraError as error:
            return json.dumps({"error": error.message}).encode()
        return json.dumps(local.census()).encode()

    for found in map(json.loads, gather(frame, census)):
        if "error" in found:
            raise InputError(f"{found['error']} (Spark's rows are numbered within a batch.)")
        collector.absorb(found)
    data = collector.finish(Origin(_NAME), words, roles.attributes, in_row_order=False)
    vocabulary = data.items["name"].combine_chunks()

    def numbered(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        local = Collector(sequences)
        local.register(vocabulary)
        return (baskets.to_arrow() for baskets in read(batches, local))

    target = next(iter(sheet.find_one(columns["target"], "--target")), None)
    itemsets = map_partitions(frame, numbered, itemset_schema(len(roles.attributes)))
    return SparkTransactions.of(data, itemsets, target=target)


def _orders(frame: Any, sheet: Sheet, roles: Roles, collector: Collector) -> Any:
    """One row for each order: its items as a list, then its weight and its attributes."""
    from pyspark import StorageLevel
    from pyspark.sql import functions as sql

    def cleaned(name: str) -> Any:
        position = sheet.columns.index(name)
        column, kind = sql.col(f"c{position}"), frame.dtypes[position][1]
        if kind == "string":
            return sql.nullif(sql.regexp_replace(column, r"(?U)^\s+|\s+$", ""), sql.lit(""))
        return sql.when(~sql.isnan(column), column) if kind in ("float", "double") else column

    keys = [cleaned(name).alias(f"key{position}") for position, name in enumerate(roles.id)]
    others = roles.columns(with_id=False)[1:]
    item = sql.collect_list(f"c{sheet.columns.index(roles.items[0])}").alias("items")
    ends = [
        end(cleaned(name)).alias(f"{end.__name__}{position}")
        for position, name in enumerate(others)
        for end in (sql.min, sql.max)
    ]
    has_id = functools.reduce(lambda a, b: a | b, (cleaned(n).isNotNull() for n in roles.id))
    collector.note("no id", frame.where(~has_id).count())
    orders = frame.where(has_id).groupBy(*keys).agg(item, *ends)
    # Every pass starts a Python task for each partition, so Spark's usual 200 would mostly idle.
    orders = orders.coalesce(2 * frame.sparkSession.sparkContext.defaultParallelism)
    orders = orders.persist(StorageLevel.DISK_ONLY)
    for position, name in enumerate(others):
        low, high = f"min{position}", f"max{position}"
        if clash := orders.where(sql.col(low) != sql.col(high)).select("key0", low, high).first():
            raise varies_within_order(name, *clash)
    return orders.select("items", *(f"min{position}" for position in range(len(others))))


def session(master: str) -> Any:
    """A Spark session on this cluster, whose executors must have Posetra installed."""
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        raise missing_extra("--spark", "spark") from None
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # None is used.
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_HOME", os.path.dirname(sys.modules["pyspark"].__file__ or ""))
    builder = SparkSession.builder.master(master).appName("posetra")
    try:
        spark = builder.config("spark.ui.showConsoleProgress", "false").getOrCreate()
    except Exception as error:  # Py4J's errors share no useful base.
        raise InputError(
            f"Spark did not start at {excerpt(master)}. "
            "Check the URL, and that Java 17 is installed."
        ) from error
    spark.sparkContext.setLogLevel("ERROR")
    atexit.register(spark.stop)
    return spark


def parquet_paths(name: str) -> list[str]:
    """What Spark can read by itself: a URL, a folder or Parquet files. Otherwise nothing."""
    if "://" in name:
        return [name]
    paths = [] if name == "-" or name.startswith("example:") else paths_of(name)
    if not all(path.suffix == ".parquet" for path in paths):
        return []
    return [os.path.abspath(name)] if os.path.isdir(name) else [str(p.absolute()) for p in paths]


def read_parquet(master: str, paths: list[str]) -> Any:
    """The files as a DataFrame."""
    spark = session(master)
    try:
        return spark.read.parquet(*paths)
    except Exception as error:
        reason = excerpt(str(error).strip().split("\n")[0], 200)
        raise InputError(f"Spark cannot read {paths[0]} as Parquet: {reason}. Check it.") from error


def renamed(origin: Origin, name: str, paths: list[str]) -> Origin:
    """The origin of a DataFrame that came from files."""
    description = origin.description.replace(_NAME, f"{name} with Spark", 1)
    inputs = [str(file) for path in paths if "://" not in path for file in paths_of(path)]
    return replace(origin, name=name, description=description, inputs=tuple(inputs))


def distribute(master: str, data: Transactions) -> SparkTransactions:
    """Send a log that was read here to the executors."""
    spark = session(master)
    table = pa.Table.from_batches([baskets.to_arrow() for baskets in data.batches()])
    frame = spark.createDataFrame(table).repartition(max(spark.sparkContext.defaultParallelism, 2))
    return SparkTransactions.of(data, frame)
