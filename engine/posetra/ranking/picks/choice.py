"""Choosing the K labels whose best member has the least expected loss.

Labels that fail together make a poor list, so a list is judged as a whole: on each case, by the
least loss among its members.
"""

import itertools
import math

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.ranking.picks.discount import NO_DISCOUNT, Discount

_LISTS_TRIED = 250
"""Up to this many possible lists, all are tried."""


def best_lists(
    weights: Floats,
    losses: Floats,
    size: int,
    chances: Floats | None = None,
    discount: Discount = NO_DISCOUNT,
) -> Mask:
    """(queries, labels) lists, from (queries, cases) weights and (cases, labels) losses.

    ``chances`` of being best, (queries, labels), are what the ``discount`` goes by.
    Where there are too many lists to try, labels are added greedily, and each is then exchanged
    for the best other. Of equal lists, the one whose members are better alone wins.
    """
    labels = losses.shape[1]
    chances = np.zeros((len(weights), labels)) if chances is None else chances
    alone = weights @ losses * 1e-9
    if math.comb(labels, size) <= _LISTS_TRIED:
        lists = np.array(list(itertools.combinations(range(labels), size)))
        least = np.column_stack([losses[:, members].min(1) for members in lists])
        expected = weights @ least * discount(chances[:, lists].sum(2))
        chosen = lists[(expected + alone[:, lists].sum(2)).argmin(1)]
    else:
        chosen = np.empty((len(weights), 0), dtype=np.int64)
        for step in range(2 * size):
            kept = chosen if step < size else chosen[:, 1:]
            held = np.take_along_axis(chances, kept, axis=1).sum(1, keepdims=True) + chances
            expected = _with_each(weights, losses, kept) * discount(np.minimum(held, 1))
            chosen = np.column_stack([kept, (expected + alone).argmin(1)])
    listed = np.zeros((len(weights), labels), dtype=bool)
    np.put_along_axis(listed, chosen, True, axis=1)
    return listed


def _with_each(weights: Floats, losses: Floats, kept: Ids) -> Floats:
    """The expected loss of each query's ``kept`` labels with one more. Infinite for a kept one."""
    expected = np.empty((len(weights), losses.shape[1]))
    lists, which = np.unique(np.sort(kept, axis=1), axis=0, return_inverse=True)
    for number, members in enumerate(lists):
        own = which.ravel() == number
        so_far = losses[:, members].min(1, keepdims=True, initial=np.inf)
        expected[own] = weights[own] @ np.minimum(losses, so_far)
    np.put_along_axis(expected, kept, np.inf, axis=1)
    return expected
