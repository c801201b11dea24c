"""Holding rows out: dealing them into folds, and judging each fold from the others."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from posetra.numerics.arrays import Ids
from posetra.ranking.evidence import PairEvidence
from posetra.ranking.neighbourhoods import Rows
from posetra.tables.rankings import Rankings

Folds: TypeAlias = Ids | None
"""Each row's fold, where related rows must be held out together. None leaves out single rows."""


def units_of(rankings: Rankings) -> Ids:
    """For rankings from ``as_units``: a number for each row, which related rows share."""
    groups = rankings.units()
    return np.arange(len(rankings)) if groups is None else groups


def deal(groups: Ids, folds: int, rng: np.random.RandomState) -> Ids:
    """Each row's fold. Shuffled groups go, the largest first, to the emptiest fold."""
    sizes = np.bincount(groups)
    order = rng.permutation(len(sizes))
    fold_of = np.empty(len(sizes), dtype=np.int64)
    if sizes.max() == 1:
        fold_of[order] = np.arange(len(sizes)) % folds
    else:
        filled = np.zeros(folds, dtype=np.int64)
        for group in order[np.argsort(-sizes[order], kind="stable")]:
            fold_of[group] = filled.argmin()
            filled[fold_of[group]] += sizes[group]
    return fold_of[groups]


def across_folds(
    rows: Rows, folds: Ids, chosen: Ids, judge: Callable[[Ids, Ids], PairEvidence]
) -> PairEvidence:
    """The evidence for the ``chosen`` rows, each from outside its own fold.

    ``judge(rest, own)`` learns from the rows ``rest``, and gives the evidence for the rows ``own``.
    Where the rest compare nothing, there is none.
    """
    even = np.full((len(chosen), rows.outcomes.shape[1]), 0.5)
    nothing = PairEvidence.of_shares(rows.labels, even, np.zeros(1), 0)
    names = ("wins", "total", "share", "neighbours")
    arrays = {name: getattr(nothing, name).copy() for name in names}
    for fold in np.unique(folds[chosen]):
        rest, places = np.flatnonzero(folds != fold), folds[chosen] == fold
        if rows.outcomes[rest].any():
            found = judge(rest, chosen[places])
            for name, array in arrays.items():
                array[places] = getattr(found, name)
    return replace(nothing, **arrays)
