"""``decompose``: Sugiyama, Nakahara and Tsuda's scores for the distinct baskets of a log."""

import math
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, counted, excerpt, listing
from posetra.itemsets.common import given_count, p_columns, with_names
from posetra.itemsets.decompose import nodes as node_steps
from posetra.itemsets.decompose.lattice import Lattice
from posetra.numerics import pvalues
from posetra.numerics.arrays import Counts
from posetra.options.decompose import DecomposeOptions
from posetra.remedies import flag
from posetra.result import Result
from posetra.runtime import release_memory
from posetra.tables.columns import floats, to_numpy
from posetra.tables.edges import Edges
from posetra.tables.origin import Notice, Origin
from posetra.tables.result import summary_table
from posetra.tables.spark import SparkTransactions
from posetra.tables.transactions import Transactions

_DEFAULT_SUPPORT = 1e-4
_TUNED_ABOVE = 200_000
"""Baskets."""

_TOP_SCORES = 10
_RARE = 10
"""A node is rare if ⊥ has this many times its count."""


def decompose_log(log: Transactions, options: DecomposeOptions, graph: Edges | None) -> Result:
    """Score the log's frequent baskets, in the order of ``graph`` if there is one."""
    poset = options.poset if graph is None else "edges"
    alpha, counts = options.alpha, options.counts
    parameters = options.parameters() | {"poset": poset}
    del parameters["edges"]  # They may be a whole table. The origin says how they were read.
    if poset == "prefix" and not log.sequences:
        raise InputError(
            "The prefix order needs the items' order, which these baskets lack. Read or import "
            f"them again with {flag('sequences', True)}."
        )
    log = log if poset == "prefix" else log.as_sets()
    if poset in ("divides", "edges"):
        node_steps.check_elements(log, poset)
    given = given_count(log.total, options.min_support, options.min_count)
    threshold = given or _default_count(log)
    tuned = counts == "tiles" or (counts == "auto" and log.total > _TUNED_ABOVE)
    nodes = node_steps.frequent_baskets(log, threshold, tuned)
    release_memory()
    order, notices = node_steps.relation(nodes, poset, graph)
    lattice, names, count = _with_bottom(nodes, order, log.total)
    del order  # Its pairs can be the largest thing in memory, and the lattice has its own.
    degrees = max(lattice.size - 1, 1) if options.df == "published" else 1
    table = _scores(lattice, names, count, degrees, alpha)
    pooled = lattice.size > len(nodes.names)
    notices += _bottom_notices(log, nodes, threshold, pooled=pooled)
    notices += _rarity_notices(lattice, table, count, poset, pooled=pooled)
    summary = summary_table(
        transactions=log.total,
        items=log.items.num_rows,
        poset=poset,
        min_count=threshold,
        min_support=threshold / log.total,
        nodes=lattice.size,
        edges=len(lattice.hasse.below),
        bottom_count=int(count[lattice.least()]),
        df=degrees,
        alpha=alpha,
        significant=pc.sum(table["significant"]).as_py(),
        counts="tiles" if tuned else "sql",
        in_sql="order, eta, theta"
        if isinstance(log, SparkTransactions)
        else "counts, order, eta, theta",
    )
    ends = {"below": lattice.hasse.below, "above": lattice.hasse.above}
    hasse = pa.table({name: end.astype(np.int64) for name, end in ends.items()})
    origin = log.origin if graph is None else _with_edges(log, graph)
    tables = {"nodes": with_names(table, log), "edges": hasse, "summary": summary}
    return Result("decompose", tables, parameters, origin.noting(*notices))


