"""Testing every candidate of a search as one family. ``interactions`` and ``explain`` share it."""

import math
from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np

from posetra import limits
from posetra.errors import InputError, LimitError
from posetra.itemsets.common import given_count
from posetra.itemsets.counting.candidates import Counter, Family, Search
from posetra.itemsets.counting.confounders import Confounders
from posetra.itemsets.interactions.options import Options
from posetra.itemsets.interactions.subjects import Items, Preferences
from posetra.order import exact, pvalues, strata
from posetra.order.arrays import Array, blocks
from posetra.runtime import parallel, progress

_CELLS_AT_ONCE = 1 << 16
_SQL_UP_TO = 1_000_000
"""Rows of the join of candidates and baskets."""

_DEFAULT_SUPPORT = 1e-3
_DEFAULT_ITEMS = 1_000
_DEFAULT_CELLS = 4_000_000

_SMALL_STRATUM = 25
_ENOUGH_ITEMS = 100

_OFFSET_ITEMS = 20
_OFFSET_CANDIDATES = 30
_OFFSET_SAMPLE = 3_000


class Screening:
    """The candidates of a search, each with its p-value.

    Attributes:
        log_p: For each family. NaN where untestable, or where a bound made the test needless.
        offsets: For each size that has them, the θ that all candidates share in each stratum.
    """

    def __init__(
        self, subject: Items, options: Options, *, exhaustive: bool, widest: int = 0
    ) -> None:
        """``exhaustive`` skips no test. ``widest`` is the size of any itemset to be asked about."""
        if options.adjust and isinstance(subject, Preferences):
            raise InputError("Rankings have no basket size. Leave out --adjust size.")
        self.subject, self.options = subject, options
        self.confounders = Confounders.of(
            subject.data, options.by, options.adjust, max(options.max_size, widest)
        )
        self.notices: list[str] = []
        self.offsets: dict[int, tuple[Array, float]] = {}
        self.families = self._search()
        if options.adjust:
            for family in self.families:
                self._estimate_offsets(family)
        self._test(exhaustive)
        self.notices += self._caveats()

    def _caveats(self) -> list[str]:
        """Where the adjustment does less than it seems to."""
        caveats, per_group = [], self.subject.data.total / self.confounders.groups
        if self.options.by and per_group < _SMALL_STRATUM:
            caveats.append(
                f"Each value of --by has {per_group:.1f} baskets on average. With so few the "
                "p-values hold, but θ and its interval are too far from 0: by about "
                f"{1 / max(per_group - 1, 1):.0%} for a pair, and more for larger itemsets."
            )
        if self.options.adjust and self.subject.data.items.num_rows < _ENOUGH_ITEMS:
            caveats.append(
                f"With under {_ENOUGH_ITEMS} items, size is a rough sign of how much a customer "
                "buys. What remains of that can be significant too, so trust only a large θ."
            )
        return caveats

    def _search(self) -> list[Family]:
        data, options = self.subject.data, self.options
        given = given_count(data.total, options.min_support, options.min_count)
        self.min_count = given or self._default_count()
        roomy = min(_DEFAULT_CELLS * min(self.confounders.strata, 5), limits.CANDIDATE_CELLS)
        while True:
            counts = data.item_counts[data.item_counts >= self.min_count]
            join = int(counts.sum()) * len(counts) ** (min(options.max_size, 20) - 1)
            tuned = options.counts == "tiles" or (options.counts == "auto" and join > _SQL_UP_TO)
            self.counter = Counter(data, self.confounders, tuned)
            search = Search(self.counter, self.subject.eligible, self.subject.tags, self.min_count)
            search.budget = limits.CANDIDATE_CELLS if given else roomy
            try:
                found = search.run(options.max_size)
                break
            except LimitError:
                if given or (counts >= math.ceil(1.5 * self.min_count)).sum() < 2:
                    raise
                self.min_count = math.ceil(1.5 * self.min_count)
        self.frequent_items = len(search.items)
        return [self.subject.tested(self.counter, family) for family in found]

    def _default_count(self) -> int:
        data = self.subject.data
        counts = np.sort(data.item_counts)[::-1]
        floor = max(math.ceil(data.total * _DEFAULT_SUPPORT), min(5, data.total // 10), 1)
        # On a log of rare items, the usual support would leave nothing to combine.
        floor = min(floor, max(int(counts[:50][-1]), 5))
        return max(floor, int(counts[_DEFAULT_ITEMS]) + 1 if len(counts) > _DEFAULT_ITEMS else 0)

    def _estimate_offsets(self, family: Family) -> None:
        total, size = family.members.shape
        if self.frequent_items < _OFFSET_ITEMS or total < _OFFSET_CANDIDATES:
            self.notices.append(
                f"Too few items to estimate the offset that itemsets of {size} share, so it is 0. "
                "Part of the effect of basket size remains."
            )
            return
        groups = self.confounders.groups
        sample = max(_OFFSET_SAMPLE * 4 // 2**size // groups, _OFFSET_CANDIDATES)
        rows = np.sort(np.random.RandomState(0).permutation(total)[:sample])
        cells = self.confounders.stratify(family.cells(rows)).reshape(
            2**size, groups, -1, len(rows)
        )
        by_size = cells.transpose(0, 2, 1, 3).reshape(2**size, -1, groups * len(rows))
        self.offsets[size] = strata.shared_offsets(by_size, exact.signs(size))

    def _test(self, exhaustive: bool) -> None:
        correction = cast(pvalues.Correction, self.options.correction)
        bounded = self.confounders.strata == 1 and not self.offsets and not exhaustive
        first = _bound if bounded else strata.log_p_value
        self.log_p = [self.log_p_of(f, np.arange(len(f.members)), first) for f in self.families]
        self.tests_by_size = [int(np.count_nonzero(~np.isnan(part))) for part in self.log_p]
        self.tests = sum(self.tests_by_size)
        splits = np.cumsum([len(part) for part in self.log_p])[:-1]
        flat = np.concatenate([*self.log_p, np.zeros(0)])
        self.log_p = np.split(flat, splits)[: len(self.families)]
        if bounded:
            testable = np.flatnonzero(~np.isnan(flat))
            possible = pvalues.could_be_significant(flat[testable], self.options.alpha, correction)
            flat[testable[~possible]] = np.nan
            for family, log_p in zip(self.families, self.log_p, strict=True):
                rows = np.flatnonzero(~np.isnan(log_p))
                log_p[rows] = self.log_p_of(family, rows)
        adjusted, known = np.full_like(flat, np.nan), ~np.isnan(flat)
        adjusted[known] = pvalues.adjust(flat[known], self.tests, correction)
        self.log_adjusted = np.split(adjusted, splits)[: len(self.families)]

    def log_p_of(
        self,
        family: Family,
        rows: Array,
        test: Callable[[Array, Array, Array], Array] = strata.log_p_value,
    ) -> Array:
        """The log p-values of some rows of a family, and NaN for the untestable."""
        log_p: Array = self._map(family, rows, partial(_where_testable, test), "Testing")[1]
        return log_p

    def estimates(self, family: Family, rows: Array, level: float) -> tuple[Array, strata.Estimate]:
        """The counts of some rows of a family, and their fits. The untestable get NaN."""

        def fit(cells: Array, mu: Array, offsets: Array) -> Array:
            return np.stack(strata.estimate(cells, mu, offsets, level))

        count, *fits = self._map(family, rows, partial(_where_testable, fit), "Estimating")
        return count.astype(np.int64), strata.Estimate(*fits)

    def _map(
        self, family: Family, rows: Array, step: Callable[[Array, Array, Array], Array], doing: str
    ) -> Array:
        """Each row's count above a step's results, computed in blocks on all threads."""
        size = family.members.shape[1]
        mu, offsets = exact.signs(size), np.zeros(self.confounders.strata)
        if size in self.offsets:
            offsets = np.tile(self.offsets[size][0], self.confounders.groups)

        def run(part: slice) -> Array:
            cells = family.cells(rows[part])
            return np.vstack(
                [cells[-1].sum(0), step(self.confounders.stratify(cells), mu, offsets)]
            )

        at_once = _CELLS_AT_ONCE * min(len(offsets), 4) // len(mu) // len(offsets)
        done = []
        with progress(f"{doing} itemsets of {size}", len(rows)) as advance:
            for results in parallel(run, blocks(len(rows), at_once)):
                done.append(results)
                advance(results.shape[1])
        return np.hstack(done)


def _bound(cells: Array, mu: Array, _: Array) -> Array:
    return exact.log_p_bound(cells[:, 0], mu)


def _where_testable(
    step: Callable[[Array, Array, Array], Array], cells: Array, mu: Array, offsets: Array
) -> Array:
    testable = strata.testable(cells, mu)
    found = np.atleast_2d(step(cells.compress(testable, -1), mu, offsets))
    results = np.full((len(found), len(testable)), np.nan)
    results[:, testable] = found
    return results
