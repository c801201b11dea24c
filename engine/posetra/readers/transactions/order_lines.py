"""The layout with one item of one order in each row, in any order and of any size."""

import itertools
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt
from posetra.numerics.arrays import Floats, Mask
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions import buckets
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.grouping import Grouper
from posetra.readers.transactions.item_names import NameTally
from posetra.readers.transactions.plan import Plan
from posetra.readers.transactions.row_layout import numbered_batches, weights
from posetra.remedies import Remedy, flag
from posetra.runtime import parallel
from posetra.tables.columns import to_numpy, whole
from posetra.tables.orders import Orders
from posetra.tables.origin import Notice

_ZERO_OR_LESS = r"^([-−(]\s*[\d.,]+\)?|[\d.,]+-|0+([.,]0*)?)$"


class OrderLines:
    """Reads a table's lines into a collector, as a basket for each order."""

    def __init__(self, table: TableStream, plan: Plan, collector: Collector) -> None:
        self.names = NameTally()
        self.grouper = Grouper(collector, plan)
        self._table, self._plan, self._collector = table, plan, collector
        self._unheeded_returns: list[int] = []

    def read(self) -> bool:
        """Collect the baskets. True if they come in the order of their first lines."""
        plan, collector = self._plan, self._collector
        wanted = [
            *plan.columns(with_id=True),
            *plan.roles.columns("quantity", "value", "item_name"),
        ]
        columns = [
            name for name in self._table.columns if name in (*wanted, plan.unheeded_quantity)
        ]
        batches = parallel(self._encode, numbered_batches(self._table, columns))
        head, fits = buckets.take_while_fitting(batches)
        found: Iterator[Orders] = iter(())
        if not fits:
            found = parallel(self.grouper.by_sql, buckets.whole_orders(head, batches))
        elif any(map(len, head)):
            found = self.grouper.in_first_line_order(pa.Table.from_batches(head))
        for orders in itertools.chain.from_iterable(map(Orders.in_batches, found)):
            collector.add_orders(orders.with_id_attribute() if plan.keep_id else orders)
        if returns := sum(self._unheeded_returns):
            collector.notices.append(returns_notice(returns, str(plan.unheeded_quantity)))
        return fits

    def _encode(self, numbered: tuple[pa.Table, int]) -> pa.RecordBatch:
        """A batch's purchases, as the lines that ``Grouper`` takes.

        ``numbered`` also has the number of rows before the batch.
        """
        rows, first_row = numbered
        roles, key = self._plan.roles, self._key(rows)
        numbers = {}
        if roles.weight:
            weighed = weights(rows, self._table, roles.weight, first_row)
            numbers[f"order_{len(roles.attributes)}"] = weighed
        if roles.value:
            numbers["value"] = self._numbers(rows, roles.value, first_row)
        if not (kept := self._purchases(rows, key, first_row)).all():
            rows, key = rows.filter(kept), key.filter(kept)
            numbers = {name: column[kept] for name, column in numbers.items()}

        items = self._collector.item_ids(values.plain(rows[roles.items[0]]))
        self._collector.note("no item", int(np.count_nonzero(items < 0)))
        if roles.item_name:
            self.names.add(items, rows.select(roles.item_name))
        lines = {"key": key, "item": items}
        new_order = _changes(key if roles.attributes else key[:0])
        for position, name in enumerate(roles.attributes):
            cells = rows[name] if name in rows.column_names else pa.nulls(len(rows))
            texts = _texts_where_new(values.plain(cells), new_order)
            if name == roles.customer and self._plan.nobody:
                texts = pc.if_else(pc.is_in(texts, pa.array(self._plan.nobody)), None, texts)
            lines[f"order_{position}"] = texts
        return pa.record_batch(lines | numbers)

    def _purchases(self, rows: pa.Table, key: pa.Array, first_row: int) -> Mask:
        """Which lines have an id, and are no return."""
        plan, quantity = self._plan, self._plan.roles.quantity
        if plan.unheeded_quantity:
            self._unheeded_returns.append(int(_zero_or_less(rows[plan.unheeded_quantity]).sum()))
        if quantity is None or quantity not in rows.column_names:
            returned = np.zeros(len(rows), dtype=bool)
        elif plan.roles.is_guessed("quantity"):
            returned = _zero_or_less(rows[quantity])
        else:
            returned = self._numbers(rows, quantity, first_row) <= 0
        kept: Mask = ~returned & to_numpy(key.is_valid()) if key.null_count else ~returned
        returns = int(np.count_nonzero(returned))
        self._collector.note("returned", returns)
        self._collector.note("no id", len(rows) - returns - int(np.count_nonzero(kept)))
        return kept

    def _numbers(self, rows: pa.Table, name: str, first_row: int) -> Floats:
        delimiter = self._table.delimiter
        return values.numbers(rows[name], name, first_row=first_row, delimiter=delimiter)

    def _key(self, rows: pa.Table) -> pa.Array:
        """Each line's order. Integer ids stay integers, which group faster than text does."""
        names = self._plan.roles.id
        integers = pa.types.is_signed_integer(self._table.sample[names[0]].type)
        if len(names) > 1 or not integers:
            return values.joined(rows.select(names).columns)
        key = whole(rows[names[0]])
        try:
            if pa.types.is_integer(key.type):
                return key.cast(pa.int64())
            if pa.types.is_floating(key.type) or pa.types.is_null(key.type):
                return values.texts(key).cast(pa.int64())
        except pa.ArrowInvalid:
            pass
        raise InputError(
            f"Column {excerpt(names[0])} holds integers in one file and {key.type} in another. "
            f"Give it one type, for example with {flag('sql')}."
        )


def _changes(column: pa.Array) -> Mask:
    """Which cells differ from the one above. An empty cell differs from any."""
    if pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        return np.ones(len(column), dtype=bool)
    differs = pc.not_equal(column[1:], column[:-1]).fill_null(True)
    return np.append(True, to_numpy(differs))[: len(column)]


def _texts_where_new(column: pa.Array, new_order: Mask) -> pa.StringArray:
    """A column that describes orders as text, but empty where it only repeats the line above.

    Grouping passes over empty cells, so most lines need no conversion and take no room.
    """
    new = new_order | _changes(column)
    positions = pa.array(np.cumsum(new, dtype=np.int32) - 1, mask=~new)
    return values.texts(column.filter(new)).take(positions)


def returns_notice(count: int, name: str) -> Notice:
    """The notice that lines which look like returns were counted as purchases."""
    text = (
        f"Counted {counted(count, 'line')} with 0 or less in {excerpt(name)} as bought. If those "
        f"are returns, add {flag('quantity', name)}."
    )
    return Notice("returns_counted", text, Remedy(quantity=name))


def _zero_or_less(column: pa.ChunkedArray) -> Mask:
    """In a column that nobody has said holds numbers, so that no cell of it is an error."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return to_numpy(pc.less_equal(column, 0).fill_null(False))
    codes, cells = values.encode(column)
    return to_numpy(pc.match_substring_regex(cells, _ZERO_OR_LESS).fill_null(False))[codes]
