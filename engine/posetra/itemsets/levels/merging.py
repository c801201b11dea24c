"""The findings of several levels as one table: what lies beneath each, and what is new in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.levels.hierarchy import Hierarchy
from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.tables.columns import to_numpy, whole

Itemset: TypeAlias = frozenset[str]

_SHOWN_BENEATH = 3
"""So many of the findings that stand out follow their wider one. The rest wait for all of those."""


class Ancestry:
    """Leads from a set of nodes to the sets above it."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._levels = hierarchy.levels
        self._above = {
            at: [hierarchy.above(at, wider) for wider in range(at + 1, len(hierarchy))]
            for at in range(len(hierarchy))
        }

    def named(self, at: int, members: Ids) -> Itemset:
        """Some nodes of a level, by their names."""
        return frozenset(self._levels[at].nodes[node].as_py() for node in members.tolist())

    def ids(self, at: int, names: Sequence[str]) -> Ids:
        """The inverse of ``named``."""
        return to_numpy(pc.index_in(pa.array(names, pa.string()), self._levels[at].nodes))

    def above(self, at: int, members: Ids) -> Iterator[Itemset]:
        """The sets at each wider level, the nearest first, as long as the nodes stay distinct."""
        for wider, above in enumerate(self._above[at], at + 1):
            nodes = above[members]
            if nodes.min() >= 0 and len(set(nodes.tolist())) == len(nodes):
                yield self.named(wider, nodes)

    def beneath(self, findings: Sequence[Sequence[Ids]]) -> Counter[Itemset]:
        """For each set of nodes, the findings under it. ``findings`` has those of each level."""
        return Counter(
            wider
            for at, own in enumerate(findings)
            for members in own
            for wider in self.above(at, members)
        )


def with_level(table: pa.Table, level: str, beneath: Counter[Itemset] | None = None) -> pa.Table:
    """One level's table with ``level``, and with ``beneath`` if that is given."""
    table = table.append_column("level", pa.repeat(level, table.num_rows))
    if beneath is None:
        return table
    counts = [beneath[frozenset(items)] for items in table["items"].to_pylist()]
    return table.append_column("beneath", pa.array(counts, pa.int64()))


def stacked(tables: Sequence[pa.Table], numbered: Sequence[pa.Table] = ()) -> pa.Table:
    """The levels' tables in one.

    Given the levels' main tables as ``numbered``, each level's ``finding`` goes on from the last.
    """
    first, parts = 0, list(tables)
    for at, main in enumerate(numbered):
        place = parts[at].column_names.index("finding")
        parts[at] = parts[at].set_column(place, "finding", pc.add(parts[at]["finding"], first))
        first += main.num_rows
    return pa.concat_tables(parts, promote_options="default")


def renumbered(table: pa.Table, order: Ids) -> pa.Table:
    """A ``stacked`` table once the findings have this order: with their new numbers, and sorted."""
    numbers = np.argsort(order)[to_numpy(table["finding"]) - 1] + 1
    table = table.set_column(table.column_names.index("finding"), "finding", pa.array(numbers))
    return table.take(np.argsort(numbers, kind="stable"))


def wider_findings(table: pa.Table, hierarchy: Hierarchy, signs: Floats) -> Ids:
    """For each significant row, the nearest such row above it with the same sign, or else -1."""
    ancestry, wider = Ancestry(hierarchy), np.full(table.num_rows, -1)
    significant = np.flatnonzero(to_numpy(table["significant"]))
    itemsets = dict(
        zip(significant.tolist(), table["items"].take(significant).to_pylist(), strict=True)
    )
    row_of = {frozenset(items): row for row, items in itemsets.items()}
    levels = whole(table["level"])
    for at, level in enumerate(hierarchy.levels):
        rows = [row for row in itemsets if levels[row].as_py() == level.name]
        ids = ancestry.ids(at, [name for row in rows for name in itemsets[row]])
        ends = np.cumsum([len(itemsets[row]) for row in rows], dtype=np.int64)
        for row, members in zip(rows, np.split(ids, ends), strict=False):
            above = (row_of.get(nodes, -1) for nodes in ancestry.above(at, members))
            wider[row] = next((r for r in above if r >= 0 and signs[r] == signs[row]), -1)
    return wider


def leading_order(table: pa.Table, wider: Ids, stands_out: Mask) -> tuple[Ids, Mask]:
    """The order of the rows, with what is new first, and for each row whether it is new.

    A link leads at the widest level at which it holds, and those come by their p-values. Each is
    followed by the findings beneath it that stand out from it. Those that only restate it are last.
    """
    significant = to_numpy(table["significant"])
    leads = significant & ((wider < 0) | stands_out)
    by_p = np.argsort(to_numpy(table["log10_p"]).round(9), kind="stable")
    place, widest = np.argsort(by_p), np.arange(table.num_rows)
    while (wider[widest] >= 0).any():
        widest = np.where(wider[widest] >= 0, wider[widest], widest)
    later = np.zeros(table.num_rows, dtype=bool)
    shown = Counter[int]()
    for row in by_p[(leads & (wider >= 0))[by_p]].tolist():
        shown[widest[row]] += 1
        later[row] = shown[widest[row]] > _SHOWN_BENEATH
    anchor = np.where(leads & ~later, place[widest], place)
    return np.lexsort((place, wider >= 0, anchor, later, ~leads, ~significant)), leads
