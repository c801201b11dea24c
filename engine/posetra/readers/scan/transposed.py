"""``--transpose``: a table whose columns are its baskets, or its tests."""

from collections import Counter

import pyarrow as pa

from posetra.errors import InputError, excerpt
from posetra.readers.scan import values
from posetra.readers.scan.delimited import rows_of
from posetra.readers.scan.table_stream import TableStream, memory_table
from posetra.remedies import Remedy, flag
from posetra.tables.columns import free_names


def transposed(table: TableStream, names: str, columns: list[str] | None = None) -> TableStream:
    """The table with a row for each of ``columns``, by default all but ``names``.

    The cells of the column ``names`` become the header. The first column keeps that name, and
    holds the old header. The table is held in memory, and its cells become text.
    """
    columns = [name for name in columns or table.others() if name != names]
    if not columns:
        raise InputError(
            f"{table.name} has no column to turn into a row. Leave out {flag('transpose', True)}.",
            Remedy(transpose=None),
        )
    rows = table.collect([names, *columns])
    header = values.texts(rows[names]).to_pylist()
    name, times = Counter(header).most_common(1)[0]
    if times > 1 or None in header:
        found = "an empty cell" if None in header else f"{excerpt(name)} more than once"
        raise InputError(
            f"With {flag('transpose', True)}, column {excerpt(names)} of {table.name} must "
            f"give each row a name of its own, but it has {found}. Correct that, or name another "
            f"column with {flag('id')}."
        )
    turned = [row.values for row in rows_of([values.texts(rows[name]) for name in columns])]
    return memory_table(
        table.name,
        pa.table([pa.array(columns), *turned], [*free_names([names], header), *header]),
        delimiter=table.delimiter,
        notices=table.notices,
    )
