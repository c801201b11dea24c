"""Ragged lines that start with an id, a class or a weight, such as ``T1,jam,milk``."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted
from posetra.order.arrays import row_sums
from posetra.readers.scan import delimited
from posetra.readers.scan.raw_rows import RawRows, filled_cells
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.source import Source
from posetra.readers.transactions.basket_lines import first_basket
from posetra.tables.columns import ragged


def leading_sheet(source: Source, width: int) -> TableStream:
    """The first ``width`` cells as the columns 1, 2, …, and the rest as the list ``items``."""
    first = source.first
    assert isinstance(first, RawRows)
    notices: list[str] = []

    def cut(rows: pa.ListArray) -> pa.Table:
        offsets, cells = ragged(rows)
        rows = rows.take(np.flatnonzero(row_sums(filled_cells(cells), offsets)))
        if (short := pc.index(pc.less(pc.list_value_length(rows), width), True).as_py()) >= 0:
            raise InputError(
                f"The flags name {counted(width, 'leading column')} of {source.name}, but the row "
                f"{first.line(rows[short].as_py())} is shorter. Correct that row, or the flags."
            )
        leading = {str(at + 1): pc.list_element(rows, at) for at in range(width)}
        return pa.table(leading | {"items": pc.list_slice(rows, width)})

    def read(columns: list[str]) -> Iterator[pa.Table]:
        for grid in source.grids():
            for piece in grid.after(first_basket(grid, source.header, notices)):
                yield cut(delimited.split(piece, grid.delimiter)).select(columns)

    sample = cut(pa.array(first.sample[first_basket(first, source.header, []) :], delimited.ROWS))
    return TableStream(
        first.name, sample, read, named=False, delimiter=first.delimiter, notices=notices
    )
