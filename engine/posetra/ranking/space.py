"""Features as points."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.errors import counted, excerpt, listing, suggestion
from posetra.numerics.arrays import Floats, Ids
from posetra.ranking.metrics import NORMS
from posetra.tables.columns import to_numpy
from posetra.tables.origin import Notice

_FARTHEST = 1e12
_HUGE = 1e30


@dataclass(frozen=True)
class Numeric:
    """Scaled to [0, 1] by the training range. A missing value takes the median."""

    name: str
    low: float
    high: float
    median: float
    flag_missing: bool
    """Whether some training rows lack it, so that lacking it is a coordinate of its own."""

    def coordinates(self, column: pa.ChunkedArray) -> list[Floats]:
        """Nothing for a constant feature."""
        values = to_numpy(column)
        missing = np.isnan(values)
        flags = [missing * 0.5] if self.flag_missing else []
        if self.high == self.low:
            return flags
        values = np.where(missing, self.median, values) if column.null_count else values
        with np.errstate(over="ignore"):
            scaled = (values / 2 - self.low / 2) / (self.high / 2 - self.low / 2)
        return [np.clip(scaled, -_FARTHEST, _FARTHEST), *flags]

    def as_given(self, column: pa.ChunkedArray) -> Floats:
        """The values in their own units."""
        values = to_numpy(column)
        return np.where(np.isnan(values), self.median, np.clip(values, -_HUGE, _HUGE))


@dataclass(frozen=True)
class Nominal:
    """One coordinate for each category, scaled so that two categories are at distance 1."""

    name: str
    levels: tuple[str | None, ...]

    def codes(self, column: pa.ChunkedArray) -> Ids:
        """Each cell's level, or -1 for one that no training row has."""
        return to_numpy(pc.index_in(column, pa.array(self.levels, pa.string())).fill_null(-1))


@dataclass(frozen=True)
class Space:
    """The scaling learned from the training rows."""

    features: tuple[Numeric | Nominal, ...]
    metric: str
    """A norm, under which the features are scaled. Under any other name they are used as given."""

    @classmethod
    def of(cls, table: pa.Table, metric: str) -> Self:
        """The space of these training features."""
        return cls(tuple(_feature(name, table[name]) for name in table.column_names), metric)

    @property
    def numeric(self) -> dict[str, bool]:
        """Whether each feature is numeric, by name."""
        return {feature.name: isinstance(feature, Numeric) for feature in self.features}

    def points(self, table: pa.Table, rows: int) -> Floats:
        """(rows, coordinates) floats."""
        columns: list[Floats] = []
        scaled = self.metric in NORMS
        for feature in self.features:
            column = table[feature.name]
            if isinstance(feature, Numeric):
                columns += feature.coordinates(column) if scaled else [feature.as_given(column)]
            elif len(feature.levels) > 1 or not scaled:
                codes = feature.codes(column)
                height = 0.5 ** (1 / NORMS[self.metric]) if scaled else 1.0
                columns += [(codes == level) * height for level in range(len(feature.levels))]
        return np.column_stack(columns) if columns else np.zeros((rows, 0))

    def notices(self, table: pa.Table) -> list[Notice]:
        """What queries hold that the training rows did not."""
        notices = []
        for feature in self.features:
            column, name = table[feature.name], excerpt(feature.name)
            if isinstance(feature, Nominal):
                if len(new := column.filter(pa.array(feature.codes(column) < 0))):
                    shown = [value or "(empty)" for value in pc.unique(new).to_pylist()]
                    text = (
                        f"In {counted(len(new), 'row')}, {name} has a value unseen in training: "
                        f"{listing(shown, 3)}.{suggestion(shown[0], filter(None, feature.levels))}"
                    )
                    notices.append(Notice("unseen_value", text))
            elif column.null_count and not (feature.flag_missing and self.metric in NORMS):
                rows = counted(column.null_count, "row")
                text = f"{name} is missing in {rows}; the training median stands in."
                notices.append(Notice("missing_value", text))
        return notices


def _feature(name: str, column: pa.ChunkedArray) -> Numeric | Nominal:
    if pa.types.is_string(column.type):
        return Nominal(name, tuple(pc.unique(column).sort().to_pylist()))
    present = np.sort(to_numpy(column.drop_null()))
    if not len(present):
        return Numeric(name, 0.0, 0.0, 0.0, flag_missing=False)
    median = present[(len(present) - 1) // 2] / 2 + present[len(present) // 2] / 2
    low, high = float(present[0]), float(present[-1])
    return Numeric(name, low, high, float(median), flag_missing=column.null_count > 0)
