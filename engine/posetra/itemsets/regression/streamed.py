"""The solver for many small regressions within customers, on a log of any size.

Each explains one item's presence by the background and by a *term* for each nonempty subset of some
other items. They are fitted side by side, with one pass over the log for each step of Newton's
method. The coefficients are the classes of size, then the terms, then the levels.
"""

import itertools
from functools import partial
from typing import NamedTuple

import numpy as np

from posetra.itemsets.regression import streamed_kernels as kernels
from posetra.itemsets.regression.customer_log import CustomerBatch, CustomerLog
from posetra.itemsets.regression.model import LONGEST_STEP, PRIOR_PRECISION, Derivatives
from posetra.itemsets.regression.trips import Cells
from posetra.numerics.arrays import Floats, Ids, blocks
from posetra.runtime import parallel, progress, resources

_MOST_ROUNDS = 40
_FULL_ROUNDS, _SHRINKING = 6, 0.8
"""Later steps get ever shorter, or a fit of a few often repeated baskets could swing for ever."""
_AT_ONCE_IN_MEMORY = 128
_BLOCKS_A_THREAD = 4


class StreamedRegressions(NamedTuple):
    """Fitted regressions with equally many items. Each array has a row for each regression."""

    items: Ids
    """The item that is explained, then the others."""
    coefficients: Floats
    covariances: Floats
    """Of each coefficient with the last term, which has all the other items, under the model."""
    last_term: int

    @property
    def theta(self) -> Floats:
        """The last term's coefficient."""
        return self.coefficients[:, self.last_term]

    @property
    def variance(self) -> Floats:
        """The variance of ``theta`` under the model."""
        return self.covariances[:, self.last_term]


def maximised(
    log: CustomerLog,
    items: Ids,
    backgrounds: Floats,
    last_gain: float,
    *,
    last_term_is_zero: bool,
    guess: Floats | None = None,
) -> StreamedRegressions:
    """The regressions at their maxima.

    Args:
        items: (regressions, items), as in ``StreamedRegressions``.
        backgrounds: The coefficients of sizes and levels at which the prior is centred.
            If they stop short of the last attributes' levels, those attributes are left out.
        last_gain: A regression's last step is the first that gains less χ² than this.
        last_term_is_zero: Fit under the null hypothesis of the last term.
        guess: The coefficients to start from, if not the prior's. Good ones save passes.
    """
    classes, terms = log.background.classes, len(_terms(items.shape[1]))
    start = np.insert(backgrounds, [classes] * terms, 0.0, axis=1)
    first = start if guess is None else guess[:, : start.shape[1]]
    now, each = resources(), start.shape[1] * (classes + terms + 2)
    # The sums of the regressions that share a pass, held by every thread, get a quarter of memory.
    at_once = now.working_bytes // 4 // 8 // (2 * now.threads + 2) // each + 1

    def fitted(part: slice) -> Floats:
        return _climbed(log, items[part], start[part], first[part], last_gain, last_term_is_zero)

    if log.in_memory:
        parts, fair = [], len(items) // (_BLOCKS_A_THREAD * now.threads) + 1
        at_once = min(at_once, fair, _AT_ONCE_IN_MEMORY)
        with progress(_fitting(len(items)), len(items)) as advance:
            for part in parallel(fitted, blocks(len(items), at_once)):
                parts.append(part)
                advance(part.shape[1])
    else:
        parts = list(map(fitted, blocks(len(items), at_once)))
    coefficients, covariances = np.concatenate(parts, axis=1)
    return StreamedRegressions(items, coefficients, covariances, classes + terms - 1)


def customer_sums(
    log: CustomerLog, fits: StreamedRegressions, directions: Floats, each: int
) -> Floats:
    """(2, itemsets): Σ s and Σ s² over the customers.

    An itemset has ``each`` consecutive regressions. A customer's s is the sum of its gradients in
    these, along their ``directions``.
    """
    kernel = partial(_customer_sums, log.background.classes, fits, directions, each)
    return log.tally(kernel, "Comparing customers").reshape(2, -1)


def _fitting(regressions: int) -> str:
    return f"Fitting {regressions:,} regressions within customers"


def _terms(items: int) -> Ids:
    """The marks that each term needs, from the single items to the one with all of them."""
    bits = [1 << bit for bit in range(1, items)]
    subsets = (own for size in range(1, items) for own in itertools.combinations(bits, size))
    return np.array([*map(sum, subsets)], dtype=np.uint32)


