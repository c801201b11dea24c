"""A fitted ranker: everything that prediction needs, and nothing that cannot be stored."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from posetra.numerics.arrays import Floats, Mask
from posetra.ranking.baseline import Baseline
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.learners.base import Learner
from posetra.ranking.metrics import EXACT_UP_TO, Metric, distances, mean_distance
from posetra.ranking.neighbour_counter import NeighbourCounter
from posetra.ranking.neighbourhoods import Rows
from posetra.ranking.picks.picker import Picker
from posetra.ranking.settings import Settings
from posetra.ranking.space import Space
from posetra.result import Result
from posetra.tables.origin import Origin
from posetra.tables.result import summary_table


@dataclass(frozen=True)
class Frontier:
    """Tells which queries are far from the data: those with no training row within ``reach``."""

    points: Floats
    reach: float
    metric: Metric

    @classmethod
    def of(cls, rows: Rows, seed: int) -> Self:
        """The frontier of these training rows.

        Its reach is the greater of two distances: the mean one between rows, and twice that within
        which 98% of the rows have a neighbour.
        """
        some = rows.points[np.random.RandomState(seed).permutation(len(rows))[:EXACT_UP_TO]]
        between = distances(some, some, rows.metric)
        nearest = np.where(between > 0, between, between.max()).min(1)
        unit = mean_distance(rows.points, rows.weights, rows.metric, seed)
        reach = max(unit, 2 * float(np.quantile(nearest, 0.98, method="lower")))
        return cls(rows.points, reach, rows.metric)

    def holds(self, queries: Floats) -> Mask:
        """Whether each query is near some training row."""
        return self._counter.sums(queries, np.full(len(queries), self.reach))[:, 0] > 0

    @cached_property
    def _counter(self) -> NeighbourCounter:
        ones = np.ones(len(self.points), dtype=np.int64)
        return NeighbourCounter(self.points, ones[:, None] > 0, ones, self.metric)


@dataclass(frozen=True)
class Model:
    """``labels`` are in natural order. ``compared`` marks those that a training row compares."""

    labels: tuple[str, ...]
    id_columns: tuple[str, ...]
    space: Space
    learner: Learner
    frontier: Frontier | None
    compared: Mask
    settings: Settings
    summary: dict[str, Any]
    origin: Origin
    local_cycles: bool = False
    """False in a model of format 1, whose β was chosen while a cycle silenced every weaker pair."""
    baseline: Baseline | None = None
    """None in a model of format 1."""
    picker: Picker | None = None
    """Only in a model that was fitted for shortlists."""

    @property
    def beta(self) -> float:
        """The caution, as given or as chosen."""
        return float(self.summary["beta"])

    def path(self, queries: int) -> str | None:
        """How the learner counts neighbours for this many queries, if it does."""
        return self.learner.path(queries, self.settings.counts)

    def evidence(
        self, features: pa.Table, rows: int, path: str | None, complete: bool
    ) -> PairEvidence:
        """The evidence for some queries. ``complete`` says that its shares will be needed."""
        points = self.space.points(features, rows)
        evidence = self.learner.answer(points, path=path, complete=complete)
        evidence = replace(evidence, local_cycles=self.local_cycles)
        return evidence if self.frontier is None else evidence.only(self.frontier.holds(points))

    def describe(self) -> Result:
        """The fit as a result, with the tables ``labels`` and ``summary``."""
        labels = pa.table({"label": self.labels, "compared": self.compared})
        tables = {"labels": labels, "summary": summary_table(**self.summary)}
        return Result("fit", tables, self.settings.parameters(), self.origin)
