"""A SQLite file."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import pyarrow as pa

from posetra import database
from posetra.errors import InputError
from posetra.passwords import error_about
from posetra.readers.databases.base import Database, Listed
from posetra.readers.scan import values
from posetra.readers.scan.containers import column_of
from posetra.readers.scan.text import File, damaged
from posetra.user_sql import only_select

_CELLS_AT_ONCE = 100_000
"""Each cell is a Python object on its way, and so takes ten times the memory that Arrow needs."""


class SqliteFile(Database):
    """Every cell is read as text, as in a CSV, since one column may hold values of any types."""

    def __init__(self, file: File) -> None:
        super().__init__(file.name, (file.name,))
        self._file = file

    def batches(self, query: str, size: int) -> Iterator[pa.RecordBatch]:
        import sqlite3

        try:
            with closing(_connect(self._file)) as connection:
                cursor = connection.execute(query)
                if cursor.description is None:
                    raise only_select()
                names = [column[0] for column in cursor.description]
                while rows := cursor.fetchmany(min(size, _CELLS_AT_ONCE // len(names))):
                    columns = [values.texts(column_of(cells)) for cells in zip(*rows, strict=True)]
                    yield pa.record_batch(columns, names)
        except sqlite3.Error as error:
            if type(error) is sqlite3.DatabaseError and "auth" not in str(error):
                raise damaged(self.name, error) from error
            raise InputError(
                f"The SQL failed in {self.name}: {error_about(query, error).rstrip('.')}. "
                "Give one SELECT in SQLite's dialect, which only reads."
            ) from None

    def tables(self) -> list[Listed]:
        rows = self.rows(database.query_text("databases/sqlite_tables"))
        found = [Listed(None, table, kind == "view") for table, kind in rows]
        return sorted(found, key=self._length, reverse=True) if len(found) > 1 else found

    def scan(self, table: Listed, columns: str) -> str:
        # An index that has all the columns would otherwise give the rows in its own order.
        return f"{super().scan(table, columns)} NOT INDEXED"

    def _length(self, table: Listed) -> int:
        return -1 if table.is_view else int(self.rows(f"SELECT count(*) FROM {table.sql}")[0][0])


def is_sqlite(file: File) -> bool:
    """Whether SQLite can read the file."""
    import sqlite3

    try:
        with closing(_connect(file)) as connection:
            return bool(connection.execute("PRAGMA schema_version").fetchall())
    except sqlite3.Error:
        return False


def _connect(file: File) -> Any:
    import sqlite3

    def this_file_only(action: int, *_: object) -> int:
        """A read-only connection would still create other files, by ATTACH or VACUUM INTO."""
        return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK

    uri = f"{file.path.absolute().as_uri()}?mode=ro"
    connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
    connection.set_authorizer(this_file_only)
    return connection
