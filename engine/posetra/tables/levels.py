"""The levels of a catalogue: ever wider groups of items, such as types and categories.

``Transactions.items`` has a column ``level_NAME`` for each level, finest first, with the text that
the product table gave each item. A *node* is a group of one level. It is identified by its path,
so one text under two parents makes two nodes.
"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.numerics.arrays import Counts, Ids, count_by
from posetra.tables.columns import free_names, to_numpy, whole

ITEM_LEVEL = "item"
"""What results call the level of the items themselves."""

LEVEL_PREFIX = "level_"


@dataclass(frozen=True)
class Level:
    """The nodes of one level, and the node of each item."""

    name: str
    node_of: Ids
    """For each item, its node. It is -1 for an item that is left out of this level."""
    nodes: pa.Array
    """Each node's name: its own text, or its whole path where two nodes share the text.

    A name that an item or a finer node has too is followed by the level's, as in ``SOUP (aisle)``.
    """

    def __len__(self) -> int:
        return len(self.nodes)

    def totals(self, counts: Counts) -> Counts:
        """For each node, the sum of its items' counts."""
        placed = self.node_of >= 0
        return count_by(self.node_of[placed], counts[placed], len(self))

    def of_items(self, ids: Ids) -> Self:
        """The same level for a log in which item ``ids[i]`` is called i."""
        return type(self)(self.name, self.node_of[ids], self.nodes)

    def with_nodes(self, kept: Ids) -> Self:
        """The same level with only these nodes, numbered in this order."""
        numbers = np.full(len(self) + 1, -1, dtype=np.int32)
        numbers[kept] = np.arange(len(kept))
        return type(self)(self.name, numbers[self.node_of], self.nodes.take(kept))


def level_columns(items: pa.Table) -> list[str]:
    """The columns of a table of items that hold levels, finest first."""
    return [column for column in items.column_names if column.startswith(LEVEL_PREFIX)]


def level_names(items: pa.Table) -> list[str]:
    """The levels as the product table calls them, finest first."""
    return [column.removeprefix(LEVEL_PREFIX) for column in level_columns(items)]


def levels_of(items: pa.Table) -> tuple[Level, ...]:
    """The levels above the items, finest first. Nodes are numbered in the order of their paths."""
    columns = level_columns(items)
    names = free_names(level_names(items), [ITEM_LEVEL])
    levels, taken = [], [whole(items["name"])]
    for at, name in enumerate(names):
        level = _level(name, items.select(columns[at:]))
        nodes = level.nodes
        while pc.any(clash := pc.is_in(nodes, pa.concat_arrays(taken))).as_py():
            nodes = pc.if_else(clash, pc.binary_join_element_wise(nodes, f"({name})", " "), nodes)
        levels.append(replace(level, nodes=nodes))
        taken.append(nodes)
    return tuple(levels)


def _level(name: str, texts: pa.Table) -> Level:
    """``texts`` has this level's column, and then those of the wider ones."""
    codes = [to_numpy(whole(c).dictionary_encode().indices.fill_null(-1)) for c in texts.columns]
    _, first, node_of = np.unique(
        np.column_stack(codes), axis=0, return_index=True, return_inverse=True
    )
    widest_first = [column.take(first).fill_null("").to_pylist() for column in texts.columns[::-1]]
    paths = list(zip(*widest_first, strict=True))
    placed = sorted((at for at, path in enumerate(paths) if path[-1]), key=paths.__getitem__)
    uses = Counter(path[-1] for path in paths)
    names = [path[-1] if uses[path[-1]] == 1 else " > ".join(filter(None, path)) for path in paths]
    if len(set(names)) < len(names):
        names = free_names(names)
    level = Level(name, node_of.ravel(), pa.array(names, pa.string()))
    return level.with_nodes(np.array(placed, dtype=np.int64))
