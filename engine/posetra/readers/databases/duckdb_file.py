"""A DuckDB file."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

from posetra import database
from posetra.errors import InputError
from posetra.readers.databases.base import Database, Listed
from posetra.readers.scan.text import File
from posetra.user_sql import Query


class DuckDbFile(Database):
    """The file is attached to a database in memory, which keeps to the job's memory limit."""

    def __init__(self, file: File) -> None:
        super().__init__(file.name, (file.name,))
        self._file = file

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

        path = str(self._file.path.absolute()).replace("'", "''")
        # It keeps its usual name where that is free, since its views may mention it.
        alias = "AS memory_db" if self._file.path.name.lower().startswith("memory.") else ""
        with database.connect() as connection:
            try:
                connection.execute(f"ATTACH '{path}' {alias} (TYPE duckdb, READ_ONLY)")
            except duckdb.Error as error:
                reason = str(error).split("\n")[0].rstrip(".")
                raise InputError(
                    f"{self.name} cannot be opened. {reason}. If a connection has it open for "
                    "writing, close that, or read a copy."
                ) from error
            [(attached,)] = database.named(connection, "databases/duckdb_attached").fetchall()
            connection.execute(f"USE {database.quote(attached)}.main")
            yield connection
