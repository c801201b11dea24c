"""Finding the candidates of a search, and testing them all as one family under a design."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from posetra.itemsets.common import given_count
from posetra.itemsets.counting.candidates import Search
from posetra.itemsets.counting.families import Family
from posetra.itemsets.counting.supports import SupportCounter
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.estimator import Estimator
from posetra.itemsets.interactions.estimators import estimator_for
from posetra.itemsets.interactions.subjects import Items, Preferences
from posetra.numerics import exact, pvalues
from posetra.numerics.arrays import Counts, Ids, LogP
from posetra.options.interactions import SearchOptions
from posetra.runtime import resources
from posetra.tables.spark import SparkTransactions
from posetra.tables.transactions import Transactions

_SQL_UP_TO = 1_000_000
"""Rows of the join of candidates and baskets."""

_DEFAULT_SUPPORT = 1e-3
_DEFAULT_ITEMS = 1_000


class Tested(NamedTuple):
    """The outcome of testing some families together. Each list has an entry for each family."""

    log_p: list[LogP]
    """NaN where an itemset is untestable, or where a bound made its test needless."""
    log_adjusted: list[LogP]
    """``log_p`` after the correction."""
    tests: list[int]
    """The number of testable candidates."""
    corrected_for: int
    """The number of all the tests that were corrected together, those of other searches too."""


class Part(NamedTuple):
    """The families of one search, and how to test them."""

    estimator: Estimator
    families: Sequence[Family]
    exhaustive: bool


class Screening:
    """The candidates of a search, each with its p-value. The tests run when first asked for.

    Args:
        exhaustive: List and test every candidate, and not only those that may be significant.
        itemsets: Matrices of item ids, by rising size, to take as the candidates without a search.
    """

    def __init__(
        self,
        subject: Items,
        design: Design,
        options: SearchOptions,
        *,
        exhaustive: bool,
        itemsets: Sequence[Ids] | None = None,
    ) -> None:
        self.subject, self.design, self.options = subject, design, options
        self.exhaustive = exhaustive
        data = subject.data
        given = given_count(data.total, options.min_support, options.min_count)
        least = given or _default_count(data)
        self.counter = SupportCounter(data, self._is_tuned(least, itemsets))
        self.search = Search(
            counter=self.counter,
            items=subject.eligible,
            tags=subject.tags,
            min_count=least,
            may_raise=given is None,
            least_evidence=self._least_evidence(),
            may_compile=bool(design.held),
            bytes_each=48 * resources().threads if design.customers_are_units else 0,
        )
        if itemsets is None:
            found = self.search.run(options.max_size)
            self.families = [subject.tested(self.counter, family) for family in found]
        else:
            self.families = [subject.family_of(self.counter, members) for members in itemsets]

    @cached_property
    def estimator(self) -> Estimator:
        """The estimator of the design. It takes any family, not only those of the search."""
        return estimator_for(self.design, self.subject, self.counter, self.families)

    @cached_property
    def tested(self) -> Tested:
        """The candidates' p-values."""
        return tested_together(
            [Part(self.estimator, self.families, self.exhaustive)], self.options
        )[0]

    @property
    def tests(self) -> int:
        """The number of tests that the correction is for."""
        return self.tested.corrected_for

    def threshold(self, size: int) -> int:
        """The count that each subset of a candidate of this size needs."""
        reached = [count for own, count in self.search.thresholds.items() if own <= size]
        return max(reached, default=self.search.min_count)

    @property
    def min_count(self) -> int:
        """The threshold of pairs."""
        return self.threshold(2)

    def estimates(self, family: Family, rows: Ids, level: float) -> tuple[Counts, exact.Estimate]:
        """The counts of some rows of any family, and their fits. The untestable get NaN."""
        return family.counts(rows), self.estimator.estimates(family, rows, level)

    def facts(self) -> dict[str, object]:
        """What the summary says of the search."""
        options, data, tested = self.options, self.subject.data, self.tested
        log_alpha, sizes = math.log(options.alpha), [family.size for family in self.families]
        frequent = data.item_counts[self.subject.eligible] >= self.min_count
        queries = [] if self.counter.tuned or not self.families else ["supports", "cells"]
        if self.design.customers_are_units and not isinstance(data, SparkTransactions):
            queries.append("by_customer")
        return {
            "transactions": data.total,
            "items": data.items.num_rows,
            "frequent_items": int(frequent.sum()),
            "min_count": self.min_count,
            "min_support": self.min_count / data.total,
            **{f"min_count_{size}": n for size, n in self.search.thresholds.items() if size > 2},
            "max_size": options.max_size,
            "candidates": sum(len(family.members) + family.unlisted for family in self.families),
            "tests": self.tests,
            **{f"tests_{size}": n for size, n in zip(sizes, tested.tests, strict=True)},
            "significant": sum(int((log_p <= log_alpha).sum()) for log_p in tested.log_adjusted),
            "alpha": options.alpha,
            "correction": options.correction,
            "beta": options.beta,
            **self.design.facts(),
            **self.estimator.facts(),
            "counts": "tiles" if self.counter.tuned else "sql",
            "in_sql": queries,
        }

    def _is_tuned(self, least: int, itemsets: Sequence[Ids] | None) -> bool:
        if self.options.counts != "auto":
            return self.options.counts == "tiles"
        counts = self.subject.data.item_counts
        if itemsets is not None:
            return sum(int(counts[members].sum()) for members in itemsets) > _SQL_UP_TO
        counts = counts[counts >= least]
        return bool(int(counts.sum()) * len(counts) ** (self.options.max_size - 1) > _SQL_UP_TO)

    def _least_evidence(self) -> float:
        """The least -ln p that a pair with no shared basket must be able to reach to be stored.

        It is 0 where anything is held fixed, since two items' counts then give no such bound.
        """
        counts_some_rows = self.subject.gaps or isinstance(self.subject, Preferences)
        if self.exhaustive or self.design.held or counts_some_rows:
            return 0.0
        return min(-math.log(self.options.alpha), 3.0)


