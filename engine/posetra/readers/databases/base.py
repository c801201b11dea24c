"""What every kind of database offers to the readers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

import pyarrow as pa

from posetra.database import quote


class Listed(NamedTuple):
    """A table or a view of a database."""

    schema: str | None
    """None if a query can name it without its schema."""
    table: str
    is_view: bool

    @property
    def name(self) -> str:
        """Its name as a person writes it."""
        return f"{self.schema}.{self.table}" if self.schema else self.table

    @property
    def sql(self) -> str:
        """Its name in a query."""
        return ".".join(quote(part) for part in (self.schema, self.table) if part)


class Database(ABC):
    """A database that is only read. Each query has a connection of its own.

    Attributes:
        name: Its path or its URI, without any password.
        inputs: The files that its queries have read so far.
    """

    def __init__(self, name: str, inputs: tuple[str, ...]) -> None:
        self.name = name
        self.inputs = inputs

    @abstractmethod
    def batches(self, query: str, size: int) -> Iterator[pa.RecordBatch]:
        """The rows of a SELECT in the database's own dialect, about ``size`` at a time."""

    @abstractmethod
    def tables(self) -> list[Listed]:
        """The tables, the largest first, and then the views."""

    def scan(self, table: Listed, columns: str) -> str:
        """The query for a list of columns of a whole table, with its rows in their stored order."""
        return f"SELECT {columns} FROM {table.sql}"

    def rows(self, query: str) -> list[tuple[str, ...]]:
        """The few rows of a query on the database's catalog."""
        batches = self.batches(query, 1000)
        return [tuple(row.values()) for batch in batches for row in batch.to_pylist()]
