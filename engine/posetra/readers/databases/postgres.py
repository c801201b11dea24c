"""A PostgreSQL server, through ADBC. Its libpq reads the PG* variables and ``~/.pgpass``."""

import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from posetra import database
from posetra.errors import InputError, missing_extra
from posetra.passwords import error_about, has_unclear_host, with_escaped_password, without_password
from posetra.readers.databases.base import Database, Listed
from posetra.runtime import resources

_BATCH_BYTES = "adbc.postgresql.batch_size_hint_bytes"
_FINAL_SEMICOLON = re.compile(r";\s*(--[^\n']*\s*)*\Z")
_DRIVER_WORDS = re.compile(r"(?s)^[A-Z_]+: |\[libpq\] |\s*Query was: .*|\. SQLSTATE: \w+")


class Postgres(Database):
    """Each query runs in a read-only transaction."""

    def __init__(self, uri: str) -> None:
        super().__init__(without_password(uri), ())
        if has_unclear_host(uri):
            raise InputError(
                f"It is not clear where the password ends in the URI of {self.name}. Check the "
                "names of its parameters, write a password's ? as %3F, or set PGPASSWORD instead."
            )
        self._uri = with_escaped_password(uri)

    def batches(self, query: str, size: int) -> Iterator[pa.RecordBatch]:
        try:
            from adbc_driver_postgresql import dbapi  # type: ignore[import-untyped]
        except ImportError:
            raise missing_extra("Reading from PostgreSQL", "postgres") from None

        # The driver's own errors are not chained, since one about the URI may quote all of it.
        try:
            connection = dbapi.connect(self._uri)
        except dbapi.Error as error:
            raise InputError(
                f"No connection to {self.name} was made. {self._reason(error)}\n"
                "Check the URI, and the variables such as PGHOST, PGUSER and PGPASSWORD."
            ) from None
        try:
            with connection, connection.cursor() as cursor:
                yield from _read(cursor, _FINAL_SEMICOLON.sub("", query))
        except (dbapi.Error, pa.ArrowInvalid, OSError) as error:
            raise InputError(
                f"The SQL failed in {self.name}. {error_about(query, self._reason(error))}\n"
                "Give one SELECT in PostgreSQL's dialect, which only reads."
            ) from None

    def tables(self) -> list[Listed]:
        rows = self.rows(database.query_text("databases/postgres_tables"))
        return [Listed(schema, table, kind == "view") for schema, table, kind in rows]

    def _reason(self, error: Exception) -> str:
        return _DRIVER_WORDS.sub("", str(error)).replace(self._uri, self.name).strip()


def _read(cursor: Any, query: str) -> Iterator[pa.RecordBatch]:
    cursor.execute("SET TRANSACTION READ ONLY")
    # A scan of a large table would otherwise start wherever another one has got to.
    cursor.execute("SET LOCAL synchronize_seqscans = off")
    schema = cursor.adbc_execute_schema(query)
    aliases = [f"c{position}" for position in range(len(schema))]
    columns = [alias + _cast(field) for alias, field in zip(aliases, schema, strict=True)]
    cursor.adbc_statement.set_options(**{_BATCH_BYTES: str(8 * resources().batch_values)})
    cursor.execute(f"SELECT {', '.join(columns)} FROM ({query}\n) AS q({', '.join(aliases)})")
    for batch in cursor.fetch_record_batch():
        yield batch.rename_columns(schema.names)


def _cast(field: pa.Field) -> str:
    """The cast for a type that the driver would give in the server's own form.

    Money would come in cents, and a UUID or an address as bytes.
    """
    if (field.metadata or {}).get(b"POSTGRESQL:type") == b"money":
        return "::numeric::text"
    return "::text" if isinstance(field.type, pa.BaseExtensionType) else ""
