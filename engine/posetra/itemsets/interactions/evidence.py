"""What a way of testing itemsets provides, and the plain one, which pools all baskets."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from posetra.itemsets.counting.families import Family
from posetra.numerics import exact, line
from posetra.numerics.arrays import Floats, Ids, LogP, blocks
from posetra.runtime import parallel, progress
from posetra.tables.origin import Notice

_CELLS_AT_ONCE = 1 << 16


class Scores(NamedTuple):
    """Each itemset's count beside its distribution at θ = 0."""

    count: Floats  # type: ignore[assignment]
    expected: Floats
    variance: Floats
    clustered: Floats
    """The variance with customers as the units, or else ``variance`` again."""


class Evidence(ABC):
    """A way to test itemsets and to estimate their θ. An untestable itemset gets NaN."""

    @abstractmethod
    def log_p_bounds(self, family: Family) -> LogP:
        """Cheap lower bounds on the p-values of all the rows."""

    @abstractmethod
    def log_p(self, family: Family, rows: Ids) -> LogP:
        """The p-values of some rows."""

    @abstractmethod
    def estimates(self, family: Family, rows: Ids, level: float) -> exact.Estimate:
        """The θ of some rows, with intervals at ``level`` = -ln β."""

    @abstractmethod
    def scores(self, family: Family, rows: Ids) -> Scores:
        """The counts of some rows beside what θ = 0 predicts. Untestable rows have no variance."""

    def is_affordable(self, family: Family) -> bool:
        """Whether every row's p-value can be had in reasonable time."""
        return True

    @property
    def notices(self) -> list[Notice]:
        """Where the test does less than it seems to."""
        return []


class Pooled(Evidence):
    """The exact test of one table for the whole log."""

    def log_p_bounds(self, family: Family) -> LogP:
        bounds: LogP = _mapped(family, np.arange(len(family.members)), exact.log_p_bound)[0]
        return bounds

    def log_p(self, family: Family, rows: Ids) -> LogP:
        log_p: LogP = _mapped(family, rows, exact.log_p_value)[0]
        return log_p

    def estimates(self, family: Family, rows: Ids, level: float) -> exact.Estimate:
        def fit(cells: Floats, mu: Floats) -> Floats:
            return np.stack(exact.estimate(cells, mu, level))

        return exact.Estimate(*_mapped(family, rows, fit, "Estimating"))

    def scores(self, family: Family, rows: Ids) -> Scores:
        fits = _mapped(family, rows, lambda cells, mu: np.stack(line.point_at(cells, mu)))
        null, count = line.Point(*np.nan_to_num(fits)), family.tables(rows)[-1]
        return Scores(count, count + null.shift, null.variance, null.variance)


def _mapped(
    family: Family, rows: Ids, step: Callable[[Floats, Floats], Floats], doing: str = "Testing"
) -> Floats:
    """(results, rows): a step's results for the testable rows, in blocks on all threads."""
    mu = exact.signs(family.size)

    def run(part: slice) -> Floats:
        cells = family.tables(rows[part]).astype(np.float64) if len(rows) else mu[:, :0]
        testable = exact.testable(cells, mu)
        if testable.all():
            return np.atleast_2d(step(cells, mu))
        found = np.atleast_2d(step(cells.compress(testable, -1), mu))
        results = np.full((len(found), len(testable)), np.nan)
        results[:, testable] = found
        return results

    # A few thousand rows are cut too, so that they use several threads.
    at_once, done = min(_CELLS_AT_ONCE >> family.size, max(len(rows) // 4 + 1, 1024)), []
    with progress(f"{doing} itemsets of {family.size}", len(rows)) as advance:
        for results in parallel(run, blocks(len(rows), at_once)):
            done.append(results)
            advance(results.shape[1])
    return np.hstack(done)
