"""``changes`` for a log with levels. Its table ``levels`` stays that of the compared values."""

import numpy as np
import pyarrow as pa

from posetra.itemsets.changes.analysis import ChangeSearch, compare_as_one
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.subjects import Items
from posetra.itemsets.levels import merging
from posetra.itemsets.levels.analysis import merged_origin
from posetra.itemsets.levels.hierarchy import Hierarchy
from posetra.options.interactions import ChangesOptions
from posetra.result import Result
from posetra.runtime import sharing_memory
from posetra.tables.result import summary_table


def changes_at_levels(items: Items, design: Design, options: ChangesOptions) -> Result:
    """Compare every level's links, and correct all the tests as one family."""
    hierarchy = Hierarchy(items)
    pinned_at, pinned = hierarchy.locate(options.containing)
    with sharing_memory(len(hierarchy)):
        searches = [
            ChangeSearch(
                hierarchy.subject(at), hierarchy.design(at, design), hierarchy.options(at, options)
            )
            for at in range(len(hierarchy))
        ]
    outcomes = compare_as_one(searches)
    findings = [own.significant(outcome) for own, outcome in zip(searches, outcomes, strict=True)]
    beneath = merging.Ancestry(hierarchy).beneath(findings)
    results = {
        hierarchy.levels[at].name: searches[at].result(outcomes[at], pinned)
        for at in ([pinned_at] if pinned else range(len(hierarchy)))
    }

    mains = [merging.with_level(r["changes"], name, beneath) for name, r in results.items()]
    table = merging.stacked(mains, mains)
    # A change beneath another is new only if it peaks elsewhere.
    peaks = table["highest"].combine_chunks().dictionary_encode().indices.to_numpy()
    wider = merging.wider_findings(table, hierarchy, peaks)
    order, leads = merging.leading_order(table, wider, np.zeros(table.num_rows, dtype=bool))
    table = merging.renumbered(table.append_column("leads", pa.array(leads)), order)
    by_value = merging.stacked([result["levels"] for result in results.values()], mains)

    tests = [search.tests for search in searches]
    thresholds = [search.pooled.min_count for search in searches]
    counts = {"tests": sum(tests), "significant": sum(map(len, findings)), "reported": len(table)}
    tables = {
        "changes": table,
        "levels": merging.renumbered(by_value, order),
        "coverage": hierarchy.coverage(thresholds, tests, list(map(len, findings))),
        "nodes": hierarchy.tree(table),
        "summary": summary_table(**searches[0].facts() | hierarchy.facts() | counts),
    }
    origin = merged_origin(hierarchy, results, sum(tests))
    return Result("changes", tables, options.parameters(), origin)
