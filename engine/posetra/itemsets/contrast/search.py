"""Running the search: each batch of patterns goes to the correction, and the promising are kept."""

import time
from dataclasses import dataclass

import numpy as np

from posetra import limits
from posetra.errors import LimitError
from posetra.itemsets.contrast.classes import Classes
from posetra.itemsets.contrast.closed import Patterns, find_patterns
from posetra.itemsets.contrast.displacement import AmongOthers
from posetra.itemsets.contrast.gaps import AmongKnown
from posetra.itemsets.contrast.statistics import SLACK, Fisher, Stratified
from posetra.itemsets.contrast.thresholds import Correction, WestfallYoung
from posetra.itemsets.counting.gaps import Gaps
from posetra.numerics.arrays import Counts, Floats, Ids, LogP
from posetra.remedies import Remedy, flag
from posetra.runtime import advise, progress
from posetra.tables.baskets import Baskets, join

_PATIENCE = 10.0
"""Seconds of searching after which the user is told how to bound it."""


@dataclass(frozen=True)
class Tested:
    """Patterns with their tests."""

    itemsets: Baskets
    positives: Counts
    expected: Floats
    odds_ratio: Floats
    log_p: LogP

    def take(self, rows: Ids) -> "Tested":
        """These patterns."""
        return Tested(
            itemsets=self.itemsets.take(rows),
            positives=self.positives[rows],
            expected=self.expected[rows],
            odds_ratio=self.odds_ratio[rows],
            log_p=self.log_p[rows],
        )

    def passing(self, log_p: float, min_count: int) -> "Tested":
        """The patterns that pass a threshold."""
        passes = (self.log_p <= log_p + SLACK) & (self.itemsets.counts >= min_count)
        return self.take(np.flatnonzero(passes))


def search(
    classes: Classes, test: Fisher | Stratified, correction: Correction, max_size: int | None
) -> Tested:
    """The patterns that may yet prove significant."""
    batches = find_patterns(
        classes,
        lambda: test.bounds(correction.min_count, correction.log_ceiling, int(max_size or 0)),
        most=correction.batch,
        with_holders=classes.stratified or isinstance(correction, WestfallYoung),
    )
    design, second_test = classes.comparison.design, None
    if design.size and design.adjust == "auto":
        second_test = AmongOthers(classes, two_sided=test.alternative == "two-sided")
    gaps = Gaps.of(classes.comparison.cases.log)
    among_known = AmongKnown(classes, gaps, test.alternative) if gaps else None
    kept: list[Tested] = []
    held, searched, advised = 0, 0, False
    started = None
    with progress("Searching patterns (Ctrl-C stops)") as advance:
        for patterns in batches:
            correction.see(patterns)
            ceiling = correction.log_ceiling + SLACK
            kept.append(_promising(patterns, among_known or test, second_test, ceiling))
            held += len(kept[-1].log_p)
            if held > limits.PATTERNS * 1.2:
                kept = [part.passing(ceiling, correction.min_count) for part in kept]
                held = sum(len(part.log_p) for part in kept)
                _check_limit(held, max_size)
            searched += len(patterns.itemsets)
            advance(len(patterns.itemsets))
            started = started or time.monotonic()  # The first batch includes compiling.
            if not advised and max_size != 1 and time.monotonic() - started > _PATIENCE:
                advised = True
                advise(
                    f"Still searching, after {searched:,} patterns. The whole search may be very "
                    f"long. To bound it, stop with Ctrl-C and give "
                    f"{flag('max_size', _smaller(max_size))}."
                )
    return Tested(
        itemsets=join([part.itemsets for part in kept]),
        positives=np.concatenate([part.positives for part in kept]),
        expected=np.concatenate([part.expected for part in kept]),
        odds_ratio=np.concatenate([part.odds_ratio for part in kept]),
        log_p=np.concatenate([part.log_p for part in kept]),
    )


def _promising(
    patterns: Patterns,
    test: Fisher | Stratified | AmongKnown,
    second_test: AmongOthers | None,
    ceiling: float,
) -> Tested:
    """The patterns with a p up to the ceiling. With a second test, p is the larger of the two."""
    if isinstance(test, Fisher):
        patterns = patterns.without_holders()
    if isinstance(test, AmongKnown):
        log_p, expected, odds_ratio = test.test(patterns)
        rows = np.flatnonzero(log_p <= ceiling)
        best, expected, odds_ratio = patterns.take(rows), expected[rows], odds_ratio[rows]
    else:
        log_p = test.log_p(patterns, patterns.positives[:, None], ceiling)[:, 0]
        rows = np.flatnonzero(log_p <= ceiling)
        best = patterns.take(rows)
        expected, odds_ratio = test.expected(best), test.odds_ratio(best)
    log_p = log_p[rows]
    if second_test is not None:
        log_p = np.maximum(log_p, second_test.log_p(best, upward=best.positives > expected))
    return Tested(best.itemsets, best.positives, expected, odds_ratio, log_p)


def _check_limit(held: int, max_size: int | None) -> None:
    if held > limits.PATTERNS:
        raise LimitError(
            f"More than the limit of {limits.PATTERNS:,} patterns may be significant. Bound the "
            f"search with {flag('max_size')}.",
            Remedy(max_size=_smaller(max_size)),
        )


def _smaller(max_size: int | None) -> int:
    return 3 if max_size is None else min(max(max_size - 1, 1), 3)
