"""What a layout with one basket in each row of a table must say about itself."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from posetra.numerics.arrays import Array
from posetra.readers.scan.table_stream import TableStream
from posetra.tables.origin import Notice

if TYPE_CHECKING:
    from posetra.readers.transactions.basket_tables import Batch, Roles


class RowLayout(ABC):
    """A new layout is a subclass in a module of its own, and a line in ``ROW_LAYOUTS``."""

    summary: str
    """What it looks like, for the message that offers the layouts."""

    @abstractmethod
    def fits(self, table: TableStream, columns: list[str]) -> bool:
        """Whether the sample plainly shows this layout in the columns that have no other part."""

    @abstractmethod
    def items(self, batch: "Batch") -> tuple[Array, Array]:
        """Pairs of a row and the id of an item in it, as two arrays. An id of -1 is no item."""

    @abstractmethod
    def words(self, roles: "Roles") -> str:
        """The layout, for the line that says how the input was read."""

    def leading_id(self, table: TableStream, columns: list[str]) -> list[str]:
        """The first column, if it names the rows and so cannot hold items."""
        return []

    def doubts(self, table: TableStream, roles: "Roles") -> list[Notice]:
        """Notices of what the sample shows that the layout may not mean."""
        return []
