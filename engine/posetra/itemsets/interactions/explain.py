"""``explain``: one itemset's cells, its subsets' results, and why it was or was not reported."""

import itertools
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa

from posetra import limits
from posetra.errors import InputError, listing
from posetra.itemsets.counting.candidates import Family
from posetra.itemsets.interactions.analysis import facts, result_table
from posetra.itemsets.interactions.options import Options
from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.subjects import Items
from posetra.order import exact
from posetra.order.arrays import Array
from posetra.tables.result import Result, summary_table


def explain_itemset(subject: Items, options: Options, items: list[str]) -> Result:
    """What a search with these options makes of one itemset."""
    ids = {subject.find(name) for name in items}
    names = subject.data.items["name"]
    members = np.array(sorted(ids, key=lambda item: names[item].as_py()), dtype=np.int32)
    if not 2 <= len(members) <= limits.ITEMSET_SIZE:
        raise InputError(f"Give from 2 to {limits.ITEMSET_SIZE} different items to explain.")
    if len(set(subject.identity(members))) < len(members):
        raise InputError("A preference and its reverse are one comparison. Give one of them.")
    screening = Screening(subject, options, exhaustive=True, widest=len(members))
    families = [
        subject.family_of(screening.counter, np.array([*itertools.combinations(members, size)]))
        for size in range(len(members), 1, -1)
    ]
    subsets = pa.concat_tables([_results(screening, family) for family in families])
    observed = families[0].cells(np.arange(1)).sum((1, 2))
    own, words = subsets.slice(0, 1).to_pylist()[0], names.take(members).to_pylist()
    shift = (own["expected"] - own["count"]) * exact.signs(len(members))[:, 0]
    held = [[w for j, w in enumerate(words) if cell >> j & 1] for cell in range(len(observed))]
    cells = {
        "cell": np.arange(len(observed)),
        "items": held,
        "without": [[word for word in words if word not in present] for present in held],
        "observed": observed,
        "expected": np.maximum(observed + shift, 0),
    }
    verdict = {"itemset": words, "reported": own["reported"], "reason": own["reason"]}
    summary = summary_table(**verdict, **facts(screening))
    tables = {"cells": pa.table(cells), "subsets": subsets, "summary": summary}
    origin = subject.data.origin.noting(*screening.notices)
    return Result("explain", tables, asdict(options) | {"items": words}, origin)


def _results(screening: Screening, family: Family) -> pa.Table:
    places = [_place(screening, members) for members in family.members]
    level = family.members.shape[1] - 2
    adjusted = [np.nan if at is None else screening.log_adjusted[level][at] for at in places]
    log_p = screening.log_p_of(family, np.arange(len(places)))
    table = result_table(screening, family, log_p, np.array(adjusted))
    verdicts = [
        _verdict(screening, members, row, place is not None)
        for members, row, place in zip(family.members, table.to_pylist(), places, strict=True)
    ]
    reported, reasons = zip(*verdicts, strict=True)
    return table.append_column("reported", [reported]).append_column("reason", [reasons])


def _place(screening: Screening, members: Array) -> int | None:
    """An itemset's row among the candidates of its size."""
    if len(members) - 2 >= len(screening.families):
        return None
    identity = screening.subject.identity
    candidates = identity(screening.families[len(members) - 2].members)
    found = np.flatnonzero(np.isin(candidates, identity(members)).all(1))
    return int(found[0]) if len(found) else None


def _verdict(
    screening: Screening, members: Array, row: dict[str, Any], is_candidate: bool
) -> tuple[bool, str]:
    options = screening.options
    if not is_candidate:
        return False, f"Not a candidate: {_obstacle(screening, members)}."
    if row["log10_p"] is None:
        return False, "Not testable: the counts of its subsets leave its own count no freedom."
    p = f"{row['p_adjusted']:.2g}" if row["p_adjusted"] > 1e-300 else "under 1e-300"
    test = f"its adjusted p is {p} ({options.correction}, {screening.tests:,} tests)"
    if not row["significant"]:
        return False, f"Not significant: {test}, above --alpha {options.alpha:g}."
    if abs(row["theta"]) < options.min_effect:
        return False, f"Significant, but |θ| is below --min-effect {options.min_effect:g}."
    direction = "more" if row["count"] > row["expected"] else "less"
    return True, f"Reported: it occurs {direction} often than its parts explain, and {test}."


def _obstacle(screening: Screening, members: Array) -> str:
    subject = screening.subject
    tags = subject.tags[members].ravel()
    if len(set(tags)) < len(tags):
        return "two of its items share a categorical column or a label, and are never combined"
    if len(members) > screening.options.max_size:
        return f"it has more items than --max-size {screening.options.max_size}"
    members = subject.eligible[
        np.isin(subject.identity(subject.eligible), subject.identity(members))
    ]
    subsets = np.array([*itertools.combinations(members, len(members) - 1)])
    counts = screening.counter.supports(subsets).sum(1)
    rarest = subject.data.items["name"].take(subsets[counts.argmin()]).to_pylist()
    return (
        f"the count of its subset {listing(rarest)} is {counts.min():,}, below --min-count "
        f"{screening.min_count:,}"
    )
