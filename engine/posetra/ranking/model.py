"""A fitted ranker: everything that prediction needs, and nothing that cannot be stored."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from posetra.order.arrays import Array
from posetra.ranking.evidence import Evidence
from posetra.ranking.learners.base import Learner
from posetra.ranking.learners.lpc import Lpc
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.settings import Settings
from posetra.ranking.space import EXACT_UP_TO, Space, distances, mean_distance
from posetra.ranking.tiles import Tiles
from posetra.tables.origin import Origin
from posetra.tables.result import Result, summary_table


@dataclass(frozen=True)
class Frontier:
    """Tells which queries are far from the data: those with no training row within ``reach``."""

    points: Array
    reach: float
    metric: str

    @classmethod
    def of(cls, rows: Rows, seed: int) -> Self:
        """The mean distance between rows, or if that is more, twice nearly any gap between them."""
        some = rows.points[np.random.RandomState(seed).permutation(len(rows))[:EXACT_UP_TO]]
        between = distances(some, some, rows.metric)
        nearest = np.where(between > 0, between, between.max()).min(1)
        unit = mean_distance(rows.points, rows.weights, rows.metric, seed)
        reach = max(unit, 2 * float(np.quantile(nearest, 0.98, method="lower")))
        return cls(rows.points, reach, rows.metric)

    def holds(self, queries: Array) -> Array:
        """Whether each query is near some training row."""
        return self._tiles.sums(queries, np.full(len(queries), self.reach))[:, 0] > 0

    @cached_property
    def _tiles(self) -> Tiles:
        ones = np.ones(len(self.points), dtype=np.int64)
        return Tiles(self.points, ones[:, None] > 0, ones, self.metric)


@dataclass(frozen=True)
class Model:
    """``labels`` are in natural order. ``compared`` marks those that a training row compares."""

    labels: tuple[str, ...]
    id_columns: tuple[str, ...]
    space: Space
    learner: Learner
    frontier: Frontier | None
    compared: Array
    settings: Settings
    summary: dict[str, Any]
    origin: Origin

    @property
    def beta(self) -> float:
        """The caution, as given or as chosen."""
        return float(self.summary["beta"])

    def path(self, queries: int) -> str | None:
        """How LPC counts for this many queries. The other methods have no choice."""
        if isinstance(self.learner, Lpc):
            return self.learner.rows.path(queries, self.settings.counts)
        return None

    def evidence(self, features: pa.Table, rows: int, path: str | None, complete: bool) -> Evidence:
        """The evidence for some queries. ``complete`` says that its shares will be needed."""
        points = self.space.points(features, rows)
        if isinstance(self.learner, Lpc):
            evidence = self.learner.evidence(points, path or "tiles")
            evidence = self.learner.borrowing(points, evidence) if complete else evidence
        else:
            evidence = self.learner.evidence(points)
        return evidence if self.frontier is None else evidence.only(self.frontier.holds(points))

    def describe(self) -> Result:
        """The fit as a result, with the tables ``labels`` and ``summary``."""
        labels = pa.table({"label": self.labels, "compared": self.compared})
        tables = {"labels": labels, "summary": summary_table(**self.summary)}
        return Result("fit", tables, asdict(self.settings), self.origin)
