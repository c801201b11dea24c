"""Error rates of held-out rows, and the search for the β that keeps one within a limit."""

import math
from collections.abc import Callable

import numpy as np

from posetra.numerics.arrays import Floats

CONFIDENCE = 0.9
_BETAS = np.exp(-np.geomspace(1e-3, 700, 48)).tolist()
"""The values that are tried, from the least cautious. A double holds no smaller β."""
_HALVINGS = 5


def padded_error(wrong: Floats, stated: Floats) -> float:
    """Σ wrong / Σ stated over independent units, as if one more unit were wholly wrong.

    The made-up unit states as much as the unit of a typical statement. It keeps a few lucky
    statements from passing for a low rate. With nothing stated, the rate is 1.
    """
    if not (total := float(stated.sum())):
        return 1.0
    extra = float(stated @ stated) / total
    return (float(wrong.sum()) + extra) / (total + extra)


def error_bound(wrong: Floats, stated: Floats) -> float:
    """An upper confidence bound on Σ wrong / Σ stated, from each independent unit's counts.

    It is Clopper and Pearson's, on the sample size that would give the ratio's variance. That
    variance includes the made-up unit of ``padded_error``. So error-free units count as one trial
    each, however many pairs they state, and a few of them prove little.
    """
    from scipy.special import betaincinv

    total = float(stated.sum())
    if total == 0 or (rate := float(wrong.sum()) / total) == 1:
        return 1.0
    extra, padded = float(stated @ stated) / total, padded_error(wrong, stated)
    squares = float(((wrong - padded * stated) ** 2).sum()) + (extra * (1 - padded)) ** 2
    trials = min(padded * (1 - padded) * total * (total + extra) / squares, total)
    return float(betaincinv(rate * trials + 1, (1 - rate) * trials, CONFIDENCE))


def least_cautious(
    error_at: Callable[[float], float], max_error: float, at_most: float = 1.0
) -> tuple[float, float]:
    """The largest β up to ``at_most`` whose error is within ``max_error``, and that error.

    ``error_at`` gives 1 where nothing is stated. If no β will do: 0, and the least error seen.
    """
    failing, least = None, 1.0
    for beta in [at_most, *(beta for beta in _BETAS if beta < at_most)]:
        error = error_at(beta)
        if error <= max_error:
            for _ in range(_HALVINGS if failing else 0):
                middle = math.sqrt(failing or 0) * math.sqrt(beta)
                if (closer := error_at(middle)) <= max_error:
                    beta, error = middle, closer
                else:
                    failing = middle
            return beta, error
        if error == 1 and least < 1:
            break
        failing, least = beta, min(least, error)
    return 0.0, least
