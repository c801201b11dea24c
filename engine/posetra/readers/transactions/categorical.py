"""The layout in which each cell is the item ``column=value``."""

import numpy as np

from posetra.errors import listing
from posetra.numerics.arrays import Array
from posetra.readers.detect.column_names import is_code, is_named
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.row_layout import Batch, RowLayout
from posetra.remedies import Remedy, flag
from posetra.tables.origin import Notice
from posetra.tables.roles import Roles

_MOST_CATEGORIES = 30
_LEAST_SCALE = 4
"""Numbers with this many values are a scale, whose order single values cannot show."""
_CODE = "table_of_variables"


class Categorical(RowLayout):
    summary = "a table of categories"

    def fits(self, table: TableStream, columns: list[str]) -> bool:
        others = _many_valued(table, columns)
        categories = [name for name in columns if name not in others]
        if table.sample.num_rows < 20 or (others and not table.named):
            return False
        # Beside categories there may be measurements and the rows' names, but no key of orders.
        if not all(_names_rows(table, name) or _is_measure(table, name) for name in others):
            return False
        like_lines = any(is_named(name, "order", "item") for name in categories)
        anonymous = all(map(str.isdecimal, columns))
        return not like_lines and len(categories) > (4 if anonymous else 1)

    def suited(self, table: TableStream, columns: list[str]) -> list[str]:
        if others := _many_valued(table, columns):
            text = f"Left out {listing(others, 4)}: too many values for each to be an item."
            table.notices.append(_pointing_to_variables(text))
        return [name for name in columns if name not in others]

    def items(self, batch: Batch) -> tuple[Array, Array]:
        items = [_item_ids(batch, name) for name in batch.roles.items]
        batch.collector.note("empty", sum(int((ids < 0).sum()) for ids in items))
        return np.tile(np.arange(batch.table.num_rows), len(items)), np.concatenate(items)

    def words(self, roles: Roles) -> str:
        return f"a table of {len(roles.items)} categorical columns"

    def doubts(self, table: TableStream, roles: Roles) -> list[Notice]:
        sizes = {name: len(set(table.cells(name)) - {""}) for name in roles.items}
        numeric = [n for n in roles.items if sizes[n] >= _LEAST_SCALE and _is_numeric(table, n)]
        if any(notice.code == _CODE for notice in table.notices):
            return []
        if many := [name for name in numeric if sizes[name] > _MOST_CATEGORIES]:
            text = (
                f"Each number in {listing(many, 4)} is an item of its own, and most are too rare "
                f"to show anything. {flag('item')} chooses the columns."
            )
        elif 2 * len(numeric) > len(roles.items):
            text = (
                f"Each number in {listing(numeric, 4)} is an item, without regard to their order."
            )
        else:
            return []
        return [_pointing_to_variables(text)]


def _pointing_to_variables(text: str) -> Notice:
    text += " `variables` tests whole columns, and takes scales and measurements."
    return Notice(_CODE, text, Remedy("variables"))


def _many_valued(table: TableStream, columns: list[str]) -> list[str]:
    most = min(_MOST_CATEGORIES, table.sample.num_rows / 4)
    return [name for name in columns if len(set(table.cells(name))) > most]


def _item_ids(batch: Batch, name: str) -> Array:
    """R and others write NA for a gap. A mark such as ? stays a value, as it may be an answer."""

    def item(text: str) -> str | None:
        return None if len(text) > 1 and values.is_placeholder(text) else f"{name}={text}"

    return batch.collector.item_ids(batch.table[name], item, source=name)


def _is_numeric(table: TableStream, name: str) -> bool:
    cells = set(table.cells(name))
    return all(values.looks_numeric(cell) or cell.lower() in values.MISSING for cell in cells)


def _is_measure(table: TableStream, name: str) -> bool:
    return _is_numeric(table, name) and not is_code(name) and not is_named(name, "order", "item")


def _names_rows(table: TableStream, name: str) -> bool:
    return len(set(table.cells(name))) == len(table.cells(name))
