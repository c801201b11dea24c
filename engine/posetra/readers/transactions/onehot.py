"""The layout with a column for each item, whose cells are 0 and 1, truth values or quantities."""

import itertools
import re
from collections import Counter
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt, listing
from posetra.numerics.arrays import Array, offsets_of
from posetra.readers.detect.basket_layout import FLAGS
from posetra.readers.detect.column_names import is_code, is_named
from posetra.readers.detect.header import NUMBERED, kind_of
from posetra.readers.detect.sample import flat_columns
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.row_layout import Batch, RowLayout
from posetra.remedies import flag
from posetra.tables.columns import lists
from posetra.tables.origin import Notice
from posetra.tables.roles import Roles
from posetra.tables.transactions import GAP_SEPARATOR

_ZEROS = ("0", "0.0", "0,0")
_FEW_ZEROS = 0.02
_SMALL_COUNT = re.compile(r"\d{1,3}([.,]0)?")
_REMEDY = (
    f"One-hot cells are 0, 1, true, false or quantities. If it is an id, name it with {flag('id')}."
)


class OneHot(RowLayout):
    summary = "one column for each item"

    def fits(self, table: TableStream, columns: list[str]) -> bool:
        cells = [table.cells(name) for name in columns]
        seen = {cell.lower() for cell in set().union(*cells)}
        if len(columns) < (2 if table.named else 3):
            return False
        if seen <= FLAGS or not table.named:
            return seen <= FLAGS
        if all(sum(cell.lower() in FLAGS for cell in own) >= 0.95 * len(own) for own in cells):
            return True  # Reading it will name a stray cell.
        if seen <= FLAGS | {"wahr", "falsch", "vrai", "faux"}:
            return True
        declared = "nominal" in table.defaults and seen <= FLAGS | {"t", "f"}
        if declared or any(seen == {"", mark} for mark in ("t", "x", "y", "yes")):
            return True
        numeric = all(kind_of(cell) in ("number", "missing") for cell in seen)
        absent = [sum(map(column.count, ("", *_ZEROS))) / len(column) for column in cells]
        common = sum(share >= 0.1 for share in absent) > 0.8 * len(columns)
        # Under names such as item1, numbers beside gaps are items, and not their quantities.
        numbered = all(name.isdecimal() or NUMBERED.fullmatch(name) for name in columns)
        sparse = not numbered and sum(absent) >= 0.25 * len(columns)
        return numeric and common and (sparse or not seen.isdisjoint(_ZEROS))

    def leading_id(self, table: TableStream, columns: list[str]) -> list[str]:
        cells = table.cells(columns[0]) if len(columns) > 2 else []
        if len(set(cells)) < len(cells) or set(map(str.lower, cells)) <= FLAGS:
            return []
        worded = any(kind_of(cell) in ("text", "date") for cell in cells)
        called_id = is_code(columns[0]) or is_named(columns[0], "order")
        return columns[:1] if worded or called_id or len(cells) >= 20 else []

    def items(self, batch: Batch) -> tuple[Array, Array]:
        return _present(batch, _quantities(batch))

    def items_and_gaps(self, batch: Batch) -> tuple[Array, Array, pa.Array]:
        cells, with_zeros = _quantities(batch), set(batch.plan.with_zeros)
        may_have_gaps = np.array([name in with_zeros for name in batch.roles.items])
        is_gap = np.isnan(cells) & may_have_gaps[:, None]
        gaps = pa.nulls(batch.table.num_rows, pa.string())
        if is_gap.any():
            rows, columns = np.nonzero(is_gap.T)
            batch.collector.note("gap", len(rows))
            offsets = offsets_of(np.bincount(rows, minlength=batch.table.num_rows))
            names = lists(offsets, pa.array(batch.roles.items).take(columns))
            gaps, cells = pc.binary_join(names, GAP_SEPARATOR), np.where(is_gap, 0, cells)
        return *_present(batch, cells), gaps

    def with_zeros(self, table: TableStream, roles: Roles) -> tuple[str, ...]:
        """A column whose sample shows neither ticks nor zeros goes by the others."""
        zeros, blanks, filled = np.array([_tally(table.cells(name)) for name in roles.items]).T
        # A pivot of order lines leaves absence empty, and has a 0 only where a line had one.
        is_ticked = (zeros < _FEW_ZEROS * blanks) & (filled > 0)
        if not zeros[~is_ticked].any():
            return ()
        return tuple(itertools.compress(roles.items, ~is_ticked))

    def words(self, roles: Roles) -> str:
        return f"a one-hot table (id {listing(roles.id)})" if roles.id else "a one-hot table"

    def doubts(self, table: TableStream, roles: Roles) -> list[Notice]:
        full = [name for name in roles.items if _is_never_zero(table, name)]
        if not full or table.sample.num_rows < 10:
            return []
        text = (
            f"Read {listing(full, 4)} as an item that nearly every basket holds. If it is a count, "
            f"an id or a measure, name it with {flag('weight')}, {flag('id')} or {flag('keep')}."
        )
        return [Notice("never_zero", text)]


