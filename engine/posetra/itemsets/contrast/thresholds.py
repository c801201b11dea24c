"""The ways in which ``contrast`` finds its threshold. All p-values are logarithms."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from typing import NamedTuple

import numpy as np

from posetra.itemsets.contrast.closed import Patterns
from posetra.itemsets.contrast.counting_kernels import sum_rows
from posetra.itemsets.contrast.statistics import SLACK, Fisher, Stratified
from posetra.numerics.arrays import Array, Counts, LogP, blocks
from posetra.runtime import parallel, resources

_HITS_AT_ONCE = 1 << 23
_FACTORS = np.unique(np.ceil(1.01 ** np.arange(4000)))
"""The correction factors that ``Tarone`` chooses from: whole numbers about 1% apart."""


class Threshold(NamedTuple):
    """Patterns in at least ``min_count`` baskets are significant if their p is at most this."""

    log_p: float
    factor: float
    """α over the threshold."""
    min_count: int


class Correction(ABC):
    """Sees every pattern of the search, and tightens its bounds as it goes."""

    min_count = 1
    log_ceiling = 0.0
    """A p that the final threshold cannot pass."""
    batch = 1 << 15
    """How many patterns to show it at a time."""

    @abstractmethod
    def see(self, patterns: Patterns) -> None:
        """Take a batch into account."""

    @abstractmethod
    def finish(self) -> Threshold:
        """The threshold, once all patterns are seen."""

    def adjust(self, log_p: LogP) -> LogP:
        """The adjusted p-values: by default Bonferroni's, for the testable patterns."""
        adjusted: LogP = np.minimum(log_p + math.log(max(self.finish().factor, 1)), 0.0)
        return adjusted


class Lamp(Correction):
    """λ is the largest s with m(s)·f(s - 1) > α, where m(s) counts patterns in at least s rows."""

    def __init__(self, fisher: Fisher, alpha: float) -> None:
        self.fisher, self.log_alpha = fisher, math.log(alpha)
        self.log_ceiling = self.log_alpha
        self.tests = 0
        self._histogram: Counter[int] = Counter()

    def see(self, patterns: Patterns) -> None:
        counts, times = np.unique(patterns.itemsets.counts, return_counts=True)
        self._histogram.update(dict(zip(counts.tolist(), times.tolist(), strict=True)))
        self.tests += int(times.sum())
        while above := self.tests - self._histogram[self.min_count]:
            if math.log(above) + self.fisher.log_floor(self.min_count) <= self.log_alpha + 1e-12:
                break
            self.tests, self.min_count = above, self.min_count + 1
        self.log_ceiling = min(self.log_alpha, self.fisher.log_floor(self.min_count - 1))

    def finish(self) -> Threshold:
        return Threshold(self.log_alpha - math.log(max(self.tests, 1)), self.tests, self.min_count)


class Tarone(Correction):
    """LAMP within strata: the least factor k such that at most k patterns can reach α / k."""

    def __init__(self, test: Stratified, alpha: float) -> None:
        self.test, self.alpha = test, alpha
        self.factor, self.log_ceiling = 1.0, math.log(alpha)
        self._testable = np.zeros(len(_FACTORS), dtype=np.int64)

    def see(self, patterns: Patterns) -> None:
        least = np.sort(self.test.least_p(patterns))
        self._testable += least.searchsorted(self.alpha / _FACTORS * (1 + SLACK), side="right")
        self.factor = float(_FACTORS[np.argmax(self._testable <= _FACTORS)])
        self.log_ceiling = math.log(self.alpha / self.factor)

    def finish(self) -> Threshold:
        return Threshold(self.log_ceiling, self.factor, self.min_count)


class WestfallYoung(Correction):
    """Tracks each permutation's smallest p. ``permuted`` is (baskets, permutations) positives."""

    def __init__(self, test: Fisher | Stratified, alpha: float, permuted: Counts) -> None:
        self.test, self.alpha, self.permuted = test, alpha, permuted
        self.smallest = np.zeros(permuted.shape[1])
        self.allowed = math.floor(alpha * len(self.smallest) + 1e-9)
        self.batch = max(_HITS_AT_ONCE // len(self.smallest), 16)
        self._narrowest = np.min_scalar_type(int(permuted[:, 0].sum()))

    def see(self, patterns: Patterns) -> None:
        holders, ceiling = patterns.holders, self.log_ceiling + SLACK
        hits = np.zeros((len(holders), len(self.smallest)), self._narrowest)

        def extremes(part: slice) -> Array:
            offsets = holders.offsets[part.start : part.stop + 1]
            sum_rows(self.permuted, offsets, holders.items, hits[part])
            return np.column_stack([hits[part].min(1), hits[part].max(1)])

        parts = blocks(len(hits), len(hits) // (4 * resources().threads) + 1)
        ends = np.concatenate(list(parallel(extremes, parts))).astype(np.int64)
        # p falls towards both ends, so a pattern matters only if one of its extremes does.
        matter = np.flatnonzero(self.test.could_reach(patterns, ends, ceiling))
        if len(matter):
            log_p = self.test.log_p(patterns.take(matter), hits[matter].astype(np.int64), ceiling)
            np.minimum(self.smallest, log_p.min(0), out=self.smallest)
            self.log_ceiling = float(np.partition(self.smallest, self.allowed)[self.allowed])
            self.min_count = self.test.least_count(self.log_ceiling, self.min_count)

    def finish(self) -> Threshold:
        """The threshold is -∞ where the permutations leave none."""
        below = self.smallest[self.smallest < self.log_ceiling - SLACK]
        if not len(below):
            return Threshold(-math.inf, math.inf, self.min_count)
        log_p = float(below.max())
        min_count = self.test.least_count(log_p, self.min_count)
        return Threshold(log_p, self.alpha * math.exp(-log_p), min_count)

    def adjust(self, log_p: LogP) -> LogP:
        """The share of permutations that reach each p, and at least one of them."""
        reached = np.searchsorted(np.sort(self.smallest), log_p + SLACK, side="right")
        adjusted: LogP = np.log(np.maximum(reached, 1) / len(self.smallest))
        return adjusted
