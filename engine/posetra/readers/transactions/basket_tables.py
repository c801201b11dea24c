"""The registry of the layouts with one basket in each row of a table, and their one reader."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from posetra.numerics.arrays import Array
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.categorical import Categorical
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.item_cells import ItemCells
from posetra.readers.transactions.onehot import OneHot
from posetra.readers.transactions.row_layout import RowLayout
from posetra.runtime import parallel, progress
from posetra.tables.baskets import Baskets

ROW_LAYOUTS: dict[str, RowLayout] = {
    "onehot": OneHot(),
    "baskets": ItemCells(),
    "categorical": Categorical(),
}
"""By the name that ``--layout`` takes. Detection takes the first that fits."""
LAYOUTS = ("lines", *ROW_LAYOUTS)


@dataclass(frozen=True)
class Roles:
    """What each column of a table is for."""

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
    """Some rows of a table, with what it takes to read them."""

    table: pa.Table
    first_row: int
    source: TableStream
    roles: Roles
    collector: Collector

    def baskets(self, layout: str) -> Baskets:
        """A basket from each row."""
        table, roles = self.table, self.roles
        attributes = [values.texts(table[name]) for name in roles.attributes]
        if roles.keep_id:
            attributes.append(values.joined([table[name] for name in roles.id]))
        counts = weights(table, self.source, roles.weight, self.first_row)
        return self.collector.gather(*ROW_LAYOUTS[layout].items(self), counts, attributes)


def numbered_batches(source: TableStream, columns: list[str]) -> Iterator[tuple[pa.Table, int]]:
    """A table's batches, each with the number of rows before it."""
    rows = 0
    with progress(f"Reading {source.name}") as advance:
        for table in source.read(columns):
            yield table, rows
            rows += table.num_rows
            advance(table.num_rows)


def weights(table: pa.Table, source: TableStream, weight: list[str], first_row: int = 0) -> Array:
    """How many times each row occurred."""
    if not weight:
        return np.ones(table.num_rows, dtype=np.int64)
    name = weight[0]
    return values.counts(table[name], name, first_row=first_row, delimiter=source.delimiter)


def read_rows(source: TableStream, layout: str, roles: Roles, collector: Collector) -> None:
    """Collect one basket from each row."""
    numbered = numbered_batches(source, roles.columns(with_id=False))
    batches = (Batch(table, first_row, source, roles, collector) for table, first_row in numbered)
    for baskets in parallel(lambda batch: batch.baskets(layout), batches):
        collector.add(baskets)
