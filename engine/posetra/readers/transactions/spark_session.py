"""What ``--spark`` does: start a session, and give it the user's files."""

import atexit
import os
import sys
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from posetra.errors import InputError, excerpt, missing_extra
from posetra.readers.databases.opening import database_at
from posetra.readers.scan.paths import paths_of
from posetra.readers.transactions.spark import FRAME_NAME
from posetra.tables.origin import Origin
from posetra.tables.spark import SparkTransactions, parallelism
from posetra.tables.transactions import Transactions

_INFER_PARTITION_TYPES = "spark.sql.sources.partitionColumnTypeInference.enabled"


def session(master: str) -> Any:
    """A Spark session on this cluster or Connect server, which must have Posetra installed."""
    try:
        from pyspark.sql import SparkSession
    except ImportError:
        raise missing_extra("Counting on Spark", "spark") from None
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # None is used.
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_HOME", os.path.dirname(sys.modules["pyspark"].__file__ or ""))
    is_remote, builder = master.startswith("sc://"), SparkSession.builder.appName("posetra")
    builder = builder.remote(master) if is_remote else builder.master(master)
    try:
        spark = builder.config("spark.ui.showConsoleProgress", "false").getOrCreate()
    except Exception as error:  # Py4J's errors share no useful base.
        raise InputError(
            f"Spark did not start at {excerpt(master)}. "
            "Check the URL, and that Java 17 is installed."
        ) from error
    if not is_remote:
        spark.sparkContext.setLogLevel("ERROR")
    atexit.register(spark.stop)
    return spark


def parquet_paths(name: str) -> list[str]:
    """What Spark can read by itself: a URL, or the live Parquet files. Otherwise nothing."""
    if "://" in name:
        return [] if database_at(name) else [name]
    paths = {} if name == "-" or name.startswith("example:") else paths_of(name)
    if not all(path.suffix == ".parquet" for path in paths):
        return []
    # Spark takes partitions from the paths, which in a Delta table need not have them.
    if any(f"{column}=" not in str(path) for path in paths for column in paths[path]):
        return []
    return [str(path.absolute()) for path in paths]


def read_parquet(master: str, paths: list[str]) -> Any:
    """The files as a DataFrame. Folders such as ``shop=07`` above them give columns of text."""
    spark = session(master)
    spark.conf.set(_INFER_PARTITION_TYPES, "false")
    try:
        return spark.read.options(**_above_partitions(paths)).parquet(*paths)
    except Exception as error:
        reason = excerpt(str(error).strip().split("\n")[0], 200)
        raise InputError(f"Spark cannot read {paths[0]} as Parquet: {reason}. Check it.") from error


def _above_partitions(paths: list[str]) -> dict[str, str]:
    """Given files and not their folder, Spark must be told where the partitions start."""
    if "://" in paths[0]:
        return {}
    base = Path(os.path.commonpath([os.path.dirname(path) for path in paths]))
    while "=" in base.name:
        base = base.parent
    return {"basePath": str(base)}


def renamed(origin: Origin, name: str, paths: list[str]) -> Origin:
    """The origin of a DataFrame that came from files."""
    description = origin.description.replace(FRAME_NAME, f"{name} with Spark", 1)
    inputs = [path for path in paths if "://" not in path]
    return replace(origin, name=name, description=description, inputs=tuple(inputs))


def distribute(master: str, data: Transactions) -> SparkTransactions:
    """Send a log that was read here to the executors."""
    spark = session(master)
    table = pa.Table.from_batches([baskets.to_arrow() for baskets in data.batches()])
    frame = spark.createDataFrame(table).repartition(max(parallelism(spark), 2))
    return SparkTransactions.of(data, frame)
