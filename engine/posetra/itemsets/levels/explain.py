"""``explain`` for a log with levels, or for a run of one."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, listing
from posetra.itemsets.counting.families import Family
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.analysis import no_findings
from posetra.itemsets.interactions.explain import check_length, explained_result
from posetra.itemsets.interactions.screening import Screening
from posetra.itemsets.interactions.stored import explain_from_run
from posetra.itemsets.interactions.subjects import Items
from posetra.itemsets.interactions.table import is_significant, result_table
from posetra.itemsets.levels import merging
from posetra.itemsets.levels.analysis import screened, significant_members, summary_of
from posetra.itemsets.levels.hierarchy import Hierarchy
from posetra.itemsets.levels.rolling import ITEMS_IN_ALL
from posetra.numerics.arrays import Ids
from posetra.options.interactions import ExplainOptions
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.tables.levels import ITEM_LEVEL, level_names
from posetra.tables.result import summary_table
from posetra.tables.transactions import Transactions


def explain_at_levels(
    items: Items, design: Design, options: ExplainOptions, names: list[str]
) -> Result:
    """What a search of all the levels makes of one set of nodes, and of those above and beneath."""
    hierarchy = Hierarchy(items)
    at, ids = hierarchy.locate(names)
    check_length(len(set(ids)))
    if at and len(set(ids)) > hierarchy.options(at, options).max_size:
        needed = len(set(ids)) + 1
        raise InputError(
            f"At wider levels a combination has one node fewer than {flag('max_size')}, so these "
            f"are tested from {flag('max_size', needed)}.",
            Remedy(max_size=needed),
        )
    screenings = screened(hierarchy, design, options, [at])
    findings = list(map(significant_members, screenings))
    ancestry, level = merging.Ancestry(hierarchy), hierarchy.levels[at]
    result = explained_result(screenings[at], options, level.nodes.take(ids).to_pylist())

    own = ancestry.named(at, np.array(ids))
    above = set(ancestry.above(at, np.unique(ids)))

    def is_related(other: int, members: Ids) -> bool:
        if other > at:
            return ancestry.named(other, members) in above
        return other < at and own in ancestry.above(other, members)

    related = [
        merging.with_level(
            _rows_where(screening, partial(is_related, other)), hierarchy.levels[other].name
        )
        for other, screening in enumerate(screenings)
    ]
    tables = _tables_of(result)
    tables["subsets"] = merging.with_level(
        tables["subsets"], level.name, ancestry.beneath(findings)
    )
    tables["related"] = merging.stacked(related[::-1])
    facts = summary_of(hierarchy, screenings, findings, [result.summary]) | {"level": level.name}
    tables["summary"] = summary_table(**facts)
    return Result("explain", tables, result.parameters, result.origin)


def _rows_where(screening: Screening, is_wanted: Callable[[Ids], bool]) -> pa.Table:
    """The findings whose members are wanted, with the smallest p first."""
    tested, parts = screening.tested, [no_findings(screening).drop_columns("asked")]
    for family, log_p, adjusted in zip(
        screening.families, tested.log_p, tested.log_adjusted, strict=True
    ):
        found = np.flatnonzero(is_significant(adjusted, screening.options.alpha))
        rows = found[
            np.array([is_wanted(members) for members in family.members[found]], dtype=bool)
        ]
        if len(rows):
            chosen = Family.counted(family.members[rows], family.tables(rows))
            parts.append(result_table(screening, chosen, log_p[rows], adjusted[rows]))
    return pa.concat_tables(parts).drop_columns("ids").sort_by("log10_p")


def explain_from_levels(
    run: Result, names: list[str], log: Transactions | None, min_effect: float
) -> Result:
    """A set of nodes as a run found it. A log without the run's levels serves only for items."""
    tree = run["nodes"].to_pylist()
    level_of = {node["node"]: node["level"] for node in tree}
    if len(levels := {level_of[name] for name in names if name in level_of}) > 1:
        raise InputError(
            f"{listing(names)} are of the levels {listing(sorted(levels))}. "
            "Each level is tested among itself, so give names of one."
        )
    if log is not None and levels - {ITEM_LEVEL, *level_names(log.items)}:
        log = None

    def subject_of(log: Transactions) -> Items:
        hierarchy = Hierarchy(Items(log))
        named = (pc.index(level.nodes, names[0]).as_py() >= 0 for level in hierarchy.levels)
        return hierarchy.subject(next((at for at, has in enumerate(named) if has), 0))

    result = explain_from_run(run, names, log, min_effect=min_effect, subject_of=subject_of)

    parent_of = {node["node"]: node["parent"] for node in tree}

    def lineage(node: str | None) -> set[str]:
        return set() if node is None else {node} | lineage(parent_of.get(node))

    def is_under(lower: list[str], upper: list[str]) -> bool:
        """Whether each node of ``upper`` is above a different one of ``lower``."""
        above = [lineage(parent_of.get(node)) & set(upper) for node in lower]
        return len(lower) == len(upper) and all(above) and set().union(*above) == set(upper)

    own, found = result.summary["itemset"], run["interactions"].filter(pc.field("significant"))
    rows = [is_under(own, other) or is_under(other, own) for other in found["items"].to_pylist()]
    tables = _tables_of(result)
    tables |= {"related": found.filter(pa.array(rows, pa.bool_())), "summary": result["summary"]}
    return Result("explain", tables, result.parameters, result.origin)


def _tables_of(result: Result) -> dict[str, pa.Table]:
    """An explanation's tables before its summary. The orders keep only the user's own columns."""
    tables = {name: result[name] for name in result if name != "summary"}
    if "orders" in tables and ITEMS_IN_ALL in tables["orders"].column_names:
        tables["orders"] = tables["orders"].drop_columns(ITEMS_IN_ALL)
    return tables
