"""From an address to a database, and from a database to the table that is read."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from posetra.database import quote
from posetra.errors import InputError, counted, excerpt, listing
from posetra.readers.databases.base import Database, Listed
from posetra.readers.databases.duckdb_file import DuckDbFile
from posetra.readers.databases.postgres import Postgres
from posetra.readers.databases.sqlite_file import SqliteFile, is_sqlite
from posetra.readers.detect.column_names import is_named
from posetra.readers.scan.paths import printable
from posetra.readers.scan.streams import streamed_table
from posetra.readers.scan.table_stream import (
    SAMPLE_ROWS,
    TableStream,
    in_batches,
    rows_per_batch,
)
from posetra.readers.scan.text import File
from posetra.remedies import Remedy, flag
from posetra.tables.columns import free_names

_POSTGRES = re.compile(r"(?i)postgres(ql)?(\+\w+)?://")
"""SQLAlchemy's URIs also name a driver, as in ``postgresql+psycopg://``."""
_MOST_OFFERS = 20


def database_at(address: str) -> Database | None:
    """The database that a URI or a path stands for. None for anything else."""
    if scheme := _POSTGRES.match(address):
        return Postgres("postgresql://" + address[scheme.end() :])
    path = Path(os.path.expanduser(address))
    return database_in(File(printable(str(path)), path)) if os.path.isfile(path) else None


def database_in(file: File) -> Database | None:
    """The database in a file. None for any other file.

    Closing a file drops every lock that this process holds on it, as the user's own connection
    may. So a file that is named like a database is opened only by the database's library.
    """
    if file.path.suffix in (".duckdb", ".ddb"):
        return DuckDbFile(file)
    if file.path.suffix in (".sqlite", ".sqlite3", ".db", ".db3") and is_sqlite(file):
        return SqliteFile(file)
    with file.open() as raw:
        start = raw.read(16)
    if start == b"SQLite format 3\0":
        return SqliteFile(file)
    return DuckDbFile(file) if start[8:12] == b"DUCK" and b"\0" in start else None


def require_database(address: str) -> Database:
    """The database that the option ``database`` names."""
    if found := database_at(address):
        return found
    # An address that lacks its scheme may still start with a user and a password.
    shown = re.sub(r"^(\w+):(?![/\\]).*@", r"\1@", address)
    raise InputError(
        f"{flag('database')} is {excerpt(shown, 200)}, and no database can be "
        "read there. Give a DuckDB or SQLite file, or a URI that starts with postgresql://."
    )


def query_table(database: Database, query: str) -> TableStream:
    """The rows of a SELECT. Of two columns with one name, as in a join, the first keeps it."""

    def run() -> Iterator[pa.RecordBatch]:
        for batch in database.batches(query, rows_per_batch(8)):
            yield batch.rename_columns(free_names(batch.schema.names))

    return streamed_table(f"the query in {database.name}", run)


def whole_table(database: Database, wanted: str | None, *, offer: bool) -> TableStream:
    """The table of that name, or else the only one. Only the columns in use are fetched.

    ``offer`` says that the database is the main source, for which a query can stand in.
    """
    table = _choose(database, wanted, offer)
    first_rows = f"{database.scan(table, '*')} LIMIT {SAMPLE_ROWS}"
    head = list(database.batches(first_rows, SAMPLE_ROWS))
    sampled = streamed_table(f"{table.name} in {database.name}", lambda: iter(head))
    stored_as = dict(zip(sampled.columns, head[0].schema.names, strict=True))

    def read(columns: list[str]) -> Iterator[pa.Table]:
        query = database.scan(table, ", ".join(quote(stored_as[name]) for name in columns))
        batches = database.batches(query, rows_per_batch(len(columns)))
        return in_batches((pa.table(batch).rename_columns(columns) for batch in batches), columns)

    return TableStream(sampled.name, sampled.sample, read)


def _choose(database: Database, wanted: str | None, offer: bool) -> Listed:
    tables = database.tables()
    if not tables:
        raise InputError(f"{database.name} has no tables. Give a database with data in it.")
    if wanted is None:
        found = [table for table in tables if not table.is_view] or tables
        fault = f"has {counted(len(tables), 'table')}:"
    else:
        found = [table for table in tables if table.name == wanted]
        found = found or [table for table in tables if table.name.casefold() == wanted.casefold()]
        fault = f"has no table {excerpt(wanted)}. It has"
    if len(found) == 1:
        return found[0]
    text = f"{database.name} {fault} {listing((table.name for table in tables), _MOST_OFFERS)}."
    if not offer:
        raise InputError(f"{text} Save the one that you mean as a file of its own.")
    offers = sorted(tables[:_MOST_OFFERS], key=lambda table: not _has_orders(database, table))
    queries = [f"SELECT * FROM {table.sql}" for table in offers]
    raise InputError(
        f"{text} Say what to read with {flag('sql')}.",
        *(Remedy(data=None, database=database.name, sql=query) for query in queries),
    )


def _has_orders(database: Database, table: Listed) -> bool:
    """Whether a table has a column that is named like an order's id. Views may be slow to ask."""
    first_row = () if table.is_view else database.batches(f"{database.scan(table, '*')} LIMIT 1", 1)
    return any(is_named(name, "order") for row in list(first_row) for name in row.schema.names)