def flag_columns(table: TableStream, columns: list[str]) -> list[str]:
    """Those of these columns whose first rows hold flags, or small counts and mostly nothing."""
    flat = flat_columns(table, columns)
    others = {name: set(map(str.lower, set(table.cells(name)))) - FLAGS for name in flat}
    absent = {
        name: sum(map(table.cells(name).count, ("", *_ZEROS))) / table.sample.num_rows
        for name, cells in others.items()
        if cells and all(map(_SMALL_COUNT.fullmatch, cells))
        if not is_named(name, "customer", "place")
    }
    sparse = 2 * sum(absent.values()) > len(absent)
    return [name for name in flat if not others[name] or (sparse and absent.get(name, 0) >= 0.2)]


def _present(batch: Batch, cells: Array) -> tuple[Array, Array]:
    batch.collector.note("missing", int(np.isnan(cells).sum()))
    columns, rows = np.nonzero(cells > 0)
    return rows, batch.collector.register(pa.array(batch.roles.items))[columns]


def _tally(cells: list[str]) -> tuple[int, int, int]:
    """How many cells say absent, how many say nothing, and how many say present."""
    counts = Counter(cells)
    zeros = sum(
        n for cell, n in counts.items() if cell in _ZEROS or values.TRUTH.get(cell.lower()) == 0
    )
    blanks = sum(n for cell, n in counts.items() if cell.lower() in values.MISSING)
    return zeros, blanks, len(cells) - zeros - blanks


def _quantities(batch: Batch) -> Array:
    """The cells as numbers, columns × rows."""
    columns = batch.table.select(batch.roles.items).columns
    # Thousands of short columns are parsed as one. A fault is then looked for column by column.
    if len({column.type for column in columns}) == 1:
        joined = pa.chunked_array([c for column in columns for c in column.chunks], columns[0].type)
        with suppress(InputError):
            cells = values.numbers(joined, "", delimiter=batch.source.delimiter, ticks=True)
            if not (cells < 0).any():
                return cells.reshape(len(columns), -1)
    return np.stack([_column_quantities(batch, name) for name in batch.roles.items])


def _column_quantities(batch: Batch, name: str) -> Array:
    cells = values.numbers(
        batch.table[name],
        name,
        first_row=batch.first_row,
        delimiter=batch.source.delimiter,
        remedy=_REMEDY,
        ticks=True,
    )
    if (cells < 0).any():
        row = int((cells < 0).argmax())
        raise InputError(
            f"Column {excerpt(name)} has {cells[row]:g} in data row "
            f"{batch.first_row + row + 1}, and a quantity cannot be negative. {_REMEDY}"
        )
    return cells


def _is_never_zero(table: TableStream, name: str) -> bool:
    if not {"", "false", *_ZEROS}.isdisjoint(table.cells(name)):
        return False  # Nearly every column ends here, without being parsed twice.
    try:
        cells = values.numbers(table.sample[name], name, delimiter=table.delimiter)
    except InputError:
        return False  # Reading it will say what is wrong.
    return bool(len(cells) and 0 < cells.min() < cells.max())
