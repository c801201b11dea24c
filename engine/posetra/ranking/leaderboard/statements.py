"""Which labels are stated to be stronger than which, and the tiers that follow."""

import math
from statistics import NormalDist

import numpy as np

from posetra.numerics.arrays import Floats, Ids, Mask
from posetra.ranking.leaderboard.uncertainty import difference_variances

_CHEAP_DIFFERENCES = 10_000_000
_MOST_DIFFERENCES = 400_000_000
_MOST_DRAWS = 20_000
_LEAST_TAIL = 100
"""At least this many draws lie beyond a critical value."""


def per_pair(z: Floats, alpha: float) -> Mask:
    """[a, b]: a ≻ b, by each pair's own two-sided test. ``z`` has the standardised differences."""
    return _closed(z > -NormalDist().inv_cdf(alpha / 2))


def step_down(z: Floats, tested: Mask, covariance: Floats | None, alpha: float, seed: int) -> Mask:
    """[a, b]: a ≻ b, such that all the statements are true with chance 1 - α (Romano and Wolf).

    Each step states the differences that pass the 1 - α quantile of the largest one not yet
    stated. The quantile comes from normal draws with the strengths' ``covariance``. Without one,
    or with too many labels to draw, it is Bonferroni's bound, which makes this Holm's method.
    """
    draws = max(min(_CHEAP_DIFFERENCES // z.size, _MOST_DRAWS), math.ceil(_LEAST_TAIL / alpha))
    largest = None
    if covariance is not None and draws * max(z.size, 200) <= _MOST_DIFFERENCES:
        largest = _Largest(covariance, draws, seed)
    stated = np.zeros_like(tested)
    while (remaining := tested & ~stated).any():
        critical = -NormalDist().inv_cdf(alpha / remaining.sum())
        if largest is not None:
            critical = min(critical, largest.quantile(remaining, alpha))
        # The floor keeps a large α from stating both directions of a pair.
        passing = remaining & (z > max(critical, 0))
        if not passing.any():
            break
        stated |= passing
    return _closed(stated)


class _Largest:
    """Draws of the strengths' errors, and the largest standardised difference in each."""

    def __init__(self, covariance: Floats, draws: int, seed: int) -> None:
        normal = np.random.default_rng(seed).standard_normal((len(covariance), draws))
        # The symmetric root is unique, so the draws do not depend on the linear algebra library.
        values, vectors = np.linalg.eigh(covariance)
        root = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
        self.errors = (root @ normal).astype(np.float32)
        variances = np.maximum(difference_variances(covariance), 1e-30)
        self.scale = (1 / np.sqrt(variances)).astype(np.float32)
        self.largest = np.full(draws, np.inf, dtype=np.float32)

    def quantile(self, pairs: Mask, alpha: float) -> float:
        """The 1 - α quantile of the largest standardised error a - error b over these [a, b].

        Each call must have fewer pairs. A draw's earlier value is then a bound, which is left as
        it is where it lies far below the quantile.
        """
        lowest = np.quantile(self.largest, max(1 - 6 * alpha, 0), method="lower")
        chosen = np.flatnonzero(self.largest >= lowest)
        errors = np.ascontiguousarray(self.errors[:, chosen])
        largest = np.full(len(chosen), -np.inf, dtype=np.float32)
        for a in np.flatnonzero(pairs.any(1)):
            differences = errors[pairs[a]]
            differences -= errors[a]
            differences *= -self.scale[a, pairs[a], None]
            np.maximum(largest, differences.max(0), out=largest)
        self.largest[chosen] = largest
        # One standard error high, for the luck of the draws.
        level = 1 - alpha + math.sqrt(alpha * (1 - alpha) / len(self.largest))
        return float(np.quantile(self.largest, level))


def _closed(better: Mask) -> Mask:
    """With a ≻ c wherever a ≻ b ≻ c, which is true if they are."""
    while True:
        steps = better.astype(np.float32)
        longer = better | (steps @ steps > 0)
        if (longer == better).all():
            return better
        better = longer


def tiers(better: Mask, order: Ids, component: Ids) -> Ids:
    """Going down the ``order``, a new tier starts at a label that one of the current tier beats.

    So no two labels of a tier are ordered. Each connected set starts again from 1.
    """
    tier = np.ones(len(better), dtype=np.int64)
    start = 0
    for position, label in enumerate(order[1:], 1):
        previous = order[position - 1]
        if component[label] != component[previous]:
            start = position
        elif better[order[start:position], label].any():
            start, tier[label] = position, tier[previous] + 1
        else:
            tier[label] = tier[previous]
    return tier
