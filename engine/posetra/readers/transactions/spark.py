"""Transactions from a Spark DataFrame.

Spark groups order lines by their id. After that every layout has a basket in each row, and the
usual readers run on the executors: once to count the vocabulary, and once to number the items.
"""

import functools
import operator
import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import pyarrow as pa

from posetra.errors import InputError, PosetraError
from posetra.readers.scan.table_stream import SAMPLE_ROWS, memory_table
from posetra.readers.transactions.basket_tables import Batch, Roles
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.customers import special_columns
from posetra.readers.transactions.grouping import varies_within_order
from posetra.readers.transactions.order_lines import likely_quantity, returns_notice
from posetra.readers.transactions.roles import assign_roles, layout_words
from posetra.remedies import flag
from posetra.tables.baskets import Baskets, itemset_schema
from posetra.tables.names import Columns
from posetra.tables.origin import Notice, Origin
from posetra.tables.spark import (
    Kept,
    SparkTransactions,
    gather,
    map_partitions,
    packed,
    parallelism,
    unpacked,
)

T = TypeVar("T")

FRAME_NAME = "the Spark DataFrame"


@dataclass(frozen=True)
class _Plan:
    """What an executor makes of the first rows."""

    columns: list[str]
    layout: str
    roles: Roles
    quantity: list[str]
    likely_quantity: list[str]
    special: dict[str, Any]
    notices: list[Notice]
    item_cells: bytes
    """The first cells of the items' columns, by which every executor splits them alike."""


