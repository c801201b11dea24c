"""``explain``: one itemset's cells, its subsets' results, and why it was or was not reported."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import database, limits
from posetra.errors import InputError, listing
from posetra.itemsets.counting.families import Family
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.analysis import check_direct, findings_of, search_facts
from posetra.itemsets.interactions.cautions import search_notices
from posetra.itemsets.interactions.explained import ladders
from posetra.itemsets.interactions.lookup import find_item
from posetra.itemsets.interactions.relations import relations
from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.subjects import Items
from posetra.itemsets.interactions.table import result_table
from posetra.itemsets.interactions.value import values_of
from posetra.numerics import exact
from posetra.numerics.arrays import Counts, Ids
from posetra.options.interactions import ExplainOptions
from posetra.result import Result
from posetra.tables.columns import floats, free_names, to_numpy, whole
from posetra.tables.result import summary_table
from posetra.tables.transactions import Transactions


def explain_itemset(
    subject: Items, design: Design, options: ExplainOptions, items: list[str]
) -> Result:
    """What a search with these options makes of one itemset."""
    if options.direct:
        check_direct(subject)
    members_of(subject, items)  # A slip in a name is refused before the search.
    return explained_result(Screening(subject, design, options, exhaustive=True), options, items)


def explained_result(screening: Screening, options: ExplainOptions, items: list[str]) -> Result:
    """What an exhaustive screening makes of one itemset."""
    subject, design = screening.subject, screening.design
    data, members = subject.data, members_of(subject, items)
    families = [
        subject.family_of(screening.counter, np.array([*itertools.combinations(members, size)]))
        for size in range(len(members), 1, -1)
    ]
    subsets = pa.concat_tables([_results(screening, family) for family in families])
    subsets = subsets.append_column("relation", relations(subsets, screening))
    if options.direct:
        findings = findings_of(screening, pinned=[], everything=False, direct=True)
        same = rows_like(findings, subsets["items"].to_pylist())
        for column in ("direct", "theta_direct", "explained_by"):
            subsets = subsets.append_column(column, same[column])
    if data.value:
        subsets = subsets.append_column("value", pa.array(values_of(data, subsets["ids"])))
    settings = options.parameters() | {"tests": screening.tests}
    subsets = with_verdicts(subsets, settings).drop_columns("ids")

    observed = families[0].tables(np.arange(1))[:, 0]
    expected = to_numpy(subsets["expected"])[:1]
    ladder = ladders(subject, design, screening.counter, members[None], expected)
    orders = orders_of(data, members)
    tables = explanation(subsets, observed, search_facts(screening), ladder, orders)
    notices = *search_notices(screening), *screening.estimator.notices
    parameters = options.parameters() | {"items": subsets["items"][0].as_py()}
    return Result("explain", tables, parameters, data.origin.noting(*notices))


def members_of(subject: Items, items: list[str]) -> Ids:
    """The ids of the items to explain, in the order of their names."""
    ids, names = {find_item(subject, name) for name in items}, subject.data.items["name"]
    members = np.array(sorted(ids, key=lambda item: names[item].as_py()), dtype=np.int32)
    check_length(len(members))
    if len(set(subject.identity(members))) < len(members):
        raise InputError("A preference and its reverse are one comparison. Give one of them.")
    return members


def check_length(items: int) -> None:
    """Refuse too few items, or too many."""
    if not 2 <= items <= limits.ITEMSET_SIZE:
        raise InputError(f"Give from 2 to {limits.ITEMSET_SIZE} different items to explain.")


def rows_like(table: pa.Table, itemsets: Iterable[list[str]]) -> pa.Table:
    """The table's row for each itemset, or a row of nulls where it has none."""
    wanted = pc.binary_join(pa.array(itemsets, table["items"].type), "\0")
    return table.take(pc.index_in(wanted, whole(pc.binary_join(table["items"], "\0"))))


def explanation(
    subsets: pa.Table,
    observed: Counts,
    facts: dict[str, Any],
    ladder: pa.Table,
    orders: pa.Table | None,
) -> dict[str, pa.Table]:
    """The tables of a result. ``subsets`` starts with the itemset, and NaN is an unknown cell."""
    own = subsets.slice(0, 1).to_pylist()[0]
    items, cells = own["items"], range(len(observed))
    shift = np.nan if own["expected"] is None else own["expected"] - own["count"]
    held = [[item for j, item in enumerate(items) if cell >> j & 1] for cell in cells]
    columns = {
        "cell": np.array(cells),
        "items": held,
        "without": [[item for item in items if item not in present] for present in held],
        "observed": floats(observed.astype(np.float64)).cast(pa.int64()),
        "expected": floats(np.maximum(observed + shift * exact.signs(len(items))[:, 0], 0)),
    }
    tables = {"cells": pa.table(columns), "subsets": subsets, "ladder": ladder}
    if orders is not None:
        tables["orders"] = orders
    verdict = {"itemset": items, "reported": own["reported"], "reason": own["reason"]}
    return tables | {"summary": summary_table(**facts | verdict)}