def _climbed(
    log: CustomerLog,
    items: Ids,
    start: Floats,
    first: Floats,
    last_gain: float,
    last_term_is_zero: bool,
) -> Floats:
    """(2, regressions, coefficients): the coefficients at the maxima, and their covariances."""
    classes, found = log.background.classes, np.stack([first, np.zeros_like(start)])
    split = classes + len(_terms(items.shape[1]))
    levels = np.cumsum([len(values) for values in log.background.levels])
    moving, attributes = np.arange(len(items)), int((split + levels <= start.shape[1]).sum())
    for done in range(_MOST_ROUNDS):
        if not len(moving):
            break
        coefficients = found[0, moving]
        kernel = partial(_sums, classes, attributes, items[moving], np.exp(coefficients))
        sums = log.tally(kernel, _fitting(len(moving))).reshape(len(moving), -1, split + 2)
        derivatives = _derivatives(sums, coefficients - start[moving])
        step, gain = derivatives.step(free=split - 1 if last_term_is_zero else split)
        longest = LONGEST_STEP * _SHRINKING ** max(done - _FULL_ROUNDS, 0)
        found[0, moving] += np.clip(step, -longest, longest)
        if split > classes:
            own = derivatives.covariance(np.eye(split)[-1:])[:, 0]
            found[1, moving] = np.hstack([own, -derivatives.absorbed(own)])
        moving = moving[gain > last_gain]
    return found


def _derivatives(sums: Floats, from_prior: Floats) -> Derivatives:
    """The levels are the intercepts here: the customers' own rates never enter the likelihood."""
    split = sums.shape[2] - 2
    gradient = sums[:, :, -1] - PRIOR_PRECISION * from_prior
    cross, diagonal = sums[:, split:, :split], sums[:, split:, -2] + PRIOR_PRECISION
    scaled, level_step = cross / diagonal[:, :, None], gradient[:, split:] / diagonal
    return Derivatives(
        gradient=gradient[:, :split] - (level_step[:, None] @ cross)[:, 0],
        information=sums[:, :split, :split] + PRIOR_PRECISION * np.eye(split) - scaled.mT @ cross,
        intercept_step=level_step,
        intercept_gain=np.vecdot(level_step, gradient[:, split:]),
        absorbed=lambda rise: (scaled @ rise[:, :, None])[:, :, 0],
    )


class _Summing:
    """``regression_sums`` on one batch, with the room that it needs."""

    def __init__(self, batch: CustomerBatch, classes: int, items: int, width: int) -> None:
        self._batch, self._terms = batch, _terms(items)
        self._shape = width, classes + len(self._terms) + 2
        marks, touched = (np.zeros(n, dtype=np.uint32) for n in (len(batch.baskets), width + 1))
        self._room = Cells.room(batch.trips), marks, touched, np.zeros(width)

    def __call__(self, items: Ids, factors: Floats, directions: Floats) -> tuple[Floats, Floats]:
        _, trips, holders = self._batch
        sums = np.zeros((len(items) - len(directions), *self._shape))
        parts = np.zeros(len(trips.starts) - 1)
        items, directions = np.array(items, np.int64, order="C"), np.array(directions, order="C")
        kernels.regression_sums(
            trips, holders, items, factors.copy(), self._terms, directions, self._room, sums, parts
        )
        return sums, parts


def _sums(
    classes: int, attributes: int, items: Ids, factors: Floats, batch: CustomerBatch
) -> Floats:
    levels = np.ascontiguousarray(batch.trips.run_levels[:, :attributes])
    batch = batch._replace(trips=batch.trips._replace(run_levels=levels))
    summing = _Summing(batch, classes, items.shape[1], factors.shape[1])
    return summing(items, factors, directions=factors[:0])[0].ravel()


def _customer_sums(
    classes: int, fits: StreamedRegressions, directions: Floats, each: int, batch: CustomerBatch
) -> Floats:
    size, factors = fits.items.shape[1], np.exp(fits.coefficients)
    summing, sums = _Summing(batch, classes, size, factors.shape[1]), []
    for own in blocks(len(factors), each):
        scores = summing(fits.items[own], factors[own], directions[own])[1]
        sums.append([scores.sum(), scores @ scores])
    return np.transpose(sums).ravel()