def _with_edges(log: Transactions, graph: Edges) -> Origin:
    """The log's origin, with how the edges were read."""
    low, high = (excerpt(graph.names[ends[0]]) for ends in (graph.below, graph.above))
    said = f" Of {counted(len(graph.below), 'edge')}, the first puts {low} below {high}."
    origin = log.origin
    origin = replace(
        origin, description=origin.description + said, inputs=origin.inputs + graph.inputs
    )
    absent = sorted(set(graph.names) - set(log.items["name"].to_pylist()))
    if not absent:
        return origin
    text = f"The edges name {listing(absent, 6)}, which the data never hold. Check the spelling."
    return origin.noting(Notice("not_in_data", text))


def _default_count(log: Transactions) -> int:
    return max(math.ceil(log.total * _DEFAULT_SUPPORT), 2 if log.total >= 100 else 1)


def _with_bottom(
    nodes: node_steps.Nodes, lattice: Lattice, total: int
) -> tuple[Lattice, pa.ListArray, Counts]:
    """Put ⊥ below the nodes, unless it would have no mass and one of them is least already."""
    count, size = nodes.baskets.counts, len(nodes.baskets)
    rest = total - int(count.sum())
    if not rest and lattice.least() is not None:
        return lattice, nodes.names, count
    below = np.append(np.zeros(size, dtype=np.int32), lattice.below + 1)
    above = np.append(np.arange(1, size + 1, dtype=np.int32), lattice.above + 1)
    names = pa.concat_arrays([pa.array([[]], nodes.names.type), nodes.names])
    return Lattice(size + 1, below, above), names, np.append(rest, count)


def _scores(
    lattice: Lattice, names: pa.ListArray, count: Counts, degrees: int, alpha: float
) -> pa.Table:
    eta, theta, kl = lattice.eta(count), lattice.theta(count), lattice.scores(count)
    g = 2 * count.sum() * kl
    distinct, where = np.unique(g, return_inverse=True)
    log_p = pvalues.chi2_log_tail(distinct, degrees)[where]
    log_adjusted = pvalues.adjust(log_p, lattice.size, "bonferroni")
    columns = {
        "node": np.arange(lattice.size),
        "items": names,
        "size": pc.list_value_length(names).cast(pa.int64()),
        "count": count,
        "probability": count / count.sum(),
        "eta": eta,
        "theta": floats(theta),
        "kl": kl,
        "g": g,
        **p_columns(log_p, log_adjusted),
        "significant": log_adjusted <= math.log(alpha),
    }
    return pa.table(columns).take(np.argsort(-kl, kind="stable"))


def _bottom_notices(
    log: Transactions, nodes: node_steps.Nodes, threshold: int, *, pooled: bool
) -> list[Notice]:
    if not len(nodes.baskets):
        text = (
            f"No basket occurs {threshold:,} times; the largest count is "
            f"{node_steps.largest_count(log):,}. Lower {flag('min_count')} or "
            f"{flag('min_support')}."
        )
        return [Notice("no_nodes", text)]
    if pooled and nodes.baskets.counts.sum() == log.total:
        text = "⊥ has no mass, so θ may be infinite or null. The scores are finite, as limits."
        return [Notice("empty_bottom", text)]
    return []


def _rarity_notices(
    lattice: Lattice, table: pa.Table, count: Counts, poset: str, *, pooled: bool
) -> list[Notice]:
    """A notice if ⊥ pools most baskets, or most top scores only say that a node is rarer than ⊥."""
    bottom, top = count[lattice.least()], to_numpy(table["node"][:_TOP_SCORES])
    share = bottom / count.sum()
    only_bottom_below = np.bincount(lattice.above, minlength=lattice.size)[top] == 1
    rare = only_bottom_below & (count[top] * _RARE < bottom)
    if lattice.size == 1 or not (rare.mean() > 0.5 or (pooled and share > 0.5)):
        return []
    text = (
        f"⊥ pools {share:.0%} of the data. A node directly above it is compared only with that "
        "pool, so the rarest score highest."
    )
    if poset == "subset":
        text += (
            f" To see which items go together, use `interactions {flag('direct', True)}`. To see "
            "how much lies in pairs and beyond, use `information`."
        )
    return [Notice("rarity_drives", text)]
