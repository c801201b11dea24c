"""The layout whose cells are items: one in each, or a whole basket in a single column."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt, listing
from posetra.numerics.arrays import Array, owners
from posetra.readers.detect import basket_layout, header, item_forms
from posetra.readers.detect.column_names import is_named
from posetra.readers.detect.sample import flat_columns
from posetra.readers.scan import list_text, values
from posetra.readers.scan.delimited import rows_of
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.plan import Plan
from posetra.readers.transactions.row_layout import Batch, RowLayout
from posetra.remedies import Remedy, flag
from posetra.tables.columns import ragged
from posetra.tables.origin import Notice
from posetra.tables.roles import Roles

_BRACKETED = r"^(?:\[([^\[\]]*)\]|\{([^{}]*)\}|\((.*)\))$"
_EXAMINED_ROWS = 300


class ItemCells(RowLayout):
    summary = "items in the cells"

    def fits(self, table: TableStream, columns: list[str]) -> bool:
        if len(columns) > 1:
            numbered = all(name.isdecimal() or header.is_numbered(name) for name in columns)
            return numbered and basket_layout.is_padded([table.cells(name) for name in columns])
        cells = table.cells(columns[0])
        marks = [mark for cell in cells for mark in re.findall(r"[,;|]", cell)[:1]]
        if 3 * len(marks) > len(cells):
            raise several_in_a_cell(table, columns[0], max(",;|", key=marks.count), "baskets")
        return True

    def leading_id(self, table: TableStream, columns: list[str]) -> list[str]:
        if len(columns) < 3 or any(pa.types.is_nested(table.sample[n].type) for n in columns):
            return []
        firsts = (table.cells(name)[:_EXAMINED_ROWS] for name in columns)
        rows = [list(row) for row in zip(*firsts, strict=True)]
        return columns[: min(basket_layout.leading_cells(rows), len(columns) - 2)]

    def items(self, batch: Batch) -> tuple[Array, Array]:
        offsets, cells = ragged(_lists(batch.table, batch.source, batch.plan))
        name, *others = batch.roles.items
        if not others:
            cells = batch.source.blanked(cells, name)
        elif _has_floats(batch.source, batch.roles):
            cells = pc.replace_substring_regex(cells, f"^{header.WHOLE_FLOAT.pattern}$", r"\1")
        return owners(np.diff(offsets)), batch.collector.item_ids(cells)

    def words(self, roles: Roles) -> str:
        if len(roles.items) == 1:
            return f"one basket a row (column {listing(roles.items)})"
        return f"one basket a row (id {listing(roles.id)})" if roles.id else "one basket a row"

    def doubts(self, table: TableStream, roles: Roles) -> list[Notice]:
        if len(roles.items) > 1 and _has_floats(table, roles):
            text = "Read items such as '2.0' as '2', as padding turns whole numbers into floats."
            return [Notice("float_items", text)]
        return []


def joined_columns(table: TableStream, columns: list[str]) -> dict[str, str]:
    """The columns that seem to hold several items in a cell, each with its separator."""

    def separator(name: str) -> str | None:
        plural = name.lower().endswith("s") and is_named(name[:-1], "item")
        of_items = plural and not holds_lists(table, name)
        return basket_layout.likely_separator(table.cells(name), of_items)

    return {name: mark for name in flat_columns(table, columns) if (mark := separator(name))}


def several_in_a_cell(table: TableStream, name: str, separator: str, layout: str) -> InputError:
    """The error for cells that may each be several items, or be one item in this layout."""
    return InputError(
        f"Column {excerpt(name)} of {table.name} may hold several items a cell, as in "
        f"{excerpt(max(table.cells(name), key=len))}. Give their {flag('separator')}, or "
        f"{flag('layout', layout)} if each cell is one item.",
        Remedy(separator=separator),
        Remedy(layout=layout),
    )


def holds_lists(table: TableStream, name: str) -> bool:
    """Whether a column has a whole basket in each cell."""
    kind = table.sample[name].type
    if pa.types.is_nested(kind):
        return values.is_list(kind) or pa.types.is_map(kind)
    return list_text.are_lists(table.cells(name))


def with_cell_forms(table: TableStream, plan: Plan) -> Plan:
    """The plan, with what to leave out of the items' cells: other fields, and quantities."""
    if plan.layout not in ("lines", "baskets"):
        return plan
    if plan.layout == "lines" and (plan.roles.quantity or plan.unheeded_quantity):
        return plan  # Beside a column of quantities, 'Cola x 6' is a product of its own.
    name, *others = plan.roles.items
    rows = table.sample.select(plan.roles.items).slice(0, _EXAMINED_ROWS)
    if plan.layout == "lines":
        cells = rows[name]
    else:
        if not others and holds_lists(table, name):
            plan = replace(plan, field=_naming_field(table, name))
        cells = ragged(_lists(rows, table, plan))[1]
    if plan.separator and not any(plan.separator in cell for cell in table.cells(name)):
        text = f"The first rows do not hold the {flag('separator', plan.separator)}."
        table.notices.append(Notice("separator_unused", text))
    items = values.texts(cells).drop_null().to_pylist()
    if mark := item_forms.quantity_mark(items):
        table.notices.append(item_forms.quantity_notice(items, mark))
    return replace(plan, quantity_mark=mark)