def correct_as_one(screenings: Sequence[Screening]) -> None:
    """Run the tests of several searches with the same options, as one family."""
    parts = [Part(own.estimator, own.families, own.exhaustive) for own in screenings]
    for own, tested in zip(screenings, tested_together(parts, screenings[0].options), strict=True):
        own.tested = tested


def tested_together(parts: Sequence[Part], options: SearchOptions) -> list[Tested]:
    """Bounds dismiss most candidates, since the correction needs only the smallest p-values."""
    families = [family for part in parts for family in part.families]
    owners = [part for part in parts for _ in part.families]
    in_full = [
        part.exhaustive and part.estimator.is_affordable(family)
        for part, family in zip(owners, families, strict=True)
    ]
    bounds = [
        part.estimator.log_p(family, np.arange(len(family.members)))
        if whole
        else part.estimator.log_p_bounds(family)
        for part, family, whole in zip(owners, families, in_full, strict=True)
    ]
    tests = [
        int(np.count_nonzero(~np.isnan(bound))) + family.unlisted
        for family, bound in zip(families, bounds, strict=True)
    ]
    splits = np.cumsum([len(bound) for bound in bounds], dtype=np.int64)
    flat = np.concatenate([*bounds, np.zeros(0)])
    del bounds
    possible = pvalues.could_be_significant(flat, sum(tests), options.alpha, options.correction)
    log_p, chosen = np.split(flat, splits)[:-1], np.split(possible, splits)[:-1]
    for part, family, own, rows, whole in zip(
        owners, families, log_p, chosen, in_full, strict=True
    ):
        if not whole:
            own[~rows & ~np.isnan(own)] = 0.0 if part.exhaustive else np.nan
            own[rows] = part.estimator.log_p(family, np.flatnonzero(rows))
    adjusted, known = np.full_like(flat, np.nan), ~np.isnan(flat)
    adjusted[known] = pvalues.adjust(flat[known], sum(tests), options.correction)
    by_family, ends = np.split(adjusted, splits), np.cumsum([len(p.families) for p in parts])
    spans = (slice(end - len(part.families), end) for part, end in zip(parts, ends, strict=True))
    return [Tested(log_p[own], by_family[own], tests[own], sum(tests)) for own in spans]


def _default_count(data: Transactions) -> int:
    counts = np.sort(data.item_counts)[::-1]
    floor = max(math.ceil(data.total * _DEFAULT_SUPPORT), min(5, data.total // 10), 1)
    # On a log of rare items, the usual support would leave nothing to combine.
    floor = min(floor, max(int(counts[:50][-1]), 5))
    return max(floor, int(counts[_DEFAULT_ITEMS]) + 1 if len(counts) > _DEFAULT_ITEMS else 0)
