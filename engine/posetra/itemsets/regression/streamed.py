"""The solver for many small regressions within customers, on a log of any size.

They are fitted side by side, with one pass over the log for each step of Newton's method.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from posetra.itemsets.counting.customers import customer_numbers
from posetra.itemsets.counting.kernels import holders_of
from posetra.itemsets.regression import streamed_kernels as kernels
from posetra.itemsets.regression.model import LONGEST_STEP, PRIOR_PRECISION, Derivatives
from posetra.numerics.arrays import Counts, Floats, Ids, offsets_of, run_starts
from posetra.runtime import resources
from posetra.tables.baskets import Baskets
from posetra.tables.columns import to_numpy
from posetra.tables.transactions import Transactions

_MOST_ROUNDS = 40


class Formula(NamedTuple):
    """An item's presence, explained by whether the basket holds each of some itemsets."""

    item: int
    terms: Sequence[Sequence[int]] = ()


@dataclass(frozen=True)
class Background:
    """What every regression allows for: the number of other items, and the columns of ``--by``."""

    size_edges: Counts
    levels: tuple[pa.Array, ...]
    """The values of each column of ``--by``, which follow the customer in the attributes."""

    @property
    def start(self) -> Floats:
        """The coefficients to start from: an item's odds grow in step with the basket."""
        levels = np.zeros(sum(map(len, self.levels)))
        return np.concatenate([np.log(self.size_edges + 0.5), levels])

    def trips(self, baskets: Baskets) -> kernels.Trips:
        """A batch of whole customers, in the kernels' form."""
        customer = customer_numbers(baskets)
        size_class = self.size_edges.searchsorted(baskets.sizes[:, None] - [0, 1], "right") - 1
        levels = np.zeros((len(baskets), len(self.levels)), dtype=np.int64)
        for column, known in enumerate(self.levels):
            found = pc.index_in(baskets.attributes[column + 1].fill_null(""), known)
            levels[:, column] = to_numpy(found) + sum(map(len, self.levels[:column]))
        like_previous = ~run_starts(size_class[:, 0])
        like_previous[1:] &= (levels[1:] == levels[:-1]).all(1)
        return kernels.Trips(
            starts=offsets_of(np.bincount(customer)),
            customer=customer,
            counts=baskets.counts.astype(np.float64),
            size_class=size_class,
            levels=levels,
            like_previous=like_previous,
        )


