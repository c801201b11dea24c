"""The layout with one item of one order in each row, in any order and of any size.

Lines are dealt into buckets by a hash of their order id, so that each bucket holds whole orders and
fits in memory. The time is linear in the lines.
"""

import itertools
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.errors import InputError, excerpt
from posetra.order.arrays import Array, offsets_of
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.readers.transactions.basket_tables import Roles, numbered_batches, weights
from posetra.readers.transactions.collector import Collector
from posetra.runtime import parallel, resources
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy, whole
from posetra.tables.spool import Spool

_BUCKETS = 256


def read_order_lines(sheet: TableStream, roles: Roles, collector: Collector) -> bool:
    """Collect a basket for each order. True if they come in the order of their first lines."""
    integer_ids = len(roles.id) == 1 and pa.types.is_signed_integer(sheet.sample[roles.id[0]].type)

    def encode(numbered: tuple[pa.Table, int]) -> pa.RecordBatch:
        table, first_row = numbered
        key = (
            _integers(table, roles)
            if integer_ids
            else values.joined(table.select(roles.id).columns)
        )
        extra = [values.texts(table[name]) for name in roles.attributes]
        if roles.weight:
            extra.append(pa.array(weights(table, sheet, roles.weight, first_row)))
        if key.null_count:
            collector.note("no id", key.null_count)
            valid = key.is_valid()
            table, key, extra = (
                table.filter(valid),
                key.drop_null(),
                [c.filter(valid) for c in extra],
            )
        columns = [key, pa.array(collector.item_ids(table[roles.items[0]])), *extra]
        return pa.record_batch(columns, ["key", "item", *map(str, range(len(extra)))])

    batches = parallel(encode, numbered_batches(sheet, roles.columns(with_id=True)))
    head: list[pa.RecordBatch] = []
    for batch in batches:
        head.append(batch)
        if sum(map(len, head)) > 2 * resources().batch_values:
            groups = _buckets(itertools.chain(_drain(head), batches))
            for baskets in parallel(lambda lines: _orders(lines, roles, collector), groups):
                collector.add(baskets)
            return False
    if head:
        collector.add(_orders(pa.Table.from_batches(head), roles, collector))
    return True


def _drain(batches: list[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    while batches:
        yield batches.pop(0)


def _integers(table: pa.Table, roles: Roles) -> pa.Array:
    key = whole(table[roles.id[0]])
    if not (pa.types.is_integer(key.type) or pa.types.is_floating(key.type)):
        raise InputError(
            f"Column {excerpt(roles.id[0])} holds integers in one file and {key.type} in another. "
            "Give it one type, for example with --sql."
        )
    return (key if pa.types.is_integer(key.type) else values.texts(key)).cast(pa.int64())


def _buckets(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    """The lines again, in tables that each hold whole orders. An order keeps its lines' order."""

    def deal(batch: pa.RecordBatch) -> tuple[pa.RecordBatch, Array]:
        keys = pa.table({"key": batch["key"]})
        bucket = to_numpy(database.run("order_buckets", {"lines": keys}, buckets=_BUCKETS)[0])
        return batch.take(np.argsort(bucket, kind="stable")), np.bincount(bucket, None, _BUCKETS)

    spool = Spool()
    entries: list[list[int]] = [[] for _ in range(_BUCKETS)]
    for batch, sizes in parallel(deal, batches):
        starts = offsets_of(sizes)
        for bucket in np.flatnonzero(sizes):
            entries[bucket].append(spool.append(batch.slice(starts[bucket], sizes[bucket])))
    return (pa.Table.from_batches([spool[index] for index in row]) for row in entries if row)


def _orders(lines: pa.Table, roles: Roles, collector: Collector) -> Baskets:
    orders = pc.dictionary_encode(whole(lines["key"]))
    rows, keys = to_numpy(orders.indices), orders.dictionary
    extra = [
        _per_order(whole(column), rows, keys, name)
        for column, name in zip(lines.columns[2:], roles.attributes + roles.weight, strict=True)
    ]
    counts = to_numpy(extra.pop()) if roles.weight else np.ones(len(keys), dtype=np.int64)
    if roles.keep_id:
        extra.append(keys.cast(pa.string()))
    return collector.gather(rows, to_numpy(lines["item"]), counts, extra)


def _per_order(column: pa.Array, rows: Array, keys: pa.Array, name: str) -> pa.Array:
    """An order's one value of a column. Lines that leave it empty take the others' value."""
    coded = pc.dictionary_encode(column)
    codes = to_numpy(coded.indices.fill_null(-1))
    chosen = np.full(len(keys), -1, dtype=codes.dtype)
    np.maximum.at(chosen, rows, codes)
    if (clash := (codes != chosen[rows]) & (codes >= 0)).any():
        line = int(clash.argmax())
        other = coded.dictionary[chosen[rows[line]]]
        raise varies_within_order(name, keys[rows[line]], column[line], other)
    return coded.dictionary.take(pa.array(chosen, mask=chosen < 0))


def varies_within_order(name: str, order: object, one: object, other: object) -> InputError:
    """The error for a basket's attribute or weight that differs between its lines."""
    return InputError(
        f"Column {excerpt(name)} is both {excerpt(one)} and {excerpt(other)} in order "
        f"{excerpt(order)}, but it must describe the whole basket. Choose another column, or "
        "add this one to --id if ids repeat between its values."
    )
