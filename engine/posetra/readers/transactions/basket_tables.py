"""The layouts with one basket in each row of a table: padded, list, one-hot and categorical."""

import ast
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt
from posetra.order.arrays import Array, owners
from posetra.readers.scan import values
from posetra.readers.scan.delimited import rows_of
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.collector import Collector
from posetra.runtime import parallel, progress
from posetra.tables.baskets import Baskets
from posetra.tables.columns import ragged


@dataclass(frozen=True)
class Roles:
    """What each column of a sheet is for."""

    items: list[str]
    id: list[str]
    weight: list[str]
    attributes: list[str]
    keep_id: bool = False
    """Whether the id becomes a last attribute, to match a file of outcomes."""
    separator: str | None = None

    def columns(self, with_id: bool) -> list[str]:
        """All the columns to read."""
        ids = self.id if with_id or self.keep_id else []
        return list(dict.fromkeys(self.items + ids + self.weight + self.attributes))


@dataclass(frozen=True)
class Batch:
    """Some rows of a sheet, with what it takes to read them."""

    table: pa.Table
    first_row: int
    sheet: TableStream
    roles: Roles
    collector: Collector

    def baskets(self, layout: str) -> Baskets:
        """A basket from each row."""
        table, roles = self.table, self.roles
        attributes = [values.texts(table[name]) for name in roles.attributes]
        if roles.keep_id:
            attributes.append(values.joined([table[name] for name in roles.id]))
        counts = weights(table, self.sheet, roles.weight, self.first_row)
        return self.collector.gather(*_LAYOUTS[layout](self), counts, attributes)


def numbered_batches(sheet: TableStream, columns: list[str]) -> Iterator[tuple[pa.Table, int]]:
    """A sheet's batches, each with the number of rows before it."""
    rows = 0
    with progress(f"Reading {sheet.name}") as advance:
        for table in sheet.read(columns):
            yield table, rows
            rows += table.num_rows
            advance(table.num_rows)


def weights(table: pa.Table, sheet: TableStream, weight: list[str], first_row: int = 0) -> Array:
    """How many times each row occurred."""
    if not weight:
        return np.ones(table.num_rows, dtype=np.int64)
    name = weight[0]
    return values.counts(table[name], name, first_row=first_row, delimiter=sheet.delimiter)


def read_rows(sheet: TableStream, layout: str, roles: Roles, collector: Collector) -> None:
    """Collect one basket from each row."""
    numbered = numbered_batches(sheet, roles.columns(with_id=False))
    batches = (Batch(table, first_row, sheet, roles, collector) for table, first_row in numbered)
    for baskets in parallel(lambda batch: batch.baskets(layout), batches):
        collector.add(baskets)


def is_list_text(cell: str | None) -> bool:
    """Whether text is a list as JSON or Python writes it, rather than a name such as [red]."""
    return cell is not None and cell[:1] + cell[-1:] == "[]" and _parse_list(cell) is not None


def _parse_list(cell: str) -> list[object] | None:
    for parse in (json.loads, ast.literal_eval):
        try:
            parsed = parse(cell)
            if "\\" in cell:  # An escape can spell half a character, which this refuses.
                json.dumps(parsed, ensure_ascii=False, default=str).encode()
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        return parsed if isinstance(parsed, list) else None
    return None


def _cells(batch: Batch) -> tuple[Array, Array]:
    """Items in the cells: one in each, or a list in a single column."""
    columns = [values.plain(batch.table[name]) for name in batch.roles.items]
    if len(columns) == 1 and values.is_list(columns[0].type):
        rows = columns[0]
    elif len(columns) == 1 and batch.roles.separator:
        rows = pc.split_pattern(values.texts(columns[0]), batch.roles.separator)
    elif len(columns) == 1 and has_list_text(batch.sheet.sample[batch.roles.items[0]]):
        rows = _text_lists(columns[0], batch)
    else:
        rows = rows_of([values.texts(column) for column in columns])
    offsets, cells = ragged(rows)
    return owners(np.diff(offsets)), batch.collector.item_ids(cells)


def has_list_text(column: pa.ChunkedArray) -> bool:
    """Whether a sample column's cells are lists written as text."""
    if values.is_list(column.type):
        return False
    cells = values.texts(column).drop_null().slice(0, 20).to_pylist()
    return bool(cells) and all(map(is_list_text, cells))


def _text_lists(column: pa.Array, batch: Batch) -> pa.ListArray:
    codes, cells = values.encode(column)
    lists = []
    for cell in cells.to_pylist():
        if (items := _parse_list(cell or "[]")) is None:
            raise InputError(
                f"Column {excerpt(batch.roles.items[0])} holds lists, but {excerpt(cell)} is "
                'not one. Write it as ["tea", "jam"].'
            )
        lists.append([values.text_of(item) for item in items])
    return pa.array(lists, pa.list_(pa.string())).take(codes)


def _onehot(batch: Batch) -> tuple[Array, Array]:
    remedy = "One-hot cells are 0, 1, true, false or quantities. If it is an id, name it with --id."
    rows = []
    for name in batch.roles.items:
        column, delimiter = batch.table[name], batch.sheet.delimiter
        cells = values.numbers(
            column, name, first_row=batch.first_row, delimiter=delimiter, remedy=remedy
        )
        if (cells < 0).any():
            row = int((cells < 0).argmax())
            raise InputError(
                f"Column {excerpt(name)} has {cells[row]:g} in data row "
                f"{batch.first_row + row + 1}, and a quantity cannot be negative. {remedy}"
            )
        batch.collector.note("missing", int(np.isnan(cells).sum()))
        rows.append(np.flatnonzero(cells > 0))
    ids = batch.collector.register(pa.array(batch.roles.items))
    return np.concatenate(rows), np.repeat(ids, list(map(len, rows)))


def _categorical(batch: Batch) -> tuple[Array, Array]:
    items = [
        batch.collector.item_ids(batch.table[name], f"{name}=".__add__, source=name)
        for name in batch.roles.items
    ]
    batch.collector.note("empty", sum(int((ids < 0).sum()) for ids in items))
    return np.tile(np.arange(batch.table.num_rows), len(items)), np.concatenate(items)


_LAYOUTS: dict[str, Callable[[Batch], tuple[Array, Array]]] = {
    "baskets": _cells,
    "onehot": _onehot,
    "categorical": _categorical,
}
