"""``variables``: the pairs and triples of columns that are related, and those that are directly."""

import itertools
import math
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra import limits
from posetra.errors import InputError, LimitError, listing
from posetra.itemsets.variables.cells import MOST_CELLS, cells_table, with_room
from posetra.itemsets.variables.counting import is_tuned
from posetra.itemsets.variables.direct import Network, direct_links
from posetra.itemsets.variables.screening import TestedSets, screen
from posetra.numerics.arrays import Mask
from posetra.numerics.pvalues import LN_10
from posetra.options.variables import VariablesOptions
from posetra.remedies import Remedy, flag
from posetra.result import Result
from posetra.tables.columns import floats, lists
from posetra.tables.origin import Notice
from posetra.tables.result import summary_table
from posetra.tables.variables import VariableTable


def find_links(table: VariableTable, options: VariablesOptions) -> Result:
    """Test every set of columns, and search the significant ones for the direct links."""
    _check_size(table, options.max_size)
    count = len(table.variables)
    tuned = is_tuned(table, sum(math.comb(count, k) for k in range(2, options.max_size + 1)))
    families = screen(table, options.max_size, tuned)
    if not (tests := sum(int(np.isfinite(own.log_p).sum()) for own in families)):
        raise InputError(
            f"Nothing in {table.origin.name} can be tested: no two columns both vary in the rows "
            "that have both. Give a table with fewer gaps."
        )
    network = direct_links(table, families, options.alpha)
    parts = [_links(table, families, size, network, options) for size, _ in enumerate(families, 2)]
    order = [(name, "descending") for name in ("direct", "significant", "kl")]
    links = pa.concat_tables(parts).sort_by(order)
    links = links.append_column("link", pa.array(np.arange(1, len(links) + 1)))

    sizes = links["size"].filter(links["significant"]).to_pylist()
    summary = summary_table(
        rows=table.total,
        variables=count,
        left_out=len(table.columns) - count,
        tests=tests,
        significant=len(sizes),
        pairs=sizes.count(2),
        triples=sizes.count(3),
        direct=pc.sum(pc.and_(links["direct"], links["significant"]), min_count=0).as_py(),
        direct_rows=network.rows,
        alpha=options.alpha,
        max_size=options.max_size,
        by=",".join(table.by) or None,
        strata=table.strata,
        counts="tiles" if tuned else "sql",
    )
    described = with_room(table, links.filter(links["significant"]))
    tables = {
        "links": links.drop_columns("members"),
        "variables": _variables(table),
        "cells": partial(cells_table, table, described, tuned),
        "summary": summary,
    }
    origin = table.origin.noting(*_notices(table, network))
    if len(described) < len(sizes):
        text = f"`cells` has only the first {len(described):,} links, in {MOST_CELLS:,} rows."
        origin = origin.noting(Notice("cells_cut", text))
    return Result("variables", tables, options.parameters(), origin)


def _check_size(table: VariableTable, max_size: int) -> None:
    """Refuse tables with more cells in all than the limit."""
    # Coefficient k of Π (x + levels) is the sum of the cells of all sets of k columns.
    cells = np.cumsum(np.poly(-table.levels)[2 : max_size + 1]) * table.strata
    if cells[-1] > limits.VARIABLE_CELLS:
        pairs_fit = cells[0] <= limits.VARIABLE_CELLS
        raise LimitError(
            f"The tables of {len(table.variables):,} columns have {cells[-1]:,.0f} cells, and the "
            f"limit is {limits.VARIABLE_CELLS:,}. Choose fewer with {flag('columns')}"
            + (f", or test pairs only with {flag('max_size', 2)}." if pairs_fit else "."),
            *([Remedy(max_size=2)] if pairs_fit else []),
        )


