"""The two ways in which ``contrast`` finds its threshold. All p-values are logarithms."""

import math
from dataclasses import dataclass

import numpy as np

from posetra.itemsets.contrast.closed import Patterns
from posetra.itemsets.contrast.closed_kernels import sum_rows
from posetra.order import exact
from posetra.order.arrays import Array, blocks
from posetra.runtime import parallel, resources

SLACK = 1e-9
"""p-values that differ by less than this share are the same table's, up to rounding."""


@dataclass(frozen=True)
class Fisher:
    """Fisher's exact test on rows of which ``positives`` are in the positive class."""

    positives: int
    total: int
    alternative: exact.Alternative

    def log_p(self, hits: Array, counts: Array) -> Array:
        """The test of each pattern. Each distinct table is computed once."""
        distinct, where = np.unique(counts, return_inverse=True)
        span = self.positives + 1
        keys, slot = np.unique(where.reshape(counts.shape) * span + hits, return_inverse=True)
        tests = keys % span, distinct[keys // span], self.positives, self.total, self.alternative
        log_p: Array = exact.fisher_log_p(*tests)[slot].reshape(hits.shape)
        return log_p

    def log_floor(self, count: int) -> float:
        """ln f(count): no pattern in this many rows, or fewer, can have a smaller p."""
        negatives = self.total - self.positives
        sizes = {"greater": self.positives, "less": negatives}
        size = sizes.get(self.alternative, min(self.positives, negatives))
        drawn = min(count, size)
        ways = math.lgamma(size + 1) - math.lgamma(size - drawn + 1)
        ways -= math.lgamma(self.total + 1) - math.lgamma(self.total - drawn + 1)
        doubled = self.alternative == "two-sided" and self.positives == negatives
        return ways + math.log(2) * doubled

    def least_count(self, log_p: float, start: int = 1) -> int:
        """The least count at which a pattern could reach this p."""
        while start <= self.total and self.log_floor(start) > log_p + SLACK:
            start += 1
        return start


class Lamp:
    """λ is the largest s with m(s)·f(s - 1) > α, where m(s) counts patterns in at least s rows."""

    def __init__(self, fisher: Fisher, alpha: float) -> None:
        self.fisher, self.log_alpha = fisher, math.log(alpha)
        self.min_count = 1
        self.tests = 0
        self._histogram: dict[int, int] = {}

    def see(self, patterns: Patterns) -> None:
        """Count a batch, and raise the least count as far as those seen so far allow."""
        counts, times = np.unique(patterns.itemsets.counts, return_counts=True)
        for count, more in zip(counts.tolist(), times.tolist(), strict=True):
            self._histogram[count] = self._histogram.get(count, 0) + more
        self.tests += int(times.sum())
        while above := self.tests - self._histogram.get(self.min_count, 0):
            if math.log(above) + self.fisher.log_floor(self.min_count) <= self.log_alpha + 1e-12:
                break
            self.tests, self.min_count = above, self.min_count + 1

    @property
    def log_ceiling(self) -> float:
        """A p that the final threshold cannot pass."""
        return min(self.log_alpha, self.fisher.log_floor(self.min_count - 1))

    def finish(self) -> tuple[float, float, int]:
        """The log threshold, the correction factor and the least count."""
        return self.log_alpha - math.log(max(self.tests, 1)), self.tests, self.min_count

    def adjust(self, log_p: Array) -> Array:
        """Bonferroni's correction for the testable patterns."""
        adjusted: Array = np.minimum(log_p + math.log(max(self.tests, 1)), 0.0)
        return adjusted


class WestfallYoung:
    """Tracks each permutation's smallest p. ``permuted`` is (baskets, permutations) positives."""

    def __init__(self, fisher: Fisher, alpha: float, permuted: Array) -> None:
        self.fisher, self.alpha, self.permuted = fisher, alpha, permuted
        self.smallest = np.zeros(permuted.shape[1])
        self.allowed = math.floor(alpha * len(self.smallest) + 1e-9)
        self.min_count = 1
        self.log_ceiling = 0.0

    def see(self, patterns: Patterns) -> None:
        """Lower the smallest p-values, and with them the counts that can still matter."""
        assert patterns.holders is not None
        holders, counts = patterns.holders, patterns.itemsets.counts
        hits = np.zeros((len(counts), len(self.smallest)), np.min_scalar_type(self.fisher.total))

        def extremes(part: slice) -> Array:
            offsets = holders.offsets[part.start : part.stop + 1]
            sum_rows(self.permuted, offsets, holders.items, hits[part])
            return np.column_stack([hits[part].min(1), hits[part].max(1)])

        parts = blocks(len(counts), len(counts) // (4 * resources().threads) + 1)
        ends = np.concatenate(list(parallel(extremes, parts))).astype(np.int64)
        # p falls towards both ends, so a pattern matters only if one of its extremes does.
        matter = self.fisher.log_p(ends, counts[:, None]).min(1) <= self.log_ceiling + SLACK
        if matter.any():
            log_p = self.fisher.log_p(hits[matter].astype(np.int64), counts[matter, None])
            np.minimum(self.smallest, log_p.min(0), out=self.smallest)
            self.log_ceiling = float(np.partition(self.smallest, self.allowed)[self.allowed])
            self.min_count = self.fisher.least_count(self.log_ceiling, self.min_count)

    def finish(self) -> tuple[float, float, int]:
        """The log threshold (-∞ if there is none), α over the threshold, and the least count."""
        below = self.smallest[self.smallest < self.log_ceiling - SLACK]
        if not len(below):
            return -math.inf, math.inf, self.min_count
        log_threshold = float(below.max())
        factor = self.alpha * math.exp(-log_threshold)
        return log_threshold, factor, self.fisher.least_count(log_threshold, self.min_count)

    def adjust(self, log_p: Array) -> Array:
        """The share of permutations that reach each p, and at least one of them."""
        reached = np.searchsorted(np.sort(self.smallest), log_p + SLACK, side="right")
        adjusted: Array = np.log(np.maximum(reached, 1) / len(self.smallest))
        return adjusted
