"""Outcomes that come apart from their baskets, by position or keyed by id."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt
from posetra.readers.scan import values
from posetra.readers.scan.raw_rows import RawRows
from posetra.readers.source import SourceOptions, open_source
from posetra.remedies import flag
from posetra.tables.baskets import Baskets
from posetra.tables.columns import free_names
from posetra.tables.orders import Orders
from posetra.tables.origin import Notice
from posetra.tables.transactions import Transactions


@dataclass(frozen=True)
class Outcomes:
    """A value for each basket."""

    name: str
    values: pa.StringArray
    keys: pa.StringArray | None = None
    inputs: tuple[str, ...] = ()


def read_outcomes(source: Any, by_index: bool = False) -> Outcomes:
    """A file or a table with a value in each row, or an id and a value.

    A mapping of single values is keyed, and with ``by_index`` so is a Series with a named index.
    """
    indexed = hasattr(source, "iloc") and source.ndim == 1 and source.index.name is not None
    if (by_index and indexed) or (
        isinstance(source, Mapping) and all(map(np.isscalar, source.values()))
    ):
        source = dict(zip(("id", "outcome"), zip(*source.items(), strict=True), strict=False))
    opened = open_source(source)
    if isinstance(grid := opened.first, RawRows) and grid.delimiter == " ":
        rows = [row for row in grid.sample if any(row)]
        if any(len(row) != 2 for row in rows) or len({row[0] for row in rows}) < len(rows):
            opened = open_source(source, SourceOptions(delimiter=","))
    sheet = opened.table()
    names = sheet.columns if len(sheet.columns) <= 2 else sheet.others()
    if len(names) > 2:
        raise InputError(
            f"{sheet.name} has {len(names)} columns. {flag('target_file')} takes one value a line, "
            "or an id and a value."
        )
    *keys, column = map(values.texts, sheet.collect(names).columns)
    if keys and not sheet.unnamed:
        repeated = [row for row in pc.value_counts(keys[0]).to_pylist() if row["counts"] > 1]
        if repeated:
            raise InputError(
                f"{sheet.name} has the id {excerpt(repeated[0]['values'])} more than once. "
                "Give each id one outcome."
            )
        return Outcomes(sheet.name, column, keys[0], opened.inputs)
    return Outcomes(sheet.name, column, None, opened.inputs)


def with_id_attribute(data: Transactions) -> Transactions:
    """A log that is already read, with its order ids as a last attribute for keyed outcomes."""
    if not data.has_orders:
        raise InputError(
            "The outcomes are keyed by id, and these baskets no longer have theirs. Give the "
            f"outcomes as {flag('target_file')} when reading or importing the baskets."
        )

    def stream() -> Iterator[pa.RecordBatch]:
        return (orders.with_id_attribute().baskets.to_arrow() for orders in data.order_batches())

    return replace(data, stream=stream, attributes=(*data.attributes, "id"))


def with_outcomes(data: Transactions, outcomes: Outcomes) -> Transactions:
    """The log with the outcomes as its target. Keyed ones replace the last attribute, the id."""
    attributes = data.attributes if outcomes.keys is None else data.attributes[:-1]
    choose = _by_position(data, outcomes) if outcomes.keys is None else _by_key(data, outcomes)

    def stream() -> Iterator[pa.RecordBatch]:
        row = 0
        for baskets in map(Baskets.from_arrow, data.stream()):
            columns = (*baskets.attributes[: len(attributes)], choose(baskets, row))
            yield replace(baskets, attributes=columns).to_arrow()
            row += len(baskets)

    def order_stream() -> Iterator[Orders]:
        for orders, baskets in zip(data.order_batches(), stream(), strict=True):
            yield replace(orders, baskets=Baskets.from_arrow(baskets))

    (name,) = free_names(["target"], attributes)
    origin = replace(data.origin, inputs=data.origin.inputs + outcomes.inputs)
    if outcomes.keys is None and data.from_lines:
        text = (
            "Matched the outcomes to the orders by position, in the order of their first lines. "
            f"Outcomes keyed by id, or a {flag('target')} column, do not depend on that."
        )
        origin = origin.noting(Notice("outcomes_by_position", text))
    if unused := len(outcomes.values) - sum(map(len, stream())):
        text = f"Ignored {counted(unused, 'id')} of {outcomes.name} with no basket."
        origin = origin.noting(Notice("outcomes_unused", text))
    return replace(
        data,
        stream=stream,
        order_stream=order_stream if data.has_orders else None,
        attributes=(*attributes, name),
        roles=data.roles.giving("target", name),
        origin=origin,
    )


def _by_position(data: Transactions, outcomes: Outcomes) -> Callable[[Baskets, int], pa.Array]:
    if not data.in_row_order:
        raise InputError(
            "These baskets no longer have their source's row order, so outcomes cannot be matched "
            "by position. Give the outcome as a column or keyed by id when reading or importing."
        )
    if (rows := sum(map(len, data.stream()))) != len(outcomes.values):
        raise InputError(
            f"There are {counted(len(outcomes.values), 'outcome')} in {outcomes.name} for "
            f"{counted(rows, 'basket')}. Give one for each basket, in the same order, and check "
            "for headers and blank lines."
        )
    return lambda baskets, row: outcomes.values.slice(row, len(baskets))


def _by_key(data: Transactions, outcomes: Outcomes) -> Callable[[Baskets, int], pa.Array]:
    def choose(baskets: Baskets, _: int) -> pa.Array:
        found = pc.index_in(baskets.attributes[-1], outcomes.keys)
        if found.null_count:
            key = baskets.attributes[-1].filter(found.is_null())[0].as_py()
            raise InputError(
                f"{outcomes.name} has no outcome for the id {excerpt(key)} of {data.origin.name}. "
                "Add it, or leave that basket out."
            )
        return outcomes.values.take(found)

    return choose