@dataclass(frozen=True)
class StreamedRegression:
    """A regression on its way to the maximum. Its coefficients are sizes, terms, then levels."""

    formula: Formula
    coefficients: Floats
    prior_mean: Floats
    classes: int
    """The number of size classes."""
    last_term_is_zero: bool = False
    """Whether this is the fit under the null hypothesis of its last term."""
    covariance: Floats = field(default_factory=lambda: np.zeros(0))
    """The covariance of the last term with each coefficient, under the model."""

    @classmethod
    def of(cls, formula: Formula, background: Floats, classes: int) -> Self:
        """The fit that starts from the item's background, with every term at 0."""
        start = np.insert(background, classes, np.zeros(len(formula.terms)))
        return cls(formula=formula, coefficients=start, prior_mean=start, classes=classes)

    @property
    def terms(self) -> slice:
        """Where the terms are among the coefficients."""
        return slice(self.classes, self.classes + len(self.formula.terms))

    @property
    def theta(self) -> float:
        """The last term's coefficient."""
        return float(self.coefficients[self.terms.stop - 1])

    @property
    def variance(self) -> float:
        """The variance of ``theta`` under the model."""
        return float(self.covariance[self.terms.stop - 1])

    @property
    def last_gain(self) -> float:
        """A step that gains less χ² than this is the last. Levels and terms need the more care."""
        return 1.0 if len(self.coefficients) == self.classes else 0.03

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of the sums that one step needs."""
        return self.terms.stop + 2, len(self.coefficients)

    def stepped(self, sums: Floats) -> tuple[Self, float]:
        """The fit after one step, and the χ² that the step gains."""
        split = self.terms.stop
        gradient = sums[-1] - PRIOR_PRECISION * (self.coefficients - self.prior_mean)
        # The levels are the intercepts here: the customers' own rates never enter the likelihood.
        cross, diagonal = sums[:split, split:], sums[-2, split:] + PRIOR_PRECISION
        scaled, level_step = cross / diagonal, gradient[split:] / diagonal
        derivatives = Derivatives(
            gradient=gradient[:split] - cross @ level_step,
            information=sums[:split, :split] + PRIOR_PRECISION * np.eye(split) - scaled @ cross.T,
            intercept_step=level_step,
            intercept_gain=level_step @ gradient[split:],
            absorbed=scaled.T.dot,
        )
        step, gain = derivatives.step(free=split - 1 if self.last_term_is_zero else split)
        covariance = self.covariance
        if self.formula.terms:
            own = derivatives.covariance(np.eye(split)[-1])
            covariance = np.concatenate([own, -derivatives.absorbed(own)])
        coefficients = self.coefficients + np.clip(step, -LONGEST_STEP, LONGEST_STEP)
        return replace(self, coefficients=coefficients, covariance=covariance), gain


class CustomerBatch:
    """A batch of whole customers, with the baskets of each item at hand."""

    def __init__(self, baskets: Baskets, background: Background) -> None:
        self.trips = background.trips(baskets)
        vocabulary = int(baskets.items.max(initial=0)) + 1
        # Numba would compile its kernel again for Arrow's read-only arrays.
        offsets, items = np.array(baskets.offsets), np.array(baskets.items)
        self._starts, self._holders = holders_of(offsets, items, vocabulary)

    def holders(self, itemset: Sequence[int]) -> Ids:
        """The baskets that hold all of these items, ascending."""
        if max(itemset) + 1 >= len(self._starts):
            return self._holders[:0]
        each = (self._holders[self._starts[item] : self._starts[item + 1]] for item in itemset)
        return reduce(partial(np.intersect1d, assume_unique=True), each)

    def customers(self, holders: Ids) -> Ids:
        """The distinct customers of some ascending baskets."""
        customers = self.trips.customer[holders]
        return customers[run_starts(customers)]

    def sums(self, fit: StreamedRegression, direction: Floats) -> tuple[Floats, Ids, Floats]:
        """``regression_sums``, with the customers that they are over between its two results."""
        holders = self.holders([fit.formula.item])
        customers = self.customers(holders)
        baskets, columns = holders[:0], holders[:0]
        if fit.formula.terms:
            held = [self.holders(term) for term in fit.formula.terms]
            baskets = np.concatenate(held)
            columns = np.arange(fit.terms.start, fit.terms.stop, dtype=np.int32)
            order = np.argsort(baskets, kind="stable")
            baskets, columns = baskets[order], np.repeat(columns, list(map(len, held)))[order]
            # The others say nothing of the terms, and would only take time.
            customers = np.intersect1d(customers, self.customers(baskets), assume_unique=True)
        predictors = kernels.Predictors(
            holders, baskets, columns, np.exp(fit.coefficients), fit.terms.stop
        )
        sums, parts = kernels.regression_sums(
            self.trips, predictors, customers.astype(np.int64), direction
        )
        return sums, customers, parts


def maximised(
    log: Transactions, background: Background, fits: Sequence[StreamedRegression]
) -> list[StreamedRegression]:
    """The fits at their maxima. ``log`` comes from ``returning_customers``."""
    fits, moving = list(fits), list(range(len(fits)))
    for _ in range(_MOST_ROUNDS):
        unsettled = []
        for group in _within_memory(fits, moving):
            kernel = partial(_all_sums, background, [fits[index] for index in group])
            sums = log.tally(kernel, f"Fitting {len(group):,} regressions within customers")
            ends = np.cumsum([np.prod(fits[index].shape) for index in group])
            for index, own in zip(group, np.split(sums, ends[:-1]), strict=True):
                fits[index], gain = fits[index].stepped(own.reshape(fits[index].shape))
                if gain > fits[index].last_gain:
                    unsettled.append(index)
        moving = unsettled
    return fits


def _within_memory(
    fits: Sequence[StreamedRegression], chosen: Sequence[int]
) -> Iterator[list[int]]:
    """Groups of fits whose sums, held by every thread, take a quarter of the working memory."""
    now = resources()
    room = now.working_bytes // 4 // 8 // (2 * now.threads + 2)
    group: list[int] = []
    held = 0
    for index in chosen:
        group.append(index)
        held += int(np.prod(fits[index].shape))
        if held >= room:
            yield group
            group, held = [], 0
    if group:
        yield group


def _all_sums(
    background: Background, fits: Sequence[StreamedRegression], baskets: Baskets
) -> Floats:
    batch = CustomerBatch(baskets, background)
    sums = (batch.sums(fit, np.zeros_like(fit.coefficients))[0] for fit in fits)
    return np.concatenate([own.ravel() for own in sums])
