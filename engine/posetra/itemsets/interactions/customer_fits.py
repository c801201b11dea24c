"""Effects within customers and at like basket size, with customers as the independent units."""

from dataclasses import replace
from functools import cached_property, partial, reduce

import numpy as np
import pyarrow.compute as pc

from posetra.errors import InputError, LimitError, excerpt
from posetra.itemsets.counting.customers import returning_customers
from posetra.itemsets.counting.kernels import holders_of
from posetra.itemsets.counting.passes import recounted, rewritten
from posetra.itemsets.counting.size_classes import basket_sizes, size_edges
from posetra.itemsets.design.arrangement import Arranged
from posetra.itemsets.design.profile import key_of
from posetra.itemsets.design.record import Design
from posetra.itemsets.interactions.customer_scores import CustomerScores
from posetra.itemsets.regression import streamed_kernels as kernels
from posetra.itemsets.regression.customer_log import Background, CustomerBatch, CustomerLog
from posetra.itemsets.regression.first_guess import first_guess
from posetra.itemsets.regression.model import PRIOR_PRECISION, Effects
from posetra.itemsets.regression.streamed import StreamedRegressions, customer_sums, maximised
from posetra.itemsets.regression.trips import Cells
from posetra.numerics.arrays import Counts, Floats, Ids, Mask, run_starts
from posetra.remedies import Remedy, flag
from posetra.runtime import resources
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.transactions import Transactions

_WELL_KNOWN = 25.0
"""The variance of a pair's count from which one of its two regressions is enough."""
_SUMS = len(CustomerScores._fields)


