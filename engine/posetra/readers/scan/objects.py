"""Opening what is already in memory: frames, streams, relations, matrices and lists."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.errors import InputError
from posetra.readers.scan.containers import column_of, records_table
from posetra.readers.scan.raw_rows import RawRows, memory_rows
from posetra.readers.scan.streams import streamed_table
from posetra.readers.scan.table_stream import TableStream, memory_table, rows_per_batch
from posetra.tables.columns import free_names


def open_object(source: Any) -> RawRows | TableStream:
    """The content of a Python object."""
    module = type(source).__module__.split(".")[0]
    if module == "pandas" and hasattr(source, "columns"):
        return _frame_table(source)
    if module == "polars" and hasattr(source, "collect"):
        source = source.collect()
    if isinstance(source, pa.Table | pa.RecordBatch):
        return memory_table("the table", pa.table(source))
    if isinstance(source, pa.Array | pa.ChunkedArray) or type(source).__name__ == "Series":
        cells = column_of(source) if module == "pandas" else pa.chunked_array(source)
        return memory_table("the column", pa.table({"items": cells}))
    if hasattr(source, "to_arrow_reader"):
        return streamed_table(
            "the relation", lambda: iter(source.to_arrow_reader(rows_per_batch(8)))
        )
    if hasattr(source, "__arrow_c_stream__"):
        return streamed_table("the table", lambda: iter(pa.RecordBatchReader.from_stream(source)))
    if hasattr(source, "tocsr"):
        return _sparse_table(source.tocsr())
    if isinstance(source, np.ndarray) and source.ndim == 2:
        columns = [column_of(column) for column in source.T]
        return memory_table("the array", pa.table(columns, [""] * len(columns)), named=False)
    if isinstance(source, Mapping):
        if any(isinstance(c, str) or not isinstance(c, Iterable) for c in source.values()):
            raise InputError("The dictionary holds single values. Give a list for each column.")
        columns = [column_of(column) for column in source.values()]
        if len({len(column) for column in columns}) != 1:
            raise InputError("The dictionary's columns differ in length. Give a list for each.")
        return memory_table("the table", pa.table(columns, list(map(str, source))))
    if isinstance(source, Iterable) and not isinstance(source, bytes):
        return _open_rows(list(source))
    raise InputError(
        f"Posetra cannot read a {type(source).__name__}. Give a path, an Arrow table or stream, a "
        "pandas or Polars frame, a DuckDB relation, a matrix or a list of baskets."
    )


def _frame_table(frame: Any) -> TableStream:
    """A pandas frame. Its index is left out, unless it has the columns' names, as a matrix does."""
    columns = [column_of(frame.iloc[:, i]) for i in range(frame.shape[1])]
    table = pa.table(columns, list(map(str, frame.columns)))
    is_square = len(frame) == len(columns) > 1 and set(frame.index) == set(frame.columns)
    if not is_square or not all(isinstance(name, str) for name in frame.index):
        return memory_table("the frame", table)
    (corner,) = free_names([str(frame.index.name or "index").strip()], table.column_names)
    table = table.append_column(corner, column_of(list(frame.index)))
    return memory_table("the frame", table, unnamed=(corner,))


def _open_rows(rows: list[Any]) -> RawRows | TableStream:
    if not rows:
        raise InputError("The list is empty. Give a source with data in it.")
    if all(isinstance(row, Mapping) for row in rows):
        return records_table("the list", rows)
    if all(isinstance(row, Iterable) and not isinstance(row, str | bytes) for row in rows):
        return memory_rows("the list", rows, is_baskets=True)
    return memory_table("the list", pa.table({"1": column_of(rows)}), named=False)


def _sparse_table(matrix: Any) -> TableStream:
    """A sparse one-hot matrix as a list column, so that it is never made dense."""
    matrix = matrix.copy()
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if not (matrix.data > 0).all():
        raise InputError("The matrix has a negative or missing entry. Give quantities or 0 and 1.")
    items = pa.LargeListArray.from_arrays(matrix.indptr.astype(np.int64), matrix.indices + 1)
    return memory_table("the matrix", pa.table({"items": items}))
