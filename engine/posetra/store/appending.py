"""Adding new orders to a stored log, in a time that follows the new rows."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database
from posetra.errors import InputError, counted, excerpt, listing
from posetra.numerics.arrays import Counts, Mask, count_by
from posetra.remedies import Remedy, flag
from posetra.store import orders, views
from posetra.store.conforming import conformed
from posetra.store.entry import Entry, Tables
from posetra.tables.columns import to_numpy, whole
from posetra.tables.levels import level_columns, level_names
from posetra.tables.orders import Orders
from posetra.tables.transactions import Transactions

_MOST_FILES = 64
"""Many small files are slow to read, so an append that finds this many joins them into one."""


@dataclass(frozen=True)
class Addition:
    """What an append writes."""

    new_orders: int
    items: pa.Table
    details: dict[str, Any]
    tables: Tables
    continued: tuple[str, ...]
    """The tables whose stored files stay, and come before the new one."""


def plan(entry: Entry, data: Transactions) -> Addition:
    """The stored log's next version. Orders that it already has are left out."""
    data = conformed(entry, data)
    id_range = orders.id_range(data)
    known = _already_stored(entry, data, id_range)
    fresh = _without(data, known) if known.any() else data
    items = _merged_items(entry.read("items"), fresh.items)
    details = dict(entry.record["details"])
    details["total"] += fresh.total
    tables: dict[str, Any] = {"items": [items]}
    tables["orders"], tables["lines"] = orders.order_rows(fresh), orders.line_rows(fresh)
    new_orders = int(np.count_nonzero(~known))
    if not new_orders:
        return Addition(0, items, details, tables | {"orders": [], "lines": []}, orders.TABLES)

    ranges = [*details["id_ranges"], orders.id_range(fresh) if known.any() else id_range]
    if len(ranges) <= _MOST_FILES:
        return Addition(new_orders, items, details | {"id_ranges": ranges}, tables, orders.TABLES)
    for table in orders.TABLES:
        tables[table] = itertools.chain(_row_groups(entry, table), tables[table])
    tables["orders"] = orders.respelled(tables["orders"], entry)
    whole_range = [min(first for first, _ in ranges), max(last for _, last in ranges)]
    return Addition(new_orders, items, details | {"id_ranges": [whole_range]}, tables, ())


def _already_stored(entry: Entry, data: Transactions, id_range: list[list[Any]]) -> Mask:
    """Which of the new orders the log has. Only files whose ids reach into theirs are read."""
    known = np.zeros(sum(map(len, data.order_batches())), dtype=bool)
    parts = [
        part
        for part, (first, last) in enumerate(entry.record["details"]["id_ranges"])
        if first <= id_range[1] and id_range[0] <= last
    ]
    if not parts:
        return known
    with database.connect({"new_ids": _reader(_numbered_ids(data))}) as connection:
        views.attach_files(connection, "orders", [entry.path("orders", part) for part in parts])
        found = database.named(connection, "orders/already_stored").to_arrow_table()
        known[to_numpy(found["position"])] = True
        if known.any():
            views.attach_files(connection, "lines", [entry.path("lines", part) for part in parts])
            _check_unchanged(connection, entry.name, _only(data, known))
    return known


def _check_unchanged(connection: database.Connection, name: str, again: Transactions) -> None:
    """To skip an order that differs from the stored one would lose data without a word."""
    connection.register("new_orders", _reader(orders.order_rows(again)))
    connection.register("new_lines", _reader(orders.line_rows(again)))
    ((changed, example),) = database.named(connection, "orders/changed_orders").fetchall()
    if changed:
        raise InputError(
            f"{excerpt(name)} already has {counted(changed, 'order')} of {again.origin.name}, such "
            f"as {excerpt(example)}, but with other lines or values. Nothing was changed. If ids "
            f"start again in each period, add the date's column to {flag('id')}. If orders were "
            "corrected, or span two files, import all the files together with "
            f"{flag('replace', True)}."
        )


def _reader(pieces: Iterator[pa.Table]) -> pa.RecordBatchReader:
    first = next(pieces)
    batches = (batch for piece in itertools.chain([first], pieces) for batch in piece.to_batches())
    return pa.RecordBatchReader.from_batches(first.schema, batches)


def _numbered_ids(data: Transactions) -> Iterator[pa.Table]:
    start = 0
    for batch in data.order_batches():
        positions = np.arange(start, start + len(batch))
        yield pa.table({"order_id": batch.ids.cast(pa.string()), "position": positions})
        start += len(batch)


def _only(data: Transactions, wanted: Mask) -> Transactions:
    """The log with only these orders in its stream of orders. Its counts stay as they were."""

    def order_stream() -> Iterator[Orders]:
        start = 0
        for batch in data.order_batches():
            rows = np.flatnonzero(wanted[start : start + len(batch)])
            start += len(batch)
            if len(rows):
                yield batch.take(rows)

    return replace(data, order_stream=order_stream)


def _without(data: Transactions, unwanted: Mask) -> Transactions:
    """The other orders, counted afresh."""
    rest = _only(data, ~unwanted)
    counts: Counts = np.zeros(data.items.num_rows, dtype=np.int64)
    total = 0
    for batch in rest.as_sets().order_batches():
        baskets = batch.baskets
        counts += count_by(baskets.items, np.repeat(baskets.counts, baskets.sizes), len(counts))
        total += int(baskets.counts.sum())
    items = data.items.set_column(data.items.column_names.index("count"), "count", pa.array(counts))
    return replace(rest, items=items, total=total)


def _merged_items(stored: pa.Table, new: pa.Table) -> pa.Table:
    given = {*stored.column_names, *new.column_names}
    tables = {"stored": stored, "new": new}
    for side, table in tables.items():
        for detail in ("label", "group"):
            if detail not in table.column_names:
                table = table.append_column(detail, pa.nulls(table.num_rows, pa.string()))
        tables[side] = table
    merged = database.run("orders/merge_items", tables)
    columns = {name: whole(merged[name]) for name in merged.column_names if name in given}
    return pa.table(columns | _merged_levels(columns["name"], stored, new))


def _merged_levels(names: pa.Array, stored: pa.Table, new: pa.Table) -> dict[str, pa.Array]:
    """The columns of the levels. As for groups, the newer product table wins where it knows."""
    levels = level_columns(stored) or level_columns(new)
    if level_columns(new) not in ([], levels):
        raise InputError(
            f"The stored log has the levels {listing(level_names(stored))}. Give the same.",
            Remedy(item_levels=tuple(level_names(stored))),
        )

    def merged(level: str) -> pa.Array:
        sides = (side for side in (new, stored) if level in side.column_names)
        return whole(pc.coalesce(*(s[level].take(pc.index_in(names, s["name"])) for s in sides)))

    return {level: merged(level) for level in levels}


def _row_groups(entry: Entry, table: str) -> Iterator[pa.Table]:
    import pyarrow.parquet as pq

    for path in entry.paths(table):
        with open(path, "rb") as file:
            parquet = pq.ParquetFile(file)
            yield from map(parquet.read_row_group, range(parquet.num_row_groups))
