"""From a log to the nodes of a poset, and the order between them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from posetra import limits
from posetra.errors import InputError, LimitError, counted, excerpt, listing
from posetra.itemsets.common import reading_order, sorted_names
from posetra.itemsets.decompose.lattice import Lattice, closure, order_pairs
from posetra.numerics.arrays import Ids, count_by
from posetra.remedies import flag
from posetra.tables.baskets import Baskets
from posetra.tables.columns import lists
from posetra.tables.edges import Edges
from posetra.tables.origin import Notice
from posetra.tables.transactions import Transactions

_MOST_BUCKET_BITS = 22


@dataclass(frozen=True)
class Nodes:
    """The distinct non-empty baskets that reach a threshold, smallest first."""

    baskets: Baskets
    names: pa.ListArray


def frequent_baskets(data: Transactions, min_count: int, tuned: bool) -> Nodes:
    """Count the baskets in SQL. The tuned path first drops those whose fingerprint is too rare."""
    change = _with_common_fingerprints(data, min_count) if tuned else _not_empty
    found = data.distinct(change, min_count, limits.POSET_NODES + 1)
    if len(found) > limits.POSET_NODES:
        raise LimitError(
            f"More than the limit of {limits.POSET_NODES:,} distinct baskets occur at least "
            f"{counted(min_count, 'time')}. Raise {flag('min_count')} to {found.counts[-1] + 1} or "
            "more."
        )
    names = data.names(found.offsets, found.items) if data.sequences else sorted_names(data, found)
    order = reading_order(names)
    return Nodes(found.take(order), names.take(order))


def largest_count(data: Transactions) -> int:
    """How often the commonest non-empty basket occurs."""
    return int(data.distinct(_not_empty, 1, 1).counts.max(initial=0))


def _not_empty(baskets: Baskets) -> Baskets:
    return replace(baskets, attributes=()).take(np.flatnonzero(baskets.sizes))


def _with_common_fingerprints(data: Transactions, min_count: int) -> Callable[[Baskets], Baskets]:
    bits = min((2 * data.total // min_count + 1).bit_length(), _MOST_BUCKET_BITS)

    def bucket_of(baskets: Baskets) -> Ids:
        return baskets.fingerprints() >> np.uint32(32 - bits)

    common = data.tally(lambda b: count_by(bucket_of(b), b.counts, 1 << bits)) >= min_count

    def narrowed(baskets: Baskets) -> Baskets:
        wanted = common[bucket_of(baskets)] & (baskets.sizes > 0)
        return replace(baskets, attributes=()).take(np.flatnonzero(wanted)).grouped()[0]

    return narrowed


def check_elements(data: Transactions, poset: str) -> None:
    """Under ``divides`` and ``edges``, each row is one element."""
    if crowded := int(data.tally(lambda b: b.counts[b.sizes > 1].sum(keepdims=True))[0]):
        raise InputError(
            f"This order takes one element in each row, and {data.origin.name} has several in "
            f"{counted(crowded, 'row')}. Name the elements' column with {flag('item')}, and a "
            f"column of counts with {flag('weight')}."
        )
    if poset != "divides":
        return
    for name in data.items["name"].to_pylist():
        if not (name.isascii() and name.isdecimal() and name[0] != "0" and len(name) <= 18):
            raise InputError(
                f"{flag('poset', 'divides')} takes positive integers of up to 18 digits, without "
                f"leading zeros, and {data.origin.name} has {excerpt(name)}. Correct it or leave "
                "it out."
            )


def relation(nodes: Nodes, poset: str, edges: Edges | None) -> tuple[Lattice, list[Notice]]:
    """The strict order between the nodes, and any notices."""
    node = np.arange(len(nodes.baskets), dtype=np.int32)
    if poset in ("subset", "prefix"):
        table = pa.table({"node": node, "items": lists(nodes.baskets.offsets, nodes.baskets.items)})
        return Lattice(len(node), *order_pairs(f"{poset}_order", nodes=table)), []
    elements = nodes.names.flatten()
    if edges is None:
        table = pa.table({"node": node, "value": elements.cast(pa.int64())})
        return Lattice(len(node), *order_pairs("divides_order", nodes=table)), []
    position = {name: index for index, name in enumerate(elements.to_pylist())}
    node_of = np.array([position.pop(name, -1) for name in edges.names], dtype=np.int64)
    below, above = (node_of[end] for end in closure(edges.below, edges.above, [*edges.names]))
    if position and len(position) == len(node):
        raise InputError(
            f"The edges name {listing(edges.names, 4)}, and none of the data's elements, such as "
            f"{listing(position, 4)}. Give the same names in both."
        )
    notices = []
    if position:
        text = f"No edge names {listing(position)}: they lie directly above ⊥."
        notices.append(Notice("not_in_edges", text))
    kept = (below >= 0) & (above >= 0)
    return Lattice(len(node), below[kept], above[kept]), notices
