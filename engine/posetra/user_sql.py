"""A user's own SELECT: it may only read, and it tells which files it read."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

import pyarrow as pa

from posetra import database
from posetra.errors import InputError
from posetra.passwords import error_about
from posetra.remedies import flag

if TYPE_CHECKING:
    import duckdb

_EXPLAIN = re.compile(r"(?i)\s*explain\s+(analy[sz]e\s+)?(\((analy[sz]e|format)[\w\s,]*\)\s*)?")
# DuckDB calls a PIVOT several statements.
_READING = ("SELECT", "EXPLAIN", "MULTI")
_WORD = re.compile(rb'(?s)"?\w+|.')
_STILL_WRITES = re.compile(rb"(?i)\b(as|materialized) \( copy\b|json_execute_serialized_sql")
"""A PIVOT lifts its WITH to the top level, and that function runs a statement as it is."""


def only_select() -> InputError:
    """The error for a statement that would write."""
    return InputError(f"Give one SELECT query. To write its rows to a file, add {flag('out')}.")


def lists_tables(query: str) -> bool:
    """Whether a query may ask which tables there are, and so needs those that it does not name."""
    return any(word in query.lower() for word in ("show ", "information_schema", "duckdb_"))


class Query:
    """The rows of a SELECT. ``connect`` gives the database, such as one with a store's views."""

    def __init__(
        self,
        text: str,
        connect: Callable[[], AbstractContextManager[database.Connection]] = database.connect,
    ) -> None:
        self.text = text
        self._connect = connect
        self._opened: set[str] = set()

    @property
    def inputs(self) -> tuple[str, ...]:
        """The files that DuckDB has opened for this query so far."""
        return tuple(sorted(filter(os.path.isfile, self._opened)))

    def table(self) -> pa.Table:
        """All the rows."""
        with self._rows() as rows:
            return rows.to_arrow_table()

    def batches(self, size: int) -> Iterator[pa.RecordBatch]:
        """The rows, ``size`` at a time."""
        with self._rows() as rows:
            yield from rows.to_arrow_reader(size)

    @contextmanager
    def _rows(self) -> Iterator["duckdb.DuckDBPyRelation"]:
        with self._connect() as connection, _user_errors(self.text):
            connection.execute("CALL enable_logging('FileSystem')").fetchall()
            # Some table functions change settings, and so could point a log at any file.
            connection.execute("SET lock_configuration = true")
            yield connection.sql(_as_subquery(connection, self.text))
            opened = database.named(connection, "opened_files").fetchall()
            self._opened.update(path for (path,) in opened)


def _as_subquery(connection: database.Connection, text: str) -> str:
    """DuckDB lets a SELECT hold a COPY or an INSERT, but only at its top level."""
    import duckdb

    statements = connection.extract_statements(text)
    if len(statements) != 1 or statements[0].type.name not in _READING:
        raise only_select()
    raw = text.encode()  # The tokens' offsets count bytes.
    starts = [start for start, kind in duckdb.tokenize(text) if kind != duckdb.token_type.comment]
    words = b" ".join(_WORD.findall(raw, start, start + 30)[0] for start in starts)
    if _STILL_WRITES.search(words):
        raise only_select()
    first = next(start for start in starts if raw[start : start + 1] != b";")
    end = next((s for s in starts if s > first and raw[s : s + 1] == b";"), len(raw))
    query = raw[first:end].decode()
    explain = match[0] if (match := _EXPLAIN.match(query)) else ""
    return f"{explain}FROM ({query.removeprefix(explain)}\n)"


@contextmanager
def _user_errors(query: str) -> Iterator[None]:
    """Report a fault in a user's own SQL as bad input.

    DuckDB's own error is not chained, since it may quote a password from the query.
    """
    import duckdb

    try:
        yield
    except duckdb.OutOfMemoryException:
        raise
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except duckdb.ParserException as error:
        raise InputError(
            f"The SQL failed. {error_about(query, error)}\n"
            'Give one SELECT, in which a name such as "order" or "my-shop" has its double quotes.'
        ) from None
    except (duckdb.Error, OSError) as error:
        if "must be at the top level" in str(error):
            raise only_select() from None
        raise InputError(f"The SQL failed. {error_about(query, error)}") from None
