"""The layout with one item of one order in each row, in any order and of any size."""

import itertools
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt
from posetra.numerics.arrays import Floats
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import Columns, TableStream
from posetra.readers.transactions import buckets
from posetra.readers.transactions.basket_tables import Roles, numbered_batches, weights
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.grouping import Grouper
from posetra.remedies import flag
from posetra.runtime import parallel
from posetra.tables.columns import whole
from posetra.tables.orders import Orders
from posetra.tables.origin import Notice

_QUANTITY = re.compile(r"((item|line|order|sales)[\W_]*)?(quantity|qty|units)[\W_]*(ordered|sold)?")
_ZERO_OR_LESS = r"^([-−(]\s*[\d.,]+\)?|[\d.,]+-|0+([.,]0*)?)$"


def read_order_lines(
    table: TableStream, roles: Roles, collector: Collector, columns: dict[str, Columns]
) -> bool:
    """Collect a basket for each order. True if they come in the order of their first lines."""
    encoder = _Encoder(table, roles, collector, columns)
    grouper = Grouper(collector, roles.attributes, roles.weight)
    batches = parallel(encoder.encode, numbered_batches(table, encoder.columns))
    head, fits = buckets.take_while_fitting(batches)
    found: Iterator[Orders] = iter(())
    if not fits:
        found = parallel(grouper.by_sql, buckets.whole_orders(head, batches))
    elif any(map(len, head)):
        found = grouper.in_first_line_order(pa.Table.from_batches(head))
    for orders in itertools.chain.from_iterable(map(Orders.in_batches, found)):
        collector.add_orders(orders.with_id_attribute() if roles.keep_id else orders)
    collector.notices += encoder.notices()
    return fits


class _Encoder:
    """Turns a source's rows into the lines that ``Grouper`` takes."""

    def __init__(
        self, table: TableStream, roles: Roles, collector: Collector, columns: dict[str, Columns]
    ) -> None:
        self._table, self._roles, self._collector = table, roles, collector
        self._quantity = table.find_one(columns["quantity"], flag("quantity"))
        self._value = table.find_one(columns["value"], flag("value"))
        self._likely_quantity = [] if self._quantity else likely_quantity(table, roles)
        self._unheeded_returns: list[int] = []
        wanted = roles.columns(with_id=True) + self._quantity + self._value + self._likely_quantity
        self.columns = list(dict.fromkeys(wanted))

    def encode(self, numbered: tuple[pa.Table, int]) -> pa.RecordBatch:
        """A batch's purchases. ``numbered`` also has the number of rows before it."""
        rows, first_row = numbered
        roles = self._roles
        lines = {"key": self._key(rows), "item": values.plain(rows[roles.items[0]])}
        described = [values.texts(rows[name]) for name in roles.attributes]
        if roles.weight:
            described.append(pa.array(weights(rows, self._table, roles.weight, first_row)))
        lines |= {f"order_{position}": column for position, column in enumerate(described)}
        if self._value:
            lines["value"] = pa.array(self._numbers(rows, self._value[0], first_row))
        if self._likely_quantity:
            self._unheeded_returns.append(_count_zero_or_less(rows[self._likely_quantity[0]]))

        batch = pa.record_batch(lines)
        if self._quantity:
            returned = self._numbers(rows, self._quantity[0], first_row) <= 0
            self._collector.note("returned", int(np.count_nonzero(returned)))
            batch = batch.filter(pa.array(~returned))
        if batch["key"].null_count:
            self._collector.note("no id", batch["key"].null_count)
            batch = batch.filter(batch["key"].is_valid())
        items = pa.array(self._collector.item_ids(batch["item"]))
        return batch.set_column(1, "item", items)

    def _numbers(self, rows: pa.Table, name: str, first_row: int) -> Floats:
        delimiter = self._table.delimiter
        return values.numbers(rows[name], name, first_row=first_row, delimiter=delimiter)

    def _key(self, rows: pa.Table) -> pa.Array:
        """Integer ids stay integers, which group faster than text does."""
        names = self._roles.id
        if len(names) > 1 or not pa.types.is_signed_integer(self._table.sample[names[0]].type):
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

    def notices(self) -> list[Notice]:
        """What the user should know, once all rows are encoded."""
        returns = sum(self._unheeded_returns)
        return [returns_notice(returns, self._likely_quantity[0])] if returns else []


def likely_quantity(table: TableStream, roles: Roles) -> list[str]:
    """The first column without a part that is named like a quantity, if there is one."""
    return [
        name
        for name in table.others(roles.items, roles.id, roles.weight)
        if _QUANTITY.fullmatch(name.lower()) and not pa.types.is_nested(table.sample[name].type)
    ][:1]


def returns_notice(count: int, name: str) -> Notice:
    """The notice that lines which look like returns were counted as purchases."""
    return Notice(
        "returns_counted",
        f"Counted {counted(count, 'line')} with 0 or less in {excerpt(name)} as bought. If "
        f"those are returns, add {flag('quantity', name)}.",
    )


def _count_zero_or_less(column: pa.ChunkedArray) -> int:
    """In a column that nobody has said holds numbers, so no cell of it is an error."""
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return int(pc.sum(pc.less_equal(column, 0), min_count=0).as_py())
    codes, cells = values.encode(column)
    matches = pc.match_substring_regex(cells, _ZERO_OR_LESS)
    return int(pc.sum(matches.take(codes), min_count=0).as_py())
