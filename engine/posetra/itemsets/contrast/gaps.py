"""The test of a pattern in a table with gaps, on the rows that have the pattern's columns."""

import numpy as np

from posetra.itemsets.contrast.classes import Classes
from posetra.itemsets.contrast.closed import Patterns
from posetra.itemsets.contrast.statistics import common_odds_ratio, stratified_log_p
from posetra.itemsets.counting.gaps import Gaps
from posetra.numerics import exact
from posetra.numerics.arrays import Array, Floats, Ids, LogP, Mask, blocks, owners

_CELLS_AT_ONCE = 1 << 21


class AmongKnown:
    """Compares a pattern's holders with the rows that are known to lack it.

    Which patterns are testable depends on their counts alone, so the search and its correction stay
    as they are.
    """

    def __init__(self, classes: Classes, gaps: Gaps, alternative: exact.Alternative) -> None:
        self._classes, self._alternative = classes, alternative
        cases, self._columns = classes.comparison.cases, gaps.columns + 1
        self._column = gaps.column[classes.item_ids]
        lacking, kind = _distinct(~gaps.known(cases.rows))
        self._lacking = lacking.T.astype(np.float32)
        self._counts = np.zeros((len(lacking), int(classes.strata[-1]) + 1, 2))
        """The rows and the positive rows, by the columns that they lack and by stratum."""
        weights = np.column_stack([cases.rows.counts, cases.rows.counts * cases.is_positive])
        np.add.at(self._counts, (kind, classes.comparison.strata), weights)

    def test(self, patterns: Patterns) -> tuple[LogP, Floats, Floats]:
        """Each pattern's p, its expected positives and its odds ratio."""
        classes, count = self._classes, len(patterns.itemsets)
        if classes.stratified:
            offsets, strata, counts, hits = classes.by_stratum(patterns.holders)
        else:
            offsets, strata = np.arange(count + 1), np.zeros(count, dtype=np.int64)
            counts, hits = patterns.itemsets.counts, patterns.positives
        pattern = owners(np.diff(offsets))
        rows, positives = self._margins(patterns, pattern, strata).T
        margins = np.column_stack([rows, positives, counts])
        if classes.stratified:
            totals = patterns.positives[:, None]
            log_p = stratified_log_p(offsets, margins, totals, self._alternative)[:, 0]
        else:
            log_p = exact.fisher_log_p(hits, counts, positives, rows, self._alternative)
        expected = np.bincount(pattern, counts * positives / rows, count)
        return log_p, expected, common_odds_ratio(pattern, margins, hits)

    def _margins(self, patterns: Patterns, pattern: Ids, strata: Ids) -> Array:
        """For pairs of a pattern and a stratum: the rows with its columns, and their positives."""
        itemsets = patterns.itemsets
        needed = np.zeros((len(itemsets), self._columns), dtype=bool)
        needed[owners(itemsets.sizes), self._column[itemsets.items]] = True
        needed, kind = _distinct(needed)
        counts = self._counts.reshape(len(self._counts), -1)
        parts = blocks(len(needed), _CELLS_AT_ONCE // len(counts))
        sums = np.vstack([(needed[part] @ self._lacking == 0) @ counts for part in parts])
        margins: Array = sums.reshape(-1, *self._counts.shape[1:])[kind[pattern], strata]
        return margins.astype(np.int64)


def _distinct(flags: Mask) -> tuple[Mask, Ids]:
    """The distinct rows of flags, and each row's place among them."""
    words = np.packbits(flags, axis=1)
    keys = words.view(f"V{words.shape[1]}").ravel()
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    return flags[first], place
