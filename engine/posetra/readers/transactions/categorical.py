"""The layout in which each cell is the item ``column=value``."""

from typing import TYPE_CHECKING

import numpy as np

from posetra.numerics.arrays import Array
from posetra.readers.detect.basket_layout import ID_NAME, ITEM_NAME
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.row_layout import RowLayout

if TYPE_CHECKING:
    from posetra.readers.transactions.basket_tables import Batch, Roles

_MOST_CATEGORIES = 30


class Categorical(RowLayout):
    summary = "a table of categories"

    def fits(self, table: TableStream, columns: list[str]) -> bool:
        rows = table.sample.num_rows
        most = min(_MOST_CATEGORIES, rows / 4)
        few = all(len(set(table.cells(name))) <= most for name in columns)
        like_lines = any(ID_NAME.search(n.lower()) or ITEM_NAME.search(n.lower()) for n in columns)
        anonymous = all(map(str.isdecimal, columns))
        return few and rows >= 20 and not like_lines and len(columns) > (4 if anonymous else 1)

    def items(self, batch: "Batch") -> tuple[Array, Array]:
        items = [
            batch.collector.item_ids(batch.table[name], f"{name}=".__add__, source=name)
            for name in batch.roles.items
        ]
        batch.collector.note("empty", sum(int((ids < 0).sum()) for ids in items))
        return np.tile(np.arange(batch.table.num_rows), len(items)), np.concatenate(items)

    def words(self, roles: "Roles") -> str:
        return f"a table of {len(roles.items)} categorical columns"
