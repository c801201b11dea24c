"""What a layout with one basket in each row of a table must say about itself, and is given."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from posetra.numerics.arrays import Array
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.plan import Plan
from posetra.runtime import progress
from posetra.tables.baskets import Baskets
from posetra.tables.origin import Notice
from posetra.tables.roles import Roles


@dataclass(frozen=True)
class Batch:
    """Some rows of a table, with what it takes to read them."""

    table: pa.Table
    first_row: int
    """The number of rows before these, for messages."""
    source: TableStream
    plan: Plan
    collector: Collector

    @property
    def roles(self) -> Roles:
        return self.plan.roles

    def baskets(self, layout: "RowLayout") -> Baskets:
        """A basket from each row."""
        table, roles = self.table, self.roles
        attributes = [values.texts(table[name]) for name in roles.attributes]
        if self.plan.with_zeros:
            rows, items, gaps = layout.items_and_gaps(self)
            attributes.append(gaps)
        else:
            rows, items = layout.items(self)
        if self.plan.keep_id:
            attributes.append(values.joined([table[name] for name in roles.id]))
        counts = weights(table, self.source, roles.weight, self.first_row)
        return self.collector.gather(rows, items, counts, attributes)


class RowLayout(ABC):
    """A new layout is a subclass in a module of its own, and a line in ``ROW_LAYOUTS``."""

    summary: str
    """What it looks like, for the message that offers the layouts."""

    @abstractmethod
    def fits(self, table: TableStream, columns: list[str]) -> bool:
        """Whether the sample plainly shows this layout in the columns that have no other part."""

    @abstractmethod
    def items(self, batch: Batch) -> tuple[Array, Array]:
        """Pairs of a row and the id of an item in it, as two arrays. An id of -1 is no item."""

    @abstractmethod
    def words(self, roles: Roles) -> str:
        """The layout, for the line that says how the input was read."""

    def leading_id(self, table: TableStream, columns: list[str]) -> list[str]:
        """The first columns, if they name the rows and so cannot hold items."""
        return []

    def suited(self, table: TableStream, columns: list[str]) -> list[str]:
        """The columns to take as items where the user named neither them nor the layout."""
        return columns

    def with_zeros(self, table: TableStream, roles: Roles) -> tuple[str, ...]:
        """``Plan.with_zeros``."""
        return ()

    def items_and_gaps(self, batch: Batch) -> tuple[Array, Array, pa.Array]:
        """``items`` and the attribute ``GAPS``, for a layout that has columns ``with_zeros``."""
        raise NotImplementedError

    def doubts(self, table: TableStream, roles: Roles) -> list[Notice]:
        """Notices of what the sample shows that the layout may not mean."""
        return []


def numbered_batches(source: TableStream, columns: list[str]) -> Iterator[tuple[pa.Table, int]]:
    """A table's batches, each with the number of rows before it."""
    rows = 0
    with progress(f"Reading {source.name}") as advance:
        for table in source.read(columns):
            yield table, rows
            rows += table.num_rows
            advance(table.num_rows)


def weights(table: pa.Table, source: TableStream, weight: str | None, first_row: int) -> Array:
    """How many times each row occurred."""
    if weight is None:
        return np.ones(table.num_rows, dtype=np.int64)
    return values.counts(table[weight], weight, first_row=first_row, delimiter=source.delimiter)
