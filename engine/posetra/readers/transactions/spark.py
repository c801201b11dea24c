"""Transactions from a Spark DataFrame.

An executor makes the plan from a sample, and Spark groups order lines by their id. After that every
layout has a basket in each row, and the usual readers run on the executors: once to count the
vocabulary, and once to number the items. No order reaches the driver.
"""

import functools
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import pyarrow as pa

from posetra.errors import InputError, PosetraError
from posetra.readers.detect.sample import HEAD_ROWS, SPREAD_ROWS, Sample
from posetra.readers.scan.table_stream import memory_table
from posetra.readers.transactions.basket_tables import ROW_LAYOUTS
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.item_names import NameTally
from posetra.readers.transactions.plan import Plan, Request
from posetra.readers.transactions.planning import layout_words, noun_of, plan_baskets
from posetra.readers.transactions.row_layout import Batch
from posetra.readers.transactions.spark_orders import grouped_orders
from posetra.tables.baskets import Baskets, itemset_schema
from posetra.tables.origin import Notice, Origin
from posetra.tables.spark import SparkTransactions, gather, map_partitions, packed, unpacked
from posetra.tables.transactions import Transactions

T = TypeVar("T")

FRAME_NAME = "the Spark DataFrame"


@dataclass(frozen=True)
class _Detected:
    """What an executor makes of a sample."""

    plan: Plan
    columns: list[str]
    notices: list[Notice]
    item_cells: bytes
    """The first cells of the items' columns, by which every executor splits them alike."""


@dataclass
class _Rows:
    """Stands in for every sample with the rows that an executor was sent."""

    rows: pa.Table
    is_whole: bool
    spread_by: list[list[int]] = field(default_factory=list)
    """The positions of the key, for each spread sample that was asked for."""

    def head(self, columns: list[str]) -> Sample:
        return Sample(self.rows.select(columns), self.is_whole)

    def spread(self, columns: list[str], by: Sequence[str] = ()) -> Sample:
        self.spread_by.append([self.rows.column_names.index(name) for name in by])
        return self.head(columns)


def read_spark(frame: Any, request: Request) -> SparkTransactions:
    """The baskets stay on the executors. The vocabulary and its counts reach the driver."""
    header = frame.columns
    # Columns go by position, as Spark reads dots and backticks in a name.
    frame = frame.toDF(*(f"c{position}" for position in range(len(header))))
    found = _detected(frame, header, request)
    plan, collector = found.plan, Collector(request.sequences)

    def select(names: Sequence[str]) -> Any:
        return frame.select(*(f"c{found.columns.index(name)}" for name in names))

    if plan.layout != "lines":
        rows = select(plan.columns(with_id=False))
    elif request.sequences or plan.ids_on_first_lines:
        raise InputError(
            "Spark keeps no row order. Give sequences as a list column, and an id on every line."
        )
    else:
        # The orders stay cached until this function returns.
        _cached, rows, plan = grouped_orders(frame, found.columns, plan, collector)
        found = replace(found, plan=plan)

    for census in _from_executors(rows, functools.partial(_census, found, request.sequences)):
        collector.absorb(census)
    if plan.with_zeros and not collector.has_gaps:
        found = replace(found, plan=(plan := replace(plan, with_zeros=())))
    origin = Origin(FRAME_NAME, noun=noun_of(plan)).noting(*found.notices)
    data = collector.finish(origin, layout_words(plan), plan.attributes, in_row_order=False)
    if plan.layout == "lines" and plan.roles.item_name:
        data = _labelled(data, select(plan.roles.columns("items", "item_name")), plan)
    vocabulary = data.items["name"].combine_chunks()

    def numbered(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        local = Collector(request.sequences, plan.quantity_mark)
        local.register(vocabulary)
        return (baskets.to_arrow() for baskets in _baskets(found, batches, local))

    itemsets = map_partitions(rows, numbered, itemset_schema(len(plan.attributes)))
    log = SparkTransactions.of(data, itemsets, roles=plan.roles, from_lines=plan.layout == "lines")
    log.frame.count()  # Fills the cache now, so the baskets are those that were just counted.
    return log


def _detected(frame: Any, header: list[str], request: Request) -> _Detected:
    """The plan from the first rows, or from rows all over the frame where those show too little."""
    from pyspark.sql import functions as sql

    def detect(rows: Any, is_head: bool) -> tuple[_Detected | PosetraError, list[list[int]]]:
        task = functools.partial(_detect, header, request, is_head)
        return _from_executors(rows.repartition(1), task)[0]

    found, spread_by = detect(frame.limit(HEAD_ROWS + 1), is_head=True)
    if spread_by:
        flat = [name for name, kind in frame.dtypes if "<" not in kind]
        key = [f"c{position}" for position in spread_by[-1]] or flat
        found, _ = detect(frame.orderBy(sql.xxhash64(*key)).limit(SPREAD_ROWS), is_head=False)
    if isinstance(found, PosetraError):
        raise found
    return found


def _detect(
    header: list[str], request: Request, is_head: bool, batches: Iterator[pa.RecordBatch]
) -> tuple[_Detected | PosetraError, list[list[int]]]:
    """On an executor: the plan or the refusal, and the spread samples that it asked for."""
    if not (filled := list(filter(len, batches))):
        raise InputError(f"{FRAME_NAME} has no rows. Give a source with data in it.")
    rows = pa.Table.from_batches(filled).rename_columns(header)
    table = memory_table(FRAME_NAME, rows)
    sampler = _Rows(rows.rename_columns(table.columns), is_head and len(rows) <= HEAD_ROWS)
    try:
        plan = plan_baskets(table, request, sampler)
    except PosetraError as error:
        return error, sampler.spread_by
    cells = table.sample.select(plan.roles.items)
    if plan.layout == "lines":  # Once grouped, an order's items are a list.
        cells = pa.table({plan.roles.items[0]: pa.array([], pa.list_(pa.string()))})
    return _Detected(plan, table.columns, table.notices, packed(cells)), sampler.spread_by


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


def _census(found: _Detected, sequences: bool, batches: Iterator[pa.RecordBatch]) -> dict[str, Any]:
    local = Collector(sequences, found.plan.quantity_mark)
    try:
        for baskets in _baskets(found, batches, local):
            local.count(baskets)
    except InputError as error:
        raise InputError(f"{error.text} (Spark's rows are numbered within a batch.)") from None
    return local.census()


def _baskets(
    found: _Detected, batches: Iterator[pa.RecordBatch], collector: Collector
) -> Iterator[Baskets]:
    plan, sample = found.plan, memory_table(FRAME_NAME, unpacked(found.item_cells))
    layout = ROW_LAYOUTS["baskets" if plan.layout == "lines" else plan.layout]
    for batch in batches:
        rows = pa.table(batch).rename_columns(plan.columns(with_id=False))
        yield Batch(rows, 0, sample, plan, collector).baskets(layout)


def _labelled(data: Transactions, lines: Any, plan: Plan) -> Transactions:
    """The log with its items' names. ``lines`` has the item, then the columns of its name."""
    vocabulary = data.items["name"].combine_chunks()

    def tallied(batches: Iterator[pa.RecordBatch]) -> list[pa.Table]:
        local, names = Collector(False, plan.quantity_mark), NameTally()
        local.register(vocabulary)
        for rows in map(pa.table, batches):
            names.add(local.item_ids(rows.column(0)), rows.remove_column(0))
        return names.counts

    names = NameTally()
    names.counts = [counts for part in _from_executors(lines, tallied) for counts in part]
    return names.labelled(data)