class CustomerFits:
    """One log's customers. Each item's background is fitted when it is first needed.

    Itemsets are given as (itemsets, size) arrays of item ids.
    """

    def __init__(self, arrangement: Arranged, design: Design) -> None:
        data, others, position = arrangement
        assert position is not None
        self.log = returning_customers(data, [position, *others])
        if not self.log.total:
            raise InputError(
                f"No value of {excerpt(data.attributes[position])} has two baskets, so no "
                "customer's baskets can be compared. Name the customer's column, not the order's, "
                f"or leave out {flag('customer')}.",
                Remedy(customer=None),
            )
        self.whole, self._customer = data, position
        self.single_baskets = data.total - self.log.total
        """The baskets that are anonymous, or their customer's only one."""
        sizes = basket_sizes(data)
        if design.size and len(sizes) > 1:
            edges = size_edges(sizes[0], sizes[-1])
        else:
            edges = np.zeros(1, dtype=np.int64)
        levels = tuple(data.levels([at]) for at in others)
        self._prepared = CustomerLog(self.log, Background(edges, levels))
        self.returning = int(self._prepared.tally(_count_customers, "Counting customers")[0])
        """The number of customers with two baskets or more."""
        self._needs_all_levels = np.full(data.items.num_rows, not design.place)
        self._design = design
        self._item_backgrounds: dict[int, Floats] = {}
        self._pair_ids, self._pair_sums = np.full(data.items.num_rows, -1), np.zeros((0, _SUMS))
        self._larger_scores: dict[tuple[int, ...], Floats] = {}

    @cached_property
    def anonymous(self) -> Transactions:
        """The baskets without a customer."""
        chosen = partial(_without_customer, self._customer)
        if not self.single_baskets:
            return replace(self.log, total=0)
        return recounted(rewritten(self.whole, chosen, self.whole.attributes))

    def backgrounds(self, items: Ids) -> Floats:
        """(items, coefficients): the log odds of each size class, then of each group."""
        start = self._prepared.background.start
        missing = sorted(set(items.tolist()) - set(self._item_backgrounds))
        needed = (len(missing) + len(self._item_backgrounds)) * start.nbytes
        if needed > max(resources().working_bytes // 16, 10**6):
            raise LimitError(
                f"Within customers, each of {len(missing):,} items gets an effect for every "
                f"period, place and value of {flag('by')}, and these do not fit in memory. Raise "
                f"{flag('min_count')} or {flag('memory_limit')}."
            )
        if missing:
            new = np.array(missing)
            if self._design.place:
                from posetra.itemsets.interactions.places import follow_the_place  # Loads SciPy.

                self._needs_all_levels[new] = follow_the_place(self._prepared, new)
            # Customers keep to their own places, so the sales there say little.
            attributes = len(self._prepared.background.levels) - bool(self._design.place)
            guess = first_guess(self._prepared, new, attributes)
            fits = self._maximised(new[:, None], np.tile(start, (len(new), 1)), False, guess)
            self._item_backgrounds.update(zip(missing, fits.coefficients, strict=True))
        return np.array([self._item_backgrounds[item] for item in items.tolist()])

    def compare_pairs(self, items: Ids) -> None:
        """Get the ``scores`` of all pairs of these items ready, in one pass over the log."""
        if (self._pair_ids[items] < 0).any():
            # With the commonest items first, the sums that change most stay in the cache.
            items = items[np.argsort(-self.log.item_counts[items], kind="stable")]
            self._pair_ids, factors = self.log.renumbering(items), np.exp(self.backgrounds(items))
            kernel = partial(_pair_sums, self._prepared.background.classes, self._pair_ids, factors)
            self._pair_sums = self._prepared.tally(kernel, "Comparing pairs").reshape(-1, _SUMS)

    def is_scored(self, members: Ids) -> Mask:
        """Which of some itemsets of three or more have had the regressions of their ``scores``."""
        itemsets = map(tuple, np.sort(members).tolist())
        return np.array([itemset in self._larger_scores for itemset in itemsets], dtype=bool)

    def scores(self, members: Ids) -> CustomerScores:
        """The evidence for each itemset."""
        if not len(members):
            return CustomerScores(*np.zeros((_SUMS, 0)))
        if members.shape[1] == 2:
            return self._pair_scores(members)
        itemsets = list(map(tuple, np.sort(members).tolist()))
        if missing := sorted(set(itemsets) - set(self._larger_scores)):
            found = self._null_scores(np.array(missing)).T
            self._larger_scores.update(zip(missing, found, strict=True))
        return CustomerScores(*np.transpose([self._larger_scores[own] for own in itemsets]))

    def _null_scores(self, members: Ids) -> Floats:
        fits = self._fitted(members, last_term_is_zero=True)
        # Along its row of the covariance, a term's score is rid of what the rest can explain.
        directions = fits.covariances / fits.variance[:, None] / members.shape[1]
        excess, clustered = customer_sums(self._prepared, fits, directions, members.shape[1])
        information = (1 / fits.variance).reshape(members.shape).mean(1)
        sums = excess, information - PRIOR_PRECISION, clustered
        return np.stack([*sums, *sums])

    def effects(self, members: Ids) -> Effects:
        """Each itemset's θ: the mean over its items of the others' term in that item's fit.

        Where much is known of a pair, its two regressions agree, and the default design fits only
        the cheaper.
        """
        found = np.zeros((2, len(members)))
        one_way = np.zeros(len(members), dtype=bool)
        if self._design.adjust == "auto" and members.shape[1] == 2:
            scores = self.scores(members)
            one_way = scores.variance >= _WELL_KNOWN
        if not one_way.all():
            fits = self._fitted(members[~one_way], last_term_is_zero=False)
            found[:, ~one_way] = self._mean_effects(fits, members.shape[1])
        if one_way.any():
            pairs = members[one_way]
            cost = self.log.item_counts[pairs] + self.log.total * self._needs_all_levels[pairs]
            pairs = np.take_along_axis(pairs, np.argsort(cost, kind="stable"), 1)
            starts, theta = self.backgrounds(pairs[:, 0]), scores.rough_effects.theta[one_way]
            guess = np.insert(starts, self._prepared.background.classes, theta, axis=1)
            fits = self._maximised(pairs, starts, False, guess)
            found[:, one_way] = self._mean_effects(fits, 1)
        return Effects(*found)

    def _mean_effects(self, fits: StreamedRegressions, each: int) -> Effects:
        """The effects of itemsets that have ``each`` consecutive regressions."""
        theta, variance = fits.theta.reshape(-1, each), fits.variance.reshape(-1, each)
        shares = 1 / variance / (1 / variance).sum(1, keepdims=True)
        directions = shares.reshape(-1, 1) * fits.covariances
        clustered = customer_sums(self._prepared, fits, directions, each)[1]
        return Effects.of((shares * theta).sum(1), (shares * variance).sum(1), clustered)

    def repeats(self, members: Ids) -> Counts:
        """Each itemset's count, less the number of customers who have it in a basket."""
        if not len(members):
            return np.zeros(0, dtype=np.int64)
        kernel = partial(_count_repeats, members)
        return self._prepared.tally(kernel, "Counting customers").astype(np.int64)

    def _pair_scores(self, pairs: Ids) -> CustomerScores:
        self.compare_pairs(np.flatnonzero(np.bincount(pairs.ravel())))
        a, b = self._pair_ids[pairs].astype(np.int64).T
        high, low = np.maximum(a, b), np.minimum(a, b)
        return CustomerScores(*self._pair_sums.take(high * (high - 1) // 2 + low, axis=0).T)

    def _fitted(self, members: Ids, *, last_term_is_zero: bool) -> StreamedRegressions:
        """For each item of each itemset in turn, its regression on the others."""
        places = range(members.shape[1])
        turns = [[own, *(other for other in places if other != own)] for own in places]
        items = members[:, turns].reshape(-1, len(places))
        return self._maximised(items, self.backgrounds(items[:, 0]), last_term_is_zero)

    def _maximised(
        self, items: Ids, starts: Floats, null: bool, guess: Floats | None = None
    ) -> StreamedRegressions:
        """The regression of an item that does not follow the place keeps its terms at 0."""
        is_full = self._needs_all_levels[items[:, 0]]
        # Newton's method converges at once on sizes alone, but only slowly on the levels of rare
        # items. Those last steps move no θ by a visible amount, so the default design skips them.
        is_simple = items.shape[1] == 1 and not self._prepared.background.levels
        last_gain = 1.0 if is_simple or self._design.adjust == "auto" else 0.03
        fit = partial(maximised, self._prepared, last_gain=last_gain, last_term_is_zero=null)
        fits = fit(items[is_full], starts[is_full], guess=None if guess is None else guess[is_full])
        if is_full.all():
            return fits
        fewer = starts[~is_full, : -len(self._prepared.background.levels[-1])]
        rest = fit(items[~is_full], fewer, guess=None if guess is None else guess[~is_full])
        both = np.zeros((2, len(items), fits.coefficients.shape[1]))
        both[:, is_full] = fits.coefficients, fits.covariances
        both[:, ~is_full, : rest.coefficients.shape[1]] = rest.coefficients, rest.covariances
        return fits._replace(items=items, coefficients=both[0], covariances=both[1])


def _without_customer(attribute: int, baskets: Baskets) -> Baskets:
    return baskets.take(np.flatnonzero(to_numpy(pc.equal(key_of([attribute], baskets), ""))))


def _count_customers(batch: CustomerBatch) -> Counts:
    return np.array([len(batch.trips.starts) - 1])


def _count_repeats(members: Ids, batch: CustomerBatch) -> Counts:
    (starts, holders), repeats = batch.holders, []
    for itemset in members.tolist():
        each = (holders[starts[item] : starts[item + 1]] for item in itemset)
        own = reduce(partial(np.intersect1d, assume_unique=True), each)
        repeats.append(
            batch.baskets.counts[own].sum() - run_starts(batch.trips.customer[own]).sum()
        )
    return np.array(repeats)


def _pair_sums(classes: int, new_ids: Ids, factors: Floats, batch: CustomerBatch) -> Floats:
    trips, kept, items = batch.trips, batch.baskets.renamed(new_ids), len(factors)
    lines = np.array(kept.offsets), kept.items
    most = min(int(np.diff(kept.offsets[trips.starts]).max()), items)
    marks = np.zeros(len(kept), dtype=np.uint32)
    place, bought, done = np.zeros((3, items), dtype=np.int64)
    room = Cells.room(trips), marks, place, bought, done, np.zeros(2 * most * most)
    sums = np.zeros((items * (items - 1) // 2, _SUMS))
    kernels.pair_sums(trips, lines, holders_of(*lines, items), factors, classes, room, sums)
    return sums.ravel()