def _lists(rows: pa.Table, source: TableStream, plan: Plan) -> pa.Array:
    """Each row's items as a flat list."""
    name, *others = plan.roles.items
    column, separator = values.plain(rows[name]), plan.separator
    if others or not (separator or holds_lists(source, name)):
        return rows_of([values.texts(rows[name]) for name in plan.roles.items])
    if values.is_list(column.type) and not pa.types.is_nested(column.type.value_type):
        return column
    if pa.types.is_nested(column.type):
        items = (list_text.items_in(entries, plan.field) for entries in _python_lists(column))
        return pa.array([list(map(values.text_of, row)) for row in items], pa.list_(pa.string()))
    if not separator or (separator.strip() == "," and holds_lists(source, name)):
        return list_text.parse_lists(column, name, plan.field)
    texts = values.texts(column)
    if all(re.match(_BRACKETED, cell) for cell in source.cells(name) if cell):
        texts = pc.replace_substring_regex(texts, _BRACKETED, r"\1\2\3")
    return pc.split_pattern(texts, separator)


def _python_lists(column: pa.Array) -> list[list[Any]]:
    """A nested column in the form of ``list_text.entries``."""
    rows = [row or [] for row in column.to_pylist()]
    return [[dict(row)] for row in rows] if pa.types.is_map(column.type) else rows


def _naming_field(table: TableStream, name: str) -> str | None:
    """Where a column lists objects, the field that names their items. The user is told."""
    column = values.plain(table.sample[name].slice(0, _EXAMINED_ROWS))
    if pa.types.is_nested(column.type):
        lists = _python_lists(column)
    else:
        lists = [list_text.entries(cell, name) for cell in table.cells(name)[:_EXAMINED_ROWS]]
    objects = list(list_text.objects_in(lists))
    amounts = all(isinstance(v, int | float | None) for found in objects for v in found.values())
    if not objects or (amounts and len(set(map(frozenset, objects))) > 2):
        return None  # There are no objects, or their keys are the items, as in {"tea": 2}.
    if (field := item_forms.naming_field(objects)) is None:
        raise InputError(
            f"Column {excerpt(name)} of {table.name} lists objects with the fields "
            f"{listing(objects[0])}, and none of them plainly names an item. Unpack the one that "
            f"does with {flag('sql')}."
        )
    text = f"Took the field {excerpt(field)} of each object in {excerpt(name)} as its item."
    table.notices.append(Notice("object_field", text))
    return field


def _has_floats(table: TableStream, roles: Roles) -> bool:
    return basket_layout.is_padded_with_floats(set().union(*map(table.cells, roles.items)))
