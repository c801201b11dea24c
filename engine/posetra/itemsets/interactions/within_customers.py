"""Effects within customers and at like basket size, with customers as the independent units."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from posetra.errors import InputError, LimitError, excerpt
from posetra.itemsets.counting.customers import customer_numbers, returning_customers
from posetra.itemsets.counting.kernels import holders_of
from posetra.itemsets.counting.size_classes import basket_sizes, size_edges
from posetra.itemsets.interactions.customer_scores import CustomerScores
from posetra.itemsets.regression import streamed_kernels as kernels
from posetra.itemsets.regression.model import PRIOR_PRECISION, Effects
from posetra.itemsets.regression.streamed import (
    Background,
    CustomerBatch,
    Formula,
    StreamedRegression,
    maximised,
)
from posetra.numerics.arrays import Counts, Floats, Ids
from posetra.remedies import flag
from posetra.runtime import resources
from posetra.tables.baskets import Baskets
from posetra.tables.transactions import Transactions

_SUMS = len(CustomerScores._fields)


class WithinCustomers:
    """One log's customers. Each item's background is fitted when it is first needed.

    Itemsets are given as (itemsets, size) arrays of item ids.
    """

    def __init__(self, data: Transactions, customer: str, by: tuple[str, ...] = ()) -> None:
        position, others = data.find_attribute(customer), data.find_attributes(by)
        if position in others:
            raise InputError(
                f"{flag('customer')} already compares the baskets of one {excerpt(customer)}. "
                f"Leave it out of {flag('by')}."
            )
        self.log = returning_customers(data, [position, *others])
        if not self.log.total:
            raise InputError(
                f"No value of {excerpt(customer)} has two baskets, so no customer's baskets can be "
                "compared. Name the customer's column, not the order's, or leave out "
                f"{flag('customer')}."
            )
        self.single_baskets = data.total - self.log.total
        """The number of customers with one basket."""
        self.returning = int(self.log.tally(_count_customers)[0])
        """The number of the others."""
        self.sizes = sizes = basket_sizes(data)
        """The basket sizes that occur."""
        # Baskets that all have one size, as a table's rows do, share one class.
        edges = size_edges(sizes[0], sizes[-1]) if len(sizes) > 1 else np.zeros(1, dtype=np.int64)
        self._background = Background(edges, tuple(data.levels([at]) for at in others))
        self._classes = len(edges)
        self._item_backgrounds: dict[int, Floats] = {}
        self._pair_ids, self._pair_sums = np.full(data.items.num_rows, -1), np.zeros((0, _SUMS))
        self._larger_scores: dict[tuple[int, ...], Floats] = {}

    def backgrounds(self, items: Ids) -> Floats:
        """(items, coefficients): the log odds of each size class, then of each level of --by."""
        start = self._background.start
        missing = sorted(set(items.tolist()) - set(self._item_backgrounds))
        needed = (len(missing) + len(self._item_backgrounds)) * start.nbytes
        if needed > max(resources().working_bytes // 16, 10**6):
            raise LimitError(
                f"{flag('customer')} fits each of {len(missing):,} items at each value of "
                f"{flag('by')}, and they do not fit in memory. Raise {flag('min_count')} or "
                f"{flag('memory_limit')}, or use a coarser {flag('by')}."
            )
        fits = [StreamedRegression.of(Formula(item), start, self._classes) for item in missing]
        for fit in maximised(self.log, self._background, fits):
            self._item_backgrounds[fit.formula.item] = fit.coefficients
        return np.array([self._item_backgrounds[item] for item in items.tolist()])

    def compare_pairs(self, items: Ids) -> None:
        """Get the ``scores`` of all pairs of these items ready, in one pass over the log."""
        if (self._pair_ids[items] < 0).any():
            self._pair_ids, factors = self.log.renumbering(items), np.exp(self.backgrounds(items))
            kernel = partial(_pair_sums, self._background, self._pair_ids, factors)
            self._pair_sums = self.log.tally(kernel, "Comparing pairs").reshape(-1, _SUMS)

    def unscored(self, members: Ids) -> list[tuple[int, ...]]:
        """The itemsets of three or more whose ``scores`` still need regressions."""
        return sorted({tuple(sorted(row)) for row in members.tolist()} - set(self._larger_scores))

    def scores(self, members: Ids) -> CustomerScores:
        """The evidence for each itemset."""
        if not len(members):
            return CustomerScores(*np.zeros((_SUMS, 0)))
        if members.shape[1] == 2:
            return self._pair_scores(members)
        missing, itemsets = self.unscored(members), map(tuple, np.sort(members).tolist())
        self._larger_scores.update(zip(missing, self._null_scores(missing).T, strict=True))
        return CustomerScores(*np.transpose([self._larger_scores[own] for own in itemsets]))

    def _null_scores(self, itemsets: list[tuple[int, ...]]) -> Floats:
        sides = self._fitted([_sides(itemset) for itemset in itemsets], null=True)
        # Along its row of the covariance, a term's score is rid of what the rest can explain.
        directions = [[fit.covariance / fit.variance / len(own) for fit in own] for own in sides]
        excess, clustered = self._customer_sums(sides, directions)
        information = [np.mean([1 / fit.variance for fit in own]) for own in sides]
        sums = excess, np.array(information) - PRIOR_PRECISION, clustered
        return np.stack([*sums, *sums])

    def effects(self, members: Ids) -> Effects:
        """Each itemset's θ: the mean over its items of the others' term in that item's fit."""
        sides = self._fitted([_sides(itemset) for itemset in members.tolist()])
        shape = len(members), members.shape[1]
        theta = np.array([[fit.theta for fit in own] for own in sides])
        variance = np.array([[fit.variance for fit in own] for own in sides]).reshape(shape)
        shares = 1 / variance / (1 / variance).sum(1, keepdims=True)
        directions = [
            [share * fit.covariance for fit, share in zip(own, weights, strict=True)]
            for own, weights in zip(sides, shares, strict=True)
        ]
        clustered = self._customer_sums(sides, directions)[1]
        mean = (shares * theta.reshape(shape)).sum(1)
        return Effects.of(mean, (shares * variance).sum(1), clustered)

    def repeats(self, members: Ids) -> Counts:
        """Each itemset's count, less the number of customers who have it in a basket."""
        if not len(members):
            return np.zeros(0, dtype=np.int64)
        kernel = partial(_count_repeats, self._background, members)
        return self.log.tally(kernel, "Counting customers").astype(np.int64)

    def _pair_scores(self, pairs: Ids) -> CustomerScores:
        self.compare_pairs(np.flatnonzero(np.bincount(pairs.ravel())))
        a, b = self._pair_ids[pairs].astype(np.int64).T
        high, low = np.maximum(a, b), np.minimum(a, b)
        return CustomerScores(*self._pair_sums[high * (high - 1) // 2 + low].T)

    def _fitted(
        self, groups: list[list[Formula]], null: bool = False
    ) -> list[list[StreamedRegression]]:
        formulas = [formula for group in groups for formula in group]
        self.backgrounds(np.array([formula.item for formula in formulas], dtype=np.int64))
        fits = [
            StreamedRegression.of(formula, self._item_backgrounds[formula.item], self._classes)
            for formula in formulas
        ]
        fits = [replace(fit, last_term_is_zero=null) for fit in fits]
        done = iter(maximised(self.log, self._background, fits))
        return [[next(done) for _ in group] for group in groups]

    def _customer_sums(
        self, groups: list[list[StreamedRegression]], directions: list[list[Floats]]
    ) -> Floats:
        """Σ s and Σ s² over customers, where s adds up a group's scores along their directions."""
        if not groups:
            return np.zeros((2, 0))
        kernel = partial(_customer_sums, self._background, groups, directions)
        return self.log.tally(kernel, "Comparing customers").reshape(2, -1)


def _sides(itemset: Sequence[int]) -> list[Formula]:
    """For each item, its regression on every subset of the others. The last is all of them."""
    formulas = []
    for item in itemset:
        others = [other for other in itemset if other != item]
        sizes = range(1, len(itemset))
        formulas.append(
            Formula(item, [t for k in sizes for t in itertools.combinations(others, k)])
        )
    return formulas


def _count_customers(baskets: Baskets) -> Counts:
    return customer_numbers(baskets)[-1:] + 1


def _count_repeats(background: Background, members: Ids, baskets: Baskets) -> Counts:
    batch = CustomerBatch(baskets, background)
    holders = map(batch.holders, members.tolist())
    return np.array([baskets.counts[own].sum() - len(batch.customers(own)) for own in holders])


def _pair_sums(background: Background, new_ids: Ids, factors: Floats, baskets: Baskets) -> Floats:
    trips, kept = background.trips(baskets), baskets.renamed(new_ids)
    lines = np.array(kept.offsets), kept.items
    holders = holders_of(*lines, len(factors))
    return kernels.pair_sums(trips, lines, holders, factors, len(background.size_edges)).ravel()


def _customer_sums(
    background: Background,
    groups: list[list[StreamedRegression]],
    directions: list[list[Floats]],
    baskets: Baskets,
) -> Floats:
    batch, sums = CustomerBatch(baskets, background), []
    for fits, rows in zip(groups, directions, strict=True):
        scores = np.zeros(len(batch.trips.starts) - 1)
        for fit, direction in zip(fits, rows, strict=True):
            _, customers, parts = batch.sums(fit, direction)
            scores[customers] += parts
        sums.append([scores.sum(), scores @ scores])
    return np.transpose(sums).ravel()
