"""Grouping order lines on Spark, with the results that ``order_lines`` gives here."""

import functools
import operator
from typing import Any

from posetra.errors import InputError
from posetra.readers.transactions.collector import Collector
from posetra.readers.transactions.grouping import Clash, settle_clashes, varies_within_order
from posetra.readers.transactions.order_lines import returns_notice
from posetra.readers.transactions.plan import Plan
from posetra.remedies import flag
from posetra.tables.spark import Kept, parallelism


def grouped_orders(
    frame: Any, columns: list[str], plan: Plan, collector: Collector
) -> tuple[Kept, Any, Plan]:
    """One row for each order: its items as a list, then its weight and its attributes.

    Args:
        frame: The lines. Its column c0 is the first of ``columns``, and so on.

    Returns:
        What keeps the orders cached, the orders, and the plan without any guess that they refute.
    """
    from pyspark.sql import functions as sql

    cells = {name: _cleaned(frame, position) for position, name in enumerate(columns)}
    keys = [cells[name].alias(f"key{position}") for position, name in enumerate(plan.roles.id)]
    item, *others = plan.columns(with_id=False)
    if plan.nobody:
        who = cells[customer := str(plan.roles.customer)]
        is_nobody = who.cast("string").isin(*plan.nobody, *(f"{n}.0" for n in plan.nobody))
        cells[customer] = sql.when(~is_nobody, who)
    ends = [
        end(cells.get(name, sql.lit(None).cast("string"))).alias(f"{end.__name__}{position}")
        for position, name in enumerate(others)
        for end in (sql.min, sql.max)
    ]
    items = sql.collect_list(f"c{columns.index(item)}").alias("items")
    orders = _purchases(frame, cells, plan, collector).groupBy(*keys).agg(items, *ends)
    # Every pass starts a Python task for each partition, so Spark's usual 200 would mostly idle.
    kept = Kept(orders.coalesce(2 * parallelism(frame.sparkSession)))

    differs = [sql.col(f"min{at}") != sql.col(f"max{at}") for at in range(len(others))]
    total, *counts = kept.frame.agg(sql.count("*"), *map(sql.count_if, differs)).first()
    clashes = []
    for at, (name, count) in enumerate(zip(others, counts, strict=True)):
        if count and not plan.is_lenient(name):
            example = kept.frame.where(differs[at]).select("key0", f"min{at}", f"max{at}").first()
            raise varies_within_order(plan, name, *example)
        clashes.append(Clash(name, count))
    plan = settle_clashes(plan, clashes, total, collector.notices, may_drop=True)
    still_read = (f"min{others.index(name)}" for name in plan.columns(with_id=False)[1:])
    return kept, kept.frame.select("items", *still_read), plan


def _cleaned(frame: Any, position: int) -> Any:
    """A column that is trimmed, and null where it is empty."""
    from pyspark.sql import functions as sql

    column, kind = sql.col(f"c{position}"), frame.dtypes[position][1]
    if kind == "string":
        return sql.nullif(sql.regexp_replace(column, r"(?U)^\s+|\s+$", ""), sql.lit(""))
    return sql.when(~sql.isnan(column), column) if kind in ("float", "double") else column


def _purchases(frame: Any, cells: dict[str, Any], plan: Plan, collector: Collector) -> Any:
    """The lines that have an id, and are no return."""
    from pyspark.sql import functions as sql

    roles = plan.roles
    has_id = functools.reduce(operator.or_, (cells[name].isNotNull() for name in roles.id))
    returned = unreadable = unheeded = sql.lit(False)
    if roles.quantity in cells:
        number = cells[roles.quantity].try_cast("double")
        returned = sql.coalesce(number <= 0, returned)
        if not roles.is_guessed("quantity"):
            unreadable = cells[roles.quantity].isNotNull() & number.isNull()
    if plan.unheeded_quantity:
        unheeded = cells[plan.unheeded_quantity].try_cast("double") <= 0
    kept = has_id & ~returned
    no_item = kept & cells[roles.items[0]].isNull()
    tests = ~has_id & ~returned, no_item, returned, unreadable, unheeded
    counts = frame.agg(*map(sql.count_if, tests)).first()
    without_id, without_item, returns, not_numbers, counted_returns = counts
    if not_numbers:
        raise InputError(
            f"{not_numbers:,} cells of {flag('quantity')} hold no number. Correct them."
        )
    collector.note("no id", without_id)
    collector.note("no item", without_item)
    collector.note("returned", returns)
    if counted_returns:
        collector.notices.append(returns_notice(counted_returns, str(plan.unheeded_quantity)))
    return frame.where(kept)
