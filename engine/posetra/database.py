"""The DuckDB connection, and the one place that runs the named queries of ``sql/``.

Set the logger ``posetra.sql`` to DEBUG to trace them. DuckDB is imported late, which saves a job
that runs no query a tenth of a second.
"""

import functools
import logging
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import resources as package_files
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from posetra import scratch
from posetra.errors import LimitError
from posetra.remedies import flag
from posetra.runtime import resources

if TYPE_CHECKING:
    import duckdb

Connection: TypeAlias = "duckdb.DuckDBPyConnection"

_log = logging.getLogger("posetra.sql")
_in_use: set[Connection] = set()


def quote(identifier: str) -> str:
    """A name as an SQL identifier, whatever it holds."""
    return '"' + identifier.replace('"', '""') + '"'


def _open(threads: int, memory: int | None) -> Connection:
    import duckdb

    config: dict[str, Any] = {
        "threads": threads,
        "autoinstall_known_extensions": False,
        "temp_directory": scratch.spill_path(),
    }
    if memory:
        config["memory_limit"] = f"{max(memory // 2, 10**8)}B"
        # By default DuckDB holds back up to 512 MB that it has freed.
        config["allocator_bulk_deallocation_flush_threshold"] = f"{memory // 16}B"
        config["allocator_flush_threshold"] = f"{memory // 16}B"
    return duckdb.connect(config=config)


@functools.lru_cache(maxsize=4)
def _shared(_process: int, threads: int, memory: int | None) -> Connection:
    """Opening a database takes longer than most named queries, so they share one."""
    return _open(threads, memory)


@contextmanager
def connect(tables: Mapping[str, Any] | None = None, *, fresh: bool = True) -> Iterator[Connection]:
    """An in-memory database within the job's resources, in which ``tables`` are private views."""
    import duckdb

    now = resources()
    limits = now.threads, now.memory_limit and now.working_bytes
    connection = _open(*limits) if fresh else _shared(os.getpid(), *limits).cursor()
    _in_use.add(connection)
    try:
        connection.execute(
            "SET python_enable_replacements = false; SET enable_progress_bar = false"
        )
        for name, table in (tables or {}).items():
            connection.register(name, table)
        yield connection
    except duckdb.OutOfMemoryException as error:
        raise LimitError(f"The query ran out of memory. Raise {flag('memory_limit')}.") from error
    finally:
        _in_use.discard(connection)
        connection.close()


def interrupt() -> None:
    """Stop the queries that are running. Any thread may call this."""
    for connection in list(_in_use):
        import duckdb

        with suppress(duckdb.Error):
            connection.interrupt()


def warm_up() -> None:
    """Open the database of the named queries on another thread, ahead of the first."""
    now = resources()
    limits = now.threads, now.memory_limit and now.working_bytes
    threading.Thread(target=_shared, args=(os.getpid(), *limits)).start()


def query_text(name: str) -> str:
    """The text of ``sql/NAME.sql``."""
    return package_files.files("posetra._sql").joinpath(f"{name}.sql").read_text("utf-8")


def named(connection: Connection, name: str, **values: object) -> "duckdb.DuckDBPyRelation":
    """The query in ``sql/NAME.sql``, with its ``$values`` bound."""
    text = query_text(name)
    _log.debug("%s %r\n%s", name, values, text)
    return connection.sql(text, params=values or None)


def run(name: str, tables: Mapping[str, Any], **values: object) -> pa.Table:
    """The result of a named query on these tables."""
    with connect(tables, fresh=False) as connection:
        return named(connection, name, **values).to_arrow_table()
