"""Stored tables as DuckDB's views."""

import glob
from collections.abc import Iterable
from pathlib import Path

from posetra import database
from posetra.database import quote
from posetra.store.entry import Entry


def table_names(entry: Entry) -> list[str]:
    """An entry's tables in SQL. A log with lines has its itemsets as a view of them."""
    stored = list(entry.record["tables"])
    if entry.record["kind"] == "transactions" and "itemsets" not in stored:
        stored.insert(1, "itemsets")
    return stored


def attach(connection: database.Connection, entry: Entry) -> None:
    """Make the entry's name a schema."""
    schema = quote(entry.name)
    connection.execute(f"CREATE SCHEMA {schema}")
    for table in entry.record["tables"]:
        attach_files(connection, f"{schema}.{quote(table)}", entry.paths(table))
    if len(table_names(entry)) > len(entry.record["tables"]):
        _attach_itemsets(connection, entry)


def _attach_itemsets(connection: database.Connection, entry: Entry) -> None:
    """The distinct baskets of a log of order lines.

    DuckDB cannot gather lines into lists within a memory limit. The files hold each order's lines
    together, so the baskets are streamed to it instead.
    """
    from posetra.store.transactions import BasketStream, itemset_columns

    baskets = f"baskets of {entry.name}"  # No stored name has a space.
    connection.register(baskets, BasketStream(entry))
    columns = ", ".join(map(quote, itemset_columns(entry.record["details"]["attributes"])))
    distinct = database.query_text("orders/distinct_itemsets")
    connection.execute(
        f"CREATE VIEW {quote(entry.name)}.itemsets ({columns}) AS "
        f"WITH itemsets AS (FROM {quote(baskets)}) {distinct}"
    )


def attach_files(connection: database.Connection, view: str, paths: Iterable[Path]) -> None:
    """Make Parquet files one view, whose name is given quoted. A view cannot have bound values."""
    import duckdb

    literals = ", ".join(str(duckdb.ConstantExpression(glob.escape(str(path)))) for path in paths)
    connection.execute(
        f"CREATE VIEW {view} AS FROM read_parquet([{literals}], hive_partitioning = false)"
    )
