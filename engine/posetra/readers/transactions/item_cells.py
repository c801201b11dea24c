"""The layout whose cells are items: one in each, or a whole basket in a single column."""

import re
from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt, listing
from posetra.numerics.arrays import Array, owners
from posetra.readers.detect import header
from posetra.readers.detect.basket_layout import is_padded_with_floats, one_kind
from posetra.readers.scan import list_text, values
from posetra.readers.scan.delimited import rows_of
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.row_layout import RowLayout
from posetra.remedies import flag
from posetra.tables.columns import ragged
from posetra.tables.origin import Notice

if TYPE_CHECKING:
    from posetra.readers.transactions.basket_tables import Batch, Roles


class ItemCells(RowLayout):
    summary = "one basket in each row"

    def fits(self, table: TableStream, columns: list[str]) -> bool:
        if len(columns) > 1:
            numbered = all(name.isdecimal() or header.NUMBERED.fullmatch(name) for name in columns)
            return numbered and _is_padded([table.cells(name) for name in columns])
        cells = table.cells(columns[0])
        if 3 * sum(bool(re.search(r"[,;|]", cell)) for cell in cells) > len(cells):
            raise InputError(
                f"Column {excerpt(columns[0])} of {table.name} may hold several items a cell, as "
                f"in {excerpt(max(cells, key=len))}. Give their {flag('separator')}, or "
                f"{flag('layout', 'baskets')} if each cell is one item."
            )
        return True

    def items(self, batch: "Batch") -> tuple[Array, Array]:
        name, *others = batch.roles.items
        column = values.plain(batch.table[name])
        if others or not (batch.roles.separator or holds_lists(batch.source, name)):
            rows = rows_of([values.texts(batch.table[name]) for name in batch.roles.items])
        elif values.is_list(column.type):
            rows = column
        elif batch.roles.separator:
            rows = pc.split_pattern(values.texts(column), batch.roles.separator)
        else:
            rows = list_text.parse_lists(column, name)
        offsets, cells = ragged(rows)
        if not others:
            cells = batch.source.blanked(cells, name)
        elif _has_floats(batch.source, batch.roles):
            cells = pc.replace_substring_regex(cells, f"^{header.WHOLE_FLOAT.pattern}$", r"\1")
        return owners(np.diff(offsets)), batch.collector.item_ids(cells)

    def words(self, roles: "Roles") -> str:
        column = f" (column {listing(roles.items)})" if len(roles.items) == 1 else ""
        return f"one basket a row{column}"

    def doubts(self, table: TableStream, roles: "Roles") -> list[Notice]:
        if len(roles.items) > 1 and _has_floats(table, roles):
            text = "Read items such as '2.0' as '2', as padding turns whole numbers into floats."
            return [Notice("float_items", text)]
        separator = roles.separator
        if not separator or any(separator in cell for cell in table.cells(roles.items[0])):
            return []
        text = f"The first rows do not hold the {flag('separator', separator)}."
        return [Notice("separator_unused", text)]


def holds_lists(table: TableStream, name: str) -> bool:
    """Whether a column has a whole basket in each cell."""
    return values.is_list(table.sample[name].type) or list_text.are_lists(table.cells(name))


def _has_floats(table: TableStream, roles: "Roles") -> bool:
    return is_padded_with_floats(set().union(*map(table.cells, roles.items)))


def _is_padded(columns: list[list[str]]) -> bool:
    rows = list(zip(*columns, strict=True))
    items = [[cell for cell in row if cell] for row in rows]
    if 2 * sum(len(set(row)) < len(row) for row in items) > len(rows) or not one_kind(columns):
        return False
    if any(len(row) < len(columns) for row in items) or len(set(rows)) == 1:
        return True
    # Full rows are baskets only if items move between columns, and are not two columns of ids.
    shared = sum(len(set(column)) for column in columns) > len(set().union(*columns))
    return shared and not (len(columns) == 2 and header.kind_of(rows[0][0]) == "number")
