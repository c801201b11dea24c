"""The tables of ``inspect``: what each column was taken for, and the first baskets."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from posetra import database
from posetra.readers.detect.sample import flat_columns
from posetra.readers.scan import values
from posetra.readers.scan.table_stream import TableStream
from posetra.tables.baskets import Baskets
from posetra.tables.columns import free_names, lists, whole
from posetra.tables.roles import ROLE_NAMES, Roles
from posetra.tables.transactions import Transactions

Parts: TypeAlias = Mapping[str, tuple[str, str]]
"""The role of each column that has one, and the reason for it."""
Tallies: TypeAlias = Mapping[str, tuple[int | None, int | None]]
"""Each column's number of distinct values, and of empty cells."""

SAMPLE_SIZE = 10

_COLUMNS = pa.schema(
    [(name, pa.string()) for name in ("column", "role", "reason")]
    + [(name, pa.int64()) for name in ("distinct", "missing")]
)
_TALLY = pa.schema([("position", pa.int64()), ("value", pa.string()), ("empty", pa.int64())])


def tallies_of(table: TableStream) -> Tallies:
    """Counted in the whole table, which can still be read afterwards. Lists are not counted."""
    flat = flat_columns(table, table.columns)
    found: dict[str, tuple[int | None, int | None]] = dict.fromkeys(table.columns, (None, None))

    def batches() -> Iterator[pa.RecordBatch]:
        for rows in table.peek(flat):
            parts = [_distinct(position, column) for position, column in enumerate(rows.columns)]
            yield pa.concat_batches(parts)

    if flat:
        cells = pa.RecordBatchReader.from_batches(_TALLY, batches())
        for row in database.run("roles/tallies", {"cells": cells}).to_pylist():
            found[flat[row["position"]]] = row["distinct"], row["missing"]
    return found


def _distinct(position: int, column: pa.ChunkedArray) -> pa.RecordBatch:
    """A batch's values in one column. The first of them carries its number of empty cells."""
    codes, texts = values.encode(column)
    empty = np.zeros(len(texts), dtype=np.int64)
    empty[:1] = texts.take(codes).null_count if texts.null_count else 0
    return pa.record_batch([np.full(len(texts), position), texts, empty], schema=_TALLY)


def parts_of(roles: Roles) -> Parts:
    """A log's roles by column. A column with two has the more telling: customer before kept."""
    parts: dict[str, tuple[str, str]] = {}
    for role, word in ROLE_NAMES.items():
        usual = "has no other role" if role == "items" and len(roles.items) > 1 else "given"
        for name in roles.columns(role):
            parts.setdefault(name, (word, roles.reasons.get(role, usual)))
    return parts


def column_table(parts: Parts, tallies: Tallies) -> pa.Table:
    """The table ``columns``."""
    rows = [
        (name, *parts.get(name, (None, None)), *tallies.get(name, (None, None)))
        for name in tallies or parts
    ]
    return pa.Table.from_pylist([dict(zip(_COLUMNS.names, r, strict=True)) for r in rows], _COLUMNS)


def first_baskets(data: Transactions) -> pa.Table:
    """The table ``sample``: ``order``, ``items``, their ``labels``, and the kept columns."""
    columns: dict[str, pa.Array] = {}
    if data.has_orders:
        orders = next(data.order_batches())
        orders = orders.take(np.arange(min(len(orders), SAMPLE_SIZE)))
        columns["order"], baskets = orders.ids.cast(pa.string()), orders.baskets
    else:
        baskets = Baskets.from_arrow(next(iter(data.stream())).slice(0, SAMPLE_SIZE))
    columns["items"] = data.names(baskets.offsets, baskets.items)
    if "label" in data.items.column_names:
        columns["labels"] = lists(baskets.offsets, whole(data.items["label"]).take(baskets.items))
    if data.roles.weight:
        columns["count"] = pa.array(baskets.counts)
    kept = zip(free_names(data.attributes, columns), baskets.attributes, strict=True)
    return pa.table(columns | dict(kept))
