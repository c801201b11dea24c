"""Answers from a finished run of ``interactions``, without searching again."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError
from posetra.itemsets.counting.supports import SupportCounter, cells_by_tiles
from posetra.itemsets.design.choice import choose_design
from posetra.itemsets.design.profile import LogProfile
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions import explain
from posetra.itemsets.interactions.analysis import findings_tables
from posetra.itemsets.interactions.explained import ladder_table, ladders
from posetra.itemsets.interactions.lookup import find_among
from posetra.itemsets.interactions.ranks import ranked
from posetra.itemsets.interactions.subjects import Items
from posetra.numerics.arrays import Counts, Floats, Ids, count_by, owners, row_sums
from posetra.result import Result
from posetra.tables.columns import floats, ragged, to_numpy
from posetra.tables.origin import Notice
from posetra.tables.result import summary_table
from posetra.tables.transactions import Transactions

_ABSENT = "No finding of this run holds the item"
_OF_A_LIST = ("mirror", "best_rank", "worst_rank", "mirror_of", "finding", "leads")
"""Columns that place a row among the run's others."""


def narrowed(run: Result, *, wanted: list[str], min_effect: float) -> Result:
    """The run's rows that hold every ``wanted`` item and are this strong, ranked afresh."""
    table, members = _findings(run)
    items = _items(members)
    kept = np.abs(to_numpy(table["theta"])) >= min_effect
    keys = [items["name"][find_among(items, name, _ABSENT)] for name in wanted]
    for item in keys:
        holding = members.filter(pc.equal(members["item"], item))["finding"]
        kept &= to_numpy(pc.is_in(table["finding"], holding))
    table = table.filter(kept)
    same_table = None
    if "mirror_of" in table.column_names:
        same_table = to_numpy(pc.coalesce(table["mirror_of"], table["finding"]))
    own = pc.is_in(members["finding"], table["finding"])
    tables = findings_tables(ranked(table, same_table), lambda: members.filter(own))
    tables |= {name: run[name] for name in ("offsets", "coverage", "nodes") if name in run}
    for name in ("explained", "ladders"):
        if name in run:
            tables[name] = partial(_holding, run, name, keys)
    tables["summary"] = summary_table(**run.summary | {"reported": table.num_rows})
    filters = {
        "containing": [*run.parameters["containing"], *wanted],
        "min_effect": max(run.parameters["min_effect"], min_effect),
    }
    return Result("interactions", tables, run.parameters | filters, run.origin)


def _holding(run: Result, name: str, keys: list[pa.Scalar]) -> pa.Table:
    """The rows of one of the run's tables that hold all of these items."""
    table = run[name]
    for key in keys:
        offsets, items = ragged(table["items"])
        table = table.filter(row_sums(to_numpy(pc.equal(items, key)), offsets) > 0)
    return table


def explain_from_run(
    run: Result,
    names: list[str],
    log: Transactions | None,
    *,
    min_effect: float,
    subject_of: Callable[[Transactions], Items] = Items,
) -> Result:
    """An itemset as the run found it. The log that it searched adds the orders and all counts.

    ``subject_of`` gives the log at the level of the names.
    """
    table, members = _findings(run)
    facts, origin, orders = run.summary, run.origin, None
    facts.pop("explained", None)
    if log is None:
        text = (
            "A run keeps only its findings. For the orders, and any counts that are blank here, "
            "explain the log itself. A run of an imported log finds it in the store."
        )
        origin = origin.noting(Notice("run_without_log", text))
    elif (log.total, log.items.num_rows) != (facts["transactions"], facts["items"]):
        text = "The log has changed since this run, so its orders are not listed. Search it again."
        origin, log = origin.noting(Notice("log_changed", text)), None

    items = _items(members)
    if log is None:
        found = {find_among(items, name, _ABSENT) for name in names}
        explain.check_length(len(found))
        items = items.take(list(found)).sort_by("name")
        observed = _cells_from_run(table, items, facts["transactions"])
    else:
        subject = subject_of(log)
        ids = explain.members_of(subject, [_key(name, items, subject.data) for name in names])
        items, observed = subject.data.items.take(ids), _cells_from_log(subject.data, ids)
        orders = explain.orders_of(subject.data, ids)

    parameters = {k: v for k, v in run.parameters.items() if k not in ("containing", "all")}
    parameters["min_effect"] = max(parameters["min_effect"], min_effect)
    subsets = _subsets(run, table, items, observed)
    subsets = explain.with_verdicts(subsets, parameters | {"tests": facts["tests"]})
    own = subsets.slice(0, 1).to_pylist()[0]
    if log is None or own["expected"] is None:
        ladder = _ladder_from_run(run, own)
    else:
        counter, expected = SupportCounter(subject.data, tuned=True), np.array([own["expected"]])
        ladder = ladders(subject, _design_of(run, log.as_sets()), counter, ids[None], expected)
    tables = explain.explanation(subsets, observed, facts, ladder, orders)
    return Result("explain", tables, parameters | {"items": items["name"].to_pylist()}, origin)