def orders_of(data: Transactions, members: Ids) -> pa.Table | None:
    """The orders that hold an itemset, if the log has orders."""
    if not data.has_orders:
        return None
    tables = {"orders": data.orders(), "lines": data.lines()}
    orders = database.run("findings/orders", tables, items=members.tolist())
    worth = ["value", "order_value"]
    kept = free_names(data.attributes, taken=["order_id", *worth])
    orders = orders.rename_columns(["order_id", *kept, *worth])
    return orders if data.value else orders.drop_columns(worth)


def _results(screening: Screening, family: Family) -> pa.Table:
    places = [_place(screening, members) for members in family.members]
    level = family.members.shape[1] - 2
    adjusted = [np.nan if at is None else screening.tested.log_adjusted[level][at] for at in places]
    log_p = screening.estimator.log_p(family, np.arange(len(places)))
    table = result_table(screening, family, log_p, np.array(adjusted))
    obstacles = [
        _obstacle(screening, members) if place is None else None
        for members, place in zip(family.members, places, strict=True)
    ]
    return table.append_column("obstacle", pa.array(obstacles, pa.string()))


def _place(screening: Screening, members: Ids) -> int | None:
    """An itemset's row among the candidates of its size."""
    if len(members) - 2 >= len(screening.families):
        return None
    identity = screening.subject.identity
    candidates = identity(screening.families[len(members) - 2].members)
    found = np.flatnonzero(np.isin(candidates, identity(members)).all(1))
    return int(found[0]) if len(found) else None


def with_verdicts(subsets: pa.Table, settings: dict[str, Any]) -> pa.Table:
    """Turn the column ``obstacle``, the reason for having no test, into ``reported``, ``reason``.

    ``settings`` has the search's ``tests``, ``correction``, ``alpha`` and ``min_effect``.
    """
    verdicts = [_verdict(row, settings) for row in subsets.to_pylist()]
    subsets = subsets.drop_columns("obstacle")
    place = subsets.column_names.index("significant") + 1
    subsets = subsets.add_column(place, "reported", [[reported for reported, _ in verdicts]])
    return subsets.add_column(place + 1, "reason", [[reason for _, reason in verdicts]])


def _verdict(row: dict[str, Any], settings: dict[str, Any]) -> tuple[bool, str]:
    if row["obstacle"]:
        return False, row["obstacle"]
    if row["log10_p"] is None:
        return False, "Not testable: the counts of its subsets leave its own count no freedom."
    p = f"{row['p_adjusted']:.2g}" if row["p_adjusted"] > 1e-300 else "under 1e-300"
    test = f"its adjusted p is {p} ({settings['correction']}, {settings['tests']:,} tests)"
    if not row["significant"]:
        return False, f"Not significant: {test}, above --alpha {settings['alpha']:g}."
    if abs(row["theta"]) < settings["min_effect"]:
        return False, f"Significant, but |θ| is below --min-effect {settings['min_effect']:g}."
    direction = "more" if row["count"] > row["expected"] else "less"
    return True, f"Reported: it occurs {direction} often than its parts explain, and {test}."


def _obstacle(screening: Screening, members: Ids) -> str:
    subject = screening.subject
    tags = subject.tags[members].ravel()
    if len(set(tags)) < len(tags):
        return (
            "Not a candidate: two of its items share a categorical column or a label, and are "
            "never combined."
        )
    if len(members) > screening.options.max_size:
        return f"Not a candidate: it has more items than --max-size {screening.options.max_size}."
    members = subject.eligible[
        np.isin(subject.identity(subject.eligible), subject.identity(members))
    ]
    subsets = np.array([*itertools.combinations(members, len(members) - 1)])
    counts = screening.counter.count(subsets)
    rarest = subject.data.items["name"].take(subsets[counts.argmin()]).to_pylist()
    return (
        f"Not a candidate: the count of its subset {listing(rarest)} is {counts.min():,}, below "
        f"--min-count {screening.threshold(len(members)):,}."
    )
