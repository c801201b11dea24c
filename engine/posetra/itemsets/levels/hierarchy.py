"""A log's levels as the subjects of searches, and the tree that joins their nodes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import InputError, excerpt
from posetra.itemsets.counting.size_classes import basket_sizes
from posetra.itemsets.design.choice import FEW_ITEMS, TOO_FEW_ITEMS
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.lookup import find_among
from posetra.itemsets.interactions.subjects import Items
from posetra.itemsets.levels.rolling import Nodes
from posetra.numerics.arrays import Floats, Ids
from posetra.options.interactions import SearchOptions
from posetra.tables.columns import to_numpy, whole
from posetra.tables.levels import ITEM_LEVEL, Level, level_columns, levels_of

Asked = TypeVar("Asked", bound=SearchOptions)


def has_levels(subject: Items) -> bool:
    """Whether the log was read with the levels of a catalogue."""
    return bool(level_columns(subject.data.items))


class Hierarchy:
    """The items and the wider levels, numbered from 0 for the items. No two nodes share a name."""

    def __init__(self, items: Items) -> None:
        self.data = items.data
        names = whole(self.data.items["name"])
        finest = Level(ITEM_LEVEL, np.arange(len(names), dtype=np.int32), names)
        # A level of one node has nothing to combine.
        self.levels = [finest, *(level for level in levels_of(self.data.items) if len(level) > 1)]
        self._subjects = {0: items}

    def __len__(self) -> int:
        return len(self.levels)

    def subject(self, at: int) -> Items:
        """What is searched at a level. The baskets are rolled up when it is first asked for."""
        if at not in self._subjects:
            self._subjects[at] = Nodes(self.data, self.levels[at])
        return self._subjects[at]

    def design(self, at: int, design: Design) -> Design:
        """The run's design at a level.

        Under ``auto``, size is held fixed at every level, also where single items do not call for
        it. Whether a finding must hold with size left free too depends on the number of nodes.
        """
        if design.adjust == "auto" and not design.size and len(self) > 1 and self._sizes_vary:
            reason = "Basket size matters more to wide groups than to single items."
            design = replace(design, size=True, reasons={**design.reasons, "size": reason})
        is_few = design.size and design.adjust != "none" and len(self.levels[at]) < FEW_ITEMS
        return replace(design, size_free_too=design.size_free_too or is_few)

    def options(self, at: int, options: Asked) -> Asked:
        """The run's options, but that wider levels combine one node fewer, and at least two.

        Wide nodes are in so many baskets that their triples would take most of a run's time, and
        nearly all of those only say that three pairs' links do not add up.
        """
        return replace(options, max_size=max(options.max_size - 1, 2)) if at else options

    @property
    def _sizes_vary(self) -> bool:
        """Whether there is a size to hold fixed, and enough items to tell it from their links."""
        return len(self.levels[0]) >= TOO_FEW_ITEMS and len(basket_sizes(self.data)) > 1

    def locate(self, names: Sequence[str]) -> tuple[int, list[int]]:
        """The one level of some names, and their ids there. A name may also be an item's label."""
        found = [self._find(name.strip()) for name in names]
        for name, (at, _) in zip(names, found, strict=True):
            if at != found[0][0]:
                first, other = (self.levels[own].name for own in (found[0][0], at))
                raise InputError(
                    f"{excerpt(names[0])} is of the level {excerpt(first)}, and {excerpt(name)} of "
                    f"{excerpt(other)}. Each level is tested among itself, so give names of one."
                )
        return found[0][0] if found else 0, [node for _, node in found]

    def _find(self, name: str) -> tuple[int, int]:
        row = self.nodes.slice(find_among(self.nodes, name, "No basket holds the item"), 1)
        at = [level.name for level in self.levels].index(row["level"][0].as_py())
        return at, pc.index(self.levels[at].nodes, row["name"][0]).as_py()

    @cached_property
    def nodes(self) -> pa.Table:
        """Every node's ``name``, ``level``, ``parent`` and ``count`` of lines, the finest first.

        The parent is the nearest wider node. With readable names of items there is a ``label``.
        """
        return pa.concat_tables(map(self._nodes_of, range(len(self))))

    def _nodes_of(self, at: int) -> pa.Table:
        level, items = self.levels[at], self.data.items
        parent = pa.nulls(len(level), pa.string())
        for wider in range(at + 1, len(self)):
            above = self.above(at, wider)
            parent = pc.coalesce(
                parent, self.levels[wider].nodes.take(pa.array(above, mask=above < 0))
            )
        columns = {
            "name": level.nodes,
            "level": pa.repeat(level.name, len(level)),
            "parent": parent,
            "count": level.totals(self.data.item_counts),
        }
        if "label" in items.column_names:
            columns["label"] = level.nodes if at else whole(items["label"])
        return pa.table(columns)

    def above(self, at: int, wider: int) -> Ids:
        """For each node of one level, its node at a wider one, or -1."""
        own = self.levels[at].node_of
        above = np.full(len(self.levels[at]), -1, dtype=np.int32)
        above[own[own >= 0]] = self.levels[wider].node_of[own >= 0]
        return above

    def tree(self, *tables: pa.Table) -> pa.Table:
        """The table ``nodes``: those in these tables' ``items``, and all above them."""
        wanted = pc.unique(pa.concat_arrays([whole(pc.list_flatten(t["items"])) for t in tables]))
        rows = np.zeros(self.nodes.num_rows, dtype=bool)
        while len(wanted):
            found = to_numpy(pc.is_in(self.nodes["name"], wanted))
            rows |= found
            wanted = pc.unique(self.nodes["parent"].filter(found)).drop_null()
        nodes = self.nodes.filter(rows)
        label = nodes["label" if "label" in nodes.column_names else "name"]
        columns = {"node": nodes["name"], "name": label}
        return pa.table(columns | {name: nodes[name] for name in ("level", "parent")})

    def facts(self) -> dict[str, object]:
        """What a summary says of the levels."""
        return {"item_levels": ",".join(level.name for level in self.levels[1:])}

    def coverage(self, thresholds: list[int], tests: list[int], significant: list[int]) -> pa.Table:
        """For each level, the nodes that reach its threshold, and their share of the log."""
        weights = {"line_share": self.data.item_counts}
        if self.data.value:
            weights["value_share"] = self._item_values()
        rows = []
        for at, level in enumerate(self.levels):
            tested = self.subject(at).data.item_counts[: len(level)] >= thresholds[at]
            tested &= tests[at] > 0
            covered = np.append(tested, False)[level.node_of]
            row = {"level": level.name, "nodes": len(level), "min_count": thresholds[at]}
            row |= {"tested": int(tested.sum()), "tests": tests[at], "significant": significant[at]}
            rows.append(
                row | {n: float(w[covered].sum() / (w.sum() or 1)) for n, w in weights.items()}
            )
        return pa.Table.from_pylist(rows)

    def _item_values(self) -> Floats:
        """What each item's lines are worth. An item that is worth less than nothing counts as 0."""
        values = np.zeros(self.data.items.num_rows)
        for orders in self.data.order_batches():
            assert orders.values is not None
            baskets = orders.baskets
            worth = np.nan_to_num(orders.values) * np.repeat(baskets.counts, baskets.sizes)
            values += np.bincount(baskets.items, worth, len(values))
        return np.maximum(values, 0)