def _design_of(run: Result, log: Transactions) -> Design:
    """The design that the run chose. A run from an earlier release had no ``auto``."""
    given = run.parameters
    return choose_design(
        LogProfile(log),
        adjust=given["adjust"] or "none",
        by=tuple(given["by"].split(",")) if given["by"] else (),
        customer=given.get("customer"),
    )


def _ladder_from_run(run: Result, own: dict[str, Any]) -> pa.Table:
    """The itemset's ladder if the run keeps it, and else the steps that its row gives."""
    if "ladders" in run and len(own["items"]) == 2:
        kept = _holding(run, "ladders", [pa.scalar(item) for item in own["items"]])
        if kept.num_rows:
            return kept.select(["step", "expected", "factor"])
    independent = own["count"] / own["lift"] if own.get("lift") else None
    steps = {"independence": independent, "design": own["expected"], "link": own["count"]}
    return ladder_table({step: np.array([count], np.float64) for step, count in steps.items()})


def _findings(run: Result) -> tuple[pa.Table, pa.Table]:
    """The main table and ``members``. A run from an earlier release gets the parts it lacks."""
    if run.summary.get("unit") == "ranking":
        raise InputError(
            "A run words each preference one way round, and yours may be the other. "
            "Give the rankings themselves."
        )
    table = run["interactions"]
    if "members" in run:
        return table, run["members"]
    finding = np.arange(1, table.num_rows + 1)
    offsets, items = ragged(table["items"])
    unknown = pa.nulls(len(items), pa.int64())
    members = {"finding": finding[owners(np.diff(offsets))], "item": items, "item_count": unknown}
    return table.append_column("finding", pa.array(finding)), pa.table(members)


def _items(members: pa.Table) -> pa.Table:
    """The findings' items, with the columns of ``Transactions.items``."""
    names = {"item": "name", "name": "label", "group": "group", "item_count": "count"}
    columns = [column for column in names if column in members.column_names]
    distinct = members.group_by(columns, use_threads=False).aggregate([])
    return distinct.rename_columns([names[column] for column in distinct.column_names])


def _key(name: str, items: pa.Table, log: Transactions) -> str:
    """Of several products with one name, the one in the run's findings is meant."""
    if "label" not in items.column_names or pc.index(log.items["name"], name).as_py() >= 0:
        return name
    keys = items.filter(pc.field("label") == name)["name"]
    return str(keys[0].as_py()) if len(keys) == 1 else name


def _cells_from_log(data: Transactions, members: Ids) -> Counts:
    bit = np.zeros(data.items.num_rows, dtype=np.int64)
    bit[members] = 1 << np.arange(len(members))
    cells = 1 << len(members)
    return data.tally(lambda b: count_by(row_sums(bit[b.items], b.offsets), b.counts, cells))


def _cells_from_run(table: pa.Table, items: pa.Table, total: int) -> Floats:
    """NaN where a cell depends on a subset that the run did not report."""
    names, bits = items["name"].to_pylist(), 1 << np.arange(items.num_rows)
    subsets = [list(itertools.compress(names, cell & bits)) for cell in range(1 << len(names))]
    supports = to_numpy(explain.rows_like(table, subsets)["count"]).astype(np.float64)
    supports[0], supports[bits] = total, to_numpy(items["count"])
    return cells_by_tiles(supports)


def _subsets(run: Result, table: pa.Table, items: pa.Table, observed: Floats) -> pa.Table:
    """The run's rows for the itemset and its subsets. One that it lacks has only its count."""
    size, cells = items.num_rows, np.arange(len(observed))
    choices = [c for k in range(size, 1, -1) for c in itertools.combinations(range(size), k)]
    listed = {
        column: [items[source].take(list(choice)).to_pylist() for choice in choices]
        for column, source in {"items": "name", "names": "label", "groups": "group"}.items()
        if column in table.column_names and source in items.column_names
    }
    subsets = explain.rows_like(table, listed["items"])
    absent = to_numpy(subsets["items"].is_null())
    masks = [sum(1 << member for member in choice) for choice in choices]
    counts = np.array([observed[cells & mask == mask].sum() for mask in masks], dtype=np.float64)
    known: dict[str, Any] = listed | {
        "size": list(map(len, choices)),
        "count": pc.coalesce(subsets["count"], floats(counts).cast(pa.int64())),
        "significant": subsets["significant"].fill_null(False),
    }
    for name, values in known.items():
        column = pa.array(values, table[name].type) if isinstance(values, list) else values
        subsets = subsets.set_column(subsets.column_names.index(name), name, column)
    obstacles = [
        _why_absent(run, len(choice)) if missing else None
        for choice, missing in zip(choices, absent, strict=True)
    ]
    subsets = subsets.drop_columns([name for name in _OF_A_LIST if name in subsets.column_names])
    return subsets.append_column("obstacle", pa.array(obstacles, pa.string()))


def _why_absent(run: Result, size: int) -> str:
    given = run.parameters
    if size > given["max_size"]:
        return f"Not a candidate: it has more items than --max-size {given['max_size']}."
    why = "not testable" if given["all"] else "not significant"
    if given["containing"] or given["min_effect"]:
        why = f"left out by the run's filters, {why}"
    return f"Not in this run: it was {why} or not a candidate. Explain the log itself to see which."
