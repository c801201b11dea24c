"""``interactions`` for a log with levels."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa

from posetra.errors import counted, excerpt
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.analysis import findings_tables, interactions_result
from posetra.itemsets.interactions.explained import explained_rows
from posetra.itemsets.interactions.screening import Screening, correct_as_one
from posetra.itemsets.interactions.subjects import Items
from posetra.itemsets.interactions.table import is_significant
from posetra.itemsets.levels import few_nodes, merging
from posetra.itemsets.levels.hierarchy import Hierarchy
from posetra.numerics.arrays import Ids
from posetra.options.interactions import InteractionsOptions, SearchOptions
from posetra.remedies import Remedy
from posetra.result import Result
from posetra.runtime import sharing_memory
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice, Origin
from posetra.tables.result import summary_table

_NOTHING_TESTED = ("no_candidates", "nothing_testable", "nothing_to_compare", "single_items")


def find_at_levels(items: Items, design: Design, options: InteractionsOptions) -> Result:
    """Search every level, and correct all the tests as one family."""
    hierarchy = Hierarchy(items)
    pinned_at, pinned = hierarchy.locate(options.containing)
    reported = [pinned_at] if pinned else list(range(len(hierarchy)))
    screenings = screened(hierarchy, design, options, reported if options.all else [])
    findings = list(map(significant_members, screenings))
    beneath = merging.Ancestry(hierarchy).beneath(findings)
    explained = explained_rows(screenings)
    results = {
        hierarchy.levels[at].name: interactions_result(
            screenings[at], options, pinned, explained[at]
        )
        for at in reported
    }

    mains = [merging.with_level(r["interactions"], n, beneath) for n, r in results.items()]
    table = merging.stacked(mains, mains)
    lower, upper, theta = (to_numpy(table[c]) for c in ("theta_lower", "theta_upper", "theta"))
    wider = merging.wider_findings(table, hierarchy, np.sign(theta))
    stands_out = np.where(theta > 0, lower > upper[wider], upper < lower[wider])
    order, leads = merging.leading_order(table, wider, stands_out)
    table = merging.renumbered(table.append_column("leads", pa.array(leads)), order)

    def members() -> pa.Table:
        parts = [result["members"] for result in results.values()]
        return merging.renumbered(merging.stacked(parts, mains), order)

    tables: dict[str, Any] = findings_tables(table, members)
    for name in ("offsets", "explained", "ladders"):
        if any(name in result for result in results.values()):
            tables[name] = cache(partial(_of_all_levels, results, name))
    tables["coverage"] = _coverage(hierarchy, screenings, findings)
    explained_table = tables.get("explained", lambda: table)
    tables["nodes"] = lambda: hierarchy.tree(table, explained_table())
    facts = summary_of(hierarchy, screenings, findings, [r.summary for r in results.values()])
    if "explained" in facts:
        facts["explained"] = sum(len(rows) for own in explained for rows in own)
    tables["summary"] = summary_table(**facts | {"reported": table.num_rows})
    origin = merged_origin(hierarchy, results, screenings[0].tests)
    origin = origin.noting(*_findings_above(hierarchy, findings, pinned_at, pinned))
    return Result("interactions", tables, options.parameters(), origin)


def screened(
    hierarchy: Hierarchy, design: Design, options: SearchOptions, exhaustive: Sequence[int]
) -> list[Screening]:
    """A screening for each level. At those in ``exhaustive``, every candidate is tested."""
    with sharing_memory(len(hierarchy)):
        screenings = [
            Screening(
                hierarchy.subject(at),
                hierarchy.design(at, design),
                hierarchy.options(at, options),
                exhaustive=at in exhaustive,
            )
            for at in range(len(hierarchy))
        ]
    for screening in screenings[1:]:
        few_nodes.guard(screening)
    correct_as_one(screenings)
    return screenings


def significant_members(screening: Screening) -> list[Ids]:
    """The members of each finding."""
    tested = zip(screening.families, screening.tested.log_adjusted, strict=True)
    alpha = screening.options.alpha
    return [row for family, log_p in tested for row in family.members[is_significant(log_p, alpha)]]


def _of_all_levels(results: dict[str, Result], name: str) -> pa.Table:
    """The widest level's rows come first."""
    parts = [merging.with_level(r[name], level) for level, r in results.items() if name in r]
    return merging.stacked(parts[::-1])


def _coverage(
    hierarchy: Hierarchy, screenings: list[Screening], findings: list[list[Ids]]
) -> pa.Table:
    thresholds = [screening.min_count for screening in screenings]
    tests = [sum(screening.tested.tests) for screening in screenings]
    return hierarchy.coverage(thresholds, tests, list(map(len, findings)))


def summary_of(
    hierarchy: Hierarchy,
    screenings: list[Screening],
    findings: list[list[Ids]],
    summaries: list[dict[str, Any]],
) -> dict[str, Any]:
    """The summary. The threshold and the counts of items are those of the items themselves."""
    of_levels = [screening.facts() for screening in screenings]
    counts = Counter[str]()
    for facts in of_levels:
        counts.update({k: v for k, v in facts.items() if k.startswith(("tests_", "candidates"))})
    facts = summaries[0] | of_levels[0] | counts | hierarchy.facts()
    if "direct" in facts:
        facts["direct"] = sum(summary["direct"] for summary in summaries)
    return facts | {"significant": sum(map(len, findings))}


def merged_origin(hierarchy: Hierarchy, results: dict[str, Result], tests: int) -> Origin:
    """The log's origin, with each of the levels' notices once.

    That one level has nothing to test is no news while another has: the coverage shows it.
    """
    origin, notices = hierarchy.data.origin, dict[str, Notice]()
    for level, result in results.items():
        for notice in result.notices[len(origin.notices) :]:
            if not (tests and notice.code in _NOTHING_TESTED):
                is_finest = level == hierarchy.levels[0].name
                own = notice if is_finest else notice.after(f"At the level {excerpt(level)}: ")
                notices.setdefault(notice.code, own)
    return origin.noting(*notices.values())


def _findings_above(
    hierarchy: Hierarchy, findings: list[list[Ids]], at: int, pinned: list[int]
) -> Iterator[Notice]:
    """Where the search is narrowed to one node, the nearest node above it that has findings."""
    for wider in range(at + 1, len(hierarchy) if len(pinned) == 1 else 0):
        node = int(hierarchy.above(at, wider)[pinned[0]])
        if count := sum(node in members for members in findings[wider]):
            level = hierarchy.levels[wider]
            name = level.nodes[node].as_py()
            text = f"Its {excerpt(level.name)}, {excerpt(name)}, is in {counted(count, 'finding')}."
            yield Notice("findings_above", text, Remedy(containing=[name]))
            return
