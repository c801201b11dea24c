"""A table of variables: columns with a few levels each, and rows that can be read again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from posetra.numerics.arrays import Counts, Floats, Ids
from posetra.tables.origin import Origin

Kind: TypeAlias = Literal["nominal", "ordered", "measurement", "id", "constant", "empty"]


@dataclass(frozen=True)
class Variable:
    """What a column was taken for. Its cells are held as numbers, with NaN for a gap."""

    name: str
    kind: Kind
    reason: str
    """Why it is of this kind, in plain words."""
    gaps: int
    levels: tuple[str, ...] = ()
    """The names of its levels, in their order. A column that is left out has none."""
    tops: Floats = field(default_factory=lambda: np.zeros(0))
    """Ascending numbers. A cell belongs to the first of them that it does not exceed."""
    level_of_top: Ids = field(default_factory=lambda: np.zeros(0, dtype=np.uint8))

    @property
    def is_ordered(self) -> bool:
        """Whether a link with this column can have a direction."""
        return self.kind != "nominal"

    @property
    def is_chain(self) -> bool:
        """Whether the levels lie on a line. Any two levels do."""
        return self.is_ordered or len(self.levels) == 2

    def codes(self, cells: Floats) -> Ids:
        """Each cell's level as a byte. A gap gets the number of levels."""
        levels = np.append(self.level_of_top, len(self.levels)).astype(np.uint8)
        return levels.take(self.tops.searchsorted(cells))  # NaN sorts last.


class Rows(NamedTuple):
    """One batch of a table."""

    cells: Sequence[Floats]
    """An array for each variable."""
    strata: Ids
    counts: Counts
    """How many times each row occurred."""

    def take(self, rows: Ids) -> "Rows":
        """These rows."""
        return Rows([column[rows] for column in self.cells], self.strata[rows], self.counts[rows])


@dataclass(frozen=True)
class VariableTable:
    """What ``read_variables`` returns."""

    columns: tuple[Variable, ...]
    """All that were read, with those that are left out."""
    batches: Callable[[], Iterable[Rows]]
    """Gives the rows afresh."""
    length: int
    """The number of rows as they are stored."""
    total: int
    """The sum of their counts."""
    by: tuple[str, ...]
    strata: int
    origin: Origin

    @property
    def variables(self) -> list[Variable]:
        """The columns that are tested. A set of columns is given by positions in this list."""
        return [column for column in self.columns if column.levels]

    @property
    def levels(self) -> Counts:
        """The number of levels of each variable."""
        return np.array([len(variable.levels) for variable in self.variables])

    def codes(self, rows: Rows) -> Ids:
        """(variables, rows): the level of each cell."""
        pairs = zip(self.variables, rows.cells, strict=True)
        return np.stack([variable.codes(cells) for variable, cells in pairs])
