"""The test of one pattern: Fisher's, or within strata the exact Cochran-Mantel-Haenszel test."""

import math
from dataclasses import dataclass

import numpy as np

from posetra.itemsets.contrast import stratified_kernels
from posetra.itemsets.contrast.classes import Classes
from posetra.itemsets.contrast.closed import Patterns
from posetra.itemsets.contrast.closed_kernels import Bounds
from posetra.numerics import exact
from posetra.numerics.arrays import Array, Counts, Floats, Ids, LogP, Mask, Offsets, owners

SLACK = 1e-9
"""p-values that differ by less than this share are the same table's, up to rounding."""

_ROUNDING = 1e-4
"""The error of a log probability that comes from the factorials of a billion rows."""


@dataclass(frozen=True)
class Fisher:
    """Fisher's exact test on rows of which ``positives`` are in the positive class."""

    positives: int
    total: int
    alternative: exact.Alternative

    def log_p(self, patterns: Patterns, hits: Counts, ceiling: float) -> LogP:
        """The test of each of a row of ``hits`` for each pattern. Above ``ceiling`` it may be 0."""
        slot, own_hits, counts = self._distinct_tables(patterns, hits)
        small = self._log_chance(own_hits, counts) <= ceiling + _ROUNDING
        log_p = np.zeros(len(counts))
        if small.any():
            log_p[small] = exact.fisher_log_p(
                own_hits[small], counts[small], self.positives, self.total, self.alternative
            )
        return log_p[slot]

    def could_reach(self, patterns: Patterns, hits: Counts, ceiling: float) -> Mask:
        """False for each pattern whose ``hits`` all have a p above the ceiling."""
        slot, own_hits, counts = self._distinct_tables(patterns, hits)
        small = self._log_chance(own_hits, counts) <= ceiling + _ROUNDING
        return np.asarray(small[slot].any(1))

    def _distinct_tables(self, patterns: Patterns, hits: Counts) -> tuple[Ids, Counts, Counts]:
        """The place of each of ``hits`` among the distinct tables, and their hits and counts."""
        distinct, where = np.unique(patterns.itemsets.counts, return_inverse=True)
        span = self.positives + 1
        keys, slot = np.unique(where[:, None] * span + hits, return_inverse=True)
        return slot.reshape(hits.shape), keys % span, distinct[keys // span]

    def _log_chance(self, hits: Counts, counts: Counts) -> LogP:
        """A table's own probability, which is a cheap lower bound on its p."""
        ways = exact.log_choose(self.positives, hits)
        ways += exact.log_choose(self.total - self.positives, counts - hits)
        log_chance: LogP = ways - exact.log_choose(self.total, counts)
        return log_chance

    def expected(self, patterns: Patterns) -> Floats:
        """Each pattern's positives if it had nothing to do with the outcome."""
        return patterns.itemsets.counts * (self.positives / self.total)

    def odds_ratio(self, patterns: Patterns) -> Floats:
        """The odds of the outcome in each pattern's baskets, over those in the rest."""
        hits = patterns.positives.astype(np.float64)
        misses, negatives = patterns.itemsets.counts - hits, self.total - self.positives
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio: Floats = hits * (negatives - misses) / (misses * (self.positives - hits))
        return ratio

    def log_floor(self, count: int) -> float:
        """ln f(count): no pattern in this many rows, or fewer, can have a smaller p."""
        negatives = self.total - self.positives
        sizes = {"greater": self.positives, "less": negatives}
        size = sizes.get(self.alternative, min(self.positives, negatives))
        drawn = min(count, size)
        ways = math.lgamma(size + 1) - math.lgamma(size - drawn + 1)
        ways -= math.lgamma(self.total + 1) - math.lgamma(self.total - drawn + 1)
        if self.alternative == "two-sided" and self.positives == negatives:
            return ways + math.log(2)
        return ways

    def least_count(self, log_p: float, start: int = 1) -> int:
        """The least count at which a pattern could reach this p."""
        while start <= self.total and self.log_floor(start) > log_p + SLACK:
            start += 1
        return start

    def bounds(self, min_count: int, log_p: float, max_size: int) -> Bounds:
        """What the search may skip. The least count already says who can reach ``log_p``."""
        return Bounds(min_count, max_size, 1.0, np.zeros((0, 1)), np.zeros(1))


class Stratified:
    """The exact test of a pattern's positives, given its count in each stratum."""

    def __init__(self, classes: Classes, alternative: exact.Alternative) -> None:
        self.classes, self.alternative = classes, alternative
        self._rows, self._positives = classes.stratum_totals()
        self._upper, self._lower = alternative != "less", alternative != "greater"
        self._tails = 2 if alternative == "two-sided" else 1

    def log_p(self, patterns: Patterns, hits: Counts, ceiling: float) -> LogP:
        """The test of each of a row of ``hits`` for each pattern."""
        offsets, margins, _ = self._tables(patterns)
        return stratified_log_p(offsets, margins, hits, self.alternative)

    def could_reach(self, patterns: Patterns, hits: Counts, ceiling: float) -> Mask:
        """False for each pattern whose ``hits`` all have a p above the ceiling."""
        reaches: Mask = self.log_p(patterns, hits, ceiling).min(1) <= ceiling
        return reaches

    def expected(self, patterns: Patterns) -> Floats:
        """Each pattern's positives if within strata it had nothing to do with the outcome."""
        offsets, margins, _ = self._tables(patterns)
        rows, positives, counts = margins.T
        return np.bincount(owners(np.diff(offsets)), counts * (positives / rows))

    def least_p(self, patterns: Patterns) -> Floats:
        """The least p that each pattern's counts by stratum allow."""
        offsets, margins, _ = self._tables(patterns)
        tails = stratified_kernels.least_tails(offsets, margins, self._upper, self._lower)
        least: Floats = np.minimum(self._tails * tails, 1.0)
        return least

    def odds_ratio(self, patterns: Patterns) -> Floats:
        """Mantel and Haenszel's common odds ratio."""
        offsets, margins, hits = self._tables(patterns)
        return common_odds_ratio(owners(np.diff(offsets)), margins, hits)

    def least_count(self, log_p: float, start: int = 1) -> int:
        """Within strata no count is too small by itself: see ``bounds``."""
        return start

    def bounds(self, min_count: int, log_p: float, max_size: int) -> Bounds:
        """The search may skip a pattern if no subset of its baskets can reach ``log_p``."""
        sizes = np.array([self._positives, self._rows - self._positives], dtype=np.float64)
        # A p is capped at 1, which every pattern reaches.
        chance = math.exp(log_p + 2 * SLACK) / self._tails if log_p < 0 else 1.0
        tried = sizes[[self._upper, self._lower]]
        return Bounds(min_count, max_size, chance, tried, self._rows.astype(np.float64))

    def _tables(self, patterns: Patterns) -> tuple[Offsets, Array, Counts]:
        """For each pattern and each stratum that it occurs in, the margins and its positives."""
        offsets, strata, counts, hits = self.classes.by_stratum(patterns.holders)
        return offsets, np.column_stack([self._rows[strata], self._positives[strata], counts]), hits


def stratified_log_p(
    offsets: Offsets, margins: Array, hits: Counts, alternative: exact.Alternative
) -> LogP:
    """(patterns, trials): the test of each of ``hits``. A two-sided p is twice the smaller tail.

    ``margins`` has a row (rows, positives, count) for each stratum of each pattern.
    """
    upper, lower = alternative != "less", alternative != "greater"
    hits = np.array(hits, dtype=np.int64, order="C")
    tails = stratified_kernels.log_tails(offsets, margins, hits, upper, lower)
    log_p: LogP = np.minimum(tails + math.log(upper + lower), 0.0)
    return log_p


def common_odds_ratio(pattern: Ids, margins: Array, hits: Counts) -> Floats:
    """Mantel and Haenszel's estimate, from a row (rows, positives, count) for each stratum."""
    rows, positives, counts = margins.T.astype(np.float64)
    agreeing = np.bincount(pattern, hits * (rows - positives - counts + hits) / rows)
    opposing = np.bincount(pattern, (counts - hits) * (positives - hits) / rows)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio: Floats = agreeing / opposing
    return ratio
