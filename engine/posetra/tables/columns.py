"""Moving columns between Arrow and NumPy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.numerics.arrays import Array, offsets_of


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column in one piece."""
    if isinstance(column, pa.ChunkedArray):
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column


def to_numpy(column: pa.Array | pa.ChunkedArray) -> Array:
    """A column's values. Numbers with nulls become floats with NaN."""
    values: Array = whole(column).to_numpy(zero_copy_only=False)
    return values


def python_values(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    """A column's values. Times go as text, as Python cannot hold all of them."""
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        column = column.cast(pa.string())
    values: list[Any] = column.to_pylist()
    return values


def floats(values: Array) -> pa.Array:
    """A float column in which NaN is null."""
    return pa.array(values, pa.float64(), mask=np.isnan(values))


def lists(offsets: Array, values: pa.Array | Array) -> pa.ListArray:
    """A ragged array as a list column."""
    return pa.ListArray.from_arrays(pa.array(offsets.astype(np.int32)), pa.array(values))


def ragged(column: pa.Array | pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """A list column as offsets and values. A null list is empty."""
    column = whole(column)
    if pa.types.is_list(column.type) and len(column) and not column.null_count:
        offsets = to_numpy(column.offsets).astype(np.int64)
        return offsets - offsets[0], column.flatten()
    lengths = to_numpy(pc.list_value_length(column).fill_null(0))
    return offsets_of(lengths), whole(pc.list_flatten(column))


def free_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, made distinct from each other and from ``taken`` as SQL compares them."""
    used, result = {name.casefold() for name in taken}, []
    for name in names:
        free, copy = name, 1
        while free.casefold() in used:
            copy += 1
            free = f"{name}_{copy}"
        used.add(free.casefold())
        result.append(free)
    return result
