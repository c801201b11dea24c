"""A DuckDB file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from posetra import database
from posetra.errors import InputError
from posetra.readers.databases.base import Database, Listed
from posetra.user_sql import Query


class DuckDbFile(Database):
    """The file is attached to a database in memory, which keeps to the job's memory limit."""

    def __init__(self, name: str, path: Path) -> None:
        super().__init__(name, (name,))
        self._path = path

    def batches(self, query: str, size: int) -> Iterator[pa.RecordBatch]:
        running = Query(query, self._connect)
        yield from running.batches(size)
        self.inputs = tuple(dict.fromkeys((*self.inputs, *running.inputs)))

    def tables(self) -> list[Listed]:
        rows = self.rows(database.query_text("databases/duckdb_tables"))
        return [Listed(schema, table, kind == "view") for schema, table, kind in rows]

    @contextmanager
    def _connect(self) -> Iterator[database.Connection]:
        import duckdb

        path = str(self._path.absolute()).replace("'", "''")
        with database.connect() as connection:
            try:
                # It keeps its usual name, since its views may mention that.
                connection.execute(f"ATTACH '{path}' (TYPE duckdb, READ_ONLY)")
            except duckdb.Error as error:
                reason = str(error).split("\n")[0].rstrip(".")
                raise InputError(
                    f"{self.name} cannot be opened. {reason}. If a program has it open for "
                    "writing, close it there, or read a copy."
                ) from error
            [(attached,)] = database.named(connection, "databases/duckdb_attached").fetchall()
            connection.execute(f"USE {database.quote(attached)}.main")
            yield connection
