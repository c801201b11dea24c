"""The layout in which each cell is the item ``column=value``."""

import numpy as np

from posetra.numerics.arrays import Array
from posetra.readers.detect.column_names import is_named
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.row_layout import Batch, RowLayout
from posetra.tables.roles import Roles

_MOST_CATEGORIES = 30


class Categorical(RowLayout):
    summary = "a table of categories"

    def fits(self, table: TableStream, columns: list[str]) -> bool:
        rows = table.sample.num_rows
        most = min(_MOST_CATEGORIES, rows / 4)
        few = all(len(set(table.cells(name))) <= most for name in columns)
        like_lines = any(is_named(name, "order", "item") for name in columns)
        anonymous = all(map(str.isdecimal, columns))
        return few and rows >= 20 and not like_lines and len(columns) > (4 if anonymous else 1)

    def items(self, batch: Batch) -> tuple[Array, Array]:
        items = [
            batch.collector.item_ids(batch.table[name], f"{name}=".__add__, source=name)
            for name in batch.roles.items
        ]
        batch.collector.note("empty", sum(int((ids < 0).sum()) for ids in items))
        return np.tile(np.arange(batch.table.num_rows), len(items)), np.concatenate(items)

    def words(self, roles: Roles) -> str:
        return f"a table of {len(roles.items)} categorical columns"
