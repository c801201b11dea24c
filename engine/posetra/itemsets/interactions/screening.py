"""Testing every candidate of a search as one family. ``interactions`` and ``explain`` share it."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from posetra.errors import InputError
from posetra.itemsets.common import given_count
from posetra.itemsets.counting.candidates import Search
from posetra.itemsets.counting.classes import Stratification
from posetra.itemsets.counting.families import Family
from posetra.itemsets.counting.supports import SupportCounter
from posetra.itemsets.interactions.cautions import search_notices
from posetra.itemsets.interactions.evidence import Evidence, Pooled, Scores
from posetra.itemsets.interactions.subjects import Items, Preferences
from posetra.numerics import exact, pvalues
from posetra.numerics.arrays import Counts, Ids, LogP
from posetra.options.interactions import SearchOptions
from posetra.remedies import flag
from posetra.runtime import resources
from posetra.tables.origin import Notice
from posetra.tables.spark import SparkTransactions
from posetra.tables.transactions import Transactions

if TYPE_CHECKING:
    from posetra.itemsets.interactions.size_offsets import SizeOffsets
    from posetra.itemsets.interactions.within_customers import WithinCustomers

_SQL_UP_TO = 1_000_000
"""Rows of the join of candidates and baskets."""

_DEFAULT_SUPPORT = 1e-3
_DEFAULT_ITEMS = 1_000


class _Tested(NamedTuple):
    log_p: list[LogP]
    log_adjusted: list[LogP]
    tests: list[int]


class Screening:
    """The candidates of a search, each with its p-value. The tests run when first asked for.

    Args:
        exhaustive: List and test every candidate, and not only those that may be significant.
        itemsets: Matrices of item ids, by rising size, to take as the candidates without a search.
    """

    def __init__(
        self,
        subject: Items,
        options: SearchOptions,
        *,
        exhaustive: bool,
        itemsets: Sequence[Ids] | None = None,
    ) -> None:
        if isinstance(subject, Preferences) and options.adjust:
            raise InputError(f"Rankings have no basket size. Leave out {flag('adjust', 'size')}.")
        if isinstance(subject, Preferences) and options.customer:
            raise InputError(f"Rankings have no customers' baskets. Leave out {flag('customer')}.")
        self.subject, self.options, self._exhaustive = subject, options, exhaustive
        data = subject.data
        given = given_count(data.total, options.min_support, options.min_count)
        least = given or _default_count(data)
        self.counter = SupportCounter(data, self._is_tuned(least, itemsets))
        self.stratification = Stratification.of(
            data,
            by=() if options.customer else options.by,
            by_size=bool(options.adjust),
        )
        self.search = Search(
            counter=self.counter,
            items=subject.eligible,
            tags=subject.tags,
            min_count=least,
            may_raise=given is None,
            least_evidence=self._least_evidence(),
            bytes_each=48 * resources().threads if options.customer else 0,
        )
        if itemsets is None:
            found = self.search.run(options.max_size)
            self.families = [subject.tested(self.counter, family) for family in found]
        else:
            self.families = [subject.family_of(self.counter, members) for members in itemsets]

    def threshold(self, size: int) -> int:
        """The count that each subset of a candidate of this size needs."""
        reached = [count for own, count in self.search.thresholds.items() if own <= size]
        return max(reached, default=self.search.min_count)

    @property
    def min_count(self) -> int:
        """The threshold of pairs."""
        return self.threshold(2)

    @property
    def log_p(self) -> list[LogP]:
        """For each family. NaN where untestable, or where a bound made the test needless."""
        return self._tested.log_p

    @property
    def log_adjusted(self) -> list[LogP]:
        """``log_p`` after the correction."""
        return self._tested.log_adjusted

    @property
    def tests(self) -> int:
        """The number of testable candidates."""
        return sum(self._tested.tests)

    @property
    def notices(self) -> list[Notice]:
        """What to know of the search and its kind of test. ``cautions`` is about the results."""
        return [*search_notices(self), *self._evidence.notices]

    def log_p_of(self, family: Family, rows: Ids) -> LogP:
        """The p-values of some rows of any family, and NaN for the untestable."""
        return self._evidence.log_p(family, rows)

    def estimates(self, family: Family, rows: Ids, level: float) -> tuple[Counts, exact.Estimate]:
        """The counts of some rows of any family, and their fits. The untestable get NaN."""
        count = family.tables(rows)[-1] if len(rows) else np.zeros(0, dtype=np.int64)
        return count, self._evidence.estimates(family, rows, level)

    def scores(self, family: Family, rows: Ids) -> Scores:
        """The counts of some rows of any family, beside what θ = 0 predicts."""
        return self._evidence.scores(family, rows)

    def customers_of(self, family: Family, rows: Ids) -> Counts:
        """The number of customers who have each of these itemsets in a basket."""
        if not len(rows):
            return np.zeros(0, dtype=np.int64)
        counts: Counts = family.tables(rows)[-1] - self._customers.repeats(family.members[rows])
        return counts

    def facts(self) -> dict[str, object]:
        """What the summary says of the search."""
        options, data = self.options, self.subject.data
        log_alpha, sizes = math.log(options.alpha), [family.size for family in self.families]
        frequent = data.item_counts[self.subject.eligible] >= self.min_count
        facts: dict[str, object] = {
            "transactions": data.total,
            "items": data.items.num_rows,
            "frequent_items": int(frequent.sum()),
            "min_count": self.min_count,
            "min_support": self.min_count / data.total,
            **{f"min_count_{size}": n for size, n in self.search.thresholds.items() if size > 2},
            "max_size": options.max_size,
            "candidates": sum(len(family.members) + family.unlisted for family in self.families),
            "tests": self.tests,
            **{f"tests_{size}": n for size, n in zip(sizes, self._tested.tests, strict=True)},
            "significant": sum(int((log_p <= log_alpha).sum()) for log_p in self.log_adjusted),
            "alpha": options.alpha,
            "correction": options.correction,
            "beta": options.beta,
            "by": options.parameters()["by"],
            "adjust": options.adjust,
            "customer": options.customer,
            "strata": self.stratification.strata,
        }
        if options.customer:
            facts["customers"] = self._customers.returning + self._customers.single_baskets
            facts["returning_customers"] = facts["strata"] = self._customers.returning
        elif options.adjust:
            facts |= {f"offset_{size}": 0.0 for size in sizes}
            facts |= {f"offset_{size}": own.mean for size, own in self._offsets.items()}
        queries = [] if self.counter.tuned or not self.families else ["supports", "cells"]
        if options.customer and not isinstance(data, SparkTransactions):
            queries.append("by_customer")
        return facts | {"counts": "tiles" if self.counter.tuned else "sql", "in_sql": queries}

    def offsets_table(self) -> pa.Table | None:
        """The shared offset of each size of itemset in each stratum, under ``--adjust size``."""
        if not self.options.adjust or self.options.customer:
            return None
        others, sizes = self.stratification.other_items, np.array([*self._offsets], dtype=np.int64)
        shared = [own.shared for own in self._offsets.values()]
        return pa.table(
            {
                "size": np.repeat(sizes, len(others)),
                "other_items": np.tile(others, len(sizes)),
                "offset": np.concatenate([*shared, np.zeros(0)]),
            }
        )

    def _is_tuned(self, least: int, itemsets: Sequence[Ids] | None) -> bool:
        if self.options.counts != "auto":
            return self.options.counts == "tiles"
        counts = self.subject.data.item_counts
        if itemsets is not None:
            return sum(int(counts[members].sum()) for members in itemsets) > _SQL_UP_TO
        counts = counts[counts >= least]
        return bool(int(counts.sum()) * len(counts) ** (self.options.max_size - 1) > _SQL_UP_TO)

    def _least_evidence(self) -> float:
        """Only when pooled do two items' counts bound the evidence of their never meeting."""
        options = self.options
        if self._exhaustive or options.by or options.adjust or options.customer:
            return 0.0
        # ``cautions`` looks at every pair that is expected three times.
        return 0.0 if isinstance(self.subject, Preferences) else min(-math.log(options.alpha), 3.0)

    @cached_property
    def _customers(self) -> "WithinCustomers":
        from posetra.itemsets.interactions.within_customers import WithinCustomers

        return WithinCustomers(self.subject.data, str(self.options.customer), self.options.by)

    @cached_property
    def _evidence(self) -> Evidence:
        """The imports are late, because all but the pooled test load Numba."""
        if not self.options.customer:
            return self._within(self.stratification, self.families)
        from posetra.itemsets.interactions.by_customer import ByCustomer

        sizes = self._customers.sizes if len(self._customers.sizes) > 1 else None
        by_size = Stratification(attributes=(), levels=None, sizes=sizes)
        larger = [family for family in self.families if family.size > 2]
        pairs = [family.members for family in self.families if family.size == 2]
        no_pairs = np.zeros((0, 2), dtype=np.int32)
        return ByCustomer(
            self._customers, self._within(by_size, larger), next(iter(pairs), no_pairs)
        )

    def _within(self, stratification: Stratification, families: Sequence[Family]) -> Evidence:
        if stratification.sizes is None and stratification.groups == 1:
            return Pooled()
        from posetra.itemsets.counting.by_stratum import StratumCounter
        from posetra.itemsets.interactions.stratified import Stratified

        tables = StratumCounter(self.counter, stratification, self.subject.parts_of)
        return Stratified(tables, families)

    @property
    def _offsets(self) -> dict[int, "SizeOffsets"]:
        return getattr(self._evidence, "offsets", {})

    @cached_property
    def _tested(self) -> _Tested:
        """Bounds dismiss most candidates. The correction needs only the smallest p-values."""
        evidence, correction = self._evidence, self.options.correction
        in_full = [self._exhaustive and evidence.is_affordable(family) for family in self.families]
        bounds = [
            evidence.log_p(family, np.arange(len(family.members)))
            if whole
            else evidence.log_p_bounds(family)
            for family, whole in zip(self.families, in_full, strict=True)
        ]
        tests = [
            int(np.count_nonzero(~np.isnan(bound))) + family.unlisted
            for family, bound in zip(self.families, bounds, strict=True)
        ]
        splits = np.cumsum([len(bound) for bound in bounds], dtype=np.int64)
        flat = np.concatenate([*bounds, np.zeros(0)])
        del bounds
        possible = pvalues.could_be_significant(flat, sum(tests), self.options.alpha, correction)
        log_p, chosen = np.split(flat, splits)[:-1], np.split(possible, splits)[:-1]
        for family, own, rows, whole in zip(self.families, log_p, chosen, in_full, strict=True):
            if not whole:
                own[~rows & ~np.isnan(own)] = 0.0 if self._exhaustive else np.nan
                own[rows] = evidence.log_p(family, np.flatnonzero(rows))
        adjusted, known = np.full_like(flat, np.nan), ~np.isnan(flat)
        adjusted[known] = pvalues.adjust(flat[known], sum(tests), correction)
        return _Tested(log_p, np.split(adjusted, splits)[:-1], tests)


def _default_count(data: Transactions) -> int:
    counts = np.sort(data.item_counts)[::-1]
    floor = max(math.ceil(data.total * _DEFAULT_SUPPORT), min(5, data.total // 10), 1)
    # On a log of rare items, the usual support would leave nothing to combine.
    floor = min(floor, max(int(counts[:50][-1]), 5))
    return max(floor, int(counts[_DEFAULT_ITEMS]) + 1 if len(counts) > _DEFAULT_ITEMS else 0)
