"""``export``: stored names as one file that other tools open."""

import os
from collections.abc import Iterable

import pyarrow as pa

from posetra.api.store import Store
from posetra.runtime import using


def export(
    *names: str | Iterable[str],
    out: str | os.PathLike[str],
    store: Store | str | os.PathLike[str],
    threads: int | None = None,
    memory_limit: int | str | None = None,
) -> pa.Table:
    """Write every table of some stored names to one file, which is replaced whole.

    Args:
        names: Names in the store, one by one or as a list.
        out: A ``.duckdb`` file, in which each name is a schema, or an ``.xlsx`` workbook, with a
            sheet for each table.
        store: The store, or its folder.

    Returns:
        The ``name``, ``table`` and ``rows`` of each table that was written.
    """
    wanted = [name for given in names for name in ([given] if isinstance(given, str) else given)]
    with using(threads, memory_limit):
        return (store if isinstance(store, Store) else Store(store)).export(wanted, out)
