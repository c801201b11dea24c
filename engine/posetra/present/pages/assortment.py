"""The items that a run's findings name, and the groups that hold them."""

from collections.abc import Iterable, Sequence

from posetra.present.interactions import InteractionsPresenter
from posetra.present.views import Row
from posetra.tables.levels import ITEM_LEVEL

_GROUP = "group"


class Assortment:
    """Items and what holds them, numbered in the order in which the rows first name them.

    An item is held by the wider levels of the catalogue if the run has them, or else by its group.

    Attributes:
        names: What the reader searches for. No two are alike.
        parents: For each name, the position of the one that holds it, or -1.
        levels: What the levels are called, from the finest.
        level_of: For each name, the position of its level.
    """

    def __init__(self, told: InteractionsPresenter, rows: Iterable[Row]) -> None:
        self._wording, result = told.wording, told.result
        nodes = result["nodes"].to_pylist() if "nodes" in result else []
        self._tree = {node["node"]: node for node in nodes}
        wider = result["coverage"]["level"].to_pylist()[1:] if nodes else [_GROUP] * told.grouped
        self._level_keys = [ITEM_LEVEL, *wider]
        self.levels = ["product" if wider else "item", *(key.replace("_", " ") for key in wider)]
        self.names: list[str] = []
        self.parents: list[int] = []
        self.level_of: list[int] = []
        self._items: dict[str, int] = {}
        self._groups: dict[str, int] = {}
        self._taken: set[str] = set()
        for row in rows:
            groups = row["groups"] if told.grouped else [None] * len(row["items"])
            for item, group in zip(row["items"], groups, strict=True):
                self._take_in(item, group)

    def positions(self, items: Sequence[str]) -> list[int]:
        """Where these items stand among the names."""
        return [self._items[item] for item in items]

    def are_of_one_group(self, items: Sequence[str]) -> bool:
        """Whether one name of the widest level holds all these items."""
        return len(set(map(self._widest, self.positions(items)))) == 1

    def _widest(self, position: int) -> int:
        parent = self.parents[position]
        return position if parent < 0 else self._widest(parent)

    def _take_in(self, item: str, group: str | None = None) -> int:
        if item in self._items:
            return self._items[item]
        level, parent = 0, -1
        if node := self._tree.get(item):
            level = self._level_keys.index(node["level"])
            parent = self._take_in(node["parent"]) if node["parent"] else -1
        elif group:
            if group not in self._groups:
                self._groups[group] = self._add(group, 1, -1)
            parent = self._groups[group]
        self._items[item] = self._add(self._wording.name(item), level, parent)
        return self._items[item]

    def _add(self, name: str, level: int, parent: int) -> int:
        while name in self._taken:
            name += f" ({self.levels[level]})"
        self._taken.add(name)
        self.names.append(name)
        self.parents.append(parent)
        self.level_of.append(level)
        return len(self.names) - 1
