"""The outcomes, rearranged within each stratum, for Westfall-Young."""

from collections.abc import Iterable, Iterator

import numpy as np

from posetra import limits
from posetra.errors import InputError, LimitError
from posetra.itemsets.contrast.classes import Classes
from posetra.numerics.arrays import Counts, Ids, Mask
from posetra.remedies import Remedy, flag
from posetra.runtime import progress


def permuted_positives(classes: Classes, permutations: int | Iterable[Mask], seed: int) -> Counts:
    """The positives of each distinct basket (a row) in each permutation (a column)."""
    given = list(permutations) if isinstance(permutations, Iterable) else None
    number = len(given or []) if isinstance(permutations, Iterable) else int(permutations)
    total = int(classes.counts.sum())
    if not 0 < total * number <= limits.PERMUTED_ROWS:
        raise LimitError(
            f"{total:,} rows × {number:,} permutations is outside the limit of 1 to "
            f"{limits.PERMUTED_ROWS:,}. Change {flag('permutations')}, or use "
            f"{flag('method', 'lamp')}.",
            Remedy(method="lamp", permutations=None),
        )
    cases = classes.comparison.cases
    basket = np.repeat(classes.basket_of_row, cases.rows.counts)
    truth = np.repeat(cases.is_positive, cases.rows.counts)
    strata = classes.strata[basket]
    outcomes = (
        _drawn(truth, strata, number, seed) if given is None else _given(given, truth, strata)
    )
    matrix = np.empty((number, len(classes.baskets)), np.min_scalar_type(classes.counts.max()))
    with progress("Permuting the outcomes", number) as advance:
        for positives, is_positive in zip(matrix, outcomes, strict=True):
            positives[:] = np.bincount(basket, is_positive, len(positives))
            advance(1)
    return np.ascontiguousarray(matrix.T)


def _drawn(truth: Mask, strata: Ids, number: int, seed: int) -> Iterator[Mask]:
    """Shuffle all rows, then deal each stratum's own outcomes to its rows in that order."""
    rng = np.random.RandomState(seed)
    strata = strata.astype(np.min_scalar_type(strata.max()))  # Narrow integers sort by radix.
    places = np.argsort(strata, kind="stable")
    for _ in range(number):
        order = rng.permutation(len(truth))
        if strata[places[-1]]:
            order[places] = order[np.argsort(strata[order], kind="stable")]
        yield truth[order]


def _given(permutations: list[Mask], truth: Mask, strata: Ids) -> Iterator[Mask]:
    positives = np.bincount(strata, truth)
    for number, outcomes in enumerate(permutations):
        if outcomes.shape != truth.shape or outcomes.sum() != truth.sum():
            raise InputError(
                f"Permutation {number} is not a rearrangement of the outcomes. Give "
                f"{len(truth):,} values in each, of which {truth.sum():,} are the positive one."
            )
        if (np.bincount(strata, outcomes) != positives).any():
            raise InputError(
                f"Permutation {number} moves outcomes between strata. Rearrange them within each "
                f"stratum, or give {flag('permutations')} as a number."
            )
        yield outcomes
