"""Which labels are stated to be stronger than which, and the tiers that follow."""

from statistics import NormalDist

import numpy as np

from posetra.order.arrays import Floats, Ids, Mask
from posetra.ranking.leaderboard.uncertainty import difference_variances

_DRAWN_DIFFERENCES = 200_000_000
_MOST_DRAWS = 20_000
_LEAST_TAIL = 50
"""A critical value is taken from draws only if this many of them lie beyond it."""


def per_pair(z: Floats, alpha: float) -> Mask:
    """[a, b]: a ≻ b, by each pair's own two-sided test. ``z`` has the standardised differences."""
    return _closed(z > -NormalDist().inv_cdf(alpha / 2))


def step_down(z: Floats, tested: Mask, covariance: Floats | None, alpha: float, seed: int) -> Mask:
    """[a, b]: a ≻ b, such that all the statements are true with chance 1 - α (Romano and Wolf).

    Each step states the differences that pass the 1 - α quantile of the largest one not yet
    stated. The quantile comes from normal draws with the strengths' ``covariance``. Without one,
    or with too many labels to draw, it is Bonferroni's bound, which makes this Holm's method.
    """
    draws = min(_DRAWN_DIFFERENCES // len(z) ** 2, _MOST_DRAWS)
    largest = None
    if covariance is not None and draws * alpha >= _LEAST_TAIL:
        largest = _Largest(covariance, draws, seed)
    stated = np.zeros_like(tested)
    while (remaining := tested & ~stated).any():
        critical = -NormalDist().inv_cdf(alpha / remaining.sum())
        if largest is not None:
            critical = min(critical, float(np.quantile(largest.among(remaining), 1 - alpha)))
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

    def among(self, pairs: Mask) -> Floats:
        """For each draw, the largest (error a - error b) / its standard error over these [a, b]."""
        largest = np.full(self.errors.shape[1], -np.inf, dtype=np.float32)
        for a in np.flatnonzero(pairs.any(1)):
            differences = self.errors[pairs[a]]
            differences -= self.errors[a]
            differences *= -self.scale[a, pairs[a], None]
            np.maximum(largest, differences.max(0), out=largest)
        return largest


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
