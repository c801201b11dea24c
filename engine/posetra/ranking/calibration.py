"""Choosing β for ``--max-error`` from held-out predictions."""

import math
from collections.abc import Callable

import numpy as np

from posetra.numerics.arrays import Array

CONFIDENCE = 0.9
_LEVELS = (0.0, *np.geomspace(1e-3, 700, 48))
"""The values of -ln β that are tried, from the least cautious. A double holds no smaller β."""


def error_bound(wrong: Array, stated: Array, weights: Array) -> float:
    """An upper confidence bound on Σ wrong / Σ stated, with rows as the independent units.

    It is Clopper and Pearson's, on the sample size that would give the ratio's variance. That
    variance is estimated as if one more row had been seen and were wholly wrong. So error-free rows
    count as one trial each, however many pairs they state, and a few of them prove little.
    """
    from scipy.special import betaincinv

    total = float(weights @ stated)
    if total == 0 or (rate := float(weights @ wrong) / total) == 1:
        return 1.0
    extra = float(weights @ stated**2) / total
    padded = (rate * total + extra) / (total + extra)
    squares = float(weights @ (wrong - padded * stated) ** 2) + (extra * (1 - padded)) ** 2
    trials = min(padded * (1 - padded) * total * (total + extra) / squares, total)
    return float(betaincinv(rate * trials + 1, (1 - rate) * trials, CONFIDENCE))


def least_cautious(bound_at: Callable[[float], float], max_error: float) -> tuple[float, float]:
    """The largest β whose bound is at most ``max_error``, or else 0; and the best bound seen."""
    failing, best = None, 1.0
    for level in _LEVELS:
        bound = bound_at(math.exp(-level))
        if bound <= max_error:
            for _ in range(0 if failing is None else 5):
                assert failing is not None
                middle = (failing + level) / 2
                if (closer := bound_at(math.exp(-middle))) <= max_error:
                    level, bound = middle, closer
                else:
                    failing = middle
            return math.exp(-level), bound
        if bound == 1 and best < 1:
            break
        failing, best = level, min(best, bound)
    return 0.0, best
