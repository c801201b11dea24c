"""The items that a run's findings name, and the groups that hold them."""

from collections.abc import Iterable, Sequence

from posetra.present.interactions import InteractionsPresenter
from posetra.present.views import Row


class Assortment:
    """Items and groups, numbered in the order in which the rows first name them.

    Attributes:
        names: What the reader searches for. No two are alike.
        parents: For each name, the position of the group that holds it, or -1.
        levels: What the levels are called, from the finest.
        level_of: For each name, the position of its level.
    """

    def __init__(self, told: InteractionsPresenter, rows: Iterable[Row]) -> None:
        self.names: list[str] = []
        self.parents: list[int] = []
        self.level_of: list[int] = []
        self.levels = ["product", "group"] if told.grouped else ["item"]
        self._positions: dict[tuple[str, bool], int] = {}
        self._taken: set[str] = set()
        for row in rows:
            groups = row.get("groups") or [None] * len(row["items"])
            for item, group in zip(row["items"], groups, strict=True):
                parent = self._add((group, True), group, 1, -1) if group and told.grouped else -1
                self._add((item, False), told.wording.name(item), 0, parent)

    def positions(self, items: Sequence[str]) -> list[int]:
        """Where these items stand among the names. One that no row named is left out."""
        return [self._positions[item, False] for item in items if (item, False) in self._positions]

    def _add(self, key: tuple[str, bool], name: str, level: int, parent: int) -> int:
        """``key`` is an item or a group's name, and whether it is a group's."""
        if key not in self._positions:
            while name in self._taken:
                name += f" ({self.levels[level]})"
            self._positions[key] = len(self.names)
            self._taken.add(name)
            self.names.append(name)
            self.parents.append(parent)
            self.level_of.append(level)
        return self._positions[key]