def read_spark(
    frame: Any,
    layout: str | None,
    columns: dict[str, Columns],
    separator: str | None,
    sequences: bool,
) -> SparkTransactions:
    """The baskets stay on the executors. The vocabulary and its counts reach the driver."""
    header = frame.columns
    # Columns go by position, as Spark reads dots and backticks in a name.
    frame = frame.toDF(*(f"c{position}" for position in range(len(header))))
    detect = functools.partial(_detect, header, layout, columns, separator)
    (plan,) = _from_executors(frame.limit(SAMPLE_ROWS).repartition(1), detect)
    collector, names = Collector(sequences), plan.roles.columns(with_id=False)
    if plan.layout == "lines":
        if sequences:
            raise InputError("Spark keeps no row order. Give sequences as a list column.")
        # The orders stay cached until this function returns.
        _grouped, frame = _orders(frame, plan, collector)
    else:
        frame = frame.select(*(f"c{plan.columns.index(name)}" for name in names))

    def census(batches: Iterator[pa.RecordBatch]) -> dict[str, Any]:
        local = Collector(sequences)
        try:
            for baskets in _baskets(plan, batches, local):
                local.count(baskets)
        except InputError as error:
            raise InputError(f"{error.text} (Spark's rows are numbered within a batch.)") from None
        return local.census()

    for found in _from_executors(frame, census):
        collector.absorb(found)
    origin, words = Origin(FRAME_NAME).noting(*plan.notices), layout_words(plan.layout, plan.roles)
    data = collector.finish(origin, words, plan.roles.attributes, in_row_order=False)
    vocabulary = data.items["name"].combine_chunks()

    def numbered(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        local = Collector(sequences)
        local.register(vocabulary)
        return (baskets.to_arrow() for baskets in _baskets(plan, batches, local))

    itemsets = map_partitions(frame, numbered, itemset_schema(len(plan.roles.attributes)))
    log = SparkTransactions.of(data, itemsets, **plan.special)
    log.frame.count()  # Fills the cache now, so the baskets are those that were just counted.
    return log


def _from_executors(frame: Any, function: Callable[[Iterator[pa.RecordBatch]], T]) -> list[T]:
    """A function's result for each partition. Posetra's errors are raised here, as they are."""

    def outcome(batches: Iterator[pa.RecordBatch]) -> bytes:
        try:
            return pickle.dumps(function(batches))
        except PosetraError as error:
            return pickle.dumps(error)

    results = list(map(pickle.loads, gather(frame, outcome)))
    for result in results:
        if isinstance(result, PosetraError):
            raise result
    return results


def _detect(
    header: list[str],
    layout: str | None,
    columns: dict[str, Columns],
    separator: str | None,
    batches: Iterator[pa.RecordBatch],
) -> _Plan:
    if not (rows := list(filter(len, batches))):
        raise InputError(f"{FRAME_NAME} has no rows. Give a source with data in it.")
    table = memory_table(FRAME_NAME, pa.Table.from_batches(rows).rename_columns(header))
    layout, roles = assign_roles(table, layout, columns, separator)
    quantity = table.find_one(columns["quantity"], flag("quantity"))
    if quantity and layout != "lines":
        raise InputError(
            f"{flag('quantity')} describes order lines. Leave it out, or give {flag('id')} and "
            f"{flag('item')}."
        )
    cells = table.sample.select(roles.items)
    if layout == "lines":  # Once grouped, an order's items are a list.
        cells = pa.table({roles.items[0]: pa.array([], pa.list_(pa.string()))})
    return _Plan(
        columns=table.columns,
        layout=layout,
        roles=roles,
        quantity=quantity,
        likely_quantity=[] if quantity else likely_quantity(table, roles)[:1],
        special=special_columns(table, columns, roles),
        notices=table.notices,
        item_cells=packed(cells),
    )


def _baskets(
    plan: _Plan, batches: Iterator[pa.RecordBatch], collector: Collector
) -> Iterator[Baskets]:
    names, sample = (
        plan.roles.columns(with_id=False),
        memory_table(FRAME_NAME, unpacked(plan.item_cells)),
    )
    for batch in batches:
        rows = Batch(
            table=pa.table(batch).rename_columns(names),
            first_row=0,
            source=sample,
            roles=plan.roles,
            collector=collector,
        )
        yield rows.baskets("baskets" if plan.layout == "lines" else plan.layout)


def _orders(frame: Any, plan: _Plan, collector: Collector) -> tuple[Kept, Any]:
    """One row for each order: its items as a list, then its weight and its attributes."""
    from pyspark.sql import functions as sql

    kinds = [kind for _, kind in frame.dtypes]

    def cleaned(name: str) -> Any:
        position = plan.columns.index(name)
        column = sql.col(f"c{position}")
        if kinds[position] == "string":
            return sql.nullif(sql.regexp_replace(column, r"(?U)^\s+|\s+$", ""), sql.lit(""))
        is_float = kinds[position] in ("float", "double")
        return sql.when(~sql.isnan(column), column) if is_float else column

    roles = plan.roles
    has_id = functools.reduce(operator.or_, (cleaned(name).isNotNull() for name in roles.id))
    returned = unreadable = unheeded = sql.lit(False)
    for name in plan.quantity:
        number = cleaned(name).try_cast("double")
        returned = sql.coalesce(number <= 0, returned)
        unreadable = cleaned(name).isNotNull() & number.isNull()
    for name in plan.likely_quantity:
        unheeded = cleaned(name).try_cast("double") <= 0
    tests = ~has_id & ~returned, returned, unreadable, unheeded
    without_id, returns, not_numbers, counted_returns = frame.agg(*map(sql.count_if, tests)).first()
    if not_numbers:
        raise InputError(
            f"{not_numbers:,} cells of {flag('quantity')} hold no number. Correct them."
        )
    collector.note("no id", without_id)
    collector.note("returned", returns)
    if counted_returns:
        collector.notices.append(returns_notice(counted_returns, plan.likely_quantity[0]))

    keys = [cleaned(name).alias(f"key{position}") for position, name in enumerate(roles.id)]
    others = roles.columns(with_id=False)[1:]
    item = sql.collect_list(f"c{plan.columns.index(roles.items[0])}").alias("items")
    ends = [
        end(cleaned(name)).alias(f"{end.__name__}{position}")
        for position, name in enumerate(others)
        for end in (sql.min, sql.max)
    ]
    orders = frame.where(has_id & ~returned).groupBy(*keys).agg(item, *ends)
    # Every pass starts a Python task for each partition, so Spark's usual 200 would mostly idle.
    kept = Kept(orders.coalesce(2 * parallelism(frame.sparkSession)))
    for position, name in enumerate(others):
        low, high = f"min{position}", f"max{position}"
        if (
            clash := kept.frame.where(sql.col(low) != sql.col(high))
            .select("key0", low, high)
            .first()
        ):
            raise varies_within_order(name, *clash)
    return kept, kept.frame.select("items", *(f"min{at}" for at in range(len(others))))
