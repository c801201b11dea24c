"""The interface from counts to scores, and the plain estimator, which pools all baskets."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from posetra.itemsets.counting.families import Family
from posetra.numerics import exact, line
from posetra.numerics.arrays import Counts, Floats, Ids, LogP, blocks
from posetra.runtime import parallel, progress
from posetra.tables.origin import Notice

_CELLS_AT_ONCE = 1 << 16


class Scores(NamedTuple):
    """Each itemset's count, beside the mean and the variance that it would have at θ = 0."""

    count: Floats  # type: ignore[assignment]
    expected: Floats
    variance: Floats
    clustered: Floats
    """The variance with customers as the units, or else ``variance`` again."""


class Estimator(ABC):
    """A way to test itemsets and to estimate their θ. An untestable itemset gets NaN.

    ``rows`` are positions in ``family``, and each result has an entry for each of them.
    """

    @abstractmethod
    def log_p_bounds(self, family: Family) -> LogP:
        """Cheap lower bounds on the p-values of all the rows."""

    @abstractmethod
    def log_p(self, family: Family, rows: Ids) -> LogP:
        """The p-values."""

    @abstractmethod
    def estimates(self, family: Family, rows: Ids, level: float) -> exact.Estimate:
        """θ, with intervals at ``level`` = -ln β."""

    @abstractmethod
    def scores(self, family: Family, rows: Ids) -> Scores:
        """The counts beside what θ = 0 predicts. Untestable rows have no variance."""

    def expected(self, family: Family, rows: Ids) -> Floats:
        """The count that θ = 0 predicts, at a cost that suits many rows."""
        return self.scores(family, rows).expected

    def is_affordable(self, family: Family) -> bool:
        """Whether every row's p-value can be had in reasonable time."""
        return True

    def columns(self, family: Family, rows: Ids) -> dict[str, Counts]:
        """The columns that only this estimator adds to the findings."""
        return {}

    def tables(self) -> dict[str, pa.Table]:
        """The tables that only this estimator adds to a result."""
        return {}

    def facts(self) -> dict[str, object]:
        """What the summary says of the estimator."""
        return {"strata": 1}

    @property
    def notices(self) -> list[Notice]:
        """Where the test does less than it seems to."""
        return []


class Amended(Estimator):
    """Another estimator with a stricter test. Its bounds on p still hold."""

    def __init__(self, inner: Estimator) -> None:
        self.inner = inner

    def log_p_bounds(self, family: Family) -> LogP:
        return self.inner.log_p_bounds(family)

    def estimates(self, family: Family, rows: Ids, level: float) -> exact.Estimate:
        return self.inner.estimates(family, rows, level)

    def scores(self, family: Family, rows: Ids) -> Scores:
        return self.inner.scores(family, rows)

    def expected(self, family: Family, rows: Ids) -> Floats:
        return self.inner.expected(family, rows)

    def is_affordable(self, family: Family) -> bool:
        return self.inner.is_affordable(family)

    def columns(self, family: Family, rows: Ids) -> dict[str, Counts]:
        return self.inner.columns(family, rows)

    def tables(self) -> dict[str, pa.Table]:
        return self.inner.tables()

    def facts(self) -> dict[str, object]:
        return self.inner.facts()

    @property
    def notices(self) -> list[Notice]:
        return self.inner.notices


def signed_z(estimator: Estimator, family: Family, rows: Ids) -> tuple[Floats, Scores]:
    """Each row's z, which is positive for an excess and 0 if untestable, and the scores."""
    scores, z = estimator.scores(family, rows), z_of(estimator.log_p(family, rows))
    return np.nan_to_num(z) * np.sign(scores.count - scores.expected), scores


def z_of(log_p: LogP) -> Floats:
    """The |z| that has this two-sided p."""
    from scipy.special import ndtri_exp

    z: Floats = np.abs(ndtri_exp(np.minimum(log_p, 0.0) - np.log(2)))
    return z


class Pooled(Estimator):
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
        null, count = line.Point(*np.nan_to_num(fits)), family.counts(rows)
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