def _links(
    table: VariableTable,
    families: list[TestedSets],
    size: int,
    network: Network,
    options: VariablesOptions,
) -> pa.Table:
    """The rows of one size, with their columns' positions as ``members``.

    Two causes of a third column are unrelated on their own, and related once that is held fixed.
    Such a pair is significant by the test that made it direct, whose columns it lists as ``given``.
    """
    family, names = families[size - 2], [variable.name for variable in table.variables]
    log_alpha = math.log(options.alpha)
    is_direct = _among(family, [members for members in network.links if len(members) == size])
    is_shown = np.isfinite(family.log_p) if options.all else family.log_adjusted <= log_alpha
    is_conditional = is_direct & ~(family.log_adjusted <= log_alpha)
    if size == 2:
        is_conditional &= ~_among(family, _pairs_of_pure_triples(family, network, log_alpha))
    rows = np.flatnonzero(is_shown | is_conditional)
    members, trend = family.members[rows], family.trend[rows]
    log_p, log_adjusted = family.log_p[rows], family.log_adjusted[rows]
    kl_direct, trend_direct = np.full((2, len(rows)), np.nan)
    given: list[list[str]] = [[] for _ in rows]
    for at in np.flatnonzero(is_direct[rows]):
        if link := network.links[tuple(members[at].tolist())]:
            kl_direct[at] = link.kl
            trend_direct[at] = np.nan if np.isnan(trend[at]) else link.direction
            if is_conditional[rows[at]]:
                log_p[at], log_adjusted[at], trend[at] = link.log_p, link.log_adjusted, np.nan
                given[at] = [names[column] for column in link.given]
    offsets = np.arange(len(rows) + 1) * size
    columns = {
        "columns": lists(offsets, pa.array(names).take(members.ravel())),
        "size": np.full(len(rows), size),
        "rows": family.rows[rows].astype(np.int64),
        "kl": family.kl[rows],
        "log10_p": log_p / LN_10 + 0.0,
        "p_adjusted": np.exp(log_adjusted),
        "significant": log_adjusted <= log_alpha,
        "direct": is_direct[rows],
        "trend": floats(trend),
        "kl_direct": floats(kl_direct),
        "trend_direct": floats(trend_direct),
        "given": pa.array(given, pa.list_(pa.string())),
        "log10_p_adjusted": log_adjusted / LN_10 + 0.0,
        "members": lists(offsets, members.ravel()),
    }
    return pa.table(columns)


def _pairs_of_pure_triples(
    pairs: TestedSets, network: Network, log_alpha: float
) -> list[tuple[int, ...]]:
    """The pairs of the direct triples that have no significant pair. The triple stands for them."""
    related = set(map(tuple, pairs.members[pairs.log_adjusted <= log_alpha].tolist()))
    within = (list(itertools.combinations(own, 2)) for own in network.links if len(own) == 3)
    return [pair for own in within if related.isdisjoint(own) for pair in own]


def _among(family: TestedSets, sets: list[tuple[int, ...]]) -> Mask:
    digits = limits.VARIABLES ** np.arange(family.members.shape[1])
    wanted = np.array(sets, dtype=np.int64).reshape(-1, len(digits))
    return np.isin(family.members @ digits, wanted @ digits)


def _variables(table: VariableTable) -> pa.Table:
    columns = table.columns
    return pa.table(
        {
            "column": [column.name for column in columns],
            "kind": [column.kind for column in columns],
            "used": [bool(column.levels) for column in columns],
            "levels": [len(column.levels) for column in columns],
            "values": [list(column.levels) for column in columns],
            "gaps": [column.gaps for column in columns],
            "reason": [column.reason for column in columns],
        }
    )


def _notices(table: VariableTable, network: Network) -> list[Notice]:
    notices = []
    if network.rows != table.total:
        text = (
            f"The tests use all the rows. The search for direct links used {network.rows:,} of "
            "them, drawn at random, and may miss a link that is too weak to show in those."
        )
        notices.append(Notice("direct_sample", text))
    if crowded := [table.variables[column].name for column in network.crowded]:
        text = (
            f"{listing(crowded, 6)} would need more than {limits.VARIABLE_TERMS:,} coefficients "
            "for all their neighbours, so their direct links are in doubt. Group the values of "
            "the columns that have many."
        )
        notices.append(Notice("crowded_columns", text))
    return notices
