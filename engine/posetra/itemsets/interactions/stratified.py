"""The estimator within strata: one θ that is common to all of them."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from posetra.itemsets.counting.by_stratum import Block, StratumCounter
from posetra.itemsets.counting.families import Family
from posetra.itemsets.interactions.estimator import Estimator, Scores
from posetra.itemsets.interactions.pair_screen import largest_z
from posetra.itemsets.interactions.size_offsets import SizeOffsets
from posetra.numerics import exact, strata
from posetra.numerics.arrays import Floats, Ids, LogP
from posetra.numerics.pvalues import normal_log_bound, normal_log_two_sided
from posetra.runtime import parallel, progress
from posetra.tables.origin import Notice

_OFFSET_ITEMS = 10
_OFFSET_CANDIDATES = 30


class WithinStrata(Estimator):
    """Tests within strata. Where size is adjusted for, the offsets are fitted to ``families``."""

    def __init__(
        self, tables: StratumCounter, families: Sequence[Family], *, allow_for_trace: bool
    ) -> None:
        """``allow_for_trace`` widens the tests by the trace of size that the offsets leave."""
        self._sizes = [family.size for family in families]
        self._tables = tables
        self.offsets: dict[int, SizeOffsets] = {}
        self._no_offsets = SizeOffsets.none(tables)
        self._without_offsets: list[int] = []
        for family in families if tables.stratification.sizes is not None else ():
            if len(family.items) >= _OFFSET_ITEMS and len(family.members) >= _OFFSET_CANDIDATES:
                with progress(f"Fitting what size leaves in itemsets of {family.size}"):
                    self.offsets[family.size] = SizeOffsets.fitted(tables, family, allow_for_trace)
            elif not allow_for_trace:
                self._without_offsets.append(family.size)

    @property
    def notices(self) -> list[Notice]:
        return [
            Notice(
                "no_size_offset",
                f"Too few items to estimate the offset that itemsets of {size} share, so it is 0. "
                "Part of the effect of basket size remains, so trust only a large θ.",
            )
            for size in self._without_offsets
        ]

    def facts(self) -> dict[str, object]:
        facts: dict[str, object] = {"strata": self._tables.stratification.strata}
        for size in self._sizes if self._tables.stratification.sizes is not None else ():
            facts[f"offset_{size}"] = self.offsets.get(size, self._no_offsets).mean
        return facts

    def tables(self) -> dict[str, pa.Table]:
        """``offsets``: the part that the itemsets of each size share, in each stratum of size."""
        if self._tables.stratification.sizes is None:
            return {}
        others = self._tables.stratification.other_items
        columns = {
            "size": np.repeat(np.array([*self.offsets], dtype=np.int64), len(others)),
            "other_items": np.tile(others, len(self.offsets)),
            "offset": np.concatenate([*(own.shared for own in self.offsets.values()), []]),
        }
        return {"offsets": pa.table(columns)}

    def log_p_bounds(self, family: Family) -> LogP:
        def bound(tables: strata.Strata, offset_variance: Floats) -> LogP:
            # The normal tail is too large for a rare count that falls short. At worst, for a count
            # of 0, it has half the logarithm of the true one.
            mean, variance = tables.rough_moments()
            z = np.abs(mean) / np.sqrt(np.maximum(variance, 1e-300))
            z = np.where(strata.score_z(mean, variance) > 1.4, math.sqrt(2) * z, np.minimum(z, 1.5))
            return normal_log_bound(z / np.sqrt(1 + variance * offset_variance))

        bounds, rows = np.empty(len(family.members)), np.arange(len(family.members))
        parts = self._tables.parts_of(family.members[:1])
        if family.size == 2 and parts.are_subsets and not parts.gaps:
            offsets = self.offsets.get(2, self._no_offsets)
            bounds = normal_log_bound(largest_z(self._tables, family, offsets))
            if self._tables.stratification.sizes is None:
                return bounds
            # Look again where nothing is known, or a test may follow. One pass serves for both.
            rows = np.flatnonzero(~(bounds > -math.log(max(len(bounds), 1))))
            self._tables.count_ahead(family, rows)
        bounds[rows] = self._mapped(family, rows, bound, results=1)[0]
        return bounds

    def log_p(self, family: Family, rows: Ids) -> LogP:
        def z_value(tables: strata.Strata, offset_variance: Floats) -> Floats:
            null = tables.moments()
            widening: Floats = np.sqrt(1 + null.variance * offset_variance)
            z: Floats = strata.z_value(tables, null) / widening
            return z

        return normal_log_two_sided(self._mapped(family, rows, z_value, results=1)[0])

    def estimates(self, family: Family, rows: Ids, level: float) -> exact.Estimate:
        def fit(tables: strata.Strata, offset_variance: Floats) -> Floats:
            found = strata.estimate(tables, level)
            finite = np.isfinite(found.theta) & (offset_variance > 0) & math.isfinite(level)
            theta, extra = found.theta[finite], 2 * level * offset_variance[finite]
            for side, end in ((-1, found.lower), (1, found.upper)):
                end[finite] = theta + side * np.sqrt((end[finite] - theta) ** 2 + extra)
            return np.stack(found)

        return exact.Estimate(*self._mapped(family, rows, fit, results=5, doing="Estimating"))

    def scores(self, family: Family, rows: Ids) -> Scores:
        def moments(tables: strata.Strata, offset_variance: Floats) -> Floats:
            _, mean, variance = tables.moments()
            return np.stack([mean, variance])

        mean, variance = np.nan_to_num(self._mapped(family, rows, moments, results=2))
        count = family.counts(rows)
        return Scores(count, count + mean, variance, variance)

    def _mapped(
        self,
        family: Family,
        rows: Ids,
        step: Callable[[strata.Strata, Floats], Floats],
        *,
        results: int,
        doing: str = "Testing",
    ) -> Floats:
        """(results, rows). A step gets some tables, and the variance of each one's offset."""
        offsets = self.offsets.get(family.size, self._no_offsets)

        def run(build: Callable[[], Block]) -> Floats:
            block = build()
            tables = offsets.strata(family, block)
            found = step(tables, offsets.items.variance_of(family.members[block.rows]))
            return np.where(tables.testable, np.atleast_2d(found), np.nan)

        sources = self._tables.sources(family, rows)
        parts = (rows[sources == source] for source in np.unique(sources))
        builds = (build for part in parts for build in self._tables.blocks(family, part))
        done = [np.zeros((results, 0))]
        with progress(f"{doing} itemsets of {family.size}", len(rows)) as advance:
            for found in parallel(run, builds):
                done.append(found)
                advance(found.shape[1])
        in_order = np.empty((results, len(rows)))
        in_order[:, np.argsort(sources, kind="stable")] = np.hstack(done)
        return in_order
