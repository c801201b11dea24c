"""Ragged lines that start with an id, a class or a weight, such as ``T1,jam,milk``."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted
from posetra.numerics.arrays import kept_offsets
from posetra.readers.scan import delimited
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.scan.text_table import filled_rows
from posetra.readers.source import Source
from posetra.tables.columns import lists, ragged
from posetra.tables.origin import Notice


def leading_table(source: Source, width: int, but_last: bool = False) -> TableStream:
    """The first ``width`` cells as the columns 1, 2, …, and the rest as the list ``items``.

    With ``but_last``, the last cell of each line is left out.
    """
    first, start = next(source.lines([]))
    notices: list[Notice] = []

    def cut(rows: pa.ListArray) -> pa.Table:
        rows = rows.filter(filled_rows(rows))
        if len(short := rows.filter(pc.less(pc.list_value_length(rows), width))):
            raise InputError(
                f"The flags name {counted(width, 'leading column')} of {source.name}, but the row "
                f"{first.line(short[0].as_py())} is shorter. Correct that row, or the flags."
            )
        leading = {str(at + 1): pc.list_element(rows, at) for at in range(width)}
        items = pc.list_slice(rows, width)
        return pa.table(leading | {"items": _without_last(items) if but_last else items})

    def read(columns: list[str]) -> Iterator[pa.Table]:
        for text, skipped in source.lines(notices):
            for chunk in text.after(skipped):
                yield cut(delimited.split(chunk, text.delimiter)).select(columns)

    sample = cut(pa.array(first.sample[start:], delimited.ROWS))
    table = TableStream(first.name, sample, read, False, first.delimiter, notices=notices)
    return table.without(source.na_values)


def _without_last(rows: pa.ListArray) -> pa.ListArray:
    offsets, cells = ragged(rows)
    kept = np.ones(len(cells), dtype=bool)
    kept[offsets[1:][np.diff(offsets) > 0] - 1] = False
    return lists(kept_offsets(kept, offsets), cells.filter(kept))
